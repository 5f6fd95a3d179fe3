"""Who asks for a reading: the user's code, a library that it called, or neither."""

import functools
import linecache
import os
import re
import sys
import threading
from types import FrameType
from typing import Any, Callable, NamedTuple, Optional

from ...places import is_probe_file, is_standard_file, package_of
from ..capture.recorder import Recorder

# These wait, talk to other processes or name real files, and must be told the truth.
_PLUMBING = {
    *("threading", "queue", "subprocess", "selectors", "multiprocessing", "concurrent", "asyncio"),
    *("socket", "ssl", "http", "urllib3", "joblib", "loky", "filelock", "tempfile", "sched"),
    *("logging", "sklearn"),  # their clocks are set where they are used: see `clock` and `fits`
}
# What an edit may change in a statement that is still the same one: arguments, and which clock.
_EDITABLE = re.compile(r"\(.*|\s|\b(clock|perf_counter|process_time|time|now|utcnow)\b")


def statement_at(frame: FrameType) -> str:
    """Return how the frame's statement begins, which neither moving nor porting it changes."""
    return _EDITABLE.sub("", linecache.getline(frame.f_code.co_filename, frame.f_lineno))


class Asker(NamedTuple):
    library: str  # empty for the user's own code, also through the standard library
    statement: str  # the user's, from `statement_at`
    thread: str


class Askers:
    def __init__(self, recorder: Recorder, has_effects: bool) -> None:
        """If the run `has_effects`, libraries talk to real services, and get real readings."""
        self.has_effects = has_effects
        self._recorder = recorder
        self._pid = os.getpid()

    def of(self, caller: FrameType) -> Optional[Asker]:
        """Return on whose behalf the frame asks, or None if it is to get the real reading."""
        if os.getpid() != self._pid or self._recorder.inspecting:
            return None  # forked workers share out their tasks in no fixed way
        library, statement = "", ""
        frame: Optional[FrameType] = caller
        while frame is not None:
            file = frame.f_code.co_filename
            if self._recorder.places.is_users(frame):
                statement = statement_at(frame)
                break
            if file.startswith("<frozen importlib"):
                return None  # one run imports a library, and another finds it imported
            if not library and (is_probe_file(file) or package_of(frame) in _PLUMBING):
                return None
            if not library and not is_standard_file(file):
                library = package_of(frame)
            frame = frame.f_back
        if library and (self.has_effects or threading.get_ident() != self._recorder.thread):
            return None
        return Asker(library, statement, threading.current_thread().name)


class StandIn:
    """Takes a function's place, and calls `answer(the caller's frame, function, *arguments)`."""

    def __init__(self, real: Any, answer: Callable[..., Any]) -> None:
        functools.update_wrapper(self, real)
        self._real, self._answer = real, answer

    @classmethod
    def replace(cls, owner: Any, name: str, answer: Callable[..., Any]) -> None:
        if hasattr(owner, name):
            stand_in = cls(getattr(owner, name), answer)
            vars(stand_in).update(__module__=owner.__name__, __qualname__=name)
            setattr(owner, name, stand_in)

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        """Bind as the original does: a built-in function that a class keeps is no method."""
        if instance is None or not hasattr(self._real, "__get__"):
            return self
        return functools.partial(self, instance)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._answer(sys._getframe(1), self._real, *args, **kwargs)

    def __reduce__(self) -> str:
        return str(vars(self)["__qualname__"])  # it is pickled by name, as the function is
