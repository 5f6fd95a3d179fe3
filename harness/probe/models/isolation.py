"""Go through many files in a child process, so that one that crashes costs only its own verdict.

The run then ends normally, and can be stored. Where forking is unsafe, the host splits a run that
crashed instead.
"""

import json
import os
import sys
import traceback
from typing import IO, Any, Callable, List

from ..encoding.values import Values

IS_POSSIBLE = sys.platform == "linux"

# Takes a file, and a function to call once that has loaded. Returns whether the process can still
# be trusted: compiled code that fails on another release's data may have damaged its memory.
Work = Callable[[Any, Callable[[], None]], bool]


def each_apart(
    files: List[Any], work: Work, values: Values, on_crash: Callable[[Any, bool, str], None]
) -> None:
    """`on_crash` gets the file, whether it had loaded, and how the process ended."""
    pending = list(files)
    while pending:
        reading, writing = os.pipe()
        pid = os.fork()
        if pid == 0:
            _serve(pending, work, values, os.fdopen(writing, "w", buffering=1))
        os.close(writing)
        has_loaded, before = False, len(pending)
        with os.fdopen(reading) as pipe:
            for message in map(json.loads, pipe):
                if "fault" in message:
                    raise RuntimeError(message["fault"])
                has_loaded = "values" not in message
                if not has_loaded:
                    values.values.update(message["values"])
                    values.about.update(message["about"])
                    pending.pop(0)
        status = os.waitpid(pid, 0)[1]
        if len(pending) == before:  # otherwise an earlier file may be to blame, so it tries again
            signal = os.WTERMSIG(status)
            ending = f"signal {signal}" if signal else f"status {os.WEXITSTATUS(status)}"
            on_crash(pending.pop(0), has_loaded, f"the process ends with {ending}")


def _serve(files: List[Any], work: Work, values: Values, pipe: IO[str]) -> None:
    def send(**message: Any) -> None:
        pipe.write(json.dumps(message) + "\n")

    try:
        for file in files:
            values.values, values.about = {}, {}
            is_sound = work(file, send)
            send(values=values.values, about=values.about)
            if not is_sound:
                break
    except Exception:
        send(fault=traceback.format_exc())
    finally:
        os._exit(0)
