"""Propose other names for attributes and keys that are gone."""

import ast
import difflib
import re
from collections.abc import Iterator, Sequence

from harness.explain.api import distinct, identifiers, resembles
from harness.explain.editing.changes import InCode
from harness.explain.editing.code import Statement
from harness.explain.editing.keys import RenameKey
from harness.explain.editing.patterns import Pattern
from harness.explain.editing.rewrites import RenameAttribute
from harness.explain.moves import Claim, Edit
from harness.explain.propose import homes
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.raising import Raises
from harness.explain.symptoms import RecordedSymptom
from harness.explain.tracing import Members, TracedValue
from harness.records import Place

_MOST_NAMES = 4
_CHAIN = re.compile(r"\w+(?:\(\))?(?:\.\w+(?:\(\))?)+")


def for_error(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    if gone := homes.gone(evidence, symptom):
        yield from homes.relocations(evidence, symptom, gone)
    elif symptom.breakage.sort in ("attribute", "key"):
        for statement in evidence.at(symptom.failure.place):
            yield from _of_member(evidence, symptom, statement)


def _of_member(evidence: Evidence, symptom: Raises, statement: Statement) -> Iterator[Proposal]:
    """The new name is the one that is announced, reads alike, or holds the old one's value."""
    broken = symptom.breakage
    name, is_key = broken.name, broken.sort == "key"

    def edits(other: str, owner: str, is_guess: bool) -> Iterator[Proposal]:
        rewrite = RenameKey(name, other) if is_key else RenameAttribute(name, other)
        subject = f"{owner.rpartition('.')[2]}.{name}".lstrip(".")
        claim = Claim(subject, package=evidence.package(owner))
        # Anything may have an attribute with a plain name, so only a distinctive one is followed.
        scopes: list[Sequence[Place | str]] = [evidence.files, [statement.place]]
        for scope in scopes if "_" in name else scopes[1:]:
            yield [Edit(f"{other} for {name}", [InCode(rewrite, scope)], claim, is_guess)]

    model = next((c for c in broken.worked.calls if c.subject == broken.owner), None)
    hinted = evidence.recipes.keywords.get(name, [])
    if model:
        owner = f"{model.module}.{model.subject}"
        members = evidence.api(symptom.new, owner).members
        told = [word.rpartition(".")[2] for word in identifiers(broken.quote)]
        for other in distinct(w for w in (*hinted, *told) if w in members):
            yield from edits(other, owner, False)
    node = next((n for n in statement.nodes if _reads(n, name)), None)
    spot = evidence.trace.spot_of(node) if node else None
    if spot is None:
        return
    holder = spot[0], spot[1] + ".value"
    held, sight = evidence.trace.members.get(holder, Members()), evidence.trace.first(holder)
    present = held.keys if is_key else held.attributes
    owner = _owner(evidence, holder, sight)
    for other in (other for other in hinted if other in present):
        yield from edits(other, owner, False)
    old = evidence.old_trace.first(spot)
    same = [n for n, new in present.items() if old and new and old.size and old.has_value_of(new)]
    advice = homes.advice(evidence, symptom, f"{owner}.{name}")
    told = [word.rpartition(".")[2] for word in identifiers(advice)]
    sure = [*told, *(n for n in present if resembles(name, n) and len(n) > len(name))]
    sure += same if len(same) == 1 else []
    sure.sort(key=lambda other: other not in same)
    for chain in _CHAIN.findall(advice):  # as in "Use Series.dt.isocalendar().week instead"
        steps = chain.split(".")
        start = next((n for n, step in enumerate(steps) if step.rstrip("()") in present), None)
        if not is_key and start is not None and len(steps[start:]) > 1:
            yield from edits(".".join(steps[start:]).removesuffix("()"), owner, True)
    close = difflib.get_close_matches(name, present, 2)
    guesses = sorted(same, key=lambda other: not resembles(name, other)) + close
    for other in distinct(n for n in (*sure, *guesses) if n in present)[:_MOST_NAMES]:
        yield from edits(other, owner, other not in sure)
    if not is_key:
        yield from _as_function(evidence, statement, name, owner)
    if not is_key and not name.startswith("_"):
        yield from edits(f"_{name}", owner, True)  # it may have been made private


def _as_function(
    evidence: Evidence, statement: Statement, name: str, owner: str
) -> Iterator[Proposal]:
    """A method may live on as a function that takes the object first."""
    if not any(statement.calls(name)):
        return
    # What a model of the user's has lost, it had from scikit-learn's base classes.
    top = owner.partition(".")[0] if evidence.package(owner) else "sklearn"
    claim = Claim(name, package=evidence.package(top))
    for other, modules in evidence.homes(distinct([name, name.lstrip("_")]), top).items():
        for module in modules[:1]:
            pattern = Pattern(f"_x.{name}(...)", f"{module}.{other}(_x, ...)")
            change = InCode(pattern, [statement.place])
            yield [Edit(f"the function {other}", [change], claim, guessed=top != "sklearn")]


def _reads(node: ast.AST, name: str) -> bool:
    key = node.slice if isinstance(node, ast.Subscript) else None
    return name in (getattr(node, "attr", None), getattr(key, "value", None))


def _owner(evidence: Evidence, holder: tuple[object, str], sight: TracedValue | None) -> str:
    """Return the class that has the member. A plain dict belongs to the model that gave it."""
    place, path = holder
    seen = evidence.trace.sights.items()
    for where in (path, path + ".value", path + ".func.value"):
        found = next(
            (sights[0] for spot, sights in seen if spot == (place, where) and sights), None
        )
        if found and not found.type.startswith("builtins."):
            return found.type
    return "" if sight is None or sight.type.startswith("builtins.") else sight.type


def announced(evidence: Evidence, symptom: RecordedSymptom) -> Iterator[Proposal]:
    """Follow the old side's warnings about attributes, which code may look for with `hasattr`."""
    old, new = symptom.divergence.old, symptom.divergence.new
    repeated = {(warning.place, warning.message[:40]) for warning in new.warnings}
    for warning in old.warnings:
        if not warning.deprecation or (warning.place, warning.message[:40]) in repeated:
            continue
        read = {getattr(n, "attr", "") for s in evidence.at(warning.place) for n in s.nodes}
        words = identifiers(warning.message)
        name = next((word for word in words if word in read), "")
        owners = distinct(f"{c.module}.{c.subject}" for c in old.calls if name and c.method)
        for owner in owners[:_MOST_NAMES]:
            before, after = (api.members for api in evidence.apis(owner))
            if name not in before or name in after or warning.place is None:
                continue
            subject, quote = f"{owner.rpartition('.')[2]}.{name}", warning.message
            says = f"{subject} is gone, and the code goes on without it."
            package = evidence.package(owner)
            claim = Claim(subject, "api", package, says, (warning.place,), quote=quote)
            # A fitted attribute is no member of the class, so only the run can tell if it exists.
            for other in distinct((w for w in words if w in after or w.endswith("_")), [name]):
                change = InCode(RenameAttribute(name, other), evidence.files)
                yield [Edit(f"{other} for {name}", [change], claim)]
