"""The pipeline: releases, environments, runs, comparison, explanation, and the document."""

import itertools
import statistics
from collections.abc import Sequence

from harness.commands.session import Session
from harness.compare import Comparer, describe_failure
from harness.errors import HarnessError, UsageError, WorkError
from harness.explain import Timeline, explain
from harness.records import Document, ScenarioResult
from harness.releases import Release
from harness.running import Scenario
from harness.running.durations import last_seconds, remember_seconds

_IMPORT_SECONDS = 0.5  # of scikit-learn, roughly


def run_matrix(
    session: Session,
    scenarios: Sequence[Scenario],
    releases: Sequence[Release],
    *,
    try_fixes: bool = True,
) -> tuple[Document, HarnessError | None]:
    """The document, and the failure to end on once it is written, if the work is incomplete."""
    document = session.document("run", releases)
    if document.shard is not None:
        from harness.commands.shards import describe_whole, take_share

        document.whole = describe_whole(scenarios)
        scenarios, releases = take_share(document.shard, scenarios, releases)
    if not scenarios:
        return document, None
    timelines = run_table(session, scenarios, releases)
    document.scenarios = session.runner.map(
        lambda timeline: conclude(session, timeline, releases, try_fixes), timelines
    )
    document.notes += session.catalogue.notes
    return document, shortfall(timelines, releases, in_shard=document.shard is not None)


def run_table(
    session: Session, scenarios: Sequence[Scenario], releases: Sequence[Release]
) -> list[Timeline]:
    runner, tolerances = session.runner, session.project.settings.tolerances
    seconds = {scenario.name: last_seconds(scenario) for scenario in scenarios}
    session.progress.say(_plan(seconds, releases, runner.jobs))
    runner.expect(scenarios)
    timelines = [Timeline(s, runner, Comparer(tolerances, runner.array_folders)) for s in scenarios]
    longest_first = sorted(timelines, key=lambda t: -(seconds[t.scenario.name] or 0))
    done, cells = itertools.count(1), len(timelines) * len(releases)

    def run_cell(timeline: Timeline, release: Release) -> None:
        status = timeline.run(release).status
        name = timeline.scenario.name
        session.progress.status(f"{next(done)}/{cells} {name} on {release}: {status}")

    runner.sweep(run_cell, longest_first, releases[::-1])  # the newer ones are slower to import
    for timeline in timelines:
        if times := [found.seconds for found in timeline.outcomes.values() if found.seconds]:
            remember_seconds(timeline.scenario, statistics.median(times))
    return timelines


def conclude(
    session: Session,
    timeline: Timeline,
    asked: Sequence[Release],
    try_fixes: bool = True,
    *,
    experiments: bool = True,
) -> ScenarioResult:
    scenario = timeline.scenario
    result = ScenarioResult(name=scenario.name, title=scenario.title, command=[*scenario.command])
    result.notes += scenario.notes
    if session.options.explain and experiments:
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
    result.runs = [timeline.run(release) for release in shown]
    between = session.catalogue.between(asked[0], asked[-1])
    result.inferred = [release.version for release in between if release not in shown]
    return result


def shortfall(
    timelines: Sequence[Timeline], asked: Sequence[Release], in_shard: bool = False
) -> HarnessError | None:
    for timeline in timelines:
        for release in asked:
            if trouble := timeline.outcomes[release].trouble:
                return WorkError(f"scikit-learn {release} was not run. {trouble}")
    for timeline in timelines:
        name, runs = timeline.scenario.name, [timeline.run(release) for release in asked]
        if lacking := next((run for run in runs if run.error and run.error.missing_module), None):
            return UsageError(f"{name} cannot run. {lacking.reason}")
        if not in_shard and not any(run.ran for run in runs):
            is_unreadable = all(run.error is not None for run in runs)
            kind = UsageError if is_unreadable else WorkError
            return kind(f"No release ran {name}. {runs[-1].reason}")
    runs = [timeline.run(release) for timeline in timelines for release in timeline.releases]
    # A shard sees too few releases to say so; the merge does.
    if runs and not in_shard and not any(run.status == "ok" for run in runs):
        scenario, last = timelines[-1].scenario, runs[-1]
        message = (
            f"No release ran {scenario.name} to its end, so there is nothing to compare. "
            f"On {last.release} it {describe_failure(last)}"
        )
        if last.error and last.error.type == "FileNotFoundError":
            message += (
                f"\nRelative paths reach only into {scenario.root}. "
                "To take in more, put a pyproject.toml in the folder that holds it all."
            )
        return WorkError(message)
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
