"""Compare two runs of one scenario."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.compare import tolerance, wording
from harness.compare.inputs import inputs_agree
from harness.compare.values import Shift, Side, shift_between
from harness.records import SEVERITIES, About, Call, Change, Difference, Run, Severity

OUTCOME = "(outcome)"  # stands for the run's status among the unstable values
_PREDICTING = ("labels", "clusters", "predicted", "score")
_CLUSTER_STATE = ("/cluster_centers_", "/means_")


@dataclass
class Comparer:
    """Compares the runs of one scenario, leaving out what is known to differ from itself."""

    overrides: Mapping[str, tolerance.Override] = field(default_factory=dict)
    array_folders: Sequence[Path] = ()
    # For a text, only the positions of its unstable words; empty where the whole value is.
    unstable: dict[str, frozenset[int]] = field(default_factory=dict)
    excused: frozenset[str] = frozenset()  # parameters that one side passes only as a fix

    def excusing(self, parameters: Iterable[str]) -> "Comparer":
        return replace(self, excused=self.excused.union(parameters))

    def change(self, old: Run, new: Run) -> Change | None:
        """None if they agree, or if either says nothing about its release."""
        if not (old.ran and new.ran):
            return None
        differences = self.differences(old, new)
        unstable = sorted(self._shifts(old, new, with_unstable=True).keys() & self.unstable)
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
        change.callouts = list(dict.fromkeys(self._callouts(old, new, differences)))
        return change

    def differs(self, old: Run, new: Run) -> bool:
        """Whether there is a change that can be laid to a release."""
        if (old.status == "ok") != (new.status == "ok") and OUTCOME not in self.unstable:
            return True
        shifts = self._shifts(old, new)
        return bool(shifts) and not _is_unused_data(shifts, old)

    def differences(self, old: Run, new: Run, with_unused_data: bool = False) -> list[Difference]:
        """The most harmful first."""
        shifts = self._shifts(old, new)
        if not with_unused_data and _is_unused_data(shifts, old):
            return []
        abouts = new.about | old.about
        harmless = _harmless_readings(shifts, abouts)
        differences = []
        for name, shift in shifts.items():
            about = abouts[name]
            summary = wording.of_value(name, about, shift, old)
            severity: Severity = "values"
            if reading := _reading(about, shift, harmless):
                severity = "equivalent"
                summary = f"{wording.label_of(name, about, old)}: {reading}"
            elif about.role in _PREDICTING and not _is_inner(name):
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
            differences, key=lambda d: (SEVERITIES.index(d.severity), _is_inner(d.name), -d.size)
        )

    def learn_unstable(self, first: Run, again: Run) -> bool:
        """Take in what differs between two runs of one release. Returns whether anything did."""
        found = {name: shift.tokens for name, shift in self._shifts(first, again).items()}
        # Random inputs can give the same few outputs twice by luck, so follow them downstream.
        fed = {a.name for a, b in _matched(first, again) if not inputs_agree(a, b)}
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
        self.unstable = self.unstable | {
            name: tokens | self.unstable.get(name, frozenset()) for name, tokens in found.items()
        }
        return bool(found)

    def _shifts(self, old: Run, new: Run, with_unstable: bool = False) -> dict[str, Shift]:
        unstable = {} if with_unstable else self.unstable
        if with_unstable and not self.unstable:
            return {}
        versions = {(old.packages.get(name, ""), new.packages[name]) for name in new.packages}
        versions.add((old.python, new.python))
        fed_alike = {
            a.name for a, b in _matched(old, new) if a.parent and inputs_agree(a, b, self.excused)
        }
        shifts = {}
        for name, about in old.about.items():
            if about.role == "diagnostic" or unstable.get(name) == frozenset():
                continue
            if name not in new.values or old.values[name] == new.values[name]:
                continue
            # Inside a call, releases may do things in another order: compare like with like.
            if _is_inner(name) and about.call not in fed_alike:
                continue
            override = tolerance.override_for(name, self.overrides)
            if override is not None and override.ignore:
                continue
            sides = Side(old.values[name], about), Side(new.values[name], new.about[name])
            allowed = tolerance.apply(tolerance.default_tolerance(about, sides[1].about), override)
            skipped = unstable.get(name, ())
            if shift := shift_between(*sides, allowed, self.array_folders, versions, skipped):
                shifts[name] = shift
        if old.status == new.status == "ok":
            for name, words in _one_sided(old, new):
                override = tolerance.override_for(name, self.overrides)
                if name not in unstable and not (override and override.ignore):
                    shifts[name] = Shift(words, 0.5)
        return shifts

    def _callouts(self, old: Run, new: Run, differences: Sequence[Difference]) -> Iterator[str]:
        calls = {call.name: call for call in old.calls}
        shifts = self._shifts(old, new) if differences else {}
        for name, shift in shifts.items():
            call = calls.get(old.about[name].call or "") if shift.classes else None
            if call and shift.classes and shift.classes[0] > shift.classes[1] == 1:
                yield f"{_model_name(call, old)} now predicts one class only"
        moved = {old.about[name].call for name in shifts if name in old.about}
        for before, after in _matched(old, new):
            is_innermost = not any(c.parent == after.name and not c.converged for c in new.calls)
            failed = [r.release for r, c in ((old, before), (new, after)) if not c.converged]
            if failed and before.name in moved and is_innermost:
                yield f"{after.subject} did not converge on {' or '.join(failed)}"


def _matched(old: Run, new: Run) -> Iterator[tuple[Call, Call]]:
    news = {call.name: call for call in new.calls}
    return ((call, news[call.name]) for call in old.calls if call.name in news)


def _is_unused_data(shifts: Mapping[str, Shift], run: Run) -> bool:
    """Whether a data set changed only where none of the scenario's results depend on it."""
    only_data = all(name in run.about and run.about[name].role == "data" for name in shifts)
    return only_data and any(about.role != "data" for about in run.about.values())


