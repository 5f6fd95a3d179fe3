"""The job that the probe reads."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import astuple

from harness.project import read_source
from harness.project.commands import read_stages
from harness.running.intervention import Intervention
from harness.running.scenario import Scenario

# An experiment keeps a scenario's fields while another entry runs something else in its place.
_RUN_THE_PROGRAM = ("script", "model_saving")


def describe_job(scenario: Scenario, intervention: Intervention) -> dict[str, Any]:
    """All of a job but the folders of one particular run."""
    return {
        "entry": scenario.entry,
        "options": scenario.options,
        **describe_program(scenario),
        "edits": scenario.edits,
        "original_lines": scenario.original_lines,
        "imports": [(module, astuple(at)) for module, at in scenario.preload.imports if at],
        **intervention.as_job(),
    }


def write_job(job: dict[str, Any], folder: Path, view: Path, arrays: Path) -> None:
    located = job | {
        "root": str(view),
        "folder": str(view / job["folder"]),
        "search_paths": [str(view / path) for path in job["search_paths"]],
        "arrays": str(arrays),
        "edits": None,  # they are already in the view
    }
    (view / job["folder"]).mkdir(parents=True, exist_ok=True)  # it may have been excluded
    (folder / "job.json").write_bytes(msgspec.json.encode(located))


def describe_program(scenario: Scenario) -> dict[str, Any]:
    """Return the job's fields for the scenario's own program, and for those that come before it."""
    is_own = scenario.entry in _RUN_THE_PROGRAM
    before = scenario.before if is_own or scenario.is_suite else ()
    options = [each.options for each in (*before, scenario)]
    pipelines = sorted({file for each in options for file in each.get("pipelines", ())})
    return {
        **_program(scenario, scenario, is_own),
        "before": [_program(each, scenario, True) for each in before],
        # Read for each job, since an edit may change a parameter that a stage's command holds.
        "stages": msgspec.to_builtins(read_stages(scenario.root, pipelines, scenario.edits)),
        "console_scripts": {k: v for o in options for k, v in o.get("console_scripts", {}).items()},
        "environments": sorted({name for each in options for name in each.get("environments", ())}),
        "may_skip": [file for each in options for file in each.get("may_skip", ())],
    }


def _program(program: Scenario, edited: Scenario, is_own: bool) -> dict[str, Any]:
    cells, raising = None, []
    if program.entry == "script" and not program.shell and program.path.lower().endswith(".ipynb"):
        texts = {program.root / path: text for path, text in edited.edits.items()}
        source = read_source(program.root / program.path, edited.edits.get(program.path), texts)
        cells = [(cell.number, cell.code) for cell in source.cells]
        raising = [cell.number for cell in source.cells if cell.may_raise]
    return {
        "path": program.path,
        "cells": cells,
        "raising_cells": raising,
        "failing_cells": program.options.get("failing_cells", []),
        "tries_every_cell": program.options.get("tries_every_cell", False),
        "module": program.module if is_own else "",
        "shell": program.shell if is_own else "",
        "arguments": program.arguments,
        "folder": program.folder,
        "search_paths": program.search_paths,
    }
