"""A test's timeline, and which of many changed tests get experiments."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from harness.compare import Comparer
from harness.explain.lab import outcome_as_finding
from harness.library.scenarios import scenario_of_test
from harness.library.suite import Suite
from harness.records import Change
from harness.running import Outcome
from harness.stacks import Axis, Stack
from harness.timeline import Timeline

MOST_EXPLAINED = 12
NOT_CHOSEN = "Experiments went to other changed tests. Run this one alone to have it explained."
NOT_ALONE = "The test behaves differently without the tests before it, so no experiment was made."


class SuiteTimeline(Timeline):
    """Its runs come from sessions that other tests share. Experiments run the test alone."""

    needs_results = False

    def __init__(self, suite: Suite, name: str, comparer: Comparer, axis: Axis) -> None:
        aliases = suite.aliases.get(name, ())
        code_on = {s: scenario_of_test(suite.scenario_on(s), name, aliases) for s in suite.code_on}
        scenario = scenario_of_test(suite.scenario, name, aliases)
        super().__init__(scenario, suite.runner, comparer, axis, code_on)
        self.suite = suite
        self.outcomes = {stack: self.fetch(stack) for stack in axis.asked}

    def fetch(self, stack: Stack, repeat: int = 0) -> Outcome:
        """An import that works on another release was lost with an upgrade, which is a break."""
        suite, name = self.suite, self.scenario.name
        outcome = suite.outcome(name, stack, repeat)
        if outcome.run.error and outcome.run.error.missing_module:
            others = (suite.outcome(name, other).run for other in self.axis.asked)
            if any(run.ran for run in others):
                return outcome_as_finding(outcome)
        return outcome

    def between(self, old: Stack, new: Stack) -> "SuiteTimeline":
        axis = self.axis.asking([old, new])
        other = SuiteTimeline(self.suite, self.scenario.name, self.comparer, axis)
        other._steady = self._steady
        return other

    def with_suite(self, edited: Suite, excused: Iterable[str]) -> "SuiteTimeline":
        """Return the test's timeline in a suite with edits, which pass the parameters `excused`."""
        comparer = self.comparer.across_fixes().excusing(excused)
        other = SuiteTimeline(edited, self.scenario.name, comparer, self.axis)
        other._steady = self._steady
        return other

    def stands_alone(self) -> bool:
        """Whether it does alone what it does among its neighbours. If not, experiments mislead."""
        for stack in sorted({stack for pair in self.boundaries() for stack in pair}):
            alone, among = self.runner.run_on(self.scenario_on(stack), stack).run, self.run(stack)
            alone = outcome_as_finding(Outcome(alone)).run
            if alone.status != among.status or self.comparer.differs(among, alone):
                return False
        return True


class Trouble(NamedTuple):
    error: str  # its type; empty where only numbers differ
    words: str  # its message, or else the first call whose numbers differ
    place: str = ""


def trouble_of(timeline: Timeline) -> Trouble | None:
    """Return how a test's run on the target is not the baseline's, if it is not."""
    old, new = (timeline.run(stack) for stack in timeline.axis.asked)
    if new.status != "ok":
        error = new.error
        return (
            Trouble(error.type, error.message, str(error.place))
            if error
            else Trouble(new.status, "")
        )
    differences = timeline.comparer.differences(old, new)
    if not any(each.severity != "equivalent" for each in differences):
        return None
    moved = {old.about[each.name].call for each in differences if each.name in old.about}
    return Trouble("", next((call.subject for call in old.calls if call.name in moved), ""))


def worth_experiments(timelines: Sequence[Timeline]) -> set[str]:
    """Choose one test for each kind of change before a second of any, the worst first."""
    changed = [
        (timeline, changes)
        for timeline in timelines
        if (changes := [c for _, c in timeline.changes() if c.severity != "unstable"])
    ]
    changed.sort(key=lambda found: (min(c.rank[0] for c in found[1]), found[0].run_seconds > 1))
    seen: Counter[object] = Counter()
    turns = {}
    for timeline, changes in changed:
        kinds = [_kind(timeline, change) for change in changes]
        turns[timeline.scenario.name] = min(seen[kind] for kind in kinds)
        seen.update(kinds)
    return set(sorted(turns, key=turns.__getitem__)[:MOST_EXPLAINED])


def _kind(timeline: Timeline, change: Change) -> object:
    """Changes of one kind are likely to share their cause."""
    old, new = (
        next(found.run for found in timeline.outcomes.values() if found.run.release == version)
        for version in (change.old, change.new)
    )
    moved = {old.about[d.name].call for d in change.differences if d.name in old.about}
    if moved:
        return change.new, next((call.subject for call in old.calls if call.name in moved), None)
    error = new.error or old.error
    return change.new, error and (error.type, error.message[:30])
