"""Propose edits where no library call gives another value, and yet the code sees one."""

import ast
import functools
import re
from collections.abc import Iterator

from harness.explain.api import distinct, resembles
from harness.explain.editing.changes import InCode
from harness.explain.editing.code import Span, Statement, last_name
from harness.explain.editing.rewrites import RenameAttribute
from harness.explain.moves import Claim, Edit
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.symptoms import RecordedSymptom

_MOST_NAMES = 3
_DOCUMENTED_ATTRIBUTE = re.compile(r"^\s*(\w+_) ?:", re.MULTILINE)


def loop_variables(evidence: Evidence, symptom: RecordedSymptom) -> Iterator[Proposal]:
    """A loop may now be given a tuple of one item, where it was given the item."""
    old, new = symptom.trace(symptom.old), symptom.trace(symptom.new)
    for spot, (statement, node) in new.nodes.items():
        was, now = old.first(spot), new.first(spot)
        if not (isinstance(node, ast.Name) and was and now and was.size == now.size == 1):
            continue
        loop = _loop_of(evidence, statement, node.id)
        if loop is None or now.type_name != "tuple" or was.type_name == "tuple":
            continue
        source = new.first((loop.place, ".iter"))
        if source and (package := evidence.package(source.type)):
            says = f"A loop over {source.type_name} now gives {node.id} as a tuple of one item."
            claim = Claim(source.type_name, package=package, summary=says, places=(loop.place,))
            change = InCode(functools.partial(_unpacked, node.id), [loop.place])
            yield [Edit(f"unpacking ({node.id},)", [change], claim, is_neutral=False)]


def _loop_of(evidence: Evidence, statement: Statement, name: str) -> Statement | None:
    """Return the innermost loop around the statement that sets the variable."""
    loop = statement.code.ancestor(statement.node, ast.For)
    while loop and name not in map(last_name, ast.walk(loop.target)):
        loop = statement.code.ancestor(loop, ast.For)
    return next((each for each in evidence.statements if each.node is loop), None)


def _unpacked(name: str, statement: Statement) -> Iterator[Span]:
    for node in ast.walk(statement.node.target) if isinstance(statement.node, ast.For) else ():
        if isinstance(node, ast.Name) and node.id == name:
            yield statement.code.replace(node, f"({name},)")


def attribute_checks(evidence: Evidence, symptom: RecordedSymptom) -> Iterator[Proposal]:
    """`hasattr` and `getattr` raise no error for a name that is gone. They answer otherwise."""
    for lead in evidence.comparison.leads:
        call, (place, path) = lead.node, lead.spot
        if not isinstance(call, ast.Call) or last_name(call.func) not in ("hasattr", "getattr"):
            continue
        name = getattr(call.args[1], "value", None) if len(call.args) > 1 else None
        owner = evidence.trace.at_turn((place, f"{path}.args0"), lead.turn)
        if not (isinstance(name, str) and owner and (package := evidence.package(owner.type))):
            continue
        api = evidence.api(symptom.new, owner.type)
        present = [*api.members, *_DOCUMENTED_ATTRIBUTE.findall(api.doc)]
        if name in present:
            continue
        known = evidence.recipes.keywords.get(name, [])
        # What the check guards reads the attribute too.
        guarded = set(ast.walk(lead.statement.node))
        places = [each.place for each in evidence.statements if each.node in guarded]
        subject = f"{owner.type_name}.{name}"
        says = f"{subject} is gone, and the code goes on without it."
        claim = Claim(subject, package=package, summary=says, places=(place,))
        alike = (other for other in present if resembles(name, other))
        for other in distinct([*(n for n in known if n in present), *alike])[:_MOST_NAMES]:
            change = InCode(RenameAttribute(name, other), places)
            yield [Edit(f"{other} for {name}", [change], claim, guessed=other not in known)]
