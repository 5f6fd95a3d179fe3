"""Read a run's journal: what was stopped, what it read, and the secrets that it loaded."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from harness.probe.containment import journal, secrets
from harness.probe.containment.endpoints import mark_of
from harness.probe.events import Entry, EventLog, entry_in
from harness.probe.names import CAUGHT
from harness.project.views.pool import View
from harness.records import Place, Reading, Run
from harness.running.permissions import Permissions
from harness.text import listing

_MOST_STOPS = 10
_MOST_ADDRESSES = 10
_REFUSED = re.compile(r"Permission denied|PermissionError|EACCES")
_FRAME = re.compile(r'\s*File "(.*)", line (\d+) in ')
_CELL = re.compile(r"(.*) \[cell (\d+)\]")
_TEST = " (a test)"


def add_journal(run: Run, state: Path, view: View, script: str, permissions: Permissions) -> None:
    """Add to the run what is known from the journal in the folder `state`."""
    entries = _entries(journal.of(str(state)), view.path)
    run.unseen = list(dict.fromkeys([*run.unseen, *_all(entries, "gap")]))
    run.stopped = _stops(entries, run, state, view.path)
    read = {Path(entry["read"]) for entry in entries if "read" in entry}
    files = {view.project / p.relative_to(view.path) if view.path in p.parents else p for p in read}
    files.discard(view.project / script)  # a notebook is code
    found = {secret for file in files for secret in secrets.in_file(str(file))}
    run.secrets = sorted(found.union(_all(entries, "secret")))
    fetched = _all(entries, "download")
    is_unwatched = permissions.writes or permissions.network or _all(entries, "unseen_reads")
    run.reading = Reading(
        str(view.project),
        script,
        tuple(sorted(map(str, files))),
        is_complete=not (is_unwatched or fetched),
        tables=_all(entries, "table"),
        fetched=fetched,
        trackers=_all(entries, "tracker"),
        is_unsupervised=bool(_all(entries, "unsupervised")),
    )


def what_was_redirected(runs: Iterable[Run]) -> list[str]:
    """Return notes on what the runs meant to do beyond their copy of the project, if anything."""
    runs = list(runs)
    readings = [run.reading for run in runs if run.reading]
    notes = []
    files = {about.file for run in runs for about in run.about.values() if about.file}
    if outside := sorted(file for file in files if file.startswith("/")):
        notes.append(
            f"The code changes {listing(outside, 3)}. Each run changed its own copy, and your "
            "files are as they were. --allow-writes lets it change the real ones."
        )
    if fetched := sorted({address for each in readings for address in each.fetched}):
        notes.append(
            f"The code fetched {listing(fetched, _MOST_ADDRESSES)}. The first run to ask made the "
            "request, and the others were given its answer."
        )
    if trackers := sorted({name for each in readings for name in each.trackers}):
        notes.append(
            f"What the code logs to {listing(trackers)} stayed inside each run, which began with "
            "an empty store. --allow-network uses the real server."
        )
    if any(each.is_unsupervised for each in readings):
        notes.append(
            "On this machine only Python's own writes and connections are held back. Those of "
            "compiled code are not seen, and so are not compared."
        )
    return notes


def stops_of_test(stopped: list[str], name: str) -> list[str]:
    """Return those of a pytest session's stops that may bear on the test or group `name`."""
    function = name.partition("[")[0]
    return [each for each in stopped if f" in {function}{_TEST}" in each or _TEST not in each]


def _stops(entries: list[Entry], run: Run, state: Path, view: Path) -> list[str]:
    places = {entry["what"]: entry["place"] for entry in entries if entry.get("place")}
    by_test: dict[str, dict[str, None]] = defaultdict(dict)
    test = ""
    for entry in entries:
        test = re.split(r"\[| \(", entry["test"])[0] if "test" in entry else test
        if "what" not in entry or (entry.get("only_if_fatal") and run.status == "ok"):
            continue
        if (state / mark_of(entry.get("endpoint"))).exists():
            continue  # its own worker was still starting
        found = entry.get("place") or places.get(entry["what"])
        place = _place(found[0], found[1], view) if found else None
        what = entry["what"].replace(f"{view}{os.sep}", "")
        by_test[test][_sentence(what, entry["kind"], place, test)] = None
    if _all(entries, "landlock") and _all(entries, "unsupervised"):
        for place in _refusals(run, state.parent):
            what = "what seems to be a write by compiled code"
            by_test[""].setdefault(_sentence(what, "writes", place, ""))
    return [sentence for found in by_test.values() for sentence in list(found)[:_MOST_STOPS]]


def _refusals(run: Run, folder: Path) -> list[Place | None]:
    """Return where the run first tells of a refused write. Landlock alone reports none itself."""
    told = [(run.error.message, run.error.place)] if run.error else []
    told += [(each.message, each.place) for each in run.warnings]
    told += [(str(run.values[n]), a.place) for n, a in run.about.items() if n.startswith(CAUGHT)]
    for stream in (folder / "stdout", folder / "stderr"):
        told.append((stream.read_text(errors="replace") if stream.exists() else "", None))
    return [place for text, place in told if _REFUSED.search(text)][:1]


def _all(entries: list[Entry], key: str) -> tuple[Any, ...]:
    return tuple(sorted({entry[key] for entry in entries if key in entry}))


def _sentence(what: str, kind: str, place: Place | None, test: str) -> str:
    """It follows a scenario's name."""
    where = f" at {place}" if place else ""
    where += f" in {test}{_TEST}" if test else ""
    return f"was stopped{where}: {what}, which --allow-{kind} allows"


def _entries(log: EventLog, view: Path) -> list[Entry]:
    """The supervisor's entries have no place, but are followed by the job's traceback."""
    entries: list[Entry] = []
    waiting: list[Entry] = []
    for line in log.lines():
        if entry := entry_in(line):
            entries.append(entry)
            if "what" in entry and "place" not in entry:
                waiting.append(entry)
        elif frame := _FRAME.match(line):
            file = frame[1].encode("ascii", "replace").decode("unicode_escape", "replace")
            if _place(file, frame[2], view):
                while waiting:
                    waiting.pop()["place"] = file, frame[2]
    return entries


def _place(file: str, line: str | int, view: Path) -> Place | None:
    if not file.startswith(f"{view}{os.sep}"):
        return None
    name = Path(file).relative_to(view).as_posix()
    cell = _CELL.fullmatch(name)
    return Place(cell[1], int(line), int(cell[2])) if cell else Place(name, int(line))
