"""What `harness upgrade` prints: the diff, the pins, and the outcome on the target."""

import re
from collections.abc import Iterator

from harness.compare import describe_failure
from harness.explain.editing.diffs import NO_FILE
from harness.project import Pins
from harness.records import Cause, Document, ScenarioResult
from harness.releases.release import PROJECT
from harness.report.analysis.reasons import Reason
from harness.report.analysis.upstream import upstream_lines
from harness.text import abridged, count, listing, one_line, printable

_FILE_START = re.compile(r"^(?=--- \S.*\n\+\+\+ b/)", re.MULTILINE)
_LONGEST_NEW_FILE = 3000  # characters; a longer one is data
_MOST_DIFFERENCES = 3


def lines(document: Document, diff: str) -> Iterator[str]:
    for part in _FILE_START.split(diff)[1:]:
        if part.startswith(f"--- {NO_FILE}") and len(part) > _LONGEST_NEW_FILE:
            part = "\n".join([*part.splitlines()[:2], f"(a new file of {len(part) // 1000} kB)"])
        yield printable(part).rstrip("\n")
    if diff:
        yield ""
    yield from _pins(document)
    for scenario in document.scenarios:
        yield ""
        yield from map(printable, _outcome(scenario, document))


def _pins(document: Document) -> Iterator[str]:
    targets = [scenario.runs[-1] for scenario in document.scenarios if scenario.runs[-1].packages]
    pins = sorted({f"{name}=={v}" for run in targets for name, v in run.packages.items()})
    if targets:
        yield f"The target's pins, on Python {targets[0].python}:"
        yield from (f"  {pin}" for pin in pins)


def pins_to_move(document: Document, pins: Pins) -> str:
    """Return a sentence on those of the project's own pins that the target does not have."""
    stated = {**pins.exact, PROJECT: pins.scikit_learn}
    moved = set()
    for run in (scenario.runs[-1] for scenario in document.scenarios):
        for name, version in run.packages.items():
            if stated.get(name) not in (None, version):
                moved.add(f"{name}=={version}")
        minor = ".".join(run.python.split(".")[:2])
        if minor and pins.python not in (None, minor):
            moved.add(f"Python {minor}")
    if not moved:
        return ""
    return f"Still to do: move your pins to {listing(sorted(moved), 12)}."


def _outcome(scenario: ScenarioResult, document: Document) -> Iterator[str]:
    old, new, patch = scenario.runs[0], scenario.runs[-1], scenario.patch
    mended = patch.causes if patch else []
    edits = f"with {count(len(mended), 'edit')}" if patch and patch.diff else "as it is"
    edits = edits if mended or not (patch and patch.diff) else "with the edits"
    outcome = document.verdict.outcomes[scenario.name] if document.verdict else ""
    compared = sum(sum(found.compared.values()) for found in scenario.comparisons)
    if old.status != "ok":
        yield f"{scenario.name} has no baseline: on {old.release} it {describe_failure(old)}"
    elif new.status != "ok":
        yield f"{scenario.name}, {edits}, does not run on {new.release}: it {describe_failure(new)}"
    elif outcome == "same":
        yield (
            f"{scenario.name}, {edits}, runs on {new.release} and gives the results of "
            f"{old.release}: {count(compared, 'value')} compared."
        )
    else:
        rest = "other results than" if outcome == "changed" else "results that may not be those of"
        yield f"{scenario.name}, {edits}, runs on {new.release}, with {rest} {old.release}."
    for cause in mended:
        yield from _cause(scenario, cause, "Edited")
    for change in scenario.changes:
        for difference in change.differences[:_MOST_DIFFERENCES]:
            yield f"  Differs: {one_line(difference.summary, 160)}"
        if (more := len(change.differences) - _MOST_DIFFERENCES) > 0:
            yield f"  ...and {count(more, 'more value')}, of {compared}"
        for cause in change.causes:
            heading, *details = _cause(scenario, cause, "Because")
            yield heading
            if all(cause.summary != told.summary for told in mended):
                yield from details
    yield from (f"  {note}" for note in (patch.notes if patch else ()))


def _cause(scenario: ScenarioResult, cause: Cause, label: str) -> Iterator[str]:
    reason = Reason(scenario.name, cause)
    where = f" at {reason.place}" if reason.place else ""
    yield f"  {label}{where}: {reason.heading} ({reason.proof})"
    yield f"    {abridged(cause.summary, 600)}"
    for heading, text in upstream_lines(cause.upstream, cause.reseeding):
        yield f"    {heading}: {text}"
