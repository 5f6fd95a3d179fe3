"""Digests, sketches and `.npy` files of arrays. NumPy is imported only once it is needed."""

import functools
import hashlib
import math
import os
import sys
from typing import Any, List

_BLOCK = 1021  # a prime, so that no column of a table meets the same weights again and again
_CHUNK = _BLOCK * 1024


def is_sparse(value: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(value))


def is_pandas(value: Any) -> bool:
    """This goes by its classes: another thread may be half-way through importing pandas."""
    return any(
        base.__name__ in ("DataFrame", "Series", "Index") and base.__module__.startswith("pandas")
        for base in type(value).__mro__
    )


def canonical(value: Any) -> Any:
    """Return a C-ordered array of bool, integers, floats or text, whatever its width was."""
    import numpy as np

    # As fixed-width text, one long document would set the size of every element.
    is_texts = isinstance(value, list) and bool(value) and isinstance(value[0], (str, bytes))
    array = np.asarray(value, dtype=object if is_texts else None)
    if array.dtype.kind == "O":
        items = array.ravel().tolist()
        kinds = set(map(type, items))
        if kinds == {str}:
            return _of_texts(items, array.shape)
        if all(issubclass(kind, (int, float, np.number, np.bool_)) for kind in kinds):
            array = np.array(items).reshape(array.shape)
    kind, width = array.dtype.kind, array.dtype.itemsize
    if kind == "c":
        return canonical(np.stack([array.real, array.imag], axis=-1))
    if kind == "m":
        return canonical(array / np.timedelta64(1, "s"))
    if kind == "M":  # whichever unit a release counts time in
        return np.asarray(np.datetime_as_string(array.astype("M8[us]")), dtype="U26", order="C")
    if kind in "iu" and array.size > _CHUNK:  # widening an image would take eight times its size
        ends = [np.min_scalar_type(int(end)) for end in (array.min(), array.max())]
        return np.asarray(array, dtype=np.result_type(*ends), order="C")
    wanted = {"b": "bool", "i": "int64", "u": "int64", "f": "float64" if width > 4 else "float32"}
    if kind in wanted:
        return np.asarray(array, dtype=wanted[kind], order="C")
    items = array.ravel().tolist()
    return _of_texts([item if type(item) is str else _as_text(item) for item in items], array.shape)


def _of_texts(texts: List[str], shape: Any) -> Any:
    import numpy as np

    width = max(map(len, texts), default=0)
    if len(texts) * width > 1 << 24:
        texts = [text if len(text) <= 40 else text[:16] + digest_of(text) for text in texts]
        width = max(map(len, texts))
    return np.array(texts, dtype=f"U{max(width, 1)}").reshape(shape)


def _as_text(item: Any) -> str:
    """pandas has marked a missing cell in several ways."""
    return "nan" if item is None or type(item).__name__ == "NAType" else str(item)


def type_name(array: Any) -> str:
    return {"b": "bool", "i": "int", "u": "int", "U": "str"}.get(array.dtype.kind, str(array.dtype))


def digest_of(text: str) -> str:
    return hashlib.sha1(text.encode("utf-8", "replace")).hexdigest()[:24]


def digest(array: Any) -> str:
    hashed = hashlib.sha1(f"{array.dtype.str}{[int(size) for size in array.shape]}".encode())
    hashed.update(array.reshape(-1).view("uint8") if array.size else b"")
    return hashed.hexdigest()[:24]


@functools.lru_cache(maxsize=None)
def _weights() -> Any:
    import numpy as np

    # Whole-number arithmetic gives the same weights under every NumPy.
    steps = np.arange(1, _BLOCK + 5, dtype="int64")[:, None]
    return (steps * steps * np.array([7919, 104729, 1299709]) % 2003) / 1001.0 - 1.0


def sketch(array: Any) -> List[float]:
    """Return the norm and three projections, which are close only for arrays that are close."""
    import numpy as np

    flat, weights = array.reshape(-1), _weights()
    squares, projections = 0.0, np.zeros(3)
    with np.errstate(all="ignore"):
        for number, start in enumerate(range(0, flat.size, _CHUNK)):
            part = flat[start : start + _CHUNK]
            block = np.zeros(-(-part.size // _BLOCK) * _BLOCK)
            block[: part.size] = part
            block[~np.isfinite(block)] = math.pi
            rows = block.reshape(-1, _BLOCK).dot(weights[:_BLOCK])
            projections += (rows * (2 + weights[: len(rows)])).sum(axis=0) * (1 + number % 7) / 8
            squares += float(block.dot(block))
    numbers = [math.sqrt(squares), *projections.tolist()]
    return [number if math.isfinite(number) else 0.0 for number in numbers]


def as_lists(array: Any) -> Any:
    """JSON has no NaN or infinity, so they are written as text."""
    import numpy as np

    if array.dtype.kind != "f" or np.isfinite(array).all():
        return array.tolist()
    items = [item if math.isfinite(item) else str(item) for item in array.ravel().tolist()]
    return np.array(items, dtype=object).reshape(array.shape).tolist()


def save(array: Any, folder: str, name: str) -> None:
    import numpy as np

    path = os.path.join(folder, name + ".npy")
    if not os.path.exists(path):
        part = f"{path}.{os.getpid()}"
        with open(part, "wb") as file:
            np.save(file, array, allow_pickle=False)
        os.replace(part, path)


def load(folder: str, name: str) -> Any:
    import numpy as np

    return np.load(os.path.join(folder, name + ".npy"), allow_pickle=False)
