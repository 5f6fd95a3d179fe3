"""`harness atlas`: a generated scenario for each part of scikit-learn, through the one pipeline."""

from collections.abc import Sequence
from dataclasses import replace

from harness.atlas import notes
from harness.atlas.compaction import compact
from harness.atlas.scenarios import Workshop
from harness.atlas.subjects import choose, gather
from harness.commands.matrix import run_matrix
from harness.commands.options import Options
from harness.commands.scenarios import choose_releases
from harness.commands.session import Session
from harness.errors import HarnessError, WorkError
from harness.project import find_project
from harness.records import Document


def open_atlas(names: Sequence[str], options: Options) -> Session:
    """By default it replaces no run's results, and a few histories do not replace a whole atlas."""
    project = find_project([])
    usual = options.within(project).out_folder / ("atlas/named" if names else "atlas")
    return Session(project, replace(options, out=options.out or usual))


def atlas_in(session: Session, names: Sequence[str]) -> tuple[Document, HarnessError | None]:
    """The histories of `names`, or of everything, and the failure to end on if work is missing."""
    releases = choose_releases(session, None)
    workshop = Workshop(session.runner)
    session.progress.status("Asking each release what it offers")
    surveys = workshop.survey(releases)
    subjects = gather(surveys)
    if names:
        subjects = choose(subjects, names, list(surveys))
    session.progress.status("Finding inputs")
    feedings = session.runner.map(workshop.feed, subjects)
    scenarios = [scenario for feeding in feedings for scenario in feeding.scenarios]
    obstacles = [feeding.obstacle for feeding in feedings if feeding.obstacle]
    if not scenarios:
        raise WorkError(" ".join(obstacles))

    document, failure = run_matrix(session, scenarios, releases, try_fixes=bool(names))
    document.command = "atlas"
    # A shard that was dealt only some of the scenarios cannot count the others.
    if not names and len(document.scenarios) == len(scenarios):
        document.notes.append(notes.coverage(document, subjects))
    document.notes += [*obstacles, *notes.turnover(subjects, list(surveys))]
    document = compact(document)
    session.publish(document)
    return document, failure
