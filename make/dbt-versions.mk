# Where the plugin joins dbt, on the oldest dbt that it supports. `make test` runs the same tests on the newest.
SEAM_TESTS := tests/host tests/migrations/test_dbt.py tests/environments/test_workflow.py

.PHONY: test-dbt-versions lock-dbt-versions

test-dbt-versions: .venv-dbt-oldest/ready
	.venv-dbt-oldest/bin/pytest -q -n 2 $(SEAM_TESTS)

.venv-dbt-oldest/ready: requirements/dbt-oldest.txt pyproject.toml
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-deps --no-compile --requirement $<
	$(@D)/bin/pip install --quiet --no-deps --editable .
	touch $@

lock-dbt-versions:
	$(COMPILE) pyproject.toml requirements/dbt-oldest.in --extra duckdb --extra postgres \
		--output-file requirements/dbt-oldest.txt
