"""The commands that stand first on a run's PATH, so that a shell line works on the stack.

Each is a small script that hands its name and arguments to `dispatch.run`.
"""

import contextlib
import os
import re
import shlex
import shutil
import sys
import threading
from typing import Dict

from ..children import VARIABLE
from ..descendants import START
from ..descendants.register import Register

PYTHON = re.compile(r"python(3(\.\d+)?)?")
MAKES = ("make", "gmake")
MANAGERS = (
    *("pip", "pip3", "virtualenv", "uv", "poetry", "pipenv", "pdm"),
    *("conda", "mamba", "micromamba"),
)
EARLIER = "earlier-script"  # runs one of those whose files the job's script reads
CHECKED_SHELL = "checked-shell"  # runs a recipe's line where no kernel holds programs back
# Boosters find OpenMP through this on macOS, which takes it away from any shell that it starts.
_LIBRARIES = "DYLD_FALLBACK_LIBRARY_PATH"
_PYTHONS = ("python", "python3", *(f"python3.{minor}" for minor in range(6, 16)))


def folder_of(register: Register) -> str:
    return os.path.join(register.folder, "bin")


def put_on_path(register: Register) -> str:
    """Put the tools' folder first on PATH, and return it. It need not exist yet."""
    folder = folder_of(register)
    others = [each for each in os.environ.get("PATH", "").split(os.pathsep) if each != folder]
    os.environ["PATH"] = os.pathsep.join([folder, *others])
    return folder


def write(folder: str, console_scripts: Dict[str, str], inherited: str) -> None:
    """Write the tools, unless that is done. They restore `inherited`, the probe's variable."""
    if os.path.isdir(folder):
        return
    draft = f"{folder}-{os.getpid()}-{threading.get_ident()}"
    os.makedirs(draft)
    _write_into(draft, console_scripts, inherited)
    with contextlib.suppress(OSError):  # another thread was first
        os.rename(draft, folder)


def _write_into(folder: str, console_scripts: Dict[str, str], inherited: str) -> None:
    # On Windows a batch file would lose quotes, and `python` is the stack's without one.
    names = [*(() if os.name == "nt" else _PYTHONS), *MANAGERS, "dvc", *console_scripts]
    for name in [*names, *filter(shutil.which, MAKES), CHECKED_SHELL]:
        if os.name == "nt":
            name, text = name + ".bat", f'@"{sys.executable}" "{START}" {name} %*\n'
        else:
            words = " ".join(map(shlex.quote, [sys.executable, START, name]))
            restore = f'[ "${VARIABLE}" ] || export {VARIABLE}={shlex.quote(inherited)}'
            if _LIBRARIES in os.environ:
                restore += f"\nexport {_LIBRARIES}={shlex.quote(os.environ[_LIBRARIES])}"
            text = f'#!/bin/sh\n{restore}\nexec {words} "$@"\n'
        with open(os.path.join(folder, name), "w", encoding="utf-8") as file:
            file.write(text)
        os.chmod(file.name, 0o755)
    with open(os.path.join(folder, "activate"), "w", encoding="utf-8") as file:
        file.write("deactivate() { :; }\n")


def stand_in_for_environment(path: str, root: str, tools: str) -> None:
    """Have `path/bin/python` and its `activate` lead to the stack, if it lies within `root`."""
    is_inside = os.path.realpath(path).startswith(os.path.join(root, ""))
    if os.name != "nt" and is_inside and not os.path.lexists(os.path.join(path, "bin")):
        os.makedirs(path, exist_ok=True)
        os.symlink(tools, os.path.join(path, "bin"))
