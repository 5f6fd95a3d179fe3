"""Searches that take few trials. A trial answers None if it could not be carried out."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TypeVar

Item = TypeVar("Item")

_MOST_FOR_PAIRS = 6  # among more items than this, pairs are too many to try
_MOST_SKIPPED = 5  # versions in a row that may fail to run before a search gives up


def smallest_set(
    items: Sequence[Item], suffices: Callable[[list[Item]], bool | None]
) -> list[Item]:
    """Return items that suffice and of which none can go, given that all of them suffice.

    One item among n takes log2(n) trials, and one more to confirm it.
    """
    found: list[Item] = []
    rest = list(items)
    while rest:
        low, high = 0, len(rest)
        while high - low > 1:
            middle = (low + high) // 2
            if suffices(rest[:middle] + found):
                high = middle
            else:
                low = middle
        found, rest = [rest[low], *found], rest[:low]
        if rest and suffices(found):
            break
    return _without_spare(found, suffices)


def _without_spare(items: list[Item], suffices: Callable[[list[Item]], bool | None]) -> list[Item]:
    """Leave out single items, and then pairs: two may need each other, and not be needed."""
    for size in (1, 2) if len(items) <= _MOST_FOR_PAIRS else (1,):
        for spare in combinations(items, size):
            rest = [item for item in items if item not in spare]
            if rest and suffices(rest):
                return _without_spare(rest, suffices)
    return items


def boundary(steps: Sequence[Item], is_good: Callable[[Item], bool | None]) -> tuple[Item, Item]:
    """Return a good step and the next one that is bad. The first is good, and the last is bad."""
    low, high = 0, len(steps) - 1
    skipped: set[int] = set()
    while True:
        middle = (low + high) / 2
        untried = [index for index in range(low + 1, high) if index not in skipped]
        if not untried or high - low - 1 - len(untried) >= _MOST_SKIPPED:
            return steps[low], steps[high]
        # What fails to run lies in stretches, so go well away from it.
        avoided = [index for index in skipped if low < index < high]
        if avoided:
            marks = [low, high, *avoided]
            index = max(untried, key=lambda each: min(abs(each - mark) for mark in marks))
        else:
            index = int(middle)
        answer = is_good(steps[index])
        if answer is None:
            skipped.add(index)
        elif answer:
            low = index
        else:
            high = index
