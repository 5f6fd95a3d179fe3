"""Tell scikit-learn's changes from its dependencies', by running one with the other's."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from packaging.requirements import Requirement

from harness.errors import UnavailableError, WorkError
from harness.explain.lab import Lab, Setup
from harness.explain.moves import OldCode, SwapPackages
from harness.explain.packages.suspects import Suspects, bumps_between
from harness.explain.proof import Disagreement, Proof, Symptom, prove
from harness.records import Cause
from harness.releases.release import PROJECT
from harness.stacks import Stack

Differs = Callable[[Setup, Setup], bool | None]  # None: the experiment did not get far enough


@dataclass(frozen=True)
class Blame:
    scikit_learn: bool | None  # whether it alone makes a difference; None if that is untested
    dependencies: list[Cause] = field(default_factory=list)
    alike: tuple[Setup, Setup] | None = None  # the two releases, with all else the same

    def proof(self, symptom: Symptom) -> Proof | None:
        """Return the proof that scikit-learn is the cause: going back to it alone undoes it.

        The old release may not take the edits made so far. They are then left out, and the proof
        has to show that this is not what helps.
        """
        if not (self.scikit_learn and self.alike):
            return None
        old, new = self.alike
        alike, back = symptom.between(old, new), SwapPackages({PROJECT: old.environment.release})
        proof = prove(alike, [back]) or prove(alike, [back, OldCode(old)])
        return proof if proof and back in proof.moves else None


class Crossing:
    def __init__(self, lab: Lab, stacks: tuple[Stack, Stack]) -> None:
        self._lab = lab
        supported = [lab.runner.environments.pythons(stack.release) for stack in stacks]
        self._pythons = [python for python in supported[0] if python in supported[1]]

    def blame(self, old: Setup, new: Setup, differs: Differs) -> Blame:
        if not (old.environment.release and new.environment.release):
            return self._among_others(old, new, differs)
        if not bumps_between(old.environment, new.environment).keys() - {PROJECT}:
            return Blame(True, alike=(old, new))
        for left, right in self._alike(old, new):
            is_its = differs(left, right)
            if is_its is None:
                continue
            packages = "old" if _versions(left).items() >= _without_sklearn(old).items() else "new"
            tried = (
                f"scikit-learn {old.release} and {new.release}, both with the {packages} packages"
            )
            self._lab.note(right, tried, "still differ" if is_its else "agree")
            steps = [(a, b) for a, b in ((old, left), (right, new)) if a != b and differs(a, b)]
            causes = [cause for a, b in steps for cause in self._culprits(a, b, differs)]
            if is_its:  # beside a change of scikit-learn's, only a single culprit is worth telling
                causes = [cause for cause in causes if cause.versions]
            if is_its or causes:
                return Blame(is_its, causes, (left, right))
        return self._one_at_a_time(old, new, differs)

    def _among_others(self, old: Setup, new: Setup, differs: Differs) -> Blame:
        """Without scikit-learn, packages are swapped wherever one Python can have both sides'."""
        python = new.environment.minor
        if python != old.environment.minor and not self._crossed(old, python, _versions(old)):
            return self._one_at_a_time(old, new, differs)
        return Blame(False, self._culprits(old, new, differs))

    def _one_at_a_time(self, old: Setup, new: Setup, differs: Differs) -> Blame:
        """The sides share no Python, but one of the code's own imports may go back alone."""
        suspects = Suspects(Disagreement(self._lab, old, new, differs))
        suspects.search_alone([Requirement(line).name for line in new.scenario.needs.requirements])
        return Blame(False, suspects.causes()) if suspects.culprits else Blame(None)

    def _alike(self, old: Setup, new: Setup) -> Iterator[tuple[Setup, Setup]]:
        """The old packages first: a release supports those, but cannot know the next ones."""
        for base, other in ((old, new), (new, old)):
            own, others = base.environment.minor, other.environment.minor
            for python in sorted(self._pythons, key=lambda p: (p != own, p != others))[:3]:
                packages = _versions(other) | _versions(base)
                moved = self._crossed(other, python, packages)
                stayed = base if python == own else moved and self._crossed(base, python, packages)
                if moved and stayed:
                    yield (stayed, moved) if base is old else (moved, stayed)
                    break

    def _culprits(self, before: Setup, after: Setup, differs: Differs) -> list[Cause]:
        suspects = Suspects(Disagreement(self._lab, before, after, differs))
        suspects.search()
        return suspects.causes()

    def _crossed(self, setup: Setup, python: str, packages: Mapping[str, str]) -> Setup | None:
        """`setup`'s own scikit-learn among other packages."""
        wanted = dict(packages)
        if setup.environment.release:
            wanted[PROJECT] = setup.environment.release
        self._lab.budget.check()
        try:
            return replace(setup, environment=self._lab.runner.environments.crossed(python, wanted))
        except (UnavailableError, WorkError):
            return None


def _versions(setup: Setup) -> dict[str, str]:
    return dict(setup.environment.packages)


def _without_sklearn(setup: Setup) -> dict[str, str]:
    return {name: version for name, version in _versions(setup).items() if name != PROJECT}
