"""The results of one command: what is stored as JSON and what every report is drawn from."""

import functools
from typing import Literal

from msgspec import Struct
from packaging.version import Version

from harness.records.causes import Cause
from harness.records.changes import Change
from harness.records.gate import Gate
from harness.records.runs import Run
from harness.records.verdict import Comparison, Verdict

FORMAT = 1

Command = Literal["run", "check", "model", "atlas", "pytest", "upgrade"]


class Patch(Struct):
    """The verified fixes of one scenario, applied to the user's code and run."""

    diff: str
    holds_on: list[str] = []
    fails_on: dict[str, str] = {}
    causes: list[Cause] = []  # what its edits mend
    notes: list[str] = []
    models: list[str] = []  # the saved models that it replaces by rebuilt ones


class HoldBack(Struct):
    """Pins that were tried on the new side, and gave the old results."""

    pins: list[str]
    safe: list[str]  # the other packages that moved, and were at their new versions in that run


class SavedModelCell(Struct):
    """One model, saved on one release and loaded on another."""

    model: str
    saved_on: str
    loaded_on: str
    verdict: Literal["same", "differs", "fails in use", "does not load", "not run"]
    detail: str = ""

    @property
    def has_changed(self) -> bool:
        return self.verdict not in ("same", "not run")


class ScenarioResult(Struct, kw_only=True):
    name: str
    title: str = ""  # the first line of its docstring
    command: list[str] = []  # reproduces it, given `-r RELEASE` as well
    runs: list[Run] = []  # oldest first: those asked for, and those run to narrow a change
    changes: list[Change] = []  # oldest first
    comparisons: list[Comparison] = []  # of the runs that were asked for
    gaps: list[str] = []  # what else keeps it from being called unchanged
    is_left_out: bool = False  # it has no results that could change, as its one gap says
    inferred: list[str] = []  # releases between the ends that were not run
    patch: Patch | None = None
    hold_back: HoldBack | None = None
    saved_models: list[SavedModelCell] = []
    notes: list[str] = []

    @property
    def is_test(self) -> bool:
        return "--pytest" in self.command


class Document(Struct, kw_only=True):
    format: int
    command: Command = "run"
    platform: str = ""
    releases: list[str] = []  # those asked for, oldest first
    is_downgrade: bool = False  # the new side has an older scikit-learn than the old side
    has_scikit_learn: bool = True  # otherwise the releases are labels: the days of the packages
    explained: bool = False
    shard: tuple[int, int] | None = None
    whole: dict[str, str] = {}  # in a shard: every scenario of the run, with a digest of its code
    verdict: Verdict | None = None  # set once the work is done
    gate: Gate | None = None  # what `check` has to say of each scenario
    notes: list[str] = []  # conclusions of the command, shown with the verdict
    not_run: list[str] = []  # files that were found and left, so no verdict covers them
    out_of_reach: str = ""  # the newest release, if the target had to be an older one
    scenarios: list[ScenarioResult]

    @property
    def what_moves(self) -> str:
        """The words that go before a release's label."""
        return "scikit-learn" if self.has_scikit_learn else "the packages of"

    def order(self, label: str) -> tuple[bool, Version]:
        """Return what sorts the labels of this document's runs, from the old side to the new."""
        return self.is_downgrade and label == self.releases[-1], _version(label)


_version = functools.cache(Version)
