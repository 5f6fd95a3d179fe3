"""`harness run`: the table, its explanation and its reports."""

from collections.abc import Sequence
from pathlib import Path

from harness.commands.choosing import Chosen, choose
from harness.commands.patches import check_patch_file, write_patch
from harness.commands.scenarios import load_work
from harness.commands.shipped import with_models
from harness.errors import HarnessError, UsageError
from harness.project import find_project
from harness.records import Document
from harness.study.options import Options
from harness.study.pipeline import Study, study
from harness.study.scripts import Scripts
from harness.study.session import Session
from harness.study.sides import choose_stacks, project_axis


def open_session(paths: Sequence[Path], options: Options) -> Session:
    session = Session(find_project(paths), options)
    check_patch_file(session.options)
    return session


def run_in(session: Session, paths: Sequence[Path]) -> tuple[Document, HarnessError | None]:
    options, own = session.options, choose(session, paths)
    if options.saved_models and own.tests:
        raise UsageError("--saved-models works on scripts, not with --pytest. Name the scripts.")
    if options.pytest and not (options.has_to or options.from_day):
        from harness.commands.library import run_library

        done = run_library(session, own)
    else:
        done = _run_scripts(session, own)
    session.publish(done.document)
    write_patch(session, done.document)
    return done.document, done.failure


def _run_scripts(session: Session, own: Chosen) -> Study:
    if own.is_bundled:
        session.progress.say("These are the bundled scenarios. Name your own scripts to run them.")
    work = load_work(session, own)
    scenarios = work.scenarios
    axis = project_axis(session, work.pins, work.telling, by_day=own.is_found)
    axis = choose_stacks(session, axis)
    if axis.asked == (axis.own,) and not axis.asked[0].day:
        session.catalogue.notes.append(
            f"The project already pins {axis.own}: nothing newer was tried."
        )
    if session.options.saved_models:
        from harness.commands.saved_models import ScriptsAndTheirModels

        return study(ScriptsAndTheirModels(session, scenarios), axis)
    return with_models(session, work, study(Scripts(session, scenarios), axis))


def run(paths: Sequence[Path] = (), options: Options = Options()) -> Document:  # noqa: B008
    """Run the scripts, or else what the project has, and write the reports.

    Raises:
        HarnessError: The input is wrong, or some of the work could not be done.
    """
    paths = [Path(path) for path in paths]
    with open_session(paths, options) as session:
        document, failure = run_in(session, paths)
    if failure is not None:
        raise failure
    return document
