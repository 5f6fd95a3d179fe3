"""Spare an experiment the slow fits that an earlier run in the same environment has made.

A search runs the user's code many times, and most edits leave most fits as they were. A fit is
known by all that goes into it: the model, its arguments, scikit-learn's settings, the experiment's
defaults and seeds, and NumPy's global generator if it draws from that. It is stored only if it ran
no code of the project's, made no recorded call, and changed nothing but the model's attributes.
"""

import contextlib
import hashlib
import os
import pickle
import sys
import tempfile
import types
import warnings
from time import monotonic
from typing import Any, Callable, Dict, Iterator, List, Optional, Tuple

from ... import kinds
from ...encoding import fingerprints
from . import parameters

Args = Tuple[Any, ...]
Kwargs = Dict[str, Any]
Locals = Dict[str, Any]

_LEAST_SECONDS = 0.1
_MOST_QUICK_FITS = 20  # of one class, after which its inputs are no longer looked at
_MOST_BYTES = 2 << 30  # for each environment
# Other libraries may keep a state of their own, such as a generator.
_LIBRARIES = ("sklearn", "imblearn", "xgboost", "lightgbm")


class _NotReusableError(Exception):
    pass


class Fits:
    def __init__(self, job: Dict[str, Any], recorder: Any) -> None:
        self._recorder = recorder
        # The experiments on a release's own source change what a fit does.
        self._folder = job["fits"] if job["stores_fits"] and not job["upstream"] else ""
        self._reuses: bool = job["reuses_fits"]
        self._defaults, self._reseed = job["defaults"], job["reseed"]
        self._quick: Dict[type, int] = {}
        self._warnings: List[List[Tuple[type, str]]] = []  # those of each fit that has begun
        self.spared_seconds = 0.0

    def note_warning(self, category: type, message: str) -> None:
        for heard in self._warnings:
            heard.append((category, message))

    def fit(self, function: Any, args: Args, kwargs: Kwargs) -> Tuple[Any, Locals]:
        """Return what the method of the model `args[0]` returns, and its local variables."""
        model = args[0]
        if not self._folder or self._quick.get(type(model), 0) >= _MOST_QUICK_FITS:
            return parameters.with_locals(function, args, kwargs)
        before = dict(getattr(model, "__dict__", {}))
        inputs = type(model), function.__qualname__, before, args[1:], kwargs
        return self._once(model, inputs, lambda: parameters.with_locals(function, args, kwargs))

    def in_workers(self, run: Any, parallel: Any, tasks: Any) -> Any:
        """Return the results of the fits that a search or a cross-validation hands to workers."""
        if not self._folder or parallel.verbose or parallel.n_jobs in (None, 1):
            return run(parallel, tasks)
        listed = list(tasks)
        return self._once(None, listed, lambda: (run(parallel, listed), {}))[0]

    def _once(
        self, model: Any, inputs: Any, work: Callable[[], Tuple[Any, Locals]]
    ) -> Tuple[Any, Locals]:
        key, generator = self._key(model, inputs), fingerprints.global_generator_state()
        if key is None:
            return work()
        stored = self._load(key, model) or self._load(key + generator, model)
        if stored is not None:
            return self._restore(stored, model)
        before = dict(vars(model)) if model is not None else {}
        began, calls = monotonic(), self._recorder.watched_calls
        self._warnings.append([])
        try:
            output, local = work()
        finally:
            heard = self._warnings.pop()
        seconds = monotonic() - began
        if seconds < _LEAST_SECONDS:
            self._quick[type(model)] = self._quick.get(type(model), 0) + 1
        elif calls == self._recorder.watched_calls and self._key(model, inputs) == key:
            after = vars(model) if model is not None else {}
            has_drawn = fingerprints.global_generator_state() != generator
            entry = {
                "output": output,
                "locals": {n: v for n, v in local.items() if isinstance(v, (str, int, float))},
                "set": {n: v for n, v in after.items() if n not in before or before[n] is not v},
                "deleted": [name for name in before if name not in after],
                "generator": _generator().get_state() if has_drawn else None,
                "warnings": list(dict.fromkeys(heard)),
                "seconds": seconds,
            }
            self._store(key + generator if has_drawn else key, model, entry)
        return output, local

    def _restore(self, entry: Dict[str, Any], model: Any) -> Tuple[Any, Locals]:
        for name in entry["deleted"]:
            del vars(model)[name]
        for name, value in entry["set"].items():
            vars(model)[name] = value
        if entry["generator"] is not None:
            _generator().set_state(entry["generator"])
        self.spared_seconds += entry["seconds"]
        for category, message in entry["warnings"]:
            warnings.warn(message, category, stacklevel=2)
        return entry["output"], entry["locals"]

    @contextlib.contextmanager
    def _trying(self) -> Iterator[None]:
        """Whatever cannot be pickled, stored or loaded is only fitted again."""
        with self._recorder.inspect(), contextlib.suppress(Exception):
            yield

    def _key(self, model: Any, inputs: Any) -> Optional[str]:
        is_recorded = not self._recorder.paused  # otherwise the calls inside it go unnoticed
        # A default of the model's own class shows in its parameters.
        defaults = [each for each in self._defaults if each[1] != type(model).__name__]
        with self._trying():
            settings: Any = getattr(sys.modules.get("sklearn"), "get_config", dict)()
            digester = _Digester(self._recorder.places)
            if model is not None:
                digester.check(model)
            return digester.digest((inputs, settings, defaults, self._reseed, is_recorded))
        return None

    def _path(self, key: str) -> str:
        return os.path.join(self._folder, hashlib.sha256(key.encode()).hexdigest())

    def _load(self, key: str, model: Any) -> Optional[Dict[str, Any]]:
        if self._reuses and os.path.exists(self._path(key)):
            with self._trying(), open(self._path(key), "rb") as file:
                reader: Any = _Reader(file)
                reader.shared = {"model": model, "generator": _generator()}
                return dict(reader.load())
        return None

    def _store(self, key: str, model: Any, entry: Dict[str, Any]) -> None:
        with self._trying():
            if sum(each.stat().st_size for each in os.scandir(self._folder)) > _MOST_BYTES:
                return
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                writer = _Writer(file, 4)
                writer.model, writer.origins = model, self._recorder.origins
                writer.dump(entry)
            os.replace(file.name, self._path(key))


