"""The clock, as the user's code and the libraries that it calls see it."""

import ctypes
import functools
import gc
import sys
import time
import warnings
from types import FrameType
from typing import Any, Dict

from ...imports import after_import
from ...intercept import intercept
from .askers import Asker, Askers, StandIn
from .tape import Tape

_STOPWATCHES = ("perf_counter", "process_time", "thread_time", "clock", "monotonic")
# How many arguments come before the time, which is the present if it is left out.
_CALENDARS = {"localtime": 0, "gmtime": 0, "ctime": 0, "asctime": 0, "strftime": 1}
_GRAIN = 2**20  # sums of whole seconds and of such fractions are exact


class Clock:
    def __init__(self, askers: Askers, tape: Tape) -> None:
        self._askers, self._tape = askers, tape
        self._real_time, self._localtime = time.time, time.localtime
        self._real_start = int(time.time())
        self._ahead: Dict[str, float] = {}  # how far each clock on the tape is from the real one

    def install(self) -> None:
        for name in ("time", *_STOPWATCHES):
            if hasattr(time, name):
                seconds = getattr(time, name)
                StandIn.replace(time, name, functools.partial(self._read, name, seconds))
                StandIn.replace(time, name + "_ns", functools.partial(self._read, name, seconds))
        for name in _CALENDARS:
            StandIn.replace(time, name, self._read_calendar)
        after_import("datetime", self._set_datetime)
        after_import("logging", self._set_logging)
        after_import("timeit", _set_timeit)

    def _start(self) -> int:
        """Return when the scenario's first run began."""
        return int(self._tape.shared("start", self._real_start))

    def _now(self, asker: Asker) -> float:
        # Real files that are named after the time must not overwrite those of the last run.
        start = self._real_start if self._askers.has_effects else self._start()
        return start + self._taped(asker, "time", self._real_time() - self._real_start)

    def _taped(self, asker: Asker, clock: str, real: float) -> float:
        """Where the tape has no reading, the clock runs on from the last one that it had."""
        offered = round((real + self._ahead.get(clock, 0.0)) * _GRAIN) / _GRAIN
        reading = float(self._tape.next((asker, clock == "time"), offered))
        self._ahead[clock] = reading - real
        return reading

    def _read(self, clock: str, seconds: Any, caller: FrameType, real: Any) -> Any:
        asker = self._askers.of(caller)
        if asker is None or (asker.library and clock == "monotonic"):  # libraries wait by that one
            return real()
        reading = self._now(asker) if clock == "time" else self._taped(asker, clock, seconds())
        return reading if real is seconds else int(reading * _GRAIN) * 10**9 // _GRAIN

    def _read_calendar(self, caller: FrameType, real: Any, *args: Any) -> Any:
        given = args[:-1] if args and args[-1] is None else args
        is_of_now = len(given) == _CALENDARS[real.__name__]
        asker = self._askers.of(caller) if is_of_now else None
        if asker is None:
            return real(*args)
        # A library only writes a date down, and each of its versions may ask at other moments.
        now = self._start() if asker.library else self._now(asker)
        return real(*given, self._localtime(now) if real.__name__[0] in "as" else now)

    def _set_datetime(self, module: Any) -> None:
        """The class itself is changed, since a subclass would not be what libraries expect.

        `today` needs nothing: it calls `time.time`.
        """
        members = gc.get_referents(vars(module.datetime))[0]
        real = {name: members[name] for name in ("now", "utcnow", "fromtimestamp")}

        def now(cls: Any, tz: Any = None) -> Any:
            asker = self._askers.of(sys._getframe(1))
            if asker is None:
                return real["now"].__get__(None, cls)(tz)
            return real["fromtimestamp"].__get__(None, cls)(self._now(asker), tz)

        def utcnow(cls: Any) -> Any:
            asker = self._askers.of(sys._getframe(1))
            if asker is None:
                return real["utcnow"].__get__(None, cls)()
            if sys.version_info >= (3, 12):
                warnings.warn("datetime.datetime.utcnow() is deprecated", DeprecationWarning, 2)
            moment = real["fromtimestamp"].__get__(None, cls)(self._now(asker), module.timezone.utc)
            return moment.replace(tzinfo=None)

        members.update(now=classmethod(now), utcnow=classmethod(utcnow))
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(module.datetime))

    def _set_logging(self, logging: Any) -> None:
        """Every line of a log has one time and one process, so an added line moves no other."""

        def construct(original: Any, args: Any, kwargs: Any) -> None:
            original(*args, **kwargs)
            vars(args[0]).update(created=float(self._start()), msecs=0.0, relativeCreated=0.0)
            vars(args[0]).update(process=1, thread=1)

        intercept(logging.LogRecord.__init__, construct)


def _set_timeit(timeit: Any) -> None:
    """It may have been imported ahead of the run, and have kept the real clock."""
    kept, timeit.default_timer = timeit.default_timer, time.perf_counter
    for function in (timeit.Timer.__init__, timeit.timeit, timeit.repeat):
        defaults = function.__defaults__
        function.__defaults__ = tuple(time.perf_counter if d is kept else d for d in defaults)
