"""What decides a hash, as data. `hashes` turns a recipe into SQL."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from dbt_groundwork.errors import GroundworkError, suggest
from dbt_groundwork.loading import Model
from dbt_groundwork.sql import Kind
from dbt_groundwork.vault.settings import DEFAULTS, PREFIX, Settings
from dbt_groundwork.warehouses.base.patterns import WHITE_SPACE

RECIPE_VAR = "groundwork.hash_recipe"
VARIANTS = ("postgres", "snowflake", "databricks", "bigquery", "redshift")
DIGITS = {"md5": 32, "sha1": 40, "sha256": 64, "sha512": 128}
_ALGORITHMS = {
    **dict.fromkeys(("MD5", "MD5_HEX"), "md5"),
    **dict.fromkeys(("SHA", "SHA1", "SHA1_HEX"), "sha1"),
    **dict.fromkeys(("SHA2", "SHA2_HEX", "SHA256"), "sha256"),
    "SHA512": "sha512",
}
_MARKS = ("concat_string", "quote_character", "null_placeholder_string")
_MARKS_IN_1 = ("concat_string", "quote", "null_placeholder_string")


@dataclass(frozen=True)
class Variant:
    """What datavault4dbt does differently on each warehouse."""

    first_only: bool = False
    """Whether only the first backslash, quote and control character of each sort is treated."""
    controls: str = "\n\t\v\r"
    sequences: tuple[str, ...] = ()
    """Removed like the control characters."""
    blanks: str | None = None
    """What is trimmed, if it is more than U+0020."""
    keeps_sharp_s: bool = False
    binary_is_hex: bool = False
    null_in_hashdiff: str | None = None
    quote_token: str | None = None
    group_separator: str = ","
    groups_by_text: bool = False
    null_keys_first: bool = False
    digests_empty_group: bool = False
    hashes_pit_mark: bool = False
    lowers_bytes: bool = False
    """Whether a hash that is stored as text has its bytes lower-cased, as if they were letters."""


_POSTGRES = Variant(first_only=True, keeps_sharp_s=True)
_SNOWFLAKE = Variant(digests_empty_group=True, hashes_pit_mark=True)
_DATABRICKS = Variant(controls="\n\t\v\r\f\x85\u2028\u2029", binary_is_hex=True, null_keys_first=True)
_BIGQUERY = Variant(blanks=WHITE_SPACE)
# It means to remove control characters, but removes a backslash that is followed by their letter.
_REDSHIFT = Variant(
    controls="", sequences=("\\n", "\\t", "\\v", "\\r"), keeps_sharp_s=True, binary_is_hex=True
)
_TRAITS = {
    (2, "bigquery"): _BIGQUERY,
    (2, "redshift"): _REDSHIFT,
    (2, "postgres"): _POSTGRES,
    (2, "snowflake"): _SNOWFLAKE,
    (2, "databricks"): _DATABRICKS,
    (1, "postgres"): replace(_POSTGRES, null_in_hashdiff='""', quote_token='\\"'),
    (1, "snowflake"): replace(_SNOWFLAKE, quote_token='"', group_separator=""),
    (1, "databricks"): replace(_DATABRICKS, quote_token='"', groups_by_text=True),
    (1, "bigquery"): replace(_BIGQUERY, quote_token='"', lowers_bytes=True),
    (1, "redshift"): replace(_REDSHIFT, quote_token='\\"', group_separator=""),
}


@dataclass(frozen=True)
class Recipe:
    version: int
    variant: str
    algorithm: str
    binary: bool
    key_case_sensitive: bool
    diff_case_sensitive: bool
    diff_trim: bool
    marks: tuple[str, ...]
    """The separator, the quote character and the null placeholder."""
    tokens: tuple[str, ...]
    """What version 2 writes for each mark inside a value."""

    @property
    def traits(self) -> Variant:
        return _TRAITS[self.version, self.variant]

    def upper(self, is_diff: bool) -> bool:
        # Version 1 reads these two vars the wrong way round.
        return (self.diff_case_sensitive if is_diff else self.key_case_sensitive) == (self.version == 1)

    @property
    def trims_diffs(self) -> bool:
        return self.version == 2 and self.diff_trim

    @property
    def escapes(self) -> list[tuple[str, str, bool]]:
        """In order: what is replaced in a value, by what, and whether only its first occurrence is."""
        separator, quote, null = self.marks
        once = self.traits.first_only
        tokens = self.tokens if self.version == 2 else (separator, self.traits.quote_token or quote, "--")
        steps = [("\\", "\\\\", once), (quote, tokens[1], once), (null, tokens[2], False)]
        return [step for step in (*steps, (separator, tokens[0], False)) if step[0] not in ("", step[1])]

    def settings(self, is_diff: bool) -> str:
        """The vars that give this recipe's hash keys or hashdiffs."""
        case = self.diff_case_sensitive if is_diff else self.key_case_sensitive
        found: dict[str, object] = {
            RECIPE_VAR: f"datavault4dbt-{self.version}-{self.variant}",
            f"{PREFIX}hash": self.algorithm.upper(),
            f"{PREFIX}hash{'diff' if is_diff else 'key'}_input_case_sensitive": str(case).lower(),
        }
        if is_diff and self.version == 2:
            found[f"{PREFIX}hashdiff_use_trim"] = str(self.diff_trim).lower()
        return ", ".join(f"{name}: {value}" for name, value in found.items())

    def neighbours(self, is_diff: bool) -> Iterator[Recipe]:
        """Recipes that a table may well have been built with instead, the likeliest first."""
        abroad = "snowflake" if self.variant == "postgres" else "postgres"
        case_name = "diff_case_sensitive" if is_diff else "key_case_sensitive"
        case = getattr(self, case_name)
        trims = (self.diff_trim, not self.diff_trim) if is_diff else (self.diff_trim,)
        for variant, version, trim, sensitive in product(
            (self.variant, abroad), (self.version, 3 - self.version), trims, (case, not case)
        ):
            other = replace(self, variant=variant, version=version, diff_trim=trim, **{case_name: sensitive})
            if other != self and (version == 2 or trim == self.diff_trim):
                yield other


