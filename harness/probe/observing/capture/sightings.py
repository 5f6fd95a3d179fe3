"""Describe the values of the user's own expressions, which the host has wrapped for that."""

import builtins
import collections
import contextlib
import inspect
import itertools
import warnings
from typing import Any, Callable, Deque, Dict, List

from ...encoding import arrays
from ...encoding.leaves import leaves

SEEN = "_harness_seen"  # called with an expression's number and its value, which it returns
CARRIED = "_harness_carried"  # called with a name and a value, to export it or have it replaced

_MOST_SIGHTINGS = 12  # of each expression
_LARGE = 100000  # cells; a larger value is described only the first time
_MOST_LEAVES = 40
_MOST_MEMBERS = 600
_CALLABLES = ("ufunc", "_ArrayFunctionDispatcher", "cython_function_or_method")


class Sightings:
    def __init__(self, carry: Callable[[str, Any], Any]) -> None:
        self._seen: List[Any] = []
        self._counts: Dict[int, int] = collections.Counter()
        self._latest: Deque[Any] = collections.deque(maxlen=3)
        setattr(builtins, SEEN, self._see)
        setattr(builtins, CARRIED, carry)

    def _see(self, number: int, value: Any) -> Any:
        self._latest.append((number, value))
        if self._counts[number] < _MOST_SIGHTINGS:
            sight = describe(value)
            self._counts[number] += _MOST_SIGHTINGS if sight["size"] > _LARGE else 1
            self._seen.append((number, sight))
        return value

    def finish(self) -> Dict[str, Any]:
        """An error is about the last values, so their keys or attributes are described too."""
        members = {str(number): _members(value) for number, value in self._latest}
        return {"sightings": self._seen, "members": members}


def describe(value: Any) -> Dict[str, Any]:
    """The digest and the sketch stand for the content, whatever type holds it."""
    kind = type(value)
    sight = {"type": f"{kind.__module__}.{kind.__name__}", "size": 0}
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if inspect.isroutine(value) or isinstance(value, type) or kind.__name__ in _CALLABLES:
            return dict(sight, callee=_dotted(value))
        if hasattr(kind, "shape") or hasattr(kind, "__array__"):
            sight["shape"] = [int(size) for size in value.shape]
            is_table = arrays.is_pandas(value) and value.ndim == 2
            sight["dtypes"] = sorted(
                {str(t) for t in (value.dtypes if is_table else [value.dtype])}
            )
        if arrays.is_pandas(value) and hasattr(value, "iloc"):
            sight.update(_labels(value))
        if "shape" in sight or isinstance(value, (str, int, float, list, tuple, dict, set)):
            sight.update(_content(value))
    return sight


def _labels(table: Any) -> Dict[str, Any]:
    """Name a table's columns with their types, or a series itself, and count its index's levels."""
    pairs = table.dtypes.items() if table.ndim == 2 else [(table.name, table.dtype)]
    columns = [[repr(name), str(dtype)] for name, dtype in itertools.islice(pairs, _MOST_MEMBERS)]
    return {"columns": columns, "levels": table.index.nlevels}


def _content(value: Any) -> Dict[str, Any]:
    texts, sketch, size = [], [0.0] * 4, 0
    first_leaves = itertools.islice(leaves(value, fitted=False), _MOST_LEAVES)
    for position, leaf in enumerate(first_leaves, 1):
        array = arrays.canonical(leaf.value)
        size += array.size
        if array.dtype.kind == "U":
            texts.append(arrays.digest(array.reshape(-1)))
        else:
            own = arrays.sketch(array.astype("float64"))
            sketch = [total + position * part for total, part in zip(sketch, own)]
    return {"size": size, "digest": arrays.digest_of("".join(texts)), "sketch": sketch}


def _dotted(function: Any) -> str:
    owner = getattr(function, "__self__", None)
    if owner is None or inspect.ismodule(owner):
        return f"{getattr(function, '__module__', 'numpy')}.{function.__name__}"
    kind = owner if isinstance(owner, type) else type(owner)
    return f"{kind.__module__}.{kind.__name__}.{function.__name__}"


def _members(value: Any) -> Dict[str, Any]:
    """Only what is stored is described: a property may do anything."""
    found: Dict[str, Any] = {"keys": {}, "attributes": {}}
    with contextlib.suppress(Exception):
        stored = getattr(value, "__dict__", {})
        for name in [name for name in dir(value) if not name.startswith("_")][:_MOST_MEMBERS]:
            found["attributes"][name] = describe(stored[name]) if name in stored else None
        keys = value.keys() if isinstance(value, dict) or arrays.is_pandas(value) else ()
        for key in itertools.islice(keys, _MOST_MEMBERS):
            if isinstance(key, str):
                found["keys"][key] = describe(value[key])
        if type(value).__name__ == "Bunch":
            found["attributes"].update(found["keys"])
    return found
