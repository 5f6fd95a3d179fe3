"""Decide from the comparisons: "safe" takes every scenario compared in full, and no change."""

from collections.abc import Sequence
from itertools import groupby

from harness.compare import describe_failure
from harness.records import Comparison, Document, Run, ScenarioResult, Verdict
from harness.records.verdict import Outcome
from harness.text import abridged, listing, span
from harness.verdict import wording


def decide(document: Document) -> Verdict:
    gaps = {scenario.name: gaps_of(scenario, document) for scenario in document.scenarios}
    outcomes = {s.name: _outcome(s, gaps[s.name]) for s in document.scenarios}
    verdict = Verdict(status="safe", tone="go", answer="", gaps=_gathered(gaps), outcomes=outcomes)
    comparisons = [found for scenario in document.scenarios for found in scenario.comparisons]
    has_two_sides = any(found.old != found.new for found in comparisons)
    if verdict.having("changed"):
        verdict.status, verdict.tone = "changed", "stop"
    elif verdict.having("incomplete") or document.shard or not has_two_sides:
        verdict.status, verdict.tone = "unknown", "unknown"
    wording.word(verdict, document, has_two_sides)
    return verdict


def gaps_of(scenario: ScenarioResult, document: Document) -> list[str]:
    """Return all that keeps the scenario from being called unchanged, to follow its name."""
    if scenario.is_left_out or (scenario.gaps and not scenario.runs):
        return scenario.gaps
    runs = {run.release: run for run in scenario.runs}
    asked = [label for label in document.releases if label in runs or not document.shard]
    if document.command == "atlas":
        # To the atlas, a release that lacks an estimator is a fact, which its notes give.
        asked = [label for label in asked if label not in runs or runs[label].status != "skipped"]
    gaps = []
    for reason, labels in groupby(asked, lambda label: _why_no_result(runs.get(label))):
        if reason:
            gaps.append(f"has no result on {span(list(labels))}: {reason}")
    gaps += [*scenario.gaps, *(gap for found in scenario.comparisons for gap in found.gaps)]
    if not gaps and not scenario.comparisons and (len(asked) > 1 or document.command != "atlas"):
        gaps.append("was compared with nothing")
    return list(dict.fromkeys(gaps))


def _why_no_result(run: Run | None) -> str:
    if run is None:
        return "it was not run"
    if run.ran:
        return ""
    return "; ".join(f"it {stop}" for stop in run.stopped) or run.reason or describe_failure(run)


def _outcome(scenario: ScenarioResult, gaps: list[str]) -> Outcome:
    if scenario.is_left_out:
        return "left out"
    return outcome_of(scenario.comparisons, gaps)


def outcome_of(comparisons: Sequence[Comparison], gaps: Sequence[str]) -> Outcome:
    changed = [found for found in comparisons if found.change]
    if any(found.accepted is None for found in changed):
        return "changed"
    if gaps or any(found.gaps for found in comparisons):
        return "incomplete"
    return "accepted" if changed else "same"


def _gathered(gaps: dict[str, list[str]]) -> list[str]:
    """Return a sentence for each gap, naming all the scenarios that share it."""
    sharing: dict[str, list[str]] = {}
    for name, own in gaps.items():
        for gap in own:
            sharing.setdefault(gap, []).append(name)
    sentences = (f"{listing(names, 3)} {gap}" for gap, names in sharing.items())
    return [abridged(sentence).rstrip(".") + "." for sentence in sentences]
