# Real Meltano, in a virtual environment of its own, runs groundwork as a utility.
.PHONY: test-meltano lock-meltano

test-meltano: .venv/ready .venv-meltano/ready
	GROUNDWORK_MELTANO=$(CURDIR)/.venv-meltano/bin/meltano $(BIN)/pytest -q -m slow tests/jobs/test_real_meltano.py

.venv-meltano/ready: requirements/meltano.txt
	test -x .venv-meltano/bin/pip || $(PYTHON) -m venv .venv-meltano
	.venv-meltano/bin/pip install --quiet --no-deps --no-compile --requirement requirements/meltano.txt
	touch $@

lock-meltano:
	$(COMPILE) \
		requirements/meltano.in --output-file requirements/meltano.txt
