"""Take any object apart into named arrays and texts. What cannot be taken apart gets a digest."""

import collections.abc as abc
import inspect
from typing import (
    Any,
    Callable,
    Dict,
    Iterable,
    Iterator,
    List,
    NamedTuple,
    Optional,
    Sequence,
    Tuple,
)

from ..kinds import is_array, is_model, is_scalar
from . import arrays, models, tables
from .values import Default, Opaque

_DEEPEST = 40
_SEPARATE_ITEMS = 16  # longer lists are joined, so that their names stay few
_SEPARATE_KEYS = 64
# The modules whose objects are what they print as.
_SPELLED_OUT = ("datetime", "decimal", "fractions", "pathlib", "uuid", "re", "ipaddress")
# What a data set of scikit-learn's says of its own files.
_ABOUT_A_DATA_SET = {
    *("DESCR", "frame"),
    *("filename", "data_filename", "target_filename", "data_module"),
}


class Leaf(NamedTuple):
    path: str  # such as "/coef_"
    value: Any  # a scalar, an array or a list that makes one, or `Opaque`
    owner: Optional[type]  # the class of the model whose fitted state it is part of


Leaves = Iterator[Leaf]
# Gives the paths and values of more parts of a saved model, and is told if it is the outermost.
Describe = Callable[[Any, bool], Iterable[Tuple[str, Any]]]


def leaves(value: Any, fitted: bool = True, describe: Optional[Describe] = None) -> Leaves:
    """Yield the parts of `value`.

    With `fitted` off it is taken as it prints: a model stands for its class, and any other object
    that is no container for its text. `describe` is given for what was read from a file.
    """
    return _Walk(fitted, describe).any("", value)


