"""`--migrate` as a subject: any number of models, on one target."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.errors import HarnessError
from harness.models import summary
from harness.models.carrying import Carrying, strict_timeline
from harness.models.locating import Located
from harness.models.subject import Gathered, SavedModels
from harness.records import Comparison, Document, ScenarioResult
from harness.stacks import Axis
from harness.study.session import Session
from harness.text import count, listing
from harness.timeline import Timeline

Row = tuple[str, str, str, str]  # a model, what saved it, its outcome, and where it went or why not


class Migration(SavedModels):
    """Among several models, one that fails costs no other its file."""

    tells_of_printing = False  # the proof covers that

    def __init__(self, session: Session, gathered: Gathered, outs: Mapping[Located, Path]) -> None:
        super().__init__(session, gathered)
        self.carried: dict[str, Carrying] = {}
        self._outs = outs

    def run_table(self, axis: Axis) -> list[Timeline]:
        runner, (target,) = self.session.runner, axis.asked
        for saved in self.gathered.saved:
            timeline = strict_timeline(self.session, saved, axis)
            name, out = timeline.scenario.name, self._outs[saved.opened.located]
            self.timelines[name] = timeline
            self.carried[name] = Carrying(self.session, timeline, out)

        def carry(carrying: Carrying) -> None:
            try:
                carrying.carry()
            except HarnessError as error:
                self._set_back(carrying, error)
            carrying.timeline.run(target)

        runner.map(carry, self.carried.values())
        return list(self.timelines.values())

    def compare(self, timeline: Timeline) -> list[Comparison]:
        (comparison,) = super().compare(timeline)
        own = self.carried[timeline.scenario.name]
        try:
            own.hand_over_if_proved(comparison)
        except HarnessError as error:
            self._set_back(own, error)
        if own.obstacle:
            comparison.change = f"cannot be migrated: {own.obstacle}"
        return [comparison]

    def prepare_explanation(self, changed: Sequence[Timeline]) -> None:
        """The obstacle is the explanation: no releases lie between the two runs."""

    def explain(self, timeline: Timeline, result: ScenarioResult) -> None:
        result.changes = [change for _, change in timeline.changes()]

    def finish(self, document: Document, timelines: Sequence[Timeline]) -> None:
        super().finish(document, timelines)
        for result in (each for each in document.scenarios if each.name in self.timelines):
            timeline, result.inferred = self.timelines[result.name], []
            if timeline.code_on:
                name, target = timeline.saved.opened.located.shown.name, timeline.targets[0]
                result.title = f"{name} on {timeline.original}, and migrated to {target}"

    def notes(self) -> list[str]:
        """The first is the answer."""
        if len(self._outs) > 1:
            return self._notes_on_several()
        (own,) = self.carried.values()
        timeline = own.timeline
        subject = f"{timeline.saved.opened.located.shown.name}, saved with {timeline.original}"
        target = summary.name_of(timeline, timeline.targets[0])
        if own.obstacle:
            answer = (
                f"Not migrated: {subject}, cannot be rebuilt for {target}. Nothing was written."
            )
            return list(filter(None, [answer, f"In the way: {own.obstacle}.", own.next_step()]))
        answer = f"Migrated: {own.out} gives on {target} the answers of {subject}."
        return [answer, own.proof, *own.remarks]

    def rows(self) -> list[Row]:
        """Return one for each model, with those that need a look last."""
        rows = []
        for name, own in sorted(self.carried.items(), key=lambda pair: bool(pair[1].obstacle)):
            outcome = "not migrated" if own.obstacle else "migrated"
            rows.append((name, own.timeline.original.label, outcome, own.obstacle or str(own.out)))
        return rows + [(n, "", "no verdict", str(e)) for n, e in self.gathered.failures.items()]

    def _notes_on_several(self) -> list[str]:
        done = sum(not own.obstacle for own in self.carried.values())
        total = len(self.carried) + len(self.gathered.failures)
        target = next(iter(self.timelines.values())).targets[0]
        start = "Migrated" if done == total else "Not all migrated"
        sharing: dict[str, list[str]] = {}
        for name, own in self.carried.items():
            for remark in filter(None, [own.next_step()] if own.obstacle else own.remarks):
                sharing.setdefault(remark, []).append(name)
        return [
            f"{start}: {done} of {count(total, 'model')} were written, and give their old answers "
            f"on {target}.",
            *(f"{listing(names, 3)}: {remark}" for remark, names in sharing.items()),
        ]

    def _set_back(self, carrying: Carrying, error: HarnessError) -> None:
        if len(self._outs) == 1:
            raise error
        carrying.obstacle = str(error).rstrip(".")
