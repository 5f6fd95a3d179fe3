"""Compare two texts. Every character counts, unless something shows why it differs."""

from itertools import zip_longest

from harness.compare import orders, shifts, tokens
from harness.compare.entries import SAME, Context, Entry, Variation, left_out
from harness.compare.shifts import Shift
from harness.compare.tolerance import Tolerance
from harness.probe import excuses

_OWN = Entry("excused", excuses.ENVIRONMENT)
_LAID_OUT = Entry("excused", excuses.LAYOUT)


def compare_texts(
    old: str,
    new: str,
    tolerance: Tolerance,
    context: Context,
    varies: Variation | None,
    layout_may_differ: bool,
) -> Entry:
    """The layout may differ if other versions of a library spelled out the two texts."""
    plain = context.surroundings.without_versions(old, new)
    before, after = map(tokens.undressed, plain)
    differing = list(tokens.differing(before, after, tolerance, context.noise))
    own = context.surroundings.pairs_in(old)
    unsteady = set(varies.cells.tolist()) if varies and varies.cells is not None else set()
    entry, moved = SAME if plain == (old, new) else _OWN, []
    for position, a, b in differing:
        if (a, b) in own:
            entry = entry if entry.state == "unstable" else _OWN
        elif varies and position in unsteady:
            entry = left_out(varies)
        else:
            moved.append((position, a, b))
    if not moved and _differ_in_layout(*plain, before, after):
        if not layout_may_differ:
            return Entry("changed", shift=Shift("changed in its layout", 1 / (len(before) + 1)))
        return _LAID_OUT if entry is SAME else entry
    if not moved:
        return entry
    shift = shifts.of_tokens(moved, max(len(before), len(after)))
    shift.is_in_readings = all(tokens.is_reading(a) and tokens.is_reading(b) for _, a, b in moved)
    shift.orders = orders.of_texts(*plain)
    if varies and orders.accounts_for(varies.orders, shift.orders):
        return left_out(varies)
    return Entry("changed", shift=shift)


def _differ_in_layout(old: str, new: str, before: list[str], after: list[str]) -> bool:
    """Whether the texts differ in more than their undressed tokens `before` and `after` do."""
    if before == after:
        return old != new
    # A number with more digits may take the room of blanks, so those cannot be compared here.
    whole = zip_longest(tokens.of(old), tokens.of(new))
    return sum(a != b for a, b in whole) > sum(a != b for a, b in zip_longest(before, after))
