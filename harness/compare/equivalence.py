"""Differences that leave a model the same: flipped components and renumbered clusters."""

import numpy as np

from harness.compare.arrays import Array, differing, is_numeric, scale_of
from harness.compare.tolerance import Tolerance


def keeps_magnitudes(old: Array, new: Array, tolerance: Tolerance) -> bool:
    """Whether the magnitudes add up to the same, as after a flip or a reordering. This is quick."""
    if not (is_numeric(old) and is_numeric(new)):
        return False
    with np.errstate(all="ignore"):
        gap = abs(np.nansum(np.abs(old, dtype=float)) - np.nansum(np.abs(new, dtype=float)))
    return not gap > old.size * tolerance.limit(scale_of(old, new))


def flips_signs(old: Array, new: Array, tolerance: Tolerance) -> bool:
    """Whether whole rows, or whole columns, changed sign and nothing else did."""
    if old.dtype.kind != "f":
        return False
    same, opposite = ~differing(old, new, tolerance), ~differing(old, -1.0 * new, tolerance)
    if old.ndim < 2:
        return bool((same | opposite).all())
    return any((same.all(axis) | opposite.all(axis)).all() for axis in (0, old.ndim - 1))


def reorders(old: Array, new: Array, tolerance: Tolerance) -> bool:
    """Whether the same rows, or the same columns, stand in another order."""
    if old.ndim == 0:
        return False
    limit = tolerance.limit(scale_of(old, new))
    for axis in {0, old.ndim - 1}:
        count = old.shape[axis]
        if count > 500:  # no model has that many clusters
            continue
        olds, news = (np.moveaxis(a, axis, 0).reshape(count, -1).astype(float) for a in (old, new))
        unused = np.ones(count, dtype=bool)
        for row in olds:
            with np.errstate(invalid="ignore"):  # infinities
                matches = np.flatnonzero(unused & (np.abs(news - row).max(axis=1) <= limit))
            if not len(matches):
                break
            unused[matches[0]] = False
        if not unused.any():
            return True
    return False


def regrouped(old: Array, new: Array) -> Array:
    """Return a mask of the points that changed cluster, whatever the clusters are numbered."""
    old_labels, old_codes = np.unique(old.ravel(), return_inverse=True)
    new_labels, new_codes = np.unique(new.ravel(), return_inverse=True)
    pairs, counts = np.unique(old_codes * len(new_labels) + new_codes, return_counts=True)
    partner = np.full(len(old_labels), -1)
    taken = set()
    for pair in pairs[np.argsort(-counts, kind="stable")].tolist():
        source, target = divmod(pair, len(new_labels))
        # -1 marks noise, which is no cluster and so cannot be renumbered.
        same_kind = (old_labels[source] == -1) == (new_labels[target] == -1)
        if same_kind and partner[source] < 0 and target not in taken:
            partner[source] = target
            taken.add(target)
    mask: Array = (partner[old_codes] != new_codes).reshape(old.shape)
    return mask
