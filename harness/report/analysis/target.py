"""What is true on the last release, for someone who goes there from the first."""

from dataclasses import dataclass, field
from typing import NamedTuple

from harness.records import Change, Comparison, Document, Run
from harness.records.changes import SLIGHT
from harness.report.analysis.history import History, trouble
from harness.report.analysis.patch import OnePatch, one_patch
from harness.report.analysis.standing import values_agree
from harness.report.analysis.states import LEGEND, State, harm, state_of
from harness.text import abridged, listing
from harness.verdict.wording import what_is_patched


@dataclass
class Result:
    """One scenario on the last release, or several of which there is the same to say."""

    history: History
    state: State
    words: str
    shifts: list[tuple[str, str, str]]  # the headline values that moved: caption, before, after
    is_accepted: bool = False
    others: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return " ".join(LEGEND[self.state][:2]) + (", accepted" if self.is_accepted else "")

    @property
    def names(self) -> list[str]:
        return [self.history.scenario.name, *self.others]


class VersionMove(NamedTuple):
    package: str
    old: str  # empty where that side does not have it
    new: str


@dataclass
class TargetSummary:
    old: str
    new: str
    results: list[Result]  # the most harmful first, without those that are the same
    same: list[str]  # the names of those
    patch: OnePatch
    patched_with: str  # what the results are those of the code with, such as "the patch"
    moves: list[VersionMove]
    unmoved: list[str]  # the packages that both sides have in one version

    @property
    def heading(self) -> str:
        new, _, mark = self.new.partition("+")
        if mark and f"scikit-learn {new}" in self.unmoved:
            return f"On the target, with scikit-learn {new} on both"
        patched = f" with {self.patched_with}" if self.patched_with else ""
        return f"On {self.new}{patched}, coming from {self.old}"

    @property
    def has_news(self) -> bool:
        """Whether it says more than that everything is the same."""
        return bool(self.results or self.patch.files or self.patch.notes)


def target_of(document: Document, histories: list[History]) -> TargetSummary | None:
    """Return None where the document is not about going from one release to another."""
    if len(document.releases) < 2 or document.command in ("atlas", "model") or document.shard:
        return None
    old, new = document.releases[0], document.releases[-1]
    assert document.verdict is not None
    every = [
        _result(history, old, new) for history in histories if not history.scenario.is_left_out
    ]
    for result in every:
        result.is_accepted = document.verdict.outcomes.get(result.names[0]) == "accepted"
    same = [result.names[0] for result in every if result.state == "same"]
    results = [result for result in every if result.state != "same"]
    results.sort(key=lambda result: (result.is_accepted, harm(result.state)))
    is_port = document.command == "upgrade"
    wanted = every if is_port else [result for result in results if not result.is_accepted]
    patch = one_patch([result.history.scenario for result in wanted], new, document.command)
    patched_with = what_is_patched(document.scenarios) if is_port else ""
    moves, unmoved = _packages(histories, old, new)
    return TargetSummary(old, new, _gathered(results), same, patch, patched_with, moves, unmoved)


def _gathered(results: list[Result]) -> list[Result]:
    firsts: dict[object, Result] = {}
    for result in results:
        first = firsts.setdefault((result.label, result.words, *result.shifts), result)
        if first is not result:
            first.others += result.names
    return list(firsts.values())


def _result(history: History, old: str, new: str) -> Result:
    start, end = history.first_finished, history.runs.get(new)
    if end is None or not end.ran:
        return Result(history, "absent", trouble(end) if end else "", [])
    if end.status != "ok":
        before = "It finishes on no release that was run. " if start is None else ""
        if steps := [c.new for c in _lasting(history, new) if not c.is_slight]:
            before = f"Results change at {listing(steps)}, and then it fails. "
        return Result(history, "broken", before + trouble(end), [])
    assert start is not None
    if start is end:
        has_failed = any(run.ran and run is not end for run in history.runs.values())
        words = "It runs, and has no earlier results to be compared with."
        return Result(history, "fixed" if has_failed else "uncompared", words, [])
    state, words = _against(history, start, end)
    if start.release != old:
        words = f"It has no results on {old}. Against {start.release}: {words or 'the same'}"
        state = "uncompared" if state == "same" else state
    return Result(history, state, words, history.shifts(start, end))


