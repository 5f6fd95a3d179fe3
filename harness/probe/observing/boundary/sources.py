"""Notice what a run draws on besides its own work: generators, variables, caches and workers."""

import functools
import os
import sys
from typing import Any

from ...imports import after_import
from ...intercept import intercept
from ..capture.recorder import Recorder


def watch(recorder: Recorder) -> None:
    _watch_variables(recorder)
    after_import("numpy.random", functools.partial(_watch_generators, recorder))
    for name in ("joblib._store_backends", "sklearn.externals.joblib._store_backends"):
        after_import(name, functools.partial(_watch_cache, recorder))
    after_import("multiprocessing.process", functools.partial(_watch_processes, recorder))


def _watch_variables(recorder: Recorder) -> None:
    def get(original: Any, args: Any, kwargs: Any) -> Any:
        if isinstance(args[1], (str, bytes)) and recorder.places.here():
            recorder.variables_read.add(os.fsdecode(args[1]))
        return original(*args, **kwargs)

    intercept(type(os.environ).__getitem__, get)


def _watch_generators(recorder: Recorder, module: Any) -> None:
    """The marks in the code do not see a seed that is None only when it runs."""
    real = getattr(module, "default_rng", None)
    if real is None:
        return

    @functools.wraps(real)
    def default_rng(seed: Any = None) -> Any:
        if seed is None and recorder.places.is_users(sys._getframe(1)):
            recorder.unseeded = recorder.unseeded or recorder.places.here()
        return real(seed)

    default_rng.__module__ = "numpy.random"
    module.default_rng = default_rng


def _watch_cache(recorder: Recorder, module: Any) -> None:
    def load_item(original: Any, args: Any, kwargs: Any) -> Any:
        recorder.has_used_stored_work = True
        return original(*args, **kwargs)

    intercept(module.StoreBackendMixin.load_item, load_item)


def _watch_processes(recorder: Recorder, module: Any) -> None:
    def start(original: Any, args: Any, kwargs: Any) -> Any:
        recorder.has_workers |= recorder.is_idle  # otherwise they are a library's, for `n_jobs`
        return original(*args, **kwargs)

    intercept(module.BaseProcess.start, start)
