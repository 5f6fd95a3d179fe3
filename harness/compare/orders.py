"""Whether two values hold the same items in another order, and which of them changed places."""

import re
from collections.abc import Sequence

# For each size of item, the places that differ. A size at which the items differ is left out.
Orders = dict[int, frozenset[int]]

# What parts the items, from the largest to the smallest: lines, entries and words.
_SEPARATORS = [re.compile(p) for p in (r"\n", r"[\n,;\[\](){}]", r"[\s,;\[\](){}]+")]


def of_texts(old: str, new: str) -> Orders:
    orders: Orders = {}
    for size, separator in enumerate(_SEPARATORS):
        before, after = ([item.strip() for item in separator.split(text)] for text in (old, new))
        orders |= of_items(before, after, size)
    return orders


def of_items(old: Sequence[str], new: Sequence[str], size: int = 0) -> Orders:
    if old == new or len(old) != len(new) or sorted(old) != sorted(new):
        return {}
    return {size: frozenset(at for at, item in enumerate(old) if item != new[at])}


def merged(first: Orders, second: Orders) -> Orders:
    if not (first and second):
        return first or second
    return {size: first[size] | second[size] for size in first.keys() & second.keys()}


def accounts_for(free: Orders, found: Orders) -> bool:
    """Whether only whole items changed places, and only those that were seen to be `free`."""
    size = min(free, default=-1)
    return size in found and found[size] <= free[size]
