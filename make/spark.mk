# Real Spark in a virtual environment of its own. It needs Java 17 or later.
.PHONY: test-spark lock-spark

# The whole behaviour suite would take an hour: `make test-spark ARGS=tests/cdc` runs any other part of it.
test-spark: .venv-spark/ready
	PATH="$(CURDIR)/.venv-spark/bin:$$PATH" pytest -q -n 2 --dist worksteal --engine spark \
		$(or $(ARGS),@tests/spark/chosen.txt)

.venv-spark/ready: requirements/spark.txt pyproject.toml
	test -x .venv-spark/bin/pip || $(PYTHON) -m venv .venv-spark
	.venv-spark/bin/pip install --quiet --no-deps --no-compile --requirement requirements/spark.txt
	.venv-spark/bin/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

lock-spark:
	$(COMPILE) pyproject.toml \
		requirements/spark.in --extra spark --extra duckdb --extra postgres --extra kafka \
		--output-file requirements/spark.txt
