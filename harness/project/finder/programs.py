"""What a file's code says about running it."""

import ast
import os
import re
import warnings
from pathlib import Path

from harness.project.needs.scan import Scan
from harness.project.sources import Source

_MAIN_GUARD = re.compile(r"""^if\b.*__name__.*["']__main__["']""", re.MULTILINE)
# By the module that a program imports: the calls that wait for requests or clicks, and never end.
_SERVING = {
    **dict.fromkeys(("flask", "uvicorn", "bottle", "sanic", "dash"), ("run", "run_server")),
    **dict.fromkeys(("PyQt5", "PyQt6", "PySide2", "PySide6"), ("exec", "exec_")),
    "gradio": ("launch",),
    "tkinter": ("mainloop",),
    "waitress": ("serve",),
    "http": ("serve_forever",),
    "socketserver": ("serve_forever",),
}
_LONGEST_PATH = 300
_DEFINING = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def has_main_guard(source: Source) -> bool:
    return not source.is_notebook and bool(_MAIN_GUARD.search(source.cells[0].code))


def does_work(source: Source) -> bool:
    """Whether running it does more than define things."""
    if source.is_notebook or has_main_guard(source) or calls_at_top(source):
        return True
    # Importing a module may be all that it takes.
    return not any(isinstance(each, _DEFINING) for each in _statements(source) or ())


def calls_at_top(source: Source) -> bool:
    """Whether it calls anything outside its definitions. Code that cannot be read here may."""
    if (body := _statements(source)) is None:
        return True
    run = (node for each in body if not isinstance(each, _DEFINING) for node in ast.walk(each))
    return any(isinstance(node, ast.Call) for node in run)


def _statements(source: Source) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.cells[0].code).body
    except (SyntaxError, ValueError, RecursionError):
        return None


def is_server(own: Scan, imports: frozenset[str]) -> bool:
    """`own` is the scan of its own file, and `imports` are those of its modules too."""
    return any(not own.names.isdisjoint(_SERVING[name]) for name in imports & _SERVING.keys())


def working_folder(script: Path, root: Path, texts: set[str]) -> Path:
    """Return the folder, from the root down to the script's, in which most of its paths lead."""
    paths = [text for text in texts if len(text) < _LONGEST_PATH and re.search(r"\w[./]\w", text)]

    def fit(folder: Path) -> int:
        places = [Path(os.path.normpath(folder / text)) for text in paths if "\0" not in text]
        inside = [place for place in places if place.is_relative_to(root)]
        files = sum(map(os.path.exists, inside))
        # A file that it writes is not there yet, but its folder is.
        return files + sum(p.parent != folder and os.path.isdir(p.parent) for p in inside)

    return max((f for f in script.parents[::-1] if f.is_relative_to(root)), key=fit)
