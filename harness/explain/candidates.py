"""Parameters worth trying, read from the two releases themselves."""

import ast
import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from harness.explain.case import Case
from harness.explain.lab import Lab, Setup
from harness.records import Call, Run

Candidates = dict[str, list[Any]]  # the likeliest value first

_NO_EFFECT = {"verbose", "n_jobs", "pre_dispatch", "copy", "copy_X", "copy_x", "memory"}
_MOST_VALUES = 5
_KIND_WORDS = {"int": int, "float": float, "double": float, "bool": bool, "str": str, "{": str}
_LITERAL = re.compile(
    r"""(?<!\w)['"`‘“]+([A-Za-z][\w.+-]*)['"`’”]+(?!\w)"""  # noqa: RUF001
    r"""|\b(True|False|None)\b|(?<![\w.])(\d+(?:\.\d+)?(?:e-?\d+)?)(?!\w|\.\d)"""
)
_RELEASE_NUMBER = re.compile(
    r"(?:\b[Ii]n|\b[Vv]ersion|\bbefore|\buntil|::|\bsince|\bfrom version|\bv) ?\d+\.\d+(\.\d+)?"
)


@dataclass(frozen=True)
class Api:
    """What one release says of a class or function."""

    parameters: list[str] = field(default_factory=list)
    defaults: dict[str, Any] = field(default_factory=dict)
    options: dict[str, list[Any]] = field(default_factory=dict)
    doc: str = ""
    members: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, lab: Lab, setup: Setup, module: str, subject: str) -> "Api":
        return msgspec.convert(lab.ask(setup, module=module, subject=subject) or {}, cls)

    def paragraph(self, name: str) -> str:
        found = re.search(rf"^{name} ?:.*(?:\n(?: .*|$))*", self.doc, re.MULTILINE)
        return found[0] if found else ""

    def kinds(self, name: str) -> set[type]:
        """The types of value that the parameter takes."""
        heading = self.paragraph(name).partition("\n")[0].partition(":")[2].lower()
        documented = {kind for word, kind in _KIND_WORDS.items() if word in heading}
        return documented | {type(v) for v in (self.defaults.get(name), *self.accepted(name))}

    def choices(self, name: str) -> list[Any]:
        """What it accepts, unless that is a whole catalogue, as of metrics."""
        accepted = self.accepted(name)
        return accepted if len(accepted) <= _MOST_VALUES + 2 else []

    def accepted(self, name: str) -> list[Any]:
        heading = self.paragraph(name).partition("\n")[0]
        listed = [value for value in literals(heading) if isinstance(value, str)]
        if re.search(r":.*\bstr(ing)?\b", heading):  # the options are then in the text below
            listed = distinct(v for v in literals(self.paragraph(name)) if isinstance(v, str))
        is_switch = isinstance(self.defaults.get(name), bool) or "bool" in heading
        return self.options.get(name) or listed + ([True, False] if is_switch else [])


def literals(text: str) -> Iterator[Any]:
    for word, constant, number in _LITERAL.findall(_RELEASE_NUMBER.sub("", text)):
        with contextlib.suppress(SyntaxError):
            is_constant = word in ("True", "False", "None")
            yield word if word and not is_constant else ast.literal_eval(word or constant or number)


