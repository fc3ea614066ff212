# Real Debezium, in a virtual environment of its own, reads a database that is being written to.
.PHONY: test-debezium lock-debezium

test-debezium: .venv/ready .venv-debezium/ready
	GROUNDWORK_DEBEZIUM=$(CURDIR)/.venv-debezium/bin/python \
		$(BIN)/pytest -q -m slow tests/cdc/test_real_debezium.py

.venv-debezium/ready: requirements/debezium.txt
	test -x .venv-debezium/bin/pip || $(PYTHON) -m venv .venv-debezium
	.venv-debezium/bin/pip install --quiet --no-deps --no-compile --requirement requirements/debezium.txt
	touch $@

lock-debezium:
	$(COMPILE) \
		requirements/debezium.in --output-file requirements/debezium.txt
