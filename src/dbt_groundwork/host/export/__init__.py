"""Reads a project through dbt, for `exporting` to write out."""
