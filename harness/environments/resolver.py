"""Finding the versions of a release's day, or the earliest later ones that work."""

import datetime
from collections.abc import Callable
from dataclasses import replace

from packaging.version import Version

from harness.environments.plan import SELF_CONTAINED, Package, Target
from harness.environments.platforms import minor_number
from harness.environments.published import Published
from harness.environments.solver import Question, Solver, Versions
from harness.environments.uv import NoSolutionError, Uv
from harness.environments.workspace import Workspace
from harness.errors import UnavailableError

# Releases share these interpreters wherever one of them is as good as any other.
SHARED_PYTHONS = ("3.7", "3.10", "3.12")


_UNDATED = (
    "The package index gives no upload times, so packages outside the shipped locks are the "
    "newest that fit, not those of each release's day."
)

_STEP_BACK = datetime.timedelta(days=365)  # how far a package may go back to fit a release


def by_preference(targets: list[Target]) -> list[Target]:
    """Shared interpreters first, and of those the oldest, which other releases have fetched."""
    return sorted(targets, key=lambda target: target.python not in SHARED_PYTHONS)


def unanswerable(questions: list[Question], cause: NoSolutionError, rules: str) -> UnavailableError:
    first = questions[0]
    wanted = ", ".join(first.requirements) or "its dependencies"
    pythons = ", ".join(sorted({q.target.python for q in questions}, key=minor_number))
    lacking = ", ".join(sorted(cause.wheelless - SELF_CONTAINED))
    remedy = f" To have {lacking} compiled, give the source archive to --with." if lacking else ""
    what = f"scikit-learn {first.release.version}" if first.release.version else "NumPy"
    return UnavailableError(
        f"{what} cannot be installed from wheels with {wanted}"
        f"{rules} on Python {pythons}. {cause}{remedy}"
    )


