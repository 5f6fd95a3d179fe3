"""`make`, which would take a stored model for an up-to-date one, and skip the training.

So everything is made anew, but for the up-to-date files that come of downloads and copies alone.
"""

import os
import re
import shutil
import subprocess
import sys
from typing import Dict, List, Set

from ..containment import programs
from ..descendants import replace_process
from . import CHECKED_SHELL

# The lines of GNU Make's `--debug=v`. Their indentation is the depth in the graph.
_TARGET = re.compile(r"( *)(Considering target file|Pruning file|Must remake target) [`'](.*)'\.")
_MADE = re.compile(r" *(Successfully remade|Failed to remake) target")
_PLANNING = "HARNESS_PLANNING_MAKE"
# Even a dry run carries out a line that holds `$(MAKE)` or starts with `+`. With this read first,
# no recipe has a shell that runs anything, while a `$(shell ...)` outside the recipes still works.
_RUN_NO_RECIPE = b"""
%: override SHELL := true
%: override .SHELLFLAGS := -c :
MAKEFILE_LIST :=
"""
_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
_NO_COMPUTING = re.compile(
    r"(\S*/)?(\.|:|#.*|\[|aws|az|bunzip2|cat|cd|chmod|conda|cp|curl|echo|gcloud|git|gsutil|gunzip"
    r"|gzip|kaggle|ln|mkdir|mv|pip3?|printf|rm|rsync|scp|source|tar|test|touch|true|unzip|wget"
    r"|virtualenv|dvc (pull|get|import)\S*|(uv|poetry) (sync|install|venv|pip)"
    r"|python[\d.]* -m (pip|venv))( .*)?"
)


def run(name: str, arguments: List[str], tools: str) -> None:
    """Become the real make."""
    if _PLANNING in os.environ:
        return  # a `$(shell make)` within a plan
    found = (shutil.which(name, path=each) for each in os.environ["PATH"].split(os.pathsep))
    real = next((path for path in found if path and not _is_in(path, tools)), None)
    if real is None:
        sys.exit(f"{name}: command not found")
    # The first word of MAKEFLAGS holds the switches of a make that started this one.
    flags = re.sub(r"^([A-Za-z]*)B|(?<!\S)-B(?!\S)", r"\1", os.environ.get("MAKEFLAGS", ""))

    makefiles = f"/dev/stdin {os.environ.get('MAKEFILES', '')}"
    variables = {"LC_ALL": "C", "MAKEFLAGS": flags, "MAKEFILES": makefiles, _PLANNING: "1"}
    if programs.are_held_back():
        if os.name == "nt":
            replace_process([name, *arguments], real)  # which is stopped, like any other program
        arguments = [*arguments, f"SHELL={CHECKED_SHELL}"]

    def plan(*options: str) -> _Plan:
        if os.name == "nt":
            return _Plan("")  # it has no /dev/stdin, so everything is made anew
        with programs.allowed():
            done = subprocess.run(
                [name, "--dry-run", "--debug=v", *options, *arguments, "-j1"],
                executable=real,
                input=_RUN_NO_RECIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={**os.environ, **variables},
            )
        return _Plan(os.fsdecode(done.stdout))

    usual, whole = plan(), plan("--always-make")
    kept = [
        f"--old-file={target}"
        for target in whole.recipes
        if target not in usual.recipes and not whole.computes(target)
    ]
    # In silence, or an edit to a recipe would be a change in what is printed.
    options = ["--always-make", "--silent", "--no-print-directory", *kept]
    with programs.allowed():
        replace_process([name, *options, *arguments, "-j1"], real)


def run_line(arguments: List[str]) -> None:
    """Become the shell for one line of a recipe, which is thereby checked like a script's own."""
    try:
        replace_process([shutil.which("bash") or "sh", *arguments])
    except PermissionError as error:
        sys.exit(error.strerror)


class _Plan:
    """What a dry run would make, and from what."""

    def __init__(self, output: str) -> None:
        self.recipes: Dict[str, str] = {}
        self._needs: Dict[str, Set[str]] = {}
        above: Dict[int, str] = {}  # the latest target at each indentation
        making = None
        for line in output.splitlines():
            match = _TARGET.fullmatch(line)
            if match and match[2] == "Must remake target":
                making = match[3]
                self.recipes.setdefault(making, "")
            elif match:
                depth, target = len(match[1]), match[3]
                above = {each: name for each, name in above.items() if each < depth}
                if above:
                    self._needs.setdefault(above[max(above)], set()).add(target)
                above[depth] = target
            elif _MADE.match(line):
                making = None
            elif making is not None:
                self.recipes[making] += line + "\n"

    def computes(self, target: str) -> bool:
        """Whether more than downloads and copies go into the target, at any remove."""
        reached = [target]
        for each in reached:
            reached += self._needs.get(each, set()).difference(reached)
        return any(_computes(self.recipes.get(each, "")) for each in reached)


def _is_in(path: str, folder: str) -> bool:
    return os.path.realpath(os.path.dirname(path)) == os.path.realpath(folder)


def _computes(recipe: str) -> bool:
    commands = (each.strip() for each in _SEPARATOR.split(recipe.replace("\\\n", " ")))
    is_plain = all(_NO_COMPUTING.fullmatch(each) for each in commands if each)
    return not is_plain or "`" in recipe or "$(" in recipe
