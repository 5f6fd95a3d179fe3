"""Scripts whose run on the target is that of their edited code."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from harness.explain.api import mentions
from harness.explain.budget import Budget
from harness.explain.editing.diffs import unified_diff
from harness.explain.editing.program import python_files, read_file
from harness.explain.explainer import Explainer
from harness.explain.lab import Lab
from harness.explain.moves import Edit
from harness.explain.porting import Port, harm
from harness.explain.proof import applied
from harness.explain.roots import Divergence
from harness.records import Cause, Comparison, Document, Patch, Place, Run, ScenarioResult
from harness.running import Scenario
from harness.stacks import Axis
from harness.study.scripts import Scripts
from harness.study.session import Session
from harness.text import abridged, gist, listing, one_line
from harness.timeline import Timeline
from harness.upgrade.unproved import unproved_places

_UNREAD = "state of a model that no result depends on"
_MOST_PLACES = 30


class Upgrade(Scripts):
    """Scenarios may share modules, so each starts from the edits of those before it."""

    command = "upgrade"

    def __init__(self, session: Session, scenarios: Sequence[Scenario]) -> None:
        super().__init__(session, scenarios)
        self.edited: Scenario | None = None  # holds the text of every file that was edited
        self._files = {path for scenario in scenarios for path in python_files(scenario)}
        self._edits: list[Edit] = []
        self._ports: dict[Timeline, tuple[Lab, Port]] = {}
        self._unproved: list[Place] = []

    def run_table(self, axis: Axis) -> list[Timeline]:
        timelines = super().run_table(axis)
        if len(axis.asked) < 2:
            return timelines
        old, new = axis.asked
        runnable = [t for t in timelines if t.run(old).status == "ok" and t.run(new).ran]
        for timeline in runnable:
            self._port(timeline)
        for timeline in runnable:
            self._take_result(timeline)
        self._unproved = unproved_places(list(self._ports.values()))
        return timelines

    def _port(self, timeline: Timeline) -> None:
        progress, name = self.session.progress, timeline.scenario.name
        old, new = timeline.axis.asked
        budget = self.session.project.settings.explain_budget
        explainer = Explainer(timeline, budget, progress.status, self.session.options.seeds)
        if timeline.confirm(old, new):
            change = timeline.comparer.change(timeline.run(old), timeline.run(new))
            told = abridged(change.summary if change else "it changed", 200).rstrip(".")
            progress.say(f"{name} on {new}: {told}. Looking for edits. {explainer.estimate}")
        port = explainer.port((old, new), self._edits)
        lab = explainer.lab.branch(Budget(float("inf")))
        if port.edits and (victim := self._harmed_by(port.edits)):
            for finding in port.findings:
                finding.moves, finding.is_open, finding.cause.fixed_source = [], True, ""
            port = replace(
                port, edits=[], notes=[f"Its edits are not offered: with them, {victim}."]
            )
        self._edits += port.edits
        self._ports[timeline] = lab, port

    def _harmed_by(self, edits: Sequence[Edit]) -> str:
        for timeline, (lab, port) in self._ports.items():
            before = applied(lab, port.original, self._edits) or port.original
            after = applied(lab, before, edits) or before
            if self._touches(timeline, before.scenario, after.scenario) and (
                words := harm(lab, port.baseline, before, after)
            ):
                return f"{timeline.scenario.name} {words}"
        return ""

    def _touches(self, timeline: Timeline, before: Scenario, after: Scenario) -> bool:
        """Say whether the edits change any file but another scenario's own."""
        others = self._others(timeline)
        return any(
            before.edits.get(p) != text for p, text in after.edits.items() if p not in others
        )

    def _others(self, timeline: Timeline) -> set[str]:
        """Return the Python files that only other scenarios use."""
        return self._files - set(python_files(timeline.scenario))

    def _take_result(self, timeline: Timeline) -> None:
        """Put the run of the edited code in the place of the target's."""
        lab, port = self._ports[timeline]
        target = timeline.axis.asked[-1]
        own = port.result if port.edits else port.original
        result = applied(lab, port.original, self._edits) or port.original
        self.edited = result.scenario
        if not self._touches(timeline, own.scenario, result.scenario):
            result = own
        self._ports[timeline] = lab, replace(port, result=result)
        if result != port.original:
            key = timeline.outcomes[target].environment_key
            timeline.outcomes[target] = replace(lab.outcome(result), environment_key=key)
            timeline.code_on = {target: result.scenario}
            timeline.comparer = lab.comparer_for(port.baseline, result)

    def compare(self, timeline: Timeline) -> list[Comparison]:
        """A model may hold other numbers inside, so long as none of them reaches a result."""
        comparisons = timeline.compare_asked()
        if (found := self._divergence(timeline)) and found.differences and found.only_state_differs:
            for comparison in comparisons:
                comparison.change = ""
                comparison.excused[_UNREAD] = len(found.differences)
        return comparisons

    def _divergence(self, timeline: Timeline) -> Divergence | None:
        if timeline not in self._ports:
            return None
        old, new = timeline.axis.asked
        return Divergence(timeline.run(old), timeline.run(new), timeline.comparer)

    def finish(self, document: Document, timelines: Sequence[Timeline]) -> None:
        for result in document.scenarios:
            result.inferred = []  # the two ends ran different code

    def prepare_explanation(self, changed: Sequence[Timeline]) -> None:
        """The search has been made already."""

    def explain(self, timeline: Timeline, result: ScenarioResult) -> None:
        result.changes = [change for _, change in timeline.changes()]
        if (found := self._divergence(timeline)) is None:
            return
        lab, port = self._ports[timeline]
        notes = list(port.notes)
        if found.differences and found.only_state_differs:
            result.changes = []
            inside = one_line(found.differences[0].summary, 160)
            notes.append(
                f"Inside a model, with no effect on any result here: {inside}. "
                "`harness check` fails on that until you accept it."
            )
        label, left = (
            timeline.axis.asked[-1].label,
            [c for c in result.changes if c.severity != "unstable"],
        )
        for change in left:
            change.causes = [finding.cause for finding in port.findings if finding.is_open]
            change.causes = change.causes or [
                Cause(kind="unexplained", subject="", summary="No experiment showed a cause.")
            ]
            if change.severity == "equivalent":
                result.gaps.append(f"does not give the baseline's very numbers: {change.summary}")
        mended = [
            structs.replace(f.cause, baseline=port.baseline.release)
            for f in port.findings
            if f.edits
        ]
        notes += _expiring(lab.run(port.original), lab.run(port.result), mended)
        notes += _added_classes(port.original.scenario, port.result.scenario)
        others = self._others(timeline)
        if unproved := [each for each in self._unproved if each.file not in others]:
            places = listing([str(place) for place in unproved], _MOST_PLACES)
            notes.append(f"Not proved, since no run was seen to get there: the edits at {places}.")
        edits = {p: text for p, text in port.result.scenario.edits.items() if p not in others}
        diff = unified_diff(port.original.scenario, replace(port.result.scenario, edits=edits))
        if diff or notes:
            fails = {label: left[0].summary} if left else {}
            result.patch = Patch(diff, [] if left else [label], fails, mended, notes)


def _added_classes(unedited: Scenario, edited: Scenario) -> list[str]:
    """Return a sentence for each class that the edits define. A pickle only names its class."""
    notes = []
    for path in python_files(edited):
        known = read_file(unedited, path).names.defined
        for node in (statement.node for statement in read_file(edited, path).statements):
            if isinstance(node, ast.ClassDef) and node.name not in known:
                notes.append(
                    f"The edits define {node.name} in {path}. If you save a model of that class, "
                    "move the class to a module that the code which loads it can import."
                )
    return notes


def _expiring(unedited: Run, edited: Run, causes: Sequence[Cause]) -> list[str]:
    """Return a sentence for each edit that the target already warns about."""
    known = {gist(warning.message) for warning in unedited.warnings}
    notes = []
    for warning in edited.warnings:
        if not warning.deprecation or gist(warning.message) in known:
            continue
        for cause in causes:
            words = [*(cause.fix or {}), *map(str, (cause.fix or {}).values())]
            if any(mentions(gist(warning.message), word) for word in words):
                where = f"{cause.file}:{cause.line}"
                notes.append(
                    f"A later release will undo the edit at {where}: {gist(warning.message)}."
                )
    return list(dict.fromkeys(notes))
