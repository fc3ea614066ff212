"""`groundwork land`."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from dbt_groundwork.cli.common import dry_run_option, json_option, progress, project_options, report, warn
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.host.options import ProjectOptions

INCOMPLETE = 3
"""The exit status when a topic was read to its end, but some of its records did not land."""


@dataclass
class _Landing:
    options: ProjectOptions
    into: str
    again: bool
    dry_run: bool
    as_json: bool
    select: Sequence[str]

    def __post_init__(self) -> None:
        from dbt_groundwork.host.cdc import WarmDbt, open_destination

        self.connect = partial(open_destination, self.options, self.into)
        self._dbt = WarmDbt(self.options, self.select) if self.select else None
        self.built: bool | None = None

    def tell(self, origin: str, records: int, aside: str = "") -> None:
        verb = "would land" if self.dry_run else "landed"
        self.say(f"{origin}: {verb} {records:,} records in {self.into}{aside and f' ({aside})'}")

    def say(self, text: str) -> None:
        click.echo(text, err=self.as_json)

    def build(self) -> None:
        if self._dbt and not self.dry_run:
            problems = self._dbt.run()
            self.built = not problems
            for problem in problems:
                warn(problem)
            self.say(f"{'built' if self.built else 'could not build'} {' '.join(self.select)}")


@click.command()
@click.argument(
    "files", nargs=-1, metavar="[FILE]...", type=click.Path(exists=True, dir_okay=False, allow_dash=True)
)
@click.option("--into", required=True, metavar="SCHEMA.TABLE", help="The landing table. Created if absent.")
@click.option("--kafka", metavar="BOOTSTRAP", help="Read from these Kafka brokers, and not from files.")
@click.option("--topic", metavar="NAME", help="The Kafka topic.")
@click.option(
    "--kafka-config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Client properties, such as SASL and TLS settings. GROUNDWORK_KAFKA_* variables win over it.",
)
@click.option("--schema-registry", metavar="URL", help="The registry of a topic in Avro.")
@click.option("--follow", is_flag=True, help="Keep reading the topic, until interrupted.")
@click.option(
    "--interval",
    type=click.FloatRange(0.01, 86_400),
    default=1.0,
    metavar="SECONDS",
    help="With --follow, the pause between looks at the topic. The default is 1.",
)
@click.option("--select", "-s", multiple=True, metavar="SELECTOR", help="Run these models after each batch.")
@click.option("--again", is_flag=True, help="Land the files, or the whole topic, even if landed before.")
@dry_run_option
@json_option
@project_options
def command(
    files: Sequence[str],
    kafka: str | None,
    topic: str | None,
    kafka_config: Path | None,
    schema_registry: str | None,
    follow: bool,
    interval: float,
    **shared: Any,
) -> None:
    """Load Debezium events into a landing table, from files or from Kafka.

    Each FILE is JSON Lines, plain or gzipped, and lands whole or not at all. `-` is standard input.
    A topic is read from where the table left off. The exit status is 3 if some of its records did not land.
    """
    if not kafka:
        if topic or kafka_config or schema_registry or follow:
            raise click.UsageError("--topic, --kafka-config, --schema-registry and --follow need --kafka.")
        if not files and sys.stdin.isatty():
            raise click.UsageError("Name a FILE, pipe events in, or give --kafka.")
        status = _land_files(landing := _Landing(**shared), files or ["-"])
    else:
        if files or not topic:
            raise click.UsageError("--kafka takes a --topic, and no FILE.")
        if follow and shared["dry_run"]:
            raise click.UsageError("--dry-run stores no position, so it cannot --follow.")
        if find_spec("confluent_kafka") is None:
            raise GroundworkError("Reading Kafka needs its client. Install dbt-groundwork[kafka].")
        client = (kafka, schema_registry, kafka_config)
        status = _land_topic(landing := _Landing(**shared), topic, client, interval if follow else None)
    click.get_current_context().exit(1 if landing.built is False else status)


def _land_files(landing: _Landing, files: Sequence[str]) -> int:
    from dbt_groundwork.cdc.landing.files import land_file

    rows = []
    try:
        with landing.connect() as to:
            for file in files:
                name = "standard input" if file == "-" else file
                try:
                    size = None if file == "-" else Path(file).stat().st_size or None
                    opened = click.open_file(file, "rb")
                except OSError as error:
                    raise GroundworkError(f"Cannot read {name}: {error.strerror}.") from None
                with opened as stream, progress(name, size) as advance:
                    done = land_file(
                        to, name, stream, again=landing.again, dry_run=landing.dry_run, advance=advance
                    )
                rows.append({"file": name, "records": done.records, "already_landed": done.skipped})
                landing.tell(
                    name, done.records, f"{done.skipped:,} were landed before" if done.skipped else ""
                )
    finally:
        if landing.as_json:
            report(rows, as_json=True)
    landing.build()
    return 0


def _land_topic(
    landing: _Landing, name: str, client: tuple[str, str | None, Path | None], interval: float | None
) -> int:
    from dbt_groundwork.cdc.landing.kafka.lander import Lander
    from dbt_groundwork.cdc.landing.kafka.messages import Decoder
    from dbt_groundwork.cdc.landing.kafka.settings import read_settings
    from dbt_groundwork.cdc.landing.kafka.topic import Topic
    from dbt_groundwork.cdc.landing.table import REJECTS

    def on_batch(records: int, rejected: int) -> None:
        landing.tell(name, records, f"{rejected:,} rejected" if rejected else "")
        if interval:
            landing.build()

    with landing.connect() as to:  # this also reads the project's .env
        rejects = to.warehouse.companion(to.relation, REJECTS)
    settings = read_settings(*client, os.environ)
    with closing(Topic(name, settings)) as topic:
        lander = Lander(
            topic, Decoder(settings), landing.connect, warn, on_batch, landing.again, landing.dry_run
        )

        def catch_up() -> None:
            # An earlier run may have been killed between landing and building.
            if landing.built is None:
                landing.build()

        if interval:
            with _until_signal(lander.stop):
                lander.follow(interval, catch_up)
        else:
            lander.drain()
            catch_up()
    totals = lander.totals
    expired = sum(totals.expired.values())
    if landing.as_json:
        report(
            [{"topic": name, "records": totals.records, "rejected": totals.rejected, "expired": expired}],
            as_json=True,
        )
    elif not (totals.records or totals.rejected):
        landing.say(f"{name}: nothing new")
    if totals.rejected and not landing.dry_run:
        warn(f"{totals.rejected:,} records were rejected. {rejects.sql} holds them, with the reasons.")
    return INCOMPLETE if totals.rejected or expired else 0


@contextmanager
def _until_signal(stop: threading.Event) -> Iterator[None]:
    """The first SIGINT or SIGTERM lets the batch finish. A second acts as usual."""

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def ask_to_stop(*_: Any) -> None:
        restore()
        # Setting the event takes a lock, which the interrupted code may hold.
        threading.Thread(target=stop.set).start()

    before = {number: signal.signal(number, ask_to_stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        restore()
