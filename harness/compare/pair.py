"""Two runs side by side, and the rules under which they are compared."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.compare import tolerance
from harness.compare.entries import Variation
from harness.compare.inputs import inputs_agree
from harness.compare.matching import aligned
from harness.compare.surroundings import Surroundings
from harness.records import About, Key, Run, key_of


@dataclass(frozen=True)
class Rules:
    """All that a ledger depends on beside the two runs."""

    overrides: Mapping[str, tolerance.Override] = field(default_factory=dict)
    folders: Sequence[Path] = ()
    variations: Mapping[str, Variation] = field(default_factory=dict)
    fixed_parameters: frozenset[str] = frozenset()  # passed by one side only, as a fix
    across_edits: bool = False
    is_edited_by_user: bool = False  # otherwise an edit is a fix, which may set any parameter
    is_of_repeats: bool = False  # two runs of one stack, of which every difference is wanted
    compares_failures: bool = False  # failing is the expected result, and its way is compared
    minds_inputs: bool = False  # data sets and splits are results in themselves
    minds_basis: bool = False  # a flipped sign or a renumbered cluster is a change
    has_optional_calls: bool = False  # the code calls whichever methods a release has


class RunPair:
    """`new` is under the names that `old` uses."""

    def __init__(self, old: Run, new: Run, rules: Rules) -> None:
        self.old, self.new = old, aligned(old, new, rules.across_edits)
        self.rules = rules
        self.surroundings = Surroundings.of(old, new)
        self.about: dict[str, About] = self.new.about | old.about
        self.old_calls = {call.name: call for call in old.calls}
        self.new_calls = {call.name: call for call in self.new.calls}

    def key(self, name: str) -> Key:
        return key_of(name, self.about.get(name))

    def runs_with(self, name: str) -> list[Run]:
        return [run for run in (self.old, self.new) if name in run.about]

    def is_fed_alike(self, call: str) -> bool:
        """Whether both runs made the call with the same inputs, on a model fitted to the same."""
        old, new = self.old_calls.get(call), self.new_calls.get(call)
        if old is None or new is None:
            return False
        old_fit = self.old_calls.get(old.fitted_by or "", old)
        new_fit = self.new_calls.get(new.fitted_by or "", new)
        excused = self.rules.fixed_parameters
        return inputs_agree(old, new, excused) and inputs_agree(old_fit, new_fit, excused)

    @functools.cached_property
    def old_origins(self) -> set[str]:
        return {self.key(name).origin for name in self.old.about}

    @functools.cached_property
    def new_origins(self) -> set[str]:
        return {self.key(name).origin for name in self.new.about}

    @property
    def has_finished(self) -> bool:
        return self.old.status == self.new.status == "ok"
