"""What the page's script needs to say what changes between any two releases.

It is taken from the changes and comparisons, which saw every value. The values that happen to be
stored never decide it. Releases are given by their position in one shared list.
"""

from typing import Any

from harness.records import Comparison, ScenarioResult
from harness.report.analysis import Analysis
from harness.report.analysis.findings import Occurrence
from harness.report.analysis.history import History
from harness.report.analysis.reasons import Reason
from harness.report.analysis.states import LEGEND, WITH_RESULTS
from harness.report.analysis.upstream import upstream_lines
from harness.text import abridged

_MOST_DIFFERENCES = 300
_UNSTABLE = "gives other results on every run of one release"


class ChangeData:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        document = analysis.document
        self._shown = [release for column in analysis.columns for release in column]
        named = set(self._shown)
        for scenario in document.scenarios:
            named.update(side for each in scenario.changes for side in (each.old, each.new))
            named.update(side for each in scenario.comparisons for side in (each.old, each.new))
        ordered = sorted(sorted(named), key=document.order)
        self._at = {release: position for position, release in enumerate(ordered)}
        self._anchors = {
            id(occurrence.change): finding.anchor
            for finding in (*analysis.findings, *analysis.passing)
            for occurrence in finding.occurrences
        }

    def shared(self) -> dict[str, Any]:
        deprecations = [
            {
                "from": min(self._at[release] for release in entry.releases),
                "to": max(self._at[release] for release in entry.releases),
                "text": f"{entry.where}: {entry.message}",
            }
            for entry in self._analysis.deprecations
        ]
        labels = {state: f"{symbol} {word}" for state, (symbol, word, _) in LEGEND.items()}
        return {"releases": list(self._at), "labels": labels, "deprecations": deprecations}

    def of(self, history: History) -> dict[str, Any]:
        scenario, at = history.scenario, self._at
        stretches = [
            {
                "from": at[stretch.releases[0]],
                "to": at[stretch.releases[-1]],
                "state": stretch.state,
                "hasResults": stretch.state in WITH_RESULTS,
                **({"trouble": stretch.trouble} if stretch.trouble else {}),
                **({"inferred": stretch.inferred} if stretch.inferred else {}),
            }
            for stretch in history.stretches
        ]
        changes = [self._change(Occurrence(history, change)) for change in scenario.changes]
        changes += [
            {"from": at[c.old], "to": at[c.new], "state": "changed", "summary": abridged(c.change)}
            for c in scenario.comparisons
            if c.change and not self._is_told(c, scenario)
        ]
        return {
            "title": scenario.title,
            "notes": scenario.notes,
            "stretches": stretches,
            "changes": changes,
            "gaps": self._gaps(scenario),
        }

    def _is_told(self, comparison: Comparison, scenario: ScenarioResult) -> bool:
        first, last = self._at[comparison.old], self._at[comparison.new]
        return any(
            first <= self._at[change.old] and self._at[change.new] <= last
            for change in scenario.changes
            if change.severity not in ("equivalent", "unstable") and not change.behind_fix
        )

    def _gaps(self, scenario: ScenarioResult) -> list[dict[str, Any]]:
        everywhere = list(scenario.gaps)
        if any(change.severity == "unstable" for change in scenario.changes):
            everywhere.append(_UNSTABLE)  # it is told at one boundary, and holds at all
        gaps = [(0, len(self._at), gap) for gap in everywhere]
        gaps += [
            (self._at[c.old], self._at[c.new], gap) for c in scenario.comparisons for gap in c.gaps
        ]
        return [{"from": first, "to": last, "text": abridged(gap)} for first, last, gap in gaps]

    def _change(self, occurrence: Occurrence) -> dict[str, Any]:
        history, change = occurrence
        listed = [each for group in occurrence.differences.values() for each in group]
        optional = {
            "shifts": occurrence.shifts,
            "isBehindFix": change.behind_fix,
            "returnsTo": [self._at[release] for release in change.returns_to],
            "differences": [(each.name, each.summary) for each in listed[:_MOST_DIFFERENCES]],
            "unlisted": max(0, len(listed) - _MOST_DIFFERENCES),
            "causes": [_cause(Reason(history.scenario.name, cause)) for cause in change.causes],
        }
        return {
            "from": self._at[change.old],
            "to": self._at[change.new],
            "state": occurrence.state,
            "summary": occurrence.summary,
            "anchor": self._anchors[id(change)],
            **{key: value for key, value in optional.items() if value},
        }


def _cause(reason: Reason) -> dict[str, Any]:
    cause = reason.cause
    lines = upstream_lines(cause.upstream, cause.reseeding)
    return {
        "heading": f"{reason.heading} ({reason.proof})",
        "summary": abridged(cause.summary),
        "fix": reason.fix,
        "evidence": [*reason.reach, *(f"{label}: {words}" for label, words in lines)],
    }
