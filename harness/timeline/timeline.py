"""One scenario's runs in the order of their stacks, and the boundaries between them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Protocol

from harness.compare import Comparer
from harness.compare.ledger import OUTCOME
from harness.probe.observing.capture import IN_WORKERS
from harness.records import Change, Comparison, Run
from harness.running import Intervention, Outcome, Runner, Scenario
from harness.running.rehashing import FIRST_REHASHED
from harness.running.runner import labelled
from harness.stacks import Axis, Stack
from harness.timeline.narrowing import next_to_try

Pair = tuple[Stack, Stack]

_SURVEY_SECONDS = 10  # a scenario that is quicker than this is run on every series
_CLOSE_TO_LIMIT = 0.5  # of the time limit
Again = Callable[[int], Sequence[tuple[Run, Run]]]  # each side's first run, and its nth repeat

_MOST_PLAIN_REPEATS = 3
_REPEATS_OF_OUTPUTS = 3  # random inputs show in a call, but a lone number can repeat by luck
_HASH_SEEDS = 3


class Allowance(Protocol):
    spent: float

    @property
    def is_spent(self) -> bool: ...


class Timeline:
    """`run`, `confirm`, `boundaries`, `changes`, `compare` and `narrow` make the runs they need."""

    needs_results = True  # otherwise finishing is result enough

    def __init__(
        self,
        scenario: Scenario,
        runner: Runner,
        comparer: Comparer,
        axis: Axis,
        code_on: Mapping[Stack, Scenario] | None = None,
    ) -> None:
        """`code_on` holds the scenario as a stack has it, where that is other code."""
        self.scenario = scenario
        self.runner = runner
        self.comparer = comparer
        self.axis = axis
        self.code_on = code_on or {}
        self.outcomes: dict[Stack, Outcome] = {}
        self._repeated: set[Stack] = set()
        self._steady: set[str] = set()  # keys that differed, and were the same in repeated runs
        self._differing_pairs: set[Pair] = set()  # neighbours or not

    def along(self, axis: Axis) -> "Timeline":
        """Return the scenario's timeline on other stacks, knowing what was steady on these."""
        other = Timeline(self.scenario, self.runner, self.comparer, axis)
        other._steady = self._steady
        return other

    def between(self, old: Stack, new: Stack) -> "Timeline":
        """Return the timeline of just these two stacks, with their runs."""
        other = self.along(self.axis.asking([old, new]))
        other.code_on = self.code_on
        other.outcomes = {stack: self.outcomes[stack] for stack in (old, new)}
        return other

    def keep(self, stack: Stack, outcome: Outcome) -> None:
        """Take a run that was made elsewhere as the stack's."""
        self.outcomes[stack] = labelled(outcome, stack)

    def scenario_on(self, stack: Stack) -> Scenario:
        return self.code_on.get(stack, self.scenario)

    def fetch(self, stack: Stack, repeat: int = 0) -> Outcome:
        return self.runner.run_on(self.scenario_on(stack), stack, Intervention(repeat=repeat))

    def run(self, stack: Stack) -> Run:
        if stack not in self.outcomes:
            self.outcomes[stack] = self.fetch(stack)
        return self.outcomes[stack].run

    @property
    def stacks(self) -> list[Stack]:
        """The stacks whose run says something about them, oldest first."""
        return sorted(stack for stack, found in self.outcomes.items() if found.run.ran)

    @property
    def run_seconds(self) -> float:
        finished = [found for found in self.outcomes.values() if found.run.status != "timeout"]
        return max((found.seconds for found in finished), default=0.0)

    def confirm(self, old: Stack, new: Stack) -> bool:
        """Return whether they differ, once damage and what differs by itself are ruled out."""
        if not self.comparer.differs(self.run(old), self.run(new)):
            return False
        for stack in (old, new):
            if self.runner.mends(self.outcomes[stack]):
                del self.outcomes[stack]
        runs = self.run(old), self.run(new)
        pending = [stack for stack in (old, new) if stack not in self._repeated]
        if pending and not self._differing(*runs) <= self._steady:
            self._repeated.update(pending)
            learn_variations(self.comparer, *runs, lambda repeat: self._again(pending, repeat))
            self._steady |= self._differing(*runs)
        if not self.comparer.differs(*runs):
            return False
        self._differing_pairs.add((old, new))
        return True

    def compare(self, old: Stack, new: Stack) -> Comparison:
        self.confirm(old, new)
        was_slow = self.outcomes[old].seconds > _CLOSE_TO_LIMIT * self.runner.timeout
        return self.comparer.comparison(self.run(old), self.run(new), self.needs_results, was_slow)

    def compare_asked(self) -> list[Comparison]:
        """Compare the stacks that were asked for with each other, whatever lies between them."""
        ran = [stack for stack in self.axis.asked if self.run(stack).ran]
        finished = [stack for stack in ran if self.run(stack).status == "ok"]
        if len(self.axis.asked) == len(ran) == 1:
            return [self.compare(ran[0], ran[0])]
        pairs = [p for p in self._pairs(ran) if not finished or set(p).intersection(finished)]
        comparisons = [self.compare(*pair) for pair in pairs]
        if len(finished) > 2 and not any(found.change for found in comparisons):
            # Steps that are each within tolerance can add up to a change.
            ends = self.compare(finished[0], finished[-1])
            if ends.change:
                comparisons.append(ends)
        return comparisons

    def boundaries(self) -> list[Pair]:
        return [pair for pair in self._pairs(self.stacks) if self.confirm(*pair)]

    def narrow(self, budget: Allowance) -> None:
        """Run stacks in between until each boundary lies between neighbours."""
        while not budget.is_spent:
            survey = self.run_seconds < _SURVEY_SECONDS
            wanted: dict[Stack, None] = {}
            for old, new in self.boundaries():
                if not any(old < stack < new for stack in self.stacks):
                    wanted |= dict.fromkeys(next_to_try(self.axis, old, new, self.outcomes, survey))
            if not wanted:
                return
            self.runner.map(self.run, wanted)
            budget.spent += sum(self.outcomes[stack].seconds for stack in wanted)

    def changes(self) -> Iterator[tuple[Pair, Change]]:
        found = self.boundaries()
        drifts: list[Pair] = []
        for old, new in sorted(self._differing_pairs, reverse=True):
            if not any(old <= a and b <= new for a, b in [*found, *drifts]):
                drifts.append((old, new))
        has_told_unstable = False
        for old, new in sorted({*self._pairs(self.stacks), *drifts}):
            change = self.comparer.change(self.run(old), self.run(new))
            if change is None or (change.severity == "unstable" and has_told_unstable):
                continue
            has_told_unstable = has_told_unstable or change.severity == "unstable"
            yield (old, new), change

    def mark_returns(self, changes: Sequence[Change]) -> None:
        """Note which changes undo earlier ones, so that the two together are not called one."""
        runs = {self.run(s).release: self.run(s) for s in self.stacks if self.run(s).status == "ok"}
        earlier: list[Run] = []
        for change in (each for each in changes if not each.behind_fix):
            if (new := runs.get(change.new)) is not None:
                change.returns_to = [old.release for old in earlier if self._are_same(old, new)]
            if change.old in runs:
                earlier.append(runs[change.old])

    def _are_same(self, old: Run, new: Run) -> bool:
        found = self.comparer.comparison(old, new, self.needs_results, False)
        return not (found.change or found.gaps)

    def _pairs(self, stacks: list[Stack]) -> list[Pair]:
        """Return the neighbours, and the runs that finished on either side of some that failed."""
        finished = [stack for stack in stacks if self.run(stack).status == "ok"]
        return sorted({*pairwise(stacks), *pairwise(finished)})

    def _differing(self, old: Run, new: Run) -> set[str]:
        entries = self.comparer.ledger(old, new).entries
        return {name for name, entry in entries.items() if entry.is_change or entry.shift}

    def _again(self, stacks: list[Stack], repeat: int) -> list[tuple[Run, Run]]:
        repeats = self.runner.map(lambda stack: self.fetch(stack, repeat).run, stacks)
        return [(self.run(s), run) for s, run in zip(stacks, repeats, strict=True) if run.ran]


