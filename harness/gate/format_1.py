"""Acceptances of format 1, which held a change in sentences and, later, in sizes without a sign.

Those sentences no longer change, so their figures are read out of them here, and nowhere else.
"""

import re
from typing import NamedTuple

from harness.compare.tokens import NUMBER
from harness.compare.wording import label_of
from harness.gate.coverage import GROWTH, Found, as_stored
from harness.probe import names
from harness.records import Acceptance, Difference

_PREDICATE = re.compile(r"^\d+ of \d+ |(:| went | moved | changed| is no longer | is new).*")
_SHARE = re.compile(r"(\d+) of (\d+)")
_STEP = re.compile(rf"(went from (?:a mean of )?)?({NUMBER}) to ({NUMBER})")
_NOUNS = {"labels": "predictions", "clusters": "cluster labels"}


class _Stored(NamedTuple):
    size: float
    direction: int  # 1 or -1, and 0 if the sentence does not say


def is_within(entry: Acceptance, found: Found, is_same_code: bool) -> bool:
    """What the entry does not name may move as far as the least of what it does."""
    differences = [each for each in found.differences if not _is_newly_recorded(found, each)]
    lines = [found.change.summary] if found.ends_otherwise else []
    lines += [each.summary for each in differences]
    is_listed = bool(lines) and set(map(as_stored, lines)) <= set(entry.changes)
    if is_listed and not entry.sizes:
        return True
    if not (is_listed or (is_same_code and lines)):
        return False
    stored = _read(entry)
    least = min((each.size for own in stored.values() for each in own), default=0.0)
    for difference in differences:
        label = as_stored(label_of(found.ledger, difference.name))
        subject = next((s for s in (label, _NOUNS.get(difference.role)) if s in stored), label)
        options = stored.get(subject or "", [_Stored(least, 0)])
        share = difference.changed / difference.total if difference.total > 1 else 0.0
        if share > GROWTH * entry.sizes.get(f"share of {subject}", 1.0):
            return False
        if not any(_covers(each, found, difference) for each in options):
            return False
    return True


def _is_newly_recorded(found: Found, difference: Difference) -> bool:
    """Whether it is of a kind that no release which wrote format 1 compared."""
    key = found.ledger.key(difference.name)
    parts = (names.MADE_UP, f"/{names.STYLE}/")
    return key.channel == "variable" or any(part in key.part for part in parts)


def _covers(stored: _Stored, found: Found, difference: Difference) -> bool:
    shift = found.ledger.entries[difference.name].shift
    ends = shift.ends if shift else None
    is_reversed = ends is not None and stored.direction * (ends[1] - ends[0]) < 0
    return difference.size <= GROWTH * stored.size and not is_reversed


def _read(entry: Acceptance) -> dict[str, list[_Stored]]:
    stored: dict[str, list[_Stored]] = {}
    for line in entry.changes:
        subject, size, direction = _PREDICATE.sub("", line), 1.0, 0
        if step := _STEP.search(line):
            old, new = float(step[2]), float(step[3])
            # The figures are rounded to the first digit that differs, which may hide some of it.
            size = GROWTH * abs(old - new) / (max(abs(old), abs(new)) or 1.0)
            direction = (1 if new > old else -1) if step[1] else 0
        elif share := _SHARE.search(line):
            size = int(share[1]) / int(share[2])
        stored.setdefault(subject, []).append(_Stored(entry.sizes.get(subject, size), direction))
    return stored
