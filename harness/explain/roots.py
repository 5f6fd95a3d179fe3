"""Find the calls where two runs part: the same inputs went in, and other outputs came out."""

from collections import defaultdict
from collections.abc import Iterable

from harness.compare import Comparer, inputs_agree
from harness.records import Call, Difference, Run

_OPAQUE = "unknown"  # the probe's digest of an input that it could not look into


class Divergence:
    def __init__(self, old: Run, new: Run, comparer: Comparer) -> None:
        self.old = old
        self.new = new
        self._excused = comparer.excused
        self.differences = comparer.differences(old, new, with_unused_data=True)
        self.olds = {call.name: call for call in old.calls}
        self.news = {call.name: call for call in new.calls}
        self._children: dict[str | None, list[Call]] = defaultdict(list)
        for call in old.calls:
            self._children[call.parent].append(call)
        self._moved = {self.call_of(found) for found in self.differences}
        self.inherited: set[str] = set()  # calls that were fed a difference
        self._tainted: set[str] = set()  # those, and calls whose own outputs differ
        self.roots = [root for call in self._children[None] for root in self._visit(call)]

    def call_of(self, difference: Difference) -> str | None:
        about = self.old.about.get(difference.name)
        return about.call if about else None

    def children(self, name: str) -> list[Call]:
        return self._children[name]

    def family(self, names: Iterable[str]) -> set[str]:
        """These calls, those inside them, and later calls on the models that they fitted."""
        family = set(names)
        for call in self.old.calls:
            if call.parent in family or call.fitted_by in family:
                family.add(call.name)
        return family

    def differences_in(self, calls: set[str]) -> list[Difference]:
        return [found for found in self.differences if self.call_of(found) in calls]

    def completed(self, name: str) -> bool:
        return all(name in calls and not calls[name].raised for calls in (self.olds, self.news))

    def _visit(self, call: Call) -> list[Call]:
        if not self.completed(call.name):
            return []
        if not self._is_fed_alike(call, self.news[call.name]):
            self.inherited.add(call.name)
            self._tainted.add(call.name)
            return []
        # What differs around a call that differs inside is a consequence.
        roots = [root for child in self._children[call.name] for root in self._visit(child)]
        if not roots and call.name in self._moved:
            roots = [call]
        if roots:
            self._tainted.add(call.name)
        return roots

    def _is_fed_alike(self, old: Call, new: Call) -> bool:
        digests = [found.digest for found in old.inputs.values()]
        fits = [digest[4:] for digest in digests if digest.startswith("fit:")]
        fits += [old.fitted_by] if old.fitted_by else []
        if any(fit in self._tainted for fit in fits):
            return False
        # An input that could not be looked into may hold any difference that came before.
        is_blind = _OPAQUE in digests or any(fit not in self.olds for fit in fits)
        return not (is_blind and self._tainted) and inputs_agree(old, new, self._excused)
