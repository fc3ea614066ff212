# Exported projects, run by a dbt Core without this package and by the dbt v2 binary.
# v2 needs `unshare -n` (Linux, as root), and micromamba to install its DuckDB driver.
PLAIN := $(CURDIR)/.venv-plain
DRIVER := $(CURDIR)/.venv-v2-driver

.PHONY: test-export lock-export

test-export: .venv/ready .venv-plain/ready .venv-v2-driver/duckdb.toml
	GROUNDWORK_PLAIN_DBT=$(PLAIN)/bin/dbt GROUNDWORK_DBT_V2=$(PLAIN)/bin/dbt-core-experimental-parser \
		ADBC_DRIVER_PATH=$(DRIVER) $(BIN)/pytest -q -n auto --maxprocesses 4 -m slow -k "plain or v2" tests/export

.venv-plain/ready: requirements/dbt-plain.txt requirements/dbt-v2.txt
	test -x $(PLAIN)/bin/pip || $(PYTHON) -m venv $(PLAIN)
	$(PLAIN)/bin/pip install --quiet --no-deps --no-compile $(^:%=--requirement %)
	touch $@

.venv-v2-driver/duckdb.toml:
	micromamba create --quiet --yes --prefix $(DRIVER) --channel conda-forge libduckdb=1.5.1
	printf '%s\n' 'manifest_version = 1' 'name = "duckdb"' '[Driver]' 'entrypoint = "duckdb_adbc_init"' \
		'shared = "$(DRIVER)/lib/libduckdb.so"' > $@

lock-export:
	$(COMPILE) requirements/dbt-plain.in \
		--constraint requirements/dev.txt --output-file requirements/dbt-plain.txt
