"""Tell a tiny result, such as a p-value, from what rounding leaves of a zero."""

import math
from collections.abc import Collection
from itertools import islice

import numpy as np

from harness.compare.arrays import Array, scale_of

NoisePairs = Collection[tuple[float, float]]

_REACH = 1e-3  # how far a tiny number may move, as a share of itself
_LARGEST_RESIDUE = 1e-11
_LARGEST_SMALL = 1e-3  # above this, the usual tolerance is the narrower one
_MOST_ASKED = 1000  # cells; the value has changed by then
_GRAIN = 2.0**-57  # the spacing of floats near 0.03; residues are whole multiples of it


def has_moved(old: float, new: float, noise: NoisePairs) -> bool:
    """`noise` holds the tiny numbers of models and metrics that moved within their tolerance."""
    if math.isclose(old, new, rel_tol=_REACH) or (_is_residue(old) and _is_residue(new)):
        return False
    if (old, new) in noise:
        return False
    return not any(_reads_as(old, before) and _reads_as(new, after) for before, after in noise)


def moved_cells(old: Array, new: Array, among: Array, noise: NoisePairs) -> Array:
    """Return a mask of the cells `among` which one moved by over a small share of its own size."""
    cells = np.flatnonzero(among & (old != new) & (np.abs(old) < _LARGEST_SMALL))
    before, after = (side.flat[cells].astype(float) for side in (old, new))
    own = np.fmax(np.abs(before), np.abs(after))
    has_left = np.abs(before - after) > _REACH * own
    # Among numbers of either sign, terms cancel, and rounding leaves any tiny number of a zero.
    if has_left.any() and old.size > 1 and (old < 0).any():
        has_left &= own > _LARGEST_RESIDUE * scale_of(old, new)
    pairs = zip(cells[has_left], before[has_left].tolist(), after[has_left].tolist(), strict=True)
    moved = (cell for cell, a, b in pairs if has_moved(a, b, noise))
    mask = np.zeros(old.shape, dtype=bool)
    mask.flat[list(islice(moved, _MOST_ASKED))] = True
    return mask


def _is_residue(number: float) -> bool:
    if abs(number) >= _LARGEST_RESIDUE:
        return False
    return _reads_as(number, round(number / _GRAIN) * _GRAIN)


def _reads_as(shown: float, exact: float) -> bool:
    """Whether `exact`, rounded to as many digits as `shown` has, gives `shown`."""
    digits = len(repr(abs(shown)).partition("e")[0].replace(".", "").strip("0"))
    return float(f"{exact:.{max(digits, 1)}g}") == shown
