"""Record each answer or error of a model under `MODEL.QUESTION`."""

import functools
import traceback
from typing import Any, Callable, Dict, List, Optional, Set

from .. import names
from ..observing.capture import roles
from ..observing.capture.recorder import Recorder
from . import parts
from .outputs import as_array, describe_error


def record(
    recorder: Recorder, name: str, model: Any, method: str, output: Any, rows: str = ""
) -> None:
    """`rows` is the title of a further set of inputs, whose answer is a part of the same call."""
    role = roles.of_method(model, method, output)
    if method.endswith("_"):  # what a model keeps can be rows of its training data
        role = "labels" if method == "labels_" else "transformed"
    # A saved model has no licence to renumber its clusters.
    role = "labels" if role == "clusters" else role
    value = f"{name}/{method}{names.ON_ROWS}{rows}" if rows else name
    recorder.values.put(value, output, role, None, call=name)


def record_error(
    recorder: Recorder, name: str, error: BaseException, step: Optional[str], rows: str = ""
) -> None:
    texts = {"error": describe_error(error), "step": step, "rows": rows or None}
    for part, text in texts.items():
        if text is not None:
            recorder.values.put(f"{name}/{part}", text, "diagnostic", None, call=name)


def step_that_failed(model: Any, error: BaseException) -> str:
    """Return the innermost step that the exception passed through."""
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
