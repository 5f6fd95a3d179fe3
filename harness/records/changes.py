"""What differs between two releases, and why."""

from typing import Any, Literal, get_args

from msgspec import Struct

from harness.records.runs import Place, Role

Severity = Literal["broken", "predictions", "values", "fixed", "unstable", "equivalent"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)  # the most harmful first

CauseKind = Literal["default", "data", "implementation", "dependency", "api", "unexplained"]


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


class Experiment(Struct, omit_defaults=True):
    release: str
    tried: str  # "SVC(gamma='auto')", "scikit-learn 0.22 with the packages of 0.21.3"
    outcome: str  # "restores the old numbers"


class Cause(Struct, kw_only=True):
    kind: CauseKind
    subject: str  # "SVC.gamma", "load_iris", "numpy"
    line: int | None = None
    file: str | None = None
    cell: int | None = None
    source: str = ""  # the user's statement at that line
    summary: str = ""
    verified: bool = False  # an experiment showed it
    fix: dict[str, Any] | None = None  # parameters to pass
    drop: list[str] = []  # parameters to stop passing
    fixed_source: str = ""  # `source` with the fix, as it was run
    partial: bool = False  # the fix restores only some of the change
    remaining: list[str] = []  # what a partial fix leaves changed
    holds_on: list[str] = []  # releases on which the fix was run and gave the old numbers
    fails_on: dict[str, str] = {}  # release: what happened there instead
    also_at: list[Place] = []  # further lines with the same cause
    versions: tuple[str, str] | None = None  # a dependency's old and new version
    quote: str = ""  # the warning that announced it
    link: str = ""  # the release's changelog
    experiments: list[Experiment] = []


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
    behind_fix: bool = False  # seen only after an earlier error was mended
    accepted: str | None = None  # the reason given to `harness accept`

    @property
    def rank(self) -> tuple[int, float]:
        """Sorts the most harmful change first."""
        return SEVERITIES.index(self.severity), -self.size
