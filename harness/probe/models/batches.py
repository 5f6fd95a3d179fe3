"""Hand many rows to a forest so that it answers them quickly. Each row's answer is as it was."""

from typing import Any, Callable, Iterator, Optional

import numpy as np

from ..encoding import arrays
from . import outputs, parts

_MANY_ROWS = 8192
_FORESTS = ("sklearn.ensemble._forest", "sklearn.ensemble.forest")


def in_parts(data: Any) -> Iterator[Any]:
    """Yield a long table piece by piece. The paths of all its rows at once take gigabytes."""
    if not _is_long_table(data):
        yield data
        return
    for start in range(0, data.shape[0], _MANY_ROWS):
        yield _rows(data, slice(start, start + _MANY_ROWS))


def in_leaf_order(way: Callable[[Any, Any], Any], model: Any, data: Any) -> Any:
    """Ask with similar rows next to each other: their nodes are then in the processor's cache."""
    order = _leaf_order(model, data)
    if order is None:
        return way(model, data)
    return outputs.as_array(way(model, _rows(data, order)))[np.argsort(order)]


def _leaf_order(model: Any, data: Any) -> Optional[Any]:
    """Only scikit-learn's own forests are known to answer each row by itself."""
    if type(model).__module__ not in _FORESTS or not _is_long_table(data):
        return None
    try:
        return np.argsort(parts.state(model)["estimators_"][0].apply(data), kind="mergesort")
    except Exception:  # the question itself will say what is wrong
        return None


def _is_long_table(data: Any) -> bool:
    is_table = isinstance(data, np.ndarray) or arrays.is_pandas(data)
    is_table = is_table or (arrays.is_sparse(data) and data.format == "csr")
    return is_table and data.shape[0] > _MANY_ROWS


def _rows(data: Any, chosen: Any) -> Any:
    return data.iloc[chosen] if arrays.is_pandas(data) else data[chosen]
