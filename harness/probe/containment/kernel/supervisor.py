"""Answer the system calls of a worker's jobs, each job in a thread of the worker."""

import _thread
import array
import contextlib
import errno
import json
import os
import signal
import socket
import struct
from typing import Any, Dict

from .. import journal
from . import seccomp, signals
from .calls import Stop
from .connections import Connections
from .paths import Paths, is_write

# On this signal a job appends its traceback to the journal. Nothing else minds getting it.
WHERE_ARE_YOU = signal.SIGURG
_MOST_REPEATS = 1000
_LONGEST_SETTINGS = 1 << 20
_UNREADABLE = "by a program whose system calls cannot be read"


def start() -> int:
    """Supervise every job that asks for it through the returned descriptor."""
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
    _thread.start_new_thread(_accept, (ours,))
    return theirs.detach()


def _accept(channel: socket.socket) -> None:
    while True:
        text, rights, _, _ = channel.recvmsg(_LONGEST_SETTINGS, socket.CMSG_SPACE(4))
        listener = array.array("i", rights[0][2])[0]
        _thread.start_new_thread(_supervise, (listener, json.loads(text)))


def _supervise(listener: int, settings: Dict[str, Any]) -> None:
    paths, connections = Paths(settings), Connections(settings)
    told: Dict[str, int] = {}
    try:
        for notification in seccomp.notifications(listener):
            try:
                _answer(notification, paths, connections)
            except Stop as stop:
                _tell(settings, stop, told)
                notification.fail(stop.number)
    finally:
        os.close(listener)
        paths.shared_memory.release()


def _answer(asked: seccomp.Notification, paths: Paths, connections: Connections) -> None:
    try:
        if asked.name == "sigaction":
            signals.restart_after(asked)
        elif asked.call.paths:
            paths.answer(asked)
        else:
            connections.answer(asked)
    except PermissionError:
        # The program keeps its memory from other processes, as some that hold keys do.
        if asked.call.action in ("connect", "send"):
            raise Stop(errno.EACCES, "network", f"a connection {_UNREADABLE}") from None
        if is_write(asked):
            raise Stop(errno.EACCES, "writes", f"a write {_UNREADABLE}") from None
        asked.proceed()
    except (OSError, ValueError, OverflowError, struct.error):
        asked.proceed()  # its arguments make no sense, and the kernel will refuse them


def _tell(settings: Dict[str, Any], stop: Stop, told: Dict[str, int]) -> None:
    count = told[stop.entry["what"]] = told.get(stop.entry["what"], 0) + 1
    with contextlib.suppress(OSError):  # the job has ended, and left a process behind
        if count <= _MOST_REPEATS:
            journal.of(settings["state"]).add(**stop.entry)
        if count == 1:  # the signal may restart the call
            os.kill(settings["pid"], WHERE_ARE_YOU)
