"""Decide which calls belong in the record, and name them. `targets` routes every call here."""

import threading
import warnings
from typing import TYPE_CHECKING, Any, Dict, Tuple

from ..encoding import leaves
from . import CUT_SHORT, IN_WORKERS, parameters, roles, targets
from .calls import Call
from .origins import Origin
from .places import as_json, caller

if TYPE_CHECKING:
    from .recorder import Recorder

Args = Tuple[Any, ...]
Kwargs = Dict[str, Any]

_SEPARATE_CALLS = 25  # for each statement; later outputs are joined into one value
_INNER_CALLS = 60  # inside each of the user's calls
_ALL_INNER_CALLS = 600
_TRACE_FACTOR = 20  # an experiment looks further


class Observer:
    def __init__(self, recorder: "Recorder", trace: bool) -> None:
        self._recorder = recorder
        self._stack = recorder.stack
        self._reach = _TRACE_FACTOR if trace else 1
        self._inner_calls = 0

    def construct(self, _: str, init: Any, args: Args, kwargs: Kwargs) -> Any:
        model = args[0]
        if self._recorder.origins.get(model) or not self._recorder.places.is_users(caller()):
            return init(*args, **kwargs)
        subject, place = type(model).__name__, self._recorder.places.here()
        given = parameters.named(init, args[1:], kwargs)
        pins = self._recorder.interventions.pins(subject, place, given)
        self._recorder.origins.set(model, Origin(place, list(given), list(pins)))
        try:
            init(*args, **dict(kwargs, **pins))
        except Exception as error:
            name = self._recorder.numbered(
                f"{subject}@{place and self._recorder.places.label(place)}"
            )
            module, inherits = targets.public_module.get(subject, ""), targets.inherits(type(model))
            where = {"place": as_json(place), "made_at": as_json(place)}
            self._recorder.calls.append(
                dict(
                    where, name=name, subject=subject, module=module, inherits=inherits, raised=True
                )
            )
            self._recorder.note_raised(error, name)
            raise
        self._recorder.origins.settle(model, given)
        return None

    def clone(self, _: str, clone: Any, args: Args, kwargs: Kwargs) -> Any:
        copy = clone(*args, **kwargs)
        if args:
            self._recorder.origins.inherit(copy, args[0])
        return copy

    def represent(self, _: str, represent: Any, args: Args, kwargs: Kwargs) -> Any:
        text = represent(*args, **kwargs)
        self._recorder.note_library_text(text, type(args[0]).__name__)
        return text

    def list_parameters(self, _: str, get_params: Any, args: Args, kwargs: Kwargs) -> Any:
        listed = get_params(*args, **kwargs)
        if self._recorder.is_idle and self._recorder.places.is_users(caller()):
            self._recorder.listed_parameters = listed
            with self._recorder.inspect():
                self._recorder.note_library_text(str(listed), "")
        return listed

    def gather(self, owner: str, gather: Any, args: Args, kwargs: Kwargs) -> Any:
        recorder, source = self._recorder, caller()
        calls_before = len(recorder.calls)
        output = gather(*args, **kwargs)
        is_map = source.f_globals.get("__name__") == "concurrent.futures._base"
        if (
            recorder.is_idle
            and self._is_watching()
            and (is_map or recorder.places.is_users(source))
        ):
            place = recorder.places.here()
            if place is not None and not hasattr(output, "__next__"):
                name = recorder.numbered(f"{owner}@{recorder.places.label(place)}")
                recorder.add(name, output, "recorded", place)
                # A future is mostly a thread's, whose calls tell on themselves.
                if owner != "Future" and len(recorder.calls) == calls_before:
                    recorder.values.omit(IN_WORKERS)
        return output

    def function(self, name: str, function: Any, args: Args, kwargs: Kwargs) -> Any:
        if self._is_watching():
            source = caller().f_globals.get("__name__", "")
            is_scorer = source.startswith("sklearn.") and source.endswith("scorer")
            if self._is_direct() or (is_scorer and self._stack):
                return self._observe(name, None, function, args, kwargs)
        return function(*args, **kwargs)

    def method(self, name: str, function: Any, args: Args, kwargs: Kwargs) -> Any:
        if self._is_watching() and args and targets.is_model(args[0]):
            model = args[0]
            if self._stack and self._stack[-1].model is model:
                # How a model calls itself differs by release, but a score hides predictions.
                wanted = (self._stack[-1].method, name) == ("score", "predict")
            else:
                wanted = (
                    name == "split" or bool(self._recorder.origins.get(model)) or self._is_direct()
                )
            if wanted:
                return self._observe(name, model, function, args, kwargs)
        return function(*args, **kwargs)

    def _is_watching(self) -> bool:
        if self._recorder.paused:
            return False
        if threading.get_ident() == self._recorder.thread:
            return True
        if not self._stack and self._recorder.places.is_users(caller()):
            self._recorder.values.omit(IN_WORKERS)
        return False

    def _is_direct(self) -> bool:
        """Whether the user's code made the call, itself or through another library."""
        frame = caller()
        if self._recorder.places.is_users(frame):
            return True
        return not self._stack and not frame.f_globals.get("__name__", "").startswith("sklearn.")

    def _observe(self, method: str, model: Any, function: Any, args: Args, kwargs: Kwargs) -> Any:
        label = method if model is None else f"{type(model).__name__}.{method}"
        if self._stack:
            return self._observe_inner(label, method, model, function, args, kwargs)
        place = self._recorder.places.here()
        if place is None:
            return function(*args, **kwargs)
        site = f"{label}@{self._recorder.places.label(place)}"
        call = Call(self._recorder, self._recorder.numbered(site), method, model, place)
        self._recorder.users_filters = warnings.filters
        try:
            if self._recorder.counts[site] > _SEPARATE_CALLS * self._reach:
                return self._observe_in_loop(site, call, function, args, kwargs)
            with self._recorder.inspect():
                for found in parameters.models_in([*args, *kwargs.values()]):
                    targets.watch_foreign(type(found))
                    if self._recorder.origins.get(found) is None:  # loaded from a file, say
                        self._recorder.origins.set(found, Origin(None))
            return self._run(call, function, args, kwargs)
        finally:
            self._recorder.users_filters = None
            if call.is_fit or model is None:
                targets.rewatch_foreign()

    def _observe_inner(
        self, label: str, method: str, model: Any, function: Any, args: Args, kwargs: Kwargs
    ) -> Any:
        parent = self._stack[-1]
        top = parent.top
        if (
            top.inner_calls >= _INNER_CALLS * self._reach
            or self._inner_calls >= _ALL_INNER_CALLS * self._reach
        ):
            self._recorder.values.omit(CUT_SHORT.format(top.name))
            with self._recorder.pause():
                return function(*args, **kwargs)
        top.inner_calls += 1
        self._inner_calls += 1
        is_users = self._recorder.places.is_users(caller())
        place = self._recorder.places.here() if is_users else parent.place
        call = Call(
            self._recorder, self._recorder.numbered(f"{parent.name}>{label}"), method, model, place
        )
        call.top, call.fields["parent"] = top, parent.name
        return self._run(call, function, args, kwargs)

    def _observe_in_loop(
        self, site: str, call: Call, function: Any, args: Args, kwargs: Kwargs
    ) -> Any:
        if self._recorder.counts[site] == _SEPARATE_CALLS * self._reach + 1:
            self._recorder.values.omit(
                f"Later calls of {site} were recorded only by their joined outputs and fits."
            )
        origin = self._recorder.origins.get(call.model) if call.is_fit else None
        if origin is not None:
            origin.fitted_by = call.name
        if call.model is None:
            passed = parameters.named(function, args, kwargs)
            kwargs = dict(
                kwargs, **self._recorder.interventions.pins(call.method, call.place, passed)
            )
        with self._recorder.pause():
            output = function(*args, **kwargs)
        if output is not call.model:
            with self._recorder.inspect():
                if call.model is None:
                    role = roles.of_function(call.method, function.__module__)
                else:
                    role = roles.of_method(call.model, call.method, output)
                for path, leaf in leaves.leaves(output, fitted=False):
                    self._recorder.values.append(f"{site}#later{path}", leaf, role, call.place)
        if call.is_fit:
            with self._recorder.inspect():
                for path, leaf in leaves.leaves(call.model):
                    role = roles.of_attribute(path)
                    self._recorder.values.append(f"{site}#later{path}", leaf, role, call.place)
        return output

    def _run(self, call: Call, function: Any, args: Args, kwargs: Kwargs) -> Any:
        self._recorder.calls.append(call.fields)
        self._stack.append(call)
        try:
            return call.run(function, args, kwargs)
        finally:
            self._stack.pop()
