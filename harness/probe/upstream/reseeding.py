"""Give one class or function other random numbers, and leave the rest of the script as it is."""

import functools
import inspect
import zlib
from typing import Any, Set

from ..imports import after_import
from ..observing.capture import targets
from .patches import Patches, copy_of
from .releases import innermost, is_own

_PARAMETER = "random_state"


def reseed(module: str, subject: str, seed: int) -> None:
    """From now on, `subject` draws what it would with another `random_state`."""
    after_import(module, lambda found: _reseed(getattr(found, subject), seed))


def _reseed(subject: Any, seed: int) -> None:
    patches = Patches()  # never closed: they last as long as the run
    if not isinstance(subject, type):
        function = innermost(subject)
        handler = functools.partial(_call, copy_of(function), inspect.signature(subject), seed)
        patches.redirect(function, handler)
        return
    busy: Set[int] = set()  # a model's methods call each other
    members = (vars(base).get(name) for base in subject.__mro__ for name in targets.METHODS)
    for method in set(map(innermost, members)) - {None}:
        patches.redirect(method, functools.partial(_use, copy_of(method), subject, busy, seed))


def _call(*args: Any, **kwargs: Any) -> Any:
    function, signature, seed = args[:3]
    if _PARAMETER not in signature.parameters:  # older releases take it among `**options`
        mixed = {_PARAMETER: _mixed(seed, kwargs.get(_PARAMETER))}
        return function(*args[3:], **dict(kwargs, **mixed))
    bound = signature.bind(*args[3:], **kwargs)
    bound.apply_defaults()
    bound.arguments[_PARAMETER] = _mixed(seed, bound.arguments[_PARAMETER])
    return function(*bound.args, **bound.kwargs)


def _use(*args: Any, **kwargs: Any) -> Any:
    (method, cls, busy, seed), model = args[:4], args[4]
    # A subclass of the user's counts as the class that it extends.
    kind = next((base for base in type(model).__mro__ if is_own(base.__module__)), None)
    if kind is not cls or id(model) in busy or _PARAMETER not in vars(model):
        return method(*args[4:], **kwargs)
    own = model.random_state
    model.random_state = _mixed(seed, own)
    busy.add(id(model))
    try:
        output = method(*args[4:], **kwargs)
        return iter(list(output)) if inspect.isgenerator(output) else output
    finally:
        busy.discard(id(model))
        model.random_state = own


def _mixed(seed: int, own: Any) -> int:
    """Models that shared a seed still do, and those that drew from a generator still differ."""
    import numpy as np

    if own is None or hasattr(own, "randint"):
        own = (own or np.random).randint(2**31 - 1)
    return zlib.crc32(f"{seed} {own}".encode()) % (2**31 - 1)
