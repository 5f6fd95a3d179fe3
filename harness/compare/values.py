"""Compare one value across two runs."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.compare import arrays, orders, shifts, tiny, tokens
from harness.compare.arrays import Array
from harness.compare.entries import SAME, Context, Entry, Variation, left_out
from harness.compare.shifts import Shift
from harness.compare.surroundings import Surroundings
from harness.compare.texts import compare_texts
from harness.compare.tolerance import Tolerance, default_tolerance
from harness.probe import excuses
from harness.records import About

_TOO_LARGE = Entry("unseen", "differs, and is too large to compare cell by cell")
_UNREADABLE = Entry("unseen", "differs, and cannot be read")


@dataclass(frozen=True)
class Side:
    value: Any
    about: About

    @property
    def content(self) -> Any:
        return self.value["digest"] if isinstance(self.value, dict) else self.value

    @property
    def is_text(self) -> bool:
        return self.about.type in ("str", "text")


def agree(a_value: Any, a_about: About, b_value: Any, b_about: About) -> bool:
    """Whether two stored values are the same within the default tolerance."""
    sides = Side(a_value, a_about), Side(b_value, b_about)
    any_versions = Context(surroundings=Surroundings({"numpy": ("old", "new")}))
    entry = compare_value(*sides, default_tolerance(a_about, b_about), any_versions)
    return entry.state in ("same", "excused")


def compare_value(
    old: Side, new: Side, tolerance: Tolerance, context: Context, varies: Variation | None = None
) -> Entry:
    """Return the value's entry, leaving out the cells in which it `varies` by itself."""
    if old.content == new.content:
        return SAME
    entry = _compare_contents(old, new, tolerance, context, varies)
    if entry == SAME and old.is_text != new.is_text and _type_counts(old):
        words = "went from text to numbers" if old.is_text else "went from numbers to text"
        return Entry("changed", shift=Shift(words))
    return entry


def _type_counts(side: Side) -> bool:
    """Whether "1" for 1 would upset what reads the value. A missing cell has no type."""
    about = side.about
    is_read_by_code = about.role in ("labels", "recorded") or about.file is not None
    cells = side.value["head"] if isinstance(side.value, dict) else side.value
    return is_read_by_code and not about.is_attribute and bool(re.search(r"\d", str(cells)))


def _compare_contents(
    old: Side, new: Side, tolerance: Tolerance, context: Context, varies: Variation | None
) -> Entry:
    types = {old.about.type, new.about.type}
    if "digest" in types:
        return _UNREADABLE
    if "text" in types and not old.about.shape and not new.about.shape:
        return _compare_stored_texts(old, new, tolerance, context, varies)
    # A column for a vector, or a one-element array for a number, is the same result.
    shapes = [[size for size in side.about.shape if size != 1] for side in (old, new)]
    if shapes[0] != shapes[1]:
        return Entry("changed", shift=shifts.of_shape(old.about, new.about))
    before, after = (arrays.load(side.value, side.about, context.folders) for side in (old, new))
    if before is None or after is None:
        return _compare_sketches(old, new, tolerance)
    after = after.reshape(before.shape)
    if arrays.is_numeric(before) and arrays.is_numeric(after):
        return _compare_numbers(before, after, old.about, tolerance, context, varies)
    return _compare_words(before, after, old.about, tolerance, context, varies)


def _compare_stored_texts(
    old: Side, new: Side, tolerance: Tolerance, context: Context, varies: Variation | None
) -> Entry:
    first, second = (arrays.load_text(s.value, s.about, context.folders) for s in (old, new))
    if first is None or second is None:
        return _TOO_LARGE
    is_librarys = old.about.call is not None and old.about.role != "printed"
    if is_librarys:
        first, second = tokens.without_library_layout(first, second)
    may_differ = is_librarys or context.surroundings.spells_otherwise
    return compare_texts(first, second, tolerance, context, varies, may_differ)


def _compare_sketches(old: Side, new: Side, tolerance: Tolerance) -> Entry:
    """Without the cells, a change may show, but its absence cannot."""
    first, second = (s.value.get("sketch") if isinstance(s.value, dict) else () for s in (old, new))
    may_agree = not first or not second or arrays.sketches_agree(first, second, tolerance.relative)
    if may_agree and old.about.type in ("float64", "float32"):
        return _TOO_LARGE
    return Entry("changed", shift=Shift("changed (too large to compare cell by cell)", 0.5))


def _compare_numbers(
    old: Array,
    new: Array,
    about: About,
    tolerance: Tolerance,
    context: Context,
    varies: Variation | None,
) -> Entry:
    mask = np.array(arrays.differing(old, new, tolerance))
    small = np.zeros_like(mask)
    if tolerance.minds_tiny and "f" in (old.dtype.kind, new.dtype.kind):
        small = tiny.moved_cells(old, new, ~mask, context.noise)
        mask |= small
    if not mask.any():
        return SAME
    for before, after in context.surroundings.process_ids:
        mask &= (old != before) | (new != after)
    if not mask.any():
        return Entry("excused", excuses.ENVIRONMENT)
    if varies and not _drop_unsteady(mask, varies):
        return left_out(varies)
    shift = shifts.of_cells(old, new, mask, about, tolerance)
    shift.is_in_readings = old.dtype.kind != "b"
    if small.any():  # beside the other cells, such a move would seem slight
        own = np.fmax(np.abs(old[small]), np.abs(new[small]))
        shift.size = max(shift.size, min(1.0, float((np.abs(old[small] - new[small]) / own).max())))
    return Entry("changed", shift=shift)


def _compare_words(
    old: Array,
    new: Array,
    about: About,
    tolerance: Tolerance,
    context: Context,
    varies: Variation | None,
) -> Entry:
    """In an output, a cell may be a version, a timestamp or a sentence with a number in it."""
    mask, entry = np.array(arrays.differing(old, new, tolerance)), SAME
    if not mask.any():
        return SAME
    reordered = orders.of_items(*(side.astype(str).ravel().tolist() for side in (old, new)))
    if varies and orders.accounts_for(varies.orders, reordered):
        return left_out(varies)
    is_in_readings = True
    for cell in np.flatnonzero(mask) if about.role in ("printed", "recorded") else ():
        cells = str(old.flat[cell]), str(new.flat[cell])
        may_differ = context.surroundings.spells_otherwise
        found = compare_texts(*cells, tolerance, context, None, may_differ)
        if found.shift is None:
            mask.flat[cell], entry = False, found
        elif not found.shift.is_in_readings:
            is_in_readings = False
            break  # the value has changed, and the other cells only add to its count
    if not mask.any():
        return entry
    if varies and not _drop_unsteady(mask, varies):
        return left_out(varies)
    shift = shifts.of_cells(old, new, mask, about, tolerance)
    shift.orders, shift.is_in_readings = reordered, is_in_readings
    return Entry("changed", shift=shift)


def _drop_unsteady(mask: Array, varies: Variation) -> bool:
    """Clear the cells that vary by themselves, and return whether any other is still marked."""
    if varies.cells is not None:
        mask.flat[varies.cells[varies.cells < mask.size]] = False
    return bool(mask.any())
