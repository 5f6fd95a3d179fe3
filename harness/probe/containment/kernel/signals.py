"""Keep a signal from failing a system call that waits for the supervisor.

A call such as `stat` never fails with EINTR by itself, so no program tries it again. Under a filter
it does fail so, if a signal comes before the supervisor has taken the call and the handler lacks
SA_RESTART. A shell then takes a file for missing because one of its children has just ended.

Python's file functions try again by themselves: see `containment/files.py`.
"""

import os
import struct

from .seccomp import Notification

_RESTART = 0x10000000
_ACTION = struct.Struct("QQ")  # how the kernel's `struct sigaction` starts: the handler, the flags
_IGNORE = 1  # the highest value that is no handler


def restart_after(asked: Notification) -> None:
    """Add SA_RESTART to the handler that is being installed."""
    address = asked.arguments[1]
    if address and not _is_python(asked.thread):
        handler, flags = _ACTION.unpack(asked.read(address, _ACTION.size))
        if handler > _IGNORE and not flags & _RESTART:
            asked.write(address, _ACTION.pack(handler, flags | _RESTART))
    asked.proceed()


def _is_python(thread: int) -> bool:
    """Python runs its handlers only once a call has returned, so its waits must not restart."""
    return os.path.basename(os.readlink(f"/proc/{thread}/exe")).startswith("python")
