"""Sparse matrices and pandas objects, as plain arrays."""

from typing import Any, Iterator, Tuple

Named = Iterator[Tuple[str, Any]]

_LARGEST_DENSE = 1000000


def of_sparse(matrix: Any) -> Named:
    cells = 1
    for size in matrix.shape:
        cells *= int(size)
    if cells <= _LARGEST_DENSE:
        yield "", matrix.toarray()
        return
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    yield "/shape", list(matrix.shape)
    for part in ("indptr", "indices", "data"):
        yield "/" + part, getattr(rows, part)


def of_pandas(table: Any) -> Named:
    if hasattr(table, "iloc"):
        yield "/index", _labels(table.index)
    if table.ndim == 1:
        yield "", _cells(table)
        return
    numeric = [_is_numeric(dtype) for dtype in table.dtypes]
    if any(numeric):
        numbers = table.iloc[:, numeric]
        is_uniform = len(set(numbers.dtypes)) == 1 and numbers.values.dtype.kind != "O"
        yield "", numbers.values if is_uniform else numbers.astype("float64").values
    if not all(numeric):
        yield "/text", table.iloc[:, [not is_number for is_number in numeric]].values
    yield "/columns", _labels(table.columns)


def _is_numeric(dtype: Any) -> bool:
    return getattr(dtype, "kind", "O") in "biuf"


def _cells(column: Any) -> Any:
    import numpy as np

    cells = np.asarray(column)
    if cells.dtype.kind == "O" and _is_numeric(column.dtype):  # a type that has missing values
        return np.asarray(column.astype("float64"))
    return cells


def _labels(index: Any) -> Any:
    if _is_numeric(index.dtype):
        return _cells(index)
    return [
        " ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in index
    ]


def name_of(table: Any) -> Named:
    if table.ndim == 1 and table.name is not None:
        yield "/name", str(table.name)


def orders_of(table: Any) -> Named:
    """Yield the categories of each column that has them in an order."""
    for position, dtype in enumerate([table.dtype] if table.ndim == 1 else table.dtypes):
        if getattr(dtype, "ordered", False):
            yield f"/order of categories/{position}", _labels(dtype.categories)
