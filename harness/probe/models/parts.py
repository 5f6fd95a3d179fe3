"""The models in a loaded object, and the steps inside a model."""

import datetime
from typing import Any, Dict, Iterable, Iterator, List, Set, Tuple

from ..encoding import arrays
from . import allowed

METHODS = ("predict", "predict_proba", "decision_function", "transform", "score_samples")
COLUMN_NAMES = ("feature_names_in_", "_feature_names_in", "_df_columns")  # the newest first
Named = Tuple[str, Any]

_DEEPEST = 12
_MOST_PARTS = 500
_SAMPLED_ITEMS = 64


def has_method(model: Any, name: str) -> bool:
    try:
        return not isinstance(model, type) and callable(getattr(model, name))
    except Exception:  # not always an AttributeError: the method depends on a parameter
        return False


def has_member(model: Any, name: str) -> bool:
    try:
        getattr(model, name)
    except Exception:
        return False
    return True


def public_members(model: Any) -> List[str]:
    """Return the attributes and methods that code around the model can use."""
    return [name for name in dir(model) if not name.startswith("_") and has_member(model, name)]


def methods_of(model: Any) -> List[str]:
    return [name for name in METHODS if has_method(model, name)]


def is_users(value: Any) -> bool:
    """Whether its class is neither scikit-learn's nor that of a known library of models."""
    return not allowed.is_of_library(type(value).__module__)


def is_estimator(value: Any) -> bool:
    kind = type(value)
    is_table = str(kind.__module__).partition(".")[0] in ("pandas", "scipy")
    if is_search_tree(value):
        return True
    is_compiled = str(kind.__module__).startswith("sklearn.") and not hasattr(value, "__dict__")
    return not (is_table or is_compiled) and any(hasattr(kind, name) for name in ("fit", *METHODS))


def state(value: Any) -> Dict[str, Any]:
    return {} if isinstance(value, type) else getattr(value, "__dict__", {})


def models_in(loaded: Any) -> List[Named]:
    """Return the object itself, or the models in a dict, a list or an object of the user's."""
    if is_estimator(loaded):
        return [(type(loaded).__name__, loaded)]
    found: Dict[str, Any] = {}
    for path, model in _nearest(loaded, [], set()):
        name = "/".join(path)
        name = f"{type(model).__name__}[{name}]" if name.isdigit() else name
        found[f"{name}#{len(found)}" if name in found else name] = model
    return list(found.items())


def all_models(loaded: Any) -> List[Named]:
    """Return the models, and after each those that classes of the user's hold inside it.

    Nothing says that such a class calls all that it holds.
    """
    found = []
    for name, model in models_in(loaded):
        found.append((name, model))
        found += [(f"{name}/{path}", inner) for path, inner in held_by_users(model)]
    return found


def data_around(loaded: Any) -> List[Tuple[str, List[str]]]:
    """Return, as words, what a file holds beside its models, such as a threshold or labels."""
    if is_estimator(loaded):
        return []
    found = [(str(name), list(_words(item, {id(loaded)}))) for name, item in _items(loaded)]
    return [(name, words) for name, words in found if words]


def _words(value: Any, outer: Set[int]) -> Iterator[str]:
    if is_estimator(value) or id(value) in outer or len(outer) > _DEEPEST:
        return
    if arrays.is_pandas(value) and hasattr(value, "to_dict"):
        value = value.to_dict()
    elif hasattr(value, "tolist") and not isinstance(value, type):
        value = value.tolist()
    if isinstance(value, (set, frozenset)):
        yield from sorted(map(str, value))
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _words(item, outer | {id(value)})
    elif isinstance(value, (str, bytes, int, float, datetime.date, type(None))):
        yield str(value)
    else:
        for name, item in _items(value):
            yield from (f"{name}={word}" for word in _words(item, outer | {id(value)}))


def _items(value: Any) -> Iterable[Tuple[Any, Any]]:
    if isinstance(value, (list, tuple)):
        return enumerate(value)
    return (value if isinstance(value, dict) else state(value)).items()


