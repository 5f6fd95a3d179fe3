"""Decide which calls belong in the record, and name them. `targets` routes every call here."""

import threading
import warnings
from typing import Any, Dict, Optional, Tuple

from ... import kinds, names
from ...encoding import arrays, leaves
from ...places import Place, as_json, caller, is_standard_file
from . import CUT_SHORT, IN_WORKERS, parameters, roles, targets
from .calls import RunningCall
from .origins import Origin
from .recorder import Recorder
from .settings import note_shown_model

Args = Tuple[Any, ...]
Kwargs = Dict[str, Any]

_SEPARATE_CALLS = 25  # for each statement; later outputs are joined into one value
_INNER_CALLS = 60  # inside each of the user's calls
_ALL_INNER_CALLS = 600
_TRACE_FACTOR = 20  # an experiment looks further


class Observer:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self._stack = recorder.stack
        self._reach = _TRACE_FACTOR if recorder.is_tracing else 1

    def construct(self, _: str, init: Any, args: Args, kwargs: Kwargs) -> Any:
        model = args[0]
        if self.recorder.origins.get(model) or not self.recorder.places.is_users(caller()):
            return init(*args, **kwargs)
        place = self.recorder.places.here()
        given = parameters.named(init, args[1:], kwargs)
        self.recorder.origins.set(model, Origin(place, list(given)))
        try:
            init(*args, **kwargs)
        except Exception as error:
            self._note_failed_construction(type(model), place, error)
            raise
        self.recorder.origins.settle(model, given)
        return None

    def clone(self, _: str, clone: Any, args: Args, kwargs: Kwargs) -> Any:
        copy = clone(*args, **kwargs)
        if args:
            self.recorder.origins.inherit(copy, args[0])
        return copy

    def represent(self, _: str, represent: Any, args: Args, kwargs: Kwargs) -> Any:
        text = represent(*args, **kwargs)
        self.recorder.library_texts.note(text, type(args[0]).__name__)
        source = caller()  # the standard library's, if the model is logged
        is_shown = self.recorder.places.is_users(source) or is_standard_file(
            source.f_code.co_filename
        )
        if is_shown and self.recorder.is_idle and self._is_watching():
            note_shown_model(self.recorder, args[0], self.recorder.places.here())
        return text

    def list_parameters(self, _: str, get_params: Any, args: Args, kwargs: Kwargs) -> Any:
        listed = get_params(*args, **kwargs)
        if self.recorder.is_idle and self.recorder.places.is_users(caller()):
            self.recorder.listed_parameters = listed
            note_shown_model(self.recorder, args[0], self.recorder.places.here())
            with self.recorder.inspect():
                self.recorder.library_texts.note(str(listed))
        return listed

    def gather(self, owner: str, gather: Any, args: Args, kwargs: Kwargs) -> Any:
        recorder, source = self.recorder, caller()
        calls_before = len(recorder.calls)
        module = self._stack[-1].fields.get("module", "") if self._stack else ""
        is_search = owner == "Parallel" and module.startswith("sklearn.model_selection")
        if is_search and self._is_watching():
            output = recorder.fits.in_workers(gather, *args)
        else:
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
                with recorder.inspect():
                    parts = (leaf.value for leaf in leaves.leaves(output))
                    recorder.has_results_of_workers |= any(map(_has_numbers, parts))
                if len(recorder.calls) == calls_before:
                    recorder.has_workers = True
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
        if self._is_watching(name) and args and kinds.is_model(args[0]):
            model = args[0]
            if self._stack and self._stack[-1].model is model:
                # How a model calls itself differs by release, but a score hides predictions.
                wanted = (self._stack[-1].method, name) == ("score", "predict")
            else:
                wanted = (
                    name == "split" or bool(self.recorder.origins.get(model)) or self._is_direct()
                )
            if wanted:
                return self._observe(name, model, function, args, kwargs)
        return function(*args, **kwargs)

    def _note_failed_construction(
        self, kind: type, place: Optional[Place], error: Exception
    ) -> None:
        recorder, subject = self.recorder, kind.__name__
        name = recorder.numbered(f"{subject}@{place and recorder.places.label(place)}")
        recorder.calls.append(
            {
                "name": name,
                "subject": subject,
                "module": kinds.public_module.get(subject, ""),
                "inherits": targets.inherits(kind),
                "place": as_json(place),
                "made_at": as_json(place),
                "raised": True,
            }
        )
        recorder.note_raised(error, name)

    def _is_watching(self, called: str = "") -> bool:
        if self.recorder.paused:
            return False
        if threading.get_ident() == self.recorder.thread:
            return True
        if not self._stack and self.recorder.places.is_users(caller()):
            self.recorder.has_workers = True
            self.recorder.values.omit(IN_WORKERS)
            if called in targets.FITS:
                self.recorder.trained_in_thread = (caller().f_code.co_filename, caller().f_lineno)
        return False

    def _is_direct(self) -> bool:
        """Whether the user's code made the call, itself or through another library."""
        frame = caller()
        if self.recorder.places.is_users(frame):
            return True
        return not self._stack and not frame.f_globals.get("__name__", "").startswith("sklearn.")

    def _observe(self, method: str, model: Any, function: Any, args: Args, kwargs: Kwargs) -> Any:
        label = method if model is None else f"{type(model).__name__}.{method}"
        self.recorder.watched_calls += 1
        if self._stack:
            return self._observe_inner(label, method, model, function, args, kwargs)
        place = self.recorder.places.here()
        if place is None:
            self.recorder.has_fitted_outside |= method in targets.FITS
            return function(*args, **kwargs)
        site = f"{label}@{self.recorder.places.label(place)}"
        call = RunningCall(self.recorder, self.recorder.numbered(site), method, model, place)
        self.recorder.users_filters = warnings.filters
        try:
            if self.recorder.counts[site] > _SEPARATE_CALLS * self._reach:
                return self._observe_in_loop(site, call, function, args, kwargs)
            with self.recorder.inspect():
                for found in parameters.models_in([*args, *kwargs.values()]):
                    targets.watch_foreign(type(found))
                    if self.recorder.origins.get(found) is None:  # loaded from a file, say
                        self.recorder.origins.set(found, Origin(None))
            return self._run(call, function, args, kwargs)
        finally:
            self.recorder.users_filters = None
            if call.is_fit or model is None:
                targets.rewatch_foreign()

    def _observe_inner(
        self, label: str, method: str, model: Any, function: Any, args: Args, kwargs: Kwargs
    ) -> Any:
        parent = self._stack[-1]
        top = parent.top
        if (
            top.inner_calls >= _INNER_CALLS * self._reach
            or self.recorder.inner_calls >= _ALL_INNER_CALLS * self._reach
        ):
            self.recorder.values.omit(CUT_SHORT.format(top.name))
            return self._run_unrecorded(method, function, args, kwargs)
        top.inner_calls += 1
        self.recorder.inner_calls += 1
        is_users = self.recorder.places.is_users(caller())
        place = self.recorder.places.here() if is_users else parent.place
        call = RunningCall(
            self.recorder, self.recorder.numbered(f"{parent.name}>{label}"), method, model, place
        )
        call.top, call.fields["parent"] = top, parent.name
        return self._run(call, function, args, kwargs)

    def _observe_in_loop(
        self, site: str, call: RunningCall, function: Any, args: Args, kwargs: Kwargs
    ) -> Any:
        if self.recorder.counts[site] == _SEPARATE_CALLS * self._reach + 1:
            self.recorder.values.omit(
                f"Later calls of {site} were recorded only by their joined outputs and fits."
            )
        origin = self.recorder.origins.get(call.model) if call.is_fit else None
        if origin is not None:
            origin.fitted_by = call.name
        output = self._run_unrecorded(call.method, function, args, kwargs)
        with self.recorder.inspect():
            self._join(site + names.LATER, call, function, output)
        return output

    def _run_unrecorded(self, method: str, function: Any, args: Args, kwargs: Kwargs) -> Any:
        with self.recorder.pause():
            if method in targets.FITS:
                return self.recorder.fits.fit(function, args, kwargs)[0]
            return function(*args, **kwargs)

    def _join(self, name: str, call: RunningCall, function: Any, output: Any) -> None:
        values = self.recorder.values
        if output is not call.model and output is not None:
            if call.model is None:
                role = roles.of_function(call.method, function.__module__)
            else:
                role = roles.of_method(call.model, call.method, output)
            for leaf in leaves.leaves(output, fitted=False):
                values.append(name + leaf.path, leaf.value, role, call.place)
        for leaf in leaves.leaves(call.model) if call.is_fit else ():
            values.append(name + leaf.path, leaf.value, roles.of_attribute(leaf.path), call.place)

    def _run(self, call: RunningCall, function: Any, args: Args, kwargs: Kwargs) -> Any:
        self.recorder.calls.append(call.fields)
        self._stack.append(call)
        try:
            return call.run(function, args, kwargs)
        finally:
            self._stack.pop()


def _has_numbers(part: Any) -> bool:
    """Workers that return only None, a flag or the name of a file have kept their results."""
    return not isinstance(part, str) and arrays.canonical(part).dtype.kind in "iuf"
