"""From a release and a scenario's needs to a plan: by the locks, by memory, or by resolving."""

import datetime
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from harness.environments.days import by_nearness, resolve_on_day
from harness.environments.environment import Needs
from harness.environments.locks import Lock, shipped_locks
from harness.environments.memory import remembered
from harness.environments.plan import NO_SCIKIT_LEARN, Package, Plan, Target
from harness.environments.platforms import minor_number, targets
from harness.environments.requirements import (
    kept_versions,
    local_requirements,
    parse_requirements,
    pin_constraints,
)
from harness.environments.resolver import Resolver, by_preference
from harness.environments.solver import Question, Versions
from harness.environments.wheels import Wheels
from harness.environments.workspace import Workspace
from harness.errors import UnavailableError, UsageError
from harness.releases import Release
from harness.releases.release import PROJECT


class Planner:
    def __init__(
        self,
        workspace: Workspace,
        resolver: Resolver,
        wheels: Wheels,
        host: str,
        on_progress: Callable[[str], None],
    ) -> None:
        self._workspace = workspace
        self._resolver = resolver
        self._wheels = wheels
        self._host = host
        self._on_progress = on_progress

    def plan(self, release: Release, needs: Needs) -> Plan:
        allowed = self._allowed(release, needs.python)
        if release.is_absent:
            needs = replace(needs, day=needs.day or release.day)
        is_locked = release.published and not needs.day
        lock = shipped_locks().lock(release.version, self._host) if is_locked else None
        if needs.kept_python:
            allowed = _from_python(allowed, as_minor(needs.kept_python))
        elif needs.day:
            allowed = by_nearness(allowed, needs.day)
        fitting = allowed[:1] if needs.kept_python or needs.day else allowed
        files: list[Package] = []
        if lock and lock.target in fitting and (versions := _from_lock(lock, needs)):
            target = lock.target
        else:
            likeliest = (
                lock.target if lock and lock.target in fitting else by_preference(fitting)[0]
            )
            needs, files, allowed = self._with_files(needs, allowed, likeliest)
            target, versions = self._resolved(release, needs, files, allowed, lock)
        packages = {name: Package(name, version) for name, version in versions.items()}
        if not release.is_absent:
            packages[PROJECT] = self._wheels.of_release(release, target)
        for own in (*files, *(self._wheels.of_project(path, target) for path in needs.projects)):
            packages[own.name] = own
        return Plan.of(target, packages)

    def _with_files(
        self, needs: Needs, allowed: list[Target], likeliest: Target
    ) -> tuple[Needs, list[Package], list[Target]]:
        """Take the local requirements out of `needs`, as wheels, with the targets that they fit."""
        local = local_requirements(needs)
        if not local:
            return needs, [], allowed
        files, extras = [], []
        for path, requirement in local.items():
            fitting = [t for t in allowed if path.suffix != ".whl" or t.accepts(path.name)]
            target = likeliest if likeliest in fitting or not fitting else fitting[0]
            files.append(package := self._wheels.of_project(path, target))
            allowed = [target for target in allowed if package.fits(target)]
            extras.append(f"{package.name}[{','.join(sorted(requirement.extras))}]")
        names = {package.name for package in files}

        def others(lines: tuple[str, ...]) -> tuple[str, ...]:
            parsed = parse_requirements(lines)
            return tuple(str(line) for line in parsed if not line.url and line.name not in names)

        requirements = (*others(needs.requirements), *extras)
        rest = replace(needs, requirements=requirements, pins=others(needs.pins))
        return replace(rest, kept=others(needs.kept)), files, allowed

    def wheel_of(self, project: Path) -> Package:
        """Return a project's own wheel, as built for the host's Python."""
        python = "{}.{}".format(*sys.version_info)
        return self._wheels.of_project(project, Target(python, self._host))

    def dependencies(self, plan: Plan, name: str, day: datetime.date) -> Versions:
        """What that package of the plan was installed with on a day, as far as can be told."""
        package = next(package for package in plan.packages if package.name == name)
        question = Question(plan.target, package, day, with_core=False)
        try:
            return self._resolver.with_builds(self._resolver.solve, question)
        except UnavailableError:
            return {}

    def _allowed(self, release: Release, python: str | None) -> list[Target]:
        possible = targets(release, self._host)
        if not possible:
            raise UnavailableError(
                f"scikit-learn {release} has no wheel for Python 3.6 or later on {self._host}."
            )
        pythons = sorted({target.python for target in possible}, key=minor_number)
        if python is None:
            return possible
        minor = pythons[-1] if python == "newest" else as_minor(python)
        if minor not in pythons:
            raise UnavailableError(
                f"{release.title} has no wheel for Python {minor} on {self._host}, "
                f"only for {', '.join(pythons)}."
            )
        return [target for target in possible if target.python == minor]

    def _resolved(
        self,
        release: Release,
        needs: Needs,
        files: list[Package],
        allowed: list[Target],
        lock: Lock | None,
    ) -> tuple[Target, Versions]:
        source = NO_SCIKIT_LEARN
        if not release.is_absent:
            allowed = allowed if release.published else self._wheels.narrow(release, allowed)
            source = self._wheels.of_release(release, allowed[0])
        asked = (
            sorted(needs.requirements),
            sorted(needs.pins),
            sorted(kept_versions(needs).items()),
        )
        wheels = [package.slug(allowed[0]) for package in (source, *files)]
        setting = (wheels, allowed, needs.kept_python, str(lock), needs.day or release.day)

        def resolve() -> tuple[str, str, Versions]:
            self._on_progress(f"Resolving the environment for {release.title}")
            target, versions = self._resolve(release, source, needs, files, allowed, lock)
            return target.python, target.platform, versions

        python, platform, versions = remembered(self._workspace, (asked, setting), resolve)
        return Target(python, platform), versions

    def _resolve(
        self,
        release: Release,
        source: Package,
        needs: Needs,
        files: list[Package],
        allowed: list[Target],
        lock: Lock | None,
    ) -> tuple[Target, Versions]:
        text = needs.day or release.day
        day = datetime.date.fromisoformat(text) if text else None
        requirements = tuple(str(r) for r in parse_requirements(needs.requirements))
        pins, kept = pin_constraints(needs), kept_versions(needs)
        if needs.day:
            first, core = allowed[0], {}
        elif lock and lock.target in allowed:
            first, core = lock.target, lock.core | lock.pandas
        elif lock:
            first, core = by_preference(allowed)[0], lock.core | lock.pandas
        else:
            first, core = self._resolver.core(source, day, allowed)
            if not (requirements or pins or kept or needs.kept_python):
                return first, core
        questions = []
        preferred_first = list(dict.fromkeys([first, *by_preference(allowed)]))
        for target in allowed if needs.kept_python or needs.day else preferred_first:
            # Every venv had setuptools until Python 3.12, and packages of the time rely on it.
            implied = ("setuptools",) if requirements and minor_number(target.python) < 12 else ()
            question = Question(target, source, day, requirements + implied, pins)
            questions.append(replace(question, preferred=core, files=tuple(files)))
        if needs.day and not kept:
            return resolve_on_day(self._resolver, questions, bool(needs.kept_python))
        if kept:
            from harness.environments.keeping import resolve_keeping  # slow to import

            return resolve_keeping(self._resolver, questions, kept, bool(needs.kept_python))
        return self._resolver.extend(questions)


