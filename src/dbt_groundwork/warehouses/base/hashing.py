"""Text forms, digests and comparisons, as the vault needs them."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import reduce
from typing import ClassVar

from sqlglot import exp

from dbt_groundwork.sql import Column, Kind, Node, Relation, fill, literal, template
from dbt_groundwork.warehouses.base.core import Core
from dbt_groundwork.warehouses.session import Session

_UPPER = template("UPPER(:text)")
_REPLACE = template("REPLACE(:text, :old, :new)")
_CHARACTER = template("CHR(:code)")
_SAME = template(":left IS NOT DISTINCT FROM :right")
_UNHEX = template("UNHEX(:digits)")


class Hashing(Core):
    hash_variant: ClassVar[str] = "snowflake"
    """Whose hashes datavault4dbt would compute here."""
    stage_time_type: ClassVar[str] = "TIMESTAMPTZ"
    """The default type of a stage's load time, in this warehouse's own words."""
    ghosts_add_time_zone: ClassVar[bool] = False
    """Whether a stage with ghost rows gives all its timestamps a time zone."""
    takes_casing: ClassVar[bool] = False
    """Whether the var `set_casing` applies. Names must match in any case, even in quotes."""
    defers_projection: ClassVar[bool] = False
    """Whether a view's expressions are computed only for the rows that survive a join."""
    replaces_all: ClassVar[tuple[str, str]] = ("REGEXP_REPLACE({}, {}, {})", "\\1")
    """The call that replaces every match of a pattern, and how a replacement names the first group."""

    # Text

    def as_text(self, value: Node, kind: Kind) -> Node:
        """The text that is hashed for a value."""
        return self.cast(value, self.type_name("TEXT"))

    def length(self, value: Node, kind: Kind) -> Node:
        """Of a text in characters, or of binary data in bytes."""
        return self.native("OCTET_LENGTH({})" if kind is Kind.BINARY else "LENGTH({})", value)

    def character(self, character: str) -> Node:
        """A constant that holds a control character."""
        return fill(_CHARACTER, code=literal(ord(character)))

    def concatenated(self, parts: Sequence[Node]) -> Node:
        """NULL if any part is."""
        return self.native(f"({' || '.join(['{}'] * len(parts))})", *parts)

    def joined(self, parts: Sequence[Node], separator: Node) -> Node:
        """Any number of texts, none of them NULL."""
        return self.native(f"CONCAT_WS({', '.join(['{}'] * (len(parts) + 1))})", separator, *parts)

    def joinable(self, value: Node, kind: Kind) -> Node:
        """As `as_text`, for a part of `joined`, which may be able to write some types itself."""
        return self.as_text(value, kind)

    def glued(self, parts: Sequence[Node], separator: Node) -> Node:
        """A stage's derived column that is given as a list. The warehouses differ on NULL parts."""
        return self.concatenated([node for part in parts for node in (separator, part)][1:])

    def trimmed(self, text: Node) -> Node:
        """Without U+0020, and nothing else, at both ends."""
        return self.native("TRIM({}, ' ')", text)

    def stripped(self, text: Node, characters: str) -> Node:
        """Without any of these characters at both ends."""
        return exp.Trim(this=text.copy(), expression=literal(characters))

    def right_trimmed(self, text: Node, characters: Node) -> Node:
        return self.native("RTRIM({}, {})", text, characters)

    def upper(self, text: Node, *, keep_sharp_s: bool = False) -> Node:
        """With `keep_sharp_s`, ß stays as it is, as on PostgreSQL."""
        return fill(_UPPER, text=text)

    def replaced(self, text: Node, old: Node, new: Node) -> Node:
        return fill(_REPLACE, text=text, old=old, new=new)

    @abstractmethod
    def replaced_once(self, text: Node, old: str, new: str) -> Node:
        """With the first `old` replaced. Both are plain text. The SQL must hold `text` only once."""

    def holds_any(self, texts: Sequence[Node], characters: str) -> Node | None:
        """A quick test for any of the characters in any of the texts, of which some may be NULL.

        Rows that fail it skip the escaping. None if that would save nothing.
        """
        return None

    def removed(self, text: Node, characters: str) -> Node:
        return reduce(
            lambda rest, one: self.replaced(rest, self.character(one), literal("")), characters, text
        )

    # Digests

    @abstractmethod
    def digest(self, text: Node, algorithm: str) -> Node:
        """Lower-case hex of the UTF-8 bytes, or NULL for NULL. md5, sha1, sha256 or sha512."""

    def provide_digest(self, session: Session, algorithm: str) -> None:
        """Make sure that the database has the function that `digest` calls."""

    def lowered_bytes(self, digits: Node) -> Node:
        """Hex digits, with each byte that is an ASCII capital changed to its small letter."""
        call, group = self.replaces_all
        # The commas mark where bytes start.
        for pattern, start in (("(..)", ","), (",4([1-9a-f])", ",6"), (",5([0-9a])", ",7")):
            digits = self.native(call, digits, literal(pattern), literal(start + group))
        return self.replaced(digits, literal(","), literal(""))

    def from_hex(self, digits: Node) -> Node:
        return fill(_UNHEX, digits=digits)

    @abstractmethod
    def utf8(self, text: Node) -> Node:
        """The text's bytes."""

    def joined_over(self, text: Node, separator: Node, group: Sequence[Node], order: Sequence[Node]) -> Node:
        """A window function: the whole group's texts in order, NULLs last. It skips NULL texts."""
        return self.native(
            f"STRING_AGG({{}}, {{}}) OVER (PARTITION BY {', '.join(['{}'] * len(group))} "
            f"ORDER BY {', '.join(['{} NULLS LAST'] * len(order))} "
            "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)",
            text,
            separator,
            *group,
            *order,
        )

    # Comparing

    def same(self, left: Node, right: Node, kind: Kind) -> Node:
        """Equality that holds for two NULLs, in a form that the warehouse can hash-join on."""
        return fill(_SAME, left=left, right=right)

    def fingerprint(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        """As `checksum`, but with 64 bits where the warehouse has them. It is never stored."""
        return self.checksum(values)

    def ready_to_group(self, rows: Node) -> Node:
        """A query of one column, to be grouped by that column, whose values are nearly all different."""
        return rows

    def bytewise(self, value: Node, kind: Kind) -> Node:
        """The value, in the form that is quickest to sort and group by."""
        return value

    # Stages and tables

    def roomy_type(self, column: Column) -> str:
        """The column's type, widened if it has no room for the values of ghost rows."""
        if column.kind is Kind.DECIMAL:
            sizes = [int(size.name) for size in exp.DataType.build(column.type, self.dialect).expressions]
            if len(sizes) == 2 and sizes[0] == sizes[1]:
                return f"DECIMAL({sizes[0] + 1}, {sizes[1]})"
        return self.type_name("TEXT") if column.kind is Kind.TEXT else column.type

    def ghost_text_room(self, column: Column) -> int | None:
        """The length past which a text column gets the short ghost values. None if it never does."""
        return None

    def other_ghost(self, column: Column, text: Node) -> Node:
        """The ghost value of a type that has no usual one. `text` is that of a text column."""
        return literal(None)

    def view_definition(self, view: Relation) -> Node | None:
        """A query whose column `definition` is the view's SQL. With None, hubs hash every row of a stage."""
        return None

    def before_reshaping(self, table: Relation) -> list[str]:
        """Statements after which the table's columns can be updated, renamed and dropped."""
        return []

    def drop_column(self, table: Relation, column: Column) -> str:
        return f"ALTER TABLE {table.sql} DROP COLUMN {self.inline(column.id)}"

    def rename_column(self, table: Relation, old: Column, new: Column) -> str:
        return f"ALTER TABLE {table.sql} RENAME COLUMN {self.inline(old.id)} TO {self.inline(new.id)}"
