"""Make the clock read differently in a repeated run.

A printed "0.1 s" can be the same twice by luck and then differ on another release. With the
clock skewed it differs from itself for certain, and so is never blamed on a release.
"""

import sys
import time
from typing import Any, Callable, Dict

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
        self._ahead: Dict[Any, float] = {}
        self.__module__ = "time"

    def __call__(self) -> float:
        frame = sys._getframe(1)
        times_fits = frame.f_globals.get("__name__", "").startswith("sklearn.model_selection")
        if not times_fits and not self._places.is_users(frame):
            return self._read()
        # Each place that reads it is a step further ahead: every duration moves, yet a loop
        # that waits for a deadline is not cut short.
        site = (id(frame.f_code), frame.f_lasti, frame.f_back and frame.f_back.f_lasti)
        return self._read() + self._ahead.setdefault(site, _JUMP_SECONDS * len(self._ahead))

    def __reduce__(self) -> str:
        return self._read.__name__  # a worker process gets the real one, by name
