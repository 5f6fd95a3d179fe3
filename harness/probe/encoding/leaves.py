"""Take any result apart into named arrays and strings: tables, containers, fitted models."""

import contextlib
import functools
import sys
from typing import Any, Iterator, List, Sequence, Set, Tuple

from ..capture.roles import has_classes
from ..capture.targets import is_model
from . import arrays

Leaves = Iterator[Tuple[str, Any]]  # a path such as "/coef_", and a scalar or an array

_DEEPEST = 8
_SEPARATE_ITEMS = 16  # longer lists are joined, so that their names stay few
_LONGEST_INDEX = 200  # a summary's labels are results; a data set's row numbers are not
_LARGEST_DENSE = 1000000
# Not results: timings, descriptions of files, and echoes of the input.
_SKIPPED_KEYS = {"DESCR", "filename", "data_filename", "target_filename", "data_module", "frame"}
_SKIPPED_ATTRIBUTES = {
    *("n_features_", "n_features_in_", "feature_names_in_", "n_outputs_", "refit_time_"),
    *("estimators_samples_", "named_estimators_", "named_transformers_", "scorer_"),
}


def leaves(value: Any, fitted: bool = True) -> Leaves:
    """With `fitted` off, a model inside `value` stands for its class alone."""
    return _Walk(fitted).any("", value, 0)


def is_scalar(value: Any) -> bool:
    numpy = sys.modules.get("numpy")
    return isinstance(value, (str, int, float)) or bool(numpy and isinstance(value, numpy.generic))


def is_array(value: Any) -> bool:
    return hasattr(type(value), "__array__") and not is_scalar(value)


class _Walk:
    def __init__(self, fitted: bool) -> None:
        self._fitted = fitted
        self._seen: Set[int] = set()

    def any(self, path: str, value: Any, depth: int) -> Leaves:
        if value is None or depth > _DEEPEST:
            return
        if is_scalar(value):
            yield path, value
        elif is_model(value) and not self._fitted:
            yield path, type(value).__name__
        elif is_model(value):
            yield from self._model(path, value, depth)
        elif arrays.is_sparse(value):
            yield from _sparse(path, value)
        elif arrays.is_pandas(value):
            yield from _pandas(path, value)
        elif is_array(value):
            is_objects = getattr(value, "dtype", None) == "O" and value.size
            if is_objects and not is_scalar(value.flat[0]) and value.flat[0] is not None:
                yield from self._sequence(path, list(value.flat), depth)
            else:
                yield path, value
        elif isinstance(value, dict):
            yield from self._mapping(path, value, depth)
        elif isinstance(value, (set, frozenset)):
            yield from self._sequence(path, sorted(value, key=str), depth)
        elif isinstance(value, (list, tuple)):
            yield from self._sequence(path, value, depth)

    def _mapping(self, path: str, value: Any, depth: int) -> Leaves:
        keys = sorted(value, key=str)
        if len(keys) > 4 * _SEPARATE_ITEMS and all(is_scalar(value[key]) for key in keys):
            yield path + "/keys", [str(key) for key in keys]
            yield path + "/values", [value[key] for key in keys]
            return
        for key in keys:
            name = str(key)
            is_echo = name.startswith("param_") or (name == "params" and "mean_fit_time" in value)
            is_timing = name.endswith(("fit_time", "score_time"))
            if name not in _SKIPPED_KEYS and not is_echo and not is_timing:
                yield from self.any(f"{path}/{name}", value[key], depth + 1)

    def _sequence(self, path: str, items: Sequence[Any], depth: int) -> Leaves:
        if all(is_scalar(item) for item in items):
            if len({isinstance(item, str) for item in items}) < 2:
                yield path, list(items)
                return
        elif self._fitted and all(_is_step(item) for item in items):
            for name, model, *_ in items:
                if is_model(model):
                    yield from self._model(f"{path}/{name}", model, depth)
            return
        elif self._fitted and all(hasattr(item, "tree_") for item in items):
            yield from _forest(path, items)
            return
        elif _is_table(items):
            yield path, items
            return
        if len(items) <= _SEPARATE_ITEMS:
            for index, item in enumerate(items):
                yield from self.any(f"{path}/{index}", item, depth + 1)
        else:
            yield from self._joined(path, items, depth)

    def _joined(self, path: str, items: Sequence[Any], depth: int) -> Leaves:
        import numpy as np

        groups: Any = {}
        for item in items:
            for name, leaf in self.any(path, item, depth + 1):
                groups.setdefault(name, []).append(arrays.canonical(leaf).ravel())
        for name, parts in groups.items():
            yield name, np.concatenate(parts)

    def _model(self, path: str, model: Any, depth: int) -> Leaves:
        if id(model) in self._seen:
            return
        self._seen.add(id(model))
        own = getattr(model, "__dict__", {})
        for holder in ("steps", "transformer_list"):  # these are fitted in place
            yield from self.any(path, own.get(holder), depth + 1)
        for name in sorted(set(own).union(_properties(model.__class__))):
            if not name.endswith("_") or name.startswith("_") or name in _SKIPPED_ATTRIBUTES:
                continue
            if depth > 1 and name == "feature_importances_":
                continue  # computed on demand from the trees, which are recorded
            if name == "n_support_" and not has_classes(model):
                continue  # it counts by class, and older releases leave it uninitialised
            value = None
            with contextlib.suppress(Exception):  # a property that does not apply to this fit
                value = getattr(model, name)
            if name == "tree_" and hasattr(value, "children_left"):
                yield from ((f"{path}/tree_/{part}", array) for part, array in _tree(model))
            else:
                yield from self.any(f"{path}/{name}", value, depth + 1)


