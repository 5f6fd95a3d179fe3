"""Import the library from the project's own files, so that places and fixes refer to those."""

import os
import sys
from importlib.machinery import PathFinder
from typing import Any, Sequence


def prefer_sources(root: str, sources: Sequence[str], packages: Sequence[str]) -> None:
    sys.meta_path.append(_BuiltParts(list(sys.path), packages))
    sys.path[:0] = [os.path.normpath(os.path.join(root, folder)) for folder in sources]


class _BuiltParts:
    """Finds what only the installed wheel has: compiled modules, a generated `_version.py`."""

    def __init__(self, installed: Sequence[str], packages: Sequence[str]) -> None:
        self._installed = installed
        self._packages = packages

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        parents = name.split(".")[:-1]
        if not parents or parents[0] not in self._packages:
            return None
        return PathFinder.find_spec(name, [os.path.join(at, *parents) for at in self._installed])
