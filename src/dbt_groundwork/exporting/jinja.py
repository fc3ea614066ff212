"""SQL becomes Jinja here. Only a token turns into an expression; all else stays text."""

import json
import re
from dataclasses import dataclass
from typing import Any

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.loading.load import VALUE

NOTICE = "Written by `groundwork export`. To change it, edit the original project and export again."

_TOKEN = re.compile(r"(gw0x\d+x0gw)", re.IGNORECASE)
_ALIAS = re.compile(r"\s+AS\s", re.IGNORECASE)
_MARKUP = re.compile(r"\{(?=[{%#\r\x01]|\Z)|\r")


@dataclass(frozen=True)
class Expression:
    """Jinja code among plain values."""

    code: str


def escaped(text: str) -> str:
    """A template that renders to exactly this text."""
    return _MARKUP.sub(lambda found: f"{{{{ {literal(found[0])} }}}}", text)


def literal(value: Any) -> str:
    """The Jinja for plain data."""
    return Tokens().literal(value)


def macro(signature: str, body: str) -> str:
    return f"{{% macro {signature} %}}\n{body}\n{{% endmacro %}}\n"


def call_block(call: str, body: str) -> str:
    return f"{{% call {call} %}}\n{body}\n{{% endcall %}}"


def chain(branches: list[tuple[str, str]]) -> str:
    """An `if`, from conditions and texts. The last branch has no condition."""
    *tested, (_, otherwise) = branches
    parts = [
        f"{{% {'elif' if at else 'if'} {condition} %}}\n\n{text}\n\n"
        for at, (condition, text) in enumerate(tested)
    ]
    return f"{''.join(parts)}{{% else %}}\n\n{otherwise}\n\n{{% endif %}}" if parts else otherwise


def _string(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return quoted if "'" in text else "'" + quoted[1:-1].replace('\\"', '"') + "'"


def _operand(code: str) -> str:
    return f"({code})" if " if " in code else code


class Tokens:
    """Words that stand in SQL for what only the run knows. They survive quoting and case folding."""

    def __init__(self) -> None:
        self._codes: list[str] = []
        self._texts: dict[str, str] = {}
        self._real: dict[str, str] = {}
        self.self_naming: set[str] = set()
        """The tokens of relations that dbt gives an alias if it limits them. SQL takes only one."""

    def add(self, code: str, real: str = "") -> str:
        """The token for a Jinja expression, whose value on the target of the export is `real`."""
        if code not in self._codes:
            self._codes.append(code)
        token = f"gw0x{self._codes.index(code)}x0gw"
        self._real[token] = real
        return token

    def watch(self, text: str, code: str) -> None:
        """From now on, `hidden` takes this text to have come from the expression."""
        self._texts.setdefault(text, code)

    def code_of(self, text: str) -> str | None:
        return self._texts.get(text)

    def hidden(self, value: Any) -> Any:
        """Plain data, with tokens in place of the texts that are watched."""
        if isinstance(value, dict):
            return {key: self.hidden(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.hidden(item) for item in value]
        if not isinstance(value, str) or not (found := [text for text in self._texts if text in value]):
            return value
        choices = "|".join(map(re.escape, sorted(found, key=len, reverse=True)))
        return re.sub(
            rf"(?<!\w)(?:{choices})(?!\w)", lambda text: self.add(self._texts[text[0]], text[0]), value
        )

    def real(self, text: str) -> str:
        """The text as it reads on the target of the export."""
        return _TOKEN.sub(lambda token: self._real[token[0].lower()], text)

    def template(self, sql: str) -> str:
        parts = _TOKEN.split(sql)
        written = []
        for at, part in enumerate(parts):
            if at % 2 == 0:
                written.append(VALUE.sub(r"{{ gw['\1'] }}", escaped(part)))
            elif parts[at - 1].endswith("'") and parts[at + 1].startswith("'"):
                written.append(f"{{{{ groundwork_text({self._code(part)}) }}}}")
            elif part in self.self_naming and _ALIAS.match(parts[at + 1]):
                written.append(f"{{{{ groundwork_nameless({self._code(part)}) }}}}")
            else:
                written.append(f"{{{{ {self._code(part)} }}}}")
        return "".join(written)

    def literal(self, value: Any) -> str:
        match value:
            case Expression():
                return value.code
            case str() if _TOKEN.search(value):
                parts = enumerate(_TOKEN.split(value))
                terms = [_operand(self._code(part)) if at % 2 else _string(part) for at, part in parts]
                return " ~ ".join(term for term in terms if term != "''" or terms[2:] == ["''"])
            case str():
                return _string(value)
            case None | bool():
                return str(value).lower()
            case int() | float():
                return repr(value)
            case dict():
                text = ", ".join(f"{self.literal(key)}: {self.literal(item)}" for key, item in value.items())
                # Two closing braces would end the expression.
                return f"{{{text}{' ' * text.endswith('}')}}}"
            case list() | tuple():
                return f"[{', '.join(map(self.literal, value))}]"
        raise GroundworkError(f"The value {value!r} cannot be written in Jinja. Give it as text.")

    def _code(self, token: str) -> str:
        return self._codes[int(token[4:-4])]
