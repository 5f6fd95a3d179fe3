"""`harness atlas`: a generated scenario for each part of scikit-learn, through the one pipeline."""

from collections.abc import Sequence
from dataclasses import replace

from harness.atlas import notes
from harness.atlas.compaction import compact
from harness.atlas.scenarios import ScenarioGenerator
from harness.atlas.topics import choose, gather
from harness.errors import HarnessError, WorkError
from harness.project import find_project
from harness.records import Document
from harness.running import Scenario
from harness.stacks import Axis
from harness.study.options import Options
from harness.study.pipeline import study
from harness.study.scripts import Scripts
from harness.study.session import Session
from harness.study.sides import choose_stacks
from harness.timeline import Timeline


def open_atlas(names: Sequence[str], options: Options) -> Session:
    """By default it replaces no run's results, and a few histories do not replace a whole atlas."""
    project = find_project([])
    usual = options.within(project).out_folder / ("atlas/named" if names else "atlas")
    return Session(project, replace(options, out=options.out or usual))


class Atlas(Scripts):
    command = "atlas"

    def timeline_of(self, scenario: Scenario, axis: Axis) -> Timeline:
        # A method that comes or goes is told in the notes, and is no change of any number.
        comparer = self.session.comparer()
        comparer = comparer.with_rules(
            replace(comparer.rules, has_optional_calls=True, minds_inputs=True)
        )
        return Timeline(scenario, self.session.runner, comparer, axis)


def atlas_in(session: Session, names: Sequence[str]) -> tuple[Document, HarnessError | None]:
    """Return the histories of `names`, or of everything, and the failure if work is missing."""
    axis = choose_stacks(session, Axis(session.catalogue))
    generator = ScenarioGenerator(session.runner)
    session.progress.status("Asking each release what it offers")
    surveys = generator.survey([stack.release for stack in axis.asked])
    topics = gather(surveys)
    if names:
        topics = choose(topics, names, list(surveys))
    session.progress.status("Finding inputs")
    generated = session.runner.map(generator.generate, topics)
    scenarios = [scenario for each in generated for scenario in each.scenarios]
    obstacles = [each.obstacle for each in generated if each.obstacle]
    if not scenarios:
        raise WorkError(" ".join(obstacles))
    atlas = Atlas(session, scenarios)
    atlas.tries_fixes = bool(names)
    done = study(atlas, axis)
    # A shard that was dealt only some of the scenarios cannot count the others.
    if not names and len(done.document.scenarios) == len(scenarios):
        done.document.notes.append(notes.coverage(done.document, topics))
    done.document.notes += [*obstacles, *notes.turnover(topics, list(surveys))]
    document = compact(done.document)
    session.publish(document)
    return document, done.failure
