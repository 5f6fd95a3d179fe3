"""Name each test the same on every release."""

import functools
import os
import re
from typing import Any, Dict, Iterable

# An estimator prints other parameters on other releases, and an address is never the same.
_VARYING = re.compile(r"[A-Z]\w*\(| at 0x")
_INNERMOST = re.compile(r"\([^()]*\)")
_PLAIN = (bool, int, float, str, type(None))


def file_of(node: Any, root: str) -> str:
    path = str(getattr(node, "path", None) or node.fspath)
    return os.path.relpath(path, root).replace(os.sep, "/")


def node_name(node: Any, root: str) -> str:
    """pytest's own id, but from the project's root, which its root folder need not be."""
    _, separator, inside = str(node.nodeid).replace("::()", "").partition("::")
    return file_of(node, root) + separator + inside


def covers(group: str, name: str) -> bool:
    return group == "." or name == group or name.startswith((group + "::", group + "/"))


def name_tests(items: Iterable[Any], root: str) -> Dict[Any, str]:
    names: Dict[Any, str] = {}
    counts: Dict[str, int] = {}
    for item in items:
        name = node_name(item, root)
        parameters = getattr(getattr(item, "callspec", None), "params", {})
        function, _, case = name.partition("[")
        if parameters and (_VARYING.search(case) or any(map(_is_check, parameters.values()))):
            name = "{}[{}]".format(function, "-".join(_word(v) for _, v in _ordered(parameters)))
        counts[name] = counts.get(name, 0) + 1
        names[item] = name if counts[name] == 1 else f"{name}#{counts[name]}"
    return names


def _ordered(parameters: Dict[str, Any]) -> Any:
    return sorted(parameters.items(), key=lambda pair: (_is_check(pair[1]), pair[0]))


def _is_check(value: Any) -> bool:
    """pytest would number it by its place in a list that each release makes anew."""
    function = value.func if isinstance(value, functools.partial) else value
    return callable(function) and str(getattr(function, "__module__", "")).endswith("_checks")


def _word(value: Any) -> str:
    if isinstance(value, functools.partial):
        given = [f"{k}={v}" for k, v in sorted(value.keywords.items()) if isinstance(v, _PLAIN)]
        return _word(value.func) + ("({})".format(",".join(given)) if given else "")
    if isinstance(value, _PLAIN):
        text, found = str(value), 1
        while found and re.match(r"[A-Z]\w*\(|.*[-_ ][A-Z]\w*\(", str(value)):
            text, found = _INNERMOST.subn("", text)
        return ascii(text)[1:-1]
    return str(getattr(value, "__name__", type(value).__name__))
