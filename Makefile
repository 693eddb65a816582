PYTHON ?= python3
# Each test process loads models and starts workers of its own, so allow it about 5 GB.
JOBS ?= 2
BIN := .venv/bin

.PHONY: demo test test-versions lint types types-on-windows clean

demo: .venv/.installed
	$(BIN)/prooflisten check examples/book

test: .venv/.installed-dev
	scripts/install-servers
	scripts/install-browser
	$(BIN)/python -m compileall -q core workers cli migrations # the tests start hundreds of processes
	$(BIN)/pytest --numprocesses $(JOBS) --dist loadfile $(ARGS)

# The declared minimums on the oldest Python, then the newest releases on the newest. It downloads about 6 GB.
test-versions:
	scripts/install-servers
	scripts/check-wheels
	scripts/test-versions oldest $(ARGS)
	scripts/test-versions newest $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(MAKE) --jobs $(JOBS) types types-on-windows
	$(BIN)/lint-imports

types:
	$(BIN)/mypy

# Finds calls that Windows lacks. Its pipes have a type of their own, which is no fault.
types-on-windows:
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/windows $(addprefix --disable-error-code=,arg-type assignment return-value unused-ignore)

clean:
	rm -rf .venv .tools

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "prooflisten needs Python 3.11 or newer: run make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[ge2e,s3,dev]'
	touch $@ .venv/.installed
