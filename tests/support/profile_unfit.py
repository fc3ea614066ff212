"""Tests that take any engine, but ask for what one does not have. A part of a test's id names it."""

UNFIT = {
    "snowflake": {
        "test_columns_have_kinds_and_types_fit_for_a_cast": "PostgreSQL's types; see tests/snowflake",
        "test_numbers_and_awkward_text_land_exactly": "a VARIANT keeps 38 digits, and no trailing zeros",
        "{}::bigint-many": "a user's own cast fails in Snowflake's words",
        "test_a_drain_lands_each_record_once_with_its_metadata": "a VARIANT keeps no trailing zeros",
        "test_a_table_that_debezium_stg_built_keeps": "there its columns are VARIANTs; see tests/snowflake",
        "test_a_copy_has_keys_defaults_and_sequences": "a clone has no sequences of its own",
        "test_what_migrations_made_comes_along": "a clone has no functions of its own",
        "test_clone_change_compare_and_drop": "it reads PostgreSQL's catalog; see tests/snowflake",
        "test_rows_are_matched_by_key_and_sampled": "it expects a report's column names in lower case",
        "test_columns_are_compared_and_odd_types_do_no_harm": "PostgreSQL's types",
        "test_scaffold.py::test_the_commands": "it expects a report's table names in lower case",
        "test_a_stage_that_is_wrapped_stored_or_out_of_date": "a hub never looks through its stage",
        "test_awkward_names_types_and_data": "a JSON string loses its quotes in a cast to text",
        "test_a_file_and_its_row_commit_together": "DDL commits; see tests/snowflake",
        "test_a_files_search_path_does_not_reach_the_next": "there is no search_path",
    },
}


def _lacks_data(item):
    """Fivetran's own cases are no part of the checkout. They run where they lie beside it."""
    return item.name.startswith("test_fivetrans_own_cases") and not item.module.FIVETRAN.is_dir()


def leave_out(config, items, adapter_type):
    names = UNFIT.get(adapter_type, ())
    unfit = [item for item in items if any(name in item.nodeid for name in names) or _lacks_data(item)]
    config.hook.pytest_deselected(items=unfit)
    items[:] = [item for item in items if item not in unfit]
