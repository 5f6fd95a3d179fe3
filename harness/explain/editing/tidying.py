"""Shorten what edits wrote. Edits that were made one at a time may read badly together."""

import ast
import functools
from collections.abc import Iterator

from harness.explain.editing.changes import InCode, Rewrite
from harness.explain.editing.code import Span, Statement, last_name
from harness.explain.editing.modules import moved_to_module
from harness.explain.editing.patterns import Pattern
from harness.explain.editing.program import statements_at
from harness.running import Scenario

_SHORTER = (
    Pattern("numpy.reshape(_x, (1, -1))[0]", "numpy.ravel(_x)"),
    Pattern("numpy.reshape(_x, (-1, 1))[:, 0]", "numpy.ravel(_x)"),
    Pattern(
        "numpy.vstack([_e.coef_ for _e in _m.estimators_])[_i]",
        "_m.estimators_[_i].coef_[0]",
        {"_i": r"\d+"},
    ),
    Pattern("_s.rename(_t[_c].name)", "_s.rename(_c)", {"_c": "'[^']*'"}),
)


def tidied(original: Scenario, scenario: Scenario) -> Scenario:
    """Return the scenario with its edits tidied. What the user wrote stays as it is."""
    paths = [
        p for p in scenario.edits if p.endswith((".py", ".ipynb")) and (scenario.root / p).exists()
    ]
    for rewrite in (_folded, *_SHORTER):
        scenario = InCode(functools.partial(_of_edits, original, rewrite), paths)(scenario)
    return moved_to_module(original, scenario)


def _of_edits(original: Scenario, rewrite: Rewrite, statement: Statement) -> Iterator[Span]:
    """Yield the spans of a rewrite, but none for text that the statement had before."""
    before = statements_at(original, statement.place)
    had = "\n".join(each.code.source(each.node) for each in before)
    for span in rewrite(statement) if before else ():
        if statement.code.text[span[0] : span[1]] not in had:
            yield span


def _folded(statement: Statement) -> Iterator[Span]:
    """Work out what consists of constants alone, as `"valid " + "auc"` does."""
    for node in statement.nodes:
        if not isinstance(node, ast.Constant) and (value := _value(node)) is not None:
            yield statement.code.replace(node, statement.code.spell(value))


def _value(node: ast.AST) -> object:
    """Return None unless it is a constant, two texts joined, or a number made of a comparison."""
    match node:
        case ast.Constant(value):
            return value
        case ast.BinOp(left, ast.Add(), right):
            first, second = _value(left), _value(right)
            return first + second if isinstance(first, str) and isinstance(second, str) else None
        case ast.Call(function, [ast.Compare(ast.Constant(a), [ast.Eq()], [ast.Constant(b)])], []):
            return float(a == b) if last_name(function) == "float" else None
    return None
