"""Edits that might mend an error, read from its message, the old warning and the new API."""

import ast
import contextlib
import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from harness.explain.candidates import Api, distinct, is_literal, is_placeholder, literals, mentions
from harness.explain.edits import Edit, MoveImport, Rename, RenameKey, Respell, SetArguments
from harness.explain.lab import Lab, Setup
from harness.explain.patching import applicable, patched, statement
from harness.records import Call, Failure, Place, Run
from harness.text import spell_parameters

_KEYWORD = re.compile(r"unexpected keyword argument '(\w+)'")
_SET_LATER = re.compile(r"Invalid parameter '?(\w+)'? for estimator (\w+)")
_POSITIONAL = re.compile(r"takes (?:from \d+ to )?(\d+) positional|too many positional")
_ATTRIBUTE = re.compile(r"'([\w.]+)'(?: object)? has no attribute '(\w+)'")
_IMPORT = re.compile(r"cannot import name '?(\w+)|No module named '([\w.]+)'")
_QUOTED_NAME = re.compile(r"[`'\"]+(\w+)")  # a removed name's own farewell message
_ASSIGNMENT = re.compile(r"(\w+)=('[^']*'|\"[^\"]*\"|[\w.-]*\w)")
_MOST_OPTIONS = 6


@dataclass(frozen=True)
class Remedy:
    words: str
    edits: tuple[Edit, ...]
    fix: dict[str, Any] = field(default_factory=dict)
    drop: tuple[str, ...] = ()
    restores_default: bool = False
    respells: str = ""  # the word that it replaces in the user's own data

    def is_echoed_in(self, value: Any) -> bool:
        return bool(self.respells) and isinstance(value, str) and self.respells in value


