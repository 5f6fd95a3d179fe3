"""On Linux, have the kernel hold compiled code and child processes to the same rules as Python.

Landlock refuses every write outside the run. It cannot say what it refused, and knows little of
connections, so a seccomp filter also hands such system calls to a supervisor in the worker, which
redirects them, or stops and names them. Neither needs any privilege.
"""

import array
import faulthandler
import json
import os
import socket
import sys
from typing import Any, Dict, List

from .. import journal

CHANNEL = "HARNESS_SUPERVISOR"  # holds the descriptor of a socket to the worker


def supervise_jobs() -> List[int]:
    """Start the supervisor in a worker. Returns the descriptors that a job must inherit."""
    if sys.platform != "linux" or os.environ.get("HARNESS_NO_KERNEL"):
        return []
    from . import supervisor

    channel = supervisor.start()
    os.environ[CHANNEL] = str(channel)
    return [channel]


def restrict(settings: Dict[str, Any]) -> bool:
    """Restrict this process, which has one thread, and all of its descendants.

    Returns whether the supervisor sees their system calls.
    """
    if CHANNEL not in os.environ:
        return False
    from . import landlock, paths, seccomp, supervisor

    holds_files, holds_network = not settings["allow_writes"], not settings["allow_network"]
    channel = int(os.environ.pop(CHANNEL))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM, 0, channel) as worker:
        if not (holds_files or holds_network):
            return False
        seccomp.give_up_new_privileges()
        writable = [*settings["own"], *settings["installed"], "/dev", "/proc"]
        if holds_files and landlock.allow_writes_only_in(writable):
            journal.of(settings["state"]).add(landlock=True)
        tracebacks = journal.of(settings["state"]).open()
        faulthandler.register(supervisor.WHERE_ARE_YOU, tracebacks, all_threads=False)
        listener = seccomp.listen(holds_files, holds_network)
        if listener is not None:
            # Until the supervisor has the listener, opening any file would wait for ever.
            rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [listener]))
            message = json.dumps(dict(settings, pid=os.getpid())).encode()
            worker.sendmsg([message], [rights], seccomp.TO_THE_SUPERVISOR)
            os.close(listener)
    # The greeting is a call about a file, which the supervisor sees only if it holds those back.
    return os.access(paths.GREETING, os.F_OK) if holds_files else listener is not None
