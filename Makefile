PYTHON ?= python3
CORPORA ?= ../shared/postedits
BIN := .venv/bin
READY := .venv/.ready

.PHONY: setup demo test lint bench

setup: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[test,benchmark]"
	touch $@

demo: $(READY)
	$(BIN)/ape demo build/demo

test: $(READY)
	$(BIN)/python -m pytest

bench: $(READY)
	$(BIN)/python benchmarks/table.py $(CORPORA) build/bench

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