def _against(history: History, start: Run, end: Run) -> tuple[State, str]:
    """Read the comparison of the two, or else those of the steps between them."""
    scenario = history.scenario
    comparisons = _steps(history, start.release, end.release)
    direct = len(comparisons) == 1
    changed = [found for found in comparisons if found.change]
    gaps = [*scenario.gaps, *(gap for found in comparisons for gap in found.gaps)]
    if not changed:
        if gaps or not comparisons:
            return "uncompared", abridged(f"It {gaps[0]}") if gaps else "It runs."
        return "same", ""
    lasting = _lasting(history, end.release)
    if not (lasting or direct):
        return "uncompared", "What changed on the way is over. Compare the two directly with -r."
    words = changed[0].change if direct else _told_by_steps(lasting)
    if all(found.accepted is not None for found in changed):
        words += f" ({changed[0].accepted})" if changed[0].accepted else ""
    # Slight steps can add up to a change that is not.
    is_slight = {state_of(c) for c in lasting} == {"slight"} and sum(
        c.size for c in lasting
    ) < SLIGHT
    return "slight" if is_slight else "changed", abridged(words)


def _told_by_steps(changes: list[Change]) -> str:
    if len(changes) == 1:
        return changes[0].summary
    steps = [f"{c.new} (slightly)" if c.is_slight else c.new for c in changes]
    return f"results change at {listing(steps, 6)}"


def _steps(history: History, old: str, new: str) -> list[Comparison]:
    """Return the comparisons of finished runs that lead from `old` to `new`, if they do."""
    if direct := comparison_of(history, old, new):
        return [direct]
    finished = {release for release, run in history.runs.items() if run.status == "ok"}
    onward = {c.old: c for c in history.scenario.comparisons if c.new in finished}
    steps = []
    while old != new and old in onward:
        steps.append(onward.pop(old))
        old = steps[-1].new
    return steps if old == new else []


def _lasting(history: History, last: str) -> list[Change]:
    """Return the changes of results that the code as it is still has on `last`."""
    return [
        change
        for change in history.scenario.changes
        if change.severity in ("predictions", "values") and not change.behind_fix
        if not is_passing(history, change, last)
    ]


def _packages(histories: list[History], old: str, new: str) -> tuple[list[VersionMove], list[str]]:
    moves: dict[VersionMove, None] = {}
    for history in histories:
        runs = [run for side in (old, new) if (run := history.runs.get(side)) and run.python]
        if len(runs) == 2:
            before, after = ({"Python": run.python, **run.packages} for run in runs)
            for package in before | after:
                moves[VersionMove(package, before.get(package, ""), after.get(package, ""))] = None
    unmoved = [f"{move.package} {move.old}" for move in moves if move.old == move.new]
    return [move for move in moves if move.old != move.new], unmoved


def is_passing(history: History, change: Change, last: str) -> bool:
    """Return whether the stored results show it to be over. In doubt, it lasts."""
    if change.severity in ("broken", "fixed"):
        return _has_counterpart(history, change)
    start, end = history.first_finished, history.runs.get(last)
    if change.severity == "unstable" or start is None or end is None or end.status != "ok":
        return False
    direct = comparison_of(history, start.release, last)
    if direct and not direct.change and not direct.gaps:
        return change.severity != "equivalent"  # which a comparison does not count
    return not change.behind_fix and _is_undone(history, change, start, end)


def comparison_of(history: History, old: str, new: str) -> Comparison | None:
    return next((c for c in history.scenario.comparisons if (c.old, c.new) == (old, new)), None)


def _has_counterpart(history: History, change: Change) -> bool:
    """Return whether a break is mended later, or a mend ends an earlier break."""
    chain = [each for each in history.scenario.changes if each.behind_fix == change.behind_fix]
    at = next(index for index, each in enumerate(chain) if each is change)
    if change.severity == "broken":
        return any(each.severity == "fixed" for each in chain[at:])
    return any(each.severity == "broken" for each in chain[:at])


def _is_undone(history: History, change: Change, start: Run, end: Run) -> bool:
    old, new = history.runs.get(change.old), history.runs.get(change.new)
    if old is None or new is None or not change.differences:
        return False
    # The default tolerance cannot judge a change that only the user's stricter one sees.
    return all(
        values_agree(each.name, start, end) and not values_agree(each.name, old, new)
        for each in change.differences
    )
