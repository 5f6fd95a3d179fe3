"""Edits that might mend an error, read from its message, the old warning and the new API."""

import ast
import contextlib
import difflib
import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from harness.explain.breakage import ATTRIBUTE, IMPORT, KEYWORD, Breakage
from harness.explain.candidates import Api, distinct, is_literal, is_placeholder, literals, mentions
from harness.explain.edits import Edit, MoveImport, Rename, RenameKey, Respell, SetArguments
from harness.explain.lab import Lab, Setup
from harness.explain.patching import applicable, patched, statement
from harness.records import Call, Place
from harness.text import spell_parameters

_POSITIONAL = re.compile(r"takes (?:from \d+ to )?(\d+) positional|too many positional")
_ASSIGNMENT = re.compile(r"(\w+)=('[^']*'|\"[^\"]*\"|[\w.-]*\w)")
_MOST_OPTIONS = 6


@dataclass(frozen=True)
class Remedy:
    words: str
    edits: tuple[Edit, ...]
    fix: dict[str, Any] = field(default_factory=dict)
    drop: tuple[str, ...] = ()
    default_of: Call | None = None  # the call whose old default it spells out
    substitutes: tuple[str, str] | None = None  # a name, and the other that takes its place
    respells: str = ""  # the word that it replaces in the user's own data

    def is_echoed_in(self, value: Any) -> bool:
        return bool(self.respells) and isinstance(value, str) and self.respells in value


