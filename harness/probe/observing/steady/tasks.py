"""Seed each task that joblib sends to another process, as `GridSearchCV(n_jobs=2)` does.

Workers share out their tasks in no fixed way, so a seed for each worker would not be enough.
"""

import collections
import os
import random
import sys
import zlib
from typing import Any, Counter

from ...imports import after_import
from ...intercept import intercept
from ..capture.recorder import Recorder
from .askers import statement_at

_PROCESS_BACKENDS = ("LokyBackend", "MultiprocessingBackend")


class _SeededTask:
    def __init__(self, function: Any, seed: int) -> None:
        self._function, self._seed, self._parent = function, seed, os.getpid()
        self._has_numpy = "numpy.random" in sys.modules

    def __call__(*args: Any, **kwargs: Any) -> Any:
        task = args[0]  # no named `self`: the function may be given a keyword of that name
        if os.getpid() != task._parent:
            random.seed(task._seed)
            if task._has_numpy:
                import numpy.random

                numpy.random.seed(task._seed)
        return task._function(*args[1:], **kwargs)


class Tasks:
    def __init__(self, recorder: Recorder, process: str, seed: int) -> None:
        self._recorder, self._process, self._seed = recorder, process, seed
        # Counted for each statement, so that one more call inside a library shifts no other.
        self._calls: Counter[str] = collections.Counter()

    def install(self) -> None:
        for name in ("joblib.parallel", "sklearn.externals.joblib.parallel"):
            after_import(name, self._watch)

    def _watch(self, module: Any) -> None:
        if hasattr(module.Parallel, "_dispatch"):
            intercept(module.Parallel._dispatch, self._dispatch)

    def _dispatch(self, original: Any, args: Any, kwargs: Any) -> Any:
        parallel, batch = args
        if type(parallel._backend).__name__ in _PROCESS_BACKENDS:
            first = parallel.n_dispatched_tasks
            if first == 0:  # later batches are sent from another thread
                parallel._first_seed = self._seed_of_call()
            batch.items = [
                (_SeededTask(function, zlib.crc32(b"%d" % number, parallel._first_seed)), *rest)
                for number, (function, *rest) in enumerate(batch.items, first)
            ]
        return original(*args, **kwargs)

    def _seed_of_call(self) -> int:
        frame: Any = sys._getframe()
        while frame is not None and not self._recorder.places.is_users(frame):
            frame = frame.f_back
        statement = statement_at(frame) if frame else ""
        self._calls[statement] += 1
        name = self._seed, self._process, statement, self._calls[statement]
        return zlib.crc32(ascii(name).encode())
