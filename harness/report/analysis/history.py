"""One scenario across the releases, as stretches of releases that give the same results."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cache, cached_property
from math import prod

from packaging.version import Version

from harness.records import Change, Document, Run, ScenarioResult
from harness.report.analysis.states import LEGEND, SLIGHT, State, harm, state_of
from harness.report.text import one_line, span
from harness.report.values import brief, is_inner

version = cache(Version)

_FAILURES = {"error": "broken", "timeout": "timed out", "crashed": "crashed"}
_HEADLINE_ROLES = ("recorded", "score")


@dataclass
class Stretch:
    state: State
    releases: list[str]  # of the document's, so also those that only other scenarios ran
    runs: list[Run] = field(default_factory=list)
    change: Change | None = None  # what sets it apart from the stretch before
    inferred: list[str] = field(default_factory=list)

    @property
    def span(self) -> str:
        return span(self.releases)

    @property
    def run_count(self) -> int:
        return sum(run.ran for run in self.runs)

    @property
    def label(self) -> str:
        symbol, word, _ = LEGEND[self.state]
        if self.state == "broken":
            word = _FAILURES.get(self.runs[0].status, word)
        return f"{symbol} {word}"

    @property
    def trouble(self) -> str:
        """Why there are no results, if there are none."""
        return trouble(self.runs[0]) if self.runs else ""


def trouble(run: Run) -> str:
    if run.error and not run.reason:
        return one_line(f"{run.error.type}: {run.error.message}")
    return "" if run.status == "ok" else one_line(run.reason or run.status)


@dataclass
class History:
    scenario: ScenarioResult
    slug: str  # unique, and safe in a link or a file name
    stretches: list[Stretch]
    obstacle: str  # why its releases could not be compared, if they could not

    @cached_property
    def runs(self) -> dict[str, Run]:
        return {run.release: run for stretch in self.stretches for run in stretch.runs}

    @cached_property
    def worst(self) -> State:
        states = [s.state for s in self.stretches] + [state_of(c) for c in self.scenario.changes]
        return min(states, key=harm, default="absent")

    @property
    def unchanged(self) -> bool:
        """Every release of the document was run or inferred, and they all agree."""
        return [stretch.state for stretch in self.stretches] == ["same"]

    @cached_property
    def moved(self) -> dict[str, float]:
        """The largest shift of each value that ever changed."""
        sizes: dict[str, float] = {}
        for change in self.scenario.changes:
            for difference in change.differences:
                sizes[difference.name] = max(sizes.get(difference.name, 0), difference.size)
        return sizes

    @cached_property
    def headline(self) -> list[str]:
        """Up to three values that stand for the scenario: its first, and those that moved most."""
        kinds = {
            name: (prod(about.shape) > 1, _HEADLINE_ROLES.index(about.role))
            for stretch in self.stretches
            for run in stretch.runs[:1]
            for name, about in run.about.items()
            if about.role in _HEADLINE_ROLES and prod(about.shape) <= 4 and not is_inner(name)
        }
        # The user's own names read better than automatic ones, which mostly repeat them.
        names = [name for name, kind in kinds.items() if kind == (False, 0)]
        names = names or sorted(kinds, key=kinds.__getitem__)
        others = sorted(names[1:], key=lambda name: -max(self.moved.get(name, 0), SLIGHT))
        return names[:1] + others[:2]

    def figures(self, stretch: Stretch) -> list[tuple[str, str]]:
        """The headline values of a stretch that has results."""
        if stretch.trouble or not stretch.runs:
            return []
        run = stretch.runs[0]
        return [(name, brief(run, name)) for name in self.headline if name in run.values]


def trace_histories(document: Document) -> list[History]:
    ran = {run.release for scenario in document.scenarios for run in scenario.runs}
    releases = sorted(sorted(ran.union(document.releases)), key=version)
    histories = []
    slugs: set[str] = set()
    for scenario in document.scenarios:
        slug = re.sub(r"[^a-z0-9_]+", "-", scenario.name.lower())[:60].strip("-") or "scenario"
        while slug in slugs:
            slug += f"-{len(slugs)}"
        slugs.add(slug)
        obstacle = _obstacle(scenario, needs_values=document.command != "pytest")
        histories.append(History(scenario, slug, _fold(scenario, releases, obstacle), obstacle))
    return histories


def fold_releases(histories: list[History]) -> list[list[str]]:
    starts = {stretch.releases[0] for history in histories for stretch in history.stretches}
    columns: list[list[str]] = []
    for stretch in histories[0].stretches if histories else []:
        for release in stretch.releases:
            if release in starts:
                columns.append([])
            columns[-1].append(release)
    return columns


def _obstacle(scenario: ScenarioResult, *, needs_values: bool) -> str:
    ran = [run for run in scenario.runs if run.ran]
    finished = [run for run in ran if run.status == "ok"]
    if not ran:
        return "ran on no release"
    if not finished:
        return "failed on every release that ran it"
    if scenario.changes:
        return ""
    if len(finished) == 1:
        return "finished on only one release"
    if needs_values and sum(_has_results(run) for run in finished) < 2:
        return "recorded nothing to compare"
    return ""


def _has_results(run: Run) -> bool:
    return any(name not in run.about or run.about[name].role != "diagnostic" for name in run.values)


def _fold(scenario: ScenarioResult, releases: list[str], obstacle: str) -> list[Stretch]:
    runs = {run.release: run for run in scenario.runs}
    stretches: list[Stretch] = []
    passed_over: list[str] = []
    previous: Run | None = None
    for release in releases:
        run = runs.get(release)
        if run is None:
            passed_over.append(release)
            continue
        stretch = Stretch("absent", [release], [run])
        if run.ran:
            stretch.change = _change_between(scenario, previous, run)
            stretch.state = _state(previous, run, stretch.change, obstacle)
            previous = run
        if stretches and _continues(stretches[-1], stretch):
            stretches[-1].releases += [*passed_over, release]
            stretches[-1].runs.append(run)
        else:
            stretches += [Stretch("absent", passed_over)] if passed_over else []
            stretches.append(stretch)
        passed_over = []
    stretches += [Stretch("absent", passed_over)] if passed_over else []

    if len(stretches) == 1 and stretches[0].state == "baseline" and not scenario.changes:
        stretches[0].state = "same"
    unrun = sorted({*releases, *scenario.inferred} - runs.keys(), key=version)
    for stretch in stretches:
        if stretch.state != "absent":
            first = bisect_left(unrun, version(stretch.releases[0]), key=version)
            last = bisect_right(unrun, version(stretch.releases[-1]), key=version)
            stretch.inferred = unrun[first:last]
    return stretches


def _change_between(scenario: ScenarioResult, previous: Run | None, run: Run) -> Change | None:
    if previous is None:
        return None
    after, until = version(previous.release), version(run.release)
    crossed = [
        change
        for change in scenario.changes
        if not change.behind_fix and after < max(version(change.old), version(change.new)) <= until
    ]
    return min(crossed, key=lambda change: change.rank, default=None)


def _state(previous: Run | None, run: Run, change: Change | None, obstacle: str) -> State:
    if run.status != "ok":
        return "broken"
    if change is not None:
        return state_of(change)
    if obstacle:
        return "uncompared"
    if previous is None:
        return "baseline"
    return "same" if previous.status == "ok" else "fixed"


def _continues(before: Stretch, after: Stretch) -> bool:
    if after.state == "same":
        return before.state != "absent"
    if after.state == "unstable":
        return before.state == "unstable"
    if before.state != after.state or after.change is not None:
        return False
    first, second = before.runs[0], after.runs[0]
    if first.error and second.error and after.state == "broken":
        # Messages are reworded from release to release; the failure is the same.
        return (first.error.type, first.error.place) == (second.error.type, second.error.place)
    return first.status == second.status
