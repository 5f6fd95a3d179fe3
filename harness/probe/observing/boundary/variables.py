"""Record the numbers, arrays and tables that a script leaves in its own variables.

A result may be read in an editor's pane, or come from a library whose calls are not recorded.
"""

import ast
import datetime
import linecache
import sys
from types import SimpleNamespace
from typing import Any, Dict, Iterator, List, Set, Tuple

from ... import names
from ...encoding import arrays
from ...encoding.leaves import leaves
from ...kinds import is_model, is_scalar
from ..capture import LARGE_VARIABLES, TOO_MANY_VARIABLES
from ..capture.recorder import Recorder
from .marks import Line, own_nodes
from .program import Program

_MOST_CELLS = 100000  # of one variable; of a larger one, some rows and each column's totals
_MOST_VARIABLES = 300
_LONGEST_TEXT = 200  # a longer one is a page or a report in the making
_DEEPEST = 3
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def record(program: Program, recorder: Recorder) -> None:
    scope = vars(sys.modules["__main__"])
    set_at, read_later = _uses(program)
    # A result that only one side has set must not pass for one that cannot be recorded.
    unset = [name for name in set_at if name not in scope and name not in read_later]
    scope = dict(scope, **dict.fromkeys(unset, "not set"))
    wanted = [name for name in set_at if name in scope and not name.startswith("_")]
    if len(wanted) > _MOST_VARIABLES:
        recorder.values.omit(TOO_MANY_VARIABLES)
    for name in wanted[-_MOST_VARIABLES:]:
        value, place = scope[name], recorder.places.at(*set_at[name])
        if type(value).__module__.startswith("statsmodels."):
            value = vars(getattr(value, "_results", value)).get("params", value)
        elif _holds_attributes(value, recorder):
            public = ((key, part) for key, part in vars(value).items() if key[:1] != "_")
            value = {key: part for key, part in sorted(public) if _is_plain(part, _DEEPEST)}
        if place is None or not _is_plain(value, _DEEPEST):
            continue
        # What follows the line in a label sets this process apart from the others.
        process = "".join(recorder.places.label(place).partition("~")[1:])
        owner = "" if place[0] == recorder.places.main else f"{place[0]}:"
        # A flag, a name or a count that steers the code may well be chosen by version.
        is_means = name in read_later or "version" in linecache.getline(*set_at[name]).lower()
        for path, part in _bounded(value, recorder):
            for leaf in leaves(part, fitted=False):
                if is_means and not _is_measured(leaf.value):
                    continue
                cells = leaf.value
                cells = recorder.library_texts.without(cells) if isinstance(cells, str) else cells
                recorder.values.put(
                    f"{names.VARIABLE}{owner}{name}{process}{path}{leaf.path}",
                    cells,
                    "fitted",
                    place,
                    is_intermediate=name in read_later,
                )


def _holds_attributes(value: Any, recorder: Recorder) -> bool:
    """Whether it is an object of the user's own, such as a dataclass. A model has its fit."""
    is_own = recorder.places.defines(type(value)) or type(value) is SimpleNamespace
    is_container = isinstance(value, (type, dict, list, tuple))
    return is_own and hasattr(value, "__dict__") and not (is_container or is_model(value))


def _uses(program: Program) -> Tuple[Dict[str, Line], Set[str]]:
    """Return where each variable is last set or changed, and those that are read after that."""
    set_at: Dict[str, Line] = {}
    read_later: Set[str] = set()
    in_functions: Set[str] = set()
    trees = program.trees(program.main_files)
    for file, statement in ((f, s) for f in trees for s in _statements(trees[f].body)):
        is_scope = isinstance(statement, _SCOPES)
        nodes = list(ast.walk(statement)) if is_scope else own_nodes(statement)
        read = {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is not ast.Store}
        (in_functions if is_scope else read_later).update(read)
        for name in () if is_scope else _changed(statement, nodes):
            set_at.pop(name, None)
            set_at[name] = file, statement.lineno
            # A loop reads in one turn what it set in the last.
            if not getattr(statement, "is_in_loop", False):
                read_later.discard(name)
    return set_at, read_later | in_functions


