"""What a document means: worked out once here, and worded the same in every view."""

from dataclasses import dataclass

from harness.records import Document, Verdict
from harness.report.analysis.deprecations import Deprecation, timeline
from harness.report.analysis.findings import Finding, Occurrence, group_findings
from harness.report.analysis.folding import fold_releases, trace_histories
from harness.report.analysis.history import History
from harness.report.analysis.target import TargetSummary, is_passing, target_of
from harness.text import abridged, count, span

_NOUNS = {"pytest": "test", "model": "model file"}


@dataclass
class Analysis:
    document: Document
    histories: list[History]
    columns: list[list[str]]  # the releases, folded wherever no scenario changes
    target: TargetSummary | None
    findings: list[Finding]
    passing: list[Finding]  # those that are over by the target
    deprecations: list[Deprecation]
    verdict: Verdict
    scope: str  # what was run
    notes: list[str]  # the command's conclusions

    @property
    def has_two_sides(self) -> bool:
        return len(self.document.releases) == 2

    def has_patch_of(self, history: History) -> bool:
        """Return whether the one patch makes the scenario's own needless."""
        if self.target is None or history.scenario.patch is None:
            return False
        return (
            bool(self.target.patched_with) or history.scenario.patch.diff in self.target.patch.diff
        )


def analyse(document: Document) -> Analysis:
    assert document.verdict is not None
    histories = trace_histories(document)
    target = target_of(document, histories)
    lasting: list[Occurrence] = []
    passing: list[Occurrence] = []
    for history in histories:
        for change in history.scenario.changes:
            is_over = target is not None and is_passing(history, change, target.new)
            (passing if is_over else lasting).append(Occurrence(history, change))
    return Analysis(
        document,
        histories,
        fold_releases(histories),
        target,
        group_findings(lasting),
        group_findings(passing, "passing"),
        timeline(histories),
        document.verdict,
        _scope(document),
        [abridged(note) for note in _notes(document)],
    )


def _scope(document: Document) -> str:
    releases = document.releases
    scope = count(len(document.scenarios), _NOUNS.get(document.command, "scenario"))
    if releases:
        scope += f" on {document.what_moves} {span(releases)}"
    if len(releases) > 2:
        scope += f" ({len(releases)} releases)"
    return scope


def _notes(document: Document) -> list[str]:
    assert document.verdict is not None
    notes = [note for note in document.notes if note != document.verdict.answer]
    cells = [cell for scenario in document.scenarios for cell in scenario.saved_models]
    tried = sum(cell.verdict != "not run" for cell in cells)
    failed = sum(cell.has_changed for cell in cells)
    if failed and document.command != "model":
        notes.append(f"Saved models differ or fail in {failed} of {count(tried, 'load')}.")
    return notes
