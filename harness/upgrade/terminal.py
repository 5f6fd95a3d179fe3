"""What `harness upgrade` prints: the diff, the outcome on the target, and the pins that moved."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.compare import describe_failure
from harness.project.pins.moving import MovedPins
from harness.records import Cause, Document, Run, ScenarioResult
from harness.records.diffs import NO_FILE
from harness.report.analysis.reasons import Reason
from harness.report.analysis.upstream import upstream_lines
from harness.text import abridged, count, listing, one_line, printable
from harness.verdict.wording import remarks, what_is_patched

_FILE_START = re.compile(r"^(?=--- \S.*\n\+\+\+ b/)", re.MULTILINE)
_LONGEST_NEW_FILE = 3000  # characters; a longer one is data
_MOST_DIFFERENCES = 3
_MOST_TESTS = 3  # of those without the old results
_MOST_GAPS = 5
_MOST_PINS = 12
_FEWEST_GATHERED = 3  # scenarios with the same results that share one line


def lines(document: Document, diff: str, ending: Sequence[str] = ()) -> Iterator[str]:
    """Yield all up to the answer. That leaves out the `ending`, which is the last of the notes."""
    for part in _FILE_START.split(diff)[1:]:
        if part.startswith(f"--- {NO_FILE}") and len(part) > _LONGEST_NEW_FILE:
            part = "\n".join([*part.splitlines()[:2], f"(a new file of {len(part) // 1000} kB)"])
        yield printable(part).rstrip("\n")
    if diff:
        yield ""
    verdict = document.verdict
    assert verdict is not None
    counted = [each for each in document.scenarios if not each.is_left_out]
    programs = [each for each in counted if each.runs and not each.is_test]
    plain = [s.name for s in programs if verdict.outcomes[s.name] == "same" and s.patch is None]
    if len(plain) < _FEWEST_GATHERED:
        plain = []
    for scenario in (each for each in programs if each.name not in plain):
        yield _outcome(scenario, document)
        yield from _edits(scenario, set())
        yield from _differences(scenario)
        yield from (f"  {note}" for note in (scenario.patch.notes if scenario.patch else ()))
        yield ""
    if plain:
        yield f"{listing(plain)} give the results of {document.releases[0]} as they are."
    if tests := [each for each in counted if each.is_test]:
        yield from _of_tests(tests, document, "the edits" if diff else what_is_patched(tests))
    notes = document.notes[: len(document.notes) - len(ending)]
    yield from map(abridged, [*notes, *verdict.gaps[:_MOST_GAPS]])
    if (more := len(verdict.gaps) - _MOST_GAPS) > 0:
        yield f"The report has {more} more that were not compared."
    yield from remarks(document)
    yield verdict.answer


def pin_lines(moved: MovedPins, root: Path, verb: str) -> Iterator[str]:
    for file in moved.files:
        own = [f"{m.package} {m.new or 'unbounded'}" for m in moved.moves if m.file == file]
        told = listing([*dict.fromkeys(own)], _MOST_PINS)
        yield f"{verb} in {file.relative_to(root).as_posix()}: {told}."
    for file, package in moved.alternatives:
        yield f"{file.name} has several pins of {package} that rule each other out, so those stay."


def moved_lines(moved: MovedPins, root: Path) -> Iterator[str]:
    """Tell which pins moved in which file, and what is left for the user to do."""
    yield from pin_lines(moved, root, "Moved")
    if moved.unread:
        unread = listing([file.name for file in moved.unread])
        yield f"{unread} could not be read. Move the pins there yourself."
    if moved.lock_command:
        yield f"Renew the lock with: {moved.lock_command}"
    if moved.lock_command and not moved.lock_is_exact:
        yield "That takes the newest versions that your bounds allow, so run `harness check` then."


def _of_tests(tests: list[ScenarioResult], document: Document, edits: str) -> Iterator[str]:
    """Tell of the suite as one, with each edit once, and of a few tests that are not restored."""
    assert document.verdict is not None
    old, new = document.releases
    others = [test for test in tests if document.verdict.outcomes[test.name] != "same"]
    failing = sum(test.runs[-1].status != "ok" for test in others)
    told = f"{len(tests) - len(others)} of {count(len(tests), 'test')} with the results of {old}"
    told += f", {len(others) - failing} passing with other results" if others[failing:] else ""
    told += f", {failing} not passing" if failing else ""
    yield f"On {new}{f', with {edits}' if edits else ''}: {told}."
    seen: set[object] = set()
    for test in tests:
        yield from _edits(test, seen)
    notes = dict.fromkeys(note for test in tests if test.patch for note in test.patch.notes)
    yield from (f"  {note}" for note in list(notes)[:_MOST_GAPS])
    others.sort(key=lambda test: (test.runs[-1].status == "ok", test.patch is None))
    for test in others[:_MOST_TESTS]:
        yield _outcome(test, document, f"with {edits}" if edits else "as it is")
        yield from _differences(test)
    if rest := others[_MOST_TESTS:]:
        yield f"The report has {count(len(rest), 'more test')} without the old results."
    if others or edits:
        yield ""


def _outcome(scenario: ScenarioResult, document: Document, edits: str = "") -> str:
    old, new, patch = scenario.runs[0], scenario.runs[-1], scenario.patch
    if not edits and patch and patch.diff:
        edits = f"with {count(len(patch.causes), 'edit')}" if patch.causes else "with the edits"
    if not edits and patch and patch.models:
        edits = f"with {what_is_patched([scenario])}"
    name = f"{scenario.name}, {edits or 'as it is'},"
    outcome = document.verdict.outcomes[scenario.name] if document.verdict else ""
    if old.status != "ok":
        return f"{scenario.name} has no baseline on {old.release}: {_failure(old)}"
    if new.status != "ok":
        return f"{name} does not run on {new.release}: {_failure(new)}"
    if outcome == "same":
        compared = f"{count(_compared(scenario), 'value')} compared"
        return f"{name} runs on {new.release} and gives the results of {old.release}: {compared}."
    rest = "other results than" if outcome == "changed" else "results that may not be those of"
    return f"{name} runs on {new.release}, with {rest} {old.release}."


def _failure(run: Run) -> str:
    is_a_sentence = run.status in ("skipped", "unavailable")
    return run.reason if is_a_sentence else f"it {describe_failure(run)}"


def _compared(scenario: ScenarioResult) -> int:
    return sum(sum(found.compared.values()) for found in scenario.comparisons)


def _edits(scenario: ScenarioResult, seen: set[object]) -> Iterator[str]:
    for cause in scenario.patch.causes if scenario.patch else ():
        key = cause.file, cause.cell, cause.line, cause.subject, cause.summary
        if key not in seen:
            seen.add(key)
            yield from _cause(scenario, cause, "Edited")


def _differences(scenario: ScenarioResult) -> Iterator[str]:
    mended = {cause.summary for cause in scenario.patch.causes} if scenario.patch else set()
    for change in scenario.changes:
        told = [one_line(difference.summary, 160) for difference in change.differences]
        if change.is_inside:  # the names of a model's inner parts tell the user nothing
            told = [change.summary]
        yield from (f"  Differs: {summary}" for summary in told[:_MOST_DIFFERENCES])
        if (more := len(told) - _MOST_DIFFERENCES) > 0:
            yield f"  ...and {count(more, 'more value')}, of {_compared(scenario)}"
        for cause in change.causes:
            heading, *details = _cause(scenario, cause, "Because")
            yield heading
            if cause.summary not in mended:
                yield from details


def _cause(scenario: ScenarioResult, cause: Cause, label: str) -> Iterator[str]:
    reason = Reason(scenario.name, cause)
    where = f" at {reason.place}" if reason.place else ""
    yield f"  {label}{where}: {reason.heading} ({reason.proof})"
    yield f"    {abridged(cause.summary, 600)}"
    for heading, text in upstream_lines(cause.upstream, cause.reseeding):
        yield f"    {heading}: {text}"
