"""Start a command by forking a process that has imported the harness already.

The tests start hundreds of commands, and the imports are half of the time that a small one takes.
The child is a whole process with its own folder, variables and streams, and it ends as usual.
"""

import functools
import gc
import importlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from tests.support.warm import share_imports

_PRELOADED = ("cli", "commands.check", "commands.model", "commands.run", "commands.upgrade")
_AT_START = ("PYTHON", "COVERAGE", "LANG", "LC_")  # variables that count only as Python starts
_VARIABLES = dict(os.environ)


def can_fork(variables):
    is_measured = any(name.startswith("COVERAGE") for name in variables)
    is_alone = threading.current_thread() is threading.main_thread()
    is_usual = _read_at_start(variables) == _read_at_start(_VARIABLES)
    return sys.platform == "linux" and is_alone and is_usual and not is_measured


def run_forked(arguments, cwd, variables):
    with tempfile.TemporaryDirectory() as folder:
        streams = [os.path.join(folder, name) for name in ("stdout", "stderr")]
        job = [list(map(str, arguments)), os.path.abspath(cwd), variables, streams]
        print(json.dumps(job), file=_server().stdin, flush=True)
        status = int(_server().stdout.readline())
        texts = (Path(stream).read_text(encoding="utf-8") for stream in streams)
        return subprocess.CompletedProcess(arguments, status, *texts)


def _read_at_start(variables):
    return {name: value for name, value in variables.items() if name.startswith(_AT_START)}


@functools.cache
def _server():
    """It ends when the tests do, which closes its input."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-m", __name__]
    root = Path(__file__).parents[2]
    return subprocess.Popen(command, cwd=root, env=_VARIABLES, text=True, **pipes)


def _without_those_of_tests(variables):
    return {n: value for n, value in variables.items() if not n.startswith(("PYTEST_", "COLUMNS"))}


def _serve(keepers):
    cli, *_ = [importlib.import_module(f"harness.{name}") for name in _PRELOADED]
    del sys.path[0]  # the repository, which a command does not have there
    gc.freeze()
    for line in sys.stdin:
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
            continue
        sys.argv[1:], folder, variables, streams = json.loads(line)
        sys.argv[0] = "harness"
        os.chdir(folder)
        if _without_those_of_tests(variables) == _without_those_of_tests(os.environ):
            share_imports(keepers)  # otherwise an import may depend on what the test has set
        os.environ.clear()
        os.environ.update(variables)
        for number, path in enumerate([os.devnull, *streams]):
            os.dup2(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT), number)
        sys.exit(cli.main())
    shutil.rmtree(keepers)  # which ends them


if __name__ == "__main__":
    _serve(tempfile.mkdtemp())
