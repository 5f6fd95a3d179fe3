"""Which of two runs' values are compared, and which of those moved."""

import functools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from harness.compare import tolerance
from harness.compare.inputs import inputs_agree
from harness.compare.values import Shift, Side, shift_between
from harness.probe.capture import WRITTEN
from harness.records import Call, Run

# For a text, the positions of its unstable words; empty where the whole value is unstable.
Unstable = Mapping[str, frozenset[int]]


def find_shifts(
    old: Run,
    new: Run,
    overrides: Mapping[str, tolerance.Override],
    folders: Sequence[Path],
    unstable: Unstable,
    excused: Collection[str],
) -> dict[str, Shift]:
    versions = {(old.packages.get(name, ""), new.packages[name]) for name in new.packages}
    versions.add((old.python, new.python))
    olds, news = ({call.name: call for call in run.calls} for run in (old, new))
    raised = {call.name for call in (*old.calls, *new.calls) if call.raised}

    @functools.cache
    def is_fed_alike(name: str) -> bool:
        before, after = olds.get(name), news.get(name)
        if before is None or after is None:
            return False
        fits = olds.get(before.fitted_by or "", before), news.get(after.fitted_by or "", after)
        return inputs_agree(before, after, excused) and inputs_agree(*fits, excused)

    shifts = {}
    for name, about in old.about.items():
        if name not in new.values or old.values[name] == new.values[name]:
            continue
        if about.role == "diagnostic" or unstable.get(name) == frozenset():
            continue
        # Inside a call, releases may do things in another order: compare like with like.
        if is_inner(name) and about.call and not is_fed_alike(about.call):
            continue
        if is_inner(name) and name.partition(">")[0] in raised:
            continue  # work towards a result that nobody got
        if "/best_params_/" in name and re.split("/|__", name)[-1] in excused:
            continue  # the same choice, in the spelling of the fix
        if tolerance.is_ignored(name, overrides):
            continue
        override = tolerance.override_for(name, overrides)
        sides = Side(old.values[name], about), Side(new.values[name], new.about[name])
        allowed = tolerance.apply(tolerance.default_tolerance(about, sides[1].about), override)
        if shift := shift_between(*sides, allowed, folders, versions, unstable.get(name, ())):
            shifts[name] = shift
    if old.status == new.status == "ok":
        for name, words in [*sorted(_one_sided(old, new)), *_lost_to_caught_error(old, new)]:
            if name not in unstable and not tolerance.is_ignored(name, overrides):
                shifts[name] = Shift(words, 0.5)
    return shifts


def matched_calls(old: Run, new: Run) -> Iterator[tuple[Call, Call]]:
    news = {call.name: call for call in new.calls}
    return ((call, news[call.name]) for call in old.calls if call.name in news)


def is_inner(name: str) -> bool:
    """Whether the user's code never saw it. The predictions behind a score count as seen."""
    parents = name.split(">")[:-1]
    return bool(parents) and "@" in parents[0] and not (len(parents) == 1 and ".score@" in name)


def _one_sided(old: Run, new: Run) -> Iterator[tuple[str, str]]:
    """What only one run printed or recorded. Added attributes and keys are not results."""

    def users(run: Run) -> dict[str, set[str]]:
        groups: dict[str, set[str]] = {}
        for name, about in run.about.items():
            if name.endswith(("/index", "/columns")):
                continue  # a table's labels: an array in its place has none
            if name.startswith(WRITTEN):
                continue  # a column that was added, or a file with a random name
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
        # Parts that are numbered are a list's items, of which none comes or goes by chance.
        resized = any(re.fullmatch(r"(/\d+){2,}", name[len(group) :]) for name in gone + added)
        if gone and (added or resized or group not in news):
            yield gone[0], "is different" if added else "is no longer there"
        elif added and (resized or group not in olds):
            yield added[0], "is new"


def caught_on_one_side(old: Run, new: Run) -> Call | None:
    """The first of the user's calls that raised on one release only."""
    raised = [{c.name: c for c in run.calls if c.raised and not c.parent} for run in (old, new)]
    lone = (
        call
        for own, other in (raised, raised[::-1])
        for name, call in own.items()
        if name not in other
    )
    return next(lone, None)


def _lost_to_caught_error(old: Run, new: Run) -> Iterator[tuple[str, str]]:
    """Calls come and go with version checks too, so a missing one counts only after an error."""
    if caught_on_one_side(old, new) is None:
        return
    for run, other, words in ((old, new, "is no longer there"), (new, old, "is new")):
        done = {call.name for call in other.calls if not call.raised}
        lost = {call.name for call in run.calls if not call.parent} - done
        # A fallback that does the same job from another line stands in for it.
        spare = Counter((c.subject, c.method) for c in other.calls if not c.parent and not c.raised)
        spare.subtract((c.subject, c.method) for c in run.calls if not c.parent and not c.raised)
        lost &= {c.name for c in run.calls if spare[c.subject, c.method] < 0}
        firsts = {a.call: name for name, a in reversed(run.about.items()) if a.call in lost}
        yield from ((name, words) for name in reversed(firsts.values()))