class Breakage:
    """What an error is about: its subject, the statement to edit, and the warning before it."""

    def __init__(self, worked: Run, failed: Run, failure: Failure) -> None:
        self.failure = failure
        self._worked = worked
        call, message = _users_call(failed, failure), failure.message
        later = _SET_LATER.search(message)
        if later:  # by `set_params`, or by a search on the user's behalf
            call = next((c for c in worked.calls if c.subject == later[2]), call)
        self.call = call
        self.place = (call.made_at if call else None) or failure.place
        self.given = self._given(call) if call else {}
        self.name = ""  # of the parameter, attribute or import
        if call and (found := later or _KEYWORD.search(message)):
            self.name, self.subject = found[1], f"{call.subject}.{found[1]}"
        elif call:
            named = [name for name in self.given if mentions(message, name)]
            self.name = named[0] if named else ""
            self.subject = f"{call.subject}.{self.name}".rstrip(".")
        elif found := _ATTRIBUTE.search(message):
            self.name, self.subject = found[2], f"{found[1]}.{found[2]}"
        elif found := _IMPORT.search(message):
            self.subject = found[1] or found[2]
            self.name = self.subject.rpartition(".")[2]
        elif failure.type == "ImportError" and (found := _QUOTED_NAME.match(message.lstrip())):
            self.name = self.subject = found[1]
        else:
            there = [c for c in worked.calls if c.place == failure.place]
            self.subject = there[0].subject if there else failure.type
        # Nothing in it points at scikit-learn: the user's own statement raised it.
        self.is_users_own = not (call or self.name or failure.in_library)
        self.value = self.given.get(self.name, "<unknown>")
        self.quote = self._warning()

    def recurs_in(self, run: Run) -> bool:
        """Whether a run that finished still has this error inside it."""
        return any(call.name == self.failure.call and call.raised for call in run.calls)

    def _given(self, call: Call) -> dict[str, Any]:
        site = (call.subject, call.made_at or call.place)
        calls = [
            call,
            *(c for c in self._worked.calls if (c.subject, c.made_at or c.place) == site),
        ]
        return next((other.given for other in calls if other.given), {})

    def _warning(self) -> str:
        warnings = [w for w in self._worked.warnings if w.deprecation]
        here = [w for w in warnings if w.place in (self.place, self.failure.place)]
        if self.name:
            word = self.value if isinstance(self.value, str) else self.name
            about = [w for w in here if mentions(w.message, word)]
            about += [w for w in here + warnings if mentions(w.message, self.name)]
            about.sort(key=lambda w: not (w in here and mentions(w.message, self.name)))
        else:
            about = here
        return " ".join(about[0].message.split()) if about else ""

    def remedies(self, lab: Lab, old: Setup, new: Setup) -> Iterator[Remedy]:
        if self.place is None:
            return
        if self.call and self.call.api[0].startswith("sklearn"):
            yield from self._of_arguments(lab, old, new, self.call, self.place)
        elif _ATTRIBUTE.search(self.failure.message):
            yield from self._of_attribute(lab, new, self.place)
        elif _IMPORT.search(self.failure.message):
            yield from self._of_import(lab, new, self.place)

    def _named(self) -> list[str]:
        """Identifiers in the warning that could be the replacement."""
        words = re.findall(r"[A-Za-z_]\w*", self.quote)
        return distinct((w for w in words if re.search(r"_|.[A-Z]", w)), [self.name])

    def _of_arguments(
        self, lab: Lab, old: Setup, new: Setup, call: Call, place: Place
    ) -> Iterator[Remedy]:
        api, name = Api.of(lab, new, *call.api), self.name

        def edit(**changes: Any) -> tuple[Edit, ...]:
            return (SetArguments(place, call.subject, order=tuple(api.parameters), **changes),)

        if _POSITIONAL.search(self.failure.message):
            names = Api.of(lab, old, *call.api).parameters
            for kept in reversed(range(min(4, len(names)))):
                positional = ("",) * kept + tuple(names[kept:])
                yield Remedy(f"naming all but {kept} arguments", edit(positional=positional))
            return
        if not _KEYWORD.search(self.failure.message):
            # A new default may not go with what the user chose.
            before = Api.of(lab, old, *call.api).defaults
            was = next((c.in_effect for c in self._worked.calls if c.name == call.name), {})
            changed = {
                other: was[other]
                for other, default in api.defaults.items()
                if other in was and other not in self.given and before.get(other) != default
                if was[other] != default
                and is_literal(was[other])
                and not is_placeholder(was[other])
            }
            for fix in distinct([*({key: item} for key, item in changed.items()), changed], [{}]):
                yield Remedy(spell_parameters(fix), edit(values=fix), fix, restores_default=True)
        if not name:
            return
        value, is_gone = self.value, name not in api.parameters
        files = (place.file, new.scenario.path)
        if is_gone:
            others = [other for other in api.parameters if other not in self.given]
            told = [other for other in others if mentions(self.quote, other)]
            for other in distinct(told + difflib.get_close_matches(name, others, 2)):
                fix = {other: value} if is_literal(value) else {}
                words, direct = f"{other}= for {name}=", edit(rename={name: other})
                yield Remedy(words, direct, fix, (name,))
                keys = applicable(new.scenario, files, partial(RenameKey, old=name, new=other))
                if keys:
                    both = (
                        (*direct, *keys) if patched(new.scenario, direct) != new.scenario else keys
                    )
                    yield Remedy(f"{words}, as a key too", both, fix, (name,), respells=name)
        else:
            told = [v for v in literals(self.quote) if v != name and v not in api.parameters]
            told += [word for word in self._named() if isinstance(value, str) and value in word]
            options = distinct(told + api.accepted(name), [value])[:_MOST_OPTIONS]
            for option in options:
                respelt = edit(values={name: option}, replacing={name: value})
                yield Remedy(f"{name}={option!r}", respelt, {name: option})
            # The value may stand elsewhere: in a dict of parameters, a grid, a loop's list.
            for option in options if isinstance(value, str) else ():
                respell = partial(Respell, parameter=name, old=value, new=option)
                if found := applicable(new.scenario, files, respell):
                    yield Remedy(f"{option!r} for {value!r}", found, {name: option}, respells=value)
        yield Remedy(f"leaving out {name}", edit(drop=(name,)), {}, (name,))
        for other, spelled in distinct(_ASSIGNMENT.findall(self.quote)):
            if other in api.parameters and other != name:
                with contextlib.suppress(ValueError, SyntaxError):
                    fix = {other: ast.literal_eval(spelled)}
                    words = f"{spell_parameters(fix)} for {name}"
                    yield Remedy(words, edit(values=fix, drop=(name,)), fix, (name,))
        names = [other for other in self._named() if other not in (call.subject, *api.parameters)]
        homes = (lab.ask(new, names=names) if names and is_gone else None) or {}
        for other in (other for other in homes if call.module in homes[other]):
            dropped = SetArguments(place, other, drop=(name,))
            renamed = (Rename(place, call.subject, other, passing=name), dropped)
            yield Remedy(f"{other} without {name}", renamed, {}, (name,))

    def _of_attribute(self, lab: Lab, new: Setup, place: Place) -> Iterator[Remedy]:
        owner = self.subject.rpartition(".")[0]
        module = next((c.module for c in self._worked.calls if c.subject == owner), "")
        members = Api.of(lab, new, module, owner).members if module else []
        for other in distinct(self._named() + difflib.get_close_matches(self.name, members, 2)):
            yield Remedy(f"{other} for {self.name}", (Rename(place, self.name, other),))

    def _of_import(self, lab: Lab, new: Setup, place: Place) -> Iterator[Remedy]:
        try:
            node = ast.parse(statement(new.scenario, place)).body[0]
        except (SyntaxError, IndexError):
            return
        if not isinstance(node, ast.ImportFrom) or not (node.module or "").startswith("sklearn"):
            return
        names = [alias.name for alias in node.names]
        names = [self.name] if self.name in names else names
        modules = re.findall(r"\b(\w+) module", self.quote)
        homes = lab.ask(new, names=distinct([*names, *self._named(), *modules])) or {}
        if all(homes.get(name) for name in names):
            moves = tuple(MoveImport(place, name, homes[name][0], name) for name in names)
            yield Remedy(f"importing from {homes[names[0]][0]}", moves)
        if len(names) == 1:
            if names[0] in new.environment.packages:  # it was a copy of another package
                yield Remedy(f"import {names[0]}", (MoveImport(place, names[0], "", names[0]),))
            for other in (other for other in homes if other != names[0] and homes[other]):
                move = MoveImport(place, names[0], homes[other][0], other)
                yield Remedy(f"{homes[other][0]}.{other}", (move,))


def _users_call(failed: Run, failure: Failure) -> Call | None:
    """The call that raised, or the one around it if that only handed the user's argument on."""
    calls = {call.name: call for call in failed.calls}
    call = calls.get(failure.call or "")
    outer = calls.get(call.parent or "") if call and not call.method else None
    return outer if outer and any(mentions(failure.message, n) for n in outer.given) else call
