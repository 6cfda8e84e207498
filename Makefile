PYTHON ?= python3
BIN := .venv/bin
# constraints.txt pins what is tested on Linux with Python 3.11. Elsewhere, try `make CONSTRAINTS=`.
CONSTRAINTS ?= -c constraints.txt

.PHONY: install demo lint test test-all

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(CONSTRAINTS) -e ".[dev]"
	touch $@

demo: install
	$(BIN)/mfshve run demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint
	$(BIN)/pytest -m "not slow"

test-all: test
	$(BIN)/pytest -m slow
