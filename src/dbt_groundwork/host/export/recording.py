"""Renders a node through dbt once for each kind of run, and records what our macros answer."""

import copy
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from dbt.clients.jinja import get_rendered
from dbt.compilation import Compiler
from dbt_common.exceptions import DbtRuntimeError

from dbt_groundwork.errors import GroundworkError, NotBuiltError
from dbt_groundwork.exporting.calls import Calls
from dbt_groundwork.exporting.folding import folded_load
from dbt_groundwork.exporting.jinja import Expression, Tokens, literal
from dbt_groundwork.exporting.models import Call, Case, Recorded, Rendering, cases_of, slug_of
from dbt_groundwork.exporting.questions import Question
from dbt_groundwork.exporting.secrets import Secrets, fixed_by
from dbt_groundwork.exporting.work import WorkTables
from dbt_groundwork.host.calls import call, defined
from dbt_groundwork.host.export.model import ExportedModel
from dbt_groundwork.host.migrations.parsing import is_migration
from dbt_groundwork.host.nodes import node_relation
from dbt_groundwork.host.project import Project
from dbt_groundwork.host.session import DbtSession
from dbt_groundwork.loading import Load, Mode

_NO_REAL_YEAR = 2187
_NO_REAL_INVOCATION = "00000000-0000-4000-8000-000000002187"


class Render:
    """One rendering. The user's Jinja sees real relations, which become tokens on their way to our macros."""

    def __init__(self, recorder: _NodeRecorder, node: Any, case: Case, mode: Mode) -> None:
        self._recorder, self._node = recorder, copy.deepcopy(node)
        self.project, self.tokens, self.case, self.mode = recorder.project, recorder.tokens, case, mode
        self.relations, self.answered = recorder.relations, recorder.answered
        self.warehouse, self.secrets = recorder.work.warehouse, recorder.secrets
        self.rendering = Rendering()
        self._queries, self._in_hook = 0, False
        compiler = Compiler(self.project.runtime_config)
        self.context = context = compiler._create_node_context(self._node, self.project.manifest, {})
        if node is recorder.node and context.get("this") is not None:
            self._watch(context["this"], "this")
        self.tokens.watch(_NO_REAL_INVOCATION, "invocation_id")
        context.update(
            modules={**context["modules"], "groundwork": self._call},
            is_incremental=lambda: case.incremental,
            should_full_refresh=lambda: case is Case.REBUILD,
            invocation_id=_NO_REAL_INVOCATION,
            run_started_at=self._moment(),
            ref=self._watched("ref", context["ref"]),
            source=self._watched("source", context["source"]),
            env_var=self.secrets.env_var(context["env_var"]),
            store_result=self._counted(context["store_result"]),
        )

    def run(self, calls: Calls) -> Rendering:
        self._text(self._node.raw_code)
        self._in_hook = True
        for phase in ("pre_hook", "post_hook") if self.case.builds and not is_migration(self._node) else ():
            for hook in getattr(self._node.config, phase, ()):
                if calls.reach_python(hook.sql):
                    self._text(hook.sql)
        return self.rendering

    def inlined(self, node: Any) -> str:
        """An ephemeral model's SQL, for steps, which run where dbt's CTE is out of reach."""
        inner = Render(self._recorder, node, Case.FIRST, Mode.QUERY)
        inner.rendering.read = self.rendering.read
        with inner.fixing(f"the ephemeral model {node.name}"):
            text = inner._text(node.raw_code)
        ctes = [self.project.manifest.nodes[cte.id] for cte in inner._node.extra_ctes]
        sql: str = self.hidden(text)
        if not ctes:
            return sql
        names = self.project.adapter.Relation
        listed = ", ".join(
            f"{names.add_ephemeral_prefix(one.identifier)} AS (\n{self.inlined(one)}\n)" for one in ctes
        )
        return f"WITH {listed}\nSELECT * FROM (\n{sql}\n) AS gw_ephemeral"

    @contextmanager
    def fixing(self, what: str) -> Iterator[None]:
        """Around user code whose output is written into our SQL."""
        before = self._queries
        yield
        if self._queries > before:
            raise GroundworkError(
                f"Its SQL includes {what}, whose Jinja queries the warehouse. An export would fix today's "
                "answer for good. Write that query as a subquery, or make a view of it."
            )

    def hidden(self, value: Any) -> Any:
        value = self.tokens.hidden(value)
        if re.search(rf"(?<!\d){_NO_REAL_YEAR}[-/]?06", repr(value)):
            raise GroundworkError(
                "It gives our macro a value computed from run_started_at, which an export would fix "
                "for good. Pass run_started_at itself or its strftime(), and compute in SQL."
            )
        return value

    def _text(self, code: str) -> Any:
        return get_rendered(code, self.context, self._node)

    def _call(self, function: str, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None) -> Any:
        given = self.hidden(defined([args, kwargs or {}]))
        answer = call(ExportedModel(self), function, *given)
        if isinstance(load := answer, Load):
            load = folded_load(load, self.warehouse.dialect)
            answer = load.select
            if self.mode is not Mode.QUERY and not self._in_hook:
                self._attach(load)
        answer = "" if answer is None else answer
        self.rendering.calls.append(
            Call(function, self._plain(given), answer, self._in_hook, self._queries > 0)
        )
        return self.tokens.real(answer) if isinstance(answer, str) else answer

    def _attach(self, load: Load) -> None:
        held = self.rendering.load
        if held is None or not (held.before or held.after):
            self.rendering.load = load
        elif load.before or load.after:
            raise GroundworkError(
                "A stored model can call one loading macro. Move the other to its own model."
            )

    def _plain(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._plain(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._plain, value))
        code = self.tokens.code_of(str(value)) if hasattr(value, "quote_policy") else None
        return Expression(code) if code else value

    def _watch(self, found: Any, code: str) -> None:
        self.relations[str(found)] = found
        if not getattr(found, "is_cte", False):
            self.tokens.watch(str(found), code)

    def _watched(self, name: str, resolve: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*args: Any, **kwargs: Any) -> Any:
            found = resolve(*args, **kwargs)
            code = self._recorder.parent(name, args, kwargs)
            self._watch(found, code)
            return found

        return watched

    def _counted(self, store: Callable[..., Any]) -> Callable[..., Any]:
        def store_result(*args: Any, **kwargs: Any) -> Any:
            self._queries += 1
            self._recorder.has_queried = True
            return store(*args, **kwargs)

        return store_result

    def _moment(self) -> datetime:
        tokens = self.tokens

        class Moment(datetime):
            def strftime(self, format: str) -> str:
                if self is moment:
                    tokens.watch(super().strftime(format), f"run_started_at.strftime({literal(format)})")
                return super().strftime(format)

        moment = Moment(_NO_REAL_YEAR, 6, 15, 13, 47, 29, 123456, UTC)
        tokens.watch(str(moment), "run_started_at")
        tokens.watch(moment.isoformat(), "run_started_at.isoformat()")
        return moment