def mentions(text: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None


class Evidence:
    """What the two sides of a case reveal about the parameters that the user left alone."""

    def __init__(self, case: Case) -> None:
        self.before, self.after = case.fits
        self.old = Api.of(case.lab, case.old, *self.before.api)
        self.new = Api.of(case.lab, case.new, *self.after.api)
        self._series = [".".join(s.release.split(".")[:2]) for s in (case.old, case.new)]
        runs = case.divergence.old, case.divergence.new
        self._warnings = [text for run in runs for text in _warnings_about(run, self.before)]
        self._inner = [c for c in case.divergence.children(self.before.name) if c.method == "split"]
        pinned = {
            name
            for pin in (*case.new.intervention.pins, *case.old.intervention.pins)
            if (pin.subject, pin.place) == (self.before.subject, case.site)
            for name in pin.parameters
        }
        taken = _NO_EFFECT | pinned | self.before.given.keys()
        self.free = [name for name in self.new.defaults if name not in taken]

    def changed(self, name: str) -> bool:
        """Whether the default, or what was made of it, is seen to differ."""
        return any(
            name in old and name in new and old[name] != new[name]
            for old, new in (
                (self.old.defaults, self.new.defaults),
                (self.before.in_effect, self.after.in_effect),
            )
        )

    def announcement(self, name: str) -> str:
        return next((text for text in self._warnings if mentions(text, name)), "")

    def sure(self) -> list[str]:
        """The parameters that changed, are new, or have a note on this release in their docs."""
        known = self.old.parameters or self.new.parameters
        return [n for n in self.free if self.changed(n) or n not in known or self._change_notes(n)]

    def suspects(self) -> Candidates:
        """The surest first, so that a search cut short has tried them."""
        quoted = [n for n in self.free if re.search(rf"[`'\"]{n}\b|\b{n}=", self.announcement(n))]
        names = sorted(dict.fromkeys(self.sure() + quoted), key=lambda n: not self.changed(n))
        found = {n: self._values(n, self.announcement(n) + self._change_notes(n)) for n in names}
        return {name: values for name, values in found.items() if values}

    def automatic(self) -> Candidates:
        """Parameters that the release chooses for itself, where its choice cannot be seen."""
        return {
            name: options
            for name in self.free
            if self.new.defaults[name] in (None, "auto")
            and self.after.in_effect.get(name) in (None, "auto")
            and (options := [o for o in self.new.choices(name) if o not in (None, "auto")])
        }

    def _change_notes(self, name: str) -> str:
        series = "|".join(map(re.escape, self._series))
        note = rf"(?:versionchanged|deprecated):: (?:{series})\b.*(?:\n.+)*"
        paragraphs = self.old.paragraph(name) + "\n\n" + self.new.paragraph(name)
        return " ".join(re.findall(note, paragraphs))

    def _values(self, name: str, told: str) -> list[Any]:
        said = list(literals(told))
        seen = [s[name] for s in (self.before.in_effect, self.old.defaults) if name in s]
        # A number worked out from the data restores this data only; a named option restores any.
        derived = [v for v in seen[:1] if isinstance(v, float) and v not in [*said, *seen[1:]]]
        inner = [n for call in self._inner for n in call.in_effect.values() if type(n) is int]
        accepted = self.new.accepted(name)
        said += inner if "fold" in self.new.paragraph(name).lower() else []
        # A warning often speaks of several parameters, and of releases, in one breath.
        kinds = self.new.kinds(name) | self.old.kinds(name) | {type(value) for value in seen}
        said = [v for v in said if type(v) in kinds and str(v) not in (name, *self._series)]
        values = [v for v in seen if v not in derived] + said
        if name in self.new.options:  # a full list, unlike the docstring's
            values = [v for v in values if not isinstance(v, str) or v in accepted]
        values = [v for v in values if is_literal(v) and not is_placeholder(v)]
        unchanged = [self.new.defaults[name], self.after.in_effect.get(name, "<unknown>")]
        return distinct([*values, *derived, *self.new.choices(name)], unchanged)[:_MOST_VALUES]


def is_placeholder(value: Any) -> bool:
    """Whether it stands in for the real default while that is being changed or removed."""
    return isinstance(value, str) and (value == "warn" or "deprecat" in value)


def is_literal(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(is_literal, value))
    return not (isinstance(value, str) and value.startswith("<"))


def distinct(values: Iterable[Any], excluded: Iterable[Any] = ()) -> list[Any]:
    """By spelling, since `1`, `1.0` and `True` mean different things to scikit-learn."""
    spelled: Mapping[str, Any] = {repr(value): value for value in values}
    unwanted = set(map(repr, excluded))
    return [value for spelling, value in spelled.items() if spelling not in unwanted]


def _warnings_about(run: Run, call: Call) -> Iterator[str]:
    for warning in run.warnings:
        # A repeated warning is kept once for each statement, under the first call that raised it.
        is_its = warning.call is None or f"{call.subject}" in warning.call.rpartition(">")[2]
        if warning.deprecation and is_its and warning.place in (call.place, call.made_at):
            yield warning.message
