"""A label, a Python and packages. A release on its day is one, and so is a lock file."""

import functools
from dataclasses import dataclass, replace

from packaging.version import Version

from harness.environments import Needs
from harness.releases import Release

_SAME_VERSION = "+candidate"


@functools.total_ordering
@dataclass(frozen=True)
class Stack:
    release: Release
    pins: tuple[str, ...] = ()  # versions that it has to have
    python: str | None = None
    day: str | None = None  # whose versions it has of all else, if that is not the release's day
    kept: tuple[str, ...] = ()  # versions that stay wherever the release allows
    kept_python: str | None = None
    loose: tuple[str, ...] = ()  # names whose pins are conda's, which the index may lack
    limits: tuple[str, ...] = ()  # declared upper bounds, given up only if nothing fits them
    ranges: tuple[str, ...] = ()  # declared ranges that the other side lacks, never given up
    is_given: bool = False  # a file or a revision states it, so no releases lead up to it
    is_crossed: bool = False  # it is exactly its pins, whatever they require of each other
    shares_version: bool = False  # with a stack that it is compared with
    is_downgrade: bool = False  # it is the new side, though its release is the older

    @property
    def label(self) -> str:
        """What runs, changes and reports call it. No two stacks of one command share one."""
        if not self.shares_version:
            return self.release.version
        return self.release.number.public + _SAME_VERSION

    @property
    def title(self) -> str:
        """What a sentence calls it."""
        return self.release.title if self.release.is_absent else f"scikit-learn {self.label}"

    def needs(self, base: Needs) -> Needs:
        """Return a scenario's needs with this stack's versions."""
        return replace(
            base,
            pins=(*base.pins, *self.pins, *self.limits, *self.ranges),
            python=self.python or base.python,
            loose=(*base.loose, *self.loose),
            kept=(*base.kept, *self.kept),
            kept_python=self.kept_python or base.kept_python,
            day=self.day,
        )

    def after(self, old: "Stack") -> "Stack":
        """Return this stack as the new side of a comparison with `old`."""
        return replace(
            self,
            shares_version=self.release.number == old.release.number,
            is_downgrade=self.release.number < old.release.number,
        )

    @functools.cached_property
    def _order(self) -> tuple[bool, Version]:
        return self.is_downgrade, Version(self.label)

    def __lt__(self, other: "Stack") -> bool:
        return self._order < other._order

    def __str__(self) -> str:
        return self.label
