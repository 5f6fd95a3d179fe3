"""Say what a release's classes and functions accept, and where names can be imported from."""

import contextlib
import importlib
import inspect
import pkgutil
from typing import Any, Dict, List

from ..capture import parameters
from ..capture.recorder import Recorder

_NOT_API = ("externals", "tests", "conftest", "setup", "experimental")


def run(job: Dict[str, Any], recorder: Recorder) -> Any:
    options = job["options"]
    with recorder.pause():
        if "names" in options:
            return _homes(options["names"])
        return _describe(getattr(importlib.import_module(options["module"]), options["subject"]))


def _describe(subject: Any) -> Dict[str, Any]:
    function = subject if inspect.isfunction(subject) else subject.__init__
    constraints = getattr(subject, "_parameter_constraints", None)
    constraints = constraints or getattr(subject, "_skl_parameter_constraints", {})
    defaults = parameters.defaults(function)
    return {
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


def _homes(names: List[str]) -> Dict[str, List[str]]:
    """The public modules that have each name, the shortest first."""
    homes: Dict[str, List[str]] = {name: [] for name in names}
    pending = ["sklearn"]
    for path in pending:
        with contextlib.suppress(Exception):
            module = importlib.import_module(path)
            for name in names:
                member = getattr(module, name, None)
                origin = getattr(member, "__module__", getattr(member, "__name__", ""))
                if str(origin).startswith("sklearn."):  # not a package that it merely imports
                    homes[name].append(path)
            pending += [
                f"{path}.{child}"
                for _, child, _ in pkgutil.iter_modules(getattr(module, "__path__", []))
                if not child.startswith("_") and child not in _NOT_API and path.count(".") < 2
            ]
    return homes
