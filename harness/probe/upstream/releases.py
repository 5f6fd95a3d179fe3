"""The functions of a release, and a second release imported beside the one that is running."""

import contextlib
import importlib
import importlib.util
import os
import sys
import types
from typing import Any, Dict, Iterator, List, Optional, Sequence


def is_own(module: str) -> bool:
    """Whether a module's name is scikit-learn's, and not that of a package that it bundles."""
    return module.partition(".")[0] == "sklearn" and not module.startswith("sklearn.externals")


def is_compiled(module: Any) -> bool:
    return not (getattr(module, "__file__", None) or ".py").endswith(".py")


def short_name(name: str) -> str:
    """Return "KFold.split" for "sklearn.model_selection._split:KFold.split"."""
    return name.partition(":")[2]


class ImportedRelease:
    """Functions go by "module:qualified name". Each is the one inside all its decorators."""

    def __init__(self, modules: Dict[str, Any]) -> None:
        self.modules = {name: each for name, each in modules.items() if each and is_own(name)}
        self.functions: Dict[str, Any] = {}
        self.classes: Dict[str, type] = {}
        self.compiled: Dict[str, Any] = {}  # functions and classes
        for name, module in self.modules.items():
            for key, member in list(vars(module).items()):
                if is_compiled(module):
                    self._add_compiled(name, key, member)
                else:
                    self._add(member)

    @property
    def folder(self) -> str:
        return str(os.path.dirname(self.modules["sklearn"].__file__))

    @classmethod
    def running(cls) -> "ImportedRelease":
        return cls(dict(sys.modules))

    @classmethod
    def imported_from(cls, folder: str, modules: Sequence[str]) -> "ImportedRelease":
        """Import `modules` of the package in `folder`, and leave `sys.modules` as it was."""
        running, finders = _take_modules(), sys.meta_path[:]
        # The probe's own finder would hook this copy too.
        sys.meta_path[:] = [f for f in finders if not type(f).__module__.endswith(".targets")]
        try:
            spec: Any = importlib.util.spec_from_file_location(
                "sklearn", os.path.join(folder, "__init__.py")
            )
            package = sys.modules["sklearn"] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(package)
            for name in modules:
                importlib.import_module(name)
        finally:
            imported = _take_modules()
            sys.modules.update(running)
            sys.meta_path[:] = finders
        return cls(imported)

    def _add(self, member: Any) -> None:
        members = [member]
        if isinstance(member, type):
            if not is_own(member.__module__) or member.__name__ in self.classes:
                return
            self.classes[member.__name__] = member
            members = list(vars(member).values())
        for function in map(innermost, members):
            if function is not None and is_own(function.__globals__.get("__name__", "")):
                self.functions[name_of(function)] = function

    def _add_compiled(self, module: str, key: str, member: Any) -> None:
        # Older Cython gives a function only the last part of its module's name, or none.
        home = getattr(member, "__module__", None) or module
        if callable(member) and module.endswith(home) and not key.startswith("__"):
            self.compiled[f"{module}:{key}"] = member

    def holders(self, member: Any) -> Iterator[Any]:
        """Yield each namespace or table of the release that holds `member`, with its key."""
        for module in self.modules.values():
            scope = vars(module)
            tables = [v for k, v in scope.items() if type(v) is dict and not k.startswith("__")]
            for table in (scope, *tables):
                yield from [(table, key) for key, item in table.items() if item is member]


def name_of(function: Any) -> str:
    return f"{function.__globals__['__name__']}:{function.__qualname__}"


def constructors(cls: type) -> List[str]:
    """Return the names of scikit-learn's constructors in a class and its bases, in that order."""
    own = (vars(base).get("__init__") for base in cls.__mro__ if is_own(base.__module__))
    return [name_of(function) for function in map(innermost, own) if function is not None]


def innermost(member: Any) -> Optional[Any]:
    """Return the Python function behind a method, property, descriptor or decorator."""
    with contextlib.suppress(Exception):  # a lazy object may raise anything for any attribute
        for holder in ("fget", "__func__", "fn"):
            member = getattr(member, holder, member)
        while hasattr(member, "__wrapped__"):
            member = member.__wrapped__
    return member if isinstance(member, types.FunctionType) else None


def counterparts(new: Sequence[str], old: Sequence[str]) -> Dict[str, str]:
    """Pair the names of two releases, though modules get renamed and methods move."""
    pairs: Dict[str, str] = {}
    for spelling in (str, short_name, _last_name, bare_name):
        news = _grouped([name for name in new if name not in pairs], spelling)
        olds = _grouped([name for name in old if name not in pairs.values()], spelling)
        for key, names in news.items():
            if len(names) == len(olds.get(key, ())) == 1:
                pairs[names[0]] = olds[key][0]
    return pairs


def bare_name(name: str) -> str:
    """Leave out the class, the mark of privacy and the width of floats."""
    return _last_name(name).strip("_").replace("32", "").replace("64", "")


def _last_name(name: str) -> str:
    return short_name(name).rpartition(".")[2]


def _grouped(names: Sequence[str], spelling: Any) -> Dict[str, List[str]]:
    groups: Dict[str, List[str]] = {}
    for name in names:
        groups.setdefault(spelling(name), []).append(name)
    return groups


def _take_modules() -> Dict[str, Any]:
    names = [name for name in sys.modules if name.partition(".")[0] == "sklearn"]
    return {name: sys.modules.pop(name) for name in names}
