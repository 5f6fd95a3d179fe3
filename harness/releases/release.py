"""One release of scikit-learn, and the wheels that it comes in."""

import datetime
import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version

PROJECT = "scikit-learn"
# The other libraries that compute results. Each is imported by the name of its package.
NUMERIC = frozenset({"numpy", "scipy", "pandas", "xgboost", "lightgbm", "catboost"})

# The oldest Python 3 that the probe runs on.
OLDEST_PYTHON = 6

# Platforms go by their conda names. Each pattern matches that platform's wheel tags.
PLATFORM_TAGS = {
    "linux-64": r"(many)?linux.*_x86_64",
    "linux-aarch64": r"(many)?linux.*_aarch64",
    "osx-64": r"macosx_.*_(x86_64|intel|universal2)",
    "osx-arm64": r"macosx_.*_(arm64|universal2)",
    "win-64": r"win_amd64",
}

# What a wheel that is tied to no single Python is offered on. A Python comes out each October,
# 3.15 in 2026, and has an interpreter and NumPy wheels by the new year.
_ANY_PYTHON = range(OLDEST_PYTHON, datetime.date.today().year - 2011)


@dataclass(frozen=True)
class Wheel:
    filename: str
    url: str = field(repr=False)  # may hold credentials
    sha256: str | None = None
    uploaded: str | None = None  # an ISO day
    yanked: bool = False


@functools.total_ordering
@dataclass(frozen=True)
class Release:
    version: str
    day: str | None = field(default=None, compare=False)  # None: the index gave no upload time
    # Platform to Python minors with a wheel, oldest first.
    pythons: dict[str, list[str]] = field(default_factory=dict, compare=False, repr=False)
    file: Path | None = None  # a local wheel as the source
    wheels: tuple[Wheel, ...] = field(default=(), repr=False)  # or another index's wheels
    is_absent: bool = False  # the project uses no scikit-learn, and `version` is only a label

    @classmethod
    def absent(cls, day: str) -> "Release":
        """Return what stands for no scikit-learn on a day. Its label, 2023.05.01, is in order."""
        pythons = wheel_pythons(["any-0-py3-none-any.whl"])
        return cls(day.replace("-", "."), day, pythons, is_absent=True)

    @functools.cached_property
    def number(self) -> Version:
        return Version(self.version)

    @property
    def series(self) -> str:
        return f"{self.number.major}.{self.number.minor}"

    @property
    def published(self) -> bool:
        """Whether it comes from the configured index, where a version never changes content."""
        return self.file is None and not self.wheels and not self.is_absent

    @property
    def title(self) -> str:
        """What a sentence calls it."""
        return f"the packages of {self.day}" if self.is_absent else f"{PROJECT} {self.version}"

    def __lt__(self, other: "Release") -> bool:
        return self.number < other.number

    def __str__(self) -> str:
        return self.version


def wheel_pythons(filenames: Iterable[str]) -> dict[str, list[str]]:
    """For each platform, the CPython minors that can install one of these wheels."""
    found: dict[str, set[int]] = {}
    for filename in filenames:
        pythons, abi, tags = filename.removesuffix(".whl").split("-")[-3:]
        for platform, pattern in PLATFORM_TAGS.items():
            if any(re.fullmatch(f"any|{pattern}", tag) for tag in tags.split(".")):
                found.setdefault(platform, set()).update(_minors(pythons, abi))
    return {
        platform: [f"3.{minor}" for minor in sorted(minors)]
        for platform, minors in sorted(found.items())
        if minors
    }


def _minors(pythons: str, abi: str) -> Iterable[int]:
    if abi == "none" and "py3" in pythons.split("."):
        return _ANY_PYTHON
    # The pattern leaves out free-threaded builds, whose ABI ends in "t".
    tagged = re.fullmatch(r"cp3(\d+)", pythons)
    if not tagged or not re.fullmatch(r"cp\d+m?|abi3|none", abi):
        return ()
    minor = int(tagged[1])
    if abi == "abi3":
        return {later for later in (minor, *_ANY_PYTHON) if later >= max(minor, OLDEST_PYTHON)}
    return [minor] if minor >= OLDEST_PYTHON else ()
