"""The parts of a result that a statement unpacks and then ignores: `fpr, tpr, _ = ...`."""

import ast
import functools
import linecache
from types import FrameType
from typing import Dict, List, Tuple


def unused_parts(frame: FrameType, function: str) -> List[int]:
    """Their positions in what `function` returns to `frame`."""
    # A module's other variables may be read by whatever imports it, and a cell's by later cells.
    file = frame.f_code.co_filename
    is_closed = frame.f_code.co_name != "<module>" or frame.f_globals.get("__name__") == "__main__"
    unused = _unused(file).get((frame.f_lineno, function), {})
    return [at for at, name in unused.items() if name == "_" or (is_closed and file[-3:] == ".py")]


@functools.lru_cache(maxsize=None)
def _unused(file: str) -> Dict[Tuple[int, str], Dict[int, str]]:
    nodes = list(ast.walk(ast.parse("".join(linecache.getlines(file)))))
    read = {n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Store)}
    found = {}
    for node in nodes:
        if not (isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)):
            continue
        names = [getattr(target, "id", "") for target in getattr(node.targets[0], "elts", ())]
        # A script that reads none of them computes them for their own sake.
        if len(node.targets) == 1 and all(names) and read.intersection(names):
            function = getattr(node.value.func, "id", getattr(node.value.func, "attr", ""))
            unread = {at: name for at, name in enumerate(names) if name not in read}
            for part in ast.walk(node):
                found[getattr(part, "lineno", node.lineno), function] = unread
    return found
