"""`harness run --watch`: run again after each edit, on workers that have done their imports."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from harness.commands.run import open_session, run_in
from harness.errors import HarnessError
from harness.project import find_project
from harness.records import Document
from harness.study.options import Options
from harness.study.session import Session

_POLL_SECONDS = 0.02
_SAVING_SECONDS = 0.05  # between looks while files are still changing


def watch(paths: Sequence[Path], options: Options, show: Callable[[Document, Path], None]) -> None:
    """Run until interrupted. Only a mistake in the very first run ends it."""
    has_run = False
    while True:
        with open_session(paths, options) as session:
            session.runner.is_watching = True
            while True:
                try:
                    if find_project(paths) != session.project:
                        break  # the settings changed
                    document, failure = run_in(session, paths)
                    has_run = True
                    show(document, session.options.out_folder)
                    if failure is not None:
                        raise failure
                except HarnessError as error:
                    if not has_run:
                        raise
                    session.progress.say(str(error))
                _wait_for_edit(session)


def _wait_for_edit(session: Session) -> None:
    session.progress.say("Watching for edits. Ctrl-C stops.")
    while True:
        began = time.monotonic()
        if session.runner.refresh():
            break
        # A large project takes longer to look through, and is looked through less often.
        time.sleep(max(_POLL_SECONDS, 4 * (time.monotonic() - began)))
    # An editor saves in several steps.
    time.sleep(0.01)
    while session.runner.refresh():
        time.sleep(_SAVING_SECONDS)
