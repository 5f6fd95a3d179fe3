"""Find the function behind a change, by experiment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from harness.explain.lab import Lab, Setup, processor_seconds
from harness.explain.proof import Disagreement, Move, prove
from harness.explain.upstream.sides import DivergingCall
from harness.probe.upstream.releases import short_name
from harness.records.upstream import Evidence

Survey = Mapping[str, Any]  # the answer of `probe.upstream.survey`

_SEARCH_SECONDS = 15  # and as long again as three runs take


@dataclass(frozen=True)
class OldFunction(Move):
    """Run one function of the new release with the code of the old one."""

    new: str  # "module:qualified name"
    old: str
    with_callees: bool
    surveys: tuple[Survey, Survey] = field(compare=False)  # of the old side and of the new
    first_call: str  # the swap is made as this call starts

    def apply(self, lab: Lab, setup: Setup) -> Setup:
        earlier = setup.intervention.upstream.get("swap", {}).get("functions", [])
        swap = {
            "from": self.first_call,
            "folder": self.surveys[0]["folder"],
            "modules": self.surveys[0]["modules"],
            "in_use": list(self.surveys[1]["ran"]),
            "functions": [*earlier, [self.new, self.old, self.with_callees]],
        }
        return setup.intervened(upstream={"swap": swap})

    @property
    def words(self) -> str:
        return f"the old code of {short_name(self.new)}" + (
            ", with all that it calls," if self.with_callees else ""
        )


@dataclass(frozen=True)
class ChangedFunctions:
    """What looking inside the call showed. Empty where that failed."""

    old: Survey = field(default_factory=dict)
    new: Survey = field(default_factory=dict)
    functions: tuple[str, ...] = ()  # the outermost first
    evidence: Evidence | None = None
    moves: tuple[OldFunction, ...] = ()  # as proved


def locate(sides: DivergingCall) -> ChangedFunctions:
    """Look for the function, in two runs that stop at the call and then a few to prove it."""
    lab = sides.lab
    old = _survey(sides, sides.old)
    if not old:
        return ChangedFunctions()
    new = _survey(
        sides,
        sides.new,
        old=old,
        parts=[part and f"/{part}" for part in sides.changed_parts(sides.old, sides.new) or ()],
        seconds=_SEARCH_SECONDS + 3 * round(processor_seconds(lab.outcome(sides.old))),
    )
    first_call = sides.steps[0].name
    moves = [
        OldFunction(now, was, deep, (old, new), first_call)
        for now, was, deep in new.get("swaps", ())
    ]
    symptom = Disagreement(lab, sides.old, sides.new, sides.differs)
    if moves and (proof := prove(symptom, moves)):
        needed = [move for move in moves if move in proof.moves]
        needed.sort(key=lambda move: len(new["ran"].get(move.new, new["ran"])))
        evidence: Evidence = "old code and callees" if needed[0].with_callees else "old code"
        functions = dict.fromkeys(move.new for move in needed)
        return ChangedFunctions(old, new, tuple(functions), evidence, tuple(needed))
    if compiled := new.get("compiled_call"):
        tried = f"the compiled {short_name(compiled)}, on the inputs of {sides.old.release},"
        lab.note(sides.new, tried, "gives other output")
        return ChangedFunctions(old, new, (compiled,), "compiled call")
    return ChangedFunctions(old, new)


def _survey(sides: DivergingCall, setup: Setup, **options: Any) -> Survey:
    asked = {
        "module": sides.call.module,
        "subject": sides.call.subject,
        "calls": [[step.name, step.method] for step in sides.steps],
        **options,
    }
    outcome = sides.lab.outcome(setup.intervened(upstream={"survey": asked}))
    answer: Survey = outcome.exported.get("upstream", {})
    return answer
