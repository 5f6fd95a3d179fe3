"""A notebook's cells, as IPython would run them once the host has translated their magics."""

import ast
import builtins
import inspect
import re
import shlex
import string
import sys
import types
from typing import Any, Dict, List, Optional, Tuple

from ..boundary import program
from ..capture import printing
from ..capture.recorder import Recorder

# The comment with which the host marks code for `%timeit`, and the name that takes the timing.
_TIMED = re.compile(r"  # (%%?)timeit(?: -> (.+))?$")
_TOP_LEVEL_AWAIT = getattr(ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0)  # from Python 3.8
# `$name`, except between single quotes.
_DOLLAR = re.compile(r"\$(\$?[\w.]+)(?=(?:[^']*'[^']*')*[^']*$)")


def run_cells(path: str, job: Dict[str, Any], scope: Dict[str, Any], recorder: Recorder) -> None:
    notebook = Notebook(job["root"], scope)
    vars(builtins).update(
        display=printing.Display(recorder), get_ipython=_Shell, __notebook__=notebook
    )
    for number, source in job["cells"]:
        name = f"{path} [cell {number}]"
        recorder.places.add_code(name, source, job["path"], number)
        shown, line = notebook.run_cell(source, name)
        if shown is not None:
            scope["_"] = shown
            printing.note_cell_output(recorder, shown, number, recorder.places.at(name, line))


class Notebook:
    """What the translated code reaches as `__notebook__`."""

    # Nothing is timed. A constant keeps the clock out of the results.
    timing = types.SimpleNamespace(
        average=1.0,
        best=1.0,
        worst=1.0,
        stdev=0.0,
        loops=1,
        repeat=1,
        timings=[1.0],
        all_runs=[1.0],
    )

    def __init__(self, root: str, scope: Dict[str, Any]) -> None:
        self._root = root
        self._scope = scope
        self._loop: Any = None

    def run_cell(self, source: str, name: str = "<notebook>") -> Tuple[Any, int]:
        """Return the value that the cell shows, if any, and its line."""
        tree = program.watched(source, name)
        _confine_timed(tree, source.split("\n"))
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr) or source.rstrip().endswith(";"):
            self._evaluate(tree, name, "exec")
            return None, 0
        tree.body.pop()
        self._evaluate(tree, name, "exec")
        return self._evaluate(ast.Expression(last.value), name, "eval"), last.lineno

    def reset(self) -> None:
        for name in [name for name in self._scope if not name.startswith("__")]:
            del self._scope[name]

    def expand(self, text: str) -> str:
        """Fill in `$name` and `{expression}`, or return `text` as it is if one of them fails."""
        return self._expand(text, sys._getframe(1))

    def words(self, text: str) -> List[str]:
        return shlex.split(self._expand(text, sys._getframe(1)).replace("\\", "\\\\"))

    def shell(self, command: str, changers: List[str], runs_python: bool) -> None:
        """Of what commands print, only that of Python programs is a result."""
        from . import shell

        lines = self.output(command, changers, runs_python)
        if runs_python:
            shell.pass_through("".join(line + "\n" for line in lines), 1)

    def output(self, command: str, changers: List[str], runs_python: bool) -> List[str]:
        from . import shell

        shell.refuse_changes_outside(command, changers, self._root)
        return shell.Lines(shell.run(command, runs_python).splitlines())

    def _expand(self, text: str, frame: types.FrameType) -> str:
        names = dict(self._scope, **frame.f_locals)

        def variable(match: Any) -> str:
            name = match.group(1)
            return str(name if name.startswith("$") else eval(name, names))

        try:
            parts = []
            for literal, field, after_colon, _ in string.Formatter().parse(text):
                parts.append(_DOLLAR.sub(variable, literal))
                if field is not None:  # a colon is a slice's, not a format's
                    expression = f"{field}:{after_colon}" if after_colon else field
                    parts.append(str(eval(expression, names)))
        except Exception:
            return text
        return "".join(parts)

    def _evaluate(self, tree: Any, name: str, mode: str) -> Any:
        code = compile(tree, name, mode, flags=_TOP_LEVEL_AWAIT, dont_inherit=True)
        value = eval(code, self._scope)
        if not code.co_flags & inspect.CO_COROUTINE:
            return value
        import asyncio

        self._loop = self._loop or asyncio.new_event_loop()
        return self._loop.run_until_complete(value)


def _confine_timed(tree: ast.AST, lines: List[str]) -> None:
    """Put timed code into a function, as IPython does, so that its variables are its own."""
    for number, line in enumerate(lines, 1):
        mark = _TIMED.search(line)
        if mark is None:
            continue
        last = len(lines) if mark.group(1) == "%%" else number
        # The outermost block comes first.
        blocks = (
            getattr(node, name, None)
            for node in ast.walk(tree)
            for name in ("body", "orelse", "finalbody")
        )
        for block in (block for block in blocks if isinstance(block, list)):
            inside = [i for i, statement in enumerate(block) if number <= statement.lineno <= last]
            if inside:
                timed = slice(inside[0], inside[-1] + 1)
                block[timed] = _as_function(block[timed], mark.group(2))
                break


def _as_function(statements: List[ast.stmt], target: Optional[str]) -> List[ast.stmt]:
    assignment = f"{target} = __notebook__.timing" if target else ""
    wrapper: Any = ast.parse(f"def __timed__(): pass\n__timed__()\ndel __timed__\n{assignment}")
    for node in ast.walk(wrapper):
        ast.copy_location(node, statements[0])
    wrapper.body[0].body = statements
    return list(wrapper.body)


class _Shell:
    """Stands in for IPython where a notebook calls it by name; every request does nothing."""

    def __getattr__(self, name: str) -> Any:
        return lambda *args, **kwargs: None
