"""What containment has to tell the host. `running/stops.py` reads it."""

import os
import sys
from types import FrameType
from typing import Any, Dict, Optional

from ..events import EventLog

_settings: Dict[str, Any] = {}


def start(settings: Dict[str, Any]) -> None:
    """Have `note` and `stop` write to this run's journal."""
    _settings.update(settings)


def of(state: str) -> EventLog:
    """Return the journal of the run whose state is in this folder."""
    return EventLog(os.path.join(state, "journal"))


def note(**entry: Any) -> None:
    of(_settings["state"]).add(**entry)


def stop(kind: str, what: str, **more: Any) -> str:
    """Note that `what`, of the kind "writes" or "network", was stopped. Returns a message."""
    frame: Optional[FrameType] = sys._getframe()
    root = os.path.join(_settings["root"], "")
    while frame is not None and not _file_of(frame).startswith(root):
        frame = frame.f_back
    place = frame and (_file_of(frame), frame.f_lineno)
    note(kind=kind, what=what, place=place, **more)
    return f"sklearn-harness stopped {what}; --allow-{kind} allows it"


def _file_of(frame: FrameType) -> str:
    name = frame.f_code.co_filename
    # An old Python names the script that a child runs as it was typed.
    return os.path.abspath(name) if name.endswith(".py") else name
