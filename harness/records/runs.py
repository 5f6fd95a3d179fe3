"""The record of one scenario on one release."""

import re
from typing import Any, Literal

from msgspec import Struct

Status = Literal["ok", "error", "timeout", "crashed", "skipped", "unavailable"]

Role = Literal[
    "labels",  # a classifier's predictions
    "clusters",  # labels whose numbering is arbitrary
    "predicted",  # regression output, probabilities, margins
    "score",  # a metric, `score`, cross-validation results
    "transformed",
    "fitted",
    "split",
    "data",  # what a loader or generator returned
    "printed",
    "recorded",  # the user's own `record(name, value)`
    "diagnostic",  # iteration counts and the like: shown, never compared
]


class Place(Struct, frozen=True, omit_defaults=True):
    """The first line of a statement in the user's code; `file` is relative to the project."""

    file: str
    line: int
    cell: int | None = None  # counted from 1 over a notebook's cells; `line` is then within it

    def __str__(self) -> str:
        if self.cell is None:
            return f"{self.file}:{self.line}"
        return f"{self.file}, cell {self.cell}, line {self.line}"


class About(Struct, frozen=True, omit_defaults=True):
    """How to read the entry of the same name in `Run.values`.

    An entry is a scalar, a nested list, or for a large array `{"digest", "sketch", "head"}`.
    Among floats, the strings "nan", "inf" and "-inf" stand for those numbers. A "digest" stands
    for something that could not be read: it can show sameness, and nothing else.
    """

    role: Role
    type: Literal["float64", "float32", "int", "bool", "str", "text", "digest"]
    shape: tuple[int, ...] = ()
    call: str | None = None  # the `Call.name` that produced it
    place: Place | None = None
    against: str | None = None  # the value that this one is a curve over
    file: str | None = None  # the written file that it was read from
    is_attribute: bool = False  # of a library's model, whose layout is that library's own affair
    excuse: str = ""  # why a difference in it is no change, if the probe could tell
    libraries: tuple[str, ...] = ()  # if given, the excuse holds only where one of these differs
    is_intermediate: bool = False  # a variable that later code reads


class Fingerprint(Struct, array_like=True):
    """Enough of a call's input to tell identical, close and different apart."""

    digest: str
    layout: str = ""  # the shape of a float array; empty where only the digest counts
    sketch: tuple[float, ...] = ()  # the norm, then fixed projections
    single: bool = False  # float32


class Call(Struct, frozen=True, omit_defaults=True):
    """One use of an estimator, splitter or function.

    Names look like `SVC.fit@5`, `SVC.fit@5#2` for the second time on that line, and
    `cross_val_score@7>KFold.split` for a call inside another. Its values are named
    `SVC.predict@6` or `SVC.fit@5/coef_`.
    """

    name: str
    subject: str  # the class or function
    method: str = ""
    module: str = ""  # where the subject is imported from
    inherits: str = ""  # for a subclass, the scikit-learn class whose constructor it uses
    is_users: bool = False  # its class is defined in the project
    place: Place | None = None
    parent: str | None = None
    made_at: Place | None = None  # where the estimator or splitter was constructed
    fitted_by: str | None = None  # the call that last fitted this estimator
    given: dict[str, Any] = {}  # the parameters that the user's code passed
    in_effect: dict[str, Any] = {}  # all parameters, with sentinels resolved where possible
    inputs: dict[str, Fingerprint] = {}
    converged: bool = True
    raised: bool = False
    error: str = ""  # what a method or function raised, even if that was caught

    @property
    def configured_at(self) -> Place | None:
        """The statement that passes its parameters: a model's construction, or else the call."""
        return self.made_at or self.place

    @property
    def api(self) -> tuple[str, str]:
        """The module and the name of what defines its parameters."""
        module, _, name = self.inherits.rpartition(".")
        return (module, name) if name else (self.module, self.subject)


class RunWarning(Struct, omit_defaults=True):
    category: str
    message: str
    place: Place | None = None
    deprecation: bool = False
    call: str | None = None


class Failure(Struct, omit_defaults=True):
    """The exception that ended a run."""

    type: str
    message: str
    traceback: str = ""
    place: Place | None = None
    call: str | None = None  # the innermost recorded call that it passed through
    missing_module: str | None = None  # a package that the environment lacks: no finding
    in_library: bool = False  # raised outside the user's own code

    @property
    def is_unreadable_code(self) -> bool:
        """A syntax error in one of the user's files, unlike one that `eval` raises."""
        is_syntax = self.type in ("SyntaxError", "IndentationError", "TabError")
        return is_syntax and bool(self.place) and not re.search(r"\(<\w+>, line", self.message)


class Region(Struct, omit_defaults=True):
    """What a two-feature classifier predicts over a grid. Drawn, never compared."""

    call: str  # the fit
    subject: str
    classes: list[str]
    bounds: tuple[float, float, float, float]  # x from, x to, y from, y to
    rows: list[str]  # from the lowest y up; each character is an index into `classes`, base 36
    train: list[tuple[float, float, int]] = []  # x, y, class index
    test: list[tuple[float, float, int]] = []  # rows that it was scored on; -1 if no class is known
    features: list[str] = []  # the names of the two columns, if they are known


class Reading(Struct, frozen=True):
    """Where a run's code and data came from. It decides what a report may show."""

    root: str  # the project
    script: str
    files: tuple[str, ...] = ()  # what it read that is neither code nor a part of the environment
    is_complete: bool = True  # False if it may have got data in another way, as by a download
    tables: tuple[str, ...] = ()  # the files in which the headers and cells of its tables are noted
    fetched: tuple[str, ...] = ()  # the addresses that it asked for, without their queries
    trackers: tuple[str, ...] = ()  # those whose server it would have logged to
    is_unsupervised: bool = False  # no kernel held its compiled code back


class Run(Struct, kw_only=True):
    release: str
    status: Status
    python: str = ""
    packages: dict[str, str] = {}
    values: dict[str, Any] = {}
    about: dict[str, About] = {}
    calls: list[Call] = []  # in the order in which they started
    warnings: list[RunWarning] = []
    output: str = ""
    error: Failure | None = None
    reason: str = ""  # why it is skipped, unavailable, timed out or crashed
    omitted: list[str] = []  # what was recorded in less detail, to stay bounded
    unseen: list[str] = []  # what it did or skipped that no value accounts for
    unseeded: Place | None = None  # where it first made a generator without a seed
    process_ids: list[int] = []  # its own, if its code asked for them
    regions: list[Region] = []
    stopped: list[str] = []  # each write or connection that was stopped, and what would allow it
    secrets: list[str] = []  # from the script's own environment; masked, and never stored
    reading: Reading | None = None  # never stored

    @property
    def ran(self) -> bool:
        """Whether the outcome says anything about the release."""
        lacks_package = self.error is not None and self.error.missing_module is not None
        if lacks_package or self.status in ("skipped", "unavailable"):
            return False
        return self.status == "ok" or not self.stopped
