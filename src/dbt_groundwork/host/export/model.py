"""The `Model` that features see during an export. What depends on the target is a token."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dbt_groundwork.errors import GroundworkError, NotBuiltError
from dbt_groundwork.exporting.jinja import Tokens
from dbt_groundwork.exporting.questions import Question
from dbt_groundwork.host.model import DbtModel, stored_relation
from dbt_groundwork.host.session import DbtSession
from dbt_groundwork.sql import Columns, Relation
from dbt_groundwork.warehouses import Warehouse
from dbt_groundwork.warehouses.base.core import COMPANION_MARK

if TYPE_CHECKING:
    from dbt_groundwork.host.export.recording import Render


def tokenised(warehouse: Warehouse, tokens: Tokens, found: Any, code: str) -> Relation:
    """A dbt relation, with tokens for what depends on the target. `code` gives it in Jinja."""
    real = stored_relation(warehouse, found)
    # Iterable's keys hash a source's place as the project spells it.
    fold = (
        ""
        if code.startswith("source(")
        else {"AA": " | upper", "aa": " | lower"}.get(warehouse.fold("aA"), "")
    )

    def part(name: str) -> str | None:
        stored = getattr(real, name)
        return stored and tokens.add(
            f"{code}.{name}{'' if getattr(found.quote_policy, name) else fold}", stored
        )

    return Relation(part("database"), part("schema"), real.name, tokens.add(code, str(found)))


class _ReadOnly(DbtSession):
    def execute(self, sql: str) -> None:
        raise GroundworkError(
            "It calls a macro that changes the warehouse from Python, which an export cannot repeat. "
            "Move the call to `dbt run-operation`, or its SQL to a migration."
        )


class ExportedModel(DbtModel):
    def __init__(self, render: Render) -> None:
        super().__init__(render.context)
        self._render, self._tokens = render, render.tokens
        self.manifest, self.warehouse = render.project.manifest, render.warehouse
        self.mode, self.incremental, self.building = render.mode, render.case.incremental, render.case.builds
        self.session = _ReadOnly(render.project.adapter)
        self._files: set[str] = set()

    @cached_property
    def this(self) -> Relation:
        return tokenised(self.warehouse, self._tokens, self.context["this"], "this")

    def ref(self, name: str) -> Relation:
        if (found := self.context["ref"](name)).is_cte:
            return Relation(None, None, name, f"(\n{self._render.inlined(self._resolve(name))}\n)")
        return self._relation(found)

    def _relation(self, found: Any) -> Relation:
        if (code := self._tokens.code_of(str(found))) is None:
            return stored_relation(self.warehouse, found)
        relation = tokenised(self.warehouse, self._tokens, found, code)
        if found.require_alias and code != "this":
            self._tokens.self_naming.add(relation.sql)
        if getattr(found, "external", None):
            self._files.add(relation.sql)
        return relation

    def _named(self, given: Any) -> Relation:
        found = self._render.relations.get(text := self._tokens.real(str(given)))
        return super()._named(text) if found is None else self.relation(found)

    def columns(self, relation: Relation) -> Columns:
        if relation.sql in self._files:
            relation = replace(relation, sql=f"(SELECT * FROM {relation.sql})")
        session, rendering = DbtSession(self.session.adapter), self._render.rendering
        is_own = COMPANION_MARK in relation.name.lower() or relation.sql == self.this.sql
        asked = rendering.written if is_own else rendering.read
        question = self._render.answered.get(relation.sql) or Question.ask(
            self.warehouse, session, self._tokens, relation
        )
        self._render.answered[relation.sql] = question
        # A query that names no relation only asks for the types of expressions.
        if not relation.is_query or self._tokens.real(relation.sql) != relation.sql:
            asked[relation.sql] = question
        if not question.columns:
            raise NotBuiltError(f"{self._tokens.real(relation.sql)} does not exist.")
        return question.columns

    def var(self, name: str, default: Any = None) -> Any:
        return self._tokens.hidden(super().var(name, default))

    def notes(self, model: str) -> Mapping[str, Any]:
        """They were taken while dbt parsed, and so hold the values of that model's secrets."""
        if not (notes := super().notes(model)):
            return notes
        file = self.manifest.files.get(self._resolve(model).file_id)
        hidden: Mapping[str, Any] = self._render.secrets.hidden(notes, getattr(file, "env_vars", ()))
        return hidden

    def view_code(self, model: str) -> str | None:
        """Looking through a view needs a digest of its notes, and an export holds no digest of a secret."""
        return super().view_code(model) if self.notes(model) == super().notes(model) else None

    def override(self, namespace: str, macro: str) -> Callable[..., Any] | None:
        def fixed(*args: Any, **kwargs: Any) -> Any:
            with self._render.fixing(f"the macro {macro}"):
                return self._render.hidden(found(*args, **kwargs))

        found: Any = super().override(namespace, macro)
        return found and fixed

    def say(self, message: str) -> None:
        pass
