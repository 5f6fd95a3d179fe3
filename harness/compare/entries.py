"""What the ledger says of one key, and what is known of a value from repeated runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from harness.compare import tiny
from harness.compare.arrays import Array
from harness.compare.orders import Orders
from harness.compare.shifts import Shift
from harness.compare.surroundings import Surroundings
from harness.probe import excuses

State = Literal["same", "changed", "only old", "only new", "excused", "unstable", "unseen"]


@dataclass(frozen=True)
class Entry:
    state: State
    reason: str = ""  # the excuse, or why it is unseen
    shift: Shift | None = None

    @property
    def is_change(self) -> bool:
        return self.state in ("changed", "only old", "only new")


SAME = Entry("same")
NOT_REACHED = Entry("unseen", "was not reached on one side")
TOLD_ELSEWHERE = Entry("same", "differs only as another value does")
EQUIVALENT = {
    excuses.SIGN_FLIP: "signs flipped, nothing else",
    excuses.RENUMBERING: "clusters renumbered, nothing else",
}


@dataclass(frozen=True)
class Variation:
    """How a value differs between two runs of one stack."""

    cells: Array | None  # the positions of its cells or tokens that do; None if all of it does
    excuse: str = ""  # empty unless that is harmless, as it is in a library's timing
    orders: Orders = field(default_factory=dict)  # the items that come in any order


@dataclass(frozen=True)
class Context:
    """What a value's comparison needs to know of the two runs."""

    folders: Sequence[Path] = ()  # where large values are stored
    surroundings: Surroundings = field(default_factory=Surroundings)
    noise: tiny.NoisePairs = ()


def left_out(varies: Variation) -> Entry:
    """Return the entry of a value that differs only where it differs from itself too."""
    return Entry("excused", varies.excuse) if varies.excuse else Entry("unstable")
