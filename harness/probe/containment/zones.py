"""Which paths are a run's own, and which hold only caches."""

import os
import re
import stat
import sys
from typing import Any, Dict, Iterable, Tuple

# Devices, and what describes the process itself. Shared memory holds files like any folder.
_NO_FILES = ("/dev/", "/proc/", "\\\\.\\")
SHARED_MEMORY = "/dev/shm/"
_SHARED_CACHE = re.compile(r"(?i)[/\\](\.cache|caches)[/\\]$")


def prefixes(folders: Iterable[str]) -> Tuple[str, ...]:
    return tuple(os.path.normcase(os.path.join(folder, "")) for folder in folders)


def is_within(path: str, folders: Tuple[str, ...]) -> bool:
    """Whether `path` is one of `folders`, as `prefixes` spells them, or lies inside one."""
    return os.path.normcase(path + os.sep).startswith(folders)


def is_bytecode(path: str) -> bool:
    return "__pycache__" in path.split(os.sep)


def _is_disk(path: str) -> bool:
    try:
        return path.startswith("/dev/") and stat.S_ISBLK(os.lstat(path).st_mode)
    except OSError:
        return False


class Zones:
    def __init__(self, settings: Dict[str, Any]) -> None:
        self._own = prefixes(settings["own"])
        self._installed = prefixes(settings["installed"])
        self._caches = prefixes(settings["caches"])

    def is_own(self, path: str) -> bool:
        """Whether the run may change `path` itself."""
        if is_within(path, self._own):
            return True
        if path.startswith(_NO_FILES):
            return not is_within(path, (SHARED_MEMORY,)) and not _is_disk(path)
        return self.is_installed(path) and is_bytecode(path)

    def is_installed(self, path: str) -> bool:
        """Whether `path` is a part of the environment."""
        return is_within(path, self._installed)

    def is_cache(self, path: str) -> bool:
        return is_within(path, self._caches) or is_bytecode(path)

    def is_librarys_cache(self, path: str, code: str) -> bool:
        """In a folder that all programs share, what the user's `code` names is theirs."""
        shared = [each for each in self._caches if _SHARED_CACHE.search(each)]
        above = [each for each in shared if is_within(path, (each,))]
        if not above or is_bytecode(path):
            return self.is_cache(path)
        name = path[len(above[0]) :].partition(os.sep)[0]
        if not name:
            return False  # the shared folder itself
        is_named = re.search(rf"""["'/\\]{re.escape(name)}["'/\\]""", code) is not None
        return not is_named or self._has_library(name)

    def _has_library(self, name: str) -> bool:
        """Whether one is called so, as "huggingface_hub" is after the folder "huggingface"."""
        folders = (each for each in sys.path if self.is_installed(each) and os.path.isdir(each))
        return any(
            name == entry.partition("_")[0] for each in folders for entry in os.listdir(each)
        )
