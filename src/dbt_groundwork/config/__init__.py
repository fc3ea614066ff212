"""Settings that users write. This module stays light: every dbt project on the machine imports it."""

FILE_NAME = "groundwork.yml"
NO_OTHER_DOTENV = "PYTHON_DOTENV_DISABLED"
"""While this variable is 1, dbt does not read the nearest `.env`, which need not be the project's."""