class _NodeRecorder:
    def __init__(self, project: Project, calls: Calls, node: Any, decoys: bool = False) -> None:
        self.project, self.node, self._calls = project, node, calls
        self.tokens, warehouse = Tokens(), project.warehouse
        if node.resource_type == "model" and node.config.materialized in ("table", "incremental"):
            warehouse = warehouse.for_model(node.config.get)
        self.work = WorkTables(warehouse, self.tokens, slug_of(node.name))
        self.relations: dict[str, Any] = {}
        self.answered: dict[str, Question] = {}
        self.parents: dict[str, None] = {}
        self.secrets, self.has_queried = Secrets(self.tokens, decoys), False

    def parent(self, function: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
        listed = [*map(literal, args), *(f"{key}={literal(value)}" for key, value in kwargs.items())]
        code = self._calls.redirected(f"{{{{{function}({', '.join(listed)})}}}}")[2:-2]
        self.parents[code] = None
        return code

    def renderings(self, cases: Mapping[Case, Mode]) -> dict[Case, Rendering]:
        found = {case: self._rendering(case, mode) for case, mode in cases.items()}
        if self.secrets.read and self._holds_secret(fixed_by(found), cases):
            raise GroundworkError(
                f"{self.node.original_file_path} cannot be exported. {self.secrets.refusal()}"
            )
        return found

    def _holds_secret(self, fixed: str, cases: Mapping[Case, Mode]) -> bool:
        """What would change with other secrets was computed from them."""
        if self.has_queried:
            # The user's Jinja must not send a made-up secret to the warehouse.
            return self.secrets.stand_in(fixed)
        other = _NodeRecorder(self.project, self._calls, self.node, decoys=True)
        try:
            return fixed != fixed_by({case: other._rendering(case, mode) for case, mode in cases.items()})
        except GroundworkError:
            return True

    def _rendering(self, case: Case, mode: Mode) -> Rendering:
        try:
            return Render(self, self.node, case, mode).run(self._calls)
        except (GroundworkError, DbtRuntimeError) as error:
            message = self.tokens.real(str(getattr(error, "msg", error)).strip())
            if isinstance(error, NotBuiltError):
                raise not_built(self.project, self.node, message) from None
            if case is Case.REBUILD and isinstance(error, GroundworkError):
                return Rendering(refusal=message)
            raise GroundworkError(f"{self.node.original_file_path} cannot be exported. {message}") from None


def not_built(project: Project, node: Any, cause: str) -> GroundworkError:
    return GroundworkError(
        f"'{node.name}' cannot be exported yet: {cause} Column types come from the target, so first run "
        f"`dbt build --target {project.target_name}`."
    )


def record(project: Project, session: DbtSession, calls: Calls, node: Any) -> Recorded:
    recorder = _NodeRecorder(project, calls, node)
    materialized = (
        node.config.materialized if node.resource_type == "model" and not is_migration(node) else None
    )
    if materialized == "incremental":
        table = node_relation(project.runtime_config, node)
        if not project.warehouse.columns(session, table):
            raise not_built(project, node, f"{table.sql} does not exist.")
    for ref in node.refs:
        version = {} if ref.version is None else {"v": ref.version}
        recorder.parent("ref", ref.positional_args, version)
    for source in node.sources:
        recorder.parent("source", source, {})
    renderings = recorder.renderings(cases_of(materialized))
    return Recorded(
        node.name,
        materialized,
        node.alias,
        recorder.work,
        recorder.tokens,
        renderings,
        sorted(recorder.parents),
        node.config.get,
    )