@functools.lru_cache(maxsize=None)
def _properties(cls: type) -> List[str]:
    """scikit-learn's own properties only: the user's may have effects."""
    bases = [base for base in cls.__mro__ if base.__module__.startswith("sklearn.")]
    return [
        name
        for base in bases
        for name, member in vars(base).items()
        if isinstance(member, property) and getattr(cls, name, None) is member
    ]


def _is_step(item: Any) -> bool:
    if not isinstance(item, (tuple, list)) or len(item) < 2 or not isinstance(item[0], str):
        return False
    is_placeholder = isinstance(item[1], str) and item[1] in ("drop", "passthrough")
    return is_model(item[1]) or item[1] is None or is_placeholder


def _is_table(rows: Sequence[Any]) -> bool:
    return all(
        isinstance(row, list)
        and len(row) == len(rows[0])
        and all(isinstance(cell, (int, float)) for cell in row)
        for row in rows
    )


def _sparse(path: str, matrix: Any) -> Leaves:
    if functools.reduce(int.__mul__, map(int, matrix.shape)) <= _LARGEST_DENSE:
        yield path, matrix.toarray()
        return
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    yield path + "/shape", list(matrix.shape)
    for part in ("indptr", "indices", "data"):
        yield f"{path}/{part}", getattr(rows, part)


def _pandas(path: str, table: Any) -> Leaves:
    index = getattr(table, "index", None)
    if index is not None and len(index) <= _LONGEST_INDEX:
        yield (
            path + "/index",
            [
                " ".join(map(str, label)) if isinstance(label, tuple) else str(label)
                for label in index
            ],
        )
    if table.ndim == 1:
        yield path, table.values
        return
    numeric = [getattr(dtype, "kind", "O") in "biuf" for dtype in table.dtypes]
    if any(numeric):
        numbers = table.iloc[:, numeric]
        yield path, (numbers.astype("float64") if len(set(numbers.dtypes)) > 1 else numbers).values
    if not all(numeric):
        yield path + "/text", table.iloc[:, [not is_number for is_number in numeric]].values
    yield path + "/columns", [str(name) for name in table.columns]


def _tree(model: Any) -> Leaves:
    tree = model.tree_
    value = tree.value
    if has_classes(model):
        # Leaves hold counts on some releases and shares on others; the tree is the same.
        totals = value.sum(axis=-1, keepdims=True)
        value = value / (totals + (totals == 0))
    yield "feature", tree.feature
    yield "threshold", tree.threshold
    yield "children_left", tree.children_left
    yield "value", value


def _forest(path: str, models: Sequence[Any]) -> Leaves:
    """A few sums for each tree: a large forest's nodes would outweigh all else in the record."""
    import numpy as np

    sums: Any = {}
    for model in models:
        for part, array in _tree(model):
            flat = array.reshape(-1)
            sums.setdefault(part, []).append(flat.dot(1 + np.arange(flat.size) % 7))
    yield path + "/node_count", [model.tree_.node_count for model in models]
    for part, totals in sums.items():
        yield f"{path}/{part}_sum", totals
