"""From a scenario's timeline to its explained changes and its patch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from harness.explain import fixes
from harness.explain.budget import Budget
from harness.explain.crossing import Blame, Crossing
from harness.explain.finding import Blamer, FoundCause
from harness.explain.lab import Lab, Setup, processor_seconds
from harness.explain.moves import Edit
from harness.explain.narrowing import narrow
from harness.explain.neighbours import neighbours
from harness.explain.porting import Port, Tell, locate, port
from harness.explain.proof import applied
from harness.explain.search import search
from harness.explain.symptoms import RecordedSymptom
from harness.records import Cause, Change, Patch
from harness.running import Intervention, Outcome
from harness.stacks import Axis, Stack
from harness.timeline import Pair, Timeline

_MOST_REMAINING = 5
_RUNS_FOR_A_CAUSE = 5


def explain(
    timeline: Timeline,
    *,
    budget_seconds: float | None = None,
    say: Callable[[str], None] = lambda _: None,
    try_fixes: bool = True,
    seeds: int | None = None,
) -> tuple[list[Change], Patch | None]:
    """Return the changes with their causes, and the patch. Narrowing adds runs to `timeline`."""
    explainer = Explainer(timeline, budget_seconds, say, seeds, try_fixes)
    explained = explainer.explain_timeline(timeline)
    timeline.runner.map(timeline.run, {stack for found in explained for stack in found.pair})
    patch = explainer.patch(explained) if try_fixes else None
    return [found.change for found in explained], patch


def _quiet(message: str) -> None:
    pass


def unedited(timeline: Timeline) -> tuple[Lab, Port]:
    """Return a port with no edits for a scenario with two sides, and a lab for its runs."""
    lab = Lab(
        timeline.runner, timeline.comparer, Budget(float("inf")), timeline.run_seconds, _quiet
    )
    old, new = (lab.side(timeline.scenario, timeline.outcomes[s]) for s in timeline.axis.asked)
    return lab, Port(old, new, new, [], [], [])


@dataclass
class _Explained:
    pair: Pair
    change: Change
    findings: list[FoundCause] = field(default_factory=list)
    onward: Setup | None = None  # what runs again, once its errors are mended or bypassed


class _Variant(Timeline):
    """The timeline of edited code."""

    def __init__(self, original: Timeline, setup: Setup) -> None:
        super().__init__(setup.scenario, original.runner, original.comparer, original.axis)
        self.intervention = setup.intervention

    def fetch(self, stack: Stack, repeat: int = 0) -> Outcome:
        return self.runner.run_on(self.scenario, stack, replace(self.intervention, repeat=repeat))


class Explainer:
    def __init__(
        self,
        timeline: Timeline,
        budget_seconds: float | None,
        say: Callable[[str], None],
        seeds: int | None,
        try_fixes: bool = True,
    ) -> None:
        self._original, self._asked = timeline, timeline.stacks
        self._seconds = max(map(processor_seconds, timeline.outcomes.values()), default=0.0)
        self._chosen, self._say, self._try_fixes = budget_seconds, say, try_fixes
        self.lab = Lab(
            timeline.runner, timeline.comparer, self._budget(), timeline.run_seconds, say
        )
        self.lab.seeds = seeds
        self._variants: list[_Variant] = []

    @property
    def estimate(self) -> str:
        """A sentence on how long one cause takes to find, if that is worth one."""
        minutes = round(_RUNS_FOR_A_CAUSE * self._original.run_seconds / 60)
        return f"That takes about {minutes} min for each cause." if minutes else ""

    def _budget(self) -> Budget:
        return Budget.for_runs_of(self._seconds, self._chosen)

    def _side(self, timeline: Timeline, stack: Stack) -> Setup:
        timeline.run(stack)
        intervention = getattr(timeline, "intervention", Intervention())
        return self.lab.side(timeline.scenario_on(stack), timeline.outcomes[stack], intervention)

    def _variant(self, setup: Setup, stack: Stack) -> Timeline:
        """Return the timeline of `setup`'s code, which starts with its run if that was made."""
        for variant in self._variants:
            if (variant.scenario, variant.intervention) == (setup.scenario, setup.intervention):
                break
        else:
            self._variants.append(variant := _Variant(self._original, setup))
        own = self._original.outcomes.get(stack)
        if own and own.environment_key == setup.environment.key and (run := self.lab.known(setup)):
            variant.outcomes.setdefault(stack, replace(run, environment_key=own.environment_key))
        return variant

    def _later(self, stack: Stack) -> list[Stack]:
        return [stack, *(other for other in self._asked if other > stack)]

    def explain_timeline(self, timeline: Timeline) -> list[_Explained]:
        self._say(f"{timeline.scenario.name}: finding the exact releases. {self.estimate}")
        narrow(timeline, self.lab.branch(self._budget()), lambda stack: self._side(timeline, stack))
        pending = [_Explained(pair, change) for pair, change in timeline.changes()]

        def is_hidden(found: _Explained) -> bool:
            """An error lies between its two runs, or stops them both."""
            old, new = found.pair
            between = [s for s in timeline.stacks if old < s < new]
            is_across = any(timeline.run(stack).status != "ok" for stack in between)
            return is_across or all(timeline.run(stack).status != "ok" for stack in found.pair)

        explained = [found for found in pending if not is_hidden(found)]
        timeline.runner.map(lambda found: self._explain_change(timeline, found), explained)
        mended = next((found for found in explained if found.onward), None)
        hidden = [f for f in pending if is_hidden(f) and not (mended and f.pair > mended.pair)]
        timeline.runner.map(lambda found: self._explain_change(timeline, found), hidden)
        explained += hidden
        if mended and mended.onward and len(later := self._later(mended.pair[1])) > 1:
            # The error hid whatever came after it, so go on with the mended code.
            onward = self._variant(mended.onward, mended.pair[1])
            timeline.runner.map(onward.run, later)
            known = {found.pair for found in explained if found.change.severity != "fixed"}
            for found in self.explain_timeline(onward):
                found.change.behind_fix = True
                if found.pair not in known and found.change.severity != "unstable":
                    explained.append(found)
        # Two runs that finished and differ are told of, whatever the mended code has shown.
        shown = [f.pair for f in explained if f.change.severity in ("predictions", "values")]
        for found in pending:
            old, new = found.pair
            is_shown = any(old <= first and last <= new for first, last in shown)
            has_finished = all(timeline.run(stack).status == "ok" for stack in found.pair)
            if has_finished and not is_shown and all(found is not other for other in explained):
                self._explain_change(timeline, found)
                explained.append(found)
        return sorted(explained, key=lambda found: found.pair)

    def _explain_change(self, timeline: Timeline, found: _Explained) -> None:
        if found.change.severity == "unstable":
            return
        lab = self.lab.branch(self._budget())
        old, new = (self._side(timeline, stack) for stack in found.pair)
        searched = search(lab, old, new, _crossing(lab, found.pair, timeline.axis))
        found.findings = searched.findings
        if not found.findings:
            cause = Cause(kind="unexplained", subject="", summary="No experiment showed a cause.")
            cause.experiments = lab.take_log()
            found.findings.append(FoundCause(cause, []))
        lab = self.lab.branch(Budget(float("inf")))
        edited = applied(lab, new, searched.edits) or new
        if found.change.severity == "broken" and searched.past_errors:
            found.onward = searched.past_errors
        for finding in found.findings:
            locate(lab, finding, new, searched.edits)
            found.change.causes.append(finding.cause)
            if finding.edits and self._try_fixes:
                self._try_fix(finding, searched.edits, found.pair, old, edited)

    def _try_fix(
        self, finding: FoundCause, edits: Sequence[Edit], pair: Pair, old: Setup, edited: Setup
    ) -> None:
        cause, before = finding.cause, self.lab.run(old)
        self._say(f"{old.scenario.name}: trying the fix for {cause.subject} on later releases")
        mended, comparer = self._variant(edited, pair[1]), self.lab.comparer_for(old, edited)
        judge = fixes.judge_finding(finding, before, comparer)
        later = self._later(pair[1])
        cause.holds_on, cause.fails_on = fixes.try_on_releases(mended, later, judge, self._budget())
        for stack in mended.stacks:
            self._side(mended, stack)  # the patch may well be these very edits
        cause.baseline = old.release
        cause.run_with = [e.words for e in edits if all(e is not own for own in finding.edits)]
        after = mended.run(pair[1])
        left = comparer.differences(before, after)
        cause.partial = bool(left) or after.status != "ok"
        cause.remaining = list(dict.fromkeys(each.summary for each in left))[:_MOST_REMAINING]

    def port(
        self,
        pair: Pair,
        earlier: Sequence[Edit] = (),
        explains: bool = True,
        tell: Tell | None = None,
    ) -> Port:
        """Take the code from one stack to the other in a single search.

        `earlier` are the edits that other scenarios need, which may touch this one's modules.
        """
        lab = self.lab.branch(self._budget())
        old, new = (self._side(self._original, stack) for stack in pair)
        blamer = _crossing(lab, pair, self._original.axis) if explains else None
        return port(lab, old, new, earlier, blamer, tell)

    def patch(self, explained: Sequence[_Explained]) -> Patch | None:
        """Return the edits that take the code from the first release that runs it to the last."""
        timeline = self._original
        start = next((s for s in self._asked if timeline.run(s).status == "ok"), None)
        if start is None or start == self._asked[-1] or not any(f.findings for f in explained):
            return None
        target = self._asked[-1]
        done = self.port((start, target), explains=False)
        if not done.diff:
            return None
        baseline = self._side(timeline, start)
        judge = fixes.judge_whole(timeline.run(start), self.lab.comparer_for(baseline, done.result))
        wrong = judge(self.lab.branch(Budget(float("inf"))).whole_outcome(done.result).run)
        holds, fails = ([], {target.label: wrong}) if wrong else ([target.label], {})
        mended = [finding.cause for finding in done.findings if finding.edits]
        return Patch(done.diff, holds, fails, mended, done.notes)


def _crossing(lab: Lab, pair: Pair, axis: Axis) -> Blamer:
    crossing = Crossing(lab, pair)

    def blame(symptom: RecordedSymptom) -> Blame:
        found = crossing.blame(symptom.old, symptom.new, symptom.differs)
        is_cheap = symptom.new.scenario.entry == "replay"
        if found.scikit_learn is None and is_cheap and (near := neighbours(symptom, axis, pair)):
            (first, old), (second, new) = near.items()
            return Crossing(lab, (first, second)).blame(old, new, symptom.differs)
        return found

    return blame
