"""Say what a release's classes and functions accept, and where names can be imported from."""

import contextlib
import importlib
import inspect
import pkgutil
import sys
from typing import Any, Dict, List, Optional

from ..observing.capture import parameters
from ..observing.capture.recorder import Recorder

_NOT_API = (
    *("externals", "tests", "testing", "conftest", "setup", "experimental", "backends"),
    *("f2py", "distutils", "core", "sphinxext", "pylab"),
)


def run(job: Dict[str, Any], recorder: Recorder) -> Any:
    options = job["options"]
    with recorder.pause():
        if "names" in options:
            return _homes(options["names"], options["package"])
        if "made_private" in options:
            return _private_home(options["made_private"])
        if "source" in options:
            return _source(_resolve(options["source"]))
        subject = _resolve(options["dotted"])
        if subject is None:
            return None
        return dict(_describe(subject), lender=_lender(subject, options["dotted"]))


def _lender(subject: Any, dotted: str) -> str:
    """Return its name in another package, if that very object is only passed on from there."""
    own, name = dotted.partition(".")[0], dotted.rpartition(".")[2]
    home = str(getattr(subject, "__module__", None) or "numpy")  # a ufunc or a constant tells none
    parts = home.split(".")
    for size in range(1, len(parts) + 1) if parts[0] != own else ():
        module = ".".join(parts[:size])
        if getattr(sys.modules.get(module), name, None) is subject:
            return module + "." + name
    return ""


def _resolve(dotted: str) -> Any:
    parts = dotted.split(".")
    for size in range(len(parts), 0, -1):
        with contextlib.suppress(Exception):
            found = importlib.import_module(".".join(parts[:size]))
            for part in parts[size:]:
                found = getattr(found, part)
            return found
    return None


def _describe(subject: Any) -> Dict[str, Any]:
    function = subject.__init__ if isinstance(subject, type) else subject  # type: ignore[misc]
    constraints = getattr(subject, "_parameter_constraints", None)
    constraints = constraints or getattr(subject, "_skl_parameter_constraints", {})
    defaults = parameters.defaults(function) if callable(function) else {}
    return {
        "exists": True,
        "parameters": list(defaults),
        "defaults": {
            name: parameters.plain(default)
            for name, default in defaults.items()
            if default is not inspect.Parameter.empty
        },
        "options": {name: _options(rules) for name, rules in constraints.items()},
        "doc": inspect.getdoc(subject) or "",
        "members": [name for name in dir(subject) if not name.startswith("_")],
    }


def _source(subject: Any) -> Optional[Dict[str, str]]:
    """Return the module that defines a function or a class, if that is written in Python."""
    with contextlib.suppress(Exception):
        subject = inspect.unwrap(subject)
        # A library may name a public module as a function's own, which its globals do not.
        home = getattr(subject, "__globals__", {}).get("__name__") or subject.__module__
        module = importlib.import_module(home)
        text = inspect.getsource(module)
        return {"module": home, "package": module.__package__ or "", "text": text}
    return None


def _options(rules: Any) -> List[Any]:
    found: List[Any] = []
    for rule in rules if isinstance(rules, list) else ():
        rule = getattr(rule, "constraint", rule)  # accepted, though hidden from the docs
        if rule is None:
            found.append(None)
        elif rule == "boolean":
            found += [True, False]
        else:
            found += sorted(item for item in getattr(rule, "options", ()) if isinstance(item, str))
    return found


def _private_home(dotted: str) -> str:
    """Return the name in the private module that now defines it, in or beside its old module."""
    module, _, name = dotted.rpartition(".")
    for package in (module, module.rpartition(".")[0]):
        for _, child, _ in pkgutil.iter_modules(getattr(_resolve(package), "__path__", [])):
            if child.startswith("_") and not child.startswith("__"):
                home = f"{package}.{child}"
                is_renamed = home.replace("._", ".") == module.replace("._", ".")
                member = _resolve(f"{home}.{name}")
                if member is not None and (is_renamed or getattr(member, "__module__", "") == home):
                    return f"{home}.{name}"
    return ""


def _homes(names: List[str], package: str) -> Dict[str, List[str]]:
    """Return the package's public modules that have each name, the shortest first."""
    homes: Dict[str, List[str]] = {name: [] for name in names}
    pending = [package]
    for path in pending:
        with contextlib.suppress(Exception):
            module = importlib.import_module(path)
            pending += [
                f"{path}.{child}"
                for _, child, _ in pkgutil.iter_modules(getattr(module, "__path__", []))
                if not child.startswith("_") and child not in _NOT_API and path.count(".") < 2
            ]
            for name in names:
                with contextlib.suppress(Exception):  # a removed name may raise anything
                    member = getattr(module, name)
                    own = member.__name__ if inspect.ismodule(member) else package
                    origin = getattr(member, "__module__", None) or own
                    if origin.partition(".")[0] == package:  # and not merely imported there
                        homes[name].append(path)
        if all(homes.values()):
            break
    return homes
