"""`harness run`: the table, its explanation and its reports."""

from collections.abc import Sequence
from pathlib import Path

from harness.commands.matrix import run_matrix
from harness.commands.options import Options
from harness.commands.patches import check_patch_file, write_patch
from harness.commands.scenarios import choose_releases, load_scenarios
from harness.commands.session import Session
from harness.errors import HarnessError
from harness.project import find_project
from harness.records import Document


def open_session(paths: Sequence[Path], options: Options) -> Session:
    session = Session(find_project(paths), options)
    check_patch_file(session.options)
    return session


def run_in(session: Session, paths: Sequence[Path]) -> tuple[Document, HarnessError | None]:
    if session.options.pytest:
        from harness.commands.library import run_library

        document, failure = run_library(session, paths)
    else:
        document, failure = _run_scripts(session, paths)
    session.publish(document)
    write_patch(session, document)
    return document, failure


def _run_scripts(session: Session, paths: Sequence[Path]) -> tuple[Document, HarnessError | None]:
    scenarios, pinned = load_scenarios(session, paths)
    releases = choose_releases(session, pinned)
    document, failure = run_matrix(session, scenarios, releases)
    if releases == [pinned]:
        document.notes.append(f"The project already pins {pinned}: there is nothing newer to try.")
    if session.options.saved_models:
        from harness.commands.saved_models import add_saved_models

        add_saved_models(session, document, scenarios, releases)
    return document, failure


def run(paths: Sequence[Path] = (), options: Options = Options()) -> Document:  # noqa: B008
    """Run the scripts, or the bundled scenarios, and write the reports.

    Raises:
        HarnessError: The input is wrong, or some of the work could not be done.
    """
    paths = [Path(path) for path in paths]
    with open_session(paths, options) as session:
        document, failure = run_in(session, paths)
    if failure is not None:
        raise failure
    return document
