"""How far a number may move before it counts as changed."""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Protocol

from harness.records import About


class Override(Protocol):
    @property
    def relative(self) -> float | None: ...
    @property
    def absolute(self) -> float | None: ...
    @property
    def ignore(self) -> bool: ...


@dataclass(frozen=True)
class Tolerance:
    relative: float = 1e-6  # to the largest magnitude in the value
    absolute: float = 1e-7
    mixed: bool = False  # its cells may be of unrelated sizes, as a timestamp beside a score

    def limit(self, scale: float) -> float:
        return max(self.absolute, self.relative * scale)


def default_tolerance(first: About, second: About) -> Tolerance:
    single = "float32" in (first.type, second.type)
    # A lone intercept of 1e-8 is a solver's way of saying zero. Outputs that are all that small
    # are in small units, so their floor is only what rounding leaves.
    if first.role in ("predicted", "transformed", "data"):
        return Tolerance(1e-4 if single else 1e-6, 1e-9 if single else 1e-13)
    mixed = first.role in ("printed", "recorded")
    return Tolerance(1e-4, 1e-6, mixed) if single else Tolerance(mixed=mixed)


def override_for(name: str, overrides: Mapping[str, Override]) -> Override | None:
    """A pattern matches a whole name, its last part (`coef_`), or its call (`SVC.predict`)."""
    if not overrides:
        return None
    call, _, rest = name.rpartition(">")[2].partition("@")
    attribute = rest.rpartition("/")[2]
    spellings = (name, call, attribute, call.rpartition(".")[2], name.partition("/")[0])
    for pattern, override in overrides.items():
        if any(pattern == spelling or fnmatchcase(spelling, pattern) for spelling in spellings):
            return override
    return None


def is_ignored(name: str, overrides: Mapping[str, Override]) -> bool:
    override = override_for(name, overrides)
    return override is not None and override.ignore


def apply(tolerance: Tolerance, override: Override | None) -> Tolerance:
    if override is None:
        return tolerance
    return Tolerance(
        tolerance.relative if override.relative is None else override.relative,
        tolerance.absolute if override.absolute is None else override.absolute,
        tolerance.mixed,
    )
