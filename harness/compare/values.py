"""Compare one value across two runs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from harness.compare import arrays, shifts, surroundings, text, tiny
from harness.compare.arrays import Array
from harness.compare.entries import SAME, Entry, Variation
from harness.compare.shifts import Shift
from harness.compare.tolerance import Tolerance, default_tolerance
from harness.probe import excuses
from harness.records import About

_TOO_LARGE = Entry("unseen", "differs, and is too large to compare cell by cell")
_UNREADABLE = Entry("unseen", "differs, and cannot be read")
_is_reading = re.compile(f"{text.MOMENT}|{text.IDENTIFIER}|{text.NUMBER}").fullmatch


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


@dataclass(frozen=True)
class Context:
    """What a value's comparison needs to know of the two runs."""

    folders: Sequence[Path] = ()  # where large values are stored
    versions: surroundings.Versions = ()
    noise: tiny.NoisePairs = ()


def agree(a_value: Any, a_about: About, b_value: Any, b_about: About) -> bool:
    """Whether two stored values are the same within the default tolerance."""
    sides = Side(a_value, a_about), Side(b_value, b_about)
    entry = compare_value(*sides, default_tolerance(a_about, b_about), Context())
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
        return _compare_texts(old, new, tolerance, context, varies)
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


def left_out(varies: Variation) -> Entry:
    """Return the entry of a value that differs only where it differs from itself too."""
    return Entry("excused", varies.excuse) if varies.excuse else Entry("unstable")


def _compare_texts(
    old: Side, new: Side, tolerance: Tolerance, context: Context, varies: Variation | None
) -> Entry:
    first, second = (arrays.load_text(s.value, s.about, context.folders) for s in (old, new))
    if first is None or second is None:
        return _TOO_LARGE
    if old.about.call is not None and old.about.role != "printed":
        first, second = text.without_library_layout(first, second)
    return _compare_tokens(first, second, tolerance, context, varies)


def _compare_tokens(
    old: str, new: str, tolerance: Tolerance, context: Context, varies: Variation | None
) -> Entry:
    plain = surroundings.without_versions(old, new, context.versions)
    entry = SAME if plain == (old, new) else Entry("excused", excuses.ENVIRONMENT)
    before, after = text.tokens(plain[0]), text.tokens(plain[1])
    is_reordering = before != after and sorted(before) == sorted(after)
    if varies and varies.is_unordered and is_reordering:
        return left_out(varies)
    unsteady = set(varies.cells.tolist()) if varies and varies.cells is not None else set()
    moved = []
    for position, a, b in text.differing_tokens(before, after, tolerance, context.noise):
        if excuse := surroundings.excuse_for(a, b, context.versions):
            entry = entry if entry.state == "unstable" else Entry("excused", excuse)
        elif varies and position in unsteady:
            entry = left_out(varies)
        else:
            moved.append((position, a, b))
    if not moved:
        return entry
    shift = shifts.of_tokens(moved, max(len(before), len(after)))
    shift.is_reordering = is_reordering
    shift.is_in_readings = all(_is_reading(a) and _is_reading(b) for _, a, b in moved)
    return Entry("changed", shift=shift)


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
    if tolerance.minds_tiny and not mask.any() and arrays.scale_of(old, new) <= tolerance.absolute:
        for cell in np.flatnonzero((old != new) & np.isfinite(old)):
            mask.flat[cell] = tiny.has_moved(
                float(old.flat[cell]), float(new.flat[cell]), context.noise
            )
    if not mask.any():
        return SAME
    if varies and not _drop_unsteady(mask, varies):
        return left_out(varies)
    shift = shifts.of_cells(old, new, mask, about, tolerance)
    shift.is_in_readings = old.dtype.kind != "b"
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
    is_reordering = np.array_equal(np.sort(old.astype(str), None), np.sort(new.astype(str), None))
    if varies and varies.is_unordered and is_reordering:
        return left_out(varies)
    is_in_readings = True
    for cell in np.flatnonzero(mask) if about.role in ("printed", "recorded") else ():
        found = _compare_tokens(str(old.flat[cell]), str(new.flat[cell]), tolerance, context, None)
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
    shift.is_reordering, shift.is_in_readings = is_reordering, is_in_readings
    return Entry("changed", shift=shift)


def _drop_unsteady(mask: Array, varies: Variation) -> bool:
    """Clear the cells that vary by themselves, and return whether any other is still marked."""
    if varies.cells is not None:
        mask.flat[varies.cells[varies.cells < mask.size]] = False
    return bool(mask.any())
