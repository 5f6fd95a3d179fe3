"""What `harness check` decided, and what `harness accept` records of it."""

from typing import Literal

from msgspec import Struct

from harness.records.runs import Place, RunWarning
from harness.text import count

GateOutcome = Literal["same", "accepted", "changed", "incomplete"]


class Acceptance(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """One script's change between two releases, which someone looked at and let pass."""

    script: str  # relative to the project
    old: str
    new: str
    reason: str = ""
    published: bool = True  # False for a local or nightly wheel, which cannot be had again
    fingerprint: str = ""  # of the code and its calls, without layout, comments or results
    changes: list[str] = []  # in words, without line numbers
    deprecations: list[str] = []


class Ruling(Struct, kw_only=True, omit_defaults=True):
    """The gate's decision on one scenario."""

    scenario: str
    outcome: GateOutcome
    summary: str
    place: Place
    remarks: list[str] = []  # what was seen, and does not fail the gate
    deprecations: list[RunWarning] = []  # new on the candidate, and not accepted
    pending: Acceptance | None = None  # what accepting it would record
    sources: dict[str, str] = {}  # a digest of each file of its code, as it was run


class Gate(Struct, kw_only=True):
    baseline: str
    candidate: str
    bundled: bool = False  # the scripts are the bundled scenarios, not the project's
    rulings: list[Ruling] = []

    def having(self, outcome: GateOutcome) -> list[Ruling]:
        return [ruling for ruling in self.rulings if ruling.outcome == outcome]

    @property
    def outcome(self) -> GateOutcome:
        """The worst of the rulings."""
        worst_first: tuple[GateOutcome, ...] = ("incomplete", "changed", "accepted", "same")
        return next((outcome for outcome in worst_first if self.having(outcome)), "incomplete")

    @property
    def answer(self) -> str:
        total = len(self.rulings)
        share = f"{len(self.having(self.outcome))} of {count(total, 'scenario')}"
        if not total:
            return "No scenario was checked."
        if self.outcome == "incomplete":
            return f"The check is incomplete: {share} could not be compared."
        if self.outcome == "changed":
            return f"The check fails: {share} changed on {self.candidate}."
        if self.baseline == self.candidate:
            return f"The check passes: the code runs on {self.baseline}, the candidate too."
        what = "only what was accepted" if self.outcome == "accepted" else "no result"
        return f"The check passes: {what} changed from {self.baseline} to {self.candidate}."
