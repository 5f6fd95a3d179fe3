"""Run the user's code: a script or a module as Python would, a notebook, or a shell line."""

import os
import subprocess
import sys
from typing import Any, Dict

from ..descendants import START
from ..observing.capture.recorder import Recorder
from ..tools import EARLIER
from . import command, programs
from .notebook import run_cells


def run_earlier(job: Dict[str, Any]) -> None:
    """Run the programs whose files the job reads."""
    for index, earlier in enumerate(job["before"]):
        if subprocess.call([sys.executable, START, EARLIER, str(index)]):
            raise ChildProcessError(f"{earlier['shell'] or earlier['path']} failed before it")


def run(job: Dict[str, Any], recorder: Recorder) -> None:
    run_earlier(job)
    if job["shell"]:
        command.run(job["shell"], recorder)
        return
    path = os.path.join(job["root"], *job["path"].split("/"))
    scope = programs.new_main([os.path.relpath(path), *job["arguments"]])
    if job["module"]:
        sys.path.insert(0, _top_folder(path, job["module"]))
        programs.run_module(job["module"], scope, recorder)
        return
    sys.path.insert(0, os.path.dirname(path))
    if job["cells"] is None:
        programs.run_file(path, scope)
    else:
        run_cells(path, job, scope, recorder)


def _top_folder(path: str, module: str) -> str:
    """Return the folder from which the file at `path` is imported as the module."""
    for _ in module.split("."):
        path = os.path.dirname(path)
    return path
