"""A file that all processes of a run add to, with one JSON object on each line.

Each entry is one write to a file opened for appending, so entries never mix, and they outlive a
crash. Other text, such as a traceback, may stand between them.
"""

import json
import os
from os import open as _open  # taken before containment replaces it
from typing import Any, Dict, List, Optional

Entry = Dict[str, Any]


class EventLog:
    def __init__(self, path: str) -> None:
        self._path = path
        self._lines: List[str] = []
        self._entries: List[Entry] = []
        self._bytes_read = 0

    def open(self) -> int:
        """Return a descriptor that appends to the file."""
        return _open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)

    def add(self, **entry: Any) -> None:
        descriptor = self.open()
        try:
            os.write(descriptor, b"\n" + json.dumps(entry).encode() + b"\n")
        finally:
            os.close(descriptor)

    def entries(self, key: str = "") -> List[Entry]:
        """Return the entries that have this key, or all, in the order of their writing."""
        self._read_on()
        return [entry for entry in self._entries if not key or key in entry]

    def lines(self) -> List[str]:
        """Return all whole lines, whether they are entries or not."""
        self._read_on()
        return self._lines

    def _read_on(self) -> None:
        if not os.path.exists(self._path):
            return
        with open(self._path, "rb") as file:
            file.seek(self._bytes_read)
            whole = [line for line in file if line.endswith(b"\n")]
        self._bytes_read += sum(map(len, whole))
        lines = [line.decode(errors="replace").rstrip() for line in whole]
        self._lines += filter(None, lines)
        self._entries += filter(None, map(entry_in, lines))


def entry_in(line: str) -> Optional[Entry]:
    """Return None for a line of other text."""
    return json.loads(line) if line.startswith("{") and line.endswith("}") else None
