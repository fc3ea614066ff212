"""Redshift has no zero-copy clone, and its catalog does not tell when a table changed."""

import hashlib
from collections.abc import Sequence

from dbt_groundwork.sql import Relation, quoted
from dbt_groundwork.warehouses.base.cloning import Cloning, Copier, Copy, Prepared, State, Stored
from dbt_groundwork.warehouses.redshift.core import RedshiftCore
from dbt_groundwork.warehouses.session import Session


class RedshiftCopier(Copier):
    """Copies are made side by side, and take the old ones' places in one transaction."""

    def own_content(self, session: Session, table: Stored) -> str:
        warehouse = self.warehouse
        columns = list(warehouse.columns(session, table.relation))
        checksum = warehouse.inline(warehouse.checksum([(one.of(), one.kind) for one in columns]))
        ((rows, total),) = session.query(
            f"SELECT COUNT(*), COALESCE(SUM(CAST({checksum} AS DECIMAL(38, 0))), 0) FROM {table.relation.sql}"
        )
        shape = hashlib.sha256(repr([(one.name, one.type) for one in columns]).encode()).hexdigest()[:16]
        return f"{shape} {int(rows)} {int(total)}"

    def state(self, session: Session, table: Stored, known: State | None) -> State:
        return State(self.own_content(session, table))

    def prepare(self, session: Session, copy: Copy, state: State) -> Prepared:
        new = self._new(copy)
        for statement in self.warehouse.clone_table(copy.original, new):
            session.execute(statement)
        return Prepared(state, self.own_content(session, Stored(new, "TABLE")))

    def publish(self, copies: Sequence[Copy], replaced: Sequence[Stored], ours: Sequence[Relation]) -> None:
        # As in dbt's own runs, views that are bound to a replaced table go with it.
        for stored in replaced:
            self.session.execute(f"DROP {stored.kind} IF EXISTS {stored.relation.sql} CASCADE")
        for copy in copies:
            name = self.warehouse.inline(quoted(copy.target.name))
            self.session.execute(f"ALTER TABLE {self._new(copy).sql} RENAME TO {name}")

    def _new(self, copy: Copy) -> Relation:
        # A table cannot move to another schema. This name is no companion's, or it would count as replaced.
        digest = hashlib.sha256(copy.target.name.encode()).hexdigest()[:16]
        return self.warehouse.relation(copy.target.database, copy.target.schema, f"gw_copy_{digest}")


class RedshiftCloning(RedshiftCore, Cloning):
    copier = RedshiftCopier

    # The information schema shows only the connection's own database.
    _CATALOG = """
        SELECT TRIM(schema_name), TRIM(table_name),
            CASE WHEN table_type LIKE '%VIEW%' THEN 'VIEW' ELSE 'TABLE' END,
            CAST(NULL AS BIGINT) AS size, CAST(NULL AS VARCHAR) AS version
        FROM svv_redshift_tables WHERE database_name = {name} AND LOWER(schema_name) IN ({schemas})
    """

    def schema_sql(self, beside: Relation) -> str:
        return self.inline(quoted(beside.schema or ""))

    def find_tables(self, session: Session, database: str | None, name: str) -> list[Relation]:
        rows = session.query(
            "SELECT TRIM(schema_name) FROM svv_redshift_tables "
            f"WHERE database_name = {self.texts([database])} AND table_name = {self.texts([name])} ORDER BY 1"
        )
        return [self.relation(database, schema, name) for (schema,) in rows]

    def drop_relations(self, session: Session, held: Sequence[Stored]) -> None:
        # Views that read each other can only go in one statement.
        for kind in ("VIEW", "TABLE"):
            if names := [stored.relation.sql for stored in held if stored.kind == kind]:
                session.execute(f"DROP {kind} IF EXISTS {', '.join(names)}")

    def share(self, table: Relation) -> list[str]:
        return [
            f"GRANT USAGE ON SCHEMA {self.schema_sql(table)} TO PUBLIC",
            f"GRANT SELECT ON {table.sql} TO PUBLIC",
        ]

    def grants(
        self, role: str, builder: str | None, read: Sequence[Relation], write: Sequence[str]
    ) -> list[str]:
        to = f"TO {self._grantee(role)}"
        owner = f"FOR USER {self.inline(self.name(builder))} " if builder else ""
        statements = [
            f"GRANT CREATE, TEMPORARY ON DATABASE {self.inline(quoted(name))} {to}" for name in write
        ]
        for schema in dict.fromkeys(map(self.schema_sql, read)):
            statements += [
                f"GRANT USAGE ON SCHEMA {schema} {to}",
                f"GRANT SELECT ON ALL TABLES IN SCHEMA {schema} {to}",
                f"ALTER DEFAULT PRIVILEGES {owner}IN SCHEMA {schema} GRANT SELECT ON TABLES {to}",
            ]
        return statements
