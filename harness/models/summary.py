"""The conclusions of `harness model` in plain words, and the pins of an environment."""

import shlex
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from harness.errors import UsageError
from harness.models import stacks
from harness.models.locating import Located
from harness.models.timeline import ModelTimeline
from harness.models.verdicts import WORDS
from harness.records import Run
from harness.records.verdict import Outcome
from harness.report.folder import replace_file
from harness.stacks import Stack
from harness.text import abridged, count, listing, span
from harness.verdict import outcome_of

_STAMP = "# Written by sklearn-harness:"
_LISTED_MODELS = 5


def _outcome(timeline: ModelTimeline, stacks: Sequence[Stack], gaps: Sequence[str] = ()) -> Outcome:
    """The sentences here only word what the verdict makes of the same comparisons."""
    return outcome_of([timeline.against_reference(stack) for stack in stacks], gaps)


def is_safe(timeline: ModelTimeline) -> bool:
    return _outcome(timeline, timeline.targets, timeline.reference.gaps) == "same"


def headline(timeline: ModelTimeline) -> str:
    targets = timeline.targets
    subject = f"{timeline.saved.opened.located.shown.name}, saved with {timeline.original},"

    def on(stacks: Sequence[Stack]) -> str:
        return listing([name_of(timeline, stack) for stack in stacks])

    if changed := [stack for stack in targets if _outcome(timeline, [stack]) == "changed"]:
        return f"Not safe: {subject} is not the same on {on(changed)}."
    if unknown := [stack for stack in targets if _outcome(timeline, [stack]) != "same"]:
        in_part = " in full" if timeline.reference.unasked else ""
        return f"No verdict: {subject} could not be compared{in_part} on {on(unknown)}."
    if timeline.reference.gaps:
        return f"No verdict: {subject} {timeline.reference.gaps[0]}."
    if [stack.label for stack in targets] == [timeline.original.label]:
        return f"Safe: {subject} answers the same there each time. No other release was tried."
    return f"Safe: {subject} answers the same on {on(targets)}."


def headline_of_several(timelines: Sequence[ModelTimeline], unjudged: int) -> str:
    files = count(len(timelines) + unjudged, "model file")
    on = listing([stack.label for stack in timelines[0].targets])
    if changed := sum(_outcome(each, each.targets) == "changed" for each in timelines):
        return f"Not safe: {changed} of {files} changed on {on}."
    unjudged += sum(not is_safe(timeline) for timeline in timelines)
    if unjudged:
        return f"No verdict: {unjudged} of {files} could not be compared on {on}."
    return f"Safe: {files} answer the same on {on}."


def name_of(timeline: ModelTimeline, stack: Stack) -> str:
    """Return the stack's label, with its versions of the other libraries that the model is of."""
    packages = timeline.run(stack).packages
    used = stacks.model_libraries(timeline.saved.opened.file, packages)
    beside = [f"{name} {packages[name]}" for name in used]
    return f"{stack} with {listing(beside)}" if beside else stack.label


def by_release(timeline: ModelTimeline) -> list[str]:
    def words(stack: Stack) -> str:
        cells = timeline.cells(stack)
        if _outcome(timeline, [stack]) == "same":
            return "same"
        troubled = [cell for cell in cells if cell.verdict != "same"]
        # A file that does not load takes all of its models with it.
        is_whole = len(cells) == 1 or troubled[0].verdict == "does not load"
        told = [
            f"{'' if is_whole else cell.model + ' '}{WORDS[cell.verdict]}: {cell.detail}"
            for cell in troubled[: 1 if is_whole else _LISTED_MODELS]
        ]
        return ". ".join(sentence.rstrip(".") for sentence in told)

    return [
        f"On {listing([stack.label for stack in group], 20)}: {text}."
        for text, group in groupby(timeline.targets, words)
    ]


def safe_range(timeline: ModelTimeline) -> list[str]:
    """Say how far one can go up from the release that saved it, if a change lies ahead."""
    safe, ways_on = timeline.original, "rebuild it with --migrate OUT, or fit it again"
    for stack in timeline.verdicts():
        if not stack.release > timeline.original.release:
            continue
        outcome = _outcome(timeline, [stack])
        if outcome == "changed":
            between = timeline.axis.catalogue.between(safe.release, stack.release)
            if unknown := [release.version for release in between]:
                return [
                    f"The last release seen to be safe is {safe}; not tried: {span(unknown)}. "
                    f"To go on, {ways_on}."
                ]
            return [f"The last safe release is {safe}. Stay on it, {ways_on}."]
        if outcome == "same":
            safe = stack
    return []


def ways_on(located: Located) -> str:
    file = located.shown.as_posix()
    command = shlex.join(["harness", "model", file, "--migrate", "OUT"])
    return f"Fit {file} again on the target, or carry it: `{command}`."


def notes_on_printing(timeline: ModelTimeline) -> list[str]:
    """Tell of each model that answers on a target, but can no longer be printed or cloned."""
    file = timeline.saved.opened.located.shown.name
    notes: dict[tuple[str, str, str], list[str]] = {}
    for stack in timeline.targets:
        for name, found in (timeline.outcomes[stack].result or {}).items():
            before = timeline.reference.outcome.result[name]["cannot"]
            if lost := {what: why for what, why in found["cannot"].items() if what not in before}:
                key = name, listing([f"`{what}`" for what in lost]), next(iter(lost.values()))
                notes.setdefault(key, []).append(stack.label)
    return [
        f"On {listing(labels)}, {name} in {file} answers, but cannot be printed or cloned: "
        f"{actions} would raise {abridged(error).rstrip('.')}. Try --migrate OUT."
        for (name, actions, error), labels in notes.items()
    ]


def requirements_file(out: Path, name: str) -> Path:
    file = out / f"{name.replace('/', '-').lstrip('.-')}-requirements.txt"
    if file.exists() and not (file.is_file() and file.read_bytes().startswith(_STAMP.encode())):
        raise UsageError(
            f"{file} exists, and sklearn-harness did not write it. Move it, or choose another "
            "folder with --out."
        )
    return file


def write_requirements(file: Path, run: Run) -> None:
    lines = [f"{_STAMP} the model gave its original answers with these, on Python {run.python}."]
    lines += [f"{name}=={version}" for name, version in sorted(run.packages.items())]
    replace_file(file, "\n".join([*lines, ""]).encode())