def _generator() -> Any:
    return sys.modules["numpy.random"].mtrand._rand


class _Writer(pickle.Pickler):
    """Leaves out the model and the global generator, which the next run has of its own."""

    model: Any
    origins: Any

    def persistent_id(self, value: Any) -> Optional[str]:
        if value is self.model and value is not None:
            return "model"
        if self.origins.get(value):
            raise _NotReusableError  # the calls of a loaded copy would go unrecorded
        return "generator" if value is _generator() else None


class _Reader(pickle.Unpickler):
    shared: Dict[str, Any]

    def persistent_load(self, name: str) -> Any:
        return self.shared[name]


class _Digester:
    """Hashes a pickle of the inputs, with the data in a form that using it does not change."""

    def __init__(self, places: Any) -> None:
        self._places = places
        self._known: Dict[int, Tuple[Any, str]] = {}  # each task of a search holds the same data

    def digest(self, value: Any) -> str:
        digest, stand_in = hashlib.sha1(), self._stand_in

        class Hashing(pickle.Pickler):
            def persistent_id(self, part: Any) -> Optional[str]:
                return None if part is value or type(part) is str else stand_in(part)

        pickler = Hashing(types.SimpleNamespace(write=digest.update), 4)
        pickler.fast = True  # so that equal values pickle alike, whether or not they are one object
        pickler.dump(value)
        return digest.hexdigest()

    def check(self, value: Any) -> None:
        """Raise for what a pickle does not tell all about: code that may be edited, or output."""
        if isinstance(value, (type, types.FunctionType)):
            if self._places.defines(value):
                raise _NotReusableError
        elif kinds.is_model(value):
            is_verbose = (vars(value).get("verbose") or 0) > 0
            if is_verbose or type(value).__module__.partition(".")[0] not in _LIBRARIES:
                raise _NotReusableError

    def _stand_in(self, value: Any) -> Optional[str]:
        self.check(value)
        if id(value) not in self._known:
            if type(value).__name__ == "DataFrame":  # pandas joins its blocks when it is read
                columns = [value.iloc[:, n].values for n in range(value.shape[1])]
                content = [value.index, value.columns, value.dtypes.tolist(), columns]
            elif type(value).__module__.startswith("scipy.sparse"):  # and SciPy notes what it saw
                state = {n: part for n, part in vars(value).items() if not n.startswith("_has_")}
                content = [type(value), state]
            elif type(value).__name__ == "ndarray":
                content = value
            else:
                return None
            self._known[id(value)] = value, self.digest(content)
        return self._known[id(value)][1]
