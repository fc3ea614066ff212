PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
export DO_NOT_TRACK := 1
export DBT_SEND_ANONYMOUS_USAGE_STATS := false
# Some images set it, and then each dbt that a test starts compiles its own source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo bench test test-slow lint lock

demo: .venv/ready
	$(BIN)/groundwork demo groundwork-demo

test: .venv/ready
	$(BIN)/pytest -q -n auto --maxprocesses 4

test-slow: .venv/ready
	$(BIN)/pytest -q -n auto --maxprocesses 4 -m slow

bench: .venv/ready
	$(BIN)/python -m benchmarks $(ARGS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/ready: requirements/dev.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --requirement requirements/dev.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

# Each `lock` target needs uv, and moves its environment to the latest releases.
COMPILE := uv pip compile --quiet --upgrade --universal --python-version 3.14 --no-header --no-annotate \
	--override requirements/override.in

lock:
	$(COMPILE) pyproject.toml \
		requirements/dev.in --extra duckdb --extra postgres --extra kafka --output-file requirements/dev.txt

include $(wildcard make/*.mk)
