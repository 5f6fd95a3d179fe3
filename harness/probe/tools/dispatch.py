"""Carry out the tool that a process was started as."""

import json
import os
from typing import List

from .. import children
from ..descendants.child import read_job
from ..descendants.register import Register
from . import CHECKED_SHELL, EARLIER, MAKES, PYTHON, dvc, folder_of, make, managers, python


def run(name: str, arguments: List[str], adds_folder: bool) -> None:
    """Be the tool. `adds_folder` says whether Python would put a program's folder on its path."""
    settings = json.loads(os.environ[children.VARIABLE])["descendants"]
    job, register = read_job(settings), Register(settings["folder"])
    register.note_known()
    tools = folder_of(register)
    if PYTHON.fullmatch(name):
        python.run(settings, job, arguments, adds_folder, tools)
    elif name == EARLIER:
        python.run_earlier(settings, job, int(arguments[0]))
    elif name in job["console_scripts"]:
        python.run_console_script(settings, job, name, arguments)
    elif name in MAKES:
        make.run(name, arguments, tools)
    elif name == CHECKED_SHELL:
        make.run_line(arguments)
    elif name == "dvc":
        dvc.run(arguments, job)
    else:
        managers.run(name, arguments, job["root"], tools)
