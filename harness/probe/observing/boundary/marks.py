"""Mark the user's code as it is compiled, to learn what it catches, skips and leaves unseeded.

A tracer would slow every call down. These marks cost nothing between them, and do nothing in a
process without the probe, to which a function may be sent by value.
"""

import ast
import sys
from typing import Any, List, Set, Tuple

Line = Tuple[str, int]  # a file's name as Python knows it, and a line in it

_GENERATORS = (
    *("default_rng", "RandomState", "Random", "SystemRandom", "seed", "SeedSequence"),
    *("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64"),
)
_UNSTEADY_SEEDS = ("time", "time_ns", "now", "getpid", "urandom")
_MARK = "__import__('sys').__dict__.get('_harness_mark', slice)({!r}, {!r}, {})"


def called_name(node: ast.AST) -> str:
    """Return the last name of the function that a call calls; of any other node, nothing."""
    function = getattr(node, "func", None)
    return str(getattr(function, "attr", getattr(function, "id", "")))


def own_nodes(statement: ast.AST) -> List[ast.AST]:
    """Return a statement's expressions, without the statements that it holds."""
    nodes = [statement]
    for node in nodes:
        children = ast.iter_child_nodes(node)
        nodes += [c for c in children if not isinstance(c, (ast.stmt, ast.ExceptHandler))]
    return nodes


def ready_from(statement: Any, handler: ast.ExceptHandler) -> int:
    """Return the first line of a `try` at which an error leaves nothing undone.

    That is any line if the handler gets a value or makes a call as the `try` does.
    """

    def aims(block: List[ast.stmt]) -> Set[str]:
        nodes: List[Any] = [node for each in block for node in ast.walk(each)]
        stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
        found = {
            *map(called_name, nodes),
            *(getattr(n, "id", getattr(n, "attr", "")) for n in stored),
        }
        found.update("return" for node in nodes if isinstance(node, ast.Return))
        return found - {"", "print", "str", "format", "info"}

    if aims(statement.body) & aims(handler.body):
        return 0
    return sys.maxsize if statement.orelse else int(statement.body[-1].lineno)


def add_marks(node: Any, filename: str, work: Set[Line], working: Set[str]) -> None:
    decorators = " ".join(map(ast.dump, getattr(node, "decorator_list", ())))
    if "jit" in decorators or "vectorize" in decorators:
        work.add((filename, node.lineno))  # whatever it holds is never seen to be done
        return  # it is compiled further, by something that does not know a mark
    for child in list(ast.iter_child_nodes(node)):
        if not isinstance(child, ast.expr):
            add_marks(child, filename, work, working)
    for field in ("body", "orelse", "finalbody"):
        block = getattr(node, field, None)
        if isinstance(block, list):
            block[:] = [
                each for held in block for each in _with_marks(held, filename, work, working)
            ]
    if isinstance(node, ast.ExceptHandler):
        parts = (part for statement in node.body for part in ast.walk(statement))
        imports = any(isinstance(part, (ast.Import, ast.ImportFrom)) for part in parts)
        node.body.insert(0, _mark("imports" if imports else "handles", filename, node))


def _with_marks(
    statement: ast.stmt, filename: str, work: Set[Line], working: Set[str]
) -> List[ast.stmt]:
    calls = [node for node in own_nodes(statement) if isinstance(node, ast.Call)]
    kinds = []
    if any(called_name(call) in working for call in calls):
        kinds.append("reached")
        work.add((filename, statement.lineno))
    if any(map(_is_unseeded, calls)):
        kinds.append("unseeded")
    return [*(_mark(kind, filename, statement) for kind in kinds), statement]


def _is_unseeded(call: ast.Call) -> bool:
    if called_name(call) not in _GENERATORS:
        return False
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    parts = [part for argument in arguments for part in ast.walk(argument)]
    is_none = all(getattr(argument, "value", argument) is None for argument in arguments)
    return is_none or any(called_name(part) in _UNSTEADY_SEEDS for part in parts)


def _mark(kind: str, filename: str, at: Any) -> ast.stmt:
    mark = ast.parse(_MARK.format(kind, filename, at.lineno)).body[0]
    for node in ast.walk(mark):
        ast.copy_location(node, at)
    return mark