class Resolver(Solver):
    def __init__(
        self, workspace: Workspace, uv: Uv, published: Published, on_note: Callable[[str], None]
    ) -> None:
        super().__init__(workspace, uv)
        self.published = published
        self._on_note = on_note

    def core(
        self, release: Package, day: datetime.date | None, targets: list[Target]
    ) -> tuple[Target, Versions]:
        """The release with its own dependencies, on a Python that does not hold them back."""
        if day is None and release.file is None:
            self._on_note(_UNDATED)
        for platform in dict.fromkeys(target.platform for target in targets):
            solved = {}
            for target in by_preference([t for t in targets if t.platform == platform]):
                if versions := self.attempt(Question(target, release, day)):
                    solved[target] = versions
            if solved:
                # Of equals, `max` takes the first, which is the preferred one.
                return max(solved.items(), key=lambda item: _stack_age(item[1]))
        return self.extend([Question(target, release, day) for target in by_preference(targets)])

    def extend(self, questions: list[Question]) -> tuple[Target, Versions]:
        """Answer the first of these questions, which differ in target, that has an answer."""
        failures = []
        for question in questions:
            try:
                return question.target, self.earliest(question)
            except NoSolutionError as error:
                failures.append(error)
                if any(map(self.published.lacks_wheels, error.wheelless)):
                    break  # no other Python can have it
        raise unanswerable(questions, failures[0], " and your pins" if questions[0].pins else "")

    def earliest(self, question: Question) -> Versions:
        """The versions of the day, and for what the day lacks, the first later ones."""
        return self.with_builds(self._earliest, question)

    def with_builds(self, find: Callable[[Question], Versions], question: Question) -> Versions:
        """Where wheels alone give no answer, allow the source archives of pure Python packages."""
        while True:
            try:
                return find(question)
            except NoSolutionError as error:
                pure = set(filter(self.published.is_pure, error.wheelless - question.buildable))
                if not pure:
                    raise
                question = replace(question, buildable=question.buildable | pure)

    def _earliest(self, question: Question) -> Versions:
        core = {name: v for name, v in question.preferred.items() if name not in question.pins}
        # Extra packages fit in with the release's own dependencies, if they can.
        held = replace(question, held=core)
        if versions := self.attempt(held):
            return self._caught_up(held, versions)
        if not self.attempt(replace(held, day=None, local=True)):
            held = question
            if versions := self.attempt(held):
                return self._caught_up(held, versions)
            self.solve(replace(held, day=None, local=True))  # raises if no day would do

        # What did exist on the day keeps that day's version while the day moves on for the rest.
        preferred = dict(question.preferred)
        for requirement in question.requirements:
            preferred = (self.attempt(replace(held, requirements=(requirement,))) or {}) | preferred
        held = replace(held, preferred=preferred)
        for local in (False, True):
            if found := self._bisect(replace(held, local=local)):
                self._note_passed_over(held, found[1])
                return found[1]
        return self._partly_undated(replace(question, held=held.held, local=True))

    def _note_passed_over(self, question: Question, versions: Versions) -> None:
        """Some mirrors date only their recent files, and the older ones then seem not to exist."""
        settled = {question.release.name, *question.pins, *question.held, *question.preferred}
        for name in sorted(versions.keys() - settled):
            releases = self.published.releases(name)
            if any(not r.day and r.number < Version(versions[name]) for r in releases):
                self._on_note(
                    f"The package index gives no upload times for the older versions of {name}, "
                    f"so {versions[name]} is used, though it is later than {question.day}. "
                    "Pin the version that you want."
                )

    def _partly_undated(self, question: Question) -> Versions:
        """Only the packages without upload times, such as local wheels, go without a date."""
        newest = self.solve(replace(question, day=None))
        known = {package.name for package in (question.release, *question.files)}
        undated = {
            name: f"{name}=={newest[name]}"
            for name in sorted(newest.keys() - known - question.pins.keys() - question.buildable)
            if question.day and not any(release.day for release in self.published.releases(name))
        }
        if undated and "numpy" not in undated:
            self._on_note(f"No upload time is known for {', '.join(undated)}: the newest is used.")
            return self._earliest(replace(question, pins=question.pins | undated))
        if question.day:
            self._on_note(_UNDATED)
        return newest

    def _caught_up(self, question: Question, versions: Versions) -> Versions:
        """Prefer a required package of the day, with later dependencies, to an older one.

        The resolver falls back by years when one dependency was only uploaded afterwards, as
        pytest's atomicwrites was.
        """
        of_the_day = self.attempt(replace(question, deep=False)) or {}
        if of_the_day.items() <= versions.items():
            return versions
        # The lock's other versions give way if they must: this Python may have no wheel of one.
        for held in (question.held | of_the_day, of_the_day):
            wanted = replace(question, held=held, preferred=question.preferred | versions)
            if found := self._bisect(wanted):
                break
        else:
            return self._not_years_back(question, versions, of_the_day)
        day, later = found
        # Only the dependencies that the day lacks may be later ones.
        for name in later.keys() - versions.keys():
            alone = replace(question, requirements=(name,), deep=False)
            versions = (self.attempt(alone) or {}) | versions
        return self.attempt(replace(wanted, day=day, preferred=versions)) or later

    def _not_years_back(
        self, question: Question, versions: Versions, of_the_day: Versions
    ) -> Versions:
        """Refuse a version that fits only because it is too old to rule anything out."""
        if question.day is None:
            return versions
        stale = {}
        for name in of_the_day.keys() & versions.keys() - question.pins.keys():
            if Version(versions[name]) < Version(of_the_day[name]):
                earlier = self.attempt(question.about(name, day=question.day - _STEP_BACK))
                if earlier and Version(versions[name]) < Version(earlier[name]):
                    stale[name] = f"{name}>={of_the_day[name]}"
        if not stale:
            return versions
        current = replace(question, requirements=(*question.requirements, *stale.values()), held={})
        if question.pins and self.attempt(replace(current, pins={})):
            return versions  # the user's own pins hold it back, as they would for pip
        if found := self._bisect(current):
            return found[1]
        try:
            return self.solve(replace(current, day=None, local=True))
        except NoSolutionError as error:
            name = min(stale)
            raise NoSolutionError(
                f"{name} fits only in version {versions[name]}, which is years older. "
                f"To use that, give --with {name}=={versions[name]}.",
                error.wheelless,
            ) from None

    def _bisect(self, question: Question) -> tuple[datetime.date, Versions] | None:
        """The first later day that has an answer, and that answer."""
        if question.day is None:
            return None
        early, late = question.day, datetime.date.today() + datetime.timedelta(days=1)
        best = self.attempt(replace(question, day=late))
        while best and (late - early).days > 1:
            middle = early + (late - early) // 2
            if versions := self.attempt(replace(question, day=middle)):
                best, late = versions, middle
            else:
                early = middle
        return (late, best) if best else None


def _stack_age(versions: Versions) -> tuple[Version, ...]:
    return Version(versions["numpy"]), Version(versions["scipy"])
