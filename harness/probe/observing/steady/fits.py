"""scikit-learn's own `fit_time` and `score_time`: one tick each, in worker processes too."""

import threading
import time
from typing import Any

from ...imports import after_import

_TICK = 1 / 64  # seconds; its sums and differences are exact
_MODULES = ("sklearn.model_selection._validation", "sklearn.model_selection._search")


class _Ticking(threading.local):
    """Stands in for the `time` module."""

    ticks = 0

    def time(self) -> float:
        self.ticks += 1
        return self.ticks * _TICK

    def __getattr__(self, name: str) -> Any:
        return getattr(time, name)


def enter_child(settings: Any = None) -> None:
    for name in _MODULES:
        after_import(name, _set_clock)


def _set_clock(module: Any) -> None:
    if vars(module).get("time") is time:
        module.time = _Ticking()
