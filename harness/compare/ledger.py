"""One entry for every key of either run. Nothing is safe that is not entered here as such."""

import functools
from collections import Counter

import numpy as np

from harness.compare import consequences, one_sided, tolerance
from harness.compare.entries import NOT_REACHED, SAME, Context, Entry, left_out
from harness.compare.pair import Rules, RunPair
from harness.compare.shifts import Shift
from harness.compare.values import Side, compare_value
from harness.probe import excuses, names
from harness.records import About, Call, Key, Run

OUTCOME = "(outcome)"  # the key of the run's status

_TINY = 1e-7


class Ledger(RunPair):
    def __init__(self, old: Run, new: Run, rules: Rules) -> None:
        super().__init__(old, new, rules)
        self.entries = {OUTCOME: self._outcome()}
        self.entries.update((name, self._entry(name)) for name in self.about)
        self.entries.update(self._calls_without_values())
        if not rules.minds_basis:
            self.entries.update(consequences.excuse_flips_and_renumbering(self, self.entries))
        if not rules.is_of_repeats:
            self.entries.update(consequences.settle_variables(self, self.entries))
        self.entries.update(consequences.excuse_what_had_no_effect(self, self.entries))

    @functools.cached_property
    def changes(self) -> dict[str, Entry]:
        """The values and calls that changed. The outcome is not among them."""
        return {name: e for name, e in self.entries.items() if e.is_change and name != OUTCOME}

    @property
    def moved(self) -> dict[str, Entry]:
        """The values in which some cells or tokens changed."""
        changes = self.changes.items()
        return {name: e for name, e in changes if e.shift and e.shift.cells is not None}

    @property
    def is_steady(self) -> bool:
        """Whether nothing differs but what is excused without a look at its cells."""
        return not any(e.is_change or e.shift or e.state == "unseen" for e in self.entries.values())

    def having(self, state: str) -> list[str]:
        return [name for name, entry in self.entries.items() if entry.state == state]

    def count_compared(self) -> dict[str, int]:
        compared = (name for name in self.old.about if name in self.new.about)
        channels = (
            self.key(name).channel
            for name in compared
            if self.about[name].role != "diagnostic" and not self.about[name].excuse
        )
        return dict(sorted(Counter[str](channels).items()))

    def count_excused(self) -> dict[str, int]:
        reasons = (entry.reason for entry in self.entries.values() if entry.state == "excused")
        return dict(sorted(Counter(reasons).items()))

    def _outcome(self) -> Entry:
        is_alike = (self.old.status == "ok") == (self.new.status == "ok")
        if is_alike and not (
            self.rules.compares_failures and _ending(self.old) != _ending(self.new)
        ):
            return SAME
        return Entry("unstable" if OUTCOME in self.rules.variations else "changed")

    def _entry(self, name: str) -> Entry:
        old, new = self.old.values, self.new.values
        is_shared = name in old and name in new
        if is_shared and old[name] == new[name]:
            return SAME
        key, about = self.key(name), self.about[name]
        if excuse := self._excuse(key, about, is_shared):
            return Entry("excused", excuse)
        varies = self.rules.variations.get(name)
        if varies and varies.cells is None:
            return left_out(varies)
        if not self.has_finished and (key.is_gathered or not is_shared):
            return NOT_REACHED
        if not is_shared:
            return one_sided.entry_of_value(self, key)
        if key.channel == "caught" and not key.part:
            return one_sided.entry_of_errors(str(old[name]), str(new[name]))
        if about.excuse == excuses.PIXELS:
            return Entry("changed", shift=Shift("changed"))
        sides = Side(old[name], about), Side(new[name], self.new.about[name])
        default = tolerance.default_tolerance(about, sides[1].about)
        allowed = tolerance.apply(default, tolerance.override_for(key, self.rules.overrides))
        return compare_value(*sides, allowed, self._context, varies)

    def _excuse(self, key: Key, about: About, is_shared: bool) -> str:
        """Return the excuse that holds however the value differs, or an empty string."""
        marks = {self._mark(run, key.name) for run in self.runs_with(key.name)}
        if "" not in marks:
            return min(marks)
        if about.role == "diagnostic":
            return excuses.BOOKKEEPING
        if tolerance.is_ignored(key, self.rules.overrides):
            return excuses.IGNORED
        parameter = key.last_part.rpartition("__")[2]
        if "best_params_/" in key.part and parameter in self.rules.fixed_parameters:
            return excuses.EDIT  # the same choice, in the spelling of the fix
        if names.SETTINGS in key.part and self._is_set_by_fix(key):
            return excuses.EDIT
        if not key.inner_calls:
            return ""
        # Inside a call, releases may do things in another order: only like is compared with like.
        outer = (calls.get(key.origin) for calls in (self.old_calls, self.new_calls))
        if not is_shared or (key.is_inner and any(call and call.raised for call in outer)):
            return excuses.INNER
        if key.is_inner and about.call and not self.is_fed_alike(about.call):
            return excuses.INNER
        return ""

    def _is_set_by_fix(self, key: Key) -> bool:
        rules = self.rules
        is_fixed = rules.across_edits and not rules.is_edited_by_user
        return is_fixed or key.last_part in rules.fixed_parameters

    def _calls_without_values(self) -> dict[str, Entry]:
        """A call that leaves no value behind, such as some fits, is a key by itself."""
        lone: list[Call] = [
            call
            for name, call in (self.old_calls | self.new_calls).items()
            if call.parent is None and (name in self.old_calls) != (name in self.new_calls)
        ]
        if not lone:
            return {}
        told = {self.key(name).origin for name, entry in self.entries.items() if entry.is_change}
        return {
            call.name: one_sided.entry_of_call(self, call)
            for call in lone
            if call.name not in told and call.name not in self.about
        }

    def _mark(self, run: Run, name: str) -> str:
        """Return the excuse that the probe gave the value, if that holds between these runs."""
        about = run.about[name]
        if about.excuse == excuses.FALLBACK:
            return ""  # that depends on all the other entries
        if about.excuse == excuses.PIXELS and not self._draws_alike:
            return about.excuse  # the figures' own values say whether that is within tolerance
        at_all = about.excuse == excuses.PIXELS  # a release that only mends restyles nothing
        moved = (self.surroundings.moved(name, run, at_all) for name in about.libraries)
        if about.libraries and not any(moved):
            return ""
        return about.excuse

    @functools.cached_property
    def _draws_alike(self) -> bool:
        drawn = (name for name in self.about if name.startswith(names.FIGURE))
        return all(self.old.values.get(name) == self.new.values.get(name) for name in drawn)

    @functools.cached_property
    def _context(self) -> Context:
        return Context(self.rules.folders, self.surroundings, self._noise())

    def _noise(self) -> set[tuple[float, float]]:
        """Return the tiny numbers that models and metrics gave, as they were and as they are."""
        pairs: set[tuple[float, float]] = set()
        for name, about in self.old.about.items():
            if about.type != "float64" or self.key(name).is_output:
                continue
            sides = self.old.values[name], self.new.values.get(name)
            if sides[0] == sides[1] or any(isinstance(side, dict) for side in sides):
                continue
            other = self.new.about.get(name)
            if other and (other.type, other.shape) == (about.type, about.shape):
                cells = np.array(sides, dtype=float).reshape(2, -1)
                pairs.update(map(tuple, cells[:, (np.abs(cells) <= _TINY).all(axis=0)].T.tolist()))
        return pairs


def _ending(run: Run) -> tuple[object, ...]:
    """Return what tells one failure from another. Its message does not: releases reword that."""
    return (run.error.type, run.error.place, run.error.call) if run.error else (run.status,)
