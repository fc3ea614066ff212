# The behaviour suite through dbt-snowflake: on the stand-in fakesnow, or on any warehouse of your own.
.PHONY: test-snowflake test-profile lock-snowflake

test-snowflake: .venv-snowflake/ready .venv-fakesnow/ready
	.venv-snowflake/bin/pytest -q -n 2 --dist worksteal --engine snowflake

.venv-snowflake/ready: requirements/snowflake.txt pyproject.toml
	test -x .venv-snowflake/bin/pip || $(PYTHON) -m venv .venv-snowflake
	.venv-snowflake/bin/pip install --quiet --no-deps --no-compile --requirement requirements/snowflake.txt
	.venv-snowflake/bin/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

.venv-fakesnow/ready: requirements/snowflake-server.txt
	test -x .venv-fakesnow/bin/pip || $(PYTHON) -m venv .venv-fakesnow
	.venv-fakesnow/bin/pip install --quiet --no-deps --no-compile --requirement requirements/snowflake-server.txt
	touch $@

# make test-profile ADAPTER=snowflake PROFILE=shop TARGET=scratch [PROFILES_DIR=~/.dbt] [ARGS=tests/vault]
test-profile: .venv-profile-$(ADAPTER)/ready
	GROUNDWORK_TEST_PROFILE="$(PROFILE)" GROUNDWORK_TEST_TARGET="$(TARGET)" \
		GROUNDWORK_TEST_PROFILES_DIR="$(PROFILES_DIR)" .venv-profile-$(ADAPTER)/bin/pytest -q --engine profile $(ARGS)

.venv-profile-/ready:
	$(error Name the profile's adapter: make test-profile ADAPTER=snowflake PROFILE=shop TARGET=scratch)

.venv-profile-%/ready: pyproject.toml
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile --editable '.[$*,duckdb,postgres,kafka]' hypothesis pytest
	touch $@

lock-snowflake:
	$(COMPILE) pyproject.toml \
		requirements/snowflake.in --extra snowflake --extra duckdb --extra postgres --extra kafka \
		--output-file requirements/snowflake.txt
	$(COMPILE) \
		requirements/snowflake-server.in --output-file requirements/snowflake-server.txt
