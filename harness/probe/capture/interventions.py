"""What an experiment changes in a run: added parameters, and outputs from another release."""

import contextlib
from typing import Any, Dict, Optional, Tuple

from ..encoding import portable
from . import targets
from .origins import Origins
from .places import Place


class Interventions:
    def __init__(self, job: Dict[str, Any], origins: Origins) -> None:
        self._pins = job["pins"]
        self._transplants: Dict[str, Any] = job["transplants"]
        self._wanted_inputs = job["export_inputs"]
        self._wanted_outputs = job["export_outputs"]
        self._folder = job["arrays"]
        self._origins = origins
        self.exported: Dict[str, Any] = {}
        if job["trace"]:
            for name in ("joblib.parallel", "sklearn.externals.joblib.parallel"):
                targets.when_imported(name, _run_in_sequence)

    def pins(self, subject: str, place: Optional[Place], given: Dict[str, Any]) -> Dict[str, Any]:
        return {
            name: tuple(value) if isinstance(value, list) else value
            for pin in self._pins
            if pin["subject"] == subject and tuple(pin["place"]) == place
            for name, value in pin["parameters"].items()
            if name not in given
        }

    def before(self, name: str, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> None:
        if name in self._wanted_inputs:
            import numpy as np

            self._export(name, (args, kwargs, np.random.get_state()))
            if name == self._wanted_inputs[-1]:
                raise SystemExit(0)  # the point is to avoid running the slow rest

    def touches_output(self, name: str) -> bool:
        return name in self._transplants or name in self._wanted_outputs

    def after(self, name: str, output: Any) -> Any:
        if name in self._wanted_outputs:
            self._export(name, output)
        if name in self._transplants:
            return portable.unpack(self._transplants[name], self._folder)
        return output

    def _export(self, name: str, value: Any) -> None:
        with contextlib.suppress(portable.NotPortableError):
            self.exported[name] = portable.pack(value, self._folder, self._origins.chosen)


def _run_in_sequence(module: Any) -> None:
    """Calls in a worker process are out of sight."""
    construct = module.Parallel.__init__

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        construct(self, *args, **kwargs)
        self.n_jobs = 1

    module.Parallel.__init__ = __init__
