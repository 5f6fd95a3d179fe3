"""Run a shell line. Its Python processes capture themselves: see `descendants`."""

import os
import re
import shutil
import subprocess
import tempfile
from typing import Any, List

from ..observing.capture.recorder import Recorder

_LAST_LINES = 3
_NOT_FOUND = re.compile(rb"([^\s:]+): (?:command )?not found$|'(.+)' is not recognized as")


def call(line: str, **options: Any) -> int:
    """Run the line in bash, or else in the system's shell, and return its status."""
    shell = None if os.name == "nt" else shutil.which("bash")
    return subprocess.call(line, shell=True, executable=shell, **options)


def run(line: str, recorder: Recorder) -> None:
    """Raise `ChildProcessError`, with its last words, if the line fails."""
    # For a make that is called by its path, and so is not the one among the run's tools.
    os.environ["MAKEFLAGS"] = f"{os.environ.get('MAKEFLAGS', '')} -B".strip()
    last: List[str] = []
    # Not a pipe, which a program that the line leaves running would hold open.
    with tempfile.TemporaryFile() as errors, open(2, "wb", closefd=False) as own:
        status = call(line, stderr=errors)
        errors.seek(0)
        for said in errors:
            own.write(said)
            if said.strip():
                last = [*last[1 - _LAST_LINES :], said.decode(errors="replace").strip()]
            missing = _NOT_FOUND.search(said.strip()[-500:])
            if missing:  # a later command may hide its status
                name = os.fsdecode(missing[1] or missing[2])
                recorder.values.miss(f"calls {name}, which is not installed")
    if status:
        raise ChildProcessError("\n".join(last) or f"The command ended with status {status}.")
