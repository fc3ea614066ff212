"""Running jobs: tasks in order, under the job's lock, up to the first failure."""

import math
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from pathlib import Path

import yaml

from dbt_groundwork.config import NO_OTHER_DOTENV
from dbt_groundwork.config.jobs import Schedule
from dbt_groundwork.config.reading import parse_yaml
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.jobs.catalog import Catalog
from dbt_groundwork.jobs.cron import Cron
from dbt_groundwork.jobs.meltano import Meltano, find_meltano
from dbt_groundwork.jobs.processes import Children, search_path
from dbt_groundwork.jobs.state import AlreadyRunningError, Lock, Record, Slot, now
from dbt_groundwork.jobs.tasks import Step, option

BUSY = 75
"""The exit status when a job is already running: EX_TEMPFAIL."""
_LATE = timedelta(minutes=10)
"""How long after a due time `--if-due` still runs it."""
_WITHOUT_VARS = (["groundwork", "init"], ["groundwork", "demo"])


@dataclass
class Runner:
    catalog: Catalog
    say: Callable[[str], None]
    default_target: Callable[[], str]
    """Asks dbt, which takes a second, so it is called only when the answer matters."""
    target: str | None = None
    profiles_dir: str | None = None
    vars: str | None = None
    children: Children = field(default_factory=Children)

    @cached_property
    def _for_dbt(self) -> dict[str, str]:
        # As variables, so that a task's own options win and programs that call dbt get them too.
        given = {"PROJECT_DIR": self.catalog.root, "PROFILES_DIR": self.profiles_dir, "TARGET": self.target}
        variables = {**os.environ, "PATH": search_path()}
        for name, value in given.items():
            if value is not None:
                variables.pop(f"DBT_ENGINE_{name}", None)
                variables[f"DBT_{name}"] = str(value)
        return variables

    @cached_property
    def _meltano(self) -> Meltano | None:
        return find_meltano(self.catalog.root)

    @cached_property
    def _for_others(self) -> dict[str, str]:
        config, meltano = self.catalog.config, self._meltano
        environments = meltano.environments if meltano else ()
        target = self.target or (self.default_target() if config.environments or environments else "")
        prefix, written = config.environment(target).prefix, config.environments.get(target)
        if written and written.clone_from and written.schema_prefix and not prefix.strip("_"):
            raise GroundworkError(
                f"The schema_prefix of '{target}' is blank, so a task could write others' schemas. "
                "Give its variable a value."
            )
        return {
            **self._for_dbt,
            "GROUNDWORK_TARGET": target,
            "GROUNDWORK_SCHEMA_PREFIX": prefix,
            **({"MELTANO_ENVIRONMENT": target} if target in environments else {}),
        }

    def _prepared(self, job: str) -> list[tuple[Step, list[str], dict[str, str]]]:
        prepared = []
        for step in self.catalog.steps(job):
            plain = step.is_ours and "GROUNDWORK_" not in str(step)
            variables = {**(self._for_dbt if plain else self._for_others), "GROUNDWORK_JOB": job}
            if not step.is_ours:  # another program may read a .env of its own
                variables.pop(NO_OTHER_DOTENV, None)
            words = step.filled(variables, f"The job '{job}'")
            self._keep_off_production(words, variables, f"The task `{step}`")
            if self.vars and step.is_ours and words[:2] not in _WITHOUT_VARS:
                words += ["--vars", _merged_vars(words, self.vars)]
            prepared.append((step, words, variables))
        return prepared

    def _keep_off_production(self, words: list[str], variables: dict[str, str], origin: str) -> None:
        program = Path(words[0]).stem
        if program in ("dbt", "groundwork"):
            self.catalog.keep_apart(self.target, option(words, "--target", "-t"), origin)
        elif program == "meltano" and self._meltano:
            named = option(words, "--environment") or variables.get("MELTANO_ENVIRONMENT")
            self.catalog.keep_apart(
                variables["GROUNDWORK_TARGET"],
                named or self._meltano.default_environment,
                origin,
                "Give Meltano an environment named like the target.",
            )

    def run(self, jobs: Sequence[str], *, wait: bool = False) -> int:
        """Run the jobs in order. Returns the exit status of the first task that fails, or 0."""
        for job in jobs:
            self._prepared(job)  # a mistake in the last job stops the first
        for job in jobs:
            if status := self._run(job, wait).exit_status:
                return status
        return 0

    def run_schedule(self, schedule: Schedule, cron: Cron, *, if_due: bool = False) -> int:
        """Run a schedule's job and note the result. It waits for the job, but never for itself."""
        slot = Slot(self.catalog.root, "schedule", schedule.name)
        if if_due:
            since = now() - _LATE
            if not cron.due_between(max(since, slot.read().started or since), now()):
                return 0
        with slot.locked():
            began, owed = now(), slot.read().served_until
            slot.write(Record(result="running", started=began, served_until=owed))
            record = Record(result="interrupted")
            try:
                record = self._run(schedule.job, wait=True)
            except GroundworkError:
                record = Record(result="failed", exit_status=1)
                raise
            finally:
                served = owed if record.result == "interrupted" else now()
                changes = {"started": began, "finished": now(), "served_until": served}
                slot.write(record.model_copy(update=changes))
        return record.exit_status or 0

    def _run(self, job: str, wait: bool) -> Record:
        slot, steps = Slot(self.catalog.root, "job", job), self._prepared(job)
        with ExitStack() as stack:
            lock = self._lock(stack, slot, wait)
            stack.enter_context(self.children.supervised())
            slot.write(record := Record(result="running", started=now()))
            for number, (step, words, variables) in enumerate(steps, 1):
                self.say(f"{job} [{number}/{len(steps)}] {step}")
                record.exit_status = self._start(step, words, variables, lock)
                if record.exit_status:
                    record.failed_task = str(step)
                    break
            if self.children.stopped_by:
                record.result, record.exit_status = "interrupted", 128 + self.children.stopped_by
            else:
                record.result = "failed" if record.exit_status else "succeeded"
            record.finished = now()
            slot.write(record)
            if not self.children.stopped_by:
                lock.free()
        self.say(
            f"{job} {record.result}" + (f": exit status {record.exit_status}" * bool(record.exit_status))
        )
        return record

    def _lock(self, stack: ExitStack, slot: Slot, wait: bool) -> Lock:
        try:
            return stack.enter_context(slot.locked())
        except AlreadyRunningError as error:
            if not wait:
                raise AlreadyRunningError(f"{error} Add --wait to run it afterwards.") from None
        self.say(f"{slot.name} is already running. Waiting for it.")
        return stack.enter_context(slot.locked(math.inf))

    def _start(self, step: Step, words: list[str], variables: dict[str, str], lock: Lock) -> int:
        try:
            return self.children.run(words, self.catalog.root, variables, [lock.descriptor])
        except FileNotFoundError:
            hint = f" For a Meltano plugin, write: meltano run {step}" if ":" in step.words[0] else ""
            self.say(f"Cannot find the program '{step.words[0]}'. Install it, or give its path.{hint}")
            return 127
        except OSError as error:
            self.say(f"Cannot start '{step.words[0]}': {error.strerror}. Is it an executable program?")
            return 126


def _merged_vars(words: Sequence[str], given: str) -> str:
    """dbt reads only the last --vars, so a task's own are carried into ours."""
    if (own := option(words, "--vars")) is None:
        return given
    mappings = [parse_yaml(text, "--vars") or {} for text in (own, given)]
    if not all(isinstance(mapping, dict) for mapping in mappings):
        raise GroundworkError("--vars must be a YAML mapping, such as '{day: 1}'.")
    return yaml.safe_dump(mappings[0] | mappings[1], default_flow_style=True)
