"""Call a model's methods, and record each answer or error under `MODEL.METHOD`."""

import functools
import random
import traceback
from typing import Any, Callable, Dict, List, Optional, Set

import numpy as np

from ..capture import roles
from ..capture.recorder import Recorder
from ..encoding import arrays
from . import parts

_LARGEST_TABLE = 1 << 22
_FOLDED_COLUMNS = 251
_LONGEST_ERROR = 300


def answer(model: Any, method: str, data: Any) -> Any:
    random.seed(0)
    np.random.seed(0)
    return as_array(getattr(model, method)(data))


def as_array(output: Any) -> Any:
    """One array, whichever container a release puts the answer in."""
    if isinstance(output, (list, tuple)) and output and getattr(output[0], "ndim", 0) == 2:
        output = np.hstack([as_array(part) for part in output])  # one table for each target
    if not arrays.is_sparse(output):
        output = np.asarray(output)
    if output.dtype.kind == "O":  # beside text, numbers are compared as text
        cells = [float(f"{c:.9g}") if isinstance(c, float) else c for c in output.ravel().tolist()]
        output = np.array(cells, dtype=object).reshape(output.shape)
    elif output.ndim == 2 and output.dtype.kind in "biuf":
        rows, columns = output.shape
        if columns > _FOLDED_COLUMNS and rows * columns > _LARGEST_TABLE:
            output = _folded(output)
    return arrays.canonical(output.toarray() if arrays.is_sparse(output) else output)


def _folded(table: Any) -> Any:
    """Weighted sums of a very wide table's columns. A change in any cell shows in one of them."""
    from scipy.sparse import csr_matrix

    columns = np.arange(table.shape[1])
    weights = (1 + (columns // _FOLDED_COLUMNS % 97) / 9700).astype(
        "float32" if table.dtype == "float32" else "float64"
    )
    return csr_matrix((weights, (columns % _FOLDED_COLUMNS, columns))).dot(table.T).T


def run_in_sequence(model: Any) -> None:
    """Parallel sums come out in any order, and a step in another process cannot be watched."""
    for _, step in parts.steps(model):
        if parts.state(step).get("n_jobs") is not None:
            parts.state(step)["n_jobs"] = 1


def record(recorder: Recorder, name: str, model: Any, method: str, output: Any) -> None:
    role = roles.of_method(model, method, output)
    # A saved model has no licence to renumber its clusters.
    recorder.values.put(name, output, "labels" if role == "clusters" else role, None, call=name)


def record_error(recorder: Recorder, name: str, error: BaseException, step: Optional[str]) -> None:
    message = str(error).strip().partition("\n")[0][:_LONGEST_ERROR]
    texts = {"error": f"{type(error).__name__}: {message}".rstrip(": "), "step": step}
    for part, text in texts.items():
        if text is not None:
            recorder.values.put(f"{name}/{part}", text, "diagnostic", None, call=name)


def step_that_failed(model: Any, error: BaseException) -> str:
    """The innermost step that the exception passed through."""
    paths = {id(step): path for path, step in parts.steps(model)}
    owners = [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)]
    return next((paths[id(owner)] for owner in reversed(owners) if id(owner) in paths), "")


def watch_steps(recorder: Recorder, name: str, model: Any) -> List[Dict[str, str]]:
    """Record what each step returns from now on. The list gets them in the order they finish."""
    finished: List[Dict[str, str]] = []
    seen: Set[str] = set()

    def watched(path: str, method: str, real: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(real)
        def call(*args: Any, **kwargs: Any) -> Any:
            output = real(*args, **kwargs)
            value = f"{name}/{path}.{method}"
            if value not in seen:
                seen.add(value)
                with recorder.inspect():
                    recorder.values.put(value, as_array(output), "predicted", None)
                    finished.append({"value": value, "step": path})
            return output

        return call

    for path, step in parts.steps(model)[1:]:
        for method in parts.methods_of(step):
            parts.state(step)[method] = watched(path, method, getattr(step, method))
    return finished
