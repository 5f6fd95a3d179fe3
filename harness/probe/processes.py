"""Leave no process of a scenario behind."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from typing import List, Optional

_PR_SET_CHILD_SUBREAPER = 36  # prctl(2)
_MOST_GENERATIONS = 200


def adopt_orphans() -> None:
    """On Linux, a process that leaves its job's group still ends up as a child of this one."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_group(pid: Optional[int]) -> None:
    if pid is None:
        return
    if sys.platform == "win32":
        quiet = subprocess.DEVNULL
        subprocess.call(["taskkill", "/F", "/T", "/PID", str(pid)], stdout=quiet, stderr=quiet)
    else:
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def kill_descendants() -> None:
    """Each child that dies hands its own children over, so this goes on until none is left."""
    if sys.platform == "linux":
        with contextlib.suppress(ChildProcessError):
            for _ in range(_MOST_GENERATIONS):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
                for pid in _children():
                    with contextlib.suppress(OSError):
                        os.kill(pid, signal.SIGKILL)
                time.sleep(0.005)


def _children() -> List[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{name}/stat", "rb") as status:
            if status.read().rpartition(b")")[2].split()[1:2] == [b"%d" % os.getpid()]:
                found.append(int(name))
    return found
