"""Which functions and methods are watched. They are hooked as their modules are imported."""

import contextlib
import functools
import sys
import types
from typing import Any, Dict, List, Tuple

from ...imports import after_import
from ...intercept import Handler, intercept, show_originals_to_inspect
from ...kinds import is_model_class, public_module

FITS = ("fit", "partial_fit", "fit_transform", "fit_predict", "fit_resample")
METHODS = (
    *FITS,
    *("predict", "predict_proba", "predict_log_proba", "decision_function", "score_samples"),
    *("transform", "inverse_transform", "kneighbors", "score", "split"),
)
# Public packages whose functions compute no results.
_PLUMBING = {"base", "exceptions", "experimental", "externals", "pipeline", "compose", "utils"}
_UTILS = {"shuffle", "resample", "compute_class_weight", "compute_sample_weight"}
# What workers fit is out of sight, so what they hand back is recorded instead.
_GATHERERS = (
    ("joblib.parallel", "Parallel", ("__call__",)),
    ("sklearn.externals.joblib.parallel", "Parallel", ("__call__",)),
    ("multiprocessing.pool", "Pool", ("map", "starmap")),
    ("multiprocessing.pool", "ApplyResult", ("get",)),
    ("multiprocessing.pool", "IMapIterator", ("next",)),
    ("concurrent.futures._base", "Future", ("result",)),
)

observer: Any = None  # the `Observer` that hooked calls go to
_foreign_classes: List[type] = []


def install() -> None:
    if not any(isinstance(finder, _WatchingFinder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _WatchingFinder())
        show_originals_to_inspect()
        for module, owner, methods in _GATHERERS:
            after_import(module, functools.partial(_watch_gatherer, owner, methods))


def report_to(new: Any) -> None:
    global observer
    observer = new


def inherits(cls: type) -> str:
    """Return the scikit-learn class whose constructor a subclass of the user's uses, if any."""
    owner = next(base for base in cls.__mro__ if "__init__" in vars(base))
    if cls.__module__.startswith("sklearn.") or not owner.__module__.startswith("sklearn."):
        return ""
    return f"{public_module.get(owner.__name__, owner.__module__)}.{owner.__name__}"


def watch_foreign(cls: type) -> None:
    """Hook a class of the user's, or of another library."""
    for base in cls.__mro__[:-1]:
        if not base.__module__.startswith("sklearn.") and base not in _foreign_classes:
            _foreign_classes.append(base)
            _watch_class(base)


def rewatch_foreign() -> None:
    """A class that comes back from a worker process has had its methods reset."""
    for cls in _foreign_classes:
        _watch_class(cls)


class _WatchingFinder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if not name.startswith("sklearn"):
            return None
        for finder in sys.meta_path:
            if finder is not self and hasattr(finder, "find_spec"):
                spec = finder.find_spec(name, path, target)
                if spec is not None:
                    loader: Any = spec.loader
                    if hasattr(loader, "path"):  # a loader of this one file
                        loader.exec_module = functools.partial(_execute, loader)
                    return spec
        return None


def _execute(loader: Any, module: types.ModuleType) -> None:
    del loader.exec_module
    with observer.recorder.pause() if observer else contextlib.ExitStack():
        loader.exec_module(module)
    if module.__name__.partition(".")[0] == "sklearn":
        _watch_module(module)


def _watch_module(module: types.ModuleType) -> None:
    name = module.__name__
    parts = name.split(".")
    is_public = len(parts) > 1 and not any(part.startswith("_") for part in parts)
    exported = set(vars(module).get("__all__", ()))
    for key, member in list(vars(module).items()):
        is_class = isinstance(member, type)
        if not is_class and not isinstance(member, types.FunctionType):
            continue
        at_home = member.__module__ == name
        if is_class and at_home:
            _watch_class(member)
        if not is_public or key.startswith("_") or not (key in exported or at_home):
            continue
        # A package finishes importing after its modules, so the shortest path wins.
        if len(parts) <= public_module.get(key, name).count(".") + 1:
            public_module[key] = name
        computes = parts[1] not in _PLUMBING or key in _UTILS
        is_all_api = len(parts) == 2 or name == "sklearn.metrics.pairwise"
        is_api = is_all_api or key in exported or key in _UTILS
        if computes and is_api and not is_class:
            setattr(module, key, intercept(member, _route("function", key)))
    if name == "sklearn.base":
        _watch_base(module)


def _watch_gatherer(owner: str, methods: Tuple[str, ...], module: Any) -> None:
    for method in methods:
        intercept(vars(getattr(module, owner))[method], _route("gather", owner))


def _watch_base(base: Any) -> None:
    intercept(base.clone, _route("clone", "clone"))
    intercept(base.BaseEstimator.__repr__, _route("represent", "repr"))
    intercept(base.BaseEstimator.get_params, _route("list_parameters", "get_params"))
    own = vars(base.BaseEstimator).get("__init_subclass__")

    def init_subclass(cls: type, **kwargs: Any) -> None:
        if own is None:
            super(base.BaseEstimator, cls).__init_subclass__(**kwargs)
        else:
            own.__func__(cls, **kwargs)
        watch_foreign(cls)

    base.BaseEstimator.__init_subclass__ = classmethod(init_subclass)  # type: ignore[arg-type]


def _watch_class(cls: type) -> None:
    members = vars(cls)
    for name in (*METHODS, "__init__") if is_model_class(cls) else METHODS:
        member = members.get(name)
        if isinstance(member, property):  # older releases hide optional methods this way
            member = getattr(cls, "_" + name, None)
        member = getattr(member, "fn", member)  # and newer ones behind a descriptor
        if isinstance(member, types.FunctionType):
            route = _route("construct" if name == "__init__" else "method", name)
            hooked = intercept(member, route)
            if hooked is not member and members[name] is member:
                setattr(cls, name, hooked)


@functools.lru_cache(maxsize=None)
def _route(event: str, name: str) -> Handler:
    def handle(original: Any, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> Any:
        if observer is None:
            return original(*args, **kwargs)
        return getattr(observer, event)(name, original, args, kwargs)

    return handle
