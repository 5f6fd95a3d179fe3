"""One scenario's runs in release order, and the boundaries between them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from harness.compare import Comparer
from harness.explain.budget import Budget
from harness.records import Change, Run
from harness.releases import Catalogue, Release
from harness.running import Intervention, Outcome, Runner, Scenario

Pair = tuple[Release, Release]
_MOST_REPEATS = 4


class Timeline:
    def __init__(self, scenario: Scenario, runner: Runner, comparer: Comparer) -> None:
        self.scenario = scenario
        self.runner = runner
        self.comparer = comparer
        self.outcomes: dict[Release, Outcome] = {}
        self._repeated: set[Release] = set()
        self._drifts: list[Pair] = []

    def fetch(self, release: Release, repeat: int = 0) -> Outcome:
        return self.runner.run(self.scenario, release, Intervention(repeat=repeat))

    def run(self, release: Release) -> Run:
        if release not in self.outcomes:
            self.outcomes[release] = self.fetch(release)
        return self.outcomes[release].run

    @property
    def releases(self) -> list[Release]:
        """Those whose run says something about them."""
        return sorted(release for release, found in self.outcomes.items() if found.run.ran)

    @property
    def run_seconds(self) -> float:
        finished = [found for found in self.outcomes.values() if found.run.status != "timeout"]
        return max((found.seconds for found in finished), default=0.0)

    def differs(self, old: Release, new: Release) -> bool:
        """Before a release is blamed, both sides are run again, to see what differs anyway."""
        if not self.comparer.differs(self.run(old), self.run(new)):
            return False
        for release in (old, new):
            if self.runner.mends(self.outcomes[release]):
                del self.outcomes[release]
        runs = self.run(old), self.run(new)
        # Random inputs show in a call's fingerprints, but a lone printed number can repeat by luck.
        differences = self.comparer.differences(*runs)
        is_bare = bool(differences) and all(d.role in ("printed", "recorded") for d in differences)
        pending = [release for release in (old, new) if release not in self._repeated]
        self._repeated.update(pending)
        for repeat in range(1, _MOST_REPEATS + 1):
            agains = self._repeat(pending, repeat)
            # The skewed clock is there for printed timings. If more moved, it may be the cause.
            unsure = [
                release
                for release, run in agains
                if Intervention(repeat=repeat).skews_clock and self._works_otherwise(release, run)
            ]
            learned = [
                self.comparer.learn_unstable(self.run(release), run)
                for release, run in agains
                if release not in unsure
            ]
            if not self.comparer.differs(*runs):
                return False
            if not (unsure or any(learned) or (is_bare and repeat < 3)):
                break
        return True

    def _works_otherwise(self, release: Release, again: Run) -> bool:
        first = self.run(release)
        roles = {found.role for found in self.comparer.differences(first, again)}
        return first.status != again.status or not roles <= {"printed", "recorded"}

    def _repeat(self, releases: Sequence[Release], repeat: int) -> list[tuple[Release, Run]]:
        def again(release: Release) -> tuple[Release, Run]:
            return release, self.fetch(release, repeat).run

        return [(release, run) for release, run in self.runner.map(again, releases) if run.ran]

    def boundaries(self) -> list[Pair]:
        return [pair for pair in pairwise(self.releases) if self.differs(*pair)]

    def narrow(self, catalogue: Catalogue, budget: Budget) -> None:
        """Run releases in between until each boundary lies between neighbours."""
        wide = self.boundaries()
        while not budget.is_spent:
            wanted = [
                release
                for old, new in self.boundaries()
                for release in next_to_try(catalogue, old, new, self.outcomes, self._may_survey)
            ]
            if not wanted:
                break
            self.runner.map(self.run, wanted)
            budget.spent += sum(self.outcomes[release].seconds for release in wanted)
        # Steps that are each within tolerance can add up to a change.
        found = self.boundaries()
        self._drifts = [
            (old, new)
            for old, new in wide
            if not any(old <= a and b <= new for a, b in found) and self.differs(old, new)
        ]

    @property
    def _may_survey(self) -> bool:
        return self.run_seconds < 10

    def changes(self) -> Iterator[tuple[Pair, Change]]:
        self.boundaries()
        told_unstable = False
        for old, new in sorted([*pairwise(self.releases), *self._drifts]):
            change = self.comparer.change(self.run(old), self.run(new))
            if change is None or (change.severity == "unstable" and told_unstable):
                continue
            told_unstable = told_unstable or change.severity == "unstable"
            yield (old, new), change


def next_to_try(
    catalogue: Catalogue, old: Release, new: Release, tried: Iterable[Release], survey: bool
) -> list[Release]:
    """Where to look between two releases that differ.

    A `survey` runs the end of every series at once, which also finds changes that were undone
    again. Otherwise it bisects, the ends of series first: that is where most changes land.
    """
    between = catalogue.between(old, new)
    path = list(pairwise([old, *between, new]))
    untried = set(between).difference(tried)
    ends = [a for a, b in path if a.series != b.series and a in untried and a.series != old.series]
    starts = [b for a, b in path if a.series != b.series and b in untried]
    last = [a for a, b in path if a.series != b.series and a in untried]
    if survey and ends:
        return ends
    options = ends or starts or last or sorted(untried)
    return [options[len(options) // 2]] if options else []


def find_edges(
    catalogue: Catalogue, verdicts: dict[Release, str | None], judge: Callable[[Release], None]
) -> None:
    """Have `judge` add to `verdicts` until each turn of the verdict lies between neighbours."""
    while True:
        known = sorted(release for release, verdict in verdicts.items() if verdict is not None)
        wanted = [
            release
            for old, new in pairwise(known)
            if bool(verdicts[old]) != bool(verdicts[new])
            for release in next_to_try(catalogue, old, new, verdicts, survey=False)
        ]
        if not wanted:
            return
        for release in wanted:
            judge(release)
