"""Scenarios whose run on the target is that of their edited code."""

import ast
from collections.abc import Callable, Sequence
from pathlib import Path

from harness.explain.editing.modules import added_definitions
from harness.explain.editing.program import python_files, read_file
from harness.models.subject import Gathered
from harness.records import Cause, Document, Patch, Place, ScenarioResult
from harness.running import Scenario
from harness.stacks import Axis
from harness.study.pipeline import Study, study
from harness.study.porting import Ported, Porter
from harness.study.scripts import Scripts
from harness.study.session import Session
from harness.text import listing
from harness.timeline import Timeline
from harness.upgrade.models import RebuiltModels
from harness.upgrade.unproved import unproved_places

_MOST_PLACES = 30


class Upgrade(Scripts):
    command = "upgrade"

    def __init__(
        self,
        session: Session,
        scenarios: Sequence[Scenario],
        store: Callable[[str], None],
        gather: Callable[[], Gathered | None],
    ) -> None:
        """`store` is given the diff so far whenever an edit is found. `gather` gets the models."""
        super().__init__(session, scenarios)
        self._store, self._gather = store, gather
        self.of_models: Study | None = None
        self.models: dict[str, Path] = {}  # each path in the project, and its rebuilt model
        self.edited: Scenario | None = None  # holds the text of every file that was edited
        self._ported: dict[Timeline, Ported] = {}  # by the timeline of the edited code
        self._unproved: list[Place] = []

    def run_table(self, axis: Axis) -> list[Timeline]:
        self._axis = axis
        return super().run_table(axis)

    def mend(self, timelines: Sequence[Timeline]) -> dict[Timeline, Timeline]:
        """The models come first, since no edit gets code past a model that does not load."""
        if gathered := self._gather():
            rebuilt = self._rebuilt = RebuiltModels(self.session, gathered)
            self.of_models, self.models = study(rebuilt, self._axis), rebuilt.files
        if not timelines or len(timelines[0].axis.asked) < 2:
            return {}
        porter = self._porter = Porter(self.session, timelines, self._store)
        porter.port([each for each in porter.ported if each.confirm(*each.axis.asked)], self.models)
        self.edited = porter.edited
        self._ported = {ported.after: ported for ported in porter.ported.values()}
        self._unproved = unproved_places(list(porter.searches()))
        return {timeline: ported.after for timeline, ported in porter.ported.items()}

    def finish(self, document: Document, timelines: Sequence[Timeline]) -> None:
        for result in document.scenarios:
            result.inferred = []  # the two ends ran different code
        if self.of_models and self.edited:
            self._rebuilt.tell_of_edits(self.of_models.document, self.edited.edits)

    def prepare_explanation(self, changed: Sequence[Timeline]) -> None:
        """The search has been made already."""

    def explain(self, timeline: Timeline, result: ScenarioResult) -> None:
        result.changes = [change for _, change in timeline.changes()]
        if (ported := self._ported.get(timeline)) is None:
            return
        notes = list(ported.notes)
        left = [
            change for change in result.changes if change.severity not in ("unstable", "equivalent")
        ]
        for change in left:
            change.causes = [finding.cause for finding in ported.findings if finding.is_open]
            change.causes = change.causes or [
                Cause(kind="unexplained", subject="", summary="No experiment showed a cause.")
            ]
        if ported.search is not None:
            _, port = ported.search
            notes += _added_classes(port.original.scenario, port.result.scenario)
            others = self._porter.files_of_others(timeline)
            unproved = [each for each in self._unproved if each.file not in others]
            if unproved:
                places = listing([str(place) for place in unproved], _MOST_PLACES)
                notes.append(
                    f"Not proved, since no run was seen to get there: the edits at {places}."
                )
        models = self._models_read_by(timeline)
        if ported.diff or notes or models:
            label = timeline.axis.asked[-1].label
            fails = {label: left[0].summary} if left else {}
            result.patch = Patch(
                ported.diff, [] if left else [label], fails, ported.mended, notes, models
            )

    def _models_read_by(self, timeline: Timeline) -> list[str]:
        reading = timeline.run(timeline.axis.asked[0]).reading
        root = timeline.scenario.root
        return [path for path in self.models if not reading or str(root / path) in reading.files]


def _added_classes(unedited: Scenario, edited: Scenario) -> list[str]:
    """Return a sentence for each class that the edits define. A pickle only names its class."""
    notes = []
    used = {name for path in python_files(edited) for name in read_file(edited, path).names.used}
    for path in edited.edits:
        for name, statement in added_definitions(unedited, edited, path).items():
            if isinstance(statement.node, ast.ClassDef) and name in used:
                notes.append(
                    f"The edits define {name} in {path}. Code that loads a saved model of that "
                    "class has to be able to import it from there."
                )
    return notes
