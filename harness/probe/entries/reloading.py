"""`%autoreload`: before each cell, the project's modules that were rewritten are run again."""

import os
import sys
import types
from typing import Any, Dict, Iterator, Set, Tuple

_FUNCTION_PARTS = ("__code__", "__defaults__", "__kwdefaults__", "__doc__")


class Reloader:
    def __init__(self, root: str) -> None:
        self.chosen: Set[str] = set()  # by `%aimport`
        self._root = os.path.join(root, "")
        self._mode = "off"
        self._sources: Dict[str, bytes] = {}

    def switch(self, word: str) -> None:
        """Take the magic's argument. Without one, it reloads once."""
        if word in ("", "now"):
            self._reload(everything=True)
        else:
            self._mode = {"0": "off", "1": "explicit"}.get(word, word)

    def before_cell(self) -> None:
        if self._mode != "off":
            self._reload(everything=self._mode != "explicit")

    def after_cell(self) -> None:
        for name, _, source in self._modules(only_new=True):
            self._sources[name] = source

    def _reload(self, everything: bool) -> None:
        for name, module, source in self._modules(only_new=False):
            is_wanted = everything or name in self.chosen
            if is_wanted and self._sources.setdefault(name, source) != source:
                self._sources[name] = source
                before = dict(vars(module))
                # Not through `importlib.reload`, which may take the bytecode of the same second.
                exec(module.__loader__.source_to_code(source, module.__file__), vars(module))
                for key, old in before.items():
                    if getattr(old, "__module__", None) == name:
                        _update(old, vars(module).get(key))

    def _modules(self, only_new: bool) -> Iterator[Tuple[str, Any, bytes]]:
        for name, module in list(sys.modules.items()):
            # Asking a lazy module for an attribute would load it.
            is_plain = type(module) is types.ModuleType and name != "__main__"
            file = str(vars(module).get("__file__")) if is_plain else ""
            is_wanted = not (only_new and name in self._sources) and file.endswith(".py")
            if is_wanted and file.startswith(self._root) and os.path.isfile(file):
                with open(file, "rb") as source:
                    yield name, module, source.read()


def _update(old: Any, new: Any) -> bool:
    """Give a function or class that was imported by name its new code. Return whether it could."""
    if isinstance(old, types.FunctionType) and isinstance(new, types.FunctionType):
        if len(old.__code__.co_freevars) != len(new.__code__.co_freevars):
            return False
        for part in _FUNCTION_PARTS:
            setattr(old, part, getattr(new, part))
        return True
    if not (isinstance(old, type) and isinstance(new, type)):
        return False
    for key, value in list(vars(new).items()):
        is_machinery = key in ("__dict__", "__weakref__", "_abc_impl")
        if old is not new and not is_machinery and not _update(vars(old).get(key), value):
            type.__setattr__(old, key, value)
    return True
