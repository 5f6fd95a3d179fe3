"""Which stack a project runs on today, from its pins, its environment or the day of its code."""

import datetime
import functools
from collections.abc import Sequence
from dataclasses import replace

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from harness.environments import Needs
from harness.errors import UnavailableError
from harness.project import Pins
from harness.project.days import last_code_day
from harness.project.needs.computing import COMPUTING
from harness.releases import Release
from harness.releases.release import NUMERIC, PROJECT
from harness.running import Scenario
from harness.stacks import Stack
from harness.study.session import Session

_UPPER_BOUNDS = ("<", "<=", "~=", "==")
# People commit code that they wrote with the packages of a while before, and seldom the reverse.
_NEIGHBOURS = (-270, 365, -730, -1460)  # days
_LEAST_APART = 60  # days


class Baseline:
    """`revision` is the commit whose code it is for."""

    def __init__(
        self, session: Session, pins: Pins, scenarios: Sequence[Scenario], revision: str = "HEAD"
    ) -> None:
        self._session, self._scenarios, self._revision = session, scenarios, revision
        self._is_declared = PROJECT in pins.declared
        self._pins = Pins() if session.options.from_day else pins

    def stack(self, by_day: bool) -> Stack | None:
        """Return None if nothing tells. With `by_day`, the code's day counts where no pin does."""
        session, pins, options = self._session, self._pins, self._session.options
        if options.from_day:
            return self.on(options.from_day)
        if self._lacks_scikit_learn:
            if day := day_of_pins(session, pins):
                return self.on(day)
        elif self._is_settled or not (by_day and options.releases is None and self._code_day):
            release = own_release(session, pins)
            is_open = session.catalogue.known[-1] in allowed_releases(session.catalogue.known, pins)
            if release and is_open and not self._is_settled and options.releases is None:
                session.note(
                    f"The project asks for scikit-learn{pins.scikit_learn_specifier} and has no "
                    f"environment, so it is taken to be on {release}. If it is on another release, "
                    "name that with -r."
                )
            return stack_of(session, release, pins) if release else None
        if self._code_day is None:
            return None
        what = "its main packages" if self._lacks_scikit_learn else PROJECT
        session.note(
            f"The project does not pin {what}, so the baseline has the packages of "
            f"{self._code_day}, when its code last changed. --from names another day or a file."
        )
        return self.on(self._code_day)

    def on(self, day: str) -> Stack:
        """Return the project's pins, with that day's versions of all else."""
        session, pins = self._session, self._pins
        if self._lacks_scikit_learn:
            release = Release.absent(day)
        elif self._is_settled and (own := own_release(session, pins)):
            release = own
        else:
            release = release_on(allowed_releases(session.catalogue.known, pins), day, session)
            day = max(day, release.day or day)
        return replace(stack_of(session, release, pins), day=day)

    def neighbours(self, own: Stack) -> list[Stack]:
        """Return the stacks to try if the code fails in a package that no pin chose."""
        session, start = self._session, own.day or own.release.day
        if start is None or session.options.from_day:
            return []
        days = [datetime.date.fromisoformat(start)]
        likely = filter(None, [day_of_pins(session, self._pins), self._code_day])
        shifted = [days[0] + datetime.timedelta(offset) for offset in _NEIGHBOURS]
        for day in [*map(datetime.date.fromisoformat, likely), *shifted]:
            is_apart = all(abs((day - known).days) > _LEAST_APART for known in days)
            if is_apart and day <= datetime.date.today():
                days.append(day)
        stacks = (self.on(day.isoformat()) for day in days[1:])
        return [stack for stack in dict.fromkeys(stacks) if stack != own]

    @property
    def _is_settled(self) -> bool:
        return bool(self._pins.scikit_learn or _installed(self._pins, PROJECT))

    @functools.cached_property
    def _code_day(self) -> str | None:
        return last_code_day(self._session.project.root, self._revision)

    @functools.cached_property
    def _lacks_scikit_learn(self) -> bool:
        """Whether the code computes with other libraries, none of which needs scikit-learn."""
        session = self._session
        imports = {name for scenario in self._scenarios for name in scenario.imports}
        if self._is_declared or session.options.releases or "sklearn" in imports:
            return False
        if imports.isdisjoint(COMPUTING):
            return False
        wanted = {text for scenario in self._scenarios for text in scenario.needs.requirements}
        day = session.options.from_day or day_of_pins(session, self._pins) or self._code_day
        if day is None:
            return False
        release = Release.absent(day)
        needs = stack_of(session, release, self._pins).needs(Needs(tuple(sorted(wanted))))
        try:
            return PROJECT not in session.runner.environments.resolve(release, needs)
        except UnavailableError:
            return True  # the run will say why


