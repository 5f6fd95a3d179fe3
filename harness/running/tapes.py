"""The files through which the runs of a scenario share a clock: see the probe's `tape.py`."""

import os
import tempfile
import threading
from dataclasses import replace
from pathlib import Path

from harness.running.scenario import Outcome, Scenario

USED_TAPE = "used_tape"  # among an outcome's exports


class Tapes:
    """Thread-safe."""

    def __init__(self, scratch: Path) -> None:
        self._folder = scratch / "tapes"
        self._files: dict[str, Path] = {}
        self._lock = threading.Lock()

    def of(self, scenario: Scenario) -> Path:
        """Return the scenario's tape, which its edited versions share."""
        with self._lock:
            if scenario.name not in self._files:
                self._folder.mkdir(exist_ok=True)
                descriptor, path = tempfile.mkstemp(dir=self._folder)
                os.close(descriptor)
                self._files[scenario.name] = Path(path)
            return self._files[scenario.name]

    def forget(self) -> None:
        """Let later runs start from the present again."""
        with self._lock:
            self._files.clear()


def noting_use(outcome: Outcome, tape: Path) -> Outcome:
    """Mark an outcome that may hold a reading: it is comparable only with this command's runs."""
    if not tape.stat().st_size:
        return outcome
    return replace(outcome, exported={**outcome.exported, USED_TAPE: True})
