"""The pipeline: releases, environments, runs, comparison, explanation, and the document."""

import itertools
import statistics
from collections.abc import Sequence

import msgspec

from harness.commands.session import Session
from harness.compare import Comparer, describe_failure
from harness.environments.platforms import host_platform
from harness.errors import HarnessError, UsageError, WorkError
from harness.explain import Timeline, explain
from harness.records import FORMAT, Document, Run, ScenarioResult
from harness.releases import Release
from harness.running import Scenario
from harness.running.durations import last_seconds, remember_seconds

_IMPORT_SECONDS = 0.5  # of scikit-learn, roughly
_KEPT_INNER_CALLS = 24


def run_matrix(
    session: Session,
    scenarios: Sequence[Scenario],
    releases: Sequence[Release],
    *,
    try_fixes: bool = True,
) -> tuple[Document, HarnessError | None]:
    """The document, and the failure to end on once it is written, if the work is incomplete."""
    timelines = run_table(session, scenarios, releases)
    document = Document(
        format=FORMAT,
        platform=host_platform(),
        releases=[release.version for release in releases],
        explained=session.options.explain,
        scenarios=session.runner.map(
            lambda t: conclude(session, t, releases, try_fixes), timelines
        ),
        notes=list(session.catalogue.notes),
    )
    return document, shortfall(timelines, releases)


def run_table(
    session: Session, scenarios: Sequence[Scenario], releases: Sequence[Release]
) -> list[Timeline]:
    runner, tolerances = session.runner, session.project.settings.tolerances
    seconds = {scenario.name: last_seconds(scenario) for scenario in scenarios}
    session.progress.say(_plan(seconds, releases, runner.jobs))
    runner.expect(scenarios)
    timelines = [Timeline(s, runner, Comparer(tolerances, runner.array_folders)) for s in scenarios]
    longest_first = sorted(timelines, key=lambda t: -(seconds[t.scenario.name] or 0))
    # Release by release, so that each import serves every scenario; the slower, newer ones first.
    cells = list(itertools.product(reversed(releases), longest_first))
    done = itertools.count(1)

    def run_cell(cell: tuple[Release, Timeline]) -> None:
        release, timeline = cell
        status = timeline.run(release).status
        name = timeline.scenario.name
        session.progress.status(f"{next(done)}/{len(cells)} {name} on {release}: {status}")

    runner.map(run_cell, cells)
    for timeline in timelines:
        if times := [found.seconds for found in timeline.outcomes.values() if found.seconds]:
            remember_seconds(timeline.scenario, statistics.median(times))
    return timelines


def conclude(
    session: Session, timeline: Timeline, asked: Sequence[Release], try_fixes: bool = True
) -> ScenarioResult:
    scenario = timeline.scenario
    result = ScenarioResult(name=scenario.name, title=scenario.title, command=[*scenario.command])
    result.notes += scenario.notes
    if scenario.arguments:
        result.notes.append(f"It was given the arguments: {' '.join(scenario.arguments)}")
    if session.options.explain:
        result.changes, result.patch = explain(
            timeline,
            session.catalogue,
            budget_seconds=session.project.settings.explain_budget,
            say=session.progress.status,
            try_fixes=try_fixes,
        )
    else:
        result.changes = [change for _, change in timeline.changes()]
    # A release that narrowing could not have is one that was not run, not a gap in the table.
    shown = [r for r in sorted(timeline.outcomes) if r in asked or timeline.run(r).ran]
    cited = {found.name for change in result.changes for found in change.differences[:20]}
    result.runs = [_for_storage(timeline.run(release), cited) for release in shown]
    between = session.catalogue.between(asked[0], asked[-1])
    result.inferred = [release.version for release in between if release not in shown]
    return result


def shortfall(timelines: Sequence[Timeline], asked: Sequence[Release]) -> HarnessError | None:
    for timeline in timelines:
        for release in asked:
            if trouble := timeline.outcomes[release].trouble:
                return WorkError(f"scikit-learn {release} was not run. {trouble}")
    for timeline in timelines:
        name, runs = timeline.scenario.name, [timeline.run(release) for release in asked]
        if lacking := next((run for run in runs if run.error and run.error.missing_module), None):
            return UsageError(f"{name} cannot run. {lacking.reason}")
        if not any(run.ran for run in runs):
            is_unreadable = all(run.error is not None for run in runs)
            kind = UsageError if is_unreadable else WorkError
            return kind(f"No release ran {name}. {runs[-1].reason}")
    runs = [timeline.run(release) for timeline in timelines for release in timeline.releases]
    if runs and not any(run.status == "ok" for run in runs):
        name = timelines[-1].scenario.name
        return WorkError(
            f"No release ran {name} to its end, so there is nothing to compare. "
            f"On {runs[-1].release} it {describe_failure(runs[-1])}"
        )
    return None


def _plan(seconds: dict[str, float | None], releases: Sequence[Release], jobs: int) -> str:
    what = ", ".join(seconds) if len(seconds) <= 3 else f"{len(seconds)} scenarios"
    where = f"{len(releases)} releases, {releases[0]} to {releases[-1]}"
    if len(releases) <= 3:
        where = "scikit-learn " + ", ".join(map(str, releases))
    known = [time for time in seconds.values() if time is not None]
    if len(known) < len(seconds):
        return f"Running {what} on {where}."
    lanes = min(jobs, len(releases) * len(seconds))
    total = max(1, (sum(known) + _IMPORT_SECONDS) * len(releases) / lanes)
    duration = f"{total:.0f} s" if total < 120 else f"{total / 60:.0f} min"
    return f"Running {what} on {where}. The table should take about {duration}."


def _for_storage(run: Run, cited: set[str]) -> Run:
    """Without fingerprints, and with only as many inner calls as a reader would look at."""
    inner = [call.name for call in run.calls if call.parent and ".score@" not in call.name]
    needed = {run.about[name].call for name in cited if name in run.about}
    dropped = set(inner[_KEPT_INNER_CALLS:]) - needed
    about = {name: found for name, found in run.about.items() if found.call not in dropped}
    calls = [call for call in run.calls if call.name not in dropped]
    note = ["Some inner calls were compared but are not stored."] if dropped else []
    return msgspec.structs.replace(
        run,
        values={name: run.values[name] for name in about},
        about=about,
        calls=[msgspec.structs.replace(call, inputs={}) for call in calls],
        omitted=run.omitted + note,
    )
