"""What an acceptance holds of a change, and whether a later change stays within that."""

import math
import re
from dataclasses import dataclass

from harness.compare import Comparer, Ledger
from harness.compare.wording import without_position, worth_telling
from harness.records import AcceptedValue, Change, Difference, Run, key_of
from harness.study.code import digest
from harness.text import one_line

GROWTH = 1.5  # another processor may give somewhat other numbers

_AS_BEFORE = 0.05  # how far the numbers of edited code may be from those accepted
_STRAY = 0.1  # of the largest move: what may go the other way
_FLICKER = 1e-4  # a value that moves less may be within its tolerance on another processor
_MOST_ROWS = 100
_LINE = re.compile(r"(?<=[@:])\d+|cell\d+")


@dataclass(frozen=True)
class Found:
    """A change that fails the gate, with the ledger that it came from."""

    change: Change
    ledger: Ledger

    @classmethod
    def between(cls, comparer: Comparer, old: Run, new: Run) -> "Found | None":
        change = comparer.change(old, new)
        if change is None or change.severity in ("unstable", "equivalent"):
            return None
        return cls(change, comparer.ledger(old, new))

    @property
    def differences(self) -> list[Difference]:
        return worth_telling(self.change.differences)

    @property
    def ends_otherwise(self) -> bool:
        return self.change.severity in ("broken", "fixed")

    def in_words(self) -> list[str]:
        """Return it for people to read, worded so that moving code does not alter it."""
        lines = [self.change.summary] if self.ends_otherwise else []
        lines += [found.summary for found in self.differences]
        return list(dict.fromkeys(map(as_stored, lines)))

    def values(self) -> list[AcceptedValue]:
        ending = [_of_ending(self.ledger.new)] if self.ends_otherwise else []
        return ending + [_of_difference(self.ledger, found) for found in self.differences]

    def is_within(self, accepted: list[AcceptedValue], is_same_code: bool) -> bool:
        """The same code may give other numbers on another processor. Edited code must not."""
        unused: dict[str, list[AcceptedValue]] = {}
        for value in accepted:
            unused.setdefault(value.id, []).append(value)
        sizes = [1.0] * self.ends_otherwise + [found.size for found in self.differences]
        for value, size in zip(self.values(), sizes, strict=True):
            alike = unused.get(value.id, [])
            cover = next((each for each in alike if _covers(each, value, is_same_code)), None)
            if cover is not None:
                alike.remove(cover)
            elif not (is_same_code and size < _FLICKER and not value.cells and not alike):
                return False
        return True


def as_stored(line: str) -> str:
    return one_line(without_position(line))


def _of_ending(run: Run) -> AcceptedValue:
    error = run.error
    told = (error.type, re.sub(r"\d+", "", error.message)) if error else run.status
    maker = key_of(error.call).maker if error and error.call else ""
    return AcceptedValue(value="outcome", id="outcome", cells=digest(told, maker))


def _of_difference(ledger: Ledger, found: Difference) -> AcceptedValue:
    key, entry = ledger.key(found.name), ledger.entries[found.name]
    shift = entry.shift
    assert shift is not None
    # The date in a file's name is another one in every check.
    name = re.sub(r"\d+", "", key.origin) + key.part if key.channel == "file" else key.name
    value = AcceptedValue(
        value=key.maker,
        id=digest(_LINE.sub("", name)),
        rise=_rounded(shift.rise),
        fall=_rounded(shift.fall),
        cells=shift.digest,
    )
    if not (shift.rise or shift.fall or shift.digest):  # it came or went, or differs as a whole
        is_error = key.channel == "caught" and not key.part
        errors = (run.values[key.name] for run in ledger.runs_with(key.name) if is_error)
        value.cells = digest(entry.state, [str(error).partition(":")[0] for error in errors])
    if shift.total > 1:
        value.share = _rounded(shift.changed / shift.total)
    if (shift.rise or shift.fall) and len(shift.rows) <= _MOST_ROWS and value.share <= 0.5:
        value.rows = shift.rows
    if shift.ends and (found.role == "score" or key.channel in ("printed", "recorded")):
        value.old, value.new = shift.ends  # reports show these too, and no other number
    return value


def _rounded(number: float) -> float:
    return float(f"{number:.3g}")


def _covers(accepted: AcceptedValue, value: AcceptedValue, is_same_code: bool) -> bool:
    largest = max(accepted.rise, accepted.fall)
    stray = _STRAY * largest if accepted.share else 0.0
    if value.rise > GROWTH * accepted.rise + stray or value.fall > GROWTH * accepted.fall + stray:
        return False
    if value.cells != accepted.cells or value.share > GROWTH * (accepted.share or 1.0):
        return False
    if accepted.rows and not (value.rows and set(value.rows) <= set(accepted.rows)):
        return False
    pairs = [(value.rise, accepted.rise), (value.fall, accepted.fall)]
    pairs += [(value.old or 0.0, accepted.old or 0.0), (value.new or 0.0, accepted.new or 0.0)]
    return is_same_code or all(math.isclose(*p, abs_tol=_AS_BEFORE * largest) for p in pairs)
