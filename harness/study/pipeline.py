"""Every command's way from a subject and its stacks to a document with a verdict."""

from dataclasses import dataclass

from msgspec import structs

from harness.environments.platforms import host_platform
from harness.errors import HarnessError
from harness.records import FORMAT, Comparison, Document, ScenarioResult, Verdict
from harness.running.stops import what_was_redirected
from harness.stacks import Axis
from harness.study.moved import what_moved, what_to_hold_back
from harness.study.session import Session
from harness.study.subject import Subject
from harness.text import count
from harness.timeline import Timeline
from harness.verdict import decide


@dataclass
class Study:
    document: Document
    verdict: Verdict
    axis: Axis  # the stacks that were studied in the end
    timelines: list[Timeline]
    failure: HarnessError | None  # to end on once the results are shown, if work is missing


def study(subject: Subject, axis: Axis) -> Study:
    session = subject.session
    if warning := session.runner.permissions.limit_runs(len(axis.asked), session.options.explain):
        session.progress.say(warning)
    if session.options.shard is None:
        axis = subject.settle(axis)
    document = _empty_document(subject, axis)
    if document.shard is not None:
        document.whole, axis = subject.take_share(document.shard, axis)
    timelines = subject.run_table(axis)
    left_out = _left_out(subject, timelines)
    counted = [timeline for timeline in timelines if timeline not in left_out]
    # Before any explanation, so that the releases in between have no say in the verdict.
    compared = dict(zip(counted, session.runner.map(subject.compare, counted), strict=True))
    if session.options.explain and len(axis.asked) == 2:
        _tell_first_answer(session, document, compared)
    mended = subject.mend(counted)
    timelines = [mended.get(timeline, timeline) for timeline in timelines]
    counted = [timeline for timeline in timelines if timeline not in left_out]
    again = list(mended.values())
    compared |= zip(again, session.runner.map(subject.compare, again), strict=True)
    if session.options.explain:
        subject.prepare_explanation([t for t in counted if any(c.change for c in compared[t])])

    def result_of(timeline: Timeline) -> ScenarioResult:
        result = _result(timeline, compared.get(timeline, []))
        if timeline in left_out:
            result.gaps, result.is_left_out = [left_out[timeline]], True
        elif session.options.explain:
            subject.explain(timeline, result)
        else:
            result.changes = [change for _, change in timeline.changes()]
        timeline.mark_returns(result.changes)
        return _with_runs(result, timeline)

    document.scenarios = session.runner.map(result_of, timelines)
    if session.options.explain:
        results = zip(timelines, document.scenarios, strict=True)
        subject.join_patches({t: result for t, result in results if t not in left_out})
    subject.finish(document, timelines)
    document.notes += [*what_moved(axis, timelines), *what_to_hold_back(document.scenarios)]
    document.notes += what_was_redirected(run for each in document.scenarios for run in each.runs)
    document.notes += session.catalogue.notes
    document.verdict = decide(document)
    return Study(document, document.verdict, axis, timelines, subject.shortfall(counted))


def _empty_document(subject: Subject, axis: Axis) -> Document:
    return Document(
        format=FORMAT,
        command=subject.command,
        platform=host_platform(),
        releases=[stack.label for stack in axis.asked],
        is_downgrade=axis.asked[-1].is_downgrade,
        has_scikit_learn=not axis.asked[0].release.is_absent,
        explained=subject.session.options.explain,
        shard=subject.session.options.shard,
        not_run=subject.session.not_run,
        out_of_reach=subject.session.out_of_reach,
        scenarios=[],
    )


def _left_out(subject: Subject, timelines: list[Timeline]) -> dict[Timeline, str]:
    """Return each with its reason. If that would be all of them, there is no verdict instead."""
    reasons = subject.session.runner.map(subject.why_left_out, timelines)
    left_out = {t: reason for t, reason in zip(timelines, reasons, strict=True) if reason}
    return left_out if len(left_out) < len(timelines) else {}


def _tell_first_answer(
    session: Session, empty: Document, compared: dict[Timeline, list[Comparison]]
) -> None:
    """The two sides settle whether anything changed. The rest may take minutes."""
    results = [_with_runs(_result(t, found), t) for t, found in compared.items()]
    if changed := decide(structs.replace(empty, scenarios=results)).having("changed"):
        old, new = empty.releases
        total = count(len(results), "scenario")
        session.progress.say(f"First answer: {len(changed)} of {total} changed, {old} to {new}.")


def _result(timeline: Timeline, comparisons: list[Comparison]) -> ScenarioResult:
    scenario = timeline.scenario
    return ScenarioResult(
        name=scenario.name,
        title=scenario.title,
        command=[*scenario.command],
        comparisons=comparisons,
        gaps=[*scenario.gaps],
        notes=[*scenario.notes],
    )


def _with_runs(result: ScenarioResult, timeline: Timeline) -> ScenarioResult:
    asked = timeline.axis.asked
    # A release that narrowing could not have is one that was not run, not a gap in the table.
    shown = [s for s in sorted(timeline.outcomes) if s in asked or timeline.run(s).ran]
    result.runs = [timeline.run(stack) for stack in shown]
    between = timeline.axis.between(asked[0], asked[-1])
    result.inferred = [stack.label for stack in between if stack not in shown]
    return result


def joined(first: Study, second: Study) -> Study:
    """Return the first study with the saved models of the second, which had the same stacks."""
    document = first.document
    taken = {scenario.name for scenario in document.scenarios}
    for scenario in second.document.scenarios:
        if scenario.name in taken:
            scenario.name += " (model)"
        document.scenarios.append(scenario)
    timelines = first.timelines + second.timelines
    partial = [note for each in (first, second) for note in what_moved(first.axis, each.timelines)]
    notes = (note for note in document.notes + second.document.notes if note not in partial)
    document.notes = list(dict.fromkeys([*what_moved(first.axis, timelines), *notes]))
    document.verdict = decide(document)
    return Study(document, document.verdict, first.axis, timelines, first.failure or second.failure)
