"""Rule on one scenario: does the candidate give what was last accepted?

An acceptance stores no numbers to compare with. It names a release, which is run again here and
becomes the standard that the candidate has to meet.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from packaging.version import Version

from harness.compare import describe_failure
from harness.compare.shifts import is_inner
from harness.errors import UsageError
from harness.explain import Timeline
from harness.gate import evidence
from harness.gate.code import fingerprint
from harness.records import Acceptance, Change, GateOutcome, Place, Ruling, Run, RunWarning
from harness.releases import Catalogue, Release
from harness.text import gist, one_line

_FAILING = ("broken", "predictions", "values", "fixed")
_POSITION = re.compile(r"(cell \d+, )?\bline \d+")


class _NoRulingError(Exception):
    """Says what the scenario did, so that it could not be compared."""


@dataclass
class Hearing:
    timeline: Timeline
    baseline: Release
    candidate: Release
    acceptances: Sequence[Acceptance]  # of this script
    catalogue: Catalogue
    fail_on_deprecation: bool = False
    # The acceptances that were found to hold, oldest first, by the release that they reach.
    upheld: dict[Release, Acceptance] = field(default_factory=dict)
    _out_of_reach: list[Acceptance] = field(default_factory=list)

    def rule(self) -> Ruling:
        """Call it before explaining, so that the releases in between have no say."""
        try:
            return self._rule()
        except _NoRulingError as error:
            return self._ruling("incomplete", str(error), self._run(self.candidate))

    def mark_accepted(self, changes: list[Change]) -> list[Change]:
        """The changes to report. Those behind an accepted break, and after it, are moot."""
        for change in changes:
            reached = (
                e for release, e in self.upheld.items() if Version(change.new) <= release.number
            )
            if change.severity != "unstable" and (entry := next(reached, None)):
                change.accepted = entry.reason
        is_moot = any(self._run(release).status != "ok" for release in self.upheld)
        return [c for c in changes if not (is_moot and c.behind_fix and c.accepted is None)]

    def _rule(self) -> Ruling:
        new = self._run(self.candidate)
        _require(evidence.not_run(self._run(self.baseline), is_standard=True))
        _require(evidence.not_run(new, is_standard=False))
        standard = self._standard()
        old, change = self._run(standard), self._change(standard, self.candidate)
        _require(evidence.flaky(self.timeline.comparer))
        words = _in_words(change)
        if not words and new.status == "ok":
            _require(evidence.nothing_compared(self.timeline.comparer, old, new))
        if words and (entry := next((e for e in self._out_of_reach if _lists(e, words)), None)):
            self.upheld[self.candidate], words = entry, []

        warnings = self._new_deprecations()
        failing = warnings if self.fail_on_deprecation else []
        if change and words:
            ruling = self._ruling(
                "changed", f"differs from {standard}: {change.summary}", new, change
            )
        elif failing:
            ruling = self._ruling("changed", f"newly warns: {failing[0].message}", new)
            ruling.place = failing[0].place or ruling.place
        elif self.upheld:
            reasons = dict.fromkeys(entry.reason for entry in self.upheld.values())
            ruling = self._ruling("accepted", f"changed, as accepted: {'; '.join(reasons)}", new)
        else:
            is_alone = self.baseline == self.candidate
            ruling = self._ruling("same", "runs" if is_alone else "gives the same results", new)
        ruling.deprecations, ruling.remarks = warnings, _remarks(change)
        if words or failing:
            ruling.pending = Acceptance(
                script=self.timeline.scenario.path,
                old=standard.version,
                new=self.candidate.version,
                published=self.candidate.published,
                fingerprint=fingerprint(self.timeline.scenario, new),
                changes=words,
                deprecations=sorted({gist(warning.message) for warning in failing}),
            )
        return ruling

    def _standard(self) -> Release:
        """Follow the acceptances that still hold, from the baseline towards the candidate."""
        reached = [self.baseline]
        while release := self._next_accepted(reached[-1]):
            reached.append(release)
        finished = [release for release in reached if self._run(release).status == "ok"]
        if self._run(self.candidate).status == "ok":
            # Once an accepted break is mended, the results from before it count again.
            return (finished or reached)[-1]
        if not finished:
            failure = describe_failure(self._run(self.candidate))
            raise _NoRulingError(f"finishes on neither side. On {self.candidate} it {failure}")
        return reached[-1]

    def _next_accepted(self, start: Release) -> Release | None:
        entries = [e for e in self.acceptances if e.changes and start.number < Version(e.new)]
        for entry in sorted(entries, key=lambda entry: Version(entry.new), reverse=True):
            if entry.published and Version(entry.new) > self.candidate.number:
                continue
            release = self._runnable(entry)
            if release is None:
                self._out_of_reach.append(entry)
                continue
            words = _in_words(self._change(start, release))
            # The same code may give other numbers on another processor. Edited code must not.
            is_same_case = Version(entry.old) <= start.number and entry.fingerprint == fingerprint(
                self.timeline.scenario, self._run(release)
            )
            if words and (is_same_case or _lists(entry, words)):
                self.upheld[release] = entry
                return release
        return None

    def _runnable(self, entry: Acceptance) -> Release | None:
        if not entry.published:
            return None
        try:
            release = self.catalogue.exact(entry.new)
        except UsageError:  # it was yanked since
            return None
        run = self._run(release)
        if self.timeline.outcomes[release].trouble:
            _require(evidence.not_run(run, is_standard=True))
        return release if run.ran else None

    def _run(self, release: Release) -> Run:
        return self.timeline.run(release)

    def _change(self, old: Release, new: Release) -> Change | None:
        self.timeline.differs(old, new)  # repeats both sides, to learn what is unstable
        before, after = self._run(old), self._run(new)
        if "ok" not in (before.status, after.status) and _failure(before) != _failure(after):
            summary = f"fails in another way: {describe_failure(after)}"
            return Change(old=old.version, new=new.version, severity="broken", summary=summary)
        return self.timeline.comparer.change(before, after)

    def _new_deprecations(self) -> list[RunWarning]:
        known = {gist(warning.message) for warning in self._run(self.baseline).warnings}
        known.update(gist for entry in self.acceptances for gist in entry.deprecations)
        warnings = self._run(self.candidate).warnings
        return [
            found for found in warnings if found.deprecation and gist(found.message) not in known
        ]

    def _ruling(
        self, outcome: GateOutcome, summary: str, run: Run, change: Change | None = None
    ) -> Ruling:
        scenario = self.timeline.scenario
        places = [run.error.place] if run.error else []
        places += [found.place for found in change.differences] if change else []
        place = next(filter(None, places), Place(scenario.path, 1))
        return Ruling(scenario=scenario.name, outcome=outcome, summary=summary, place=place)


def _require(obstacle: str) -> None:
    if obstacle:
        raise _NoRulingError(obstacle)


def _failure(run: Run) -> tuple[object, ...]:
    """Not its message, which releases reword."""
    return (run.error.type, run.error.place, run.error.call) if run.error else (run.status,)


def _in_words(change: Change | None) -> list[str]:
    """All that fails the gate in a change, worded so that moving the code does not alter it."""
    if change is None or change.severity not in _FAILING:
        return []
    real = [found for found in change.differences if found.severity in _FAILING]
    seen = [found for found in real if not is_inner(found.name)] or real
    lines = [change.summary] if change.severity in ("broken", "fixed") else []
    lines += [found.summary for found in seen]
    return list(dict.fromkeys(one_line(_POSITION.sub("a line", line)) for line in lines))


def _lists(entry: Acceptance, words: list[str]) -> bool:
    return set(words) <= set(entry.changes)


def _remarks(change: Change | None) -> list[str]:
    if change is None:
        return []
    if change.severity == "unstable":
        return [f"left out: {change.summary}"]
    remarks = [f"equivalent: {change.summary}"] if change.severity == "equivalent" else []
    if change.unstable:
        remarks.append(f"left out as unstable: {one_line(', '.join(change.unstable), 200)}")
    return remarks