class _Walk:
    def __init__(self, fitted: bool, describe: Optional[Describe]) -> None:
        self._fitted = fitted
        self._describe = describe
        self._open: List[int] = []  # the objects that are being taken apart, outermost first
        self._seen: Dict[int, Any] = {}  # held, so that no other object gets the same id
        self._models: List[type] = []  # the classes of the open objects that are models

    def any(self, path: str, value: Any) -> Leaves:
        if is_scalar(value):
            yield self._leaf(path, value)
        elif value is None:
            yield self._leaf(path, "None")
        elif id(value) in self._open:
            yield self._leaf(path, "<itself>")
        elif len(self._open) > _DEEPEST:
            yield self._leaf(path, Opaque.of(value))
        else:
            self._open.append(id(value))
            try:
                yield from list(self._parts(path, value))
            except Exception:
                yield self._leaf(path, Opaque.of(value))
            finally:
                self._open.pop()

    def _leaf(self, path: str, value: Any) -> Leaf:
        return Leaf(path, value, self._models[-1] if self._models else None)

    def _parts(self, path: str, value: Any) -> Leaves:
        if is_model(value):
            yield from self._model(path, value)
        elif arrays.is_sparse(value):
            yield from (self._leaf(path + part, array) for part, array in tables.of_sparse(value))
        elif arrays.is_pandas(value):
            yield from (self._leaf(path + part, array) for part, array in tables.of_pandas(value))
            if self._describe is not None:
                yield from (self._leaf(path + part, name) for part, name in tables.name_of(value))
            if self._describe is not None or not self._fitted:
                yield from (self._leaf(path + part, each) for part, each in tables.orders_of(value))
        elif is_array(value):
            yield from self._array(path, value)
        elif type(value) in (list, tuple):  # a first test against an abstract class is slow
            yield from self._sequence(path, list(value))
        elif isinstance(value, (dict, abc.Mapping)):
            yield from self._mapping(path, value)
        elif isinstance(value, (set, frozenset)):
            yield from self._sequence(path, sorted(value, key=str))
        elif isinstance(value, (bytes, bytearray)):
            yield self._leaf(path, Opaque.unless_text(bytes(value)))
        elif isinstance(value, (abc.Sequence, abc.KeysView, abc.ValuesView, abc.ItemsView)):
            yield from self._sequence(path, list(value))
        else:
            yield from self._object(path, value)

    def _array(self, path: str, value: Any) -> Leaves:
        import numpy as np

        if getattr(value, "requires_grad", False):
            value = value.detach()
        array = np.asarray(value)
        if np.ma.is_masked(value):
            yield self._leaf(path + "/mask", np.ma.getmaskarray(value))
            array = value.filled(0)
        if array.dtype.names:
            yield from self._mapping(path, {name: array[name] for name in array.dtype.names})
        elif array.dtype.kind == "O" and any(map(_has_parts, _one_of_each_class(array.flat))):
            yield from self._sequence(path, list(array.flat))
        else:
            yield self._leaf(path, array)

    def _mapping(self, path: str, value: Any) -> Leaves:
        keys = sorted((key for key in value if not _is_bookkeeping(value, str(key))), key=str)
        is_put_out = self._describe is not None or not self._fitted
        if is_put_out and not self._models and len(value) == len(keys) > 1:
            yield self._leaf(path + "/(order)", [str(key) for key in value])  # it may be a ranking
        if not keys:
            yield self._leaf(path, "{}")
        elif len(keys) > _SEPARATE_KEYS:
            yield self._leaf(path + "/keys", [str(key) for key in keys])
            yield from self._sequence(path + "/values", [value[key] for key in keys])
        else:
            for key in keys:
                yield from self.any(f"{path}/{key}", value[key])

    def _sequence(self, path: str, items: Sequence[Any]) -> Leaves:
        if _is_column(items) or _is_table(items):
            yield self._leaf(path, list(items))
        elif self._models and all(map(models.is_step, items)):
            for name, step, *_ in items:
                if is_model(step):
                    yield from self.any(f"{path}/{name}", step)
        elif self._models and all(hasattr(item, "tree_") for item in items):
            yield from (self._leaf(path + part, sums) for part, sums in models.forest(items))
        elif len(items) <= _SEPARATE_ITEMS:
            for index, item in enumerate(items):
                yield from self.any(f"{path}/{index}", item)
        else:
            yield from self._joined(path, items)

    def _joined(self, path: str, items: Sequence[Any]) -> Leaves:
        """Yield the items' like parts end to end, with their sizes where those are not uniform."""
        import numpy as np

        groups: Dict[str, List[Any]] = {}
        sizes: Dict[str, Dict[int, int]] = {}
        owner = None
        for index, item in enumerate(items):
            for leaf in self.any(path, item):
                if isinstance(leaf.value, Opaque):
                    yield leaf._replace(path=f"{leaf.path}/{index}")
                    continue
                if isinstance(leaf.value, Default):
                    continue
                cells, owner = arrays.canonical(leaf.value).ravel(), leaf.owner
                groups.setdefault(leaf.path, []).append(cells)
                sizes.setdefault(leaf.path, {})[index] = cells.size
        for name, parts in groups.items():
            if any(part.dtype.kind == "U" for part in parts):
                parts = [part.astype("U") for part in parts]
            yield Leaf(name, np.concatenate(parts), owner)
            each = [sizes[name].get(index, 0) for index in range(len(items))]
            if len(set(each)) > 1:
                yield Leaf(name + "/sizes", each, owner)

    def _model(self, path: str, model: Any) -> Leaves:
        if not self._fitted:
            yield self._leaf(path, type(model).__name__)
            return
        if id(model) in self._seen:
            return
        self._seen[id(model)] = model
        for part, value in self._describe(model, not self._models) if self._describe else ():
            # These are no library's own affair, though the model may be a step of a pipeline.
            yield from (leaf._replace(owner=None) for leaf in self._described(path + part, value))
        self._models.append(type(model))
        try:
            for part, value in models.attributes(model, is_nested=len(self._models) > 1):
                yield from self.any(path + part, value)
        finally:
            self._models.pop()

    def _described(self, path: str, value: Any) -> Leaves:
        if isinstance(value, Opaque) or is_model(value) or _has_parts(value) or is_scalar(value):
            yield from self.any(path, value)
        else:
            yield from _Walk(fitted=False, describe=None).any(path, value)

    def _object(self, path: str, value: Any) -> Leaves:
        kind = type(value)
        if isinstance(value, Opaque):
            yield self._leaf(path, value)
        elif kind.__module__.split(".")[0] in _SPELLED_OUT or _is_time_or_choice(value):
            yield self._leaf(path, str(value))
        elif self._models:
            return  # a model's helper, such as a search tree: its work shows in the answers
        elif not self._fitted:
            yield self._leaf(path, str(value))
        elif _is_drawing(value):
            # A figure's data is recorded when it is shown or saved, but not when it is pickled.
            if self._describe is not None:
                yield self._leaf(path, Opaque.of(value))
        elif kind.__module__.startswith("sklearn.") and kind.__name__.endswith("Scorer"):
            return  # its work is its scores
        elif inspect.ismodule(value):
            yield self._leaf(path, value.__name__)
        elif inspect.isclass(value) or inspect.isroutine(value):
            yield self._leaf(path, getattr(value, "__qualname__", kind.__name__))
        elif id(value) in self._seen:
            yield self._leaf(path, "<as before>")  # a web of objects has countless ways through it
        elif _state_of(value):
            self._seen[id(value)] = value
            yield self._leaf(path + "/class", kind.__name__)
            state = _state_of(value)
            parts = self.any(path, state)  # in what order a class sets its attributes is no result
            yield from (leaf for leaf in parts if leaf.path != path + "/(order)")
        else:
            yield self._leaf(path, Opaque.of(value))