def _is_inner(name: str) -> bool:
    """Whether the user's code never saw it. The predictions behind a score count as seen."""
    parents = name.split(">")[:-1]
    return bool(parents) and "@" in parents[0] and not (len(parents) == 1 and ".score@" in name)


def _model_name(call: Call, run: Run) -> str:
    """A pipeline goes by its last step."""
    steps = [c for c in run.calls if c.parent == call.name and c.method == call.method]
    return _model_name(steps[-1], run) if call.subject == "Pipeline" and steps else call.subject


def _one_sided(old: Run, new: Run) -> Iterator[tuple[str, str]]:
    """What only one run printed or recorded. Added attributes and keys are not results."""

    def users(run: Run) -> dict[str, set[str]]:
        groups: dict[str, set[str]] = {}
        for name, about in run.about.items():
            if about.role == "recorded":
                groups[name] = {name}
            elif about.role == "printed":
                head, at, rest = name.partition("@")
                file, colon, line = rest.rpartition(":") if ".py:" in rest else ("", "", rest)
                statement = head + at + file + colon + line.partition("/")[0]
                groups.setdefault(statement, set()).add(name)
        return groups

    olds, news = users(old), users(new)
    for group in olds.keys() | news.keys():
        gone = sorted(olds.get(group, set()) - news.get(group, set()))
        added = sorted(news.get(group, set()) - olds.get(group, set()))
        if gone and (added or group not in news):
            yield gone[0], "is different" if added else "is no longer there"
        elif added and group not in olds:
            yield added[0], "is new"


def _harmless_readings(shifts: Mapping[str, Shift], abouts: Mapping[str, About]) -> set[str]:
    """A flip or a renumbering is believed only where a model's own result shows one."""
    readings = set()
    for name, shift in shifts.items():
        about = abouts[name]
        is_basis = about.role == "fitted" and not name.endswith(("/coef_", "/dual_coef_"))
        is_table = len(about.shape) == 2 and (about.role == "transformed" or is_basis)
        if "flip" in shift.could_be and is_table:
            readings.add("flip")
        is_clustering = about.role == "clusters" or name.endswith(_CLUSTER_STATE)
        if "renumbering" in shift.could_be and is_clustering:
            readings.add("renumbering")
    return readings


def _reading(about: About, shift: Shift, harmless: set[str]) -> str:
    if "flip" in shift.could_be & harmless and about.role not in _PREDICTING:
        return "signs flipped, nothing else"
    if "renumbering" in shift.could_be & harmless and about.role != "labels":
        return "clusters renumbered, nothing else"
    return ""


def _size(differences: Sequence[Difference]) -> float:
    return max(found.size for found in differences if found.severity == differences[0].severity)
