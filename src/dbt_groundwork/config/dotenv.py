"""The project's `.env` file."""

import io
import os
import re
from collections import ChainMap
from pathlib import Path

from dotenv.parser import Binding, parse_stream
from dotenv.variables import parse_variables

from dbt_groundwork.config.reading import MAX_FILE_BYTES, read_text
from dbt_groundwork.errors import GroundworkError

_MANGLED_WINDOWS_PATH = re.compile(r"""[^=]*=\s*"[A-Za-z]:(?=\\)(?:[^\\"]|\\[^abfnrtv])*\\[abfnrtv]""")


def _fault(binding: Binding, size: int) -> str | None:
    if "\0" in binding.original.string:
        return "it is not UTF-8, as happens with PowerShell's >>. Retype it, and save the file as UTF-8"
    if size > MAX_FILE_BYTES:
        return f"the values expand to over {MAX_FILE_BYTES >> 20} MiB. Shorten them"
    if binding.error or "=" in (binding.key or ""):
        return "write each line as NAME=value"
    if binding.key and _MANGLED_WINDOWS_PATH.match(binding.original.string):
        return r"in double quotes, \n, \t and the like are control characters. Put the path in single quotes"
    return None


def read_dotenv(root: Path) -> dict[str, str]:
    """The variables of `root/.env`, if there is one."""
    path = root / ".env"
    if not path.is_file():
        return {}
    values: dict[str, str] = {}
    known, size = ChainMap(os.environ, values), 0
    for binding in parse_stream(io.StringIO(read_text(path))):
        parts = [part.resolve(known) for part in parse_variables(binding.value or "")]
        size += sum(map(len, parts))
        if problem := _fault(binding, size):
            written = binding.original.string
            line = binding.original.line + written.removesuffix(written.lstrip()).count("\n")
            # The line is not shown: it may hold a secret.
            raise GroundworkError(f"{path}, line {line}: {problem}.")
        if binding.key and binding.value is not None:
            values[binding.key] = "".join(parts)
    return values


def load_dotenv(root: Path) -> dict[str, str]:
    """Add the variables of `root/.env` to this process, and return those added. The shell's own win."""
    added = {name: value for name, value in read_dotenv(root).items() if name not in os.environ}
    os.environ.update(added)
    return added


def find_project(project_dir: str | Path | None = None) -> Path:
    """The folder that dbt would take for the project, found without importing dbt."""
    if given := project_dir or os.environ.get("DBT_ENGINE_PROJECT_DIR") or os.environ.get("DBT_PROJECT_DIR"):
        return Path(given).resolve()
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / "dbt_project.yml").is_file()), here)
