"""groundwork.yml."""

from contextlib import suppress
from pathlib import Path

from dbt_groundwork.config import FILE_NAME
from dbt_groundwork.config.environments import Environment
from dbt_groundwork.config.jobs import Command, Job, Schedule
from dbt_groundwork.config.reading import Spec, parse_yaml, read_text, render_env_vars, validate
from dbt_groundwork.errors import GroundworkError

# A variable that only one target or job needs must not stop the others, or show in a log.
_RENDERED_ON_USE = ("environments", "commands", "jobs")


class Config(Spec):
    connectors: tuple[str, ...] = ()
    environments: dict[str, Environment | None] = {}
    long_running: tuple[str, ...] = ()
    commands: dict[str, Command] = {}
    jobs: tuple[Job, ...] = ()
    schedules: tuple[Schedule, ...] = ()

    @property
    def clones(self) -> dict[str, str]:
        """Each cloned target and its production, which stays as written if it needs an unset variable."""
        found = {name: one.clone_from for name, one in self.environments.items() if one and one.clone_from}
        for name, written in found.items():
            with suppress(GroundworkError):
                found[name] = render_env_vars(written, FILE_NAME)
        return found

    def environment(self, target: str) -> Environment:
        """One target's settings. Rendered only here, so production needs no developer's variables."""
        written = self.environments.get(target) or Environment()
        origin = f"{FILE_NAME}, environment '{target}'"
        return validate(Environment, render_env_vars(written.model_dump(), origin), origin)


def check_opted_in(root: Path) -> None:
    if not (root / FILE_NAME).is_file():
        raise GroundworkError(f"{root} has no {FILE_NAME}. Run `groundwork init` there.")


def read_config(root: Path) -> Config:
    """The settings of the dbt project at `root`."""
    written = parse_yaml(read_text(root / FILE_NAME), FILE_NAME, as_written=True)
    if isinstance(written, dict):
        written = {
            key: value if key in _RENDERED_ON_USE else render_env_vars(value, FILE_NAME)
            for key, value in written.items()
        }
    return validate(Config, {} if written is None else written, FILE_NAME)
