"""Set up all that is held steady, and what the machine says of its memory and its load."""

import os
from types import FrameType
from typing import Any, Dict

from ... import children
from ...imports import after_import
from ..capture.recorder import Recorder
from . import fits
from .askers import Askers, StandIn
from .clock import Clock
from .entropy import Entropy
from .tape import Tape
from .tasks import Tasks

_GAUGES = {
    "resource": ("getrusage",),
    "tracemalloc": ("get_traced_memory",),
    "psutil": ("virtual_memory", "cpu_percent"),
    "os": ("times", "getloadavg"),
}
_GAUGES_OF_A_PROCESS = ("memory_info", "memory_full_info", "memory_percent", "cpu_percent")


class Machine:
    """Made just before the user's code starts."""

    def __init__(self, job: Dict[str, Any], recorder: Recorder) -> None:
        self._recorder = recorder
        process = job.get("process", "")
        self._tape = Tape(job["tape"], process)
        self._askers = Askers(recorder, job["has_effects"])
        Clock(self._askers, self._tape).install()
        entropy = Entropy(self._askers, process, job["reseed"])
        entropy.seed_generators()
        entropy.seed_identifiers()
        Tasks(recorder, process, job["reseed"]).install()
        fits.enter_child()
        children.pass_on("observing.steady.fits", None)
        for module in _GAUGES:
            after_import(module, self._set_gauges)
        StandIn.replace(os, "getpid", self._note_process_id)

    def _set_gauges(self, module: Any) -> None:
        for name in _GAUGES[module.__name__]:
            StandIn.replace(module, name, self._read_gauge)
        for name in _GAUGES_OF_A_PROCESS if module.__name__ == "psutil" else ():
            StandIn.replace(module.Process, name, self._read_gauge)

    def _read_gauge(self, caller: FrameType, real: Any, *args: Any, **kwargs: Any) -> Any:
        reading, asker = real(*args, **kwargs), self._askers.of(caller)
        if asker is None or asker.library:
            return reading
        taped = self._tape.next((asker, real.__name__), reading)
        if not isinstance(reading, tuple):
            return taped
        # Another version of the library may have further fields.
        fields = [*taped[: len(reading)], *reading[len(taped) :]]
        return getattr(reading, "_make", type(reading))(fields)

    def _note_process_id(self, caller: FrameType, real: Any) -> int:
        """It stays the real one, since code sends signals to it. The comparison is told of it."""
        pid: int = real()
        if self._recorder.places.is_users(caller) and pid not in self._recorder.process_ids:
            self._recorder.process_ids.append(pid)
        return pid
