"""An estimator's or function's parameters: those given, and those in effect."""

import functools
import inspect
import math
import sys
from types import FrameType
from typing import Any, Dict, Iterator, List, Optional, Sequence, Tuple

from ...kinds import is_model

_LONGEST_LIST = 12


@functools.lru_cache(maxsize=None)
def defaults(function: Any) -> Dict[str, Any]:
    """Return each named parameter's default, in order; `inspect.Parameter.empty` if it has none."""
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return {}
    starred = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return {p.name: p.default for p in listed if p.kind not in starred and p.name != "self"}


def named(function: Any, args: Sequence[Any], kwargs: Dict[str, Any]) -> Dict[str, Any]:
    names = () if _takes_any_number(function) else defaults(function)
    return dict(zip(names, args), **kwargs)


@functools.lru_cache(maxsize=None)
def _takes_any_number(function: Any) -> bool:
    return bool(inspect.unwrap(function).__code__.co_flags & inspect.CO_VARARGS)


def current(model: Any) -> Dict[str, Any]:
    """Read from the instance itself: `get_params` can warn, and a splitter has none."""
    own = getattr(model, "__dict__", {})
    return {name: own[name] for name in defaults(type(model).__init__) if name in own}


def changed(model: Any, standard: Dict[str, Any]) -> List[str]:
    """Return the parameters that no longer have their `standard` value, as after a search."""
    return [
        name
        for name, value in current(model).items()
        if name not in standard or not is_default(value, standard[name])
    ]


def is_default(value: Any, default: Any) -> bool:
    # `clone` copies parameters, so a default is not always the same object.
    return value is default or (type(value) is type(default) and repr(value) == repr(default))


def models_in(value: Any, depth: int = 0) -> Iterator[Any]:
    """Yield the estimators and splitters that `value` is or holds, and those inside them."""
    if depth > 8:
        return
    if is_model(value):
        yield value
        value = current(value)
    if isinstance(value, dict):
        value = list(value.values()) if len(value) <= 100 else ()
    if isinstance(value, (list, tuple)) and len(value) <= 100:
        for item in value:
            if item is not None and not isinstance(item, (str, int, float)):
                yield from models_in(item, depth + 1)


def plain(value: Any) -> Any:
    """Return a parameter as JSON; what is no literal becomes its kind in angle brackets."""
    if type(value).__module__ == "numpy" and getattr(value, "ndim", 1) == 0:
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return f"<{value}>"
    if value is None or isinstance(value, (bool, int, float)):
        return value
    if isinstance(value, str):
        return value[:200]
    if isinstance(value, (list, tuple)) and len(value) <= _LONGEST_LIST:
        return [plain(item) for item in value]
    is_named = isinstance(value, type) or inspect.isroutine(value)
    return f"<{value.__name__ if is_named else type(value).__name__}>"


def in_effect(values: Dict[str, Any], model: Any, local: Dict[str, Any]) -> Dict[str, Any]:
    """Replace `"auto"`, `"warn"` and `None` with what the call made of them.

    scikit-learn keeps that in an attribute or a local variable named after the parameter.
    """
    own = getattr(model, "__dict__", {})
    resolved = {}
    for name, value in values.items():
        if value is None or isinstance(value, str):
            spellings = ("_" + name, name + "_", "_fit_" + name)
            found = [own.get(spelling) for spelling in spellings] + [local.get(name)]
            value = next((item for item in found if isinstance(item, (str, int, float))), value)
        resolved[name] = plain(value)
    return resolved


def with_locals(
    function: Any, args: Sequence[Any], kwargs: Dict[str, Any]
) -> Tuple[Any, Dict[str, Any]]:
    """Return what the function returns, and its local variables as it left them."""
    watcher = _LocalsWatcher(function)
    try:
        output = function(*args, **kwargs)
    finally:
        local = watcher.read()
    return output, local


class _LocalsWatcher:
    """Holds on to the frame of `function`, to read its local variables once it has returned."""

    def __init__(self, function: Any) -> None:
        self._code = inspect.unwrap(function).__code__
        self._frames: List[FrameType] = []
        self._watching = sys.getprofile() is None
        if self._watching:
            sys.setprofile(self._on_event)

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> None:
        if frame.f_code is self._code:
            self._frames.append(frame)
            self._stop()  # profiling slows everything, and one event is all that it takes

    def _stop(self) -> None:
        if self._watching:
            self._watching = False
            sys.setprofile(None)

    def read(self) -> Dict[str, Any]:
        self._stop()
        frame: Optional[FrameType] = self._frames.pop() if self._frames else None
        return dict(frame.f_locals) if frame else {}
