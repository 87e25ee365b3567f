PYTHON ?= python3
BIN := .venv/bin

# rpy2 builds without an R only in this mode.
export RPY2_CFFI_MODE := ABI

.PHONY: demo test lint browser-test published-test wheel-test bench r

demo: r
	$(BIN)/parity demo

test: r
	PARITY_REQUIRE_R=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Needs chromium on the PATH.
browser-test: r
	PARITY_REQUIRE_R=1 $(BIN)/pytest -m browser

published-test: .venv/installed
	$(BIN)/pytest -m published

wheel-test: r
	PYTHON=$(PYTHON) sh tests/check_wheel.sh

bench: r
	$(BIN)/pip install --quiet --editable '.[bench]'
	$(BIN)/python -m benchmarks $(WHICH)

r: .venv/installed
	$(BIN)/parity setup-r

.venv/installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
