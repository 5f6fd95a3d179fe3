"""Shrink thousands of runs to a size that can be committed.

Everything was compared in full before this. A run keeps its status and its environment always, and
its values only where the history starts or changes.
"""

from math import prod

from msgspec.structs import replace

from harness.records import Document, Run, ScenarioResult

MOST_FULL_RUNS = 1200  # about three releases
_MOST_DIFFERENCES = 3
_MOST_ITEMS = 30  # of a stored array
_NOTE = (
    "To stay small, this atlas stores a few values, where a history starts or changes. "
    "`harness atlas NAME` gives them all."
)


def compact(document: Document) -> Document:
    if sum(len(scenario.runs) for scenario in document.scenarios) <= MOST_FULL_RUNS:
        return document
    scenarios = [_scenario(scenario) for scenario in document.scenarios]
    return replace(document, scenarios=scenarios, notes=[*document.notes, _NOTE])


def _scenario(scenario: ScenarioResult) -> ScenarioResult:
    changes = [
        replace(change, differences=change.differences[:_MOST_DIFFERENCES])
        for change in scenario.changes
    ]
    # These would make every re-run differ from the last.
    unstable = {name for change in changes for name in change.unstable}
    first = next((run for run in scenario.runs if run.status == "ok"), None)
    runs = []
    for run in scenario.runs:
        beside = [change for change in changes if run.release in (change.old, change.new)]
        wanted = {difference.name for change in beside for difference in change.differences}
        if run is first or any(change.new == run.release for change in beside):
            wanted |= _headline(run)
        runs.append(_run(run, wanted - unstable))
    return replace(scenario, runs=runs, changes=changes)


def _headline(run: Run) -> set[str]:
    """The last small result, which is a model's score if it has one."""
    results = [name for name, about in run.about.items() if about.role != "diagnostic"]
    small = [name for name in results if ">" not in name and _is_small(run, name)]
    return set(small[-1:])


def _is_small(run: Run, name: str) -> bool:
    return prod(run.about[name].shape) <= _MOST_ITEMS


def _run(run: Run, wanted: set[str]) -> Run:
    names = [name for name in run.about if name in wanted and _is_small(run, name)]
    about = {name: replace(run.about[name], place=None) for name in names}
    return replace(
        run,
        values={name: run.values[name] for name in names},
        about=about,
        calls=[],
        warnings=[warning for warning in run.warnings if warning.deprecation],
        error=run.error and replace(run.error, traceback=""),
        output="",
        omitted=[],
        regions=[],
    )
