PYTHON_VERSION ?= $(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
# Any Python can fetch uv, which then finds or fetches the right one.
ANY_PYTHON := $(shell command -v python3)
UV := $(or $(shell command -v uv),.uv/bin/uv)
INSTALL := $(UV) pip install --quiet --only-binary :all: --constraint requirements.txt
# Notebook kernels must find this environment's Python first.
export PATH := $(abspath $(BIN)):$(PATH)
# uv installs no bytecode, so without this every process would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE
# Kernels run in their chapter's folder.
ifneq ($(filter-out /% ~%,$(firstword $(ALIGNLIB_DATA))),)
override ALIGNLIB_DATA := $(CURDIR)/$(ALIGNLIB_DATA)
export ALIGNLIB_DATA
endif

.PHONY: book lab test test-book test-package test-library test-encoder bench data record clean

# Sphinx would not read a page again, or repeat its warning, after a build that failed.
book: $(VENV)/installed
	$(BIN)/jupyter-book build . --warningiserror --keep-going --quiet \
		|| { rm -rf _build/.doctrees; exit 1; }
	@echo "Open file://$(CURDIR)/_build/html/index.html"

lab: $(VENV)/installed
	$(BIN)/jupyter lab book/index.ipynb --ServerApp.root_dir=. $(if $(filter 0,$(shell id -u)),--allow-root)

test: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

test-book: book
	$(BIN)/pytest -m browser

test-package: $(VENV)/installed
	$(BIN)/pytest -m packaging

# The library alone runs on a newer Python than cvxpy, and so the book, has wheels for.
LIBRARY_TESTS := .venv-library/bin/pytest --ignore tests/book --ignore tests/display --ignore tests/test_docs.py
test-library: | $(UV)
	$(UV) venv --quiet --clear --python 3.15 .venv-library
	$(INSTALL) --python .venv-library --editable ".[dask,sample,sklearn]" anywidget hypothesis pytest
	$(LIBRARY_TESTS)

test-encoder: | $(UV)
	$(UV) venv --quiet --clear --python 3.15 .venv-library
	$(INSTALL) --python .venv-library --editable ".[encoder,sample,sklearn]" anywidget hypothesis pytest
	$(LIBRARY_TESTS) -m encoder

AREAS ?= regression pipeline threads corpus tuning translation aligner projection
bench: export ALIGNLIB_PEERS ?= $(CURDIR)/.venv-peers/bin
bench: $(VENV)/installed .venv-peers/installed
	$(INSTALL) --python $(VENV) --editable ".[bench]"
	for area in $(AREAS); do $(BIN)/python -m tests.benchmarks.$$area $(FLAGS) || exit; done

data: $(VENV)/installed
	$(BIN)/alignlib data $(CORPUS)

record: book
	$(BIN)/python -m tests.benchmarks.full_scale

clean:
	rm -rf _build

# From outside the clone, since pyenv would obey its .python-version. Some Pythons have no pip.
.uv/bin/uv:
	(cd / && "$(ANY_PYTHON)" -m pip install --quiet --only-binary :all: --target "$(CURDIR)/.uv" uv) \
		|| curl -LsSf https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL="$(CURDIR)/.uv/bin" sh
	@test -x $@ || { echo "Could not fetch uv. Install it, or pip, and run make again." >&2; exit 1; }

# An environment is made again if another Python made it, or if the clone has moved.
MADE_BY := $(shell $(BIN)/python -c "import sys; print(*sys.version_info[:2], sep='.')" 2>/dev/null)
ifneq ($(MADE_BY) $(shell cat $(VENV)/made-in 2>/dev/null),$(PYTHON_VERSION) $(CURDIR))
.PHONY: $(VENV)/made-in
endif
$(VENV)/made-in: | $(UV)
	$(UV) venv --quiet --clear --seed --python $(PYTHON_VERSION) $(VENV)
	@echo "$(CURDIR)" > $@

$(VENV)/installed: $(VENV)/made-in requirements.txt pyproject.toml | $(UV)
	$(INSTALL) --python $(VENV) --requirement requirements.txt --editable .
	@touch $@

# systran-align has no wheel past Python 3.11, and kenlm does not compile on 3.14.
.venv-peers/installed: | $(UV)
	$(UV) venv --quiet --clear --python 3.11 .venv-peers
	for peer in eflomal kenlm systran-align; do \
		$(UV) pip install --quiet --python .venv-peers $$peer || echo "$$peer is left out."; done
	@touch $@