def recipe_of(model: Model) -> Recipe:
    settings = Settings(model)
    name = str(model.var(RECIPE_VAR) or "datavault4dbt-2")
    own = model.warehouse.hash_variant
    known = {
        f"datavault4dbt-{version}{suffix}": (version, suffix[1:] or own)
        for version in (2, 1)
        for suffix in ("", *(f"-{variant}" for variant in VARIANTS))
    }
    if name.lower() not in known:
        raise GroundworkError(f"The var {RECIPE_VAR} is '{name}'. {suggest(name, known)}")
    version, variant = known[name.lower()]
    if (algorithm := settings.text("hash").upper()) not in _ALGORITHMS:
        raise GroundworkError(f"The var {PREFIX}hash is '{algorithm}'. {suggest(algorithm, _ALGORITHMS)}")

    marks = [settings.text(mark) for mark in _MARKS]
    cases = [f"{kind}_input_case_sensitive" for kind in ("hashkey", "hashdiff")]
    if version == 1:
        written = zip(map(settings.given, _MARKS_IN_1), _MARKS, strict=True)
        marks = [str(DEFAULTS[mark] if found is None else found) for found, mark in written]
    return Recipe(
        version,
        variant,
        _ALGORITHMS[algorithm],
        model.warehouse.kind(settings.type("hash_datatype")) is Kind.BINARY,
        settings.flag(cases[0]),
        settings.flag(cases[1]),
        settings.flag("hashdiff_use_trim"),
        tuple(marks),
        tuple(settings.text(f"{mark}_replacement") for mark in _MARKS),
    )
