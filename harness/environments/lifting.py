"""Finding versions that import together, where those that resolve together do not.

A package's metadata cannot rule out what was published after it. So imbalanced-learn 0.10
resolves beside scikit-learn 1.3, and pandas 2.1.1 beside NumPy 2, and neither imports there.
"""

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from packaging.version import Version

from harness.environments.environment import Needs
from harness.environments.imports import ImportFailure
from harness.environments.plan import Plan
from harness.environments.planner import Planner
from harness.environments.requirements import exactly_pinned, kept_versions, parse_requirements
from harness.errors import UnavailableError
from harness.releases import Release
from harness.releases.release import NUMERIC, PROJECT
from harness.text import listing

MAX_ROUNDS = 12  # each mends one package
_MOST_FOR_EVERY_VERSION = 30  # packages in an environment
_A_YEAR = datetime.timedelta(days=365)


@dataclass(frozen=True)
class Trial:
    needs: Needs
    plan: Plan
    failure: ImportFailure | None


class Lifter:
    """`try_imports` builds a plan and imports it. `published` lists a package, oldest first."""

    def __init__(
        self,
        release: Release,
        planner: Planner,
        try_imports: Callable[[Plan], ImportFailure | None],
        published: Callable[[str], list[Release]],
    ) -> None:
        self._release = release
        self._planner = planner
        self._try_imports = try_imports
        self._published = published

    def mend(self, needs: Needs, plan: Plan) -> tuple[Needs, list[str], str]:
        """Return the needs under which the most imports, notes on them, and any obstacle left."""
        # A remedy changes packages alone.
        trial = Trial(replace(needs, python=plan.target.python), plan, self._try_imports(plan))
        first, notes = trial, []
        if trial.failure and _is_large(plan):
            found = self._stepped_back(trial, trial.failure) or self._freed(trial, trial.failure)
            if found:
                return found[0].needs, [found[1]], ""
        for _ in range(MAX_ROUNDS):
            if trial.failure is None or not (found := self._remedy(trial, trial.failure)):
                break
            trial, note = found
            notes.append(note)
        if trial.failure and trial.failure.importer not in plan.versions:
            # A later version only brought along a package that fails instead.
            return needs, [], self._obstacle(first)
        return (trial.needs if notes else needs), notes, self._obstacle(trial)

    def _obstacle(self, trial: Trial) -> str:
        """Name the package that does not import, and the bound that keeps later versions out."""
        failure, versions = trial.failure, trial.plan.versions
        if failure is None or not failure.suspects or failure.importer not in versions:
            return ""
        name = failure.importer
        told = f"{name} {versions[name]} does not import there ({failure.message})"
        newest = [release.version for release in self._published(name)[-1:]]
        if not newest or Version(newest[0]) <= Version(versions[name]):
            return f"{told}, and it has no later version."
        needs = Needs((f"{name}=={newest[0]}",), (f"{name}=={newest[0]}",), trial.needs.python)
        try:
            self._planner.plan(self._release, needs)
        except UnavailableError as error:
            bound = re.search(r"Because .*?scikit-learn[<>=!][^ ]*[^ ,.]", str(error))
            reason = f"b{bound[0][1:]}" if bound else str(error).rstrip(".")
            return f"{told}, and its newest version, {newest[0]}, does not fit: {reason}."
        return f"{told}, and no later version was found that does."

    def _stepped_back(self, trial: Trial, failure: ImportFailure) -> tuple[Trial, str] | None:
        """A dependency that no pin chose may be too new for the pins, so try it a year earlier."""
        name, needs = failure.importer, trial.needs
        own = {line.name for line in parse_requirements(needs.requirements + needs.kept)}
        if name not in failure.suspects or name in own | exactly_pinned(needs) | {PROJECT}:
            return None
        releases, version = self._published(name), trial.plan.versions[name]
        day = next((each.day for each in releases if each.number == Version(version)), None)
        end = str(datetime.date.fromisoformat(day) - _A_YEAR) if day else ""
        earlier = [each for each in releases if each.day and each.day <= end]
        found = earlier and self._try(replace(needs, pins=(*needs.pins, f"{name}<={earlier[-1]}")))
        if not found or found.failure is not None:
            return None
        return found, (
            f"{name} {version} does not import with your pins ({failure.message}), so "
            f"{found.plan.versions.get(name, 'none')} is used."
        )

    def _freed(self, trial: Trial, failure: ImportFailure) -> tuple[Trial, str] | None:
        """Give up the kept versions: first all but those that results depend on most, then all.

        Old and new packages can fail in many ways together, and each try is a large download. The
        packages of one day mostly work.
        """
        needs, kept = trial.needs, kept_versions(trial.needs)
        numeric = tuple(f"{name}=={kept[name]}" for name in sorted(kept.keys() & NUMERIC))
        for rest in dict.fromkeys([numeric, ()] if failure.suspects else []):
            freed = [name for name in sorted(kept) if f"{name}=={kept[name]}" not in rest]
            freed = [name for name in freed if name in trial.plan.versions]
            if not freed or not (found := self._try(replace(needs, kept=rest))):
                continue
            after = found.plan.versions
            is_onward = all(Version(after.get(n, kept[n])) >= Version(kept[n]) for n in freed)
            if found.failure is None and is_onward:
                return found, (
                    f"{failure.importer} does not import beside {self._release.title} with your "
                    f"pins ({failure.message}), so it gets that day's {listing(freed, 6)}."
                )
        return None

    def _remedy(self, trial: Trial, failure: ImportFailure) -> tuple[Trial, str] | None:
        before = trial.plan.versions
        pinned = exactly_pinned(trial.needs)
        kept = {line.name for line in parse_requirements(trial.needs.kept)}
        fixed = {package.name for package in trial.plan.packages if package.content} | {PROJECT}
        for name in (name for name in failure.suspects if name not in fixed):
            problem = f"{name} {before[name]} does not import beside {self._release.title}"
            # The user's own version moves only if nothing else can give way.
            if name in pinned | kept and (found := self._held_back(trial, name, pinned | kept)):
                after = found.plan.versions
                moved = (f"{n} {v}" for n, v in after.items() if before.get(n, v) != v)
                return found, f"{problem} with that day's packages, so it gets {', '.join(moved)}."
            if name not in pinned and (found := self._lifted(trial, name)):
                which = "a later version" if _is_large(trial.plan) else "the first version"
                return found, (
                    f"{problem} ({failure.message}), so {found.plan.versions[name]} is used, "
                    f"{which} that does."
                )
        return self._stepped_back(trial, failure)

    def _held_back(self, trial: Trial, name: str, own: set[str]) -> Trial | None:
        """Keep what the package depends on within the major versions that it was made for."""
        versions = trial.plan.versions
        number = Version(versions[name])
        day = next((r.day for r in self._published(name) if r.number == number), None)
        if day is None:
            return None
        then = self._planner.dependencies(trial.plan, name, datetime.date.fromisoformat(day))
        caps = [
            f"{other}<{Version(version).major + 1}"
            for other, version in sorted(then.items())
            if other not in (*own, PROJECT)
            if Version(versions.get(other, version)).major > Version(version).major
        ]
        # One cap is enough as a rule, and it is NumPy's where compiled code is at fault.
        caps.sort(key=lambda cap: not cap.startswith("numpy<"))
        for chosen in dict.fromkeys([tuple(caps[:1]), tuple(caps)] if caps else []):
            found = self._try(replace(trial.needs, pins=(*trial.needs.pins, *chosen)))
            if found and found.plan.versions.get(name) == versions[name] and _mends(found, trial):
                return found
        return None

    def _lifted(self, trial: Trial, name: str) -> Trial | None:
        """Search in growing steps, as the answer is usually near and each try is a download."""
        current = Version(trial.plan.versions[name])
        later = [release.version for release in self._candidates(trial.plan, name, current)]
        failing, enough, step, best = -1, len(later), 1, None
        while enough - failing > 1:
            position = min(failing + step, (failing + enough) // 2)
            floor = f"{name}=={later[position]}"
            found = self._try(replace(trial.needs, kept=(*trial.needs.kept, floor)))
            if found is None or name not in found.plan.versions:  # nothing this late fits
                enough = position
            elif _mends(found, trial):
                enough, best = position, found
            else:
                reached = Version(found.plan.versions[name])
                failing = max(position, sum(Version(version) <= reached for version in later) - 1)
                step *= 2
        return best

    def _candidates(self, plan: Plan, name: str, current: Version) -> list[Release]:
        """Return the later versions. In a large environment each try is slow, so it gets few."""
        later = [release for release in self._published(name) if release.number > current]
        if not _is_large(plan):
            return later
        days = [datetime.date.fromisoformat(each.day) for each in later[:1] if each.day]
        ends = [str(day + _A_YEAR) for day in days] + [self._release.day or ""]
        known = [[each for each in later if each.day and each.day <= end] for end in ends]
        return sorted({versions[-1] for versions in (*known, later) if versions})

    def _try(self, needs: Needs) -> Trial | None:
        try:
            plan = self._planner.plan(self._release, needs)
            return Trial(needs, plan, self._try_imports(plan))
        except UnavailableError:
            return None


def _is_large(plan: Plan) -> bool:
    return len(plan.packages) > _MOST_FOR_EVERY_VERSION


def _mends(found: Trial, earlier: Trial) -> bool:
    """Whether the earlier failure is gone. That of another package gets a round of its own."""
    if found.failure is None or earlier.failure is None:
        return found.failure is None
    return found.failure.importer != earlier.failure.importer
