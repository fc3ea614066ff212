"""A project's jobs and schedules, checked against each other."""

from collections.abc import Iterable
from pathlib import Path

from dbt_groundwork.config import FILE_NAME
from dbt_groundwork.config.file import check_opted_in, read_config
from dbt_groundwork.config.jobs import Job, Schedule
from dbt_groundwork.config.reading import render_env_vars
from dbt_groundwork.errors import GroundworkError, suggest
from dbt_groundwork.jobs.cron import Cron
from dbt_groundwork.jobs.tasks import Step, steps_of

_BUILT_IN = {"clone_dbt_dev_env": "groundwork env clone", "dbt_docs": "groundwork docs"}


def _by_name[Named: (Job, Schedule)](items: Iterable[Named], kind: str) -> dict[str, Named]:
    found: dict[str, Named] = {}
    for item in items:
        if found.setdefault(item.name, item) is not item:
            raise GroundworkError(f"{FILE_NAME} has two {kind} named '{item.name}'. Rename one.")
    return found


class Catalog:
    def __init__(self, root: Path) -> None:
        check_opted_in(root)
        self.root = root
        self.config = read_config(root)
        built_in = {name: Job(name=name, tasks=(task,)) for name, task in _BUILT_IN.items()}
        self.jobs = built_in | _by_name(self.config.jobs, "jobs")
        self.schedules = _by_name(self.config.schedules, "schedules")

    def steps(self, job: str, origin: str = FILE_NAME) -> list[Step]:
        """What a job runs. `dbt:NAME` stands for a job of that one task."""
        if job not in self.jobs and not job.startswith("dbt:"):
            raise GroundworkError(f"{origin}: there is no job '{job}'. {suggest(job, self.jobs)}")
        tasks = self.jobs[job].tasks if job in self.jobs else (job,)
        origin = f"{FILE_NAME}, job '{job}'"
        return [step for task in tasks for step in steps_of(task, self.config.commands, origin)]

    def schedule(self, name: str) -> tuple[Schedule, Cron]:
        """A schedule and its times, once all that it runs is known to exist."""
        if name not in self.schedules:
            hint = suggest(name, self.schedules) if self.schedules else "Add one under `schedules`."
            raise GroundworkError(f"{FILE_NAME} has no schedule '{name}'. {hint}")
        schedule, origin = self.schedules[name], f"{FILE_NAME}, schedule '{name}'"
        self.steps(schedule.job, origin)
        return schedule, Cron.parse(schedule.interval, schedule.timezone, origin)

    def timetable(self) -> list[tuple[Schedule, Cron]]:
        return [self.schedule(name) for name in self.schedules]

    def keep_apart(self, target: str | None, named: str | None, origin: str, way_out: str = "") -> None:
        """Someone who asked for a clone must not reach production through a name written in a job."""
        written = self.config.environments.get(target or "")
        if named and written and named == render_env_vars(written.clone_from, FILE_NAME):
            raise GroundworkError(
                f"{origin} would run on '{named}', but the target is its clone '{target}'. "
                + (way_out or f"Take '{named}' out of it, or give --target {named} if you mean that.")
            )
