"""What an experiment changes in a run: defaults, seeds, and outputs from another release."""

import contextlib
import functools
import inspect
import os
from time import process_time
from typing import Any, Dict, Tuple

from ... import upstream
from ...encoding import portable
from ...imports import after_import
from ...intercept import intercept
from .origins import Origins
from .sightings import Sightings

_SEEDS = 2**32


class Interventions:
    def __init__(self, job: Dict[str, Any], origins: Origins) -> None:
        self._transplants: Dict[str, Any] = job["transplants"]
        self._wanted_inputs = job["export_inputs"]
        self._wanted_outputs = job["export_outputs"]
        self._folder = job["arrays"]
        self._origins = origins
        self._exported: Dict[str, Any] = {}
        self._sightings = Sightings(self.after) if job["watch"] else None
        if job["trace"]:
            for name in ("joblib.parallel", "sklearn.externals.joblib.parallel"):
                after_import(name, _run_in_sequence)
        for module, *default in job["defaults"]:
            after_import(module, functools.partial(_set_default, *default))
        if job["reseed"]:
            _shift_seeds(job["reseed"])
        self._upstream = upstream.UpstreamExperiment(job["upstream"], self._exported)

    @property
    def exported(self) -> Dict[str, Any]:
        """What the run hands to the host beside its record."""
        seen = self._sightings.finish() if self._sightings else {}
        # `os.times` counts in hundredths of a second, so it would call a short run free.
        cpu = process_time() + sum(os.times()[2:4])
        return dict(self._exported, cpu=cpu, **seen)

    def before(self, name: str, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> None:
        self._upstream.before(name, args, kwargs)
        if name in self._wanted_inputs:
            import numpy as np

            self._export(name, (args, kwargs, np.random.get_state()))
            if name == self._wanted_inputs[-1]:
                raise SystemExit(0)  # the point is to avoid running the slow rest

    def touches_output(self, name: str) -> bool:
        return name in self._transplants or name in self._wanted_outputs

    def after(self, name: str, output: Any) -> Any:
        if name in self._wanted_outputs and name not in self._exported:
            self._export(name, output)
        if name in self._transplants:
            return portable.unpack(self._transplants[name], self._folder)
        return output

    def _export(self, name: str, value: Any) -> None:
        with contextlib.suppress(portable.NotPortableError):
            self._exported[name] = portable.pack(value, self._folder, self._origins.chosen)


def _set_default(subject: str, name: str, value: Any, module: Any) -> None:
    """Change the function itself, so that every construction sees it, whoever makes it."""
    function: Any = getattr(module, subject, None)
    if isinstance(function, type):
        function = function.__init__  # type: ignore[misc]
    value = tuple(value) if isinstance(value, list) else value
    layers = []  # its decorators and the probe's hook, then the function itself
    while inspect.isfunction(function):
        layers.append(function)
        function = getattr(function, "__wrapped__", None)
    for layer in layers:
        code, defaults = layer.__code__, layer.__defaults__ or ()
        optional = code.co_varnames[: code.co_argcount][-len(defaults) :] if defaults else ()
        if name in optional:
            changed = tuple(value if each == name else old for each, old in zip(optional, defaults))
            for sharing in [other for other in layers if other.__defaults__ is defaults]:
                sharing.__defaults__ = changed
        elif name in (layer.__kwdefaults__ or ()):
            layer.__kwdefaults__ = dict(layer.__kwdefaults__ or {}, **{name: value})


def _shift_seeds(shift: int) -> None:
    """Move every seed that the code or the probe gives to NumPy or to scikit-learn."""

    def shifted(original: Any, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> Any:
        if args and type(args[0]) is int:
            args = ((args[0] + shift) % _SEEDS, *args[1:])
        return original(*args, **kwargs)

    def in_numpy(random: Any) -> None:
        seed = random.seed
        random.seed = lambda *args, **kwargs: shifted(seed, args, kwargs)

    after_import("numpy.random", in_numpy)
    after_import(
        "sklearn.utils.validation", lambda module: intercept(module.check_random_state, shifted)
    )


def _run_in_sequence(module: Any) -> None:
    """Calls in a worker process are out of sight."""
    construct = module.Parallel.__init__

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        construct(self, *args, **kwargs)
        self.n_jobs = 1

    module.Parallel.__init__ = __init__
