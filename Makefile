PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Notebook kernels must find this environment's Python first.
export PATH := $(abspath $(BIN)):$(PATH)
# Kernels run in their chapter's folder.
ifneq ($(filter-out /% ~%,$(firstword $(ALIGNLIB_DATA))),)
override ALIGNLIB_DATA := $(CURDIR)/$(ALIGNLIB_DATA)
export ALIGNLIB_DATA
endif

.PHONY: book lab test test-book test-package bench data record clean

book: $(VENV)/installed
	$(BIN)/jupyter-book build . --warningiserror --keep-going --quiet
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

AREAS ?= regression pipeline threads corpus tuning translation aligner
bench: $(VENV)/peers-installed
	for area in $(AREAS); do $(BIN)/python -m tests.benchmarks.$$area $(FLAGS) || exit; done

data: $(VENV)/installed
	$(BIN)/alignlib data $(CORPUS)

record: book
	$(BIN)/python -m tests.benchmarks.full_scale

clean:
	rm -rf _build

$(VENV)/installed: requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	touch $@

$(VENV)/peers-installed: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[bench]"
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[peers]" \
		|| echo "eflomal, fast_align and kenlm did not install, so they are left out."
	touch $@
