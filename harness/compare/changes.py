"""Compare two runs of one scenario, and put their ledger into words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from harness.compare import gaps, summaries, wording
from harness.compare.entries import EQUIVALENT, Entry, Variation
from harness.compare.ledger import OUTCOME, Ledger
from harness.compare.matching import matched_calls
from harness.compare.pair import Rules
from harness.compare.tolerance import Override
from harness.compare.variation import sizes_in, variations_in
from harness.probe import excuses
from harness.records import SEVERITIES, Call, Change, Comparison, Difference, Run, Severity, key_of

_PREDICTING = ("labels", "clusters", "predicted", "score")


class Comparer:
    """Compares the runs of one scenario, leaving out what is known to differ from itself."""

    def __init__(
        self, overrides: Mapping[str, Override] | None = None, array_folders: Sequence[Path] = ()
    ) -> None:
        self.rules = Rules(overrides or {}, array_folders)
        # The runs are held too, so that their ids stay theirs.
        self._ledgers: dict[tuple[int, int], tuple[Ledger, Run]] = {}

    @property
    def unstable(self) -> Mapping[str, Variation]:
        return self.rules.variations

    def with_rules(self, rules: Rules) -> "Comparer":
        comparer = Comparer()
        comparer.rules = rules
        return comparer

    def excusing(self, parameters: Iterable[str]) -> "Comparer":
        """Return a comparer for runs of which one passes these parameters as a fix."""
        fixed = self.rules.fixed_parameters.union(parameters)
        return self.with_rules(replace(self.rules, fixed_parameters=fixed))

    def across_edits(self) -> "Comparer":
        """Return a comparer for a program that the user has edited, and its original."""
        return self.with_rules(replace(self.rules, across_edits=True, is_edited_by_user=True))

    def across_fixes(self) -> "Comparer":
        """Return a comparer for a program that an experiment has edited, and its original."""
        return self.with_rules(replace(self.rules, across_edits=True))

    def ledger(self, old: Run, new: Run) -> Ledger:
        known = self._ledgers.get((id(old), id(new)))
        if known is None or known[0].rules is not self.rules:
            known = self._ledgers[id(old), id(new)] = Ledger(old, new, self.rules), new
        return known[0]

    def learn_unstable(self, first: Run, again: Run) -> bool:
        """Take in what differs between two runs of one stack. Returns whether anything did."""
        return self._learn(variations_in(self._of_one_stack(first, again)))

    def learn_sizes(self, first: Run, skewed: Run) -> None:
        """Take in what depends on an object's size. Call `learn_unstable` first."""
        self._learn(sizes_in(self._of_one_stack(first, skewed)))

    def _of_one_stack(self, first: Run, again: Run) -> Ledger:
        return Ledger(first, again, replace(self.rules, across_edits=False, is_of_repeats=True))

    def _learn(self, found: Mapping[str, Variation]) -> bool:
        if found:
            self.rules = replace(self.rules, variations={**self.unstable, **found})
        return bool(found)

    def differs(self, old: Run, new: Run) -> bool:
        """Whether there is a change that can be laid to a stack, an equivalent one included."""
        entries = self.ledger(old, new).entries.values()
        return any(entry.is_change or entry.reason in EQUIVALENT for entry in entries)

    def differences(self, old: Run, new: Run, with_unused_data: bool = False) -> list[Difference]:
        """Return the values that changed, the most harmful first."""
        ledger = self.ledger(old, new)
        shown = {*EQUIVALENT, excuses.UNUSED_DATA} if with_unused_data else EQUIVALENT.keys()
        differences, lone_origins = [], set()
        for name, entry in ledger.entries.items():
            if name == OUTCOME or not (entry.is_change or entry.reason in shown):
                continue
            if entry.state in ("only old", "only new"):  # a call or a file is missed only once
                if (ledger.key(name).origin, entry.state) in lone_origins:
                    continue
                lone_origins.add((ledger.key(name).origin, entry.state))
            differences.append(_difference(ledger, name, entry))
        return sorted(
            differences,
            key=lambda d: (SEVERITIES.index(d.severity), not wording.is_seen_by_user(d), -d.size),
        )

    def change(self, old: Run, new: Run) -> Change | None:
        """Return None if they agree, or if either says nothing about its stack."""
        if not (old.ran and new.ran):
            return None
        ledger, differences = self.ledger(old, new), self.differences(old, new)
        unstable = sorted(set(ledger.having("unstable")) - {OUTCOME})
        change = Change(old=old.release, new=new.release, severity="unstable", unstable=unstable)
        failure = wording.describe_failure(new if old.status == "ok" else old)
        if ledger.entries[OUTCOME].state == "unstable":
            change.summary = f"only on some runs of one release, it {failure}"
            return change
        if ledger.entries[OUTCOME].is_change and old.status == "ok":
            change.severity, change.size, change.summary = "broken", 1.0, failure
        elif ledger.entries[OUTCOME].is_change and new.status != "ok":
            change.severity = "broken"
            change.summary = f"fails in another way: {wording.describe_failure(new)}"
        elif ledger.entries[OUTCOME].is_change:
            change.severity, change.summary = "fixed", f"works; before, it {failure}"
        elif differences:
            change.severity = differences[0].severity
            change.size = max(d.size for d in differences if d.severity == change.severity)
            change.summary = summaries.of_change(ledger, differences)
            change.is_inside = summaries.is_inside(ledger, differences)
        elif unstable:
            more = f" and {len(unstable) - 1} more values" if len(unstable) > 1 else ""
            label = wording.label_of(ledger, unstable[0])
            change.summary = f"{label}{more}: not the same in two runs of one release"
        else:
            return None
        change.differences = differences
        change.callouts = list(dict.fromkeys(callouts(ledger)))
        return change

    def comparison(
        self, old: Run, new: Run, needs_results: bool = True, was_slow: bool = False
    ) -> Comparison:
        """Return the ledger's totals, from which the verdict follows.

        If the old run `was_slow`, a new one that runs out of time says nothing about its stack.
        """
        if old.status == "timeout" or (new.status == "timeout" and was_slow):
            late = old if old.status == "timeout" else new
            gap = f"has no result on {late.release}: it {wording.describe_failure(late)}"
            return Comparison(old=old.release, new=new.release, gaps=[gap])
        ledger, change = self.ledger(old, new), self.change(old, new)
        is_changed = any(entry.is_change for entry in ledger.entries.values())
        has_finished_once = "ok" in (old.status, new.status)
        words = ""
        if is_changed and (has_finished_once or self.rules.compares_failures):
            words = (change and change.summary) or "differs"
        return Comparison(
            old=old.release,
            new=new.release,
            change=words,
            compared=ledger.count_compared(),
            excused=ledger.count_excused(),
            gaps=gaps.gaps_in(ledger, needs_results),
        )