def _statements(block: List[Any], is_in_loop: bool = False) -> Iterator[Any]:
    for statement in block:
        statement.is_in_loop = is_in_loop
        yield statement
        if not isinstance(statement, _SCOPES):
            repeats = is_in_loop or isinstance(statement, (ast.For, ast.While))
            for holder in (statement, *getattr(statement, "handlers", ())):
                for field in ("body", "orelse", "finalbody"):
                    yield from _statements(getattr(holder, field, []), repeats)


def _changed(statement: Any, nodes: List[Any]) -> Iterator[str]:
    targets = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    inner = [n for each in nodes if type(each) is ast.comprehension for n in ast.walk(each.target)]
    targets = [node for node in targets if node not in inner]  # those end with their brackets
    call = statement.value if isinstance(statement, ast.Expr) else None
    if any(keyword.arg == "inplace" for keyword in getattr(call, "keywords", ())):
        targets.append(getattr(call, "func", None))
    for node in targets:
        while isinstance(node, (ast.Attribute, ast.Subscript)):
            node = node.value
        if isinstance(node, ast.Name):
            yield node.id


def _is_measured(cells: Any) -> bool:
    """Whether it is an array, or holds a number that is not whole by its type."""
    items = cells if isinstance(cells, list) else [cells]
    is_array = hasattr(cells, "shape") and not is_scalar(cells)
    return is_array or any("float" in type(item).__name__ for item in items[:100])


def _is_plain(value: Any, depth: int) -> bool:
    """Whether it holds only numbers, dates and short texts. Of many items, the first tell."""
    if value is None or is_scalar(value) or isinstance(value, datetime.date):
        return not isinstance(value, str) or len(value) <= _LONGEST_TEXT or depth < _DEEPEST
    if arrays.is_sparse(value):
        return True
    if arrays.is_pandas(value) and hasattr(value, "iloc"):
        items = value.iloc[:3].values.ravel().tolist()
    elif type(value).__name__ == "ndarray":
        items = value.flat[:3].tolist() if value.dtype.kind == "O" else []
    elif isinstance(value, (set, frozenset)) and len(value) <= _MOST_CELLS:
        items = list(value)[:100]
    elif isinstance(value, (list, tuple, dict)) and type(value).__name__ != "Bunch":
        items = list(value.values() if isinstance(value, dict) else value[:100])[:100]
    else:
        return type(value).__name__ in ("NAType", "NaTType")
    return depth > 0 and all(_is_plain(item, depth - 1) for item in items)


def _bounded(value: Any, recorder: Recorder) -> Iterator[Tuple[str, Any]]:
    """Yield the value, or if it is large, parts of it that a change is unlikely to miss."""
    cells = _cells(value)
    if cells <= _MOST_CELLS:
        yield "", value
        return
    recorder.values.omit(LARGE_VARIABLES)
    step = -(-cells // _MOST_CELLS)
    if isinstance(value, dict):
        value = list(value.values())
    if arrays.is_sparse(value):
        value = value.tocsr().data
    if isinstance(value, (list, tuple)):
        items = value[:: max(step, len(value) // 16)] if _cells(value[0]) > 1 else [value[::step]]
        for index, item in enumerate(items):
            yield from ((f"/{index}{path}", part) for path, part in _bounded(item, recorder))
    elif arrays.is_pandas(value):
        yield "", value.iloc[::step]
        table = value if value.ndim == 2 else value.to_frame()
        yield "/missing", table.isnull().values.sum(axis=0)
        yield "/totals", table.select_dtypes(["number", "bool"], ["timedelta"]).sum().values
    else:
        yield "", value.flat[:: step | 1]
        if value.dtype.kind in "biuf":
            yield "/totals", [arrays.sketch(value)[0], float((value != value).sum())]


def _cells(value: Any) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)):
        first = value[:100]
        return sum(map(_cells, first)) * len(value) // max(len(first), 1)
    return int(getattr(value, "size", 1))
