"""Make the clock run differently in a repeated run.

A printed "0.1 s" can be the same twice by luck and then differ on another release. With the
clock skewed it differs from itself for certain, and so is never blamed on a release.
"""

import sys
import time
from typing import Callable

from .places import Places

_JUMP_SECONDS = 1.7


def skew(places: Places) -> None:
    for name in ("time", "perf_counter", "monotonic", "process_time"):
        setattr(time, name, _Skewed(getattr(time, name), places))


class _Skewed:
    """Not a function, which would turn into a method where a class keeps it."""

    def __init__(self, read: Callable[[], float], places: Places) -> None:
        self._read = read
        self._places = places
        self._ahead = 0.0
        self.__module__ = "time"

    def __call__(self) -> float:
        if not self._places.is_users(sys._getframe(1)):
            return self._read()
        self._ahead += _JUMP_SECONDS
        return self._read() + self._ahead

    def __reduce__(self) -> str:
        return self._read.__name__  # a worker process gets the real one, by name
