"""What `harness check` decided, and what `harness accept` records of it."""

from msgspec import Struct

from harness.records.runs import Place, RunWarning
from harness.records.verdict import Outcome


class AcceptedValue(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """How one value changed. It holds none of the user's rows."""

    value: str  # what gave it, such as "SVC.score" or "print"
    id: str  # a digest of its name, without line numbers
    old: float | None = None  # of a score, or a number that was printed or recorded
    new: float | None = None
    rise: float = 0.0  # the most that any of its numbers went up
    fall: float = 0.0
    share: float = 0.0  # of its cells that changed
    rows: list[int] = []  # those in which numbers moved, if they are few
    cells: str = ""  # a digest of where labels or words changed, and from what to what


class Acceptance(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """One script's change between two releases, which someone looked at and let pass."""

    script: str  # relative to the project
    old: str
    new: str
    reason: str = ""
    published: bool = True  # False for a local or nightly wheel, which cannot be had again
    fingerprint: str = ""  # of the code and its calls, without layout, comments or results
    changes: list[str] = []  # in words, for people
    values: list[AcceptedValue] = []  # what a later check is held to
    sizes: dict[str, float] = {}  # in format 1, in place of `values`
    deprecations: list[str] = []


class Ruling(Struct, kw_only=True, omit_defaults=True):
    """The gate's decision on one scenario."""

    scenario: str
    outcome: Outcome
    summary: str
    place: Place
    remarks: list[str] = []  # what was seen, and does not fail the gate
    deprecations: list[RunWarning] = []  # new on the candidate, and not accepted
    pending: Acceptance | None = None  # what accepting it would record
    sources: dict[str, str] = {}  # a digest of each file of its code, as it was run


class Gate(Struct, kw_only=True):
    baseline: str
    candidate: str
    base: str = ""  # the git revision of the old side, if it has one
    bundled: bool = False  # the scripts are the bundled scenarios, not the project's
    starts_on_a_day: bool = False  # so `baseline` is no release that anyone chose
    rulings: list[Ruling] = []

    def having(self, outcome: Outcome) -> list[Ruling]:
        return [ruling for ruling in self.rulings if ruling.outcome == outcome]
