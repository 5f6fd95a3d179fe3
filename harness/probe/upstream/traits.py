"""What kind of inputs a call has, in terms that give nothing of the user's data away."""

import inspect
import re
from typing import Any, Dict, List, Optional

from ..encoding import arrays
from ..kinds import is_array, is_model, public_module
from ..observing.capture import parameters
from .releases import is_own
from .repeating import RepeatableCall

_MOST_CLASSES = 50
_LONGEST_TUPLE = 4
_QUOTED = r"""['"]([\w+-]+)['"]"""
_DATA_NAME = re.compile(r"[XYy](_\w+)?|labels_\w+|sample_weight")  # however short the list is


def of_call(call: RepeatableCall) -> Dict[str, Any]:
    """Return the "model", None for a function, and the "steps" with arguments."""
    steps = []
    for method, args, kwargs in call.steps:
        function = getattr(args[0], method) if method else call.function
        names = list(parameters.defaults(getattr(function, "__func__", function)))
        given = args[1:] if method else args
        documented = type(args[0]) if method else function
        listed = [
            {"name": names[i] if i < len(names) else "", "is_keyword": False, "value": value}
            for i, value in enumerate(given)
        ] + [{"name": name, "is_keyword": True, "value": value} for name, value in kwargs.items()]
        for each in listed:
            value = each["value"]
            is_data = isinstance(value, list) and _DATA_NAME.fullmatch(each["name"])
            each["value"] = {"data": _of_data(value)} if is_data else describe(value, documented)
        steps.append({"method": method, "arguments": listed})
    method, args, _ = call.steps[0]
    return {
        "model": _of_model(args[0]) if method else None,
        "steps": steps,
    }


def describe(value: Any, documented: Any) -> Dict[str, Any]:
    """Return {"literal"}, {"model"}, {"data"} or {"items"}; or {} for what has to stay private."""
    if type(value).__module__ == "numpy" and getattr(value, "ndim", 1) == 0:
        value = value.item()
    if value is None or isinstance(value, (bool, int, float)):
        return {"literal": repr(value)} if parameters.plain(value) == value else {}
    if isinstance(value, str):
        return {"literal": repr(value)} if _is_option(value, documented) else {}
    if type(value).__name__ == "RandomState":
        return {"literal": "0"}
    if is_model(value) or hasattr(value, "get_params"):
        return _of_model(value)
    if isinstance(value, (tuple, list)) and len(value) <= _LONGEST_TUPLE:
        items = [describe(item, documented) for item in value]
        return {"items": items, "is_tuple": isinstance(value, tuple)} if all(items) else {}
    if is_array(value) or arrays.is_sparse(value) or isinstance(value, list):
        return {"data": _of_data(value)}
    return {}


def _is_option(text: str, documented: Any) -> bool:
    """A word that the library's own documentation quotes is no secret of the user's."""
    is_librarys = is_own(getattr(documented, "__module__", ""))
    return is_librarys and text in re.findall(_QUOTED, inspect.getdoc(documented) or "")


def _of_model(model: Any) -> Dict[str, Any]:
    cls = type(model)
    if not is_own(cls.__module__):
        return {}
    given = parameters.changed(model, parameters.defaults(cls.__init__))
    return {
        "model": cls.__name__,
        "module": public_module.get(cls.__name__, cls.__module__),
        "parameters": {name: describe(getattr(model, name), cls) for name in given},
    }


def _of_data(value: Any) -> Dict[str, Any]:
    import numpy as np

    is_sparse = arrays.is_sparse(value)
    cells = value.tocsr().data if is_sparse else arrays.canonical(value)
    traits: List[str] = ["sparse"] * is_sparse
    dimensions = 2 if is_sparse else cells.ndim
    classes: Optional[int] = None
    if cells.dtype.kind == "f" and np.isnan(cells).any():
        traits.append("missing")
    is_whole = cells.dtype.kind != "f" or bool((cells == np.round(cells)).all())
    if is_whole and not is_sparse:
        distinct = len(np.unique(cells))
        classes = min(distinct, 3) if distinct <= _MOST_CLASSES else None
    if cells.dtype.kind in "fi" and cells.size and not (cells < 0).any():
        traits.append("positive")
    return {
        "dimensions": dimensions,
        "type": arrays.type_name(cells),
        "classes": classes,  # 3 stands for any more than two
        "traits": traits,
    }
