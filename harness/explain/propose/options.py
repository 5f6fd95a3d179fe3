"""Propose one more argument for a call of the user's: an old default, or one that is advised."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from harness.explain.api import assignments, distinct, is_literal, is_placeholder, mentions
from harness.explain.editing.arguments import CallChange
from harness.explain.editing.changes import InCode
from harness.explain.editing.code import Span, Statement
from harness.explain.feeding import feeding
from harness.explain.moves import Claim, Edit
from harness.explain.propose.candidates import NO_EFFECT
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.raising import Raises
from harness.explain.tracing import Spot, Trace

_MOST_OPTIONS = 6
_MOST_HOLDERS = 3
_TYPE_ADVISED = re.compile(r"\b(dtype) ?= ?(object|float|int|str|bool)\b")


def for_error(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    if symptom.breakage.sort not in ("other", "value") or not (spot := symptom.operation):
        return
    edits = [*of_call(evidence, evidence.trace, spot, symptom.breakage.message)]
    yield from ([edit] for edit in edits[:_MOST_OPTIONS])


def of_call(evidence: Evidence, trace: Trace, spot: Spot, error: str = "") -> Iterator[Edit]:
    """Yield edits of the call at `spot`, and then of those that made what it works on."""
    yield from _edits(evidence, trace, spot, error, is_own=True)
    for holder in _holders(evidence, trace, spot)[:_MOST_HOLDERS]:
        yield from _edits(evidence, trace, holder, error, is_own=False)


def _holders(evidence: Evidence, trace: Trace, spot: Spot) -> list[Spot]:
    """Return the calls, the nearest first, whose results hold options and show no values.

    A grouping is one: its options show only in what is computed from it.
    """
    place, path = spot
    relevant, found = feeding(evidence.statements, [place]), []
    for other, sights in trace.sights.items():
        is_before = other[1].startswith(path + ".") if other[0] == place else other[0] in relevant
        is_opaque = sights and not sights[0].size and sights[0].shape is None
        if is_before and is_opaque and isinstance(trace.nodes[other][1], ast.Call):
            found += [] if sights[0].type.startswith(("builtins.", "sklearn.")) else [other]
    return found[::-1]


def _edits(
    evidence: Evidence, trace: Trace, spot: Spot, error: str, is_own: bool
) -> Iterator[Edit]:
    call, dotted = trace.nodes[spot][1], trace.callee(spot)
    package = evidence.package(dotted)
    if not isinstance(call, ast.Call) or not package or dotted.startswith("sklearn."):
        return
    parts = dotted.split(".")
    subject = ".".join(parts[-2:] if parts[-2][0].isupper() else parts[-1:])
    for name, text in _arguments(evidence, trace, spot, error, is_own):
        fix = {} if text.isidentifier() and text.islower() else {name: ast.literal_eval(text)}
        told = f"{subject} no longer acts as with {name}={text}, unless that is given."
        claim = Claim(f"{subject}.{name}", "api", package, told, (spot[0],), fix)
        change = InCode(_Pass(ast.dump(call.func), name, text), [spot[0]])
        yield Edit(f"{subject}({name}={text})", [change], claim, is_neutral=bool(error))


def _arguments(
    evidence: Evidence, trace: Trace, spot: Spot, error: str, is_own: bool
) -> list[tuple[str, str]]:
    """Return names with their values as code: the old type, what is advised, and what changed."""
    symptom, call = evidence.symptom, trace.nodes[spot][1]
    assert isinstance(call, ast.Call)
    old = evidence.api(symptom.old, evidence.old_trace.callee(spot) or trace.callee(spot))
    new = evidence.api(symptom.new, trace.callee(spot))
    passed = {each.arg for each in call.keywords} | {*new.parameters[: len(call.args)], *NO_EFFECT}
    free = [name for name in new.defaults if name not in passed]
    runs = symptom.divergence.old, symptom.divergence.new
    told = " ".join([*(w.message for r in runs for w in r.warnings if w.place == spot[0]), error])
    found: list[tuple[str, object]] = []
    before, now = evidence.old_trace.first(spot), trace.first(spot)
    if "dtype" in free and before and is_own:
        found += [("dtype", t) for t in before.dtypes if t not in (now.dtypes if now else ())]
    found += [(name, value) for name, value in assignments(told) if name in free]
    changed = [n for n in free if n in old.defaults and old.defaults[n] != new.defaults[n]]
    found += [(name, old.defaults[name]) for name in changed if old.defaults[name] is not None]
    added = [name for name in free if is_own and old.parameters and name not in old.parameters]
    # A default may keep its spelling and change its meaning, which the docstring then notes.
    noted = [n for n in free if is_own and "versionchanged" in new.paragraph(n)]
    noted = [name for name in noted if new.paragraph(name) != old.paragraph(name)]
    for name in distinct([*(n for n in free if mentions(told, n)), *changed, *added, *noted]):
        found += [(name, each) for each in distinct(new.choices(name), [new.defaults[name]])[:2]]
    found += [(name, None) for name in changed if old.defaults[name] is None]
    spelled = [
        (name, repr(value))
        for name, value in found
        if is_literal(value) and not is_placeholder(value) and value != new.defaults[name]
    ]
    types = [pair for pair in _TYPE_ADVISED.findall(told) if is_own and pair[0] not in passed]
    return distinct([*types, *spelled])


@dataclass(frozen=True)
class _Pass:
    """Pass a keyword to the calls of one function."""

    function: str  # the dump of its syntax tree
    name: str
    value: str

    def __call__(self, statement: Statement) -> Iterator[Span]:
        code = statement.code
        for call in statement.calls():
            is_passed = any(each.arg == self.name for each in call.keywords)
            if ast.dump(call.func) == self.function and not is_passed:
                change = CallChange(values={self.name: code.quoted(self.value)}, quote=code.quote)
                yield code.replace(call, change.apply(code.source(call)))
