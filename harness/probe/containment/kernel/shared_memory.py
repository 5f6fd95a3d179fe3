"""Tell a run's semaphores and shared memory from the files that people keep in /dev/shm.

The C library makes the first kind there, and they have to be real to be shared. All else in that
folder is redirected like any file.
"""

import contextlib
import os
from typing import Set

from ..zones import SHARED_MEMORY

_SEMAPHORE = SHARED_MEMORY + "sem."  # see sem_overview(7)
_BY_SHM_OPEN = os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW


class SharedMemory:
    def __init__(self) -> None:
        self._made: Set[str] = set()

    def note_creation(self, path: str, flags: int = 0) -> None:
        """Call this before `path` is opened with `flags`, or linked to."""
        is_object = path.startswith(_SEMAPHORE) or flags & _BY_SHM_OPEN == _BY_SHM_OPEN
        is_there = os.path.dirname(path) + "/" == SHARED_MEMORY
        if is_object and is_there and not os.path.lexists(path):
            self._made.add(path)

    def note_removal(self, path: str) -> None:
        self._made.discard(path)

    def is_own(self, path: str) -> bool:
        return path in self._made

    def release(self) -> None:
        """Remove what the run has left, once its last process has ended."""
        for path in self._made:
            with contextlib.suppress(OSError):
                os.unlink(path)
