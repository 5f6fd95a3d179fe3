"""A saved model across the stacks: its runs, its verdicts and the causes of its changes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from packaging.requirements import Requirement

from harness.compare import Comparer
from harness.environments import Needs
from harness.errors import WorkError
from harness.explain.budget import Budget
from harness.explain.lab import Lab
from harness.models import stacks
from harness.models.causes import describe_step, failed_step, find_causes
from harness.models.opening import Opened
from harness.models.reference import Reference, check_not_refused
from harness.models.verdicts import WORDS, for_answers, judge, part_of
from harness.records import Change, Comparison, Run, SavedModelCell
from harness.running import Intervention, Outcome, Runner, Scenario
from harness.stacks import Axis, Stack
from harness.timeline import Pair, Timeline


@dataclass(frozen=True)
class Saved:
    opened: Opened
    reference: Reference


def needs_on(runner: Runner, reference: Reference, scenario: Scenario, stack: Stack) -> Needs:
    """Return the scenario's needs, with no package older than the file calls for.

    That holds only for those that the harness chooses. The user's own versions stand.
    """
    base, environments = scenario.needs, runner.environments
    if reference.scenario.needs == reference.needs_elsewhere:
        return base
    original = runner.environment_of(reference.outcome)
    lifted = stacks.upgraded(original, reference.scenario.needs, base, stack.release, environments)
    stated = {Requirement(t).name for t in (*stack.pins, *stack.kept, *stack.limits, *stack.ranges)}
    if not (stated or stack.python or stack.day):
        return lifted
    pins = tuple(pin for pin in lifted.pins if Requirement(pin).name not in stated)
    lifted = replace(lifted, pins=pins)
    return (
        lifted if pins and not environments.obstacle(stack.release, stack.needs(lifted)) else base
    )


class ModelTimeline(Timeline):
    """The stack that saved the file joins the axis, unless one that was asked for has its label."""

    def __init__(self, saved: Saved, runner: Runner, comparer: Comparer, axis: Axis) -> None:
        self.saved, self.reference = saved, saved.reference
        self.original = Stack(saved.reference.release)
        self.targets = [*axis.asked]
        if all(stack.label != self.original.label for stack in axis.asked):
            axis = axis.asking([self.original, *axis.asked])
        super().__init__(saved.reference.scenario, runner, for_answers(comparer), axis)
        if self.original in axis.asked:
            self.outcomes[self.original] = saved.reference.outcome
        self.also_needed: Callable[[Needs], Needs] = lambda needs: needs  # on the targets
        self._cells: dict[Stack, list[SavedModelCell]] = {}

    def fetch(self, stack: Stack, repeat: int = 0) -> Outcome:
        outcome = self.run_anywhere(self.scenario_on(stack), stack, repeat)
        check_not_refused(self.saved.opened.file, outcome.run)
        return outcome

    def run_anywhere(self, scenario: Scenario, stack: Stack, repeat: int = 0) -> Outcome:
        """Run a scenario about this file with the packages that the file has on that stack."""
        if stack != self.original:
            elsewhere = replace(scenario, needs=self.reference.needs_elsewhere)
            try:
                needs = needs_on(self.runner, self.reference, elsewhere, stack)
            except WorkError as error:
                run = Run(release=stack.label, status="unavailable", reason=str(error))
                return Outcome(run, trouble=str(error))
            scenario = replace(scenario, needs=self.also_needed(needs))
        return self.runner.run_on(scenario, stack, Intervention(repeat=repeat))

    def cells(self, stack: Stack) -> list[SavedModelCell]:
        """Return a verdict for each model. The stack that saved them is held to a second run."""
        if stack not in self._cells:
            reference = self.reference.outcome.run
            run = self.fetch(stack, repeat=1).run if stack == self.original else self.run(stack)
            if stack == self.original:
                self.comparer.learn_unstable(reference, run)
            cells = self._cells[stack] = []
            for model in self.reference.models:
                part = part_of(run, model.name)
                cells.append(judge(model.name, part_of(reference, model.name), part, self.comparer))
                step = failed_step(model, part)
                if step and step.path:
                    # After the error, it would be taken for a part of its message, and hidden.
                    cells[-1].detail = f"in {describe_step(model, step)}, {cells[-1].detail}"
            for name, why in self.reference.unasked.items():
                cells.append(SavedModelCell(name, reference.release, run.release, "not run", why))
        return self._cells[stack]

    def verdicts(self) -> dict[Stack, list[SavedModelCell]]:
        """Return the cells of the stacks that were asked for, and of those run in between."""
        between = (stack for stack in self.stacks if stack != self.original)
        return {stack: self.cells(stack) for stack in sorted({*self.targets, *between})}

    def against_reference(self, stack: Stack) -> Comparison:
        compared = {}
        if self.run(stack).ran:
            if self.original in self.outcomes and stack in self.targets:
                self.confirm(self.original, stack)
            ledger = self.comparer.ledger(self.reference.outcome.run, self.run(stack))
            compared = ledger.count_compared()
        cells = self.cells(stack)
        changed = [f"{c.model} {WORDS[c.verdict]}: {c.detail}" for c in cells if c.has_changed]
        gaps = [f"has no verdict on {c.model}: {c.detail}" for c in cells if c.verdict == "not run"]
        return Comparison(
            old=self.original.label,
            new=stack.label,
            change=changed[-1] if changed else "",
            compared=compared,
            gaps=gaps if cells else ["holds no model that could be asked"],
        )

    def changes(self) -> Iterator[tuple[Pair, Change]]:
        """A model that runs again is fixed only if it also gives the original's answers."""
        found = list(super().changes())
        for pair, change in found:
            if change.severity == "fixed" and self._has_changed_on(pair[1]):
                wrong = self.comparer.change(self.reference.outcome.run, self.run(pair[1]))
                if wrong is None:
                    continue
                wrong.old, change = change.old, wrong
                change.summary = f"loads again, but differs from {self.original}: {wrong.summary}"
            elif self._spans_a_break(pair) and self._has_changed_on(pair[1]):
                continue  # that is told where it loads again
            yield pair, change

    def explain(
        self, pair: Pair, change: Change, budget: Budget, say: Callable[[str], None]
    ) -> None:
        runs_again = self.run(pair[0]).status != "ok" and self.run(pair[1]).status == "ok"
        if runs_again and change.severity != "fixed":
            return  # the cause lies at an earlier release, and is told there
        lab = Lab(self.runner, self.comparer, budget, self.run_seconds, say)
        sides = [lab.side(self.scenario, self.outcomes[stack]) for stack in pair]
        change.causes = find_causes(lab, pair, sides[0], sides[1], self.reference.models)

    def _has_changed_on(self, stack: Stack) -> bool:
        return any(cell.has_changed for cell in self.cells(stack))

    def _spans_a_break(self, pair: Pair) -> bool:
        return any(pair[0] < s < pair[1] and self.run(s).status != "ok" for s in self.stacks)
