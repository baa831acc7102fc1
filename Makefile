PYTHON ?= python3
BIN := .venv/bin

HAS_NODE := $(shell command -v npm)
WEB_MODULES := web/node_modules/.package-lock.json
CLIENT_MODULES := client/node_modules/.package-lock.json
WEB_BUILD := readmark/static/index.html
WEB_SOURCE := $(shell find web/src client/src -type f ! -name schema-types.d.ts) $(wildcard web/*.html web/*.ts web/public/* web/locales/* web/translating/*)

.PHONY: run test quick lint generate bench web

run: .venv/installed web
	$(BIN)/readmark serve --demo $(ARGS)

test: .venv/installed-dev web $(if $(HAS_NODE),$(CLIENT_MODULES))
	$(BIN)/pytest -n 2 $(ARGS)

quick: .venv/installed-dev
	$(BIN)/pytest -n 2 --quick -r fE $(ARGS)

lint: .venv/installed-dev $(if $(HAS_NODE),$(WEB_MODULES) $(CLIENT_MODULES))
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate.py --check
	$(BIN)/python scripts/catalogues.py --check
	$(if $(HAS_NODE),npm --prefix client run lint,@echo "Node.js was not found, so client/ is not checked.")
	$(if $(HAS_NODE),npm --prefix web run lint,@echo "Node.js was not found, so web/ is not checked.")

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

# Writes schema.graphql, the next migration, the client package's types and the catalogues of words.
generate: .venv/installed-dev $(if $(HAS_NODE),$(WEB_MODULES) $(CLIENT_MODULES))
	$(BIN)/python scripts/generate.py
	$(BIN)/python scripts/catalogues.py
	$(if $(HAS_NODE),npm --prefix client run generate)
	$(if $(HAS_NODE),npm --prefix web run extract)

ifdef HAS_NODE
web: $(WEB_BUILD)
else
web:
	@echo "Node.js was not found, so the web client is not built. The API runs without it."
endif

$(WEB_BUILD): $(WEB_MODULES) $(WEB_SOURCE)
	npm --prefix web run build

%/node_modules/.package-lock.json: %/package-lock.json
	npm --prefix $* ci

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/installed
