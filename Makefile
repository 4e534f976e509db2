PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint kernels notebooks benchmarks

demo: .venv/.run
	$(BIN)/selinf-sym infer examples/eight_schools.csv
	$(BIN)/selinf-sym rank examples/leaderboard.csv --layout scores
	$(BIN)/selinf-sym verify 3.56b
	$(BIN)/selinf-sym table radial --m 1 --k 2 --digits 30

test: .venv/.dev
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

kernels: .venv/.run
	$(BIN)/python -m derivations

notebooks: .venv/.dev
	$(BIN)/python notebooks/refresh.py

benchmarks: .venv/.dev
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[dev]"
	touch $@ .venv/.run
