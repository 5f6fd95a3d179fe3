"""Find out whether the user's edit moves the results, and which of its lines do."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from harness.explain.bisection import smallest_set
from harness.explain.lab import Lab, Setup
from harness.explain.moves import OldCode
from harness.explain.packages.results import AnyResult
from harness.explain.proof import Move, attempt, concluded, prove
from harness.project import DEPENDENCY_FILES, read_text
from harness.records import Cause, Place, Run
from harness.running import Scenario
from harness.running.preload import Preload
from harness.text import listing


def edited_files(then: Scenario, now: Scenario, runs: Sequence[Run]) -> list[str]:
    """A file of pins counts as code only where a run has read it."""
    if then.edits == now.edits and then.absent == now.absent:
        return []
    read = [file for run in runs if run.reading for file in run.reading.files]

    def is_idle(file: str) -> bool:
        path = PurePosixPath(file)
        is_pins = any(map(path.match, DEPENDENCY_FILES)) and file != then.path
        return is_pins and not any(each.endswith(path.name) for each in read)

    return [file for file in (*then.edits, *then.absent) if not is_idle(file)]


@dataclass(frozen=True)
class Hunk:
    file: str
    lines: tuple[int, int] | None  # from and up to, counted from 0; None for the whole file
    before: str | None  # None if the file was not there

    @property
    def place(self) -> Place:
        return Place(self.file, self.lines[0] + 1 if self.lines else 1)


@dataclass(frozen=True)
class Revert(Move):
    hunks: tuple[Hunk, ...]

    def apply(self, lab: Lab, setup: Setup) -> Setup:
        scenario = setup.scenario
        edits, absent = dict(scenario.edits), []
        for hunk in reversed(self.hunks):  # so that the earlier lines keep their numbers
            if hunk.before is None:
                absent.append(hunk.file)
            elif hunk.lines is None:
                edits[hunk.file] = hunk.before
            else:
                lines = _lines(edits.get(hunk.file) or read_text(scenario.root / hunk.file))
                lines[slice(*hunk.lines)] = [hunk.before]
                edits[hunk.file] = "".join(lines)
        reverted = replace(scenario, edits=edits, absent=tuple(absent), preload=Preload())
        return replace(setup, scenario=reverted)

    @property
    def words(self) -> str:
        return f"{listing([str(hunk.place) for hunk in self.hunks], 3)} without the edit"


def cause_in_edit(symptom: AnyResult, files: Sequence[str], is_shown: bool) -> Cause:
    """The symptom's new side has today's code, on a stack where the old code has the old results.

    `is_shown`: what the edit does there is known to be a part of the change.
    """
    then, now = symptom.old.scenario, symptom.new.scenario
    release = symptom.new.environment.release
    where = f"on scikit-learn {release}" if release else "with the same packages"
    cause = Cause(kind="code", subject=listing(list(files), 3))
    cause.summary = f"Your edit changes this: {where}, the code before it gives the old results."

    def restores(hunks: list[Hunk]) -> bool:
        return attempt(symptom, [Revert(tuple(hunks))]) == "restored"

    needed = smallest_set(_hunks(then, now, files), restores) if then.path == now.path else []
    proof = prove(symptom, [Revert(tuple(needed))]) if needed else None
    if proof:
        first = needed[0]
        cause.subject = cause.file = first.file
        cause.also_at = [hunk.place for hunk in needed[1:]]
        cause.summary = (
            f"Your edit changes this: {where}, {Revert(tuple(needed)).words} gives the old results."
        )
        if first.lines:
            cause.line = first.place.line
        if first.lines and first.file.endswith(".py"):
            today = _lines(read_text(now.root / first.file))
            cause.source = "".join(today[slice(*first.lines)]).strip()
    proof = proof or prove(symptom, [OldCode(symptom.old)])
    cause.experiments = symptom.lab.take_log()
    return concluded(cause, proof if is_shown else None)


def _hunks(then: Scenario, now: Scenario, files: Sequence[str]) -> list[Hunk]:
    hunks = []
    for file in files:
        before = then.edits.get(file)
        if before is None or file.lower().endswith(".ipynb") or not (now.root / file).is_file():
            hunks.append(Hunk(file, None, before))
            continue
        old, new = _lines(before), _lines(read_text(now.root / file))
        for kind, start, end, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if kind == "replace" and end - start == last - first:  # each line may go by itself
                pairs = zip(range(first, last), old[start:end], strict=True)
                hunks += [Hunk(file, (index, index + 1), line) for index, line in pairs]
            elif kind != "equal":
                hunks.append(Hunk(file, (first, last), "".join(old[start:end])))
    return hunks


def _lines(text: str) -> list[str]:
    """Line endings do not count: git may have changed them."""
    return [f"{line}\n" for line in text.replace("\r\n", "\n").removesuffix("\n").split("\n")]
