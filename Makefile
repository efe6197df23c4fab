PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test bench screenshots

run: .venv/.run
	$(BIN)/selectai-tui $(ARGS)

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto $(ARGS)

bench: .venv/.dev
	$(BIN)/pytest -q --timeout 1800 -o python_files="bench_*.py" tests/bench $(ARGS)

screenshots: .venv/.dev
	$(BIN)/python -m tests.screenshots $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[local]"
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[local,dev]"
	touch $@ .venv/.run
