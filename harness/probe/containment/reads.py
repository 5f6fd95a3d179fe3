"""Note the files that a run takes data from. A run that reads none has no private data."""

import os
import stat
import sys
from typing import Any, Dict, Set

from . import journal
from .zones import is_bytecode, is_within, prefixes

MOST = 200
_CODE = (".py", ".pyc", ".pyi", ".pth", ".so", ".pyd", ".dll", ".dylib", ".mplstyle")
_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "pyvenv.cfg", "matplotlibrc")
_FONTS = (".ttf", ".otf", ".ttc", ".afm")
_SYSTEM = ("/bin", "/etc", "/lib", "/lib64", "/proc", "/sys", "/usr/bin", "/usr/lib", "/usr/share")
_PROBE = os.path.dirname(os.path.dirname(__file__))


class Reads:
    def __init__(self, settings: Dict[str, Any]) -> None:
        self._state: str = settings["state"]
        self.began: int = os.stat(os.path.join(self._state, "began")).st_mtime_ns
        self._view = prefixes([settings["root"]])
        self._own = prefixes(settings["own"])
        public = [*settings["installed"], *settings["public"], sys.prefix, _PROBE, *_SYSTEM]
        self._public = prefixes(public)
        self._seen: Set[str] = set()

    def note(self, path: str, flags: int) -> None:
        """Call this before the absolute `path` is opened with the flags of `os.open`."""
        if flags & (os.O_WRONLY | os.O_TRUNC) or path in self._seen or len(self._seen) > MOST:
            return
        if is_within(path, self._public) or path.endswith(_CODE + _FONTS) or is_bytecode(path):
            return
        if os.path.basename(path) in _SETTINGS:
            return
        path = os.path.normpath(path)
        try:
            status = os.stat(path)
        except OSError:
            return
        if is_within(path, self._own):
            # Of the run's own files, only those that the view started with come from the user.
            is_users = is_within(path, self._view) and status.st_mtime_ns < self.began
            if not is_users:
                return
        if stat.S_ISREG(status.st_mode):
            self._seen.add(path)
            journal.of(self._state).add(read=path)
