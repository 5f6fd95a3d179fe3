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
import subprocess
import sys
import tokenize
import warnings
from typing import Callable, Dict, Sequence, Tuple

from . import job, processes
from .containment import kernel
from .encoding import arrays
from .observing.capture import targets, warned
from .streams import Stream

Wait = Callable[[], int]


def serve(fork: bool, modules: Sequence[str]) -> None:
    # Not through sys.stdin and sys.stdout: a forked scenario inherits those.
    commands, replies = os.dup(0), os.dup(1)
    os.dup2(2, 1)
    processes.adopt_orphans()
    _preload(modules)
    supervised = kernel.supervise_jobs()
    running: Dict[str, int] = {}

    def reply(line: str) -> None:
        with contextlib.suppress(OSError):  # the host is gone, and standard input will say so
            os.write(replies, (line + "\n").encode())

    def watch(folder: str, wait: Wait, streams: Sequence[Stream]) -> None:
        code = wait()
        processes.kill_group(running.pop(folder))  # whatever it left running
        for stream in streams:
            stream.wait()
        reply(f"ended {code} {json.dumps(folder)}")

    reply("ready")
    try:
        for line in open(commands, encoding="ascii"):  # noqa: SIM115
            verb, quoted = line.split(" ", 1)
            folder = json.loads(quoted)
            if verb == "kill":
                processes.kill_group(running.get(folder))
                continue
            out, err = os.pipe(), os.pipe()
            path = os.path.join(folder, "job.json")
            if fork:
                pid, wait = _fork(path, out[1], err[1], (commands, replies, *out, *err))
            else:
                pid, wait = _spawn(path, out[1], err[1], supervised)
            running[folder] = pid
            reply(f"started {pid} {json.dumps(folder)}")
            streams = [Stream(folder, "stdout", *out), Stream(folder, "stderr", *err)]
            _thread.start_new_thread(watch, (folder, wait, streams))
    finally:
        for pid in list(running.values()):
            processes.kill_group(pid)
        processes.kill_descendants()
        os._exit(0)


def _preload(modules: Sequence[str]) -> None:
    gc.disable()  # an import makes little garbage, and collecting is a fifth of its time
    targets.install()
    warned.install()
    for name in modules:
        # A failing import is left for the scenario to meet at its own line.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    _do_first_uses()
    if hasattr(gc, "freeze"):
        gc.freeze()  # or each child would copy every page that the collector visits


def _do_first_uses() -> None:
    """Do once what is slow only the first time, and each job would otherwise do anew."""
    next(tokenize.generate_tokens(lambda: "pass\n"))  # compiles a pattern, before Python 3.12
    if "numpy" in sys.modules:
        arrays.sketch(arrays.canonical([0.0]))
    if "importlib.resources" in sys.modules:
        with contextlib.suppress(ImportError):  # from Python 3.10, it reads a package's data files
            importlib.import_module("importlib.readers")


def _fork(path: str, out: int, err: int, private: Sequence[int]) -> Tuple[int, Wait]:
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
            for descriptor in private:
                os.close(descriptor)
            gc.enable()
            job.main(path)
        finally:
            os._exit(70)

    def wait() -> int:
        status = os.waitpid(pid, 0)[1]
        return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)

    return pid, wait


def _spawn(path: str, out: int, err: int, inherited: Sequence[int]) -> Tuple[int, Wait]:
    launcher = os.path.join(os.path.dirname(__file__), "launch.py")
    process = subprocess.Popen(
        [sys.executable, launcher, path],
        stdin=subprocess.DEVNULL,
        stdout=out,
        stderr=err,
        pass_fds=inherited,
        start_new_session=os.name == "posix",
    )
    return process.pid, process.wait
