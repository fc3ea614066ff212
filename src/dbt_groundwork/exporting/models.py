"""One node's calls to our macros, written out: SQL in its own file, and steps in a macro beside it."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any

from dbt_groundwork.exporting.calls import Calls
from dbt_groundwork.exporting.jinja import NOTICE, Tokens, chain, literal, macro
from dbt_groundwork.exporting.questions import Question
from dbt_groundwork.exporting.steps import cleanup_on_v2, steps_jinja, with_note_on_vars
from dbt_groundwork.exporting.work import WorkTables
from dbt_groundwork.loading import Load, Mode
from dbt_groundwork.loading.load import Cleanup


class Case(Enum):
    """A kind of run. The value is the condition for it, where the cases above it do not apply."""

    PREVIEW_LATER = "groundwork_previewing() and is_incremental()"
    PREVIEW = "groundwork_previewing()"
    LATER = "is_incremental()"
    REBUILD = "groundwork_rebuilding()"
    FIRST = "true"

    @property
    def incremental(self) -> bool:
        return self in (Case.LATER, Case.PREVIEW_LATER)

    @property
    def builds(self) -> bool:
        return self not in (Case.PREVIEW, Case.PREVIEW_LATER)


def cases_of(materialized: str | None) -> dict[Case, Mode]:
    if materialized == "table":
        return {Case.FIRST: Mode.TABLE, Case.PREVIEW: Mode.QUERY}
    if materialized != "incremental":
        return {Case.FIRST: Mode.QUERY}
    building = {Case.FIRST: Mode.FIRST, Case.LATER: Mode.INCREMENT, Case.REBUILD: Mode.REBUILD}
    return {**building, Case.PREVIEW: Mode.QUERY, Case.PREVIEW_LATER: Mode.QUERY}


@dataclass(frozen=True)
class Call:
    function: str
    arguments: Any
    answer: Any
    in_hook: bool = False
    after_query: bool = False
    """The user's Jinja had queried the warehouse, so another run may pass other arguments."""


@dataclass
class Rendering:
    """What our macros did when the node was rendered for one case."""

    calls: list[Call] = field(default_factory=list)
    load: Load | None = None
    read: dict[str, Question] = field(default_factory=dict)
    written: dict[str, Question] = field(default_factory=dict)
    refusal: str = ""


@dataclass
class Recorded:
    name: str
    materialized: str | None
    """None for a node that is no model."""
    alias: str
    work: WorkTables
    tokens: Tokens
    renderings: dict[Case, Rendering]
    parents: list[str]
    """Calls to `ref` and `source`."""
    setting: Callable[[str], Any]
    """Reads the node's config."""

    @property
    def slug(self) -> str:
        return slug_of(self.name)


def slug_of(name: str) -> str:
    """A name that suits a macro, and a file on any system."""
    plain = re.sub(r"[^a-z0-9_]", "_", name.lower())
    return plain if plain == name else f"{plain}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"


