"""Run a file, a module or a piece of code as `__main__`, the way that `python` does."""

import builtins
import importlib.util
import os
import pkgutil
import runpy
import sys
import types
from typing import Any, Dict, List, Union

from ..descendants.invocation import Invocation
from ..observing.boundary import program
from ..observing.capture.recorder import Recorder

_displaced_main = sys.modules["__main__"]  # the launcher, which must outlive its replacement


def new_main(arguments: List[str]) -> Dict[str, Any]:
    """Set `sys.argv`, and return the scope of an empty `__main__`."""
    sys.argv = arguments
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main)["__builtins__"] = builtins
    return vars(main)


def run(invocation: Invocation, recorder: Recorder, adds_folder: bool) -> None:
    """Run what a command line names. If it `adds_folder`, Python's usual one goes on the path."""
    _, kind, target, arguments = invocation
    scope = new_main(["-c" if kind == "code" else target, *arguments])
    if kind == "file" and (os.path.isdir(target) or pkgutil.get_importer(target) is not None):
        runpy.run_path(target, run_name="__main__")
        return
    if adds_folder:
        folders = {"file": os.path.dirname(os.path.realpath(target)), "module": os.getcwd()}
        sys.path.insert(0, folders.get(kind, ""))
    if kind == "file":
        run_file(os.path.abspath(target), scope)
    elif kind == "module":
        run_module(target, scope, recorder)
    else:
        file = "-c" if kind == "code" else "stdin"
        code = target if kind == "code" else sys.stdin.read()
        recorder.places.add_code(f"<python {file}>", code, file)
        _execute(code, f"<python {file}>", scope)


def run_file(path: str, scope: Dict[str, Any]) -> None:
    scope.update(__file__=path, __cached__=None)
    with open(path, "rb") as file:
        source = file.read()
    _execute(source, path, scope)


def run_module(name: str, scope: Dict[str, Any], recorder: Recorder) -> None:
    spec = importlib.util.find_spec(name)
    if spec is not None and spec.submodule_search_locations is not None:
        name += ".__main__"
        spec = importlib.util.find_spec(name)
    if spec is None:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    origin = spec.origin or ""
    if not (origin.endswith(".py") and recorder.places.holds(origin)):
        runpy.run_module(name, run_name="__main__", alter_sys=True)
        return
    sys.argv[0] = origin
    scope.update(__package__=spec.parent, __spec__=spec, __loader__=spec.loader)
    run_file(origin, scope)


def _execute(source: Union[str, bytes], filename: str, scope: Dict[str, Any]) -> None:
    tree = program.watched(source, filename)
    exec(compile(tree, filename, "exec", dont_inherit=True), scope)
