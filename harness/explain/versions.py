"""Find the version at which a proved cause starts, by bisecting the package that is to blame."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from packaging.version import Version

from harness.errors import UnavailableError, WorkError
from harness.explain.bisection import boundary
from harness.explain.budget import Budget
from harness.explain.finding import FoundCause, changelog_link
from harness.explain.lab import Setup
from harness.explain.moves import SwapPackages
from harness.explain.proof import attempt
from harness.explain.raising import Raises
from harness.explain.symptoms import RecordedSymptom
from harness.releases import Release
from harness.releases.release import PROJECT
from harness.stacks import Axis, Stack


class _TimeIsUpError(Exception):
    pass


def find_version(finding: FoundCause, axis: Axis, is_time_up: Callable[[], bool]) -> None:
    """Narrow the cause's versions to two neighbours, if swapping just those shows it in time."""
    cause, symptom = finding.cause, finding.symptom
    package = cause.subject if cause.kind == "dependency" else PROJECT
    if symptom is None or not cause.verified:
        return
    was, now = (side.environment.packages.get(package) for side in (symptom.old, symptom.new))
    if not (was and now and Version(was) < Version(now)):
        return
    symptom = replace(symptom, lab=symptom.lab.branch(Budget(float("inf"))))
    try:
        found = _Bisection(symptom, axis, package, is_time_up).neighbours(was, now)
    except (_TimeIsUpError, WorkError):
        found = None
    cause.experiments += symptom.lab.take_log()
    if found is None:
        return
    cause.summary += f" It starts at {package} {found[1]}."
    if package != PROJECT:
        cause.versions = found
    elif cause.link:
        cause.link = changelog_link(found[1])


class _Bisection:
    def __init__(
        self, symptom: RecordedSymptom, axis: Axis, package: str, is_time_up: Callable[[], bool]
    ) -> None:
        self._symptom, self._axis, self._package = symptom, axis, package
        self._is_time_up = is_time_up
        self._environments = symptom.lab.runner.environments
        self._setups: dict[str, Setup] = {}

    def neighbours(self, was: str, now: str) -> tuple[str, str] | None:
        """Only the first version of each series is tried, as that is where most changes land."""
        versions = [was, *self._environments.versions_between(self._package, was, now), now]
        self._setups[now] = self._symptom.new
        _, bad = boundary([was, *_first_of_each_series(versions)], self._is_good)
        good = versions[versions.index(bad) - 1]
        # Other packages moved along with it, so one more run holds back this one alone.
        self._check_time()
        there = self._symptom.between(self._symptom.old, self._setups[bad])
        trial = SwapPackages({self._package: good}).apply(there.lab, there.new)
        attempt(there, [SwapPackages({self._package: good})])
        return (good, bad) if trial and self._lacks_symptom(trial) else None

    def _is_good(self, version: str) -> bool | None:
        self._check_time()
        stack, new = self._stack_with(version), self._symptom.new
        if stack is None:
            return None
        try:
            environment = self._environments.get(stack.release, stack.needs(new.scenario.needs))
        except UnavailableError:
            return None
        self._setups[version] = replace(new, environment=environment, label=stack.label)
        return self._lacks_symptom(self._setups[version])

    def _lacks_symptom(self, trial: Setup) -> bool | None:
        symptom = self._symptom
        differs = symptom.differs(symptom.old, trial)
        if differs is None and isinstance(symptom, Raises):  # a later error may end the run
            return True if symptom.judge(trial) == "improved" else None
        return None if differs is None else not differs

    def _stack_with(self, version: str) -> Stack | None:
        """Return the version among the packages of its own day, which are sure to work with it."""
        catalogue = self._axis.catalogue
        if self._package == PROJECT:
            return Stack(catalogue.exact(version))
        day = self._environments.day_of(self._package, version)
        if day is None:
            return None
        release = Release.absent(day)
        if self._symptom.new.environment.release:
            known = [each for each in catalogue.known if each.day and each.day <= day]
            release = max(known, default=catalogue.known[0])
        return Stack(release, pins=(f"{self._package}=={version}",), day=day)

    def _check_time(self) -> None:
        if self._is_time_up():
            raise _TimeIsUpError


def _first_of_each_series(versions: list[str]) -> Iterator[str]:
    """The last version comes too, whatever its series."""
    for before, version in zip(versions, versions[1:], strict=False):  # noqa: RUF007
        if Version(before).release[:2] != Version(version).release[:2] or version == versions[-1]:
            yield version
