"""Make the target's object of one of the original's, by rules that name no class."""

import contextlib
import functools
import inspect
from typing import Any, Dict, List, Optional, Set

from .. import questions
from ..outputs import describe_error
from . import Obstacle, checks, names, parameters, special, twins
from .layout import Layout, NotDerivable, stem
from .stored import Old, Store


class Carrier:
    """Carries objects, and takes each estimator only once it answers as the original did."""

    def __init__(self, exported: Dict[str, Any], folder: str) -> None:
        self._exported = exported
        self._folder = folder
        self._layouts: Dict[int, Optional[Layout]] = {}

    def carry(self, old: Old) -> Any:
        part = self._exported["parts"].get(str(old.position))
        if part is None:
            return self._plainly(old, {})
        try:
            return self._first_that_passes(old, part)
        except Obstacle as error:
            error.part = error.part or part["name"]
            raise

    def _first_that_passes(self, old: Old, part: Dict[str, Any]) -> Any:
        try:
            plain = self._plainly(old, part)
            problem = checks.first_problem(plain, part["search"], self._folder)
        except Obstacle:
            raise
        except Exception as error:
            raise Obstacle(f"it cannot be rebuilt ({describe_error(error)})") from error
        if not problem:
            return plain
        for propose in special.alternatives(old):
            told = len(old.store.remarks)
            with contextlib.suppress(Exception):  # it is only a proposal
                other = propose(old, plain)
                if not checks.first_problem(other, part["search"], self._folder):
                    return other
            del old.store.remarks[told:]
        raise Obstacle(problem)

    def _plainly(self, old: Old, part: Dict[str, Any]) -> Any:
        replace = special.replacement(old)
        if replace is not None:
            return replace(old)
        if old.node["form"] == "call":
            return old.store.call(old)
        kind = names.find(*old.node["class"])
        new = object.__new__(kind)
        if not part:  # what it holds may lead back to it
            old.store.made[old.position] = new
        if old.node["base"] is None:
            vars(new).update({name: old[name] for name in old.state})
            return new
        base = names.find(*old.node["base"])
        given = parameters.carried(old, base, old.__getitem__)
        if hasattr(base, "get_params"):
            vars(new).update(vars(base(**given)))
        else:
            vars(new).update(_as_stored(given, old))
        layout = self._layout(part.get("twins"), old.store)
        _transplant(old, new, given, layout)
        if layout is not None:
            _derive(old, new, layout, part["width"])
        elif old.is_fitted:
            _rename_by_code(old, new)
        special.complete(old, new)
        if hasattr(new, "__setstate__") and hasattr(new, "__getstate__"):
            new.__setstate__(new.__getstate__())  # some classes rebuild a part of themselves here
        _keep_computed(old, new, part.get("public", ()))
        lacking = [name for name in layout.attributes if not hasattr(new, name)] if layout else []
        public = [f"`{name}`" for name in lacking if questions.is_attribute(name)]
        if public:
            old.remark(f"lacks {', '.join(public)}, which the original did not keep")
        return new

    def _layout(self, number: Optional[int], store: Store) -> Optional[Layout]:
        if number is None:
            return None
        if number not in self._layouts:
            self._layouts[number] = None
            pair = self._exported["twins"][number]
            told = len(store.remarks)
            with contextlib.suppress(Exception):  # without twins, less can be derived
                old = [Old(store, twin["model"]["node"]) for twin in pair]
                new = [
                    twins.fit(
                        _unfitted(store, twin["model"]),
                        twin["inputs"],
                        store.value(twin["target"]),
                        self._folder,
                    )
                    for twin in pair
                ]
                self._layouts[number] = Layout(old, new)
            del store.remarks[told:]
        return self._layouts[number]


def _as_stored(given: Dict[str, Any], old: Old) -> Dict[str, Any]:
    """A helper's constructor is not run, so its new parameters are taken to be attributes."""
    return {name: v for name, v in given.items() if name in old or name not in old.node["defaults"]}


def _transplant(old: Old, new: Any, given: Dict[str, Any], layout: Optional[Layout]) -> None:
    """Copy what the original learned, and whatever its owner attached to it."""
    is_estimator = hasattr(new, "get_params")
    for name in old.state:
        if name in given or (is_estimator and name in old.node["defaults"]):
            continue
        if special.is_remade(old, name) or hasattr(getattr(type(new), name, None), "__set__"):
            continue
        is_obsolete = layout is not None and layout.is_obsolete(name)
        if is_obsolete and (name.startswith("_") or not old.store.is_data(old.attributes[name])):
            continue  # public numbers stay, for the owner's code that reads them
        try:
            vars(new)[name] = old[name]
        except Obstacle as error:
            # The checks show whether a private helper is missed. A model is never left out.
            if error.part or not name.startswith("_"):
                raise
    for name, successor in special.renames.ATTRIBUTES.items():
        if (
            name in old.state
            and successor in _names_in_code(new.__class__)
            and successor not in old
        ):
            vars(new)[successor] = old[name]


def _keep_computed(old: Old, new: Any, public: List[str]) -> None:
    """Store what the old class computed and the new one does not, such as `n_features_`."""
    for name in filter(questions.is_attribute, public):
        is_gone = name not in vars(new) and not hasattr(type(new), name)
        is_computed = name in old and name not in old.state
        if is_gone and is_computed and old.store.is_data(old.attributes[name]):
            vars(new)[name] = old[name]


def _derive(old: Old, new: Any, layout: Layout, width: Optional[int]) -> None:
    """Fill the attributes that a fit stores on the target, and did not in the original."""
    for name in layout.attributes:
        if name in vars(new) or special.is_remade(old, name):
            continue
        renamed = [
            source
            for source in old.state
            if stem(source) == stem(name) and source != name and layout.is_obsolete(source)
            if source not in old.node["defaults"]
        ]
        with contextlib.suppress(NotDerivable):
            if name in old and name not in old.state:
                vars(new)[name] = old[name]
            elif renamed:
                vars(new)[name] = old[renamed[0]]
            elif name != "n_features_in_":
                vars(new)[name] = layout.derive(name, old)
            elif width is not None:
                vars(new)[name] = width


def _rename_by_code(old: Old, new: Any) -> None:
    """Without twins, the names in the class's own code show that `x_mean_` became `_x_mean`."""
    learned = {stem(name): name for name in old.state if name in vars(new) and name != stem(name)}
    for name in sorted(_names_in_code(new.__class__)):
        if name != stem(name) and stem(name) in learned and not hasattr(type(new), name):
            vars(new).setdefault(name, old[learned[stem(name)]])


@functools.lru_cache(maxsize=None)
def _names_in_code(kind: Any) -> Set[str]:
    functions = [f for base in kind.__mro__ for f in vars(base).values() if inspect.isfunction(f)]
    codes = [getattr(inspect.unwrap(function), "__code__", None) for function in functions]
    return {name for code in codes if code for name in code.co_names}


def _unfitted(store: Store, stored: Any) -> Any:
    """Return the target's form of a twin's parameter, with every estimator in it unfitted."""
    old = store.old(stored)
    if old is None:
        return store.value(stored)
    if old.node["form"] in ("list", "tuple"):
        items: List[Any] = [_unfitted(store, item) for item in old.node["items"]]
        return items if old.node["form"] == "list" else tuple(items)
    if "BaseEstimator" not in old.lineage or old.node["class"] != old.node["base"]:
        return store.value(stored)
    kind = names.find(*old.node["class"])
    attributes = old.attributes
    return kind(**parameters.carried(old, kind, lambda name: _unfitted(store, attributes[name])))
