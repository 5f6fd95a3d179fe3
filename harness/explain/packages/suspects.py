"""Find the packages that move a result, by holding some of them back on the new side."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import metadata

from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.environments import Environment
from harness.explain.bisection import boundary, smallest_set
from harness.explain.lab import Setup
from harness.explain.moves import SwapPackages
from harness.explain.proof import Proof, Symptom, attempt, concluded, prove
from harness.records import Cause
from harness.releases.release import PROJECT
from harness.text import listing

PYTHON = "python"
Bumps = dict[str, tuple[str | None, str | None]]  # each version on the old side and the new

# Held back last, because the others are built against them.
_FOUNDATIONS = ("scipy", "numpy", PYTHON)


def bumps_between(old: Environment, new: Environment) -> Bumps:
    before, after = ({**side.packages, PYTHON: side.minor} for side in (old, new))
    others = sorted((before.keys() | after.keys()) - {PROJECT, *_FOUNDATIONS})
    pairs = {
        name: (before.get(name), after.get(name)) for name in (PROJECT, *others, *_FOUNDATIONS)
    }
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _required(environment: Environment, name: str) -> set[str]:
    """Return the packages that an installed one requires, leaving out those of its extras."""
    installed = metadata.distributions(name=name, path=list(map(str, environment.folders)))
    lines = (line for each in installed for line in each.requires or ())
    return {canonicalize_name(re.split(r"[^\w.-]", t)[0]) for t in lines if "extra" not in t}


@dataclass
class Suspects:
    symptom: Symptom
    bumps: Bumps = field(init=False)
    needed: list[str] = field(default_factory=list)  # holding these back undoes the symptom
    culprits: list[str] = field(default_factory=list)  # those among them that each move it
    _changes_processor: bool = False
    _proof: Proof | None = None  # that holding back the needed ones undoes the symptom

    def __post_init__(self) -> None:
        self.bumps = bumps_between(self.symptom.old.environment, self.symptom.new.environment)

    def search(self) -> None:
        needed = smallest_set(list(self.bumps), lambda names: self._restores(self._old(names)))
        proof = prove(self.symptom, [SwapPackages(self._old(needed))])
        if proof is None:
            return
        self.needed, self._proof = needed, proof
        # Apple Silicon runs old stacks as Intel code, so a swap can change the processor too.
        platforms = {side.environment.platform for side in (proof.setup, self.symptom.new)}
        self._changes_processor = len(platforms) > 1
        if not self._changes_processor:
            self.culprits = [name for name in needed if self._moves_it_alone(name)]
        if not (self.culprits or self._changes_processor or PROJECT in needed):
            self._go_back_part_way()

    def search_alone(self, names: Sequence[str]) -> None:
        """Find the first of these packages that undoes the symptom if it alone is held back."""
        for name in (name for name in names if name in self.bumps):
            if proof := prove(self.symptom, [SwapPackages(self._old([name]))]):
                self.needed, self.culprits, self._proof = [name], [name], proof
                return

    def _go_back_part_way(self) -> None:
        """Where old versions only run together, one that is less old may run alone, and suffice."""
        for name in (name for name in self.needed if name != PYTHON):
            good = self._last_without_symptom(name)
            if good and (proof := prove(self.symptom, [SwapPackages({name: good})])):
                self._proof = proof
                self.bumps[name] = good, self.bumps[name][1]
                self.needed, self.culprits = [name], [name]
                return

    def _last_without_symptom(self, name: str) -> str | None:
        """A version that does not run is taken to be too old."""
        versions = self.versions_of(name)
        if len(versions) < 3:
            return None
        return boundary(versions, lambda version: self._restores({name: version}) is not False)[0]

    def _moves_it_alone(self, name: str) -> bool:
        """Otherwise it is held back only because the others do not run without it."""
        symptom, others = self.symptom, [other for other in self.needed if other != name]
        restores = self._restores(self._old(others)) if others else False
        if restores is not None:
            return not restores
        bumped = SwapPackages({name: self.bumps[name][1]}).apply(symptom.lab, symptom.old)
        if bumped is None or bumped.environment.platform != symptom.old.environment.platform:
            return False
        return symptom.disturbs(bumped) is True

    def with_version(self, name: str, version: str | None) -> Setup | None:
        """Return the new side with the needed packages held back, and one at this version."""
        move = SwapPackages({**self._old(self.needed), name: version})
        return move.apply(self.symptom.lab, self.symptom.new)

    def versions_of(self, name: str) -> list[str]:
        """Return the versions from the old side's to the new side's; none if a side lacks it."""
        was, now = self.bumps[name]
        if was is None or now is None:
            return []
        if name == PYTHON:
            low, high = sorted(Version(side).minor for side in (was, now))
            between = [f"3.{minor}" for minor in range(low + 1, high)]
        else:
            between = self.symptom.lab.runner.environments.versions_between(name, was, now)
        return [was, *(between if Version(was) < Version(now) else reversed(between)), now]

    def narrow(self, name: str, versions: Sequence[str], symptom: Symptom) -> tuple[str, str]:
        """Return the last of the versions without the symptom, and the next that could be run."""

        def is_good(version: str) -> bool | None:
            return self._restores({**self._old(self.needed), name: version}, symptom)

        return boundary(versions, is_good)

    def causes(self) -> list[Cause]:
        """Return what the search has shown, with no versions tried in between."""
        if self.culprits:
            return [self.cause_of(name, *self.bumps[name]) for name in self.culprits]
        names = self.needed or list(self.bumps)
        moves = listing([f"{name} {self._spelled(name)}" for name in names], 8)
        summary = f"The packages changed this, but none could be singled out: {moves}."
        is_pair = len(self.needed) == 2 and not self._changes_processor
        if is_pair:
            summary = f"These two changed it, and they only run together: {moves}."
        elif self._changes_processor:
            summary = (
                f"Either {moves} changed this, or the processor: only one side is emulated on this "
                "machine. On another system the two can be told apart."
            )
        cause = Cause(kind="dependency", subject=", ".join(names), summary=summary)
        return [concluded(cause, self._proof if is_pair else None)]

    def cause_of(self, name: str, was: str | None, now: str | None) -> Cause:
        summary = f"The version of {name} changes this, with all else the same."
        if (bringer := self.subject_for(name)) != name:
            was, now = self.bumps[bringer]
            summary = (
                f"{bringer} {was} brought {name} with it, and {now} does not. The code needs "
                f"{name}, so name it among your own requirements."
            )
            name = bringer
        elif was is None or now is None:
            summary = f"It changes when {name} is {'added' if now else 'removed'}."
        versions = was or "none", now or "none"
        cause = Cause(kind="dependency", subject=name, summary=summary, versions=versions)
        return concluded(cause, self._proof)

    def subject_for(self, culprit: str) -> str:
        """Return the culprit, or for one that is gone the package that no longer requires it."""
        if self.bumps[culprit][1] is not None:
            return culprit
        old, new = self.symptom.old.environment, self.symptom.new.environment
        moved = (name for name, pair in self.bumps.items() if all(pair) and name != PROJECT)
        bringers = (n for n in moved if culprit in _required(old, n) - _required(new, n))
        return next(bringers, culprit)

    def _spelled(self, name: str) -> str:
        was, now = self.bumps[name]
        return f"{was or 'none'} to {now or 'none'}"

    def _old(self, names: Sequence[str]) -> dict[str, str | None]:
        return {name: self.bumps[name][0] for name in names}

    def _restores(
        self, versions: Mapping[str, str | None], symptom: Symptom | None = None
    ) -> bool | None:
        symptom, move = symptom or self.symptom, SwapPackages(versions)
        if move.apply(symptom.lab, self.symptom.new) is None:
            return None
        effect = attempt(symptom, [move])
        return None if effect == "failed" else effect == "restored"
