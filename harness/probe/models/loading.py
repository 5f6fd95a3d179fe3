"""Load a model file as `pickle` or `joblib` would, refusing the names that are not allowed."""

import ast
import contextlib
import importlib
import importlib.util
import io
import os
import pickle
import sys
import traceback
import types
from typing import Any, Callable, Dict, Iterator, Optional

from ..encoding import arrays
from . import allowed

# The pure-Python one: joblib builds on it, and its frames tell which class failed to load.
_Unpickler: Any = pickle._Unpickler
_ARGUMENT_PARSER = (
    *(ast.Module, ast.FunctionDef, ast.arguments, ast.arg, ast.Return),
    *(ast.Tuple, ast.Name, ast.Load, ast.keyword),
)


class RefusedNameError(Exception):
    """The host knows this class by name: it is never a finding about a release."""


class PythonFunction:
    """An MLflow model that answers by code of its own. Only that code is shown of its insides."""

    def __init__(self, folder: str) -> None:
        loaded = importlib.import_module("mlflow.pyfunc").load_model(folder)
        self.wrapped = dict(vars(loaded._model_impl.python_model))
        self._answer = loaded.predict

    def predict(self, data: Any) -> Any:
        return self._answer(data)


def enter_project(job: Dict[str, Any]) -> None:
    """Make the user's classes importable, also those that were defined in a script."""
    folder = os.path.dirname(os.path.join(job["root"], *job["path"].split("/")))
    sys.path.insert(0, folder)
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    path = vars(main)["__file__"] = os.path.join(job["root"], job["path"])
    exec(compile(job["options"]["definitions"], path, "exec", dont_inherit=True), vars(main))


def load(file: Dict[str, Any], job: Dict[str, Any]) -> Any:
    if file.get("is_gone"):
        raise FileNotFoundError("there is no model in its place any more")
    if "array" in file:  # written by a scenario in another environment
        return pickle.loads(arrays.load(job["arrays"], file["array"]).tobytes())
    if file.get("native"):
        return _read_native(file["native"], file["path"])
    if file.get("function"):
        return PythonFunction(file["function"])
    if file.get("skops"):
        return _read_skops(file["path"])
    read = _joblib(file["joblib"]).load if file["joblib"] else _read_pickle
    with contextlib.ExitStack() if file["trust"] else _guarded(job["root"]):
        return read(file["path"])


def class_that_failed(error: BaseException) -> Optional[str]:
    """Return the name of what the unpickler was building when it raised."""
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals is vars(pickle):
            local = frame.f_locals
            found = type(local["inst"]) if "inst" in local else local.get("func", local.get("cls"))
            name: Optional[str] = getattr(found, "__name__", local.get("name"))
            return name
    return None


def _joblib(name: str) -> Any:
    """scikit-learn had a copy of joblib until 0.22, and has needed the real one since 0.21."""
    try:
        return importlib.import_module(name)
    except ImportError:
        return importlib.import_module("joblib")


def _read_native(library: str, path: str) -> Any:
    module = importlib.import_module(library)
    if library == "catboost":
        return module.CatBoost().load_model(path)
    if library == "lightgbm":
        return module.Booster(model_file=path)
    with open(path, "rb") as file:  # given a path, XGBoost would go by its ending
        return module.Booster(model_file=bytearray(file.read()))


def _read_skops(path: str) -> Any:
    """The host has held every name in the file to the rule, and skops runs nothing else."""
    import skops.io

    return skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))


def _read_pickle(path: str) -> Any:
    with open(path, "rb") as stream:
        return _Unpickler(stream).load()


@contextlib.contextmanager
def _guarded(root: str) -> Iterator[None]:
    """joblib starts further unpicklers for arrays of objects, so all of them are guarded."""
    real = _Unpickler.find_class, pickle.load, pickle.loads

    def find_class(unpickler: Any, module: str, name: str) -> Any:
        return _find(lambda m, n: real[0](unpickler, m, n), root, module, name)

    _Unpickler.find_class = find_class
    vars(pickle).update(
        load=lambda stream, **how: _Unpickler(stream, **how).load(),
        loads=lambda data, **how: _Unpickler(io.BytesIO(data), **how).load(),
    )
    try:
        yield
    finally:
        _Unpickler.find_class, pickle.load, pickle.loads = real


def _find(resolve: Callable[[str, str], Any], root: str, module: str, name: str) -> Any:
    modern = allowed.modern_name(module, name)
    if modern == allowed.GETATTR:
        return _harmless_method
    if allowed.is_allowed_name(*modern):
        found = resolve(module, name)
        if name == "_ufunc_reconstruct":
            return lambda where, what: _find(resolve, root, where, what)
        if name == "_load_type":
            return lambda kind: _builtin_type(found, kind)
        if module.startswith("scipy.stats"):
            _guard_distributions()
        if allowed.is_allowed_object(modern[0], modern[1], found):
            return found
    elif _is_projects(module, root):
        found = resolve(module, name)
        is_definition = isinstance(found, (type, types.FunctionType))
        if is_definition and _is_projects(found.__module__, root):
            return found
    raise RefusedNameError(f"{module}.{name}")


def _builtin_type(load_type: Callable[[str], Any], name: str) -> Any:
    """dill refers to every built-in type this way, those of code and functions too."""
    found = load_type(name)
    if found is not type(None) and not allowed.is_allowed_name(found.__module__, found.__name__):
        raise RefusedNameError(f"the type {name}")
    return found


def _is_projects(module: str, root: str) -> bool:
    if module == "__main__":
        return True
    spec = importlib.util.find_spec(module.partition(".")[0])
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return any(place.startswith(os.path.join(root, "")) for place in places)


def _harmless_method(owner: Any, name: str) -> Any:
    module = type(owner).__module__
    is_of_distribution = module.startswith("scipy.stats.") and not name.startswith("__")
    if is_of_distribution or (module == "xgboost.sklearn" and name in allowed.XGBOOST_METHODS):
        found = getattr(owner, name)
        if isinstance(found, types.MethodType):
            return found
    raise RefusedNameError("builtins.getattr")


def _guard_distributions() -> None:
    """From SciPy 1.6, a distribution that is unpickled executes a string from the file."""
    generic = sys.modules["scipy.stats._distn_infrastructure"].rv_generic
    attach = getattr(generic, "_attach_argparser_methods", None)
    if attach is None or attach.__module__ == __name__:
        return

    def checked(distribution: Any) -> None:
        if not _only_parses_arguments(distribution._parse_arg_template):
            raise RefusedNameError("code inside a scipy.stats distribution")
        attach(distribution)

    generic._attach_argparser_methods = checked


def _only_parses_arguments(code: str) -> bool:
    def is_plain(node: ast.AST) -> bool:
        if isinstance(node, ast.FunctionDef) and node.decorator_list:
            return False
        if isinstance(node, (ast.Call, ast.Attribute)):
            return getattr(getattr(node, "func", node), "attr", "") == "_argcheck_rvs"
        is_constant = type(node).__name__ in ("Constant", "Num", "Str", "NameConstant")
        return is_constant or isinstance(node, _ARGUMENT_PARSER)

    return all(map(is_plain, ast.walk(ast.parse(code))))
