"""How far a number may move before it counts as changed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Protocol

from harness.records import About, Key

_RELATIVE = 1e-6


class Override(Protocol):
    @property
    def relative(self) -> float | None: ...
    @property
    def absolute(self) -> float | None: ...
    @property
    def ignore(self) -> bool: ...


@dataclass(frozen=True)
class Tolerance:
    relative: float = _RELATIVE  # to the largest magnitude in a column
    absolute: float = 1e-7
    mixed: bool = False  # its cells may be of unrelated sizes, as a timestamp beside a score
    # Whether a number below `absolute` may be the result, as a p-value is.
    minds_tiny: bool = False

    @property
    def counts_exactly(self) -> bool:
        """Whether whole numbers have to be equal, as they do unless the tolerance was widened."""
        return self.relative <= _RELATIVE

    def limit(self, scale: float) -> float:
        return max(self.absolute, self.relative * scale)


def default_tolerance(first: About, second: About) -> Tolerance:
    is_single = "float32" in (first.type, second.type)
    relative = 1e-4 if is_single else _RELATIVE
    # A lone intercept of 1e-8 is a solver's way of saying zero. Outputs that are all that small
    # are in small units, so their floor is only what rounding leaves.
    if first.role in ("predicted", "transformed", "data"):
        return Tolerance(relative, 1e-9 if is_single else 1e-13)
    is_output = first.role in ("printed", "recorded")
    return Tolerance(
        relative,
        1e-6 if is_single else 1e-7,
        mixed=is_output or first.role == "fitted",
        minds_tiny=is_output and not is_single and not first.is_attribute,
    )


def override_for(key: Key, overrides: Mapping[str, Override]) -> Override | None:
    """A pattern matches a whole name, its last part (`coef_`), or its call (`SVC.predict`)."""
    if not overrides:
        return None
    spellings = (key.name, key.origin, key.maker, key.maker.rpartition(".")[2], key.last_part)
    for pattern, override in overrides.items():
        if any(pattern == spelling or fnmatchcase(spelling, pattern) for spelling in spellings):
            return override
    return None


def is_ignored(key: Key, overrides: Mapping[str, Override]) -> bool:
    override = override_for(key, overrides)
    return override is not None and override.ignore


def apply(tolerance: Tolerance, override: Override | None) -> Tolerance:
    if override is not None and override.relative is not None:
        tolerance = replace(tolerance, relative=override.relative, minds_tiny=False)
    if override is not None and override.absolute is not None:
        tolerance = replace(tolerance, absolute=override.absolute, minds_tiny=False)
    return tolerance
