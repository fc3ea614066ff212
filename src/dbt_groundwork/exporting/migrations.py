"""Migrations as dbt nodes for runtime/migrations.sql, which keeps the history as `migrations.runner` does."""

import re
from collections.abc import Sequence
from typing import Any

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.exporting.jinja import NOTICE, Tokens, call_block, chain, escaped, literal, macro
from dbt_groundwork.exporting.questions import Recorder
from dbt_groundwork.migrations.files import UNWRITTEN, Files, Key, Migration, Role, Version, plain_sql
from dbt_groundwork.migrations.history import Entry, History, Status
from dbt_groundwork.migrations.script import as_one_transaction, check_commits, split
from dbt_groundwork.sql import verbatim
from dbt_groundwork.warehouses import Row, Session, Warehouse

HISTORY_MODEL = "groundwork_change_history"

_END = "/*gw:end*/"
_JINJA = re.compile(
    r"\{%[-+]?\s*raw\s*[-+]?%\}(.*?)\{%[-+]?\s*endraw\s*[-+]?%\}|\{#.*?#\}|\{%.*?%\}|\{\{.*?\}\}", re.S
)
_CONFIG = re.compile(
    r"\{\{-?\s*(?:config|dbt_migrations\.enforce_migration_dependancy)\s*\(.*?\)\s*-?\}\}", re.S
)
_OWN_SETTING = re.compile(r"\b(?:transaction|per_environment)\s*=\s*\w+\s*,?")


def _masked(text: str) -> str:
    """The text with each piece of Jinja blanked out, and everything else in its place."""

    def blank(found: re.Match[str]) -> str:
        if found[1] is not None:
            return " " * (found.start(1) - found.start()) + found[1] + " " * (found.end() - found.end(1))
        prints = found[0].startswith("{{") and not _CONFIG.fullmatch(found[0])
        return ("x" if prints else " ") * len(found[0])

    return _JINJA.sub(blank, text)


class Script:
    """A file with the end of each statement marked, because only Python can find them."""

    def __init__(self, warehouse: Warehouse, file: Migration) -> None:
        self.file, self._warehouse = file, warehouse
        self._plain = plain_sql(file.text)
        self._text = file.text if self._plain is None else self._plain
        self._sql = _masked(self._text)
        self._statements = split(self._sql, warehouse.script_rules, file.path)
        self.atomic = bool(
            file.transaction
            and warehouse.has_transactions
            and as_one_transaction(self._statements) is not None
        )
        if not self.atomic:
            check_commits(self._statements, file.path)

    @property
    def checksum(self) -> str | None:
        """None if it depends on what the file renders to."""
        is_known = self.file.role is not Role.REPEATABLE or self._plain is not None
        return self.file.checksum(self._plain or "") if is_known else None

    def marked(self) -> str:
        parts, at = [], 0
        for statement in self._statements:
            start = self._sql.index(statement.sql, at)
            end = start + len(statement.sql)
            whole = self._text[start:end]
            if self._warehouse.as_one_statement(statement.sql) != statement.sql:
                if whole != statement.sql:
                    raise GroundworkError(
                        f"{self.file.path} cannot be exported: dbt would cut a block that holds Jinja at "
                        "its semicolons. Put the block in EXECUTE IMMEDIATE $$ ... $$."
                    )
                whole = self._warehouse.as_one_statement(whole)
            stop = self._sql.find(";", end) + 1
            parts += [self._text[at:start], whole, self._text[end:stop] + _END if stop else ""]
            at = stop or end
        return _CONFIG.sub(_without_own_settings, "".join(parts) + self._text[at:])


def _without_own_settings(call: re.Match[str]) -> str:
    """They are in the list of migrations, and dbt v2 refuses a key that it does not know."""
    rest = _OWN_SETTING.sub("", call[0])
    return re.sub(r"config\s*\(\s*\)", "''", rest)


def node_file(script: str, after: Sequence[str]) -> str:
    """The model for one migration. Its Jinja is kept as text, to be rendered only if it is to run."""
    body = escaped(script) if "endraw" in script else f"{{% raw %}}\n{script.strip()}\n{{% endraw %}}"
    parents = "".join(f"{{% do ref({literal(name)}) %}}" for name in dict.fromkeys((HISTORY_MODEL, *after)))
    return (
        f"{{# {NOTICE} #}}\n{{{{ config(materialized='migration') }}}}\n{parents}\n"
        f"{call_block('groundwork_script()', body)}\n"
    )


