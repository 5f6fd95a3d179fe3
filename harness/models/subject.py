"""Saved models as a subject of the pipeline, for `harness model` and for the gate."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from harness.errors import HarnessError, WorkError
from harness.explain.budget import Budget
from harness.models import summary
from harness.models.locating import Located
from harness.models.opening import Handling, Home, NoModelError, open_model
from harness.models.original import find_reference
from harness.models.timeline import ModelTimeline, Saved
from harness.records import Comparison, Document, ScenarioResult
from harness.stacks import Axis
from harness.study.session import Session
from harness.study.subject import Subject
from harness.text import listing
from harness.timeline import Timeline


@dataclass
class Gathered:
    saved: list[Saved] = field(default_factory=list)
    failures: dict[str, HarnessError] = field(default_factory=dict)  # by name: it gave no answers
    passed_over: list[str] = field(default_factory=list)  # in a folder, and no model


def gather(
    session: Session,
    files: Sequence[Located],
    handling: Handling,
    home: Home | None = None,
    taken: Collection[str] = (),
) -> Gathered:
    """Take each file's answers where it was saved. One that fails costs no other its verdict."""
    gathered = Gathered()
    names = names_of(files, taken)

    def take(located: Located) -> Saved | HarnessError:
        try:
            opened = open_model(located, handling, home)
            own = replace(handling, is_data_optional=handling.is_data_optional or len(files) > 1)
            return Saved(opened, find_reference(session, opened, own, names[located]))
        except HarnessError as error:
            return error

    for located, found in zip(files, session.runner.map(take, files), strict=True):
        if isinstance(found, Saved):
            gathered.saved.append(found)
        elif isinstance(found, NoModelError) and not located.is_named and (home or len(files) > 1):
            gathered.passed_over.append(str(located.path))
        else:
            gathered.failures[names[located]] = found
    return gathered


class SavedModels(Subject):
    command = "model"
    tells_of_printing = True

    def __init__(self, session: Session, gathered: Gathered) -> None:
        super().__init__(session)
        self.gathered = gathered
        self.timelines: dict[str, ModelTimeline] = {}

    def run_table(self, axis: Axis) -> list[Timeline]:
        runner = self.session.runner
        for saved in self.gathered.saved:
            timeline = ModelTimeline(saved, runner, self.session.comparer(), axis)
            self.timelines[timeline.scenario.name] = timeline
        cells = [(t, stack) for stack in reversed(axis.asked) for t in self.timelines.values()]
        runner.map(lambda cell: cell[0].run(cell[1]), cells)
        return list(self.timelines.values())

    def compare(self, timeline: Timeline) -> list[Comparison]:
        """Every stack is held to the one that saved the file."""
        own = self.timelines[timeline.scenario.name]
        return [own.against_reference(stack) for stack in own.targets]

    def explain(self, timeline: Timeline, result: ScenarioResult) -> None:
        def budget() -> Budget:
            seconds = self.session.project.settings.explain_budget
            return Budget.for_runs_of(timeline.run_seconds, seconds)

        own, say = self.timelines[timeline.scenario.name], self.session.progress.status
        say("Finding the exact releases")
        own.narrow(budget())
        found = list(own.changes())
        stable = [each for each in found if each[1].severity != "unstable"]
        self.session.runner.map(lambda each: own.explain(*each, budget(), say), stable)
        result.changes = [change for _, change in found]

    def finish(self, document: Document, timelines: Sequence[Timeline]) -> None:
        for result in document.scenarios:
            timeline = self.timelines[result.name]
            timeline.saved.opened.check_unchanged()
            result.notes = timeline.reference.notes
            if self.tells_of_printing:
                document.notes += summary.notes_on_printing(timeline)
            result.gaps += timeline.reference.gaps
            result.saved_models = [c for cells in timeline.verdicts().values() for c in cells]
        for name, error in self.gathered.failures.items():
            document.scenarios.append(ScenarioResult(name=name, gaps=[f"has no verdict. {error}"]))
        if passed_over := self.gathered.passed_over:
            document.notes.append(f"Left out, since they hold no model: {listing(passed_over, 8)}.")

    def shortfall(self, timelines: Sequence[Timeline]) -> HarnessError | None:
        return next(iter(self.gathered.failures.values()), None)


class BesideCode(SavedModels):
    """A project's models, held to their answers on the last of the stacks that its code runs on.

    Each result has a run on both stacks and one comparison between their labels, though it is held
    to the stack that saved the file. A file that gives no answers there has a gap and no timeline.
    """

    def finish(self, document: Document, timelines: Sequence[Timeline]) -> None:
        super().finish(document, timelines)
        for result in document.scenarios:
            if any(comparison.change for comparison in result.comparisons):
                located = self.timelines[result.name].saved.opened.located
                document.notes.append(summary.ways_on(located))

    def shortfall(self, timelines: Sequence[Timeline]) -> HarnessError | None:
        """No argument of the command was wrong, whatever is the matter with a file."""
        failure = super().shortfall(timelines)
        return failure and WorkError(str(failure))

    def compare(self, timeline: Timeline) -> list[Comparison]:
        own = self.timelines[timeline.scenario.name]
        comparison = own.against_reference(own.targets[-1])
        comparison.old = own.targets[0].label
        return [comparison]


def names_of(files: Sequence[Located], taken: Collection[str] = ()) -> dict[Located, str]:
    """Name each file by its stem, or by its path if another file or scenario has that name."""
    stems = {each: each.shown.resolve().name if each.folder else each.path.stem for each in files}
    counts = Counter([*stems.values(), *taken])
    return {
        each: stem if counts[stem] == 1 else each.shown.as_posix() for each, stem in stems.items()
    }
