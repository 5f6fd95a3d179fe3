"""The record of one run, as calls, prints and warnings add to it."""

import contextlib
import threading
from typing import Any, Callable, Dict, Iterator, List, Optional, Tuple

from ..encoding import leaves
from ..encoding.values import Values
from . import roles
from .calls import Call
from .interventions import Interventions
from .observer import Observer
from .origins import Origins
from .places import Place, Places, as_json
from .regions import TwoFeatureModels

_MOST_LEAVES = 400
_MOST_WARNINGS = 200
_SHORTEST_EXCERPT = 80  # as in `print(data.DESCR[:200])`


class Recorder:
    def __init__(self, job: Dict[str, Any]) -> None:
        self.places = Places(job["root"], job["path"], job["original_lines"])
        self.values = Values(job["arrays"], self.places)
        self.origins = Origins()
        self.interventions = Interventions(job, self.origins)
        self.two_feature_models = TwoFeatureModels()
        self.paused = 0
        self.listed_parameters: object = object()  # what `get_params` last gave the user
        self._local = threading.local()
        self.users_filters: Any = None  # the warning filters as the user's call began
        self.thread = threading.get_ident()
        self.stack: List[Call] = []
        self.calls: List[Dict[str, Any]] = []
        self.counts: Dict[str, int] = {}
        self.observer = Observer(self, job["trace"])
        self._warnings: Dict[Any, Dict[str, Any]] = {}
        self._library_texts: Dict[str, str] = {}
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
        step = threading.get_ident() == self.thread
        self.paused += step
        try:
            yield
        finally:
            self.paused -= step

    @contextlib.contextmanager
    def inspect(self) -> Iterator[None]:
        """The probe's own look at the scenario's objects: unrecorded, silent and never fatal."""
        was, self._local.inspecting = self.inspecting, True
        try:
            with self.pause():
                yield
        except Exception as error:
            self.values.omit(f"A value could not be recorded ({type(error).__name__}).")
        finally:
            self._local.inspecting = was

    def numbered(self, name: str) -> str:
        count = self.counts[name] = self.counts.get(name, 0) + 1
        return name if count == 1 else f"{name}#{count}"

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
            is_excerpt = len(text) >= _SHORTEST_EXCERPT and text in known
            text = self._library_texts[known] if is_excerpt else text
            text = text.replace(known, self._library_texts[known])
        return text

    def note_warning(self, category: type, message: str, place: Optional[Place] = None) -> None:
        if self.inspecting:
            return
        if category.__name__ == "ConvergenceWarning":
            for call in self.stack:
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
        for action in self._finishers:
            action()
        self.values.finish()
        return {
            "values": self.values.values,
            "about": self.values.about,
            "calls": [call for call in self.calls if "subject" in call],
            "warnings": list(self._warnings.values()),
            "omitted": self.values.omitted,
            "exported": self.interventions.exported,
        }
