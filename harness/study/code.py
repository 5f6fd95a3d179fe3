"""Digests of a scenario's code, which are the same in every checkout of it."""

import ast
import hashlib
import warnings
from collections.abc import Iterable
from pathlib import Path

import msgspec

from harness.project import Pins, Project, read_source, script_needs
from harness.records import Run
from harness.running import Scenario


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:12]


def code_files(root: Path, script: str, pins: Pins | None) -> list[str]:
    """The script, and the project's modules that it imports."""
    needs = script_needs(read_source(root / script), Project(root), pins or Pins())
    inside = (file for file in needs.local_files if file.is_relative_to(root))
    return sorted({script, *(file.relative_to(root).as_posix() for file in inside)})


def files_of(scenario: Scenario) -> list[str]:
    """All of a scenario's code that can be told without running it."""
    files = set(scenario.files)
    is_program = not (scenario.shell or scenario.model)
    if is_program and (not scenario.is_suite or scenario.path.endswith(".py")):
        files.update(code_files(scenario.root, scenario.path, scenario.pins))
    return sorted(files)


def source_digests(root: Path, files: Iterable[str]) -> dict[str, str]:
    """Line endings and a notebook's saved output do not count. A missing file is left out."""
    return {
        file: digest([cell.code.splitlines() for cell in read_source(root / file).cells])
        for file in files
        if (root / file).is_file()
    }


def fingerprint(scenario: Scenario, run: Run) -> str:
    """What the scenario does, whatever its layout and comments, and whatever numbers come out.

    The calls are part of it because a configuration file can choose the model.
    """
    files = files_of(scenario)
    cells = [cell for file in files for cell in read_source(scenario.root / file).cells]
    calls = [(call.subject, call.method, call.given) for call in run.calls if not call.parent]
    ending = run.status, run.error and run.error.type
    return digest([_normal(cell.code) for cell in cells], scenario.arguments, calls, ending)


def _normal(code: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.unparse(ast.parse(code))
    except (SyntaxError, ValueError, RecursionError):  # written for a newer Python than the host's
        return code
