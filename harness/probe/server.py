"""Import once, then start a process for each job.

The host writes `run FOLDER` or `kill FOLDER` lines to standard input, the folder as JSON, and
reads `ready`, `started PID FOLDER` and `ended CODE FOLDER`. A folder holds `job.json`, and gets
`record.json`, `stdout` and `stderr`. When standard input closes, because the host has finished
or was killed, every job is killed.
"""

import _thread
import contextlib
import gc
import importlib
import json
import os
import signal
import subprocess
import sys
import warnings
from typing import Callable, Dict, List, Optional, Sequence, Tuple

from . import job
from .capture import targets, warned

KEPT_OUTPUT = 32 * 1024  # of the start and of the end of each stream
Wait = Callable[[], int]


def serve(fork: bool, modules: Sequence[str]) -> None:
    replies = os.dup(1)
    os.dup2(2, 1)  # what an import prints must not be read as a reply
    _preload(modules)
    running: Dict[str, int] = {}

    def reply(line: str) -> None:
        os.write(replies, (line + "\n").encode())

    def watch(folder: str, wait: Wait, drained: Sequence["_thread.LockType"]) -> None:
        code = wait()
        _kill(running.pop(folder))  # whatever it left running
        for lock in drained:
            lock.acquire(timeout=1)
        reply(f"ended {code} {json.dumps(folder)}")

    reply("ready")
    try:
        # Not sys.stdin: its buffer would be inherited by a forked scenario.
        for line in open(os.dup(0), encoding="ascii"):  # noqa: SIM115
            verb, quoted = line.split(" ", 1)
            folder = json.loads(quoted)
            if verb == "kill":
                _kill(running.get(folder))
                continue
            out, err = os.pipe(), os.pipe()
            path = os.path.join(folder, "job.json")
            if fork:
                pid, wait = _fork(path, out[1], err[1])
            else:
                pid, wait = _spawn(path, out[1], err[1])
            running[folder] = pid
            reply(f"started {pid} {json.dumps(folder)}")
            drained = [_drain(out, folder, "stdout"), _drain(err, folder, "stderr")]
            _thread.start_new_thread(watch, (folder, wait, drained))
    finally:
        for pid in list(running.values()):
            _kill(pid)
        os._exit(0)


def _preload(modules: Sequence[str]) -> None:
    gc.disable()  # an import makes little garbage, and collecting is a fifth of its time
    targets.install()
    warned.install()
    for name in modules:
        # A failing import is left for the scenario to meet at its own line.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    if hasattr(gc, "freeze"):
        gc.freeze()  # or each child would copy every page that the collector visits


def _fork(path: str, out: int, err: int) -> Tuple[int, Wait]:
    with warnings.catch_warnings():
        # The other threads only wait in system calls, and hold no lock that the child needs.
        warnings.simplefilter("ignore")
        pid = os.fork()
    if pid == 0:
        try:
            os.setsid()
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(out, 1)
            os.dup2(err, 2)
            gc.enable()
            job.main(path)
        finally:
            os._exit(70)

    def wait() -> int:
        status = os.waitpid(pid, 0)[1]
        return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)

    return pid, wait


def _spawn(path: str, out: int, err: int) -> Tuple[int, Wait]:
    launcher = os.path.join(os.path.dirname(__file__), "launch.py")
    process = subprocess.Popen(
        [sys.executable, launcher, path],
        stdin=subprocess.DEVNULL,
        stdout=out,
        stderr=err,
        start_new_session=os.name == "posix",
    )
    return process.pid, process.wait


def _kill(pid: Optional[int]) -> None:
    if pid is None:
        return
    if sys.platform == "win32":
        quiet = subprocess.DEVNULL
        subprocess.call(["taskkill", "/F", "/T", "/PID", str(pid)], stdout=quiet, stderr=quiet)
    else:
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def _drain(pipe: Tuple[int, int], folder: str, name: str) -> "_thread.LockType":
    """Keep the two ends of a stream, however long it is. The lock opens when it is written."""
    os.close(pipe[1])
    done = _thread.allocate_lock()
    done.acquire()

    def read() -> None:
        head, tail, total = b"", b"", 0
        for chunk in iter(lambda: os.read(pipe[0], 1 << 16), b""):
            total += len(chunk)
            room = KEPT_OUTPUT - len(head)
            head, tail = head + chunk[:room], (tail + chunk[room:])[-KEPT_OUTPUT:]
        os.close(pipe[0])
        parts: List[bytes] = [head, tail]
        if total > len(head) + len(tail):
            parts.insert(1, b"\n[%d bytes left out]\n" % (total - len(head) - len(tail)))
        with contextlib.suppress(OSError), open(os.path.join(folder, name), "wb") as file:
            file.write(b"".join(parts))
        done.release()

    _thread.start_new_thread(read, ())
    return done
