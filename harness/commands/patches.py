"""`--patch FILE`: the fixes that were run, as one unified diff."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from harness.errors import UsageError
from harness.project import encode_text
from harness.records import Document
from harness.records.diffs import by_file
from harness.report.analysis.patch import conflicting
from harness.report.analysis.reasons import reach
from harness.report.folder import replace_file
from harness.study import unfinished
from harness.study.options import Options
from harness.study.session import Session
from harness.upgrade.writing import uninterrupted


def check_patch_file(options: Options) -> None:
    file = options.patch_file
    if file is None:
        return
    if not options.explain:
        raise UsageError("--patch needs the explanation, which finds the fixes. Turn that back on.")
    # `--patch train.py` is an easy slip, and would replace the script with its own diff.
    if file.is_dir() or (
        file.exists() and file.read_bytes()[:6] not in (b"", b"--- a/", b"--- /d")
    ):
        raise UsageError(f"{file} exists and is no patch. Give --patch a new name, like fix.diff.")


def write_patch(session: Session, document: Document) -> None:
    if session.options.patch_file is None:
        return
    diffs: dict[str, str] = {}
    left_out = conflicting(document.scenarios)
    for scenario in document.scenarios:
        own = by_file(scenario.patch.diff if scenario.patch else "")
        if scenario.name in left_out:
            session.progress.say(
                f"The patch leaves out {scenario.name}, which needs other edits in a shared file. "
                "`harness upgrade` finds edits that suit them all."
            )
        elif scenario.patch and own:
            diffs |= own
            start = next(run.release for run in scenario.runs if run.status == "ok")
            outcome = reach(scenario.patch.holds_on, scenario.patch.fails_on, baseline=start)
            session.progress.say(f"{scenario.name}, with the whole patch: {' '.join(outcome)}")
    write_diff(session, "".join(diffs.values()))


def write_diff(session: Session, diff: str) -> None:
    file, root = session.options.patch_file, session.project.root
    if file is None:
        return
    replace_file(file, _as_bytes(root, diff))
    where = f"Apply it with `git apply` or `patch -p1` in {root}."
    session.progress.say(
        f"Wrote {file}. {where}" if diff else f"No fix was found: {file} is empty."
    )


@contextlib.contextmanager
def keeping_edits(session: Session) -> Iterator[Callable[[str], None]]:
    """Yield what stores the diff so far, and say where that is if the block is interrupted."""
    root = session.project.root
    own = unfinished.file_for(root, ".diff")
    file, stored = session.options.patch_file or own, []

    def store(diff: str) -> None:
        replace_file(file, _as_bytes(root, diff))
        stored.append(diff)

    try:
        yield store
    except KeyboardInterrupt:
        if stored:
            with uninterrupted():  # `timeout` sends its signal twice
                session.progress.say(
                    f"The edits that were found so far are in {file}. They were not yet run as a "
                    "whole. Run the same command again to go on from them."
                )
        raise
    own.unlink(missing_ok=True)
    unfinished.file_for(root).unlink(missing_ok=True)


def _as_bytes(root: Path, diff: str) -> bytes:
    return b"".join(_encoded(root / path, part) for path, part in by_file(diff).items())


def _encoded(source: Path, diff: str) -> bytes:
    """In the source's own encoding, with its byte order mark on its first line."""
    if not source.exists():
        return diff.encode()
    mark = encode_text(source, "")
    lines = diff.splitlines(keepends=True)
    encoded = [encode_text(source, line).removeprefix(mark) for line in lines]
    if mark and lines[2].startswith(("@@ -1,", "@@ -1 ")):
        starts = [
            next(i for i in range(3, len(lines)) if lines[i][0] in (" ", sign)) for sign in "-+"
        ]
        for index in set(starts):
            encoded[index] = encoded[index][:1] + mark + encoded[index][1:]
    return b"".join(encoded)
