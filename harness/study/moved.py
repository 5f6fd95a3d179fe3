"""Say what an upgrade moves, and what of it to hold back, for a project that has pins."""

import re
from collections.abc import Sequence

from harness.records import ScenarioResult
from harness.releases.release import NUMERIC, PROJECT
from harness.stacks import Axis
from harness.text import count, listing
from harness.timeline import Timeline

_MOST_NAMED = 12


def what_moved(axis: Axis, timelines: Sequence[Timeline]) -> list[str]:
    """Return a note on the packages that differ between the two ends, if there is one to make."""
    old, new = axis.asked[0], axis.asked[-1]
    if old == new or not (new.is_given or new.kept or new.day or (old.pins and old == axis.own)):
        return []
    moves: dict[str, str] = {}
    has_run = False
    for timeline in timelines:
        before, after = timeline.run(old), timeline.run(new)
        if not (before.python and after.python):
            continue
        has_run = True
        if before.python != after.python:
            moves["Python"] = f"Python {before.python} to {after.python}"
        names = (before.packages.keys() | after.packages.keys()) - {PROJECT}
        for name in sorted(names):
            was, now = before.packages.get(name), after.packages.get(name)
            if was and now and was != now:
                moves[name] = f"{name} {was} to {now}"
            elif was != now:
                moves[name] = f"{name} {'added' if now else 'removed'}"
    if not has_run:
        return []
    first = sorted(moves, key=lambda name: name != "Python" and name not in NUMERIC)
    moved = listing([moves[name] for name in first], _MOST_NAMED) or "nothing"
    kept = " Your other pins were kept." if new.kept else ""
    beside = "" if new.release.is_absent else " beside scikit-learn"
    return [f"Moved{beside}, from {old} to {new}: {moved}.{kept}"]


def what_to_hold_back(results: Sequence[ScenarioResult]) -> list[str]:
    """Return a note for each set of pins that was tried, and gave the old results."""
    sharing: dict[tuple[tuple[str, ...], int], list[str]] = {}
    for result in results:
        if held := result.hold_back:
            sharing.setdefault((tuple(held.pins), len(held.safe)), []).append(result.name)
    notes = []
    for (pins, safe), names in sharing.items():
        named = [re.sub("^python==", "Python ", pin) for pin in pins]
        note = f"Hold back {listing(named, len(pins))}: that was tried, and gives "
        note += f"{listing(names, 3)} the old results."
        if safe:
            others = "The other bump is" if safe == 1 else f"The other {count(safe, 'bump')} are"
            note += f" {others} safe for {'it' if len(names) == 1 else 'them'}."
        notes.append(note)
    return notes
