"""Explain how one piece of code changes between two stacks, and what to hold back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from msgspec import structs

from harness.errors import UnavailableError, WorkError
from harness.explain.lab import Lab, Setup
from harness.explain.packages.results import AnyResult
from harness.explain.packages.suspects import PYTHON, Suspects, bumps_between
from harness.records import Cause, Change, HoldBack, Patch
from harness.releases.release import PROJECT
from harness.stacks import Axis, Stack
from harness.timeline import Timeline

ByRelease = Callable[[Timeline], tuple[list[Change], Patch | None]]

_MOST_BOUNDARIES = 3  # in one package


@dataclass
class Explanation:
    causes: list[Cause] = field(default_factory=list)  # of the change from one side to the other
    changes: list[Change] = field(default_factory=list)  # scikit-learn's, each at its release
    walked: Timeline | None = None  # the releases that were run for those
    patch: Patch | None = None
    hold_back: HoldBack | None = None


class BumpSearch:
    """`timeline` has two stacks that differ, with the same code on both."""

    def __init__(self, timeline: Timeline, lab: Lab, by_release: ByRelease) -> None:
        self._timeline, self._lab, self._by_release = timeline, lab, by_release
        self._old, self._new = timeline.axis.asked
        sides = (lab.side(timeline.scenario, timeline.outcomes[s]) for s in timeline.axis.asked)
        self._symptom = AnyResult(lab, *sides)
        self._suspects = Suspects(self._symptom)
        self._last_good: dict[str, str] = {}

    def explain(self, found: Explanation) -> None:
        suspects = self._suspects
        suspects.search()
        log = self._lab.take_log()
        is_suspected = PROJECT in (suspects.needed or suspects.bumps) or not suspects.bumps
        if is_suspected and (PROJECT in suspects.culprits or not suspects.culprits):
            self._walk_releases(found)
        told = {cause.subject for change in found.changes for cause in change.causes}
        for name in suspects.culprits:
            if suspects.subject_for(name) not in told and not (name == PROJECT and found.changes):
                self._lab.budget.renew()
                found.causes += self._explain_package(name, found)
        is_settled = suspects.needed and suspects.needed == suspects.culprits
        if found.walked and not is_settled and suspects.bumps:
            known = {cause.subject for cause in found.causes}
            found.causes += [
                c for c in self._after_releases(found.walked) if c.subject not in known
            ]
        if not (found.causes or found.changes) and suspects.bumps:
            found.causes += suspects.causes()
        log += self._lab.take_log()
        for cause in found.causes:
            cause.experiments = log + [each for each in cause.experiments if each not in log]
        if suspects.needed and self._lab.run(self._symptom.old).status == "ok":
            found.hold_back = self._hold_back()

    def _walk_releases(self, found: Explanation) -> None:
        """Go from the old side through scikit-learn's releases, moving only what has to move."""
        old, new = self._old, self._new
        if new.is_downgrade or new.release.is_absent:
            return
        axis = Axis(self._timeline.axis.catalogue, own=_with_all_pins(old, self._symptom.old))
        is_alone = self._suspects.needed == [PROJECT] or not self._suspects.bumps
        end = replace(new, is_given=False) if is_alone else axis.at(new.release)
        walked = self._timeline.along(axis.asking([old, end]))
        walked.outcomes[old] = self._timeline.outcomes[old]
        if is_alone:
            walked.outcomes[end] = self._timeline.outcomes[new]
        if not (walked.run(end).ran and walked.confirm(old, end)):
            return
        found.changes, patch = self._by_release(walked)
        found.walked, found.patch = walked, patch if is_alone else None
        first = next(
            (c for c in found.changes if c.severity not in ("equivalent", "unstable")), None
        )
        if first is not None:
            self._last_good[PROJECT] = first.old

    def _after_releases(self, walked: Timeline) -> list[Cause]:
        """Explain the bumps that scikit-learn did not force, from where its releases led."""
        end = walked.axis.asked[-1]
        new = self._new.after(end)
        rest, found = walked.along(walked.axis.asking([end, new])), Explanation()
        rest.keep(end, walked.outcomes[end])
        rest.keep(new, self._timeline.outcomes[self._new])
        if rest.run(end).status == "ok" and rest.confirm(end, new):
            self._lab.budget.renew()
            BumpSearch(rest, self._lab, self._by_release).explain(found)
        return found.causes

    def _explain_package(self, name: str, found: Explanation) -> list[Cause]:
        suspects, symptom, causes = self._suspects, self._symptom, []
        versions = suspects.versions_of(name)
        last = suspects.with_version(name, suspects.bumps[name][1])
        if not versions or last is None:
            return [suspects.cause_of(name, *suspects.bumps[name])]
        for turn in range(_MOST_BOUNDARIES):
            good, bad = suspects.narrow(name, versions, symptom)
            self._last_good.setdefault(name, good)
            before, after = (suspects.with_version(name, version) for version in (good, bad))
            assert before is not None and after is not None
            is_all = symptom.moved(after) == symptom.moved(last)
            changes, patch = self._look_closer(before, last if is_all else after)
            if is_all and turn == 0 and last == symptom.new:
                found.patch = patch
            causes += _at_versions(changes, suspects.cause_of(name, good, bad))
            if is_all or self._lab.run(after).status != "ok":
                break
            versions, symptom = versions[versions.index(bad) :], symptom.between(after, symptom.new)
        return causes

    def _look_closer(self, before: Setup, after: Setup) -> tuple[list[Change], Patch | None]:
        """Find the statement, and an edit, between two setups that differ in one package."""
        old = self._crossed(before)
        new = replace(self._crossed(after), is_given=True).after(old)
        closer = self._timeline.along(self._timeline.axis.asking([old, new]))
        for stack, setup in ((old, before), (new, after)):
            outcome = self._lab.outcome(setup)
            closer.keep(stack, replace(outcome, environment_key=setup.environment.key))
        changes, patch = self._by_release(closer)
        # The reader knows neither of these two stacks by its label.
        names = {old.label: self._old.label, new.label: self._new.label}
        for proved in (patch, *(cause for change in changes for cause in change.causes)):
            if proved is not None:
                is_new_side = after == self._symptom.new
                proved.holds_on = [names[label] for label in proved.holds_on if is_new_side]
                proved.fails_on = {names[label]: why for label, why in proved.fails_on.items()}
        return changes, patch

    def _crossed(self, setup: Setup) -> Stack:
        environment = setup.environment
        is_new = environment.release == self._new.release.version
        release = self._new.release if is_new else self._old.release
        if environment.release not in ("", release.version):
            release = self._timeline.axis.catalogue.exact(environment.release)
        return replace(_with_all_pins(Stack(release), setup), is_crossed=True)

    def _hold_back(self) -> HoldBack | None:
        old = {name: self._suspects.bumps[name][0] for name in self._suspects.needed}
        return self._try_pins(old | self._last_good) or self._try_pins(old)

    def _try_pins(self, held: Mapping[str, str | None]) -> HoldBack | None:
        """Resolve the new side with these pins, as an installer would, and run it."""
        new, timeline = self._symptom.new, self._timeline
        pins = {name: version for name, version in held.items() if version is not None}
        python, version = pins.pop(PYTHON, None), pins.pop(PROJECT, None)
        release = timeline.axis.catalogue.exact(version) if version else self._new.release
        others = new.environment.packages.keys() - {PROJECT, *held}
        stack = Stack(
            release,
            pins=_as_pins(pins),
            python=python,
            kept=_as_pins({name: new.environment.packages[name] for name in others}),
            kept_python=new.environment.minor,
            day=self._new.day,
        )
        try:
            needs = stack.needs(new.scenario.needs)
            trial = replace(new, environment=self._lab.runner.environments.get(release, needs))
        except (UnavailableError, WorkError):
            return None
        self._lab.budget.renew()
        if self._symptom.judge(trial) != "restored":
            return None
        moved = bumps_between(trial.environment, new.environment)
        safe = [name for name in self._suspects.bumps if name not in moved]
        versions = {name: pair[0] for name, pair in moved.items() if pair[0] and pair[1]}
        return HoldBack(pins=list(_as_pins(versions)), safe=safe) if versions else None


def _as_pins(versions: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(f"{name}=={version}" for name, version in sorted(versions.items()))


def _with_all_pins(stack: Stack, setup: Setup) -> Stack:
    packages = {n: v for n, v in setup.environment.packages.items() if n != PROJECT}
    return replace(stack, pins=_as_pins(packages), python=setup.environment.minor)


def _at_versions(changes: list[Change], proved: Cause) -> list[Cause]:
    """Return the closer causes that agree with the proved one, under its versions."""
    causes = [cause for change in changes for cause in change.causes]
    own = [cause for cause in causes if cause.verified and cause.subject == proved.subject]
    return [structs.replace(cause, versions=proved.versions) for cause in own] or [proved]
