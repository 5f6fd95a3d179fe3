"""Compare one value across two runs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from harness.compare import arrays, equivalence, text
from harness.compare.arrays import Array
from harness.compare.tolerance import Tolerance, default_tolerance
from harness.records import About
from harness.text import count

_LISTED_ROWS = 200
_NOUNS = {"labels": "predictions", "clusters": "cluster labels", "split": "entries"}


@dataclass(frozen=True)
class Side:
    value: Any
    about: About


@dataclass
class Shift:
    """How a value moved."""

    words: str
    size: float = 1.0
    changed: int = 0
    total: int = 0
    rows: list[int] = field(default_factory=list)
    tokens: frozenset[int] = frozenset()  # in a text, the positions that differ
    # The harmless readings that fit it; whether they apply depends on the rest of the run.
    could_be: frozenset[Literal["flip", "renumbering"]] = frozenset()
    classes: tuple[int, int] | None = None  # how many were predicted before and after


def agree(a_value: Any, a_about: About, b_value: Any, b_about: About) -> bool:
    """Whether two stored values are the same within the default tolerance."""
    tolerance = default_tolerance(a_about, b_about)
    return shift_between(Side(a_value, a_about), Side(b_value, b_about), tolerance) is None


def shift_between(
    old: Side,
    new: Side,
    tolerance: Tolerance,
    folders: Sequence[Path] = (),
    versions: text.Versions = (),
    unstable_tokens: Collection[int] = (),
) -> Shift | None:
    digests = [
        side.value["digest"] if isinstance(side.value, dict) else side.value for side in (old, new)
    ]
    if digests[0] == digests[1]:
        return None
    if "text" in (old.about.type, new.about.type) and old.about.shape == new.about.shape:
        return _text_shift(old, new, tolerance, versions, unstable_tokens)
    # A column for a vector, or a one-element array for a number, is the same result.
    shapes = [[size for size in side.about.shape if size != 1] for side in (old, new)]
    if shapes[0] != shapes[1]:
        return Shift(f"went from {_shape(old.about)} to {_shape(new.about)}")
    before, after = (arrays.load(side.value, side.about, folders) for side in (old, new))
    if before is None or after is None:
        return _sketch_shift(old, new)
    return _array_shift(before, after.reshape(before.shape), old.about, tolerance)


def number(value: float, other: float) -> str:
    """`value` with just the digits that tell it from `other`."""
    for digits in range(3, 17):
        if f"{value:.{digits}g}" != f"{other:.{digits}g}":
            break
    return f"{value:.{max(digits, len(f'{abs(value):.0f}') if abs(value) < 1e9 else 0)}g}"


def _shape(about: About) -> str:
    if len(about.shape) == 1:
        return count(about.shape[0], "value")
    return "shape " + " by ".join(map(str, about.shape)) if about.shape else "one value"


def _text_shift(
    old: Side, new: Side, tolerance: Tolerance, versions: text.Versions, unstable: Collection[int]
) -> Shift | None:
    before, after = str(old.value), str(new.value)
    if old.about.call is not None and "\n" in before + after:
        before, after = text.shared_rows(before, after)
    found = text.differing_tokens(before, after, tolerance, versions)
    positions = [position for position in found if position not in unstable]
    if not positions:
        return None
    a, b = (token[:40] or "nothing" for token in found[positions[0]])
    more = f", and in {len(positions) - 1} more places" if len(positions) > 1 else ""
    words = text.tokens(before), text.tokens(after)
    shift = Shift(f"went from {a} to {b}{more}", len(positions) / max(map(len, words)))
    shift.tokens = frozenset(positions)
    if [word.lstrip("-") for word in words[0]] == [word.lstrip("-") for word in words[1]]:
        shift.could_be |= {"flip"}
    if sorted(words[0]) == sorted(words[1]):
        shift.could_be |= {"renumbering"}
    return shift


def _sketch_shift(old: Side, new: Side) -> Shift | None:
    exact = old.about.type not in ("float64", "float32")
    relative = 1e-5 if "float32" in (old.about.type, new.about.type) else 1e-9
    sketches = [
        side.value.get("sketch", ()) if isinstance(side.value, dict) else () for side in (old, new)
    ]
    if not exact and arrays.sketches_agree(sketches[0], sketches[1], relative):
        return None
    return Shift("changed (too large to compare cell by cell)", 0.5)


def _array_shift(old: Array, new: Array, about: About, tolerance: Tolerance) -> Shift | None:
    is_labels = about.role in ("labels", "clusters") and old.ndim > 0
    mask = arrays.differing(old, new, tolerance)
    if not mask.any():
        return None
    shift = Shift("")
    is_codes = old.dtype.kind in "iu" and new.dtype.kind in "iu" and old.ndim == 1
    if is_codes and about.role in ("clusters", "printed", "recorded"):
        regrouped = equivalence.regrouped(old, new)
        if not regrouped.any():
            shift.could_be |= {"renumbering"}
        elif about.role == "clusters":
            mask = regrouped
    if not is_labels and equivalence.keeps_magnitudes(old, new, tolerance):
        if equivalence.flips_signs(old, new, tolerance):
            shift.could_be |= {"flip"}
        elif equivalence.reorders(old, new, tolerance):
            shift.could_be |= {"renumbering"}

    rows = np.flatnonzero(mask.reshape(len(mask), -1).any(axis=1)) if mask.ndim else ()
    shift.rows = [int(row) for row in rows[:_LISTED_ROWS]]
    shift.changed, shift.total = int(mask.sum()), mask.size
    shift.size = shift.changed / shift.total
    numeric = arrays.is_numeric(old) and arrays.is_numeric(new)
    if about.role == "labels":
        shift.classes = len(np.unique(old)), len(np.unique(new))
    is_counted = about.role in ("labels", "split") or (is_labels and old.dtype.kind != "f")
    is_counted |= about.role == "predicted" and old.dtype.kind == "i"  # indices of neighbours
    if numeric and not is_counted:
        _describe_numbers(shift, old, new, mask, about)
    if not shift.words and old.size == 1 and not is_labels:
        shift.words = f"went from {old.item()} to {new.item()}"
    noun = _NOUNS.get(about.role, "entries")
    shift.words = shift.words or f"{shift.changed} of {shift.total} {noun} changed"
    return shift


def _are_finite(*sides: Array) -> bool:
    return all(np.isfinite(side).all() for side in sides)


def _describe_numbers(shift: Shift, old: Array, new: Array, mask: Array, about: About) -> None:
    before, after = old[mask].astype(float), new[mask].astype(float)
    with np.errstate(all="ignore"):
        gaps = np.nan_to_num(np.abs(before - after), nan=np.inf, posinf=np.inf)
    worst = int(gaps.argmax())
    a, b = float(before[worst]), float(after[worst])
    shift.size = min(1.0, float(gaps[worst]) / (arrays.scale_of(old, new) or 1.0))
    move = f"{number(a, b)} to {number(b, a)}"
    means = (float(old.mean()), float(new.mean())) if _are_finite(old, new) else (0.0, 0.0)
    if old.size == 1:
        shift.words = f"went from {move}"
    elif about.role == "score" and old.ndim == 1 and abs(means[0] - means[1]) > 1e-9:
        shift.words = f"went from a mean of {number(*means)} to {number(*means[::-1])}"
    elif np.isfinite(gaps[worst]):
        shift.words = f"moved by up to {gaps[worst]:.2g} ({move})"
    else:
        shift.words = f"changed in {shift.changed} of {shift.total} places ({move})"
