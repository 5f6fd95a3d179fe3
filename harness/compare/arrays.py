"""Recorded values as arrays, and which of their cells differ."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.compare.tolerance import Tolerance
from harness.records import About

Array = NDArray[Any]
_MIXED_REACH = 1000  # how much larger than a cell the scale that it is held to may be
_DTYPES = {"float64": float, "float32": float, "int": np.int64, "bool": bool}


def load(value: Any, about: About, folders: Sequence[Path]) -> Array | None:
    """None for a large array whose cells were not kept."""
    if not isinstance(value, dict):
        return np.array(value, dtype=_DTYPES.get(about.type, str)).reshape(about.shape)
    for folder in folders:
        path = folder / f"{value['digest']}.npy"
        if path.exists():
            stored: Array = np.load(path, mmap_mode="r", allow_pickle=False)
            return stored
    return None


def is_numeric(array: Array) -> bool:
    return array.dtype.kind in "biuf"


def scale_of(*arrays: Array) -> float:
    """The largest finite magnitude."""
    sizes = (np.abs(array, dtype=float) for array in arrays)
    return max(float(np.max(size, initial=0, where=size < np.inf)) for size in sizes)


def differing(old: Array, new: Array, tolerance: Tolerance) -> Array:
    """A mask of the cells that differ. NaN equals NaN, and an infinity equals itself."""
    mask: Array
    if not (is_numeric(old) and is_numeric(new)):
        mask = old.astype(str) != new.astype(str)
    elif "f" not in (old.dtype.kind, new.dtype.kind) and tolerance.relative <= 1e-6:
        # Counts and codes have no rounding noise, however large they are.
        mask = (old != new) & (np.abs(old.astype(np.int64) - new) > tolerance.absolute)
    else:
        with np.errstate(all="ignore"):
            limit: float | Array = tolerance.limit(scale_of(old, new))
            if tolerance.mixed:
                own = np.fmax(np.abs(old, dtype=float), np.abs(new, dtype=float))
                limit = np.clip(_MIXED_REACH * tolerance.relative * own, tolerance.absolute, limit)
            mask = ~(np.abs(1.0 * old - new) <= limit)
            if mask.any():
                mask = mask & (old != new) & ~((old != old) & (new != new))
    return mask


def sketches_agree(old: Sequence[float], new: Sequence[float], relative: float) -> bool:
    """A sketch is an array's norm followed by projections that are about as large."""
    if not old or len(old) != len(new):
        return False
    limit = relative * max(old[0], new[0])
    return all(abs(a - b) <= limit for a, b in zip(old, new, strict=True))
