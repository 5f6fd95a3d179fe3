"""The changes that can be made to one side of an experiment, and what each would show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from harness.errors import UnavailableError, WorkError
from harness.explain.editing.changes import Change
from harness.explain.lab import Lab, Setup
from harness.explain.proof import Move
from harness.records import Place
from harness.records.causes import CauseKind
from harness.releases.release import PROJECT
from harness.text import listing, spell_parameters


@dataclass(frozen=True)
class Claim:
    """What the cause is, if the move is proved."""

    subject: str
    kind: CauseKind = "api"
    package: str = PROJECT  # whose behaviour the move makes up for; empty if that is not known
    summary: str = ""
    places: tuple[Place, ...] = ()
    fix: Mapping[str, Any] | None = field(default_factory=dict)
    drop: tuple[str, ...] = ()
    quote: str = ""


@dataclass(frozen=True)
class Edit(Move):
    """A change to the user's files. It is the only kind of move that a patch holds."""

    label: str
    changes: Sequence[Change]
    claim: Claim
    guessed: bool = False
    is_neutral: bool = True
    excused: Sequence[str] = ()  # parameters that it touches, beside those that the claim names
    requires: str = ""  # a package that the edited code imports
    defaults: Sequence["SetDefault"] = ()  # those that it spells out, for a replay to have too
    is_from_wording: bool = False
    is_omission: bool = False  # it leaves out an argument, and puts nothing in its place
    is_follow_up: bool = False  # it mends an error that the edit before it brings about

    def apply(self, lab: Lab, setup: Setup) -> Setup | None:
        scenario = setup.scenario
        for change in self.changes:
            scenario = change(scenario)
        if scenario == setup.scenario:
            return setup
        excused = setup.excused.union(self.claim.fix or (), self.claim.drop, self.excused)
        edited = replace(setup, scenario=scenario, excused=excused)
        if not self.requires or self.requires in setup.environment.packages:
            return edited
        needs = replace(scenario.needs, requirements=(*scenario.needs.requirements, self.requires))
        edited = replace(edited, scenario=replace(scenario, needs=needs))
        newest = lab.runner.environments.versions_between(self.requires, "0", "1000000")[-1:]
        return SwapPackages({self.requires: newest[0]}).apply(lab, edited) if newest else None

    @property
    def words(self) -> str:
        return self.label


@dataclass(frozen=True)
class SetDefault(Move):
    """Give a class or function another default, wherever it is called from."""

    dotted: str
    name: str
    value: Any
    guessed: bool = False
    claim: Claim | None = None
    is_neutral = True

    def apply(self, lab: Lab, setup: Setup) -> Setup:
        module, _, subject = self.dotted.rpartition(".")
        default = module, subject, self.name, self.value
        setup = replace(setup, excused=setup.excused | {self.name})
        return setup.intervened(defaults=(*setup.intervention.defaults, default))

    @property
    def words(self) -> str:
        return f"{self.dotted.rpartition('.')[2]}({spell_parameters({self.name: self.value})})"


@dataclass(frozen=True)
class HandIn(Move):
    """Replace the outputs of some calls by those that another run exported."""

    label: str
    outputs: Mapping[str, Any]

    def apply(self, lab: Lab, setup: Setup) -> Setup:
        return setup.intervened(transplants={**setup.intervention.transplants, **self.outputs})

    @classmethod
    def from_run_of(cls, lab: Lab, old: Setup, calls: Sequence[str], label: str) -> "HandIn":
        exported = lab.outcome(old.intervened(export_outputs=tuple(calls))).exported
        return cls(label, {name: exported[name] for name in calls if name in exported})

    @property
    def words(self) -> str:
        return self.label


@dataclass(frozen=True)
class OldCode(Move):
    """Run the code of another setup, in the way that it was run there."""

    source: Setup

    def apply(self, lab: Lab, setup: Setup) -> Setup:
        return replace(setup, scenario=self.source.scenario, intervention=self.source.intervention)

    @property
    def words(self) -> str:
        return "the code without the edits"


@dataclass(frozen=True)
class SwapPackages(Move):
    """Install other versions of some packages, whatever the rest require.

    The name "python" stands for the interpreter, with a minor as its version, and None takes a
    package away. Several go in one move where no environment has only some of them swapped.
    """

    versions: Mapping[str, str | None]

    def apply(self, lab: Lab, setup: Setup) -> Setup | None:
        own = setup.environment
        wanted = {"python": own.minor, **own.packages, **self.versions}
        packages = {name: version for name, version in wanted.items() if version is not None}
        python = packages.pop("python")
        if (python, packages) == (own.minor, own.packages):
            return setup
        lab.budget.check()
        try:
            return replace(setup, environment=lab.runner.environments.crossed(python, packages))
        except (UnavailableError, WorkError):
            return None

    @property
    def words(self) -> str:
        versions = self.versions.items()
        words = [f"{name} {version}" if version else f"no {name}" for name, version in versions]
        return listing(words, len(words))
