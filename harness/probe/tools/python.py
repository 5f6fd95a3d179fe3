"""`python`, and the other ways in which a run starts a Python program of the project's."""

import importlib
import os
import sys
from typing import Any, List

from ..containment import transcript
from ..descendants import START, Settings, replace_process
from ..descendants.child import Job, capture
from ..descendants.invocation import Invocation, parse
from ..entries import programs, script
from ..observing.capture.recorder import Recorder
from . import managers


def run(settings: Settings, job: Job, arguments: List[str], adds_folder: bool, tools: str) -> None:
    """Do what `python` does with these arguments."""
    invocation = parse(arguments)
    if invocation.kind == "other" or invocation.is_worker:
        replace_process([sys.executable, *arguments])
    elif invocation.flags:
        replace_process([sys.executable, *invocation.flags, START, "python", *invocation.rest])
    elif invocation.kind == "module" and invocation.target in managers.MODULES:
        managers.run(invocation.target, list(invocation.arguments), job["root"], tools)
    else:

        def start(job: Job, recorder: Recorder) -> None:
            programs.run(invocation, recorder, adds_folder)

        capture(settings, job, _short_name(invocation), invocation.arguments, start)


def run_console_script(settings: Settings, job: Job, name: str, arguments: List[str]) -> None:
    """Do what the launcher does that an installer would have written for the project."""
    module, _, attributes = job["console_scripts"][name].partition(":")

    def start(job: Job, recorder: Recorder) -> None:
        programs.new_main([name, *arguments])
        function: Any = importlib.import_module(module)
        for attribute in attributes.split("."):
            function = getattr(function, attribute)
        sys.exit(function())

    capture(settings, job, name, arguments, start)


def run_earlier(settings: Settings, job: Job, index: int) -> None:
    """Run a script, a notebook or a command that has to come before the job's own."""
    earlier: Job = {**job, **job["before"][index], "before": []}
    earlier["search_paths"] = [os.path.join(job["root"], path) for path in earlier["search_paths"]]
    os.chdir(os.path.join(job["root"], earlier["folder"]))
    os.environ[transcript.SCRIPT] = transcript.script_of(earlier)
    name = _short_name(Invocation([], "file", earlier["path"]))
    capture(settings, earlier, "sh" if earlier["shell"] else name, (), script.run)


def _short_name(invocation: Invocation) -> str:
    if invocation.kind == "file":
        return os.path.basename(os.path.abspath(invocation.target)).partition(".")[0]
    if invocation.kind == "module":
        return invocation.target.rpartition(".")[2]
    return "-c" if invocation.kind == "code" else "stdin"