def held_by_users(model: Any) -> List[Named]:
    every = steps(model)
    held = {id(part) for _, step in every if _is_wholly_users(step) for _, part in children(step)}
    return [
        (path, step)
        for path, step in every[1:]
        if id(step) in held and any(has_learned(inner) for _, inner in steps(step))
    ]


def booster_of(model: Any) -> Any:
    """Return the booster of XGBoost or LightGBM that the model is or holds, or None."""
    return model if type(model).__name__ == "Booster" else state(model).get("_Booster")


def is_search_tree(value: Any) -> bool:
    kind = type(value)
    return str(kind.__module__).startswith("sklearn.neighbors") and hasattr(kind, "query")


def is_tree(model: Any) -> bool:
    return hasattr(state(model).get("tree_"), "threshold")


def has_learned(model: Any) -> bool:
    """CatBoost keeps all that it learns in `_object`."""
    is_other = booster_of(model) is not None or is_search_tree(model) or "_object" in state(model)
    return is_other or names_learning(state(model))


def names_learning(attributes: Iterable[str]) -> bool:
    """Whether any is named as what a fit stores. Old weights of terms were private."""
    return any(name.endswith("_") or name == "_idf_diag" for name in attributes)


def _is_wholly_users(step: Any) -> bool:
    """A class that extends an estimator of a library has that one's parts, and calls them."""
    bases = type(step).__mro__
    return not any(allowed.is_of_library(b.__module__) and hasattr(b, "fit") for b in bases)


def children(model: Any) -> List[Named]:
    """Return its own steps. The trees of a forest are not steps, nor are private helpers."""
    is_open = _is_wholly_users(model)
    own = {
        name: value for name, value in state(model).items() if is_open or not name.startswith("_")
    }
    if "n_estimators" in own:
        own.pop("estimators_", None)
    seen = {id(model)}
    # Fitted copies before their templates, and of those the ones that carry the user's names.
    order = sorted(own, key=lambda name: (not name.endswith("_"), not name.startswith("named")))
    return [
        ("/".join(path[1:] if path[1:] and not path[1].isdigit() else path), part)
        for name in order
        if name + "_" not in own and name != "cv_results_"
        for path, part in _nearest(own[name], [name], seen)
    ]


def steps(model: Any) -> List[Named]:
    """Return the model, under the empty name, and every step at any depth, outermost first."""
    found = [("", model)]
    seen = {id(model)}
    for path, parent in found:
        for name, part in children(parent):
            if id(part) not in seen and len(found) < _MOST_PARTS:
                seen.add(id(part))
                found.append((f"{path}/{name}".lstrip("/"), part))
    return found


def classes_inside(step: Any, others: Set[int]) -> List[str]:
    """Return the classes that a step is made of, leaving out the `others`, which are steps too."""
    names, pending, seen = set(), [(step, 0)], set(others)
    for value, depth in pending:
        names.add(type(value).__name__)
        for _, item in _members(value)[:_SAMPLED_ITEMS] if depth < 4 else ():
            if id(item) not in seen:
                seen.add(id(item))
                pending.append((item, depth + 1))
    return sorted(names)


def _nearest(value: Any, path: List[str], seen: Set[int]) -> Iterator[Tuple[List[str], Any]]:
    if id(value) in seen or len(path) > _DEEPEST:
        return
    seen.add(id(value))
    if is_estimator(value):
        yield path, value
    else:
        for name, item in _members(value):
            yield from _nearest(item, [*path, name], seen)


def _members(value: Any) -> List[Named]:
    if isinstance(value, dict):
        items: Any = value.items()
    elif arrays.is_pandas(value) and value.ndim == 2:
        items = ((name, cells.values) for name, cells in value.items() if cells.dtype == object)
    elif isinstance(value, (list, tuple)) or str(getattr(value, "dtype", "")) == "object":
        listed = getattr(value, "flat", value)
        items = (item[:2] if _is_named(item) else (i, item) for i, item in enumerate(listed))
    else:
        items = state(value).items()
    plain = (str, bytes, int, float, type(None))
    return [
        (str(name), item)
        for name, item in items
        if not isinstance(item, plain) and getattr(item, "shape", None) != ()
    ]


def _is_named(item: Any) -> bool:
    return isinstance(item, (tuple, list)) and len(item) in (2, 3) and isinstance(item[0], str)
