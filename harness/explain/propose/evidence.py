"""What the proposers may look at. Each part is fetched only when one of them asks."""

import ast
import functools
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import msgspec

from harness.explain.api import Api
from harness.explain.editing.code import Statement, last_name
from harness.explain.editing.program import read_file, statements_at
from harness.explain.lab import Setup
from harness.explain.moves import Edit, SetDefault
from harness.explain.proof import Move
from harness.explain.propose.catalogue import Cookbook
from harness.explain.raising import Raises
from harness.explain.symptoms import RecordedSymptom
from harness.explain.tracing import Trace, TracePair
from harness.project.needs.known import PROVIDERS, STANDARD_LIBRARY, distribution_name
from harness.records import Call, Place
from harness.releases.release import PROJECT

Proposal = Sequence[Move]


def from_wording(proposal: Proposal) -> Proposal:
    """Return the edits, marked as ones that only an error's wording speaks for."""
    return [replace(m, is_from_wording=True) if isinstance(m, Edit) else m for m in proposal]


@dataclass
class Evidence:
    symptom: RecordedSymptom
    recipes: Cookbook = field(default_factory=Cookbook)
    defaults: Sequence[SetDefault] = ()  # those that the search has restored so far
    is_porting: bool = False  # the aim is a patch, so last resorts are welcome
    tries_only_defaults: bool = False  # only what is evident is worth a run

    @property
    def files(self) -> tuple[str, ...]:
        return self.symptom.files

    @functools.cached_property
    def statements(self) -> list[Statement]:
        scenario = self.symptom.new.scenario
        return [each for path in self.files for each in read_file(scenario, path).statements]

    def at(self, *places: Place | None) -> list[Statement]:
        return [s for place in places for s in statements_at(self.symptom.new.scenario, place)]

    def api(self, side: Setup, dotted: str) -> Api:
        answer = self.symptom.lab.ask(side, dotted=dotted) if dotted else None
        return msgspec.convert(answer or {}, Api)

    def apis(self, dotted: str) -> tuple[Api, Api]:
        return self.api(self.symptom.old, dotted), self.api(self.symptom.new, dotted)

    def homes(self, names: Sequence[str], package: str) -> dict[str, list[str]]:
        """Return the modules of a package, on the new side, that have each of these names."""
        found = self.symptom.lab.ask(self.symptom.new, names=list(names), package=package)
        return {name: (found or {}).get(name, []) for name in names}

    @functools.cached_property
    def trace(self) -> Trace:
        return self.symptom.trace(self.symptom.new)

    @functools.cached_property
    def old_trace(self) -> Trace:
        return self.symptom.trace(self.symptom.old)

    @functools.cached_property
    def comparison(self) -> TracePair:
        return TracePair(self.old_trace, self.trace)

    @property
    def failed_node(self) -> ast.expr | None:
        """The user's expression that raised, if the symptom is an error and one did."""
        spot = self.symptom.operation if isinstance(self.symptom, Raises) else None
        return self.trace.nodes[spot][1] if spot else None

    def callee(self, statement: Statement, call: ast.Call) -> str:
        """Return the dotted name of what a call calls. For a method, that takes a run."""
        if last_name(call.func) == "__init__":
            bases = getattr(statement.code.ancestor(call, ast.ClassDef), "bases", ())
            found = (statement.names.dotted(base) for base in bases)
            return next((name for name in found if not name.startswith("sklearn.base.")), "")
        if dotted := statement.names.dotted(call.func):
            return dotted
        spot = self.trace.spot_of(call.func)
        sight = self.trace.first(spot) if spot else None
        return sight.callee if sight else ""

    def raiser(self, error: Raises) -> str:
        """Return the outermost library in the traceback, or the one that lacks the name."""
        folders = re.findall(r'File "(\w+)/', error.failure.traceback)
        names = (s.names.dotted(n) for s in self.at(error.failure.place) for n in s.nodes)
        folders += [name for name in names if name.endswith(f".{error.breakage.name}")]
        return next(filter(None, map(self.package, folders)), "")

    def is_users(self, call: Call) -> bool:
        """Say whether the call's class is defined in the project."""
        return call.is_users or not self.package(call.module)

    def package(self, dotted: str) -> str:
        """Return the distribution that a dotted name belongs to, or "" if it is the user's."""
        top = dotted.partition(".")[0]
        if top == "sklearn":
            return PROJECT
        if top == "python" or top in STANDARD_LIBRARY or top in sys.stdlib_module_names:
            return "python"
        installed = self.symptom.new.environment.packages | self.symptom.old.environment.packages
        known = (*PROVIDERS.get(top, ()), distribution_name(top))
        return next((name for name in known if name in installed), "")
