"""Keep experiment trackers inside the run, and have what they are given compared.

A tracker's own store is full of ids, times and versions, so it is not compared. What the script
logs goes into a `Logbook` as well, which ends as plain files among those that the run wrote.
"""

import os
from typing import Any, Dict, Optional

from ...imports import after_import
from .logbook import Logbook
from .mlflow import Mlflow
from .wandb import Wandb

# A tracker also reports on its own use, and may start to as soon as it is imported.
_NO_TELEMETRY = {"MLFLOW_DISABLE_TELEMETRY": "true", "WANDB_ERROR_REPORTING": "false"}

_logbook: Optional[Logbook] = None
_mlflow: Optional[Mlflow] = None


def prepare() -> None:
    """Call this before any library is imported."""
    os.environ.update(_NO_TELEMETRY)


def install(settings: Dict[str, Any]) -> None:
    """With `--allow-network` the trackers keep their servers, and are only listened to."""
    global _logbook, _mlflow
    _logbook = Logbook(settings)
    _mlflow = Mlflow(settings, _logbook)
    wandb = Wandb(settings, _logbook)
    after_import("mlflow", _mlflow.take_over)
    after_import("wandb", wandb.take_over)
    if settings["allow_network"]:
        return
    kind: Any = type(os.environ)
    original, inside = kind.__setitem__, {**_mlflow.variables, **wandb.variables}

    def set_item(self: Any, name: Any, value: Any) -> None:
        original(self, name, inside[name](value) if name in inside else value)

    kind.__setitem__ = set_item
    for name, replace in inside.items():
        if replace(os.environ.get(name, "")):
            os.environ[name] = os.environ.get(name, "")


def listen_with(recorder: Any) -> None:
    """Let the logbook know what this process's models gave for their parameters."""
    if _logbook is not None:
        _logbook.recorder = recorder


def finish(is_last: bool) -> None:
    """Call this when a process's own code has ended. The job's process `is_last`."""
    if _logbook is not None:
        _logbook.finish(is_last)


def is_bookkeeping(path: str) -> bool:
    """Return whether a file that the run changed belongs to a tracker's own store."""
    return _mlflow is not None and _mlflow.stores.hold(path)
