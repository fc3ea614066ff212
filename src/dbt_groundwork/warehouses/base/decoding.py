"""Reading JSON, and Debezium's encodings in it.

Values travel as text. A method that turns text into something else gives NULL for text that is not
what it expects, and raises nothing, so that the caller can name the field and the event.
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Self

from sqlglot import exp

from dbt_groundwork.sql import Column, Node, Relation, fill, literal, quoted, template, verbatim
from dbt_groundwork.warehouses.base.core import Core

JsonPath = Sequence[str | int]
"""Member names and array positions. The empty path is the document itself."""

INTEGER_PATTERN = "-?[0-9]+"
NUMBER_PATTERN = "-?[0-9]+([.][0-9]*)?([eE][-+]?[0-9]{1,3})?"
BASE64_PATTERN = "([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"

_SPREAD = template("SELECT r.*, :cells AS :names FROM :rows AS r")
_IS_ENVELOPE = template(":op IS NOT NULL AND :time IS NOT NULL")
_CARRY = template("""
    LAST_VALUE(:value) IGNORE NULLS OVER (
        PARTITION BY :group ORDER BY :place ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    )
""")
_ROOTS = template("""
    WITH RECURSIVE gw_walk (child, root, depth) AS (
        SELECT e.child, e.parent, 1 FROM :edges AS e
        WHERE NOT EXISTS (SELECT 1 FROM :edges AS up WHERE up.child = e.parent)
        UNION ALL
        SELECT e.child, w.root, w.depth + 1 FROM :edges AS e JOIN gw_walk AS w ON w.child = e.parent
    )
    SELECT child, root, depth FROM gw_walk
""")


class Decoding(Core):
    unbounded_decimal: ClassVar[str | None] = None
    """The type that holds a number of any precision and scale. Without one, such numbers are exact text."""
    keeps_json_parsed: ClassVar[bool] = False
    """Whether taking a member out of a document by itself costs no more than in a `spread`."""

    # JSON

    @abstractmethod
    def as_json(self, value: Node, type_: str) -> Node:
        """A JSON document, from a value of this type: JSON of any kind, or text."""

    @abstractmethod
    def json_part(self, document: Node, path: JsonPath) -> Node:
        """The JSON at a path, or NULL."""

    @abstractmethod
    def json_text(self, document: Node, path: JsonPath) -> Node:
        """A string's content, or the JSON text of anything else. JSON's null is NULL."""

    @abstractmethod
    def json_is_number(self, document: Node, path: JsonPath) -> Node:
        """Whether the path holds a JSON number, and not a string of digits."""

    @abstractmethod
    def json_object(self, members: Mapping[str, Node]) -> Node:
        """An object of JSON and text values."""

    @abstractmethod
    def json_find(self, array: Node, member: str, wanted: str) -> Node:
        """The object in a JSON array whose `member` is the string `wanted`, or NULL."""

    @abstractmethod
    def json_map(self, text: Node, convert: Callable[[Node], Node], element_type: str) -> Node:
        """An array, from the text of a JSON array. `convert` is given each element as `json_text` would."""

    def keep_digits(self, document: Node, names: Sequence[str]) -> Node:
        """The document, such that `json_text` gives members of these names without rounding them."""
        return document

    def unpacked(self, document: Node) -> Node:
        """A stored document, in the form that is cheapest to read many times."""
        return document

    def is_envelope(self, document: Node) -> Node:
        """Whether this is a change event with no wrapper. It is asked of every event, so make it cheap."""
        op, time = self.json_text(document, ["op"]), self.json_text(document, ["source", "ts_ms"])
        return fill(_IS_ENVELOPE, op=op, time=time)

    def spread(self, rows: Node, document: str, paths: Mapping[str, JsonPath]) -> Node:
        """The query's columns, and `json_text` of each path in the column `document`, parsed only once."""
        values = [self.json_text(exp.column(document), path) for path in paths.values()]
        return fill(_SPREAD, rows=rows, cells=values, names=[quoted(self.fold(name)) for name in paths])

    # Values

    @abstractmethod
    def matches(self, text: Node, pattern: str) -> Node:
        """Whether the whole text matches a POSIX regular expression that holds no backslash."""

    @abstractmethod
    def try_cast(self, text: Node, type_: str) -> Node:
        """Text as a value of this type. A fraction is no integer, and a number that overflows is NULL."""

    @abstractmethod
    def from_base64(self, text: Node) -> Node:
        """Bytes."""

    @abstractmethod
    def unscaled(self, text: Node) -> Node:
        """The digits, as text, of a big-endian two's-complement integer in base64."""

    def exact_constant(self, digits: str) -> Node:
        """A number with a point in it, which must not be read as a float."""
        return verbatim(digits)

    def small_unscaled(self, text: Node) -> Node:
        """As `unscaled`, but a number, for text that is known to be base64 of at most 6 bytes."""
        return self.cast(self.unscaled(text), self.type_name("BIGINT"))

    @abstractmethod
    def exact_decimal(self, text: Node, size: tuple[int, int] | None) -> Node:
        """A number, perhaps with an exponent, at this precision and scale. NULL if it would be rounded.

        With no size, the result is an `unbounded_decimal`, or else text with no exponent.
        """

    @abstractmethod
    def from_days(self, days: Node) -> Node:
        """The DATE that is so many days after 1970 began."""

    @abstractmethod
    def duration(self, micros: Node) -> Node:
        """An INTERVAL in days and less."""

    @abstractmethod
    def time_of_day(self, micros: Node) -> Node:
        """The TIME that is so many microseconds after midnight."""

    @abstractmethod
    def fail(self, message: Node, type_: str) -> Node:
        """An expression of this type that stops the query with the message, if it is ever evaluated."""

    def prepare_decoding(self) -> list[str]:
        """Statements after which the session can run the SQL of `prepared()`."""
        return []

    def prepared(self) -> Self:
        """This warehouse once `prepare_decoding` has run, which may be quicker and word errors better."""
        return self

    def guarded(self, expression: Node, text: Node, type_: str | None, message: Node) -> Node:
        """A user's expression of `text`, which fails with the message where the warehouse can tell.

        `type_` is known if the expression is a plain cast.
        """
        return expression

    def untyped(self, text: Node) -> Node:
        """A field that was given no type, as it is stored and as a user's expression sees it."""
        return text

    def untyped_text(self, text: Node, parts: Sequence[Node]) -> Node | None:
        """What `untyped` needs, if more than the `json_text` of the first of `parts` that holds a value."""
        return None

    # Queries and tables

    def carry(self, value: Node, group: Sequence[Node], place: Node) -> Node:
        """The latest text that is not NULL, up to this row of its group. `place` is a positive BIGINT."""
        return fill(_CARRY, value=value, group=group, place=place)

    def roots(self, edges: Node) -> Node:
        """For a table of BIGINT `child` and `parent`: each `child`, its `root`, and its `depth` below it."""
        return fill(_ROOTS, edges=edges)

    def create_journal(self, table: Relation, query: str, texts: Sequence[exp.Identifier]) -> list[str]:
        """As `replace_table`, for many rows that are read at once. `texts` are the query's last columns."""
        return self.replace_table(table, query)

    def widen_column(self, table: Relation, column: Column) -> list[str]:
        """Give a column this wider type of the same kind."""
        return [f"ALTER TABLE {table.sql} ALTER COLUMN {self.inline(column.id)} SET DATA TYPE {column.type}"]

    def _text(self, value: str) -> str:
        return self.inline(literal(value))
