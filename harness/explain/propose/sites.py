"""Find the call whose arguments an error is about, and the places that may hold them."""

import ast
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from harness.explain.api import mentions
from harness.explain.breakage import UNKNOWN
from harness.explain.editing import configuration
from harness.explain.editing.arguments import CallChange
from harness.explain.editing.changes import Change, InCode, Rewrite, one_by_one
from harness.explain.editing.code import Span, Statement, last_name
from harness.explain.editing.keys import DropKey, RenameKey
from harness.explain.editing.program import read_file
from harness.explain.editing.rewrites import SetArguments
from harness.explain.moves import Claim, Edit
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.raising import Raises
from harness.records import Call, Place
from harness.running import Scenario

_MOST_FILES = 4


@dataclass(frozen=True)
class Site:
    """The call that was given what the error is about."""

    subject: str
    dotted: str
    place: Place
    name: str  # of the parameter; empty if the error names none
    value: Any
    passed: Sequence[str]
    is_imported: bool  # so that its name means the same all over the code


def sites_of(evidence: Evidence, symptom: Raises) -> Iterator[Site]:
    broken, model = symptom.breakage, symptom.breakage.call
    if model and broken.place and broken.sort != "other":
        dotted = ".".join(model.api)
        name = broken.name or (_unknown(evidence, model) if broken.sort == "keyword" else "")
        yield Site(model.subject, dotted, broken.place, name, broken.value, [*broken.given], True)
        if model.place is None or not model.method or broken.sort == "value":
            return
    for statement in evidence.at(symptom.failure.place):
        for call in statement.calls():
            passed = {each.arg: each.value for each in call.keywords if each.arg}
            named = [name for name in passed if name == broken.name]
            if broken.sort == "other":
                named = [n for n, v in passed.items() if _is_named_in(broken.message, n, v)]
            is_named = broken.function in (*statement.called(call), last_name(call.func))
            if not named and not (broken.function and is_named):
                continue
            name = named[0] if named else broken.name
            value = getattr(passed.get(name), "value", UNKNOWN)
            dotted, called = evidence.callee(statement, call), last_name(call.func)
            yield Site(
                dotted.rpartition(".")[2] if called == "__init__" else called,
                dotted,
                statement.place,
                name,
                UNKNOWN if isinstance(value, ast.AST) else value,
                [*passed],
                bool(statement.names.dotted(call.func)),
            )


def _unknown(evidence: Evidence, call: Call) -> str:
    """Return a keyword that is no longer taken, where the error names only the one it misses."""
    taken = evidence.api(evidence.symptom.new, ".".join(call.api)).parameters
    written = (each for s in evidence.at(call.configured_at) for each in s.calls(call.subject))
    keywords = (keyword.arg for each in written for keyword in each.keywords if keyword.arg)
    return next((name for name in keywords if name not in taken), "")


def _is_named_in(message: str, name: str, value: ast.expr) -> bool:
    word = value.value if isinstance(value, ast.Constant) else None
    is_quoted = isinstance(word, str) and f"'{word}'" in message
    return is_quoted or mentions(message.lower(), name.lower())


class Arguments:
    """What the proposers for one site share: its two signatures, and where to edit."""

    def __init__(self, evidence: Evidence, symptom: Raises, site: Site) -> None:
        self.evidence, self.site, self.broken = evidence, site, symptom.breakage
        self.symptom = symptom
        self.old, self.new = evidence.apis(site.dotted)
        self.call = functools.partial(SetArguments, site.subject, order=(*self.new.parameters,))

    def claim(self, fix: dict[str, Any], drop: Sequence[str] = ()) -> Claim:
        site = self.site
        subject = ".".join(filter(None, [site.subject, drop[0] if drop else site.name]))
        package = self.evidence.package(site.dotted)
        return Claim(subject, package=package, places=(site.place,), fix=fix, drop=(*drop,))

    def edits(
        self,
        words: str,
        direct: Rewrite,
        fix: dict[str, Any],
        drop: Sequence[str] = (),
        as_data: tuple[Rewrite, Callable[[str], str]] | None = None,
        guessed: bool = False,
        is_local: bool = False,
    ) -> Iterator[list[Edit]]:
        """Yield the edit for each place that may hold the parameter: calls, dicts, then files.

        A key may mean something else in another dict or section. So each entry is a move of its
        own, and the proof keeps only those that are needed.
        """
        site, files = self.site, self.evidence.files
        edit = Edit(words, [], self.claim(fix, drop), guessed)
        calls = InCode(direct, files if site.is_imported and not is_local else [site.place])
        forms: list[list[Change]] = [[calls], [InCode(direct, [site.place])]]
        readers: list[Change] = []
        if as_data:
            (rewrite, in_text), name = as_data, drop[0] if drop else site.name
            if isinstance(rewrite, RenameKey):
                readers = [functools.partial(_rename_readers, rewrite, files)]
                rewrite = replace(rewrite, with_readers=False)
            data = one_by_one(rewrite, self.evidence.statements)
            forms.insert(0 if readers else 2, [calls, *data])
            scenario = self.symptom.new.scenario
            for path in configuration.files_with_key(scenario, name)[:_MOST_FILES]:
                forms.append(
                    [calls, *data, *configuration.one_by_one(scenario, path, name, in_text)]
                )
        for changes in forms:
            yield [replace(edit, changes=[change, *readers]) for change in changes]

    def dropped(self, name: str, is_local: bool = False) -> Iterator[Proposal]:
        kept = InCode(functools.partial(_kept_by_subclass, name), self.evidence.files)
        yield [Edit(f"keeping {name} from the base class", [kept], self.claim({}, [name]))]
        words, as_data = f"leaving out {name}", (DropKey(name), configuration.drop_key(name))
        for edits in self.edits(
            words, self.call(drop=(name,)), {}, [name], as_data, False, is_local
        ):
            yield [replace(edit, is_omission=True) for edit in edits]


def _rename_readers(rename: RenameKey, files: Sequence[str], scenario: Scenario) -> Scenario:
    """Follow a key to where it is read, once no dict or file has it under its old name."""
    writers = replace(rename, with_readers=False)
    statements = (each for path in files for each in read_file(scenario, path).statements)
    if one_by_one(writers, statements) or configuration.files_with_key(scenario, rename.old):
        return scenario
    return InCode(rename, files)(scenario)


def _kept_by_subclass(name: str, statement: Statement) -> Iterator[Span]:
    """A model must store each of its parameters, which its base class no longer does for it."""
    code, call = statement.code, getattr(statement.node, "value", None)
    if not isinstance(call, ast.Call) or last_name(call.func) != "__init__":
        return
    indent = code.indent_at(code.span(call)[0])
    for value in (each.value for each in call.keywords if each.arg == name):
        if isinstance(value, ast.Name) and indent is not None:
            rest = CallChange(drop=[name]).apply(code.source(call))
            yield code.replace(call, f"{rest}{code.newline}{indent}self.{name} = {value.id}")
