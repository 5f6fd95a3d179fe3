"""Follow one script's acceptances from the baseline towards the candidate.

An acceptance stores no numbers to compare with. It names a release, which is run again here and
becomes the standard that the candidate has to meet.
"""

from collections.abc import Sequence
from dataclasses import replace

from packaging.version import Version

from harness.compare import Comparer
from harness.errors import UsageError, WorkError
from harness.gate import format_1
from harness.gate.coverage import Found
from harness.records import Acceptance, Change, Comparison, RunWarning
from harness.stacks import Stack
from harness.study.code import digest, fingerprint
from harness.text import gist
from harness.timeline import Timeline


class ScenarioCheck:
    def __init__(
        self, timeline: Timeline, acceptances: Sequence[Acceptance], fails_on_deprecation: bool
    ) -> None:
        self.timeline = timeline
        self.baseline, self.candidate = timeline.axis.asked[0], timeline.axis.asked[-1]
        self.standard = self.baseline  # what the candidate is held to
        self.change: Change | None = None  # from the standard to the candidate
        self.found: Found | None = None  # that change, if it fails the gate
        self.deprecations: list[RunWarning] = []  # new on the candidate, and not accepted
        self.fails_on_deprecation = fails_on_deprecation
        self._acceptances = acceptances
        self._accepted_at: dict[Stack, Acceptance] = {}  # oldest first
        self._not_runnable: list[Acceptance] = []  # of builds that cannot be run again

    def compare(self) -> list[Comparison]:
        """Return the steps that were accepted, and then the candidate's own comparison."""
        timeline, candidate = self.timeline, self.candidate
        if not (timeline.run(self.baseline).ran and timeline.run(candidate).ran):
            return []
        reached, comparisons = [self.baseline], []
        while stack := self._next_accepted(reached[-1]):
            comparisons.append(self._compare(reached[-1], stack))
            comparisons[-1].accepted = self._accepted_at[stack].reason
            reached.append(stack)
        finished = [stack for stack in reached if timeline.run(stack).status == "ok"]
        self.standard = reached[-1]
        if finished and timeline.run(candidate).status == "ok":
            self.standard = finished[-1]  # once an accepted break is mended, those count again
        last = self._compare(self.standard, candidate)
        self.change = self._comparer().change(timeline.run(self.standard), timeline.run(candidate))
        self.found = found = self._found(self.standard, candidate)
        for entry in self._not_runnable:
            if (
                last.change
                and found
                and _is_within(entry, found, entry.fingerprint == self.fingerprint())
            ):
                self._accepted_at[candidate], last.accepted = entry, entry.reason
        self.deprecations = self._new_deprecations()
        comparisons.append(last)
        if self.fails_on_deprecation and self.deprecations:
            words = f"newly warns: {self.deprecations[0].message}"
            comparisons.append(
                Comparison(old=self.baseline.label, new=candidate.label, change=words)
            )
        return comparisons

    @property
    def can_run_again(self) -> bool:
        """Whether a later check can have the candidate by its label alone."""
        return self.candidate.release.published and not self.candidate.is_given

    def fingerprint(self) -> str:
        """Return what an acceptance of the candidate is recognised by."""
        own = fingerprint(self.timeline.scenario, self.timeline.run(self.candidate))
        if self.can_run_again:
            return own
        return digest(own, [(side.label, side.pins) for side in (self.baseline, self.candidate)])

    def mark_accepted(self, changes: list[Change]) -> list[Change]:
        """Return the changes to report. Those behind an accepted break are left out."""
        for change in changes:
            for stack, entry in reversed(self._accepted_at.items()):
                is_reached = stack == self.candidate or Version(change.new) <= Version(stack.label)
                if is_reached and change.severity != "unstable":
                    change.accepted = entry.reason
        if all(self.timeline.run(stack).status == "ok" for stack in self._accepted_at):
            return changes
        return [c for c in changes if c.accepted is not None or not c.behind_fix]

    def _comparer(self) -> Comparer:
        """If the baseline finishes, two runs that both fail follow an accepted break."""
        comparer, is_sound = self.timeline.comparer, self.timeline.run(self.baseline).status == "ok"
        return comparer.with_rules(replace(comparer.rules, compares_failures=is_sound))

    def _compare(self, old: Stack, new: Stack) -> Comparison:
        before, after = self.timeline.run(old), self.timeline.run(new)
        if "ok" in (before.status, after.status):
            return self.timeline.compare(old, new)
        return self._comparer().comparison(before, after)

    def _found(self, old: Stack, new: Stack) -> Found | None:
        timeline = self.timeline
        timeline.confirm(old, new)
        return Found.between(self._comparer(), timeline.run(old), timeline.run(new))

    def _next_accepted(self, start: Stack) -> Stack | None:
        here = Version(start.label)
        entries = [entry for entry in self._acceptances if entry.changes]
        for entry in sorted(entries, key=lambda entry: Version(entry.new), reverse=True):
            if not entry.published or self.candidate.is_given:
                self._not_runnable.append(entry)
                continue
            if not here < Version(entry.new) <= Version(self.candidate.label):
                continue
            stack = self._runnable(entry)
            if stack is None:
                self._not_runnable.append(entry)
            elif self._covers(entry, start, stack):
                self._accepted_at[stack] = entry
                return stack
        return None

    def _covers(self, entry: Acceptance, start: Stack, stack: Stack) -> bool:
        found = self._found(start, stack)
        code = fingerprint(self.timeline.scenario, self.timeline.run(stack))
        is_as_then = entry.fingerprint == code and Version(entry.old) <= Version(start.label)
        return found is not None and _is_within(entry, found, is_as_then)

    def _runnable(self, entry: Acceptance) -> Stack | None:
        axis = self.timeline.axis
        try:
            stack = axis.at(axis.catalogue.exact(entry.new))
        except UsageError:  # it was yanked since
            return None
        if self.timeline.run(stack).ran:
            return stack
        if trouble := self.timeline.outcomes[stack].trouble:
            raise WorkError(f"scikit-learn {stack}, which was accepted, was not run. {trouble}")
        return None

    def _new_deprecations(self) -> list[RunWarning]:
        known = {gist(warning.message) for warning in self.timeline.run(self.baseline).warnings}
        known.update(text for entry in self._acceptances for text in entry.deprecations)
        warnings = self.timeline.run(self.candidate).warnings
        return [
            found for found in warnings if found.deprecation and gist(found.message) not in known
        ]


def _is_within(entry: Acceptance, found: Found, is_same_code: bool) -> bool:
    if entry.values:
        return found.is_within(entry.values, is_same_code)
    return format_1.is_within(entry, found, is_same_code)
