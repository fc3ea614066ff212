"""Cloned environments in dbt: their names, their guards, and the `env` commands."""
