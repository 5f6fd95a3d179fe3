"""Scripts as the subject of a check, held to what was accepted."""

from collections.abc import Sequence

from harness.gate.accepted import Accepted
from harness.gate.base import Base
from harness.gate.scenario_check import ScenarioCheck
from harness.records import Comparison, Document, ScenarioResult
from harness.running import Scenario
from harness.stacks import Axis
from harness.study.scripts import Scripts
from harness.study.session import Session
from harness.text import count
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

    def explain(self, timeline: Timeline, result: ScenarioResult) -> None:
        """What was accepted has been looked at, so no check pays for its cause again."""
        if timeline in self._accepted:
            result.changes = [change for _, change in timeline.changes()]
        else:
            super().explain(timeline, result)

    def finish(self, document: Document, timelines: Sequence[Timeline]) -> None:
        for result in document.scenarios:
            if self._base is not None and result.command:
                program, _, *rest = result.command
                result.command = [program, "check", "--base", self._base.revision.name, *rest]
            result.changes = self.checks[result.name].mark_accepted(result.changes)
