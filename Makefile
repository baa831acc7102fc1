PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint generate bench

run: .venv/installed
	$(BIN)/readmark serve --demo $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n 2 $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate.py --check

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

# Writes schema.graphql and the first migration.
generate: .venv/installed-dev
	$(BIN)/python scripts/generate.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/installed
