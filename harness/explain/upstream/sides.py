"""One diverging call, on the two sides of a change."""

from dataclasses import dataclass
from functools import cached_property

from harness.explain.lab import Lab, Setup
from harness.records import Call, key_of


@dataclass(frozen=True)
class DivergingCall:
    lab: Lab
    old: Setup
    new: Setup
    name: str  # of the call
    attribute: str = ""  # one that the script shows, but that is not compared as part of the fit

    @cached_property
    def steps(self) -> list[Call]:
        """The fit that the call depends on, if there is one, and then the call."""
        return self.steps_on(self.old)

    @property
    def call(self) -> Call:
        return self.steps[-1]

    def steps_on(self, setup: Setup) -> list[Call]:
        calls = {call.name: call for call in self.lab.run(setup).calls}
        call = calls.get(self.name)
        if call is None or call.raised:
            return []
        return [calls[call.fitted_by], call] if call.fitted_by in calls else [call]

    def changed_parts(self, first: Setup, second: Setup) -> list[str] | None:
        """Return those of the call's own values; None if a setup does not complete the call."""
        if not (self.steps_on(first) and self.steps_on(second)):
            return None
        before, after = self.lab.run(first), self.lab.run(second)
        if self.attribute:
            name = f"{self.name}/{self.attribute}"
            return [self.attribute] if before.values.get(name) != after.values.get(name) else []
        comparer = self.lab.comparer_for(first, second)
        return [
            key_of(found.name).part
            for found in comparer.differences(before, after, with_unused_data=True)
            if found.name in before.about and before.about[found.name].call == self.name
        ]

    def differs(self, first: Setup, second: Setup) -> bool | None:
        parts = self.changed_parts(first, second)
        return None if parts is None else bool(parts)
