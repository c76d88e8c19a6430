PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
# By file, as its tests share their slow fixtures.
SIDE_BY_SIDE := --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: test demo install pins lint test-unit test-workflow validate bench

test: lint test-unit

demo: $(INSTALLED)
	$(BIN)/alzflow demo

install: $(INSTALLED)

$(INSTALLED): requirements.lock pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "alzflow needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	$(BIN)/python -m pip check
	touch $@

# Needs conda. Keeps the versions that still fit: UPGRADE=1 moves all of them to the newest.
# It cannot depend on the install, which fails while the lock lacks a new dependency.
pins:
	test -x $(BIN)/uv || $(MAKE) install
	$(BIN)/python envs/pin.py $(if $(UPGRADE),--upgrade)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

test-unit: $(INSTALLED)
	$(BIN)/pytest $(SIDE_BY_SIDE) tests/unit

test-workflow: $(INSTALLED)
	$(BIN)/pytest $(SIDE_BY_SIDE) tests/workflow

validate: $(INSTALLED)
	$(BIN)/pytest tests/validation -s

bench: $(INSTALLED)
	for benchmark in tests/benchmarks/bench_*.py; do $(BIN)/python $$benchmark || exit 1; done
