"""Write defaults into the code, wherever the model is built."""

import ast
import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from harness.explain.api import distinct, is_placeholder
from harness.explain.editing.changes import InCode, Rewrite
from harness.explain.editing.code import Code, Span, Statement, last_name
from harness.explain.editing.names import library
from harness.explain.editing.rewrites import SetArguments
from harness.explain.moves import Claim, Edit, SetDefault
from harness.explain.proof import spell
from harness.explain.propose.evidence import Evidence, Proposal
from harness.records import Call, Place


def written(
    evidence: Evidence, calls: Sequence[Call], defaults: Sequence[SetDefault], claim: Claim
) -> Iterator[Proposal]:
    """Yield edits that pass the defaults: to all these calls, to the first, or to all there are."""
    dotted, fix = defaults[0].dotted, {move.name: move.value for move in defaults}
    order = tuple(evidence.api(evidence.symptom.new, dotted).parameters)
    subject = calls[0].subject if calls[0].inherits == dotted else dotted.rpartition(".")[2]
    spelled = [s.place for s in evidence.statements if any(s.calls(subject))]
    own = list(dict.fromkeys(c.configured_at for c in calls if c.configured_at in spelled))
    passing = SetArguments(subject, fix, order=order)
    forms: list[tuple[Rewrite, Sequence[Place]]] = [
        (passing, places) for places in distinct(filter(None, [own, own[:1], spelled]))
    ]
    if calls[0].configured_at not in spelled:
        forms += _indirect(evidence, calls[0], subject, fix)
    is_guess = any(move.guessed for move in defaults)
    twins = InCode(passing, _unrun(evidence, subject, defaults))
    for rewrite, places in forms:
        where, change = replace(claim, places=tuple(places)), InCode(rewrite, {*places})
        yield [Edit(spell(defaults), [change, twins], where, is_guess, defaults=defaults)]


def _unrun(evidence: Evidence, subject: str, defaults: Sequence[SetDefault]) -> set[Place]:
    """Return the statements that call the same class or function, and did not run.

    A patch gives them the old default too. What the old release chose by looking at the data may
    not be what it would have chosen for them, so they do not get that.
    """
    dotted = defaults[0].dotted
    if not evidence.is_porting:
        return set()
    was = evidence.api(evidence.symptom.old, dotted).defaults
    for move in defaults:
        if move.name not in was or not (
            was[move.name] == move.value or is_placeholder(was[move.name])
        ):
            return set()
    ran = {call.configured_at for call in evidence.symptom.divergence.old.calls}
    library = dotted.partition(".")[0]
    return {
        statement.place
        for statement in evidence.statements
        for call in statement.calls(subject)
        if statement.place not in ran
        and statement.names.dotted(call.func).startswith(f"{library}.")
    }


def _indirect(
    evidence: Evidence, call: Call, subject: str, fix: Mapping[str, Any]
) -> Iterator[tuple[Rewrite, Sequence[Place]]]:
    """The class may be handed around, and be called under another name."""
    for statement in evidence.at(call.configured_at):
        for each in statement.calls():
            if isinstance(each.func, ast.Name) and not statement.names.dotted(each.func):
                is_its = evidence.callee(statement, each).endswith(f".{subject}")
                yield from [(SetArguments(each.func.id, fix), [statement.place])] if is_its else ()
    rewrite = functools.partial(_as_partial, subject, fix)
    if places := [each.place for each in evidence.statements if any(rewrite(each))]:
        yield rewrite, places


def _as_partial(subject: str, fix: Mapping[str, Any], statement: Statement) -> Iterator[Span]:
    code = statement.code
    keywords = ", ".join(f"{name}={code.spell(value)}" for name, value in fix.items())
    for node in statement.nodes:
        if last_name(node) != subject or not statement.names.dotted(node):
            continue
        holder = code.parents[node]
        is_value = node is not getattr(holder, "func", None)
        if is_value and not _needs_the_class(code, node):
            bound = f"{library('functools.partial')}({code.source(node)}, {keywords})"
            yield code.replace(node, bound)


def _needs_the_class(code: Code, node: ast.AST) -> bool:
    """Say whether the code uses a class as a type there, which a `partial` of it is not."""
    holder = code.parents[node]
    if isinstance(holder, ast.Attribute | ast.ClassDef | ast.Compare):
        return True
    if isinstance(holder, ast.Call):
        return last_name(holder.func) in ("isinstance", "issubclass")
    if node in (getattr(holder, "annotation", None), getattr(holder, "returns", None)):
        return True
    is_part = isinstance(holder, ast.Tuple | ast.List | ast.Set | ast.Subscript | ast.BinOp)
    return is_part and _needs_the_class(code, holder)