def _is_drawing(value: Any) -> bool:
    return any(base.__module__.startswith("matplotlib.") for base in type(value).__mro__)


def _has_parts(item: Any) -> bool:
    is_container = is_array(item) or isinstance(item, (dict, list, tuple, set))
    return is_container or is_model(item) or _is_drawing(item)


def _is_bookkeeping(mapping: Any, key: str) -> bool:
    """Only scikit-learn's own dicts have any. The same key in one of the user's is a result."""
    if type(mapping).__name__ == "Bunch":
        return key in _ABOUT_A_DATA_SET and "data" in mapping
    if "mean_fit_time" in mapping and any(str(each).startswith("rank_") for each in mapping):
        return key.endswith(("fit_time", "score_time")) or key == "params" or key[:6] == "param_"
    return key in ("fit_time", "score_time") and all(
        is_array(mapping.get(each)) for each in ("fit_time", "score_time")
    )


def _one_of_each_class(items: Iterable[Any]) -> List[Any]:
    items = list(items)
    return list(dict(zip(map(type, items), items)).values())


def _is_column(items: Sequence[Any]) -> bool:
    samples = _one_of_each_class(items)
    return all(map(is_scalar, samples)) and len({isinstance(item, str) for item in samples}) < 2


def _is_table(rows: Sequence[Any]) -> bool:
    return all(
        isinstance(row, list)
        and len(row) == len(rows[0])
        and all(isinstance(cell, (int, float)) for cell in row)
        for row in rows
    )


def _is_time_or_choice(value: Any) -> bool:
    names = ("Enum", "complex", "date", "timedelta", "Interval", "Period", "dtype", "NAType")
    return any(base.__name__ in names for base in type(value).__mro__)


def _state_of(value: Any) -> Any:
    """Return what a pickle of the object would hold, where Python code says what that is."""
    if isinstance(value, abc.Iterator):
        return None  # reading it would use it up
    if inspect.isfunction(getattr(type(value), "__getstate__", None)):
        return value.__getstate__()
    slots = [name for base in type(value).__mro__ for name in vars(base).get("__slots__", ())]
    state = {
        name: getattr(value, name) for name in slots if name[:2] != "__" and hasattr(value, name)
    }
    return dict(state, **getattr(value, "__dict__", {}))
