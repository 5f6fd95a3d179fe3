"""Decide which calls belong in the record, name them, and gather what they produce."""

import contextlib
import threading
import warnings
from typing import Any, Callable, Dict, Iterator, List, Optional, Tuple

from ..encoding import leaves
from ..encoding.values import Values
from . import parameters, roles, targets
from .calls import Call
from .interventions import Interventions
from .origins import Origin, Origins
from .places import Place, Places, as_json, caller
from .regions import TwoFeatureModels

Args = Tuple[Any, ...]
Kwargs = Dict[str, Any]

_SEPARATE_CALLS = 25  # for each statement; later outputs are joined into one value
_INNER_CALLS = 60  # inside each of the user's calls
_ALL_INNER_CALLS = 600
_TRACE_FACTOR = 20  # an experiment looks further
_MOST_LEAVES = 400
_MOST_WARNINGS = 200


class Recorder:
    def __init__(self, job: Dict[str, Any]) -> None:
        self.places = Places(job["root"], job["path"], job["original_lines"])
        self.values = Values(job["arrays"], self.places)
        self.origins = Origins()
        self.interventions = Interventions(job, self.origins)
        self.two_feature_models = TwoFeatureModels()
        self.paused = 0
        self.inspecting = False
        self.users_filters: Any = None  # the warning filters as the user's call began
        self._reach = _TRACE_FACTOR if job["trace"] else 1
        self._thread = threading.get_ident()
        self._stack: List[Call] = []
        self._calls: List[Dict[str, Any]] = []
        self._counts: Dict[str, int] = {}
        self._inner_calls = 0
        self._warnings: Dict[Any, Dict[str, Any]] = {}
        self._library_texts: Dict[str, str] = {}
        self._raised: Tuple[Optional[BaseException], str] = (None, "")
        self._finishers: List[Callable[[], None]] = []

    @property
    def is_idle(self) -> bool:
        return not self._stack and not self.paused

    @contextlib.contextmanager
    def pause(self) -> Iterator[None]:
        step = threading.get_ident() == self._thread
        self.paused += step
        try:
            yield
        finally:
            self.paused -= step

    @contextlib.contextmanager
    def inspect(self) -> Iterator[None]:
        """The probe's own look at the scenario's objects: unrecorded, silent and never fatal."""
        was, self.inspecting = self.inspecting, True
        try:
            with self.pause():
                yield
        except Exception as error:
            self.values.omit(f"A value could not be recorded ({type(error).__name__}).")
        finally:
            self.inspecting = was

    # The events that `targets` routes here.

    def construct(self, _: str, init: Any, args: Args, kwargs: Kwargs) -> Any:
        model = args[0]
        if self.origins.get(model) or not self.places.is_users(caller()):
            return init(*args, **kwargs)
        subject, place = type(model).__name__, self.places.here()
        given = parameters.named(init, args[1:], kwargs)
        pins = self.interventions.pins(subject, place, given)
        self.origins.set(model, Origin(place, list(given), list(pins)))
        try:
            init(*args, **dict(kwargs, **pins))
        except Exception as error:
            name = self.numbered(f"{subject}@{place and self.places.label(place)}")
            module = targets.public_module.get(subject, "")
            where = {"place": as_json(place), "made_at": as_json(place)}
            self._calls.append(dict(where, name=name, subject=subject, module=module, raised=True))
            self.note_raised(error, name)
            raise
        self.origins.settle(model, given)
        return None

    def clone(self, _: str, clone: Any, args: Args, kwargs: Kwargs) -> Any:
        copy = clone(*args, **kwargs)
        if args:
            self.origins.inherit(copy, args[0])
        return copy

    def represent(self, _: str, represent: Any, args: Args, kwargs: Kwargs) -> Any:
        text = represent(*args, **kwargs)
        self.note_library_text(text, type(args[0]).__name__)
        return text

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
                wanted = name == "split" or bool(self.origins.get(model)) or self._is_direct()
            if wanted:
                return self._observe(name, model, function, args, kwargs)
        return function(*args, **kwargs)

    def _is_watching(self) -> bool:
        return not self.paused and threading.get_ident() == self._thread

    def _is_direct(self) -> bool:
        """Whether the user's code made the call, itself or through another library."""
        frame = caller()
        if self.places.is_users(frame):
            return True
        return not self._stack and not frame.f_globals.get("__name__", "").startswith("sklearn.")

    def _observe(self, method: str, model: Any, function: Any, args: Args, kwargs: Kwargs) -> Any:
        label = method if model is None else f"{type(model).__name__}.{method}"
        if self._stack:
            return self._observe_inner(label, method, model, function, args, kwargs)
        place = self.places.here()
        if place is None:
            return function(*args, **kwargs)
        site = f"{label}@{self.places.label(place)}"
        call = Call(self, self.numbered(site), method, model, place)
        self.users_filters = warnings.filters
        try:
            if self._counts[site] > _SEPARATE_CALLS * self._reach:
                return self._observe_in_loop(site, call, function, args, kwargs)
            with self.inspect():
                for found in parameters.models_in([*args, *kwargs.values()]):
                    targets.watch_foreign(type(found))
                    if self.origins.get(found) is None:  # loaded from a file, say
                        self.origins.set(found, Origin(None))
            return self._run(call, function, args, kwargs)
        finally:
            self.users_filters = None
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
            self.values.omit(f"Inside {top.name}, later calls were recorded only by its results.")
            with self.pause():
                return function(*args, **kwargs)
        top.inner_calls += 1
        self._inner_calls += 1
        is_users = self.places.is_users(caller())
        place = self.places.here() if is_users else parent.place
        call = Call(self, self.numbered(f"{parent.name}>{label}"), method, model, place)
        call.top, call.fields["parent"] = top, parent.name
        return self._run(call, function, args, kwargs)

    def _observe_in_loop(
        self, site: str, call: Call, function: Any, args: Args, kwargs: Kwargs
    ) -> Any:
        if self._counts[site] == _SEPARATE_CALLS * self._reach + 1:
            self.values.omit(f"Later calls of {site} were recorded only by their joined outputs.")
        origin = self.origins.get(call.model) if call.is_fit else None
        if origin is not None:
            origin.fitted_by = call.name
        if call.model is None:
            passed = parameters.named(function, args, kwargs)
            kwargs = dict(kwargs, **self.interventions.pins(call.method, call.place, passed))
        with self.pause():
            output = function(*args, **kwargs)
        if output is not call.model:
            with self.inspect():
                if call.model is None:
                    role = roles.of_function(call.method, function.__module__)
                else:
                    role = roles.of_method(call.model, call.method, output)
                for path, leaf in leaves.leaves(output, fitted=False):
                    self.values.append(f"{site}#later{path}", leaf, role, call.place)
        return output

    def _run(self, call: Call, function: Any, args: Args, kwargs: Kwargs) -> Any:
        self._calls.append(call.fields)
        self._stack.append(call)
        try:
            return call.run(function, args, kwargs)
        finally:
            self._stack.pop()

    def numbered(self, name: str) -> str:
        count = self._counts[name] = self._counts.get(name, 0) + 1
        return name if count == 1 else f"{name}#{count}"

    # What calls, prints and warnings add to the record.

    def add(
        self,
        name: str,
        value: Any,
        role: Optional[str],
        place: Optional[Place],
        as_text: bool = False,
        **about: Any,
    ) -> None:
        """With no `role`, `value` is a fitted model. `as_text` falls back on how it prints."""
        with self.inspect():
            count = 0
            for count, (path, leaf) in enumerate(leaves.leaves(value, role != "printed"), 1):
                if count > _MOST_LEAVES:
                    self.values.omit(f"Only the first {_MOST_LEAVES} parts of {name} were kept.")
                    break
                if isinstance(leaf, str) and role == "printed":
                    leaf = self._without_library_text(leaf)
                self.values.put(name + path, leaf, role or roles.of_attribute(path), place, **about)
            if role and not count and as_text:
                self.values.put(name, self._without_library_text(str(value)), role, place, **about)

    def record(self, name: str, value: Any, against: Optional[str]) -> None:
        place = self.places.here()
        self.add(self.numbered(name), value, "recorded", place, as_text=True, against=against)

    def note_library_text(self, text: str, stand_in: str) -> None:
        """scikit-learn's own wording and layout, when printed, are no result of the user's."""
        if len(self._library_texts) > 100:
            self._library_texts.clear()
        if len(text) > len(stand_in):
            self._library_texts[text] = stand_in

    def _without_library_text(self, text: str) -> str:
        for known in sorted(self._library_texts, key=len, reverse=True):
            text = text.replace(known, self._library_texts[known])
        return text

    def note_warning(self, category: type, message: str, place: Optional[Place] = None) -> None:
        if self.inspecting:
            return
        if category.__name__ == "ConvergenceWarning":
            for call in self._stack:
                call.fields["converged"] = False
        place = place or self.places.here()
        message = self.places.portable(message[:2000])
        if len(self._warnings) >= _MOST_WARNINGS:
            self.values.omit(f"Warnings past the first {_MOST_WARNINGS} were not recorded.")
            return
        kinds = [base.__name__ for base in category.__mro__]
        entry = {
            "category": category.__name__,
            "message": message,
            "place": as_json(place),
            "deprecation": any("Deprecat" in kind or kind == "FutureWarning" for kind in kinds),
            "call": self._stack[-1].name if self._stack else None,
        }
        self._warnings.setdefault((category, message, place), entry)

    def note_raised(self, error: BaseException, name: str) -> None:
        if self._raised[0] is not error:
            self._raised = (error, name)

    def call_that_raised(self, error: BaseException) -> Optional[str]:
        return self._raised[1] if self._raised[0] is error else None

    def when_finished(self, action: Callable[[], None]) -> None:
        self._finishers.append(action)

    def finish(self) -> Dict[str, Any]:
        for action in self._finishers:
            action()
        self.values.finish()
        return {
            "values": self.values.values,
            "about": self.values.about,
            "calls": [call for call in self._calls if "subject" in call],
            "warnings": list(self._warnings.values()),
            "omitted": self.values.omitted,
            "exported": self.interventions.exported,
        }
