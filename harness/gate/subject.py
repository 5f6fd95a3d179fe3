"""Scripts as the subject of a check, held to what was accepted."""

from collections.abc import Sequence

from harness.compare import describe_failure
from harness.gate.accepted import Accepted
from harness.gate.base import Base
from harness.gate.replaced import blame_replacement
from harness.gate.scenario_check import ScenarioCheck
from harness.library import Suite
from harness.records import Comparison, Document, ScenarioResult
from harness.running import Scenario
from harness.stacks import Axis
from harness.study.scripts import Scripts
from harness.study.session import Session
from harness.text import count, listing
from harness.timeline import Timeline


class Check(Scripts):
    command = "check"

    def __init__(
        self,
        session: Session,
        scenarios: Sequence[Scenario],
        known: Accepted,
        is_strict: bool,
        base: Base | None = None,
    ) -> None:
        super().__init__(session, scenarios)
        self.checks: dict[str, ScenarioCheck] = {}
        self._known = known
        self._is_strict = is_strict
        self._base = base
        self._accepted: set[Timeline] = set()  # those with changes, which are all accepted

    def timeline_of(self, scenario: Scenario, axis: Axis) -> Timeline:
        timeline = super().timeline_of(scenario, axis)
        if self._base is not None and len(axis.asked) > 1:
            timeline.code_on = {axis.asked[0]: self._base.scenario_then(scenario)}
            if self._base.has_edited(scenario):
                timeline.comparer = timeline.comparer.across_edits()
        return timeline

    def timeline_of_test(self, suite: Suite, name: str, axis: Axis) -> Timeline:
        timeline = super().timeline_of_test(suite, name, axis)
        if timeline.code_on:
            timeline.comparer = timeline.comparer.across_edits()
        return timeline

    def settle(self, axis: Axis) -> Axis:
        for suite in self.suites if self._base is not None and len(axis.asked) > 1 else ():
            assert self._base is not None
            suite.code_on = {axis.asked[0]: self._base.scenario_then(suite.scenario)}
        return super().settle(axis)

    def compare(self, timeline: Timeline) -> list[Comparison]:
        entries = [
            entry for entry in self._known.accepted if entry.script == timeline.scenario.identity
        ]
        check = self.checks[timeline.scenario.name] = ScenarioCheck(
            timeline, entries, self._is_strict
        )
        comparisons = check.compare()
        changed = [each for each in comparisons if each.change]
        if changed and all(each.accepted is not None for each in changed):
            self._accepted.add(timeline)
        return comparisons

    def prepare_explanation(self, changed: Sequence[Timeline]) -> None:
        if failing := [timeline for timeline in changed if timeline not in self._accepted]:
            self.session.progress.say(
                f"{count(len(failing), 'scenario')} changed. Looking for the release and the "
                "cause. --no-explain skips that, and gives the same outcome."
            )
        self._explaining.prepare(failing)

    def explain(self, timeline: Timeline, result: ScenarioResult) -> None:
        """What was accepted has been looked at, so no check pays for its cause again."""
        if timeline in self._accepted:
            result.changes = [change for _, change in timeline.changes()]
        elif not self._is_due_to_files(timeline, result):
            super().explain(timeline, result)

    def _is_due_to_files(self, timeline: Timeline, result: ScenarioResult) -> bool:
        if self._base is None or not self._base.changed_files:
            return False
        taken_back = self._base.with_files_then(timeline.scenario)
        files = listing(self._base.changed_files, 3)
        return blame_replacement(self.session, timeline, result, taken_back, files)

    def finish(self, document: Document, timelines: Sequence[Timeline]) -> None:
        for result in document.scenarios:
            old, new = result.runs[0], result.runs[-1]
            if old.status == "skipped" and new.ran and new.status != "ok":
                result.gaps.append(f"fails on {new.release}: it {describe_failure(new)}")
            if self._base is not None and result.command:
                program, _, *rest = result.command
                result.command = [program, "check", "--base", self._base.revision.name, *rest]
            if not result.is_left_out:
                result.changes = self.checks[result.name].mark_accepted(result.changes)
        if self._base is not None:
            self._base.tell_of_untested(document)
