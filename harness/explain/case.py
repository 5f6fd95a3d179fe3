"""One diverging call, and what an experiment does to it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from harness.compare import describe_failure
from harness.explain.edits import SetArguments
from harness.explain.lab import Lab, Setup
from harness.explain.roots import Divergence
from harness.records import Call, Place
from harness.running import Pin
from harness.text import spell_parameters

Verdict = Literal["restored", "moved", "unmoved", "failed"]


@dataclass(frozen=True)
class Case:
    lab: Lab
    old: Setup
    new: Setup
    name: str  # of the call

    @cached_property
    def divergence(self) -> Divergence:
        return self.diverge(self.old, self.new)

    @property
    def call(self) -> Call:
        return self.divergence.olds[self.name]

    @property
    def fits(self) -> tuple[Call, Call]:
        """The old and the new call that hold its parameters."""
        sides = self.divergence.olds, self.divergence.news
        old, new = (
            calls.get(calls[self.name].fitted_by or "", calls[self.name]) for calls in sides
        )
        return old, new

    @property
    def site(self) -> Place | None:
        """The user's statement where a parameter could be added."""
        call = self.call
        if call.method:
            return call.made_at
        parent = self.divergence.olds.get(call.parent or "")
        return None if parent and parent.place == call.place else call.place

    def swallowed_error(self) -> Call | None:
        """A call inside this one that raises on the new side only, as in a search that goes on."""
        found = self.divergence
        raised = [
            call
            for call in found.new.calls
            if call.error
            and call.name.startswith(self.name + ">")
            and call.name in found.olds
            and not found.olds[call.name].raised
        ]
        outer = {call.parent for call in raised}
        return next((call for call in raised if call.name not in outer), None)

    def reversed(self) -> "Case":
        return replace(self, old=self.new, new=self.old)

    def diverge(self, old: Setup, new: Setup) -> Divergence:
        return Divergence(self.lab.run(old), self.lab.run(new), self.lab.comparer)

    def differs(self, old: Setup, new: Setup) -> bool | None:
        """Whether the call's results differ between two setups; None if one did not get there."""
        found = self.diverge(old, new)
        if not found.completed(self.name):
            return None
        return bool(found.differences_in(found.family([self.name])))

    def pin(self, parameters: dict[str, Any]) -> Pin:
        assert self.site is not None
        return Pin(self.call.subject, self.site, parameters)

    def edit(self, parameters: dict[str, Any]) -> SetArguments:
        """The pin, as a change to the user's code."""
        pin = self.pin(parameters)
        return SetArguments(pin.place, pin.subject, parameters, order=tuple(self.fits[1].in_effect))

    def try_pin(self, parameters: dict[str, Any]) -> Verdict:
        """Give the new side `parameters`, and see whether the call stops being where runs part."""
        pinned = self.new.pinned(self.pin(parameters))
        found = self.diverge(self.old, pinned)
        verdict: Verdict
        if not found.completed(self.name):
            verdict, words = "failed", describe_failure(found.new) or "does not reach the call"
        elif self.name not in found.inherited | {root.name for root in found.roots}:
            is_whole = not found.differences_in({self.name})
            what = "the numbers" if is_whole else "the call's inner steps the inputs"
            verdict, words = "restored", f"gives {what} of {self.old.release}"
        elif self.differs(self.new, pinned):
            verdict, words = "moved", f"changes the numbers, but not to those of {self.old.release}"
        else:
            verdict, words = "unmoved", "changes nothing"
        self.lab.note(pinned, f"{self.call.subject}({spell_parameters(parameters)})", words)
        return verdict
