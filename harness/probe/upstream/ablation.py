"""Repeat a call without one of its settings or kinds of input, to learn which a change needs."""

import contextlib
import functools
import inspect
import sys
import time
from typing import Any, Callable, Dict, Iterable, Iterator, List

from ..capture import parameters
from ..encoding import arrays
from ..kinds import is_array
from .repeating import RepeatableCall, Result, Step, agree

Variant = Callable[[List[Step]], List[Step]]

_SECONDS_EACH = 0.25
_SECONDS = 1.0
# A default may need far more memory than the user's setting, and dense data do.
_MOST_ROWS = 3000
_MOST_CELLS = 300000


class _TooSlow(BaseException):
    """Not an `Exception`, which a search would take for a failed fit and go on."""


def results_without(call: RepeatableCall) -> Dict[str, Result]:
    """Return the call's result without each parameter, argument or trait, where it has one."""
    results: Dict[str, Result] = {}
    end = time.process_time() + _SECONDS
    with contextlib.suppress(Exception):
        for name, variant in _variants(call).items():
            deadline = min(end, time.process_time() + _SECONDS_EACH)
            with contextlib.suppress(Exception, _TooSlow), _until(deadline):
                results[name] = call.result(variant(call.copied_steps()))
    return results


def needs(old: Dict[str, Result], new: Dict[str, Result], moved: Iterable[str]) -> Dict[str, bool]:
    """Return for each thing left out whether the two releases then agree on what had moved."""
    found = {}
    for name in set(old) & set(new):
        paths = set(moved) & set(old[name]) & set(new[name])
        if paths:
            found[name] = all(agree(old[name][path], new[name][path]) for path in paths)
    return found


@contextlib.contextmanager
def _until(deadline: float) -> Iterator[None]:
    def check(frame: Any, event: str, argument: Any) -> None:
        if event == "call" and time.process_time() > deadline:
            raise _TooSlow

    before = sys.getprofile()
    sys.setprofile(check)
    try:
        yield
    finally:
        sys.setprofile(before)


def _variants(call: RepeatableCall) -> Dict[str, Variant]:
    values = [value for _, args, kwargs in call.steps for value in (*args, *kwargs.values())]
    data = [value for value in values if _is_data(value)]
    if any(map(_is_large, data)):
        return {}
    variants: Dict[str, Variant] = {}
    for trait, (has_it, plain) in _TRAITS.items():
        if any(map(has_it, data)):
            variants[trait] = functools.partial(_converted, has_it, plain)
    for method, _, kwargs in call.steps:
        function = getattr(call.model, method) if method else call.function
        known = inspect.signature(function).parameters
        for name in kwargs:
            if name not in known or known[name].default is not known[name].empty:
                variants[name] = functools.partial(_without_argument, name)
    if call.model is not None:
        defaults = parameters.defaults(type(call.model).__init__)
        for name in parameters.changed(call.model, defaults):
            if name in defaults:
                variants[name] = functools.partial(_with_default, name, defaults[name])
    variants.pop("random_state", None)  # no two runs agree without it
    return variants


def _without_argument(name: str, steps: List[Step]) -> List[Step]:
    for _, _, kwargs in steps:
        kwargs.pop(name, None)
    return steps


def _with_default(name: str, default: Any, steps: List[Step]) -> List[Step]:
    setattr(steps[0][1][0], name, default)
    return steps


def _converted(has_it: Any, plain: Any, steps: List[Step]) -> List[Step]:
    def convert(value: Any) -> Any:
        return plain(value) if _is_data(value) and has_it(value) else value

    return [
        (method, tuple(map(convert, args)), {name: convert(each) for name, each in kwargs.items()})
        for method, args, kwargs in steps
    ]


def _is_data(value: Any) -> bool:
    return bool(is_array(value) or arrays.is_sparse(value)) and bool(getattr(value, "shape", ()))


def _is_large(data: Any) -> bool:
    rows, columns = (*data.shape, 1)[:2]
    return bool(rows > _MOST_ROWS or rows * columns > _MOST_CELLS)


def _has_gaps(data: Any) -> bool:
    is_plain = type(data).__name__ == "ndarray" and data.dtype.kind == "f"
    return is_plain and bool((data != data).any())


def _filled(data: Any) -> Any:
    data[data != data] = 0
    return data


# For each trait, how to tell it and how to take it away.
_TRAITS = {
    "sparse": (arrays.is_sparse, lambda data: data.toarray()),
    "float32": (lambda data: getattr(data, "dtype", "") == "float32", lambda d: d.astype(float)),
    "dataframe": (lambda data: hasattr(data, "columns"), lambda data: data.to_numpy()),
    "missing": (_has_gaps, _filled),
}