def history_file() -> str:
    return (
        f"{{# {NOTICE} #}}\n{{{{ config(materialized='migration_history') }}}}\n"
        "-- Creates the history of migrations, and checks it against their files.\nSELECT 1 AS unused\n"
    )


def _stored(key: Key) -> str:
    return key.number if isinstance(key, Version) else key


def _described(history: History, number: int, node: str, script: Script) -> dict[str, Any]:
    file = script.file
    described = {
        "number": number,
        "node": node,
        "name": file.name,
        "path": file.path,
        "key": _stored(file.key),
        "revision": history.identity(file, Status.APPLIED, None)["revision"],
        "versioned": file.version is not None,
        "checksum": script.checksum,
        "atomic": script.atomic,
        "per_environment": file.per_environment,
    }
    return described if script.checksum else {**described, "text": file.text}


class _Symbolic(Recorder):
    """Answers a one-row query with tokens, so that what is built from them holds on any target."""

    def __init__(self, session: Session, tokens: Tokens) -> None:
        super().__init__(session, tokens)
        self.asked: list[str] = []

    def query(self, sql: str) -> Sequence[Row]:
        (row,) = self._session.query(sql)
        place = f"asked[{len(self.asked)}]"
        self.asked.append(sql)
        return [tuple(cell and self._tokens.add(f"{place}[{at}]") for at, cell in enumerate(row))]


def _lock(warehouse: Warehouse, session: Session, tokens: Tokens, history: History) -> dict[str, Any] | None:
    """The statements of the lock that the plugin takes, if the session has to ask for it."""
    name, recorder = f"{history.table.schema}.{history.table.name}", Recorder(session, tokens)
    if warehouse.pause is None:
        return None
    warehouse.try_session_lock(recorder, name)
    warehouse.release_session_lock(recorder, name)
    return {"take": recorder.sent[0], "release": recorder.sent[-1], "pause": warehouse.pause}


def list_file(
    history: History,
    tokens: Tokens,
    session: Session,
    scripts: Sequence[tuple[str, Script]],
    files: Files,
    settings: dict[str, Any],
) -> str:
    """The macros that describe the migrations and their history. `scripts` are in order, by node name."""
    warehouse, symbolic = history.warehouse, _Symbolic(session, tokens)
    reset = warehouse.session_reset(symbolic)
    facts = {
        **settings,
        "place": history.place,
        "create": history.create(),
        "select": history.select(),
        "lock": _lock(warehouse, session, tokens, history),
        "session": symbolic.asked,
        "disabled": sorted(map(_stored, files.disabled)),
        "unwritten": UNWRITTEN,
    }
    listed = ",\n".join(f"  {literal(key)}: {tokens.literal(value)}" for key, value in facts.items())
    described = ",\n".join(
        f"  {literal(_described(history, number, *script))}" for number, script in enumerate(scripts)
    )
    return "\n".join(
        [
            f"{{# {NOTICE} #}}\n",
            macro("groundwork_migrations()", f"{{{{ return([\n{described}\n]) }}}}"),
            macro("groundwork_history(history)", f"{{{{ return({{\n{listed}\n}}) }}}}"),
            macro("groundwork_session_reset(asked)", f"{{{{ return({tokens.literal(reset)}) }}}}"),
            macro("groundwork_history_write(history, file, stored, row)", _writes(history, tokens)),
        ]
    )


def _writes(history: History, tokens: Tokens) -> str:
    """The INSERT or UPDATE of a file's row. `row` has SQL for what is known only as the file runs."""
    late = (
        "revision",
        "version",
        "name",
        "checksum",
        "status",
        "duration_ms",
        "statement_reached",
        "progress_checksum",
    )
    key = tokens.add("file.key")
    repeatable = Entry(None, key, Status.APPLIED)
    given = {name: verbatim(tokens.add(f"row.{name}")) for name in late}
    values = {**history.row(repeatable, Status.APPLIED, None), **given}
    numbered = Entry(Version((key,), ""), key, Status.APPLIED)  # type: ignore[arg-type]
    insert, by_version, by_name = map(
        tokens.template,
        (history.insert(values), history.update(numbered, values), history.update(repeatable, values)),
    )
    return chain([("not stored", insert), ("file.versioned", by_version), ("", by_name)])
