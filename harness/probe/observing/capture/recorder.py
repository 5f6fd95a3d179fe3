"""The record of one run, as calls, prints and warnings add to it."""

import contextlib
import threading
from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple

from ...encoding import leaves
from ...encoding.values import Values
from ...places import Place, Places, as_json
from . import roles
from .fits import Fits
from .interventions import Interventions
from .library_texts import LibraryTexts
from .origins import Origins
from .regions import TwoFeatureModels
from .samples import Samples

_MOST_WARNINGS = 200


def is_deprecation(category: type) -> bool:
    kinds = [base.__name__ for base in getattr(category, "__mro__", ())]
    return any("Deprecat" in kind or kind == "FutureWarning" for kind in kinds)


class OpenCall:
    """A recorded call that has begun."""

    def __init__(self, name: str, method: str, model: Any, place: Optional[Place]) -> None:
        self.name = name
        self.method = method  # or the function's name, where there is no model
        self.model = model
        self.place = place
        self.top = self
        self.inner_calls = 0
        self.fields: Dict[str, Any] = {"name": name, "place": as_json(place)}


class Recorder:
    def __init__(self, job: Dict[str, Any], places: Optional[Places] = None) -> None:
        self.places = places or Places(job["root"], job["path"], job["original_lines"])
        self.values = Values(job["arrays"], self.places.portable)
        self.origins = Origins()
        self.interventions = Interventions(job, self.origins)
        self.fits = Fits(job, self)
        self.two_feature_models = TwoFeatureModels()
        self.paused = 0
        self.listed_parameters: object = object()  # what `get_params` last gave the user
        self._local = threading.local()
        self.users_filters: Any = None  # the warning filters as the user's call began
        self.thread = threading.get_ident()
        self.stack: List[OpenCall] = []
        self.calls: List[Dict[str, Any]] = []
        self.inner_calls = 0
        self.watched_calls = 0  # those past a bound too, which are not recorded
        self.counts: Dict[str, int] = {}
        self.is_tracing: bool = job["trace"]
        self.library_texts = LibraryTexts()
        self.samples = Samples()
        self.has_used_stored_work = False  # a model that this run did not fit, or a cached result
        self.has_workers = False  # the user's own threads or processes
        self.has_results_of_workers = False
        self.trained_in_thread: Optional[Tuple[str, int]] = None  # a file and a line
        self.has_fitted_outside = False  # with none of the project's code on the stack
        self.unseeded: Optional[Place] = None
        self.process_ids: List[int] = []  # those that the user's code asked for
        self.variables_read: Set[str] = set()  # of the environment
        self._warnings: Dict[Any, Dict[str, Any]] = {}
        self._raised: Tuple[Optional[BaseException], str] = (None, "")
        self._finishers: List[Callable[[], None]] = []

    @property
    def inspecting(self) -> bool:
        return getattr(self._local, "inspecting", False)

    @property
    def is_idle(self) -> bool:
        return not self.stack and not self.paused

    @contextlib.contextmanager
    def pause(self) -> Iterator[None]:
        step = 1 if threading.get_ident() == self.thread else 0
        self.paused += step
        try:
            yield
        finally:
            self.paused -= step

    @contextlib.contextmanager
    def inspect(self) -> Iterator[None]:
        """Let the probe look at the scenario's objects: unrecorded, silent and never fatal."""
        was, self._local.inspecting = self.inspecting, True
        try:
            with self.pause():
                yield
        except Exception as error:
            self.values.miss(f"gives a value that could not be recorded ({type(error).__name__})")
        finally:
            self._local.inspecting = was

    def numbered(self, name: str) -> str:
        count = self.counts[name] = self.counts.get(name, 0) + 1
        return name if count == 1 else f"{name}#{count}"

    def add(
        self, name: str, value: Any, role: Optional[str], place: Optional[Place], **about: Any
    ) -> None:
        """Record the parts of `value`. With no `role`, it is a fitted model."""
        with self.inspect():
            for leaf in leaves.leaves(value, fitted=role != "printed"):
                self.add_leaf(name, leaf, role, place, **about)

    def add_leaf(
        self,
        name: str,
        leaf: leaves.Leaf,
        role: Optional[str],
        place: Optional[Place],
        **about: Any,
    ) -> None:
        value = leaf.value
        if type(value) is str and role == "printed":
            value = self.library_texts.without(value)
        if leaf.owner and not self.places.defines(leaf.owner):
            about["is_attribute"] = True
        if role is None or (leaf.owner and roles.of_attribute(leaf.path) == "diagnostic"):
            role = roles.of_attribute(leaf.path)
        self.values.put(name + leaf.path, value, role, place, **about)

    def has_fitted_the_like(self, model: Any) -> bool:
        """Whether a fit of this run left the state that the model has, as if it were a copy."""
        fits = [c["name"] for c in self.calls if c.get("subject") == type(model).__name__]
        state = Values(self.values.folder, self.places.portable)
        for leaf in leaves.leaves(model) if fits else ():
            state.put(leaf.path, leaf.value, "fitted", None)
        known, parts = self.values.values, state.values.items()
        return bool(parts) and any(all(known.get(fit + p) == v for p, v in parts) for fit in fits)

    def record(self, name: str, value: Any, against: Optional[str]) -> None:
        self.add(self.numbered(name), value, "recorded", self.places.here(), against=against)

    def note_warning(self, category: type, message: str, place: Optional[Place] = None) -> None:
        if self.inspecting:
            return
        self.fits.note_warning(category, message)
        if category.__name__ == "ConvergenceWarning":
            for call in self.stack:
                call.fields["converged"] = False
        place = place or self.places.here()
        message = self.places.portable(message[:2000])
        if len(self._warnings) >= _MOST_WARNINGS:
            self.values.omit(f"Warnings past the first {_MOST_WARNINGS} were not recorded.")
            return
        entry = {
            "category": category.__name__,
            "message": message,
            "place": as_json(place),
            "deprecation": is_deprecation(category),
            "call": self.stack[-1].name if self.stack else None,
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
        while self._finishers:
            self._finishers.pop(0)()
        self.values.finish()
        return {
            "values": self.values.values,
            "about": self.values.about,
            "calls": [call for call in self.calls if "subject" in call],
            "warnings": list(self._warnings.values()),
            "omitted": self.values.omitted,
            "unseen": self.values.unseen,
            "unseeded": as_json(self.unseeded),
            "process_ids": self.process_ids,
            "exported": dict(
                self.interventions.exported,
                variables=sorted(self.variables_read),
                spared_seconds=self.fits.spared_seconds,
            ),
        }
