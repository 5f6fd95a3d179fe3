"""Give a verdict to results that were stored before documents held one."""

from collections import Counter
from itertools import pairwise

from harness.compare import describe_failure
from harness.records import Comparison, Document, Run, ScenarioResult, key_of
from harness.verdict.decision import decide

_EARLIER = (
    "An earlier sklearn-harness stored these results, and did not compare logs or most files. "
    "Run it again for a verdict that covers them."
)


def add_verdict(document: Document) -> None:
    """Derive each scenario's comparisons from the changes and rulings that were stored."""
    for scenario in document.scenarios:
        scenario.comparisons = _from_ruling(document, scenario) or _from_changes(document, scenario)
    document.verdict = decide(document)
    if document.command == "model" and document.notes:  # its first note was its answer
        document.verdict.answer = document.notes[0]
    elif document.verdict.status == "safe":
        document.verdict.detail = _EARLIER


def _from_ruling(document: Document, scenario: ScenarioResult) -> list[Comparison]:
    gate = document.gate
    if gate is None:
        return []
    comparisons = []
    for ruling in (ruling for ruling in gate.rulings if ruling.scenario == scenario.name):
        comparison = Comparison(old=gate.baseline, new=gate.candidate)
        if ruling.outcome == "incomplete":
            comparison.gaps = [ruling.summary]
        elif ruling.outcome != "same":
            comparison.change = ruling.summary
            comparison.accepted = ruling.summary if ruling.outcome == "accepted" else None
        comparisons.append(comparison)
    return comparisons


def _from_changes(document: Document, scenario: ScenarioResult) -> list[Comparison]:
    ran = [run for run in scenario.runs if run.ran and run.release in document.releases]
    pairs = list(pairwise(ran)) if len(document.releases) > 1 else [(run, run) for run in ran]
    return [_between(document, scenario, old, new) for old, new in pairs]


def _between(document: Document, scenario: ScenarioResult, old: Run, new: Run) -> Comparison:
    comparison = Comparison(old=old.release, new=new.release)
    first, last = document.order(old.release), document.order(new.release)
    for change in scenario.changes:
        if not first < document.order(change.new) <= last or change.severity == "equivalent":
            continue
        if change.severity == "unstable":
            comparison.gaps.append("gives other results on every run of one release")
        elif not comparison.change or comparison.accepted is not None:
            comparison.change, comparison.accepted = change.summary or "differs", change.accepted
    shared = {name: about for name, about in old.about.items() if name in new.about}
    channels = (
        key_of(n, about).channel for n, about in shared.items() if about.role != "diagnostic"
    )
    comparison.compared = dict(sorted(Counter[str](channels).items()))
    if "ok" not in (old.status, new.status):
        comparison.gaps.append(
            f"finishes on neither side. On {new.release} it {describe_failure(new)}"
        )
    elif not (comparison.compared or comparison.change) and document.command in ("run", "check"):
        comparison.gaps.append("recorded nothing to compare")
    return comparison
