"""How a value moved, and how far."""

import hashlib
import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from harness.compare import arrays, equivalence, tokens
from harness.compare.arrays import Array
from harness.compare.orders import Orders
from harness.compare.tolerance import Tolerance
from harness.records import About
from harness.text import count

_LISTED_ROWS = 200
_WIDEST_SCALE = 10  # a shift's size is judged by no more than this many times its column's scale
_NOUNS = {"labels": "predictions", "clusters": "cluster labels", "split": "entries"}


@dataclass
class Shift:
    words: str
    size: float = 1.0
    changed: int = 0
    total: int = 0
    rows: list[int] = field(default_factory=list)
    # The positions of the cells or tokens that differ; None if the value differs as a whole.
    cells: Array | None = None
    is_in_readings: bool = False  # only numbers, times of day or identifiers differ
    orders: Orders = field(default_factory=dict)  # if the same items stand in another order
    rise: float = 0.0  # the most that a number went up
    fall: float = 0.0
    ends: tuple[float, float] | None = None  # a lone number, or a score's mean, before and after
    digest: str = ""  # of the cells that are no numbers: where they changed, from what and to what
    looks_like: Literal["flip", "renumbering", ""] = ""
    classes: tuple[int, int] | None = None  # how many were predicted before and after


def number(value: float, other: float) -> str:
    """Return `value` with just the digits that tell it from `other`."""
    for digits in range(3, 17):
        if f"{value:.{digits}g}" != f"{other:.{digits}g}":
            break
    if abs(value) < 1e9:  # short enough to be written without an exponent
        digits = max(digits, len(f"{abs(value):.0f}"))
    return f"{value:.{digits}g}"


def of_shape(old: About, new: About) -> Shift:
    gap = math.prod(new.shape) - math.prod(old.shape)
    return Shift(f"went from {_shape(old)} to {_shape(new)}", rise=max(gap, 0), fall=max(-gap, 0))


def of_tokens(moved: list[tuple[int, str, str]], total: int) -> Shift:
    """`moved` holds the position and both spellings of each token that differs."""
    _, first, second = moved[0]
    words = f"went from {_spelled(first)} to {_spelled(second)}"
    if len(moved) > 1:
        words += f", and in {count(len(moved) - 1, 'more place')}"
    pairs = [
        (float(a), float(b)) for _, a, b in moved if tokens.is_number(a) and tokens.is_number(b)
    ]
    sizes = [_relative_gap(*pair) for pair in pairs]
    if len(sizes) < len(moved):
        sizes.append(len(moved) / total)
    cells = np.array([position for position, _, _ in moved])
    shift = Shift(words, max(sizes), cells=cells, rows=cells[:_LISTED_ROWS].tolist())
    _measure(shift, np.array([b - a for a, b in pairs]))
    if others := [each for each in moved if not all(map(tokens.is_number, each[1:]))]:
        shift.digest = _digest(others)
    elif len(pairs) == 1 and math.isfinite(sum(pairs[0])):
        shift.ends = pairs[0]
    return shift


def of_cells(old: Array, new: Array, mask: Array, about: About, tolerance: Tolerance) -> Shift:
    """`mask` marks the cells that differ, of which there is at least one."""
    shift = Shift("", cells=np.flatnonzero(mask))
    is_labels = about.role in ("labels", "clusters") and old.ndim > 0
    are_integers = {old.dtype.kind, new.dtype.kind} <= {"i", "u"}
    if about.role == "clusters" and old.ndim == 1 and are_integers:
        regrouped = equivalence.regrouped(old, new)
        if regrouped.any():
            mask = regrouped
        else:
            shift.looks_like = "renumbering"
    elif not is_labels and equivalence.keeps_magnitudes(old, new, tolerance):
        if equivalence.flips_signs(old, new, tolerance):
            shift.looks_like = "flip"
        elif equivalence.reorders(old, new, tolerance):
            shift.looks_like = "renumbering"

    if mask.ndim:
        rows = np.flatnonzero(mask.reshape(len(mask), -1).any(axis=1))
        shift.rows = rows[:_LISTED_ROWS].tolist()
    shift.changed, shift.total = int(mask.sum()), mask.size
    shift.size = shift.changed / shift.total
    if about.role == "labels":
        shift.classes = len(np.unique(old)), len(np.unique(new))
    if _is_measured(old, new, about):
        _describe_numbers(shift, old, new, mask, about)
        return shift
    shift.digest = _digest([np.flatnonzero(mask).tolist(), old[mask].tolist(), new[mask].tolist()])
    if old.size == 1 and not is_labels:
        shift.words = f"went from {old.item()} to {new.item()}"
    else:
        shift.words = (
            f"{shift.changed} of {shift.total} {_NOUNS.get(about.role, 'entries')} changed"
        )
    return shift


