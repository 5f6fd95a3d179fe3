"""A project's scripts, notebooks, commands and tests as a subject."""

import itertools
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace

from harness.errors import UsageError
from harness.library import Suite, SuiteTimeline
from harness.library.scenarios import file_of
from harness.records import Run, ScenarioResult
from harness.running import Scenario
from harness.running.durations import last_seconds, remember_seconds
from harness.stacks import Axis, Stack
from harness.study.explaining import Explaining
from harness.study.failing_cells import past_failing_cells
from harness.study.handovers import opened_by, unnamed_writers
from harness.study.left_out import why_left_out
from harness.study.neighbours import better_baseline, count_finished, failing_in_packages
from harness.study.reach import within_reach
from harness.study.sequence import Sequencer
from harness.study.session import Session
from harness.study.shards import describe_whole, take_share
from harness.study.subject import Subject
from harness.text import listing, span
from harness.timeline import Timeline

_IMPORT_SECONDS = 0.5  # of scikit-learn, roughly


class Scripts(Subject):
    """A scenario that is a whole suite gives a timeline for each of its tests."""

    def __init__(self, session: Session, scenarios: Sequence[Scenario]) -> None:
        super().__init__(session)
        self.scenarios = [scenario for scenario in scenarios if not scenario.is_suite]
        self.suites = [Suite(each, session.runner) for each in scenarios if each.is_suite]
        self._incomplete = {scenario.name for scenario in scenarios if scenario.gaps}
        self._tables: dict[tuple[Stack, ...], list[Timeline]] = {}

    def settle(self, axis: Axis) -> Axis:
        session = self.session
        if axis.own is None:
            return axis
        axis = within_reach(session, axis, [*self.scenarios, *(s.scenario for s in self.suites)])
        old, timelines = axis.asked[0], self._table(axis)
        better = better_baseline(session, axis, timelines)
        if better is None:
            return axis
        other = replace(axis, own=better).asking([better, *axis.asked[1:]])
        if count_finished(self._table(other), better) < count_finished(timelines, old):
            return axis
        session.note(
            f"Some of the code fails among the packages of {old.day or old.release.day}, so the "
            f"baseline has those of {better.day} wherever you pin none."
        )
        return other

    def take_share(self, shard: tuple[int, int], axis: Axis) -> tuple[dict[str, str], Axis]:
        if self.suites:
            raise UsageError("Tests are split into shards only by `harness run --pytest`.")
        whole = describe_whole(self.scenarios)
        self.scenarios, stacks = take_share(shard, self.scenarios, axis.asked)
        return whole, axis.asking(stacks)

    def timeline_of(self, scenario: Scenario, axis: Axis) -> Timeline:
        return Timeline(scenario, self.session.runner, self.session.comparer(), axis)

    def timeline_of_test(self, suite: Suite, name: str, axis: Axis) -> Timeline:
        return SuiteTimeline(suite, name, self.session.comparer(), axis)

    def why_left_out(self, timeline: Timeline) -> str:
        """A step that no run carries out, or a package that we chose, may explain an error."""
        return "" if timeline.scenario.name in self._incomplete else why_left_out(timeline)

    def prepare_explanation(self, changed: Sequence[Timeline]) -> None:
        super().prepare_explanation(changed)
        self._explaining.prepare(changed)

    def explain(self, timeline: Timeline, result: ScenarioResult) -> None:
        self._explaining.explain(timeline, result)

    def join_patches(self, results: Mapping[Timeline, ScenarioResult]) -> None:
        self._explaining.join_patches(results)

    def run_table(self, axis: Axis) -> list[Timeline]:
        timelines = self._table(axis)
        scripts = [timeline for timeline in timelines if not timeline.scenario.is_suite]
        named = self.scenarios[0].beside if self.scenarios else ()
        if len(named) == 1 and not (named[0].shell or named[0].is_found):
            self.session.catalogue.notes += [
                f"{named[0].path} read the stored {file}, which {script} seems to write. "
                "Name both, to have it written anew on each release."
                for file, script in unnamed_writers(named[0], opened_by(_runs(scripts[0])))
            ]
        self._incomplete |= {t.scenario.name for t in failing_in_packages(timelines, axis.asked[0])}
        past_failing_cells(scripts)
        self.scenarios = [timeline.scenario for timeline in scripts]
        self._explaining = Explaining(self.session, timelines, self.tries_fixes)
        return timelines

    def _table(self, axis: Axis) -> list[Timeline]:
        if axis.asked not in self._tables:
            timelines = self._run(self.scenarios, axis)
            if timelines and len(named := self.scenarios[0].beside) > 1:
                timelines = self._in_sequence(named, timelines, axis)
            tests = [test for suite in self.suites for test in self._run_suite(suite, axis)]
            self._tables[axis.asked] = [*timelines, *tests]
        return self._tables[axis.asked]

    def _run_suite(self, suite: Suite, axis: Axis) -> list[Timeline]:
        progress, done = self.session.progress, itertools.count(1)
        suite.baseline = None if self.session.options.timeout else axis.asked[0]
        progress.say(f"Running the tests in {suite.scenario.name} on {_where(axis.asked)}.")

        def run_on(stack: Stack) -> None:
            tests = suite.run_whole(stack).tests.values()
            passed = sum(found.run.status == "ok" for found in tests)
            count = f"{next(done)}/{len(axis.asked)}"
            progress.status(f"{count} {stack}: {passed} of {len(tests)} passed")

        self.session.runner.map(run_on, reversed(axis.asked))
        names = suite.names(axis.asked)
        if not names and self.command != "pytest":  # which has a message of its own for that
            names = [file_of(suite.scenario.options["paths"][0])]
        return [self.timeline_of_test(suite, name, axis) for name in names]

    def _in_sequence(
        self, named: Sequence[Scenario], timelines: Sequence[Timeline], axis: Axis
    ) -> list[Timeline]:
        """Run again, after its writers, each scenario that turns out to read another's file."""
        options = self.session.options
        sequencer = Sequencer(named, options.allow_writes or options.allow_network)
        own = [timeline.scenario.name for timeline in timelines]
        runs = [run for timeline in timelines for run in _runs(timeline)]
        first = axis.asking(axis.asked[:1])
        if opened_by(runs) or any(run.status != "ok" for run in runs):
            # Another shard has the rest, or `--only` left them out. One run tells what they write.
            timelines = [*timelines, *self._run([s for s in named if s.name not in own], first)]
        latest: dict[str, Timeline] = {}
        while timelines:
            for timeline in timelines:
                latest[timeline.scenario.name] = timeline
                sequencer.learn(timeline.scenario.name, _runs(timeline))
            arranged = sequencer.arranged()
            moved = [arranged[n] for n in latest if arranged[n].before != latest[n].scenario.before]
            timelines = self._run([s for s in moved if s.name in own], axis)
            timelines += self._run([s for s in moved if s.name not in own], first)
        for name in own:
            latest[name].scenario = arranged[name]  # the same runs, with any gap that was found
        return [latest[name] for name in own]

    def _run(self, scenarios: Sequence[Scenario], axis: Axis) -> list[Timeline]:
        if not scenarios:
            return []
        runner, progress = self.session.runner, self.session.progress
        seconds = {scenario.name: last_seconds(scenario) for scenario in scenarios}
        if scenarios[0].before:
            progress.say(f"Running {listing(list(seconds), 3)} again, after what writes the input.")
        else:
            progress.say(_plan(seconds, axis.asked, runner.jobs))
        runner.expect(scenarios)
        timelines = [self.timeline_of(scenario, axis) for scenario in scenarios]
        longest_first = sorted(timelines, key=lambda t: -(seconds[t.scenario.name] or 0))
        done, total = itertools.count(1), len(timelines) * len(axis.asked)

        def run_one(timeline: Timeline, stack: Stack) -> None:
            status = timeline.run(stack).status
            progress.status(f"{next(done)}/{total} {timeline.scenario.name} on {stack}: {status}")

        runner.sweep(run_one, longest_first, axis.asked[::-1])  # the newer are slower to import
        for timeline in timelines:
            if times := [found.seconds for found in timeline.outcomes.values() if found.seconds]:
                remember_seconds(timeline.scenario, statistics.median(times))
        return timelines


def _runs(timeline: Timeline) -> list[Run]:
    return [outcome.run for outcome in timeline.outcomes.values()]


def _where(stacks: Sequence[Stack]) -> str:
    labels = [stack.label for stack in stacks]
    if len(labels) > 3:
        return f"{len(labels)} releases, {span(labels)}"
    return ("the packages of " if stacks[0].release.is_absent else "scikit-learn ") + ", ".join(
        labels
    )


def _plan(seconds: dict[str, float | None], releases: Sequence[Stack], jobs: int) -> str:
    what = ", ".join(seconds) if len(seconds) <= 3 else f"{len(seconds)} scenarios"
    where = _where(releases)
    known = [time for time in seconds.values() if time is not None]
    if len(known) < len(seconds):
        return f"Running {what} on {where}."
    lanes = min(jobs, len(releases) * len(seconds))
    total = max(1, (sum(known) + _IMPORT_SECONDS) * len(releases) / lanes)
    duration = f"{total:.0f} s" if total < 120 else f"{total / 60:.0f} min"
    return f"Running {what} on {where}. The table should take about {duration}."
