"""Fingerprints of a call's inputs, to tell a call that changed from one that was fed a change."""

import inspect
import sys
from typing import Any, Callable, Dict, List, Optional, Tuple

from ..kinds import is_array, is_model, is_scalar
from . import arrays
from .leaves import leaves
from .values import Opaque

Fingerprints = Dict[str, List[Any]]
Describe = Callable[[Any], Tuple[Dict[str, Any], Optional[str]]]  # parameters, last fit

OPAQUE = "unknown"  # the digest of an input that cannot be looked into
_MOST_LEAVES = 40


def add(found: Fingerprints, path: str, value: Any, describe: Describe, depth: int = 0) -> None:
    if value is None or depth > 8:
        return
    items: Any = None
    if is_model(value):
        parameters, fitted_by = describe(value)
        found[path] = [type(value).__name__]
        if fitted_by is not None:
            found[path + "/fitted"] = ["fit:" + fitted_by]
        elif depth == 0 and is_fitted(value):
            found[path + "/fitted"] = [OPAQUE]
        items = parameters.items()
    elif isinstance(value, dict) and len(value) <= _MOST_LEAVES:
        items = value.items()
    elif isinstance(value, (list, tuple)) and len(value) <= _MOST_LEAVES:
        items = enumerate(value)
    elif type(value).__name__ == "RandomState":
        found[path] = [generator_state(value)]
    elif isinstance(value, (str, bool, int)):
        found[path] = [arrays.digest_of(str(value))]
    elif is_data(value) or is_scalar(value) or isinstance(value, (dict, set, range)):
        for number, leaf in enumerate(leaves(value, fitted=False)):
            if number == _MOST_LEAVES or isinstance(leaf.value, Opaque):
                found[path + "/rest"] = [OPAQUE]
                break
            found[path + leaf.path] = _of_array(arrays.canonical(leaf.value))
    elif inspect.isgenerator(value) or hasattr(value, "__next__"):
        found[path] = [OPAQUE]  # reading it would use it up
    else:
        # A library's function is known by its name. The user's own may read anything.
        home = str(getattr(value, "__module__", None) or type(value).__module__).partition(".")[0]
        is_known = home in ("sklearn", "numpy", "scipy", "builtins")
        found[path] = [getattr(value, "__name__", OPAQUE) if is_known else OPAQUE]
    for key, item in items or ():
        add(found, f"{path}/{key}", item, describe, depth + 1)


def is_fitted(model: Any) -> bool:
    own = getattr(model, "__dict__", {})
    return any(name.endswith("_") for name in own) or (
        "steps" in own and is_fitted(own["steps"][-1][1])
    )


def is_data(value: Any) -> bool:
    return is_array(value) or arrays.is_sparse(value) or isinstance(value, list)


def _of_array(array: Any) -> List[Any]:
    if array.dtype.kind != "f":
        return [arrays.digest(array)]
    return [arrays.digest(array), str(array.shape), arrays.sketch(array), array.itemsize == 4]


def generator_state(generator: Any) -> str:
    _, key, position = generator.get_state()[:3]
    return f"{int(key[0])}-{int(key[-1])}-{position}"


def global_generator_state() -> str:
    random = sys.modules.get("numpy.random")
    return generator_state(random) if hasattr(random, "get_state") else ""