def _digest(items: object) -> str:
    return hashlib.sha1(ascii(items).encode()).hexdigest()[:8]


def _measure(shift: Shift, moves: Array) -> None:
    """A number that became missing or infinite has no distance, so its place is what counts."""
    is_finite = np.isfinite(moves)
    shift.rise = float(moves.max(initial=0, where=is_finite))
    shift.fall = abs(float(moves.min(initial=0, where=is_finite)))
    if shift.cells is not None and not is_finite.all():
        shift.digest = _digest(shift.cells[: len(moves)][~is_finite].tolist())


def _spelled(token: str) -> str:
    return {"": "nothing", "\n": "a line's end"}.get(token, token[:40])


def _shape(about: About) -> str:
    if len(about.shape) == 1:
        return count(about.shape[0], "value")
    return "shape " + " by ".join(map(str, about.shape)) if about.shape else "one value"


def _relative_gap(a: float, b: float) -> float:
    gap = abs(a - b) / (max(abs(a), abs(b)) or 1.0)
    return gap if gap < 1 else 1.0  # also where it is NaN


def _is_measured(old: Array, new: Array, about: About) -> bool:
    """Whether the distance between two cells means something, as it does not between labels."""
    if not (arrays.is_numeric(old) and arrays.is_numeric(new)) or about.role in ("labels", "split"):
        return False
    if old.dtype.kind == new.dtype.kind == "b":
        return False
    if about.role == "clusters" and old.ndim:
        return old.dtype.kind == "f"
    return not (about.role == "predicted" and old.dtype.kind == "i")  # indices of neighbours


def _describe_numbers(shift: Shift, old: Array, new: Array, mask: Array, about: About) -> None:
    before, after = old[mask].astype(float), new[mask].astype(float)
    with np.errstate(all="ignore"):
        gaps = np.nan_to_num(np.abs(before - after), nan=np.inf, posinf=np.inf)
        _measure(shift, after - before)
    worst = int(gaps.argmax())
    a, b = float(before[worst]), float(after[worst])
    scale = arrays.scale_of(old, new)
    if old.ndim == 2:  # a timestamp beside it must not make it look slight
        column = np.nonzero(mask)[1][worst]
        scale = min(scale, _WIDEST_SCALE * arrays.scale_of(old[:, column], new[:, column]))
    shift.size = min(1.0, float(gaps[worst]) / (scale or 1.0))
    move = f"{number(a, b)} to {number(b, a)}"
    if a == b:  # whole numbers too large for a float
        move = f"{old[mask][worst]} to {new[mask][worst]}"
    is_finite = bool(np.isfinite(old).all() and np.isfinite(new).all())
    means = (float(old.mean()), float(new.mean())) if is_finite else (0.0, 0.0)
    if old.size == 1:
        shift.words, shift.ends = f"went from {move}", (a, b) if is_finite else None
    elif about.role == "score" and old.ndim == 1 and abs(means[0] - means[1]) > 1e-9:
        shift.words = f"went from a mean of {number(*means)} to {number(*means[::-1])}"
        shift.ends = means
    elif np.isfinite(gaps[worst]):
        shift.words = f"moved by up to {gaps[worst]:.2g} ({move})"
    else:
        shift.words = f"changed in {shift.changed} of {shift.total} places ({move})"
