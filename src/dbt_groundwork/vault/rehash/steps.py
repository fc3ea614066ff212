"""All tables get their new hashes beside the old, and only then do all change over, in one transaction."""

from collections.abc import Callable, Sequence

from sqlglot import exp

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.loading import Model
from dbt_groundwork.sql import Column, Kind, Node, fill, literal, template, union_all
from dbt_groundwork.vault.as_of import join
from dbt_groundwork.vault.hashes import Input, hasher_of
from dbt_groundwork.vault.lists import Lists
from dbt_groundwork.vault.recipes import DIGITS
from dbt_groundwork.vault.rehash import specs
from dbt_groundwork.vault.rehash.guard import Guard
from dbt_groundwork.vault.stored import Stored

_SET = template("UPDATE :table AS t SET :name = :value WHERE TRUE")
_SET_FROM = template("UPDATE :table AS t SET :name = :value FROM :rows AS n WHERE :same")
_BY_KEY = template("SELECT :key AS gw_key, :preference AS gw_preference, :items FROM :table AS p")
_ONE_EACH = template("""
    SELECT * FROM (
        SELECT p.*, ROW_NUMBER() OVER (PARTITION BY gw_key ORDER BY gw_preference) AS gw_rank FROM :rows AS p
    ) AS p
    WHERE gw_rank = 1
""")
_ORPHANS = template("""
    SELECT DISTINCT :key FROM :table AS t
    WHERE NOT :key IN (:zeros) AND :ghost = 0
        AND NOT EXISTS (SELECT 1 FROM :parent AS p WHERE p.gw_key = :key)
""")
_OR_ZERO = template("COALESCE(:value, :zero)")
_NEW = template("SELECT DISTINCT :keys, :value AS gw_new FROM :table AS t")
_NEW_VALUE, _EQUAL = template("n.gw_new"), template(":left = :right")


