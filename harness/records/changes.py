"""What differs between two releases, and why."""

from typing import Literal, get_args

from msgspec import Struct

from harness.records.causes import Cause
from harness.records.runs import Place, Role

Severity = Literal["broken", "predictions", "values", "fixed", "unstable", "equivalent"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)  # the most harmful first
SLIGHT = 0.01


class Difference(Struct, omit_defaults=True):
    """One value that moved beyond its tolerance."""

    name: str
    role: Role
    severity: Severity
    summary: str  # "17 of 169 predictions changed"
    size: float  # 0 to 1: the share of labels, or the largest shift over the value's scale
    place: Place | None = None
    changed: int = 0
    total: int = 0
    rows: list[int] = []  # the first rows that changed


class Change(Struct, kw_only=True):
    old: str
    new: str
    severity: Severity
    summary: str = ""  # the size of the change in plain words
    size: float = 0.0  # 0 to 1; ranks changes of one severity
    callouts: list[str] = []  # a collapse to one class, a fit that did not converge
    differences: list[Difference] = []  # the most harmful first
    unstable: list[str] = []  # values left out because they differ from themselves
    causes: list[Cause] = []
    is_inside: bool = False  # predictions, scores and outputs are equal, and only models differ
    behind_fix: bool = False  # seen only after an earlier error was mended
    accepted: str | None = None  # the reason given to `harness accept`
    returns_to: list[str] = []  # earlier releases whose results the new one has again

    @property
    def is_slight(self) -> bool:
        """Whether no label changed, and no result moved by as much as `SLIGHT` of its scale."""
        for found in self.differences:
            if found.role in ("labels", "clusters") and found.severity == "predictions":
                return False
            if found.role in ("recorded", "printed") and found.size >= SLIGHT:
                return False
        return self.size < SLIGHT

    @property
    def rank(self) -> tuple[int, float]:
        """Sorts the most harmful change first."""
        return SEVERITIES.index(self.severity), -self.size