def _difference(ledger: Ledger, name: str, entry: Entry) -> Difference:
    shift, about = entry.shift, ledger.about.get(name)
    assert shift is not None
    summary = wording.of_value(ledger, name, shift)
    if about is None:  # a call without values
        call = (ledger.new_calls | ledger.old_calls)[name]
        return Difference(name, "fitted", "values", summary, shift.size, call.place)
    severity: Severity = "values"
    if entry.reason in EQUIVALENT:
        severity = "equivalent"
        summary = f"{wording.label_of(ledger, name)}: {EQUIVALENT[entry.reason]}"
    elif about.role in _PREDICTING and not ledger.key(name).is_inner:
        severity = "predictions"
    rows = shift.rows if about.role in ("labels", "clusters") else []
    size = float(f"{shift.size:.3g}")
    return Difference(
        name, about.role, severity, summary, size, about.place, shift.changed, shift.total, rows
    )


def callouts(ledger: Ledger) -> Iterator[str]:
    old, new = ledger.old, ledger.new
    moved = set()
    for name, entry in ledger.changes.items():
        call = ledger.old_calls.get(old.about[name].call or "") if name in old.about else None
        if call is None:
            continue
        moved.add(call.name)
        classes = entry.shift.classes if entry.shift else None
        if classes and classes[0] > classes[1] == 1 and not ledger.key(name).is_inner:
            yield f"{_model_name(call, old)} now predicts one class only"

    outer = {call.parent for run in (old, new) for call in run.calls if not call.converged}
    for before, after in matched_calls(old, new):
        failed = [run.release for run, call in ((old, before), (new, after)) if not call.converged]
        has_moved = before.name in moved or key_of(before.name).origin in moved
        if failed and has_moved and before.name not in outer:
            yield f"{after.subject} did not converge on {' or '.join(failed)}"


def _model_name(call: Call, run: Run) -> str:
    """A pipeline goes by its last step."""
    steps = [c for c in run.calls if c.parent == call.name and c.method == call.method]
    return _model_name(steps[-1], run) if call.subject == "Pipeline" and steps else call.subject
