"""Compare two runs of one scenario."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.compare import readings, tolerance, wording
from harness.compare.inputs import inputs_agree
from harness.compare.shifts import Unstable, find_shifts, is_inner, matched_calls
from harness.compare.values import Shift
from harness.records import SEVERITIES, Change, Difference, Run, Severity

OUTCOME = "(outcome)"  # stands for the run's status among the unstable values


@dataclass
class Comparer:
    """Compares the runs of one scenario, leaving out what is known to differ from itself."""

    overrides: Mapping[str, tolerance.Override] = field(default_factory=dict)
    array_folders: Sequence[Path] = ()
    unstable: Unstable = field(default_factory=dict)
    excused: frozenset[str] = frozenset()  # parameters that one side passes only as a fix
    _known: dict[object, tuple[dict[str, Shift], object]] = field(default_factory=dict)

    def excusing(self, parameters: Iterable[str]) -> "Comparer":
        return replace(self, excused=self.excused.union(parameters))

    def change(self, old: Run, new: Run) -> Change | None:
        """None if they agree, or if either says nothing about its release."""
        if not (old.ran and new.ran):
            return None
        differences = self.differences(old, new)
        unstable = (
            sorted(self._shifts(old, new, {}).keys() & self.unstable) if self.unstable else []
        )
        change = Change(old=old.release, new=new.release, severity="unstable", unstable=unstable)
        if (old.status == "ok") != (new.status == "ok"):
            failure = wording.describe_failure(new if old.status == "ok" else old)
            if OUTCOME in self.unstable:
                change.summary = f"only on some runs of one release, it {failure}"
                return change
            change.severity, change.size = ("broken", 1.0) if old.status == "ok" else ("fixed", 0.0)
            change.summary = failure if old.status == "ok" else f"works; before, it {failure}"
        elif differences:
            change.severity, change.size = differences[0].severity, _size(differences)
            change.summary = wording.of_differences(differences)
        elif unstable:
            label = wording.label_of(unstable[0], (new.about | old.about)[unstable[0]], old)
            more = f" and {len(unstable) - 1} more values" if len(unstable) > 1 else ""
            change.summary = f"{label}{more}: not the same in two runs of one release"
        else:
            return None
        change.differences = differences
        change.callouts = list(dict.fromkeys(readings.callouts(self._shifts(old, new), old, new)))
        return change

    def differs(self, old: Run, new: Run) -> bool:
        """Whether there is a change that can be laid to a release."""
        if (old.status == "ok") != (new.status == "ok") and OUTCOME not in self.unstable:
            return True
        shifts = self._shifts(old, new)
        return bool(shifts) and not readings.is_unused_data(shifts, old)

    def differences(self, old: Run, new: Run, with_unused_data: bool = False) -> list[Difference]:
        """The most harmful first."""
        shifts = self._shifts(old, new)
        if not with_unused_data and readings.is_unused_data(shifts, old):
            return []
        abouts = new.about | old.about
        harmless = readings.harmless_readings(shifts, abouts)
        differences = []
        for name, shift in shifts.items():
            about = abouts[name]
            summary = wording.of_value(name, about, shift, old)
            severity: Severity = "values"
            if reading := readings.reading_of(about, shift, harmless):
                severity = "equivalent"
                summary = f"{wording.label_of(name, about, old)}: {reading}"
            elif about.role in readings.PREDICTING and not is_inner(name):
                severity = "predictions"
            differences.append(
                Difference(
                    name,
                    about.role,
                    severity,
                    summary,
                    float(f"{shift.size:.3g}"),
                    about.place,
                    shift.changed,
                    shift.total,
                    shift.rows if about.role in ("labels", "clusters") else [],
                )
            )
        return sorted(
            differences, key=lambda d: (SEVERITIES.index(d.severity), is_inner(d.name), -d.size)
        )

    def learn_unstable(self, first: Run, again: Run) -> bool:
        """Take in what differs between two runs of one release. Returns whether anything did."""
        found = {name: shift.tokens for name, shift in self._shifts(first, again).items()}
        # Random inputs can give the same few outputs twice by luck, so follow them downstream.
        fed = {a.name for a, b in matched_calls(first, again) if not inputs_agree(a, b)}
        abouts = again.about | first.about
        moved = {abouts[name].call for name in found}
        for call in first.calls:
            if call.fitted_by and (call.fitted_by in fed or call.fitted_by in moved):
                fed.add(call.name)
        found |= {
            name: frozenset()
            for name, about in first.about.items()
            if about.call in fed and name not in self.unstable and about.role != "diagnostic"
        }
        if first.status != again.status:
            found[OUTCOME] = frozenset()
        if found:
            more = {n: tokens | self.unstable.get(n, frozenset()) for n, tokens in found.items()}
            self.unstable = {**self.unstable, **more}
        return bool(found)

    def _shifts(self, old: Run, new: Run, unstable: Unstable | None = None) -> dict[str, Shift]:
        unstable = self.unstable if unstable is None else unstable
        key = (id(old), id(new), id(unstable), self.excused)
        if key not in self._known:
            found = find_shifts(
                old, new, self.overrides, self.array_folders, unstable, self.excused
            )
            self._known[key] = (found, (old, new, unstable))  # held, so that their ids stay theirs
        return self._known[key][0]


def _size(differences: Sequence[Difference]) -> float:
    return max(found.size for found in differences if found.severity == differences[0].severity)
