# The SQL for warehouses that cannot run here: ZetaSQL analyses BigQuery's, and sqlfluff parses Redshift's.
.PHONY: test-analysis lock-analysis snapshots

test-analysis: .venv-analysis/ready
	PYTHONPATH=src .venv-analysis/bin/pytest -q -n 2 --dist worksteal --engine analysis tests/analysis

snapshots: .venv/ready
	$(BIN)/python -m tests.snapshots

.venv-analysis/ready: requirements/analysis.txt
	test -x .venv-analysis/bin/pip || $(PYTHON) -m venv .venv-analysis
	.venv-analysis/bin/pip install --quiet --no-deps --no-compile --requirement requirements/analysis.txt
	PYTHONPATH=src .venv-analysis/bin/python -m tests.analysis.zeta
	touch $@

# The constraint keeps sqlglot, and so the SQL, the same as in the other tests.
lock-analysis:
	$(COMPILE) pyproject.toml \
		requirements/analysis.in --constraint requirements/dev.txt --extra duckdb --extra postgres \
		--output-file requirements/analysis.txt
