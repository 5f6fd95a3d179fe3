"""A notebook's cells, as IPython would run them once the host has translated their magics."""

import ast
import builtins
import inspect
import re
import shlex
import string
import sys
import traceback
import types
from typing import Any, Dict, List, Optional, Tuple

from ..descendants.naming import SharedPlaces
from ..imports import after_import
from ..observing.boundary import program
from ..observing.capture import failures, printing
from ..observing.capture.recorder import Recorder
from ..observing.steady.askers import StandIn
from .capturing import Captured
from .reloading import Reloader

# The comment with which the host marks code for `%timeit`, and the name that takes the timing.
_TIMED = re.compile(r"  # (%%?)timeit(?: -> (.+))?$")
_TOP_LEVEL_AWAIT = getattr(ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0)  # from Python 3.8
# `$name`, except between single quotes.
_DOLLAR = re.compile(r"\$(\$?[\w.]+)(?=(?:[^']*'[^']*')*[^']*$)")


def run_cells(path: str, job: Dict[str, Any], scope: Dict[str, Any], recorder: Recorder) -> None:
    notebook = Notebook(job["root"], scope)
    display = printing.Display(recorder)
    vars(builtins).update(display=display, get_ipython=_Shell, __notebook__=notebook)

    def display_of_ipython(caller: types.FrameType, real: Any, *args: Any, **kwargs: Any) -> Any:
        """With no shell, IPython would print a short text, or only the name of a class."""
        return (display if recorder.places.is_users(caller) else real)(*args, **kwargs)

    def get_ipython(caller: types.FrameType, real: Any) -> Any:
        """A module of the project may import it. A library must go on finding no shell."""
        return _Shell() if recorder.places.is_users(caller) else real()

    after_import("IPython", lambda module: StandIn.replace(module, "get_ipython", get_ipython))
    after_import("IPython.display", lambda m: StandIn.replace(m, "display", display_of_ipython))
    raised: List[Dict[str, Any]] = []
    if job["entry"] == "script":  # the host needs these even if the run ends in an error
        job["record"] = {"result": {"raised_in_cells": raised}}
    for number, source in job["cells"]:
        name = f"{path} [cell {number}]"
        recorder.places.add_code(name, source, job["path"], number)
        earlier = len(_programs_started(recorder))
        try:
            shown, line = notebook.run_cell(source, name)
        except Exception as error:
            place = recorder.places.at(name, _line_in_cell(error, name))
            failure = failures.describe(error, recorder)
            assert place is not None and failure is not None
            is_expected = number in job["raising_cells"] and not failure["missing_module"]
            if not is_expected:
                raised.append({"cell": number, "line": place[1], "error": failure})
            if not (is_expected or _may_go_on(job, raised[-1], error)):
                raise
            program.note_caught(error, place)
            programs = _programs_started(recorder)[earlier:]
            if programs and isinstance(recorder.places, SharedPlaces):
                recorder.places.register.note(passed=programs)
            continue
        if shown is not None:
            scope["_"] = shown
            printing.note_cell_output(recorder, shown, number, recorder.places.at(name, line))


def _programs_started(recorder: Recorder) -> List[str]:
    if not isinstance(recorder.places, SharedPlaces):
        return []
    return [entry["started"] for entry in recorder.places.register.entries("started")]


def _line_in_cell(error: Exception, name: str) -> int:
    lines = (
        line for f, line in traceback.walk_tb(error.__traceback__) if f.f_code.co_filename == name
    )
    return next(lines, getattr(error, "lineno", None) or 1)


def _may_go_on(job: Dict[str, Any], raised: Dict[str, Any], error: Exception) -> bool:
    """Whether the baseline, too, raised in this cell, and got no further in it."""
    missing = raised["error"]["missing_module"]
    for cell, line, module in job["failing_cells"]:
        if cell == raised["cell"]:
            return bool(raised["line"] >= line and missing in (None, module))
    return bool(job["tries_every_cell"] and not missing and not isinstance(error, SyntaxError))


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
        self._captures: List[Captured] = []
        self.reloader = Reloader(root)

    def run_cell(self, source: str, name: str = "<notebook>") -> Tuple[Any, int]:
        """Return the value that the cell shows, if any, and its line."""
        outer = len(self._captures)  # those of the cell that gave this one to `%run`
        self.reloader.before_cell()
        try:
            return self._run_cell(source, name)
        finally:
            while len(self._captures) > outer:
                self._captures.pop().end()
            self.reloader.after_cell()

    def capture(self, streams: List[str]) -> Captured:
        self._captures.append(Captured(streams))
        return self._captures[-1]

    def _run_cell(self, source: str, name: str) -> Tuple[Any, int]:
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
        text = "".join(line + "\n" for line in lines)
        for captured in self._captures:
            captured.add(text)
        if runs_python:
            shell.pass_through(text, 1)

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