def release_on(releases: Sequence[Release], day: str, session: Session) -> Release:
    """Return the newest of the releases that the day had, or else the first."""
    releases = releases or session.catalogue.known
    return max((each for each in releases if each.day and each.day <= day), default=releases[0])


def day_of_pins(session: Session, pins: Pins) -> str | None:
    """Return the day of the newest pinned numeric library. The environment cannot be older."""
    exact = _installed(pins, "numpy") | pins.exact
    look_up = session.runner.environments.day_of
    days = (look_up(name, exact[name]) for name in sorted(exact.keys() & NUMERIC))
    return max(filter(None, days), default=None)


def own_release(session: Session, pins: Pins) -> Release | None:
    """Return the release that the project is on, as far as its files and its environment say."""
    catalogue = session.catalogue
    if pins.scikit_learn:
        return catalogue.exact(pins.scikit_learn)
    if installed := _installed(pins, PROJECT):
        return catalogue.exact(installed[PROJECT])
    allowed = allowed_releases(catalogue.known, pins)
    if not allowed or len(allowed) == len(catalogue.known):
        return None
    if allowed[-1] != catalogue.known[-1]:
        return allowed[-1]  # which is what an install gives
    return [release for release in allowed if release.series == allowed[0].series][-1]


def stack_of(session: Session, release: Release, pins: Pins) -> Stack:
    """Return `release` as the project has it, with its other pins and its Python."""
    exact = {} if pins.scikit_learn else _installed(pins, "numpy" if release.is_absent else PROJECT)
    exact = {name: version for name, version in (exact | pins.exact).items() if name != PROJECT}
    limits = []
    for name, text in sorted(pins.declared.items()):
        specifier = Requirement(text).specifier
        is_bounded = any(clause.operator in _UPPER_BOUNDS for clause in specifier)
        if is_bounded and name != PROJECT and name not in exact:
            limits.append(f"{name}{specifier}")
    pythons = session.runner.environments.pythons(release)
    return Stack(
        release,
        pins=tuple(f"{name}=={version}" for name, version in sorted(exact.items())),
        python=pins.python if pins.python in pythons else None,
        limits=tuple(limits),
        loose=pins.loose,
    )


def _installed(pins: Pins, main: str) -> dict[str, str]:
    """Return what the project's environment holds, if it has `main` as the project declares it."""
    if main not in pins.installed or not _is_allowed(pins, main):
        return {}
    if main == PROJECT and PROJECT not in pins.declared:
        return {}
    return {name: found for name, found in pins.installed.items() if _is_allowed(pins, name)}


def is_installed_as_stated(pins: Pins) -> bool:
    """Whether installing from the project's files could have given its environment."""
    return all(_is_allowed(pins, name) for name in pins.installed)


def _is_allowed(pins: Pins, name: str) -> bool:
    """Whether the project's files allow the version of a package that is installed."""
    text = pins.scikit_learn_specifier if name == PROJECT else ""
    if name in pins.exact:
        text = f"=={pins.exact[name]}"
    elif name in pins.declared and not text:
        text = str(Requirement(pins.declared[name]).specifier)
    return SpecifierSet(text).contains(pins.installed[name], prereleases=True)


def allowed_releases(releases: list[Release], pins: Pins) -> list[Release]:
    specifier = SpecifierSet(pins.scikit_learn_specifier)
    return [release for release in releases if release.version in specifier]
