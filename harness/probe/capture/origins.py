"""Where each estimator came from, kept beside it so that its pickle stays as it was."""

import weakref
from typing import Any, Dict, Optional, Sequence, Tuple

from . import parameters
from .places import Place


class Origin:
    def __init__(
        self, place: Optional[Place], given: Sequence[str] = (), pinned: Sequence[str] = ()
    ) -> None:
        self.place = place
        self.given = given  # the names of the parameters that the user passed
        self.pinned = pinned  # and of those that an experiment added
        self.fitted_by: Optional[str] = None


class Origins:
    """Only the user's models and their clones have an origin; a library's helpers have none."""

    def __init__(self) -> None:
        # By identity: a model may define `__eq__` and be unhashable.
        self._origins: Dict[int, Tuple[Any, Origin]] = {}

    def get(self, model: Any) -> Optional[Origin]:
        entry = self._origins.get(id(model))
        return entry and entry[1]

    def set(self, model: Any, origin: Origin) -> None:
        key, origins = id(model), self._origins
        try:
            origins[key] = (weakref.ref(model, lambda _: origins.pop(key, None)), origin)
        except TypeError:  # it has slots
            origins[key] = (model, origin)

    def inherit(self, clone: Any, model: Any) -> None:
        origin = self.get(model)
        if origin is not None and clone is not model:
            self.set(clone, Origin(origin.place, origin.given, origin.pinned))

    def chosen(self, model: Any) -> Dict[str, Any]:
        origin = self.get(model)
        if origin is None:
            return parameters.current(model)  # a library chose them all
        return parameters.chosen(model, origin.given, origin.pinned)

    def describe(self, model: Any) -> Tuple[Dict[str, Any], Optional[str]]:
        origin = self.get(model)
        return self.chosen(model), origin.fitted_by if origin else None
