"""Migrations as dbt nodes."""
