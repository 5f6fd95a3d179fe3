"""Recorded values as arrays, and which of their cells differ."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.compare.tolerance import Tolerance
from harness.records import About

Array = NDArray[Any]
_MIXED_REACH = 1000  # how much larger than a cell the scale that it is held to may be
_BLOCK_CELLS = 1 << 20
_LARGEST_COUNT = 1e13  # past this, a float may be whole by chance
_MOST_NOISE = 1e-6
_DTYPES = {"float64": float, "float32": float, "int": np.int64, "bool": bool}


def load(value: Any, about: About, folders: Sequence[Path]) -> Array | None:
    """Return the value as an array, or None for a large one whose cells were not kept."""
    if not isinstance(value, dict):
        return np.array(value, dtype=_DTYPES.get(about.type, str)).reshape(about.shape)
    for folder in folders:
        path = folder / f"{value['digest']}.npy"
        if path.exists():
            stored: Array = np.load(path, mmap_mode="r", allow_pickle=False)
            return stored
    return None


def load_text(value: Any, about: About, folders: Sequence[Path]) -> str | None:
    """Return the text, or None for a long one whose stored bytes were not kept."""
    if not isinstance(value, dict):
        return str(value)
    stored = load(value, about, folders)
    return None if stored is None else stored.tobytes().decode(errors="replace")


def is_numeric(array: Array) -> bool:
    return array.dtype.kind in "biuf"


def scale_of(*arrays: Array) -> float:
    """Return the largest finite magnitude."""
    sizes = (np.abs(array, dtype=float) for array in arrays)
    return max(float(np.max(size, initial=0, where=size < np.inf)) for size in sizes)


def differing(old: Array, new: Array, tolerance: Tolerance) -> Array:
    """Return a mask of the cells that differ. NaN equals NaN, and an infinity equals itself."""
    mask: Array
    if not (is_numeric(old) and is_numeric(new)):
        mask = old.astype(str) != new.astype(str)
    elif "f" not in (old.dtype.kind, new.dtype.kind) and tolerance.counts_exactly:
        # Counts and codes have no rounding noise, however large they are.
        mask = (old != new) & (np.abs(old.astype(np.int64) - new) > tolerance.absolute)
    else:
        limits = _column_limits(old, new, tolerance)
        blocks = zip(_blocks(old), _blocks(new), strict=True)
        masks = [_beyond(before, after, limits, tolerance) for before, after in blocks]
        mask = np.concatenate(masks).reshape(old.shape)
    return mask


def _blocks(array: Array) -> Iterator[Array]:
    """Yield some rows at a time, as a table, so that a large array is never copied whole."""
    columns = array.shape[-1] if array.ndim > 1 and array.size else 1
    table, step = array.reshape(-1, columns), max(1, _BLOCK_CELLS // columns)
    for start in range(0, max(len(table), 1), step):
        yield table[start : start + step]


def _column_limits(old: Array, new: Array, tolerance: Tolerance) -> Array:
    sizes = (np.abs(block, dtype=float) for side in (old, new) for block in _blocks(side))
    scales = np.max([size.max(axis=0, initial=0, where=size < np.inf) for size in sizes], axis=0)
    scales = 2 * np.minimum(scales, scales.max() / 2)  # columns of like size share their scale
    # A column of zeros is left with the rounding noise of its neighbours, up to a point.
    is_single = np.float32 in (old.dtype, new.dtype)
    noise = min((1e-6 if is_single else 1e-12) * scales.max(), _MOST_NOISE)
    limits: Array = np.maximum(tolerance.relative * scales, max(tolerance.absolute, noise))
    return limits


def _beyond(old: Array, new: Array, limits: Array, tolerance: Tolerance) -> Array:
    with np.errstate(all="ignore"):
        if tolerance.mixed:
            own = np.fmax(np.abs(old, dtype=float), np.abs(new, dtype=float))
            limits = np.clip(_MIXED_REACH * tolerance.relative * own, tolerance.absolute, limits)
        mask: Array = ~(np.abs(1.0 * old - new) <= limits)
        is_single = np.float32 in (old.dtype, new.dtype)
        if tolerance.mixed and tolerance.counts_exactly and not is_single:
            # Counts and identifiers beside other numbers have no rounding noise either.
            is_whole = (old % 1 == 0) & (new % 1 == 0) & (np.abs(old) < _LARGEST_COUNT)
            mask |= is_whole & (np.abs(old - new) > tolerance.absolute)
        if mask.any():
            mask &= (old != new) & ~((old != old) & (new != new))
    return mask


def sketches_agree(old: Sequence[float], new: Sequence[float], relative: float) -> bool:
    """A sketch is an array's norm followed by projections that are about as large."""
    if not old or len(old) != len(new):
        return False
    limit = relative * max(old[0], new[0])
    return all(abs(a - b) <= limit for a, b in zip(old, new, strict=True))
