"""What a load asked about columns. The exported project asks again, and stops if the answer differs."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from dbt_groundwork.cdc.stream import KEY_PREFIX
from dbt_groundwork.exporting.jinja import Tokens, call_block, literal
from dbt_groundwork.sql import Column, Columns, Kind, Relation
from dbt_groundwork.warehouses import Row, Session, Warehouse
from dbt_groundwork.warehouses.base.core import COMPANION_MARK


class Recorder:
    """A session for SQL that holds tokens. It keeps the Jinja that repeats what it was sent."""

    def __init__(self, session: Session, tokens: Tokens) -> None:
        self._session, self._tokens = session, tokens
        self.jinja: list[str] = []
        self.sent: list[str] = []

    def execute(self, sql: str) -> None:
        self.jinja.append(call_block("groundwork_run(gw)", self._tokens.template(sql)))
        self.sent.append(sql)
        self._session.execute(self._tokens.real(sql))

    def query(self, sql: str) -> Sequence[Row]:
        self.jinja.append(call_block("groundwork_ask(gw)", self._tokens.template(sql)))
        self.sent.append(sql)
        return self._session.query(self._tokens.real(sql))

    def catalog_columns(self, relation: Relation) -> Sequence[tuple[str, str]]:
        parts = (relation.database, relation.schema, relation.name)
        self.jinja.append(f"{{% do groundwork_ask_dbt(gw, {self._tokens.literal(parts)}) %}}")
        database, schema, name = (part and self._tokens.real(part) for part in parts)
        real = Relation(database, schema, name or "", self._tokens.real(relation.sql))
        return self._session.catalog_columns(real)

    def transaction(self) -> AbstractContextManager[None]:
        return self._session.transaction()

    @property
    def handle(self) -> Any:
        return self._session.handle


@dataclass(frozen=True)
class Question:
    relation: Relation
    asking: str
    """Jinja that leaves the relation's columns in `gw`."""
    columns: Columns

    @classmethod
    def ask(cls, warehouse: Warehouse, session: Session, tokens: Tokens, relation: Relation) -> Question:
        recorder = Recorder(session, tokens)
        columns = warehouse.columns(recorder, relation)
        return cls(relation, "\n".join(recorder.jinja), columns)

    def same_answer(self, tokens: Tokens) -> str:
        """For something that the load reads."""
        return f"{self.asking}\n{{% do groundwork_expect(gw, {self._expected(tokens)}) %}}"

    def made_to_fit(self, warehouse: Warehouse, tokens: Tokens, keys: Sequence[str]) -> str:
        """For a table that the load writes. On another target it may be older, and lack a new column."""
        column = Column(tokens.add("""name | replace('"', '""')"""), tokens.add("type"), Kind.OTHER)
        add = call_block("groundwork_run(gw)", tokens.template(warehouse.add_column(self.relation, column)))
        marks = [KEY_PREFIX] if COMPANION_MARK in self.relation.name.lower() else []
        lacking = f"groundwork_lacking(gw, {self._expected(tokens)}, {literal(keys)}, {literal(marks)})"
        return f"{self.asking}\n{{% for name, type in {lacking} %}}\n{add}\n{{% endfor %}}"

    def _expected(self, tokens: Tokens) -> str:
        lines = sorted(f"  {tokens.literal(one.name)}: {tokens.literal(one.type)}" for one in self.columns)
        listed = "{\n" + ",\n".join(lines) + "\n}" if lines else "{}"
        return f"{tokens.literal(self.relation.name)}, {listed}"
