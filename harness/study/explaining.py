"""Explain the changes of scripts and tests, in the way that suits their two or more sides."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from harness.explain import explain
from harness.explain.budget import Budget
from harness.explain.editing.program import python_files
from harness.explain.finding import FoundCause
from harness.explain.packages.sides import Sides
from harness.explain.versions import find_version
from harness.library import SuiteTimeline, worth_experiments
from harness.library.timelines import NOT_ALONE, NOT_CHOSEN
from harness.records import Cause, Change, Patch, ScenarioResult
from harness.records.diffs import by_file, is_new_file
from harness.study.porting import Ported, Porter
from harness.study.session import Session
from harness.text import count
from harness.timeline import Timeline

# The search for exact versions may take as long again as the command has, and at least this long.
_LEAST_SECONDS_FOR_VERSIONS = 30


class Explaining:
    """There are three ways.

    Sides that files state are told apart package by package. A whole project that goes from one
    side to another gets its patch first, and its exact versions last. Anything else is followed
    from release to release.
    """

    def __init__(self, session: Session, timelines: Sequence[Timeline], tries_fixes: bool) -> None:
        self._session, self._timelines, self._tries_fixes = session, timelines, tries_fixes
        self._ported: dict[Timeline, Ported] = {}
        self._explained_alone: list[Timeline] = []
        self._chosen: set[str] = set()  # the tests that get experiments

    def prepare(self, changed: Sequence[Timeline]) -> None:
        session = self._session
        if any(map(_is_ported_first, changed)):
            self._port([each for each in changed if _is_ported_first(each)])
        tests = [t for t in changed if isinstance(t, SuiteTimeline) and not _is_ported_first(t)]

        def narrow(timeline: Timeline) -> None:
            session.progress.status(f"{timeline.scenario.name}: comparing")
            seconds = session.project.settings.explain_budget
            timeline.narrow(Budget.for_runs_of(timeline.run_seconds, seconds))

        session.runner.map(narrow, tests)
        self._chosen = worth_experiments(tests)

    def explain(self, timeline: Timeline, result: ScenarioResult) -> None:
        if _is_ported_first(timeline):
            self._tell_port(timeline, result)
            return
        self._explained_alone.append(timeline)
        if isinstance(timeline, SuiteTimeline) and result.name not in self._chosen:
            _leave_unexplained(timeline, result, NOT_CHOSEN)
        elif isinstance(timeline, SuiteTimeline) and not timeline.stands_alone():
            _leave_unexplained(timeline, result, NOT_ALONE)
        elif len(timeline.axis.asked) == 2 and timeline.axis.asked[-1].is_given:
            session = self._session
            budget, say = session.project.settings.explain_budget, session.progress.status
            Sides(timeline, session.comparer, self._by_release, budget, say).explain(result)
        else:
            result.changes, result.patch = self._by_release(timeline)

    def join_patches(self, results: Mapping[Timeline, ScenarioResult]) -> None:
        if any(results[each].patch for each in self._explained_alone):
            join_patches(self._session, results)

    def _by_release(self, timeline: Timeline) -> tuple[list[Change], Patch | None]:
        session = self._session
        return explain(
            timeline,
            budget_seconds=session.project.settings.explain_budget,
            say=session.progress.status,
            try_fixes=self._tries_fixes,
            seeds=session.options.seeds,
        )

    def _port(self, changed: Sequence[Timeline]) -> None:
        session, porter = self._session, Porter(self._session, self._timelines)
        porter.port(changed)
        self._ported = porter.ported
        if porter.edited and porter.edited.edits:
            files = count(len(porter.edited.edits), "file")
            session.progress.say(f"The patch edits {files}. Looking for the exact versions.")
        now = time.monotonic()
        share = max(now - session.began, _LEAST_SECONDS_FOR_VERSIONS)
        end = now + (session.project.settings.explain_budget or share)
        findings = {id(f): f for timeline in changed for f in self._findings_of(timeline)}
        for finding in findings.values():
            find_version(finding, changed[0].axis, lambda: time.monotonic() > end)

    def _findings_of(self, timeline: Timeline) -> list[FoundCause]:
        return self._ported[timeline].findings if timeline in self._ported else []

    def _tell_port(self, timeline: Timeline, result: ScenarioResult) -> None:
        _leave_unexplained(timeline, result, "No experiment showed a cause.")
        ported = self._ported.get(timeline)
        if ported is None:
            return
        old, new = timeline.axis.asked
        holds, fails = ported.outcome()
        causes = []
        for finding in ported.findings:
            cause = finding.cause
            if finding.edits:
                cause = replace(cause, baseline=old.label, holds_on=[new.label])
                cause.partial, cause.remaining = bool(fails), list(fails.values())
            causes.append(cause)
        for change in result.changes:
            change.causes = causes if causes and change.causes else change.causes
        if ported.diff or ported.notes:
            result.patch = Patch(ported.diff, holds, fails, ported.mended, ported.notes)


def _is_ported_first(timeline: Timeline) -> bool:
    """Named scripts on releases are few and small, and each release in between is of interest."""
    asked, scenario = timeline.axis.asked, timeline.scenario
    if len(asked) != 2 or asked[-1].is_given:
        return False
    is_dated = asked[-1].release.is_absent or any(stack.day for stack in asked)
    return is_dated or scenario.is_found or scenario.is_suite


def _leave_unexplained(timeline: Timeline, result: ScenarioResult, summary: str) -> None:
    result.changes = [change for _, change in timeline.changes()]
    for change in result.changes:
        if change.severity != "unstable":
            change.causes = [Cause(kind="unexplained", subject="", summary=summary)]


def join_patches(session: Session, results: Mapping[Timeline, ScenarioResult]) -> None:
    """Replace the patches by one that was run on every scenario, if any edits what another uses.

    An edit that mends one script in a shared module may break the next. Where each patch keeps to
    its own scenario's files, the run with that patch is the run with all of them.
    """
    if len(results) < 2 or not _do_patches_meet(results):
        return
    session.progress.say("The fixes touch shared files. Looking for one patch that suits all.")
    ends = {two: result for each, result in results.items() if (two := _two_ends(each))}
    porter = Porter(session, ends, explains=False)
    porter.port([each for each, result in ends.items() if result.patch and result.patch.diff])
    for result in results.values():
        result.patch = None
    for timeline, ported in porter.ported.items():
        if ported.diff or ported.notes:
            holds, fails = ported.outcome()
            ends[timeline].patch = Patch(ported.diff, holds, fails, ported.mended, ported.notes)


def _do_patches_meet(results: Mapping[Timeline, ScenarioResult]) -> bool:
    users = Counter(file for each in results for file in python_files(each.scenario))
    added: dict[str, str] = {}
    for timeline, result in results.items():
        own = python_files(timeline.scenario)
        for file, diff in by_file(result.patch.diff if result.patch else "").items():
            if is_new_file(diff):
                if added.setdefault(file, diff) != diff:
                    return True
            elif file not in own or users[file] > 1:  # any script may read a file of settings
                return True
    return False


def _two_ends(timeline: Timeline) -> Timeline | None:
    """Return the timeline from the first stack that runs the code to the last stack."""
    *earlier, target = timeline.axis.asked
    start = next((stack for stack in earlier if timeline.run(stack).status == "ok"), None)
    return timeline.between(start, target) if start else None
