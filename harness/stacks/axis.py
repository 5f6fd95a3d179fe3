"""The stacks that a command was asked for, in order, and how to get those in between."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from harness.releases import Catalogue, Release
from harness.stacks.stack import Stack


@dataclass(frozen=True)
class Axis:
    catalogue: Catalogue
    asked: tuple[Stack, ...] = ()  # from the old side to the new
    own: Stack | None = None  # what the project runs on today
    keeps_pins: bool = True  # otherwise each later release gets the packages of its day
    # What else the project's own stack may be, where its pins leave a choice.
    neighbours: Callable[[Stack], list[Stack]] = field(default=lambda _: [], compare=False)

    def at(self, release: Release) -> Stack:
        """Return what the user would have after installing `release`."""
        own = self.own
        if own is not None and release == own.release:
            return own
        if own is None or release.number < own.release.number or not self.keeps_pins:
            return Stack(release)
        day = own.day if own.day and release.day and own.day > release.day else None
        return Stack(release, day=day, kept=own.pins, kept_python=own.python, limits=own.limits)

    def over(self, releases: Iterable[Release]) -> "Axis":
        return self.asking(self.at(release) for release in releases)

    def asking(self, stacks: Iterable[Stack]) -> "Axis":
        return replace(self, asked=tuple(sorted(set(stacks))))

    def between(self, old: Stack, new: Stack) -> list[Stack]:
        if new.is_given or new.release.is_absent:
            return []
        return [self.at(release) for release in self.catalogue.between(old.release, new.release)]
