"""List a release's public estimators, metrics, splitters and data sets, with what they accept.

scikit-learn's own `all_estimators` would need nose or pytest on old releases.
"""

import contextlib
import importlib
import inspect
import pkgutil
from typing import Any, Dict, Iterator, List, Optional, Tuple

from ...observing.capture import parameters
from ...observing.capture.recorder import Recorder

_NOT_API = ("conftest", "experimental", "externals", "setup", "tests", "utils")
_ROLES = ("classifier", "regressor")


def run(job: Dict[str, Any], recorder: Recorder) -> List[Dict[str, Any]]:
    found: Dict[str, Dict[str, Any]] = {}
    with recorder.pause():
        modules = _public_modules()
        for switch in ["", *_switches()]:
            if switch:
                importlib.import_module("sklearn.experimental." + switch)
            # Old releases keep a deprecated class beside its successor of the same name.
            for path, name, member in sorted(_members(modules), key=_is_deprecated):
                kind = None if name in found else _kind(path, name, member)
                if kind:
                    found[name] = dict(_describe(member), name=name, kind=kind, home=[path, switch])
    return [found[name] for name in sorted(found)]


def _public_modules() -> List[Any]:
    """The shortest paths first, since those are where a name is meant to be imported from."""
    modules = [importlib.import_module("sklearn")]
    for parent in modules:
        for _, child, _ in pkgutil.iter_modules(getattr(parent, "__path__", [])):
            if not child.startswith("_") and child not in _NOT_API:
                with contextlib.suppress(ImportError):  # it needs an optional package
                    modules.append(importlib.import_module(f"{parent.__name__}.{child}"))
    return modules


def _switches() -> List[str]:
    """Return the modules whose import makes an experimental estimator appear."""
    try:
        package = importlib.import_module("sklearn.experimental")
    except ImportError:
        return []
    names = (name for _, name, _ in pkgutil.iter_modules(package.__path__))
    return [name for name in names if name.startswith("enable_")]


def _members(modules: List[Any]) -> Iterator[Tuple[str, str, Any]]:
    for module in modules:
        path = module.__name__
        for name, member in sorted(vars(module).items()):
            if name.startswith("_") or not (inspect.isclass(member) or inspect.isfunction(member)):
                continue
            # A module's own imports are no part of what it offers.
            if (member.__module__ + ".").startswith(path + ".") and path != "sklearn":
                yield path, name, member


def _is_deprecated(entry: Tuple[str, str, Any]) -> bool:
    return ".. deprecated::" in (entry[2].__doc__ or "").partition("Parameters")[0]


def _kind(path: str, name: str, member: Any) -> Optional[str]:
    if inspect.isclass(member):
        bases = [base.__name__ for base in member.__mro__]
        if inspect.isabstract(member):
            return None
        if "BaseEstimator" in bases and hasattr(member, "fit"):
            return "estimator"
        is_splitter = path == "sklearn.model_selection" and hasattr(member, "get_n_splits")
        return "splitter" if is_splitter and not name.startswith("Base") else None
    # No signature is looked at here: one that changed must not pass for a removal.
    if path == "sklearn.metrics":
        return "metric"
    if path == "sklearn.datasets" and name.startswith(("load_", "make_")):
        return "data set"
    return "splitter" if (path, name) == ("sklearn.model_selection", "train_test_split") else None


def _describe(member: Any) -> Dict[str, Any]:
    is_class = inspect.isclass(member)
    defaults = parameters.defaults(member.__init__ if is_class else member)
    bases = [base.__name__ for base in getattr(member, "__mro__", ())]
    methods = {
        # Any other kind of attribute may be missing on an instance, depending on its parameters.
        name: inspect.isfunction(inspect.getattr_static(member, name))
        for name in (dir(member) if is_class else ())
        if not name.startswith("_") and not name.endswith("_")
    }
    role = next((role for role in _ROLES if role.title() + "Mixin" in bases), "")
    return {
        "role": role if is_class else member.__module__.rpartition(".")[2].lstrip("_"),
        "parameters": list(defaults),
        "required": [name for name in defaults if defaults[name] is inspect.Parameter.empty],
        "fit_takes": list(parameters.defaults(member.fit)) if hasattr(member, "fit") else [],
        "methods": methods,
    }
