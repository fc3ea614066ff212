"""A load's steps as calls to runtime/loads.sql, which runs them as `loading.runner` does."""

import re
from collections.abc import Iterable, Iterator

from dbt_groundwork.exporting.jinja import Expression, Tokens, call_block
from dbt_groundwork.loading.load import Check, Lookup, Run, Step, Work
from dbt_groundwork.warehouses import Warehouse

_VARS_ARE_FIXED = "In an exported project, give vars to `groundwork export` instead."


def steps_jinja(warehouse: Warehouse, tokens: Tokens, steps: Iterable[Step]) -> str:
    return "\n\n".join(block for step in steps for block in _blocks(warehouse, tokens, step))


def _blocks(warehouse: Warehouse, tokens: Tokens, step: Step) -> Iterator[str]:
    conditions = "".join(
        f", {word}={tokens.literal(names)}"
        for word, names in (("when", step.when), ("unless", step.unless))
        if names
    )

    def call(name: str, sql: str, *arguments: object) -> str:
        listed = "".join(f", {tokens.literal(argument)}" for argument in arguments)
        return call_block(f"groundwork_{name}(gw{listed}{conditions})", tokens.template(sql))

    match step:
        case Run():
            yield call("run", step.sql)
        case Lookup():
            yield call("lookup", step.sql, step.names)
        case Check():
            yield call("check", step.sql, step.problem, with_note_on_vars(step.remedy))
        case Work():
            query = tokens.add("shared if rows else query" if step.shared_columns else "query")
            usual = tokens.literal(step.statements(warehouse, query))
            on_v2 = tokens.literal(warehouse.replace_table(step.table, query))
            lines = [f"{{% set query %}}\n{tokens.template(step.sql)}\n{{% endset %}}"]
            if step.shared_columns:
                lines += [
                    "{% set rows = groundwork_shared(query) %}",
                    _rows_as_query(warehouse, tokens, step),
                ]
            yield "\n".join(
                [*lines, f"{{% do groundwork_create(gw,\n  {usual},\n  on_v2={on_v2}{conditions}\n) %}}"]
            )
            if step.shared_columns:
                yield call("share", f"SELECT * FROM {step.table.sql}", Expression("query"))


def cleanup_on_v2(warehouse: Warehouse, tokens: Tokens, steps: Iterable[Step]) -> str:
    """Drops the work tables that would otherwise have ended with their transaction."""
    tables = dict.fromkeys(step.table for step in steps if isinstance(step, Work))
    left = [Run(f"DROP TABLE IF EXISTS {table.sql}") for table in tables if not warehouse.drop_work([table])]
    return f"{{% if groundwork_on_v2() %}}\n{steps_jinja(warehouse, tokens, left)}\n{{% endif %}}" * bool(
        left
    )


def with_note_on_vars(message: str) -> str:
    return f"{message} {_VARS_ARE_FIXED}" if "--vars" in message else message


def _rows_as_query(warehouse: Warehouse, tokens: Tokens, step: Work) -> str:
    """The warehouse writes two rows, and the text from the first to the second becomes a loop."""
    cells = [tokens.add(f"row[{at}]") for at in range(len(step.shared_columns))]
    sql = warehouse.number_rows(step.shared_columns, [cells, cells])
    row = f"{cells[0]}.*?{cells[-1]}" if cells[1:] else cells[0]
    found = re.fullmatch(f"(.*?)({row})(.*?){row}(.*)", sql, re.DOTALL)
    assert found
    head, first, between, tail = map(tokens.template, found.groups())
    return (
        f"{{% set shared %}}\n{head}{{% for row in rows %}}{first}"
        f"{{% if not loop.last %}}{between}{{% endif %}}{{% endfor %}}{tail}\n{{% endset %}}"
    )
