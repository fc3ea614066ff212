import re
from collections.abc import Sequence

from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.sql import Column, Kind, Node, Relation, fill, literal, template
from dbt_groundwork.warehouses.base.hashing import Hashing
from dbt_groundwork.warehouses.base.patterns import pattern_of, replacement_of
from dbt_groundwork.warehouses.postgres.core import PostgresCore
from dbt_groundwork.warehouses.session import Session

_MAX_ARGUMENTS = 99
_SORTED = template("SELECT * FROM :rows AS gw_unsorted ORDER BY 1 NULLS LAST")
_ANY_VALUE = {
    **dict.fromkeys((Kind.TEXT, Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT, Kind.BOOLEAN, Kind.BINARY), "'0'"),
    **dict.fromkeys((Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ), "'epoch'"),
}


class PostgresHashing(PostgresCore, Hashing):
    hash_variant = "postgres"
    ghosts_add_time_zone = True
    defers_projection = True
    replaces_all = ("regexp_replace({}, {}, {}, 'g')", "\\1")

    def _in_chunks(self, function: str, parts: Sequence[Node], *first: Node) -> Node:
        if len(parts) > _MAX_ARGUMENTS:
            starts = range(0, len(parts), _MAX_ARGUMENTS)
            parts = [self._in_chunks(function, parts[at : at + _MAX_ARGUMENTS], *first) for at in starts]
        return self.native(f"{function}({', '.join(['{}'] * (len(first) + len(parts)))})", *first, *parts)

    def joined(self, parts: Sequence[Node], separator: Node) -> Node:
        return self._in_chunks("concat_ws", parts, separator)

    def joinable(self, value: Node, kind: Kind) -> Node:
        # A cast to text is the output function and a copy, except for truth values and padded texts.
        direct = kind in (Kind.INTEGER, Kind.DECIMAL, Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)
        return value if direct else self.as_text(value, kind)

    def glued(self, parts: Sequence[Node], separator: Node) -> Node:
        return self._in_chunks("concat", [node for part in parts for node in (separator, part)][1:])

    def trimmed(self, text: Node) -> Node:
        return self.native("btrim({})", text)

    def replaced_once(self, text: Node, old: str, new: str) -> Node:
        return self.native(
            "regexp_replace({}, {}, {})", text, *map(literal, (pattern_of(old), replacement_of(new)))
        )

    def holds_any(self, texts: Sequence[Node], characters: str) -> Node | None:
        text = texts[0] if len(texts) == 1 else self._in_chunks("concat", texts)
        return self.native('({} COLLATE "C" ~ {})', text, literal(f"[{pattern_of(characters)}]"))

    def digest(self, text: Node, algorithm: str) -> Node:
        if algorithm == "md5":
            return self.native("md5({})", text)
        if algorithm == "sha1":
            # This one comes with the extension pgcrypto.
            return self.native("encode(digest({}, 'sha1'), 'hex')", self.utf8(text))
        return self.native(f"encode({algorithm}({{}}), 'hex')", self.utf8(text))

    def provide_digest(self, session: Session, algorithm: str) -> None:
        if algorithm != "sha1" or session.query("SELECT to_regprocedure('digest(bytea, text)')")[0][0]:
            return
        try:
            # Without the lock, two models could both find it missing.
            session.execute(
                "SELECT pg_advisory_xact_lock(hashtext('pgcrypto')); CREATE EXTENSION IF NOT EXISTS pgcrypto"
            )
        except WarehouseError as error:
            raise GroundworkError(
                f"SHA1 needs the extension pgcrypto, which cannot be created ({str(error).splitlines()[0]}). "
                "Have the database's owner run CREATE EXTENSION pgcrypto, or use MD5 or SHA256."
            ) from None

    def from_hex(self, digits: Node) -> Node:
        return self.native("decode({}, 'hex')", digits)

    def utf8(self, text: Node) -> Node:
        return self.native("convert_to({}, 'UTF8')", text)

    def same(self, left: Node, right: Node, kind: Kind) -> Node:
        # IS NOT DISTINCT FROM would be a nested loop.
        if kind not in _ANY_VALUE:
            left, right, kind = self.as_text(left, kind), self.as_text(right, kind), Kind.TEXT
        some = _ANY_VALUE[kind]
        return self.native(
            f"(COALESCE({{0}}, {some}) = COALESCE({{1}}, {some}) AND {{0}} IS NOT DISTINCT FROM {{1}})",
            left,
            right,
        )

    def fingerprint(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        mixed = literal(1)
        for value, kind in values:
            if kind is Kind.INTEGER:
                mixed = self.native("hashint8extended(COALESCE({}, 0), {})", value, mixed)
            elif kind in (Kind.TEXT, Kind.BINARY):
                mixed = self.native("hashtextextended(COALESCE(CAST({} AS TEXT), ''), {})", value, mixed)
            else:
                mixed = self.native("hashint8extended({}, {})", self.checksum([(value, kind)]), mixed)
        return mixed

    def ready_to_group(self, rows: Node) -> Node:
        # The planner expects few groups from a view, and would fill a hash table that spills to disk.
        return fill(_SORTED, rows=rows)

    def bytewise(self, value: Node, kind: Kind) -> Node:
        return self.native('{} COLLATE "C"', value) if kind is Kind.TEXT else value

    def roomy_type(self, column: Column) -> str:
        bare = re.sub(r"\(.*\)", "", column.type) if column.kind in (Kind.TEXT, Kind.DECIMAL) else column.type
        return "bpchar" if bare.lower() in ("character", "char") else bare

    def view_definition(self, view: Relation) -> Node | None:
        name = literal(self.relation(None, view.schema, view.name).sql)
        return self.native("(SELECT pg_get_viewdef(to_regclass({})) AS definition)", name)
