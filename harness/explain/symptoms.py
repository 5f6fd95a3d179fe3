"""Ways in which a run is not the old one: a call, or what no call explains. See also `raising`."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from harness import records
from harness.compare import describe_failure
from harness.explain.breakage import new_failures
from harness.explain.editing.program import python_files, read_file
from harness.explain.lab import Setup
from harness.explain.proof import Effect, Move, Symptom
from harness.explain.roots import Divergence
from harness.explain.tracing import Trace
from harness.records import Call, Failure, Place, key_of
from harness.text import one_line

_ROUNDING = 1e-5  # of a value's scale


@dataclass(frozen=True)
class RecordedSymptom(Symptom):
    """A symptom that shows in the records of the two runs."""

    @property
    def divergence(self) -> Divergence:
        return self.lab.diverge(self.old, self.new)

    @property
    def places(self) -> list[Place]:
        """The user's statements where it shows."""
        return []

    @property
    def calls(self) -> set[str]:
        """The calls whose results a fix has to restore."""
        return set()

    @functools.cached_property
    def files(self) -> tuple[str, ...]:
        """The user's Python files that took part in the run."""
        run = self.divergence.old
        places = [*self.places, *(call.configured_at for call in run.calls)]
        places += [warning.place for warning in run.warnings]
        return python_files(self.new.scenario, (place.file for place in places if place))

    def trace(self, setup: Setup) -> Trace:
        """Run a setup with the expressions in those files watched."""
        # A trace holds nodes of these very syntax trees, so it lasts only as long as they do.
        key = setup, [read_file(setup.scenario, path) for path in self.files]
        found = next((trace for known, trace in self._traces if known == key), None)
        if found is None:
            found = Trace(self.lab, setup, self.files)
            self._traces.append((key, found))
        return found

    @functools.cached_property
    def _traces(self) -> list[tuple[object, Trace]]:
        return []

    def added_failure(self, trial: Setup) -> Failure | None:
        """Return the first error that the trial has and the new side has not."""
        known = {signature(failure) for failure in new_failures(self.divergence)}
        failures = new_failures(self.lab.diverge(self.old, trial))
        return next((each for each in failures if signature(each) not in known), None)

    def is_broken_by(self, trial: Setup) -> bool:
        has_ended = self.lab.run(trial).status in ("ok", "error")
        return not has_ended or self.added_failure(trial) is not None

    def describe(self, trial: Setup, effect: Effect) -> str:
        run = self.lab.run(trial)
        if effect == "failed" and run.status != "ok":
            return one_line(describe_failure(run), 200)
        return super().describe(trial, effect)


@dataclass(frozen=True)
class CallDiffers(RecordedSymptom):
    """A call that was given the same, and gave something else."""

    name: str

    @property
    def call(self) -> Call:
        return self.divergence.olds[self.name]

    @property
    def fits(self) -> tuple[Call, Call]:
        """The old and the new call that hold its parameters."""
        sides = self.divergence.olds, self.divergence.news
        old, new = (
            calls.get(calls[self.name].fitted_by or "", calls[self.name]) for calls in sides
        )
        return old, new

    @property
    def places(self) -> list[Place]:
        outer = self.divergence.outermost(self.name)
        found = [self.call.configured_at, self.call.place, outer.configured_at]
        return list(dict.fromkeys(filter(None, found)))

    @property
    def calls(self) -> set[str]:
        return self.divergence.family([self.name])

    def differs(self, first: Setup, second: Setup) -> bool | None:
        found = self.lab.diverge(first, second)
        # Inside a wrapper that an edit added, the call goes by another name.
        for name in (self.name, self.divergence.outermost(self.name).name):
            if found.completed(name):
                return bool(found.differences_in(found.family([name])))
        return None

    def judge(self, trial: Setup) -> Effect:
        found = self.lab.diverge(self.old, trial)
        outer = self.divergence.outermost(self.name).name
        if self.is_broken_by(trial):
            return "failed"
        if not found.completed(outer):
            # A file may stand in for the call. Then whatever it fed has to agree again.
            fed_again = any(map(found.completed, self.divergence.inherited - found.inherited))
            is_back = found.ledger.has_finished and (fed_again or not found.ledger.changes)
            return "restored" if is_back and outer not in found.news else "failed"
        is_same_class = getattr(found.news.get(self.name), "subject", "") == self.call.subject
        is_root = any(root.name == self.name for root in found.roots)
        if is_same_class and not (is_root or found.is_fed_otherwise(self.name)):
            return "restored"  # what still differs starts further in, or later
        left = found.differences_in(found.family([outer]))
        if not left or (self._moves_an_answer(outer) and all(map(_is_rounding_inside, left))):
            return "restored"
        if self.differs(self.new, trial):
            return "improved"
        # An edit may leave a function as it is, and mend what it returns before that is used.
        before, after = ({each.name for each in f.differences} for f in (self.divergence, found))
        return "restored" if not self.call.method and after < before else "unchanged"

    def is_helped_by(self, moves: Sequence[Move], trial: Setup) -> bool:
        """Any edit changes a result. These must spell out the old behaviour, and come closer."""
        outer = self.divergence.outermost(self.name).name
        before, after = (
            sum(each.size for each in found.differences_in(found.family([outer])))
            for found in (self.divergence, self.lab.diverge(self.old, trial))
        )
        return all(move.is_neutral for move in moves) and after < before

    def _moves_an_answer(self, outer: str) -> bool:
        found = self.divergence
        return any(each.role != "fitted" for each in found.differences_in(found.family([outer])))


@dataclass(frozen=True)
class ResultsDiffer(RecordedSymptom):
    """Differences that start outside the recorded calls. Restoring any of them is progress."""

    origins: frozenset[str]

    @property
    def places(self) -> list[Place]:
        found = self.divergence
        names = {d.name for d in found.differences if found.origin_of(d) in self.origins}
        places = (about.place for name, about in found.ledger.about.items() if name in names)
        return list(dict.fromkeys(filter(None, places)))

    def _differing(self, first: Setup, second: Setup) -> set[str]:
        found = self.lab.diverge(first, second)
        return {found.origin_of(difference) for difference in found.differences}

    def differs(self, first: Setup, second: Setup) -> bool | None:
        if {self.lab.run(side).status for side in (first, second)} != {self.divergence.old.status}:
            return None
        return bool(self._differing(first, second) & self.origins)

    def judge(self, trial: Setup) -> Effect:
        if self.is_broken_by(trial):
            return "failed"
        before, after = self._differing(self.old, self.new), self._differing(self.old, trial)
        found = self.lab.diverge(self.old, trial)
        # A call that is given the same again is compared in full, and may show a change of its own.
        fed_again = set(filter(found.completed, self.divergence.inherited - found.inherited))
        if not after <= before | fed_again:
            return "unchanged"
        return "restored" if self.origins - after or self.origins & fed_again else "unchanged"

    def narrowed(self, trial: Setup) -> "ResultsDiffer":
        """Return the part of this symptom that the trial undoes."""
        rest = self.origins - self._differing(self.old, trial)
        return ResultsDiffer(self.lab, self.old, self.new, rest or self.origins)


def _is_rounding_inside(difference: records.Difference) -> bool:
    """As where a library now keeps a model's log of losses to more digits."""
    return difference.role == "fitted" and difference.size < _ROUNDING


def signature(failure: Failure) -> tuple[str, Place | None, str]:
    """Messages list options in any order, so their words are sorted."""
    words = sorted(set(re.findall(r"[A-Za-z_]\w*", failure.message)))
    return failure.type, failure.place, " ".join([key_of(failure.call or "").maker, *words])
