"""Applying and undoing migrations, each once."""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.loading.lease import Connect
from dbt_groundwork.migrations.files import CHECKSUM_RULE, Files, Migration, Role, Version, plain_sql
from dbt_groundwork.migrations.history import UNFINISHED, Entry, History, Status, Values
from dbt_groundwork.migrations.locking import Patience, lock, schema_for
from dbt_groundwork.migrations.plan import Item, Plan, State, state_of
from dbt_groundwork.migrations.script import Statement, as_one_transaction, check_commits, split
from dbt_groundwork.sql import Columns
from dbt_groundwork.warehouses import Session
from dbt_groundwork.warehouses.session import Discard, rolled_back

_OPT_OUT = "\nTo run it outside a transaction, add {{ config(transaction=false) }} to the file."
_MAX_ERROR = 250  # characters; some warehouses' text columns are short


@dataclass
class Migrator:
    session: Session
    history: History
    files: Files
    render: Callable[[Migration], str]
    """Jinja, on this session's connection."""
    connect: Connect
    patience: Patience = field(default_factory=Patience)
    out_of_order: bool = False

    def __post_init__(self) -> None:
        self.warehouse = self.history.warehouse
        self._columns = Columns(self.history.table.name, ())
        self._confirm_lock: Callable[[], None] = lambda: None
        self._reset: list[str] = []

    # Looking

    def survey(self) -> Plan:
        """Read the history. This changes nothing, and needs no lock."""
        table = self.history.table
        self._columns = self.warehouse.columns(self.session, table)
        if self._columns and not all(name in self._columns for name in ("revision", "installed_datetime")):
            raise GroundworkError(
                f"{table.sql} is not our history: it lacks `revision` or `installed_datetime`. Rename it. "
                "If it is schemachange's, then take it over with `groundwork migrate baseline --from`."
            )
        entries = self.history.read(self.session, self._columns) if self._columns else {}
        return Plan(self.files, entries, self.history.place, self.preview)

    def preview(self, file: Migration) -> str:
        """The file's SQL. What its Jinja itself runs is rolled back, where the warehouse can do that."""
        if (sql := plain_sql(file.text)) is not None:
            return sql
        with rolled_back(self.session):
            return self.render(file)

    def _sql(self, file: Migration) -> str:
        return self.render(file) if (sql := plain_sql(file.text)) is None else sql

    def statements(self, file: Migration, sql: str) -> list[Statement]:
        return split(sql, self.warehouse.script_rules, file.path)

    def to_undo(self, plan: Plan, down_to: Version | None) -> list[tuple[Migration, Entry]]:
        """Undo files, latest first: of the highest version applied, or of all above `down_to`."""
        plan.check(out_of_order=True)
        applied = plan.having(State.APPLIED, State.BASELINE, State.REMOVED)
        entries = [item.entry for item in reversed(applied) if item.entry and item.entry.version]
        above = [entry for entry in entries if entry.version and down_to and entry.version > down_to]
        chosen = above if down_to else entries[:1]
        for entry in chosen:
            if entry.key not in self.files.undo:
                raise GroundworkError(
                    f"{entry.name} has no undo file, so nothing was undone. Write U{entry.version}__undo.sql."
                )
        return [(self.files.undo[entry.key], entry) for entry in chosen]

    # Changing. All of it happens inside `locked`.

    @contextmanager
    def locked(self) -> Iterator[None]:
        with lock(self.warehouse, self.session, self.history.table, self.patience, self.connect) as confirm:
            self._confirm_lock = confirm
            self._reset = self.warehouse.session_reset(self.session)
            yield

    def setup(self, plan: Plan) -> list[str]:
        """Statements that create the history that `survey` looked for, or adopt the package's."""
        history, table = self.history, self.history.table
        if not self._columns:
            return [*schema_for(self.warehouse, self.session, table), history.create()]
        return history.add_columns(self._columns) + [
            history.update(item.entry, history.identity(item.file, Status.APPLIED, item.file.checksum()))
            for item in plan.items
            if item.file and item.entry and item.entry.from_package
        ]

    def prepared(self) -> Plan:
        """The plan, once the history is ready to be written."""
        plan = self.survey()
        if not (statements := self.setup(plan)):
            return plan
        self.commit(statements)
        return self.survey()

    def commit(self, statements: Sequence[str]) -> None:
        with self.session.transaction():
            for statement in statements:
                self.session.execute(statement)

    def recheck(self, file: Migration) -> Item:
        """Where one file stands now. Another runner may have had the lock since the plan was made."""
        entries = self.history.read(self.session, about=file)
        entry = entries.get(file.key)
        item = Item(file, entry, state_of(file, entry, self.history.place, self.preview))
        stuck = [
            Item(self.files.forward.get(key), other, State.UNFINISHED)
            for key, other in entries.items()
            if other.status in UNFINISHED
        ]
        if problem := (stuck[0] if stuck else item).problem:
            raise GroundworkError(problem)
        return item

    def run(self, file: Migration, entry: Entry | None) -> None:
        """Run a forward or undo file, and record it in `entry`, which is its version's row if it has one."""
        self._confirm_lock()
        started = time.monotonic()
        resuming = entry is not None and entry.status is Status.REPAIRED and entry.progress_checksum
        if file.transaction and self.warehouse.has_transactions and not resuming:
            # Jinja is rendered inside, so that what it runs itself commits with the rest.
            with suppress(Discard), self._named(file), self.session.transaction():
                rendered = self._sql(file)
                if (body := as_one_transaction(self.statements(file, rendered))) is None:
                    raise Discard
                for number, statement in enumerate(body, 1):
                    self._send(statement, f"statement {number} of {len(body)}")
                self._finish(file, entry, rendered, started)
                return
        self._run_stepwise(file, entry, started)

    @contextmanager
    def _named(self, file: Migration) -> Iterator[None]:
        try:
            yield
        except WarehouseError as error:
            needs_opt_out = any(hint in str(error) for hint in ("transaction block", "single transaction"))
            raise WarehouseError(
                f"{file.path} failed and was rolled back: {error}{_OPT_OUT * needs_opt_out}"
            ) from None

    def _send(self, statement: Statement, place: str) -> None:
        try:
            self.session.execute(self.warehouse.as_one_statement(statement.sql))
        except WarehouseError as error:
            raise WarehouseError(f"{place}: {error}") from None

    def _finish(self, file: Migration, entry: Entry | None, rendered: str, started: float) -> None:
        for statement in self._reset:
            self.session.execute(statement)
        status = Status.UNDONE if file.role is Role.UNDO else Status.APPLIED
        duration = round((time.monotonic() - started) * 1000)
        subject, checksum = self._subject(file, entry, rendered)
        self.session.execute(
            self.history.write(entry, self.history.row(subject, status, checksum, duration_ms=duration))
        )

    def _subject(
        self, file: Migration, entry: Entry | None, rendered: str
    ) -> tuple[Migration | Entry, str | None]:
        """What the row is about, and its checksum. An undo file writes to its version's row."""
        return (
            (entry, entry.checksum) if entry and file.role is Role.UNDO else (file, file.checksum(rendered))
        )

    def _run_stepwise(self, file: Migration, entry: Entry | None, started: float) -> None:
        """No transaction covers the file, so the row says how far it got before each statement."""
        rendered = self._sql(file)
        statements = self.statements(file, rendered)
        check_commits(statements, file.path)
        progress = progress_checksums(statements)
        first = resume_point(file, entry, progress)
        undoing = file.role is Role.UNDO
        subject, checksum = self._subject(file, entry, rendered)

        def reached(number: int) -> Values:
            return {"statement_reached": number, "progress_checksum": progress[number - 1]}

        status = Status.UNDOING if undoing else Status.RUNNING
        row = self.history.row(subject, status, checksum, **reached(first))
        self.session.execute(self.history.write(entry, row))
        entry = Entry(subject.version, subject.name, status, checksum)
        own_role, in_transaction = self.warehouse.role_reset(self.session), False
        for number, statement in enumerate(statements[first - 1 :], first):
            # A transaction of the file's own counts as reached at its BEGIN, to which a failure returns.
            if number > first and not in_transaction:
                self._record_progress(self.history.update(entry, reached(number)), own_role)
            if not in_transaction:
                entry = replace(entry, statement_reached=number)
            in_transaction = in_transaction or statement.begins
            try:
                self.session.execute(self.warehouse.as_one_statement(statement.sql))
            except WarehouseError as error:
                failed = replace(entry, status=status if undoing else Status.FAILED, error=str(error))
                self._record_failure(failed, in_transaction)
                problem = Item(self.files.forward.get(file.key), failed, State.UNFINISHED).problem
                raise WarehouseError(
                    f"{file.path} failed: statement {number} of {len(statements)}: {error}\n{problem}"
                ) from None
            in_transaction = in_transaction and not (statement.commits or statement.rolls_back)
        self._finish(file, entry, rendered, started)

    def _record_progress(self, update: str, own_role: list[str]) -> None:
        files_role = self.warehouse.role_reset(self.session)
        switched = files_role != own_role  # the file's role may have no right to the history
        for statement in own_role * switched:
            self.session.execute(statement)
        self._confirm_lock()
        for statement in (update, *files_role * switched):
            self.session.execute(statement)

    def _record_failure(self, entry: Entry, in_transaction: bool) -> None:
        record = self.history.update(entry, {"status": entry.status, "error": str(entry.error)[:_MAX_ERROR]})
        for statement in (*["ROLLBACK"] * in_transaction, *self._reset, record):
            with suppress(WarehouseError):  # the row blocks further runs as it is
                self.session.execute(statement)


def progress_checksums(statements: Sequence[Statement]) -> list[str]:
    """For each statement, and for the end, a checksum of the statements before it."""
    digest = hashlib.md5(usedforsecurity=False)
    found = [CHECKSUM_RULE + digest.hexdigest()]
    for statement in statements:
        digest.update(f"{statement.sql};".encode())
        found.append(CHECKSUM_RULE + digest.hexdigest())
    return found


def resume_point(file: Migration, entry: Entry | None, progress: Sequence[str]) -> int:
    """The number of the first statement still to run."""
    if entry is None or entry.status is not Status.REPAIRED or not entry.progress_checksum:
        return 1
    first = entry.statement_reached or 1
    if list(progress[first - 1 : first]) != [entry.progress_checksum]:
        raise GroundworkError(
            f"{file.path} cannot resume at statement {first}: the statements before it have changed since "
            "they ran. Restore them, or clean up and start the file again with `groundwork migrate repair`."
        )
    return first