class Rehash:
    def __init__(self, model: Model, say: Callable[[str], None]) -> None:
        self._model, self._say = model, say
        self._warehouse, self._lists, self._hasher = model.warehouse, Lists(model.warehouse), hasher_of(model)
        self._filled: dict[str, list[Column]] = {}

    def run(self, entries: Sequence[specs.Entry], overwrite: bool, drop_old: bool) -> None:
        final = {
            it.name
            for it in entries
            if (overwrite if it.overwrite_hash_values is None else it.overwrite_hash_values)
        }
        guard = Guard(self._model, final)
        for entry in entries:
            guard.check(entry)
        for entry in entries:
            self._fill(entry)
            self._say(
                f"{entry.name}: computed {', '.join(f'{it.name}_new' for it in self._filled[entry.name])}"
            )
        chosen = [Stored(self._model, name) for name in self._filled if name in final]
        waiting = {table.name: guard.waiting(table) if drop_old else [] for table in chosen}
        with self._model.session.transaction():
            spare = [
                (table, column)
                for table in chosen
                for column in self._change_over(table, drop_old and not waiting[table.name])
            ]
        # DuckDB cannot drop a column in the transaction that updated its table.
        with self._model.session.transaction():
            for table, column in spare:
                self._drop(table, column)
        for table in chosen:
            self._say(f"{table.name}: now has the new hashes")
            if children := waiting[table.name]:
                self._model.say(
                    f"{table.name}: its old hashes are kept in _deprecated columns, without which these "
                    f"could not be rehashed: {', '.join(children)}. Rehash them next."
                )

    def _execute(self, statement: Node | str) -> None:
        self._model.session.execute(
            statement if isinstance(statement, str) else self._warehouse.render(statement)
        )

    def _commit(self, statement: Node | str) -> None:
        with self._model.session.transaction():
            self._execute(statement)

    def _drop(self, table: Stored, column: Column) -> None:
        self._execute(self._warehouse.drop_column(table.relation, column))

    def _suffixed(self, column: Column, suffix: str) -> Column:
        return self._lists.new(f"{column.name}_{suffix}", column)

    def _fill(self, entry: specs.Entry) -> None:
        table, hasher = Stored(self._model, entry.name), self._hasher
        self._filled[entry.name] = []
        for statement in self._warehouse.before_reshaping(table.relation):
            self._commit(statement)
        if isinstance(entry, specs.Hub):
            self._set(
                table, entry.hashkey, table.relation.node, hasher.hash(table.inputs(entry.business_keys, "t"))
            )
        elif isinstance(entry, specs.Link):
            self._fill_link(table, entry)
        else:
            assert isinstance(entry, specs.Child)
            if table.entity.kind != "ref_sat_v0":
                self._fill_parent_key(table, entry.hashkey[0], entry.parent_entity, entry.business_keys)
            if not isinstance(entry, specs.NhSatellite):
                names = [entry.hashkey[0], *entry.ma_keys] if isinstance(entry, specs.MaSatellite) else []
                group = [table.columns[name] for name in names]
                rows, value = table.hashdiffs(entry.hashdiff, entry.payload, group)
                self._set(table, entry.hashdiff, rows, value, by=[group[0], table.ldts] if group else ())

    def _fill_link(self, table: Stored, entry: specs.Link) -> None:
        inputs: list[Input] = []
        joins = []
        for number, hub in enumerate(entry.hub_config):
            rows, keys = self._parent(table, hub.hub_hashkey, hub.hub_name, hub.business_keys, f"p{number}")
            inputs += keys
            joins.append((hub.hub_hashkey, f"p{number}", rows))
        inputs += table.inputs(entry.additional_hash_input_cols, "t")
        self._set_joined(table, entry.link_hashkey, self._hasher.hash(inputs), joins)
        for hub in entry.hub_config:
            self._fill_parent_key(table, hub.hub_hashkey, hub.hub_name, hub.business_keys)

    def _fill_parent_key(self, table: Stored, key: str, parent: str, business_keys: Sequence[str]) -> None:
        rows, inputs = self._parent(table, key, parent, business_keys, "p")
        value = (
            self._hasher.hash(inputs)
            if business_keys
            else fill(_OR_ZERO, value=inputs[0][0], zero=self._hasher.ghost("0"))
        )
        self._set_joined(table, key, value, [(key, "p", rows)])

    def _parent(
        self, table: Stored, key: str, name: str, business_keys: Sequence[str], alias: str
    ) -> tuple[Node, list[Input]]:
        """The parent by old or present key, with its business keys or else its new key."""
        parent, column = Stored(self._model, name), table.columns[key]
        own = parent.columns.get(key) or parent.columns[(parent.entity.keys or [key])[0]]
        former, rehashed = (parent.columns.get(f"{own.name}_{suffix}") for suffix in ("deprecated", "new"))
        if not (business_keys or rehashed or former):
            raise GroundworkError(f"Rehash '{name}' before '{table.name}', or give its business_keys.")
        values = parent.inputs(business_keys, "p") or [((rehashed or own).of("p"), (rehashed or own).kind)]
        slots = [Column(self._warehouse.fold(f"gw_{at}"), "", kind) for at, (_, kind) in enumerate(values)]
        items = self._lists.select(zip((value for value, _ in values), slots, strict=True))
        keys = [it for it in (own, former) if it and it.kind is column.kind] or [own]
        rows = union_all(
            fill(_BY_KEY, key=it.of("p"), preference=literal(at), items=items, table=parent.relation.node)
            for at, it in enumerate(keys)
        )
        rows = fill(_ONE_EACH, rows=rows)
        orphans = fill(
            _ORPHANS,
            key=column.of("t"),
            table=table.relation.node,
            zeros=self._zeros(column),
            ghost=table.ghost_number("t"),
            parent=rows,
        )
        if found := self._model.session.query(self._warehouse.render(self._warehouse.first_rows(orphans, 1))):
            raise GroundworkError(
                f"'{table.name}' has keys that '{name}' lacks, such as {found[0][0]}, so they cannot be "
                "rehashed. Load the parent first, and rehash both in one call or with drop_old_values false."
            )
        return rows, self._lists.inputs(slots, alias)

    def _zeros(self, column: Column) -> list[Node]:
        """The hash of a NULL key under any algorithm. Without ghost rows, it has no parent."""
        texts = [literal("0" * digits) for digits in DIGITS.values()]
        forms = (self._warehouse.from_hex, self._warehouse.utf8)
        return [form(text) for text in texts for form in forms] if column.kind is Kind.BINARY else texts

    def _set_joined(
        self, table: Stored, name: str, value: Node, joins: Sequence[tuple[str, str, Node]]
    ) -> None:
        old = table.columns[name]
        rows = fill(_NEW, keys=old.of("t"), value=table.or_ghost(value, "t"), table=table.relation.node)
        for key, alias, parent in joins:
            same = fill(_EQUAL, left=exp.column("gw_key", alias), right=table.columns[key].of("t"))
            join(rows, parent, alias, same)
        self._update(table, old, rows, [old])

    def _set(self, table: Stored, name: str, rows: Node, value: Node, by: Sequence[Column] = ()) -> None:
        old, value = table.columns[name], table.or_ghost(value, "t")
        if by:
            self._update(table, old, fill(_NEW, keys=self._lists.names(by, "t"), value=value, table=rows), by)
        else:
            new = self._add_new(table, old)
            self._commit(fill(_SET, table=table.relation.node, name=new.id, value=value))

    def _update(self, table: Stored, old: Column, rows: Node, by: Sequence[Column]) -> None:
        new, same = self._add_new(table, old), self._lists.equal(by, "n", "t")
        self._commit(
            fill(
                _SET_FROM,
                table=table.relation.node,
                name=new.id,
                value=fill(_NEW_VALUE),
                rows=rows,
                same=same,
            )
        )

    def _add_new(self, table: Stored, old: Column) -> Column:
        new = self._hasher.column(self._suffixed(old, "new").name)
        if (left_over := table.columns.get(new.name)) and left_over.kind is not new.kind:
            self._drop(table, left_over)
        if not left_over or left_over.kind is not new.kind:
            self._commit(self._warehouse.add_column(table.relation, new))
        self._filled[table.name].append(old)
        return new

    def _change_over(self, table: Stored, drop_old: bool) -> list[Column]:
        """Returns the columns that are left to drop."""
        warehouse, relation = self._warehouse, table.relation
        spare, copies = [], []
        for old in self._filled[table.name]:
            new, former = table.columns[f"{old.name}_new"], self._suffixed(old, "deprecated")
            if stale := table.columns.get(former.name):
                self._drop(table, stale)
            if old.kind is new.kind and "(" not in old.type:
                # In place, so that the column keeps its position, and views keep working.
                if not drop_old:
                    self._execute(warehouse.add_column(relation, former))
                copies += [*[(former, old)] * (not drop_old), (old, new)]
                spare.append(new)
            else:
                self._execute(warehouse.rename_column(relation, old, former))
                self._execute(warehouse.rename_column(relation, new, old))
                spare += [former] * drop_old
        for target, origin in copies:
            self._execute(fill(_SET, table=relation.node, name=target.id, value=origin.of("t")))
        self._execute(f"DROP TABLE IF EXISTS {warehouse.companion(relation, 'ledger').sql}")
        return spare
