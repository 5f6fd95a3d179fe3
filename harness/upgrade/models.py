"""Rebuild for the target those of a project's saved models that no longer answer as they did."""

import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

from harness.errors import HarnessError
from harness.models.carrying import Carrying, strict_timeline
from harness.models.subject import BesideCode, Gathered
from harness.models.timeline import ModelTimeline
from harness.project.revisions import is_committed
from harness.records import Document, Patch
from harness.stacks import Axis
from harness.study.session import Session
from harness.text import listing
from harness.timeline import Timeline


class RebuiltModels(BesideCode):
    """The run on the target is the rebuilt model's, where one could be proved."""

    def __init__(self, session: Session, gathered: Gathered) -> None:
        super().__init__(session, gathered)
        self.files: dict[str, Path] = {}  # each path in the project, and what is to replace it
        self._patches: dict[str, Patch] = {}
        self._obstacles: list[str] = []

    def run_table(self, axis: Axis) -> list[Timeline]:
        changed = [each for each in super().run_table(axis) if self.compare(each)[0].change]
        self.session.runner.map(self._rebuild, [self.timelines[t.scenario.name] for t in changed])
        return list(self.timelines.values())

    def finish(self, document: Document, timelines: Sequence[Timeline]) -> None:
        document.notes += self._obstacles
        super().finish(document, timelines)
        for result in (each for each in document.scenarios if each.name in self._patches):
            result.patch, result.inferred = self._patches[result.name], []

    def tell_of_edits(self, document: Document, edited: Collection[str]) -> None:
        """Leave a gap for each model that calls code which was edited after it had been asked."""
        root = self.session.project.root
        for result in (each for each in document.scenarios if each.name in self.timelines):
            timeline = self.timelines[result.name]
            own = {root / path for path in timeline.scenario.files}
            own |= set(timeline.saved.opened.code.files)
            if files := [path for path in edited if root / path in own]:
                result.gaps.append(
                    f"was asked without the edits to {listing(files)}, which it uses. Once they "
                    "are written, `harness check --base HEAD` compares its answers"
                )

    def _rebuild(self, timeline: ModelTimeline) -> None:
        path, target = self._replaceable_path(timeline), timeline.targets[-1]
        if path is None:
            return
        session, saved, sides = self.session, timeline.saved, timeline.axis.asking(timeline.targets)
        session.progress.say(f"{path} does not answer on {target} as it did. Rebuilding it.")
        out = Path(tempfile.mkdtemp(dir=session.runner.scratch), Path(path).name)
        carrying = Carrying(session, strict_timeline(session, saved, sides.asking([target])), out)
        try:
            carrying.carry()
            carrying.hand_over_if_proved(carrying.timeline.against_reference(target))
        except HarnessError as error:
            carrying.obstacle = str(error).rstrip(".")
        if carrying.obstacle:
            self._obstacles.append(f"{path} cannot be rebuilt for {target}: {carrying.obstacle}.")
            return
        rebuilt = ModelTimeline(saved, timeline.runner, session.comparer(), sides)
        rebuilt.outcomes = timeline.outcomes | {target: carrying.timeline.outcomes[target]}
        rebuilt.code_on = carrying.timeline.code_on
        name, notes = timeline.scenario.name, [f"Rebuilt {path}. {carrying.proof}"]
        self.timelines[name], self.files[path] = rebuilt, out
        self._patches[name] = Patch(
            "", [target.label], notes=notes + carrying.remarks, models=[path]
        )

    def _replaceable_path(self, timeline: ModelTimeline) -> str | None:
        """Return the model's path in the project, if a rebuilt file may take its place.

        Git has to hold the original, which may be the only copy. And the code that opens the file
        has to get the same kind of file, though it may never run here.
        """
        opened, root = timeline.saved.opened, self.session.project.root.resolve()
        path, file = opened.located.path.resolve(), opened.file
        is_same_kind = file.is_one_plain_file and not opened.located.folder
        has_moved = timeline.original.release != timeline.targets[-1].release
        if not (is_same_kind and has_moved and path == file.path.resolve()):
            return None
        name = path.relative_to(root).as_posix() if root in path.parents else None
        return name if name and is_committed(root, name) else None
