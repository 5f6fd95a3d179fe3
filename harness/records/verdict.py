"""What was compared, and the one answer that follows from it."""

from typing import Literal

from msgspec import Struct

Outcome = Literal["same", "accepted", "changed", "incomplete", "left out"]
Tone = Literal["stop", "care", "unknown", "go"]


class Comparison(Struct, kw_only=True, omit_defaults=True):
    """The totals of the ledger of two runs that were asked for."""

    old: str
    new: str
    change: str = ""  # what differs and is not excused, in words; empty if nothing does
    accepted: str | None = None  # the reason given to `harness accept`
    compared: dict[str, int] = {}  # how many values of each channel both runs have
    excused: dict[str, int] = {}  # how many differences each excuse covers
    gaps: list[str] = []  # what keeps it from showing that nothing changed


class Verdict(Struct, kw_only=True):
    status: Literal["safe", "changed", "unknown"]  # "safe" includes changes that were accepted
    tone: Tone
    answer: str
    detail: str = ""
    compared: str = ""  # what was compared and what was excused, in a line
    gaps: list[str] = []  # what the answer does not cover
    outcomes: dict[str, Outcome] = {}  # by scenario

    def having(self, outcome: Outcome) -> list[str]:
        return [name for name, found in self.outcomes.items() if found == outcome]
