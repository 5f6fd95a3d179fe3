"""Explain a change between two sides that files or revisions state, with no releases between."""

from collections.abc import Callable
from dataclasses import replace

from harness.compare import Comparer
from harness.errors import WorkError
from harness.explain.bisection import boundary
from harness.explain.budget import Budget, OutOfTimeError
from harness.explain.lab import Lab, Setup, processor_seconds
from harness.explain.packages.bumps import BumpSearch, ByRelease, Explanation
from harness.explain.packages.edit import cause_in_edit, edited_files
from harness.explain.packages.results import AnyResult
from harness.explain.proof import Effect
from harness.records import Cause, ScenarioResult
from harness.running import Scenario
from harness.stacks import Axis, Stack
from harness.text import listing
from harness.timeline import Timeline


class Sides:
    def __init__(
        self,
        timeline: Timeline,
        new_comparer: Callable[[], Comparer],
        by_release: ByRelease,
        budget_seconds: float | None,
        say: Callable[[str], None],
    ) -> None:
        self._timeline, self._new_comparer, self._by_release = timeline, new_comparer, by_release
        self._budget_seconds, self._say = budget_seconds, say
        self._old, self._new = timeline.axis.asked
        self._then, self._now = timeline.scenario_on(self._old), timeline.scenario
        self._found = Explanation()

    def explain(self, result: ScenarioResult) -> None:
        """Fill in the result's changes, its patch and the pins to hold back."""
        timeline, found = self._timeline, self._found
        result.changes = [change for _, change in timeline.changes()]
        if not result.changes or result.changes[0].severity in ("unstable", "equivalent"):
            return
        whole = result.changes[0]
        try:
            self._blame()
        except (OutOfTimeError, WorkError) as error:
            found.causes.append(Cause(kind="unexplained", subject="", summary=str(error)))
        if not (found.causes or found.changes):
            summary = "No experiment showed a cause."
            found.causes.append(Cause(kind="unexplained", subject="", summary=summary))
        whole.causes = found.causes
        result.changes = [*found.changes, *([whole] if found.causes else [])]
        result.patch, result.hold_back = found.patch, found.hold_back
        for stack, outcome in found.walked.outcomes.items() if found.walked else ():
            if stack.label not in (self._old.label, self._new.label):
                timeline.outcomes[stack] = outcome

    def _lab(self, timeline: Timeline) -> Lab:
        seconds = max(map(processor_seconds, timeline.outcomes.values()))
        budget = Budget.for_runs_of(2 * seconds, self._budget_seconds)
        return Lab(timeline.runner, timeline.comparer, budget, timeline.run_seconds, self._say)

    def _blame(self) -> None:
        timeline, old, new = self._timeline, self._old, self._new
        files = edited_files(self._then, self._now, [timeline.run(old), timeline.run(new)])
        if not files:
            same_code = timeline.along(timeline.axis)
            same_code.outcomes.update(timeline.outcomes)
            BumpSearch(same_code, self._lab(same_code), self._by_release).explain(self._found)
            return
        lab = self._lab(timeline)
        sides = (lab.side(timeline.scenario_on(s), timeline.outcomes[s]) for s in (old, new))
        self._symptom = AnyResult(lab, *sides)
        self._by_code = {
            is_new: Timeline(code, timeline.runner, self._new_comparer(), timeline.axis)
            for is_new, code in ((False, self._then), (True, self._now))
        }
        self._by_code[False].outcomes[old] = timeline.outcomes[old]
        self._by_code[True].outcomes[new] = timeline.outcomes[new]
        self._blame_with_edit(files)

    def _blame_with_edit(self, files: list[str]) -> None:
        symptom, found = self._symptom, self._found
        final = symptom.moved(symptom.new)
        if self._effect(self._now, self._old) == "restored":
            self._blame_packages(self._now, self._old)
        elif self._effect(self._then, self._new) == "restored":
            found.causes.append(cause_in_edit(symptom, files, is_shown=True))
        elif meeting := self._meeting():
            today = self._setup(self._now, meeting)
            moved = symptom.moved(today)
            # An edit that makes up for a package moves values there that end up unmoved.
            is_shown = moved.keys() <= final.keys()
            if moved:
                found.causes.append(
                    cause_in_edit(symptom.between(symptom.old, today), files, is_shown)
                )
            ends = [symptom.lab.run(side).status for side in (today, symptom.new)]
            if (is_shown and moved != final) or ends[0] != ends[1]:
                self._blame_packages(self._now, meeting)
            if moved:
                found.hold_back = found.patch = None  # neither would bring the old results back
        elif self._moves_alike(self._then, self._new):
            self._blame_packages(self._then, self._old)
            found.hold_back = found.patch = None  # they were tried on code that is gone
        else:
            summary = (
                f"The edit of {listing(files, 3)} and the packages could not be told apart: no "
                "release runs today's code and gives the old results with the old code."
            )
            found.causes.append(Cause(kind="unexplained", subject="", summary=summary))
            found.causes[-1].experiments = symptom.lab.take_log()

    def _meeting(self) -> Stack | None:
        """Return a stack on which today's code runs, and the old code has its old results.

        The latest is tried first: an edit for the new side may mean something else on the old.
        """
        old, new = self._old, self._new
        axis = Axis(self._timeline.axis.catalogue, own=old)
        steps = [old, *axis.between(old, replace(new, is_given=False)), new]

        def is_good(stack: Stack) -> bool | None:
            effect = self._effect(self._then, stack)
            return effect == "restored" if self._by_code[False].run(stack).ran else None

        last = boundary(steps, is_good)[0]
        return next((s for s in (last, old) if self._effect(self._now, s) != "failed"), None)

    def _blame_packages(self, code: Scenario, start: Stack) -> None:
        own = self._by_code[code is self._now]
        own.axis = own.axis.asking([start, self._new])
        own.outcomes = {stack: own.outcomes[stack] for stack in own.axis.asked}
        if own.confirm(start, self._new):
            BumpSearch(own, self._lab(own), self._by_release).explain(self._found)

    def _setup(self, code: Scenario, stack: Stack) -> Setup:
        own = self._by_code[code is self._now]
        return self._symptom.lab.side(code, own.outcomes[stack])

    def _moves_alike(self, code: Scenario, stack: Stack) -> bool:
        symptom = self._symptom
        if not self._by_code[code is self._now].run(stack).ran:
            return False
        return symptom.moved(self._setup(code, stack)) == symptom.moved(symptom.new)

    def _effect(self, code: Scenario, stack: Stack) -> Effect:
        """Run one side's code on a stack, and hold it to the old side."""
        symptom = self._symptom
        symptom.lab.budget.check()
        if not self._by_code[code is self._now].run(stack).ran:
            return "failed"
        trial = self._setup(code, stack)
        effect = symptom.judge(trial)
        tried = "today's code" if code is self._now else "the code before the edit"
        symptom.lab.note(trial, tried, symptom.describe(trial, effect))
        return effect