class Remedies:
    """The likeliest first."""

    def __init__(self, broken: Breakage, lab: Lab, old: Setup, new: Setup) -> None:
        self._broken, self._lab, self._old, self._new = broken, lab, old, new

    def __iter__(self) -> Iterator[Remedy]:
        broken, message = self._broken, self._broken.failure.message
        if broken.place is None:
            return
        if broken.helper:
            yield from self._of_helper()
        elif broken.call and broken.call.api[0].startswith("sklearn"):
            yield from self._of_arguments(broken.call, broken.place)
        elif ATTRIBUTE.search(message):
            yield from self._of_attribute(broken.place)
        elif IMPORT.search(message):
            yield from self._of_import(broken.place)
        if not broken.name:
            yield from self._of_announced_defaults()

    def _named(self) -> list[str]:
        """Identifiers in the warning that could be the replacement."""
        words = re.findall(r"[A-Za-z_]\w*", self._broken.quote)
        return distinct((w for w in words if re.search(r"_|.[A-Z]", w)), [self._broken.name])

    def _anywhere(self, edit_at: Callable[[Place], Edit]) -> tuple[Edit, ...]:
        scenario, place = self._new.scenario, self._broken.place
        return applicable(scenario, [scenario.path, *([place.file] if place else [])], edit_at)

    def _of_helper(self) -> Iterator[Remedy]:
        helper, name = self._broken.helper, self._broken.name
        for other in self._named():
            renamed = self._anywhere(partial(SetArguments, subject=helper, rename={name: other}))
            yield Remedy(f"{other}= for {name}=", renamed, {}, (name,))

    def _of_arguments(self, call: Call, place: Place) -> Iterator[Remedy]:
        broken, name = self._broken, self._broken.name
        api = Api.of(self._lab, self._new, *call.api)
        edit = partial(SetArguments, place, call.subject, order=tuple(api.parameters))
        if _POSITIONAL.search(broken.failure.message):
            names = Api.of(self._lab, self._old, *call.api).parameters
            for kept in reversed(range(min(4, len(names)))):
                positional = ("",) * kept + tuple(names[kept:])
                yield Remedy(f"naming all but {kept} arguments", (edit(positional=positional),))
            return
        if not KEYWORD.search(broken.failure.message):
            # A new default may not go with what the user chose.
            was = next((c.in_effect for c in broken.worked.calls if c.name == call.name), {})
            changed = {
                other: was[other]
                for other in self._changed_defaults(call, broken.given)
                if other in was and was[other] != api.defaults[other]
                if is_literal(was[other]) and not is_placeholder(was[other])
            }
            for fix in distinct([*({key: item} for key, item in changed.items()), changed], [{}]):
                yield Remedy(spell_parameters(fix), (edit(values=fix),), fix, default_of=call)
        if not name:
            return
        is_gone = name not in api.parameters
        yield from self._renamings(api, edit) if is_gone else self._respellings(api, edit)
        yield Remedy(f"leaving out {name}", (edit(drop=(name,)),), {}, (name,))
        for fix in self._stand_ins(api):
            words = f"{spell_parameters(fix)} for {name}"
            yield Remedy(words, (edit(values=fix, drop=(name,)),), fix, (name,))
        names = [other for other in self._named() if other not in (call.subject, *api.parameters)]
        homes = (self._lab.ask(self._new, names=names) if names and is_gone else None) or {}
        for other in (other for other in homes if call.module in homes[other]):
            dropped = SetArguments(place, other, drop=(name,))
            renamed = (Rename(place, call.subject, other, passing=name), dropped)
            yield Remedy(f"{other} without {name}", renamed, {}, (name,))

    def _renamings(self, api: Api, edit: Callable[..., Edit]) -> Iterator[Remedy]:
        broken, name, scenario = self._broken, self._broken.name, self._new.scenario
        others = [other for other in api.parameters if other not in broken.given]
        told = [other for other in others if mentions(broken.quote, other)]
        for other in distinct(told + difflib.get_close_matches(name, others, 2)):
            fix = {other: broken.value} if is_literal(broken.value) else {}
            words, direct = f"{other}= for {name}=", (edit(rename={name: other}),)
            yield Remedy(words, direct, fix, (name,))
            if keys := self._anywhere(partial(RenameKey, old=name, new=other)):
                both = (*direct, *keys) if patched(scenario, direct) != scenario else keys
                yield Remedy(f"{words}, as a key too", both, fix, (name,), respells=name)

    def _respellings(self, api: Api, edit: Callable[..., Edit]) -> Iterator[Remedy]:
        name, value = self._broken.name, self._broken.value
        told = [v for v in literals(self._broken.quote) if v != name and v not in api.parameters]
        told += [word for word in self._named() if isinstance(value, str) and value in word]
        options = distinct(told + api.accepted(name), [value])[:_MOST_OPTIONS]
        for option in options:
            respelt = edit(values={name: option}, replacing={name: value})
            yield Remedy(f"{name}={option!r}", (respelt,), {name: option})
        # The value may stand elsewhere: in a dict of parameters, a grid, a loop's list.
        for option in options if isinstance(value, str) else ():
            if found := self._anywhere(partial(Respell, parameter=name, old=value, new=option)):
                yield Remedy(f"{option!r} for {value!r}", found, {name: option}, respells=value)

    def _stand_ins(self, api: Api) -> Iterator[dict[str, Any]]:
        """Other parameters that the warning names, with its values or else their own options."""
        quote, name = self._broken.quote, self._broken.name
        others = [other for other in api.parameters if other != name and mentions(quote, other)]
        for other, spelled in distinct(_ASSIGNMENT.findall(quote)):
            with contextlib.suppress(ValueError, SyntaxError):
                yield from [{other: ast.literal_eval(spelled)}] * (other in others)
        for other in (other for other in others if other not in self._broken.given):
            yield from ({other: option} for option in api.choices(other))

    def _changed_defaults(self, call: Call, given: Container[str]) -> list[str]:
        old, new = (Api.of(self._lab, side, *call.api).defaults for side in (self._old, self._new))
        return [name for name in new if name not in given and old.get(name) != new[name]]

    def _of_announced_defaults(self) -> Iterator[Remedy]:
        """A new default can reshape what a call gives, so that only later code trips over it."""
        calls = {call.name: call for call in self._broken.worked.calls}
        for warning in self._broken.worked.warnings:
            call = calls.get(warning.call or "")
            place = call and call.configured_at
            if not (call and place and warning.deprecation and call.api[0].startswith("sklearn")):
                continue
            api = Api.of(self._lab, self._new, *call.api)
            for name in self._changed_defaults(call, call.given):
                options = api.choices(name) if mentions(warning.message, name) else []
                for fix in ({name: each} for each in distinct(options, [api.defaults[name]])):
                    edit = SetArguments(place, call.subject, fix, order=tuple(api.parameters))
                    yield Remedy(spell_parameters(fix), (edit,), fix, default_of=call)

    def _of_attribute(self, place: Place) -> Iterator[Remedy]:
        owner = self._broken.subject.rpartition(".")[0]
        module = next((c.module for c in self._broken.worked.calls if c.subject == owner), "")
        members = Api.of(self._lab, self._new, module, owner).members if module else []
        for other in distinct(
            self._named() + difflib.get_close_matches(self._broken.name, members, 2)
        ):
            yield Remedy(
                f"{other} for {self._broken.name}", (Rename(place, self._broken.name, other),)
            )

    def _of_import(self, place: Place) -> Iterator[Remedy]:
        try:
            node = ast.parse(statement(self._new.scenario, place)).body[0]
        except (SyntaxError, IndexError):
            return
        if not isinstance(node, ast.ImportFrom) or not (node.module or "").startswith("sklearn"):
            return
        names = [alias.name for alias in node.names]
        names = [self._broken.name] if self._broken.name in names else names
        modules = re.findall(r"\b(\w+) module", self._broken.quote)
        homes = self._lab.ask(self._new, names=distinct([*names, *self._named(), *modules])) or {}
        if all(homes.get(name) for name in names):
            moves = tuple(MoveImport(place, name, homes[name][0], name) for name in names)
            yield Remedy(f"importing from {homes[names[0]][0]}", moves)
        if len(names) == 1:
            if names[0] in self._new.environment.packages:  # it was a copy of another package
                yield Remedy(f"import {names[0]}", (MoveImport(place, names[0], "", names[0]),))
            for other in (other for other in homes if other != names[0] and homes[other]):
                move = MoveImport(place, names[0], homes[other][0], other)
                yield Remedy(f"{homes[other][0]}.{other}", (move,), substitutes=(names[0], other))
