"""The two ends of the probe's protocol: the job that it reads and the record that it writes."""

import contextlib
import signal
from pathlib import Path
from typing import Any

import msgspec

from harness.environments import Environment
from harness.project import read_source
from harness.records import Place, Run, Status
from harness.running.decoding import decode_run, split_object
from harness.running.scenario import Intervention, Outcome, Scenario


def describe_job(scenario: Scenario, intervention: Intervention) -> dict[str, Any]:
    """All of a job but the folders of one particular run."""
    cells = None
    if scenario.entry == "script" and scenario.path.lower().endswith(".ipynb"):
        source = read_source(scenario.root / scenario.path, scenario.edits.get(scenario.path))
        cells = [(cell.number, cell.code) for cell in source.cells]
    return {
        "entry": scenario.entry,
        "options": scenario.options,
        "path": scenario.path,
        "cells": cells,
        "arguments": scenario.arguments,
        "folder": scenario.folder,
        "search_paths": scenario.search_paths,
        "edits": scenario.edits,
        "original_lines": scenario.original_lines,
        "imports": [(module, _place(at)) for module, at in scenario.preload.imports if at],
        "pins": [
            {"subject": pin.subject, "place": _place(pin.place), "parameters": pin.parameters}
            for pin in intervention.pins
        ],
        "transplants": intervention.transplants,
        "export_inputs": intervention.export_inputs,
        "export_outputs": intervention.export_outputs,
        "trace": intervention.trace,
        "repeat": intervention.repeat,
        "skew_clock": intervention.skews_clock,
        "regions": intervention == Intervention(),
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


def read_outcome(
    folder: Path, view: Path, environment: Environment, code: int, seconds: float
) -> Outcome:
    try:
        record = split_object((folder / "record.json").read_bytes())
    except FileNotFoundError:
        last_words = _stream(folder / "stderr", view).strip()
        reason = f"{_ending(code)}\n{last_words[:1500]}".strip()
        run = without_record(environment, "crashed", reason)
        run.output = _stream(folder / "stdout", view)
        return Outcome(run, seconds)
    error, exported, result = (
        msgspec.json.decode(record[name]) for name in ("error", "exported", "result")
    )
    run = decode_run(
        record,
        release=environment.release,
        status="error" if error else "ok",  # unless the record names one
        python=environment.python,
        packages=environment.packages,
    )
    run.output = _stream(folder / "stdout", view)
    return Outcome(run, seconds, exported, result)


def without_record(environment: Environment, status: Status, reason: str) -> Run:
    return Run(
        release=environment.release,
        status=status,
        python=environment.python,
        packages=environment.packages,
        reason=reason,
    )


def _place(place: Place) -> tuple[str, int, int | None]:
    return place.file, place.line, place.cell


def _stream(path: Path, view: Path) -> str:
    with contextlib.suppress(FileNotFoundError):
        return path.read_text(encoding="utf-8", errors="replace").replace(str(view), ".")
    return ""


def _ending(code: int) -> str:
    if code < 0:
        return f"crashed: {signal.strsignal(-code) or 'killed'} (signal {-code})"
    return f"exited at once with status {code}, leaving no results"
