"""Run a script, and pickle each model that its own code fits, with some of the rows it was fed."""

import contextlib
import io
import pickle
import threading
from typing import Any, Dict, List, Set, Tuple

from ..encoding import arrays
from ..models import inputs, parts, questions
from ..observing.capture import targets
from ..observing.capture.recorder import Recorder
from ..places import caller
from . import script

_PROTOCOL = 4  # the highest that every Python here can read
_ROWS = 200
_MOST_MODELS = 12
_MOST_FROM_ONE_STATEMENT = 2  # of one kind: the rest of a loop adds little


def run(job: Dict[str, Any], recorder: Recorder) -> Dict[str, Any]:
    saver = _Saver(recorder, job["arrays"])
    vars(targets.observer)["method"] = saver.method
    # The table reports a script's error. The models fitted until then are still worth trying.
    with recorder.pause(), contextlib.suppress(Exception, SystemExit):
        script.run(job, recorder)
    return {"models": saver.models, "from_main": sorted(saver.from_main), "more": saver.more}


class _Saver:
    def __init__(self, recorder: Recorder, folder: str) -> None:
        self.models: List[Dict[str, Any]] = []
        self.from_main: Set[str] = set()
        self.more = 0
        self._places = recorder.places
        self._folder = folder
        self._counts: Dict[str, int] = {}
        self._is_inside = False
        self._thread = threading.get_ident()

    def method(self, name: str, function: Any, args: Tuple[Any, ...], kwargs: Any) -> Any:
        if self._is_inside or threading.get_ident() != self._thread:
            return function(*args, **kwargs)
        is_users = self._places.is_users(caller())
        self._is_inside = True
        try:
            output = function(*args, **kwargs)
            if is_users and name in targets.FITS and args and parts.methods_of(args[0]):
                self._save(args[0], args[1] if args[1:] else kwargs.get("X"))
        finally:
            self._is_inside = False
        return output

    def _save(self, model: Any, data: Any) -> None:
        place = self._places.here()
        site = f"{_kind(model)}@{place and self._places.label(place)}"
        count = self._counts[site] = self._counts.get(site, 0) + 1
        if count > _MOST_FROM_ONE_STATEMENT or len(self.models) == _MOST_MODELS:
            self.more += 1
            return
        saved: Dict[str, Any] = {"name": site if count == 1 else f"{site}#{count}"}
        saved["methods"] = questions.of(model)
        try:
            saved["inputs"] = inputs.pack(_some_rows(data), self._folder)
            saved["file"] = inputs.store(self._pickled(model), self._folder)
        except Exception as error:
            saved["problem"] = self._places.portable(f"{type(error).__name__}: {error}")
        self.models.append(saved)

    def _pickled(self, model: Any) -> Any:
        import numpy as np

        from_main = self.from_main

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: Any) -> None:
                if getattr(value, "__module__", None) == "__main__":
                    name = getattr(value, "__qualname__", type(value).__qualname__)
                    from_main.add(name.partition(".")[0])

        stream = io.BytesIO()
        Pickler(stream, _PROTOCOL).dump(model)
        return np.frombuffer(stream.getvalue(), dtype="uint8")


def _kind(model: Any) -> str:
    steps = parts.state(model).get("steps")
    last = f"({type(steps[-1][1]).__name__})" if isinstance(steps, list) and steps else ""
    return type(model).__name__ + last


def _some_rows(data: Any) -> Any:
    if arrays.is_sparse(data):
        data = data.tocsr()
    count = data.shape[0] if hasattr(data, "shape") else len(data)
    return getattr(data, "iloc", data)[:: max(1, count // _ROWS)]
