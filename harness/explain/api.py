"""What one release says of a class or function, and the words and values in such text."""

import ast
import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

_MOST_CHOICES = 7
_KIND_WORDS = {"int": int, "float": float, "double": float, "bool": bool, "str": str, "{": str}
_LITERAL = re.compile(
    r"""(?<!\w)['"`‘“]+([A-Za-z][\w.+-]*)['"`’”]+(?!\w)"""  # noqa: RUF001
    r"""|\b(True|False|None)\b|(?<![\w.])(\d+(?:\.\d+)?(?:e-?\d+)?)(?!\w|\.\d)"""
)
_ASSIGNMENT = re.compile(r"(\w+) ?= ?('[^']*'|\"[^\"]*\"|[\w.-]*\w)")
_RELEASE_NUMBER = re.compile(
    r"(?:\b[Ii]n|\b[Vv]ersion|\bbefore|\buntil|::|\bsince|\bfrom version|\bv) ?\d+\.\d+(\.\d+)?"
)


@dataclass(frozen=True)
class Api:
    exists: bool = False
    parameters: list[str] = field(default_factory=list)
    defaults: dict[str, Any] = field(default_factory=dict)
    options: dict[str, list[Any]] = field(default_factory=dict)
    doc: str = ""
    members: list[str] = field(default_factory=list)
    lender: str = ""  # its dotted name in the other package that it comes from, if it does

    def paragraph(self, name: str) -> str:
        found = re.search(rf"^{re.escape(name)} ?:.*(?:\n(?: .*|$))*", self.doc, re.MULTILINE)
        return found[0] if found else ""

    def kinds(self, name: str) -> set[type]:
        """Return the types of value that the parameter takes."""
        heading = self.paragraph(name).partition("\n")[0].partition(":")[2].lower()
        documented = {kind for word, kind in _KIND_WORDS.items() if word in heading}
        return documented | {type(v) for v in (self.defaults.get(name), *self.accepted(name))}

    def choices(self, name: str) -> list[Any]:
        """Return what it accepts, unless that is a whole catalogue, as of metrics."""
        accepted = self.accepted(name)
        return accepted if len(accepted) <= _MOST_CHOICES else []

    def accepted(self, name: str) -> list[Any]:
        heading = self.paragraph(name).partition("\n")[0]
        listed = [value for value in literals(heading) if isinstance(value, str)]
        if re.search(r":.*\bstr(ing)?\b", heading):  # the options are then in the text below
            said = (v for v in literals(self.paragraph(name)) if isinstance(v, str))
            listed = distinct(said, self.parameters)
        is_switch = isinstance(self.defaults.get(name), bool) or "bool" in heading
        return self.options.get(name) or listed + ([True, False] if is_switch else [])


def literals(text: str) -> Iterator[Any]:
    for word, constant, number in _LITERAL.findall(_RELEASE_NUMBER.sub("", text)):
        with contextlib.suppress(SyntaxError):
            is_constant = word in ("True", "False", "None")
            yield word if word and not is_constant else ast.literal_eval(word or constant or number)


def assignments(text: str) -> Iterator[tuple[str, Any]]:
    """Yield each `name=value` in a message whose value is a literal."""
    for name, spelled in _ASSIGNMENT.findall(text):
        with contextlib.suppress(ValueError, SyntaxError):
            yield name, ast.literal_eval(spelled)


def identifiers(text: str) -> list[str]:
    """Return the words that look like code: quoted, dotted, called, or with a capital inside."""
    found = re.finditer(r"([`'\"]*)([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)(\(?)", text)
    is_code = re.compile(r"[_.]|.[A-Z]").search
    return distinct(word[2] for word in found if word[1] or word[3] or is_code(word[2]))


def mentions(text: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None


def resembles(old: str, new: str) -> bool:
    """Say whether one name reads as the other, lengthened, shortened or run together."""
    words = [set(re.findall(r"[A-Z]?[a-z0-9]+", name)) for name in (old, new)]
    if all(words) and (words[0] <= words[1] or words[1] <= words[0]):
        return True
    first, second = (re.sub(r"[\W_]", "", name).lower() for name in (old, new))
    return min(len(first), len(second)) > 3 and (second.startswith(first) or first == second)


def is_literal(value: Any) -> bool:
    """The probe writes what is no literal as its kind in angle brackets."""
    if isinstance(value, list):
        return all(map(is_literal, value))
    return not (isinstance(value, str) and value.startswith("<"))


def is_placeholder(value: Any) -> bool:
    """Say whether it is a default that stands in for another while a change is announced."""
    return isinstance(value, str) and (value in ("warn", "legacy") or "deprecat" in value)


def distinct(values: Iterable[Any], excluded: Iterable[Any] = ()) -> list[Any]:
    """Drop repeats by spelling: 1, 1.0 and True are three values to scikit-learn."""
    spelled: Mapping[str, Any] = {repr(value): value for value in values}
    unwanted = set(map(repr, excluded))
    return [value for spelling, value in spelled.items() if spelling not in unwanted]
