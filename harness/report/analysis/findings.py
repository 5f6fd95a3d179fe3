"""Changes gathered into findings: those at one boundary that share a cause are told once."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from harness.probe import names
from harness.records import About, Change, Difference, Key, Place, key_of
from harness.report.analysis.history import History
from harness.report.analysis.reasons import Reason
from harness.report.analysis.states import LEGEND, State, harm, state_of
from harness.text import abridged, count, listing, one_line

_OUTPUTS = "Printed, recorded, drawn or written"
_RESULTS = "From models and metrics"
_INNER = "Inside scikit-learn's own calls"


def grouped(history: History, change: Change) -> dict[str, list[Difference]]:
    """Return every difference, under the heading of its group."""
    groups: dict[str, list[Difference]] = {_OUTPUTS: [], _RESULTS: [], _INNER: []}
    for difference in change.differences:
        key = _key(history, change, difference)
        heading = _OUTPUTS if key.is_output else _INNER if key.is_inner else _RESULTS
        groups[heading].append(difference)
    return {heading: found for heading, found in groups.items() if found}


def changed_outputs(history: History, change: Change) -> str:
    """Return a sentence that names the files, figures and printed lines that differ, if any."""
    files: dict[str, None] = {}
    places: dict[str, set[Place | None]] = {"figure": set(), "printed": set()}
    for difference in change.differences:
        key = _key(history, change, difference)
        if key.channel == "file":
            files[key.origin.removeprefix(names.WRITTEN)] = None
        elif key.channel in places:
            places[key.channel].add(difference.place)
    parts = [listing(list(files), 6)] if files else []
    for channel, verb in (("figure", "drawn"), ("printed", "printed")):
        if places[channel]:
            parts.append(f"what is {verb} {_where(places[channel])}")
    return f"Outputs that differ: {'; '.join(parts)}." if parts else ""


def _where(places: set[Place | None]) -> str:
    known = sorted(filter(None, places), key=lambda at: (at.file, at.cell or 0, at.line))
    words = [f"at {known[0]}"] if known else []
    for before, place in pairwise(known):
        is_near = (before.file, before.cell) == (place.file, place.cell)
        words.append(str(place.line if is_near else place))
    return listing(words + (["by a library or a child process"] if None in places else []), 6)


def _key(history: History, change: Change, difference: Difference) -> Key:
    runs = [history.runs[side] for side in (change.new, change.old) if side in history.runs]
    known = (run.about[difference.name] for run in runs if difference.name in run.about)
    return key_of(difference.name, next(known, About(difference.role, "digest")))


class Occurrence(NamedTuple):
    history: History
    change: Change

    @property
    def state(self) -> State:
        return state_of(self.change)

    @property
    def rank(self) -> tuple[bool, int, bool, tuple[int, float]]:
        change = self.change
        return change.accepted is not None, harm(self.state), change.behind_fix, change.rank

    @property
    def summary(self) -> str:
        change, run = self.change, self.history.runs.get(self.change.new)
        error = run.error if run and not change.behind_fix else None
        if error and change.summary.startswith(f"raises {error.type}: "):
            return abridged(f"raises {error.type}: {error.message}")  # a summary may be cut
        return abridged(change.summary) or LEGEND[self.state][2]

    @property
    def differences(self) -> dict[str, list[Difference]]:
        return grouped(self.history, self.change)

    @property
    def blame(self) -> str:
        """Its own causes, which need not be all those of its finding."""
        subjects = dict.fromkeys(cause.subject or cause.kind for cause in self.change.causes)
        return f"Cause: {listing(list(subjects))}." if subjects else ""

    @property
    def shifts(self) -> list[tuple[str, str, str]]:
        """The headline values that visibly moved: caption, before, after."""
        old, new = (self.history.runs.get(side) for side in (self.change.old, self.change.new))
        if old is None or new is None or self.change.behind_fix:
            return []
        return self.history.shifts(old, new)


@dataclass
class Finding:
    occurrences: list[Occurrence]  # the most harmful first
    reasons: list[Reason]
    anchor: str

    @property
    def lead(self) -> Occurrence:
        return self.occurrences[0]

    @property
    def change(self) -> Change:
        return self.lead.change

    @property
    def state(self) -> State:
        return self.lead.state

    @property
    def label(self) -> str:
        return " ".join(LEGEND[self.state][:2])

    @property
    def boundary(self) -> str:
        return f"{self.change.old} → {self.change.new}"

    @property
    def scope(self) -> str:
        name, others = self.lead.history.scenario.name, len(self.occurrences) - 1
        return f"{name} and {count(others, 'other scenario')}" if others else name

    @property
    def remarks(self) -> list[str]:
        change = self.change
        remarks = [one_line(text) for text in change.callouts if text not in change.summary]
        if outputs := changed_outputs(*self.lead):
            remarks.append(one_line(outputs, 800))
        if change.behind_fix:
            remarks.append("Hidden behind an earlier error: seen once its fix was applied.")
        if change.unstable:
            remarks.append(f"Left out as unstable: {one_line(listing(change.unstable))}.")
        if change.accepted is not None:
            remarks.append(f"Accepted: {one_line(change.accepted)}")
        return remarks


def group_findings(occurrences: list[Occurrence], prefix: str = "finding") -> list[Finding]:
    """The most harmful finding first, and accepted ones last. Their anchors start with `prefix`."""
    occurrences = sorted(occurrences, key=lambda occurrence: occurrence.rank)

    # A change joins the most harmful finding that has one of its causes.
    groups: list[list[Occurrence]] = []
    group_of: dict[tuple[object, ...], int] = {}
    for occurrence in occurrences:
        keys = _keys(occurrence.change, occurrence.history.scenario.is_test)
        index = min(group_of.get(key, len(groups)) for key in keys)
        if index == len(groups):
            groups.append([])
        groups[index].append(occurrence)
        for key in keys:
            group_of.setdefault(key, index)

    findings: dict[str, Finding] = {}
    for group in groups:
        history, change = group[0]
        anchor = re.sub(r"[^\w.-]", "-", f"{prefix}-{history.slug}-{change.new}")
        anchor += f"-{len(findings)}" if anchor in findings else ""
        findings[anchor] = Finding(group, _reasons(group), anchor)
    return list(findings.values())


def _keys(change: Change, is_test: bool) -> list[tuple[object, ...]]:
    # All unstable results are one finding: no release is to blame for them.
    boundary = () if change.severity == "unstable" else (change.old, change.new)
    causes = [(cause.kind, cause.subject) for cause in change.causes if cause.kind != "unexplained"]
    keys: list[object] = [*causes] or [state_of(change)]
    if is_test:  # a library's own classes have each lost the same thing, under their own names
        keys += [(kind, subject.rpartition(".")[2]) for kind, subject in causes if kind == "api"]
    if change.severity == "broken":  # the same error, whether or not it was looked into each time
        keys.append(change.summary)
    return [(*boundary, change.accepted, key) for key in keys]


def _reasons(group: list[Occurrence]) -> list[Reason]:
    reasons: dict[tuple[str, str, int], Reason] = {}
    for history, change in group:
        # One scenario can have a cause twice, on lines that need different fixes.
        seen: Counter[tuple[str, str]] = Counter()
        for cause in change.causes:
            key = cause.kind, cause.subject
            seen[key] += 1
            reason = Reason(history.scenario.name, cause)
            first = reasons.setdefault((*key, seen[key]), reason)
            if first is not reason:
                first.elsewhere.append(reason)
    return list(reasons.values())
