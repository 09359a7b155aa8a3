PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
# Notebook kernels must find this environment's Python first.
export PATH := $(BIN):$(PATH)
# Kernels run in their chapter's folder.
ifneq ($(filter-out /% ~%,$(firstword $(ALIGNLIB_DATA))),)
override ALIGNLIB_DATA := $(CURDIR)/$(ALIGNLIB_DATA)
export ALIGNLIB_DATA
endif

.PHONY: book lab test test-book test-package bench data record clean

book: $(VENV)/installed
	jupyter-book build . --warningiserror --keep-going --quiet
	@echo "Open file://$(CURDIR)/_build/html/index.html"

lab: $(VENV)/installed
	jupyter lab book/index.ipynb --ServerApp.root_dir=.

test: $(VENV)/installed
	ruff check .
	ruff format --check .
	mypy
	pytest

test-book: book
	pytest -m browser

test-package: $(VENV)/installed
	pytest -m packaging

AREAS ?= regression pipeline corpus tuning translation aligner
bench: $(VENV)/peers-installed
	for area in $(AREAS); do python -m tests.benchmarks.$$area $(FLAGS) || exit; done

data: $(VENV)/installed
	alignlib data $(CORPUS)

record: book
	python -m tests.benchmarks.full_scale

clean:
	rm -rf _build

$(VENV)/installed: requirements.txt pyproject.toml
	test -x "$(BIN)/python" || $(PYTHON) -m venv "$(VENV)"
	"$(BIN)/python" -m pip install --quiet --requirement requirements.txt --editable .
	touch $@

$(VENV)/peers-installed: $(VENV)/installed
	"$(BIN)/python" -m pip install --quiet --constraint requirements.txt --editable ".[bench]"
	"$(BIN)/python" -m pip install --quiet --constraint requirements.txt --editable ".[peers]" \
		|| echo "eflomal, fast_align and kenlm did not install, so they are left out."
	touch $@