def as_minor(python: str) -> str:
    matched = re.fullmatch(r"(\d\.\d{1,3})(\.\d+)?", python)
    if not matched:
        raise UsageError(f'{python!r} is not a Python version. Give one such as "3.10".')
    return matched[1]


def _from_python(allowed: list[Target], kept: str) -> list[Target]:
    """The targets from the kept Python on, or the nearest to it if there are only older ones."""
    later = [target for target in allowed if minor_number(target.python) >= minor_number(kept)]
    return later or [max(allowed, key=lambda target: minor_number(target.python))]


def _from_lock(lock: Lock, needs: Needs) -> Versions | None:
    """The locked versions, if they are all that is needed and no pin says otherwise."""
    if not (needs.pins or needs.kept) and needs.requirements in ((), ("pandas",)):
        if not needs.requirements:
            return lock.core
        return lock.core | lock.pandas if lock.pandas else None
    wanted = parse_requirements(needs.requirements)
    versions = lock.core | (lock.pandas if any(r.name == "pandas" for r in wanted) else {})
    if any(line.name not in versions or line.extras or line.url for line in wanted):
        return None
    given = (*wanted, *parse_requirements(needs.pins + needs.kept))
    rules = [rule for rule in given if rule.name in versions]
    met = all(rule.specifier.contains(versions[rule.name], prereleases=True) for rule in rules)
    return versions if met else None