def learn_variations(comparer: Comparer, old: Run, new: Run, again: Again) -> None:
    """Teach `comparer` until the runs agree, or until further repeats would tell nothing."""
    skewed = again(1)
    # A skewed run that is like the first shows at once that nothing varies, for whatever reason.
    needs_another = not all(comparer.ledger(*runs).is_steady for runs in skewed)
    is_random = any(IN_WORKERS in run.omitted for run in (old, new))
    for count in range(1, _MOST_PLAIN_REPEATS + 1):
        may_be_luck = (
            is_random and count < _REPEATS_OF_OUTPUTS and _only_outputs(comparer, old, new)
        )
        if not (needs_another or may_be_luck):
            break
        learned = [
            comparer.learn_unstable(*runs) for runs in again(2 * count)
        ]  # odd ones are skewed
        needs_another = any(learned)
        for runs in skewed if count == 1 else ():
            if _only_outputs(comparer, *runs):  # otherwise the skew has changed what the code does
                comparer.learn_sizes(*runs)
        if not comparer.differs(old, new):
            return
    for seed in range(_HASH_SEEDS):
        if not _may_be_set_order(comparer, old, new):
            return
        for first, other in again(FIRST_REHASHED + 2 * seed):  # an even repeat is not skewed
            comparer.learn_unstable(first, other)


def _only_outputs(comparer: Comparer, first: Run, second: Run) -> bool:
    ledger = comparer.ledger(first, second)
    if ledger.entries[OUTCOME].is_change:
        return False
    return all(ledger.key(name).is_output for name in ledger.changes)


def _may_be_set_order(comparer: Comparer, old: Run, new: Run) -> bool:
    shifts = [entry.shift for entry in comparer.ledger(old, new).changes.values()]
    return bool(shifts) and all(shift and shift.orders for shift in shifts)