class Writer:
    def __init__(self, node: Recorded, code: str, calls: Calls) -> None:
        """`code` is the text of the node's file, or empty if the node is not a whole file."""
        self._warehouse, self._node, self._tokens = node.work.warehouse, node, node.tokens
        self._code, self._calls = code, calls
        self._builds = {case: one for case, one in node.renderings.items() if case.builds}
        self._inlined = self._place_to_inline()

    def file(self) -> str:
        """The user's file, with the SQL in the place of the macro."""
        node, code, redirected = self._node, self._code, self._calls.redirected
        if self._inlined:
            start, end = self._inlined
            sql = self._answers(lambda call: not call.in_hook)
            before, after = redirected(code[:start]), redirected(code[end:])
            before = before.rstrip() if code.startswith("{{-", start) else before
            code = before + sql + (after.lstrip() if code.endswith("-}}", 0, end) else after)
        else:
            code = redirected(code)
        parents = "".join(f"-- depends_on: {{{{ {parent} }}}}\n" for parent in node.parents)
        steps = f"\n   The steps around this SQL are in the macro file groundwork/loads/{node.slug}.sql."
        return f"{{# {NOTICE}{steps * self._has_steps} #}}\n{parents}{code.strip()}\n{self._ending()}"

    def macros(self) -> str:
        """The steps, and the answers to those calls that stay in the user's Jinja."""
        parts = []
        if self._has_steps:
            parts.append(macro(f"groundwork_before__{self._node.slug}(gw)", self._before))
        if self._after:
            parts.append(macro(f"groundwork_after__{self._node.slug}(gw)", self._after))
        if work := self._node.work.jinja():
            parts.append(work)
        if self.has_answers:
            parts.append(macro(f"groundwork_answers__{self._node.slug}(function, given)", self._lookups()))
        return "\n".join([f"{{# {NOTICE} #}}\n", *parts]) if parts else ""

    @property
    def has_answers(self) -> bool:
        return bool(self._remaining())

    # The answers

    def _place_to_inline(self) -> tuple[int, int] | None:
        for rendering in self._node.renderings.values():
            own = [call for call in rendering.calls if not call.in_hook]
            if len(own) > 1 or any(call.after_query or not isinstance(call.answer, str) for call in own):
                return None
        found = any(not call.in_hook for one in self._node.renderings.values() for call in one.calls)
        return self._calls.only_call(self._code) if found else None

    def _remaining(self) -> list[Call]:
        calls = (call for rendering in self._node.renderings.values() for call in rendering.calls)
        return [call for call in calls if call.in_hook or not self._inlined]

    def _condition(self, call: Call) -> str:
        """Arguments are compared only where they could choose between answers."""
        several = any(
            len({repr(other.arguments) for other in one.calls if other.function == call.function}) > 1
            for one in self._node.renderings.values()
        )
        condition = f"function == {literal(call.function)}"
        if several or call.after_query:
            return f"{condition} and given == {self._tokens.literal(call.arguments)}"
        return condition

    def _lookups(self) -> str:
        known = [(call, self._condition(call)) for call in self._remaining()]
        branches = []
        for condition in dict.fromkeys(condition for _, condition in known):
            ids = {id(call) for call, its in known if its == condition}
            answers = self._answers(lambda call, ids=ids: id(call) in ids)  # type: ignore[misc]
            branches.append((condition, answers))
        tests = chain([*branches, ("", "{% do groundwork_unanswered(function) %}")])
        return f"{{% set answer %}}\n{tests}\n{{% endset %}}\n{{{{ return(answer | trim) }}}}"

    def _answers(self, wanted: Callable[[Call], bool]) -> str:
        texts = {}
        for case, rendering in self._node.renderings.items():
            for call in filter(wanted, rendering.calls):
                if isinstance(call.answer, str):
                    texts[case] = self._sql(call.answer, rendering.load)
                else:
                    texts[case] = f"{{{{ return({self._tokens.literal(call.answer)}) }}}}"
        return _by_case(texts, lambda case: case.value)

    def _sql(self, answer: str, load: Load | None) -> str:
        text = self._tokens.template(answer.strip())
        if isinstance(answer, Cleanup):
            return chain([("groundwork_limited()", ""), ("", text)])
        if load and load.idle and answer == load.select:
            return chain([("groundwork_idle()", self._tokens.template(load.idle)), ("", text)])
        return text

    # The steps

    @property
    def _has_steps(self) -> bool:
        return self._node.materialized is not None and bool(self._before or self._after)

    @property
    def _keys(self) -> tuple[str, ...]:
        later = self._builds.get(Case.LATER)
        return later.load.replace_on if later and later.load else ()

    @cached_property
    def _before(self) -> str:
        read = {sql: question for one in self._builds.values() for sql, question in one.read.items()}
        parts = [question.same_answer(self._tokens) for question in read.values()]
        if self._node.materialized == "incremental" and self._after:
            parts.insert(0, f"{{% do groundwork_expect_name({literal(self._node.alias)}) %}}")
        texts = {case: self._start(case, rendering) for case, rendering in self._builds.items()}
        return "\n\n".join(filter(None, [*parts, _by_case(texts, _is_mode)]))

    def _start(self, case: Case, rendering: Rendering) -> str:
        if rendering.refusal:
            return f"{{% do groundwork_stop({self._tokens.literal(with_note_on_vars(rendering.refusal))}) %}}"
        keys = [key[1:-1] for key in self._keys]
        written = rendering.written.values() if case is Case.LATER else ()
        fits = [one.made_to_fit(self._warehouse, self._tokens, keys) for one in written if one.columns]
        steps = rendering.load.before if rendering.load else ()
        return "\n\n".join(filter(None, [*fits, steps_jinja(self._warehouse, self._tokens, steps)]))

    @cached_property
    def _after(self) -> str:
        texts = {case: self._end(one.load) for case, one in self._builds.items() if one.load}
        return _by_case(texts, _is_mode) if texts else ""

    def _end(self, load: Load) -> str:
        cleanup = cleanup_on_v2(self._warehouse, self._tokens, load.before)
        return "\n\n".join(filter(None, [steps_jinja(self._warehouse, self._tokens, load.after), cleanup]))

    def _ending(self) -> str:
        """The config that the plugin would set as the model runs. Coming last, it has the last hooks."""
        node, settings = self._node, dict[str, Any]()
        if node.materialized == "ephemeral":
            check = f"{{% if not groundwork_previewing() %}}{_hook('before', node.slug)}{{% endif %}}\n"
            return check * self._has_steps
        for load in filter(None, (one.load for one in self._builds.values())):
            settings |= {key: value for key, value in load.layout.items() if node.setting(key) is None}
        if node.materialized == "incremental" and any(one.load for one in self._builds.values()):
            warehouse = self._warehouse
            settings["unique_key"] = list(self._keys) or None
            settings["incremental_strategy"] = (
                warehouse.replace_strategy if self._keys else warehouse.append_strategy
            )
            if node.setting("on_schema_change") in (None, "ignore"):
                settings["on_schema_change"] = "append_new_columns"
        if self._has_steps:
            settings["pre_hook"] = _hook("before", node.slug)
        if self._after:
            settings["post_hook"] = _hook("after", node.slug)
        lines = ",\n".join(f"    {key}={literal(value)}" for key, value in settings.items())
        return f"\n{{{{ config(\n{lines}\n) }}}}\n" if settings else ""


