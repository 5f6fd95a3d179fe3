"""How large an object is in memory or as a pickle, which every version of a library decides anew.

In a skewed run each such size is off, and nothing else is. So what moves in it depends on one.
"""

import functools
import pickle
import sys
from types import FrameType
from typing import Any

from ...imports import after_import
from ...intercept import intercept
from ..capture.recorder import Recorder
from ..steady.askers import StandIn
from .formats import PICKLE_PADDING

_BYTES = 13000000


def watch(recorder: Recorder, skewed: bool) -> None:
    def skew(caller: FrameType, real: Any, *args: Any, **kwargs: Any) -> Any:
        size = real(*args, **kwargs)
        return size + size // 3 + _BYTES if recorder.places.is_users(caller) else size

    _watch_pickles(recorder, skewed)
    if skewed:
        StandIn.replace(sys, "getsizeof", skew)
        after_import(
            "pandas", lambda module: StandIn.replace(module.DataFrame, "memory_usage", skew)
        )


def _watch_pickles(recorder: Recorder, skewed: bool) -> None:
    """No two releases pickle alike, so the object is recorded and its bytes are skewed."""
    real_dumps, real_dump = pickle.dumps, pickle.dump

    def is_users_call() -> bool:
        return recorder.places.is_users(sys._getframe(2)) and not recorder.inspecting

    @functools.wraps(real_dumps)
    def dumps(value: Any, *args: Any, **kwargs: Any) -> bytes:
        content = real_dumps(value, *args, **kwargs)
        place = recorder.places.here() if is_users_call() else None
        if place is None:
            return content
        name = recorder.numbered("pickle.dumps@" + recorder.places.label(place))
        recorder.add(name, value, "fitted", place)
        return PICKLE_PADDING + content if skewed else content

    @functools.wraps(real_dump)
    def dump(value: Any, file: Any, *args: Any, **kwargs: Any) -> None:
        if is_users_call():
            file.write(PICKLE_PADDING)
        real_dump(value, file, *args, **kwargs)

    def dump_with_joblib(original: Any, args: Any, kwargs: Any) -> Any:
        if type(args[0]).__name__ == "NumpyPickler":
            args[0].file_handle.write(PICKLE_PADDING)
        return original(*args, **kwargs)

    dumps.__module__ = dump.__module__ = "pickle"  # so that they pickle by name
    vars(pickle)["dumps"] = dumps
    if skewed:
        vars(pickle)["dump"] = dump
        intercept(vars(pickle)["_Pickler"].dump, dump_with_joblib)
