"""`harness run --pytest`: each of a library's tests as a scenario."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from harness.commands.matrix import conclude
from harness.commands.scenarios import chosen_paths
from harness.commands.session import Session
from harness.commands.shards import take_share
from harness.compare import Comparer, describe_failure
from harness.errors import HarnessError, UsageError, WorkError
from harness.explain.budget import Budget
from harness.library import (
    Package,
    Suite,
    SuiteTimeline,
    read_package,
    suite_scenario,
    support_notes,
    worth_experiments,
)
from harness.library.scenarios import code_digest, on_declared_pythons, target_of, with_options
from harness.library.support import DECLARED
from harness.project import read_pins
from harness.records import Cause, Document, ScenarioResult
from harness.releases import Release
from harness.running import Scenario

_HANDS = 240  # into which test files fall, to be dealt among shards
_NOT_CHOSEN = "Experiments went to other changed tests. Run this one alone to have it explained."
_NOT_ALONE = "The test behaves differently without the tests before it, so no experiment was made."


def run_library(session: Session, paths: Sequence[Path]) -> tuple[Document, HarnessError | None]:
    options, catalogue = session.options, session.catalogue
    if options.saved_models:
        raise UsageError("--saved-models works on scripts, not with --pytest. Leave one out.")
    spec = options.releases
    releases = catalogue.defaults(look=True) if spec is None else catalogue.select(spec)
    document = session.document("pytest", releases)
    hands, releases = take_share(options.shard or (1, 1), range(_HANDS), releases)
    package, scenario = _load(session, paths, releases)
    suite = Suite(with_options(scenario, hand=[n in hands for n in range(_HANDS)]), session.runner)
    timelines = _run_table(session, suite, releases)
    document.scenarios = _conclude_all(session, timelines, releases)
    if options.shard is None:
        document.notes += support_notes(document.scenarios, package.scikit_learn)
    else:
        document.whole = {scenario.name: code_digest(scenario), DECLARED: package.scikit_learn}
    document.notes += [*package.notes, *catalogue.notes]
    return document, _shortfall(suite, timelines, is_whole=options.shard is None)


def _load(
    session: Session, paths: Sequence[Path], releases: Sequence[Release]
) -> tuple[Package, Scenario]:
    project, options, environments = session.project, session.options, session.runner.environments
    targets = [target_of(project.root, path) for path in chosen_paths(session, paths)] or ["."]
    pins = read_pins(project, options.pins_file)
    package = read_package(project.root, pins, environments, releases[-1])
    scenario = suite_scenario(
        project, package, pins, targets, extra=options.extra, arguments=options.arguments
    )
    reach = [*releases, *session.catalogue.between(releases[0], releases[-1])]
    return package, on_declared_pythons(scenario, package, reach, environments.pythons)


def _run_table(session: Session, suite: Suite, releases: Sequence[Release]) -> list[SuiteTimeline]:
    runner, progress, done = session.runner, session.progress, itertools.count(1)
    where = (
        ", ".join(map(str, releases)) if len(releases) <= 3 else f"{releases[0]} to {releases[-1]}"
    )
    progress.say(f"Running the tests in {suite.scenario.name} on scikit-learn {where}.")

    def run_on(release: Release) -> None:
        tests = suite.run_whole(release).tests.values()
        passed = sum(found.run.status == "ok" for found in tests)
        progress.status(f"{next(done)}/{len(releases)} {release}: {passed} of {len(tests)} passed")

    runner.map(run_on, reversed(releases))
    tolerances = session.project.settings.tolerances
    return [
        SuiteTimeline(suite, name, Comparer(tolerances, runner.array_folders))
        for name in suite.names()
    ]


def _conclude_all(
    session: Session, timelines: Sequence[SuiteTimeline], asked: Sequence[Release]
) -> list[ScenarioResult]:
    runner, explain = session.runner, session.options.explain

    def locate(timeline: SuiteTimeline) -> None:
        session.progress.status(f"{timeline.scenario.name}: comparing")
        if explain:
            seconds = session.project.settings.explain_budget
            timeline.narrow(session.catalogue, Budget.for_runs_of(timeline.run_seconds, seconds))
        timeline.boundaries()

    def finish(timeline: SuiteTimeline) -> ScenarioResult:
        is_chosen = timeline.scenario.name in chosen
        experiments = is_chosen and timeline.stands_alone()
        result = conclude(session, timeline, asked, experiments=experiments)
        for change in result.changes:
            if explain and not experiments and change.severity != "unstable":
                summary = _NOT_ALONE if is_chosen else _NOT_CHOSEN
                change.causes = [Cause(kind="unexplained", subject="", summary=summary)]
        return result

    runner.map(locate, timelines)
    chosen = worth_experiments(timelines) if explain else set()
    return runner.map(finish, timelines)


def _shortfall(
    suite: Suite, timelines: Sequence[SuiteTimeline], is_whole: bool
) -> HarnessError | None:
    """A shard may be dealt no tests, or only releases on which they all fail."""
    for release, found in suite.table.items():
        if trouble := found.whole.trouble or found.refusal:
            kind = UsageError if found.is_misuse else WorkError
            return kind(f"scikit-learn {release} was not run. {trouble}")
    newest = suite.table[max(suite.table)].whole.run
    if all(found.whole.run.status == "unavailable" for found in suite.table.values()):
        return WorkError(f"No release ran the tests. {newest.reason}")
    runs = [timeline.run(release) for timeline in timelines for release in sorted(suite.table)]
    if lacking := next((run for run in runs if run.error and run.error.missing_module), None):
        return UsageError(f"Some tests cannot run on {lacking.release}. {lacking.reason}")
    if not timelines and all(suite.scenario.options["hand"]):
        return UsageError(
            f"pytest found no tests in {suite.scenario.name}. Check the path and any -k or -m."
        )
    if is_whole and not any(run.status == "ok" for run in runs):
        last = next((run for run in reversed(runs) if run.ran), None)
        example = f"it {describe_failure(last)}" if last else runs[-1].reason
        return WorkError(
            "No test passed on any release, so there is nothing to compare. "
            f"The last, on {(last or runs[-1]).release}: {example}"
        )
    return None
