"""What every connector model does around its query."""

from collections.abc import Sequence

from dbt_groundwork.loading import Load, Loader, Mode, Model
from dbt_groundwork.sql import Node


def stored_whole(model: Model, query: Node, joined_by: Sequence[str] | None = None) -> Load:
    """A model that each run builds afresh. `joined_by` names the columns that need statistics, if not all."""
    loader = Loader(model)
    if model.mode is Mode.INCREMENT:
        # A project may set a whole folder to incremental. Appending would double every row.
        loader.run(f"DELETE FROM {model.this.sql} WHERE TRUE")
    for statement in (*model.warehouse.before_wide_query(), *model.warehouse.join_as_written()):
        loader.run(statement)
    if joined_by is None or joined_by:
        for statement in model.warehouse.gather_statistics(model.this, joined_by or ()):
            loader.run(statement, after=True)
    return loader.finish(query)