def dispatcher(nodes: list[Recorded]) -> str:
    """The macro that stands in for Python."""
    given = "function, [args | list, named or {}]"
    branches = [
        ("not execute", "{{ return('') }}"),
        *(
            (
                f"model.name == {literal(node.name)}",
                f"{{{{ return(groundwork_answers__{node.slug}({given})) }}}}",
            )
            for node in nodes
        ),
        ("", "{% do groundwork_unanswered(function) %}"),
    ]
    return macro("groundwork_answer(function, args=[], named={})", chain(branches))


def _hook(phase: str, slug: str) -> str:
    return f"{{{{ groundwork_{phase}(groundwork_{phase}__{slug}) }}}}"


def _is_mode(case: Case) -> str:
    return f"gw['$mode'] == '{case.name.lower()}'"


def _by_case(texts: Mapping[Case, str], condition: Callable[[Case], str]) -> str:
    """An `if` with no more branches than there are different texts."""
    usual = texts.get(Case.FIRST, next(iter(texts.values())))
    later = texts.get(Case.LATER, usual)
    preview = texts.get(Case.PREVIEW, usual)
    preview_later = texts.get(Case.PREVIEW_LATER, later if preview == usual else preview)
    branches = {case: texts[case] for case in (Case.LATER, Case.REBUILD) if texts.get(case, usual) != usual}
    if (preview, preview_later) != (usual, later) or (Case.PREVIEW in texts and Case.REBUILD in branches):
        branches = {Case.PREVIEW: preview, **branches}
        if preview_later != preview:
            branches = {Case.PREVIEW_LATER: preview_later, **branches}
    return chain([*((condition(case), text) for case, text in branches.items()), ("", usual)])
