"""Where each estimator came from, kept beside it so that its pickle stays as it was."""

import weakref
from typing import Any, Container, Dict, Optional, Sequence, Set, Tuple

from ...places import Place
from . import parameters


class Origin:
    def __init__(self, place: Optional[Place], given: Sequence[str] = ()) -> None:
        self.place = place
        self.given = given  # the names of the parameters that the user passed
        self.fitted_by: Optional[str] = None
        # What the model itself made of its defaults: some replace "warn" as they go.
        self.standard: Dict[str, Any] = {}


class Origins:
    """Only the user's models and their clones have an origin; a library's helpers have none."""

    def __init__(self) -> None:
        # By identity: a model may define `__eq__` and be unhashable.
        self._origins: Dict[int, Tuple[Any, Origin]] = {}
        self._replaced: Set[Tuple[type, str, str]] = set()  # what a class made of a default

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
            inherited = Origin(origin.place, origin.given)
            inherited.standard = origin.standard
            self.set(clone, inherited)

    def settle(self, model: Any, chosen: Container[str]) -> None:
        """Whatever the model has just done to its other parameters was not the user's choice."""
        origin = self.get(model)
        if origin is not None:
            own = {k: v for k, v in parameters.current(model).items() if k not in chosen}
            origin.standard = dict(origin.standard, **own)
            standard = parameters.defaults(type(model).__init__)
            replaced = (name for name, value in own.items() if value is not standard[name])
            self._replaced.update(_spelled(model, name, own[name]) for name in replaced)

    def is_librarys(self, model: Any, name: str, value: Any) -> bool:
        """Whether a parameter has the library's own value. The model may be a loaded copy."""
        default = parameters.defaults(type(model).__init__)[name]
        return (
            parameters.is_default(value, default) or _spelled(model, name, value) in self._replaced
        )

    def chosen(self, model: Any) -> Dict[str, Any]:
        """Return what the user passed to the constructor, or has set since."""
        origin, current = self.get(model), parameters.current(model)
        if origin is None:
            return current  # a library chose them all
        standard = dict(parameters.defaults(type(model).__init__), **origin.standard)
        names = {*origin.given, *parameters.changed(model, standard)}
        return {name: value for name, value in current.items() if name in names}

    def describe(self, model: Any) -> Tuple[Dict[str, Any], Optional[str]]:
        origin = self.get(model)
        return self.chosen(model), origin.fitted_by if origin else None


def _spelled(model: Any, name: str, value: Any) -> Tuple[type, str, str]:
    return type(model), name, str(parameters.plain(value))
