"""The readings that the runs of one scenario share: the first run to take one sets it for all.

A reading is real, since some run did take it. So a deadline comes when it should, and a duration
is as long as the work was. The file has a line for each reading: its key's digest, and its value.
"""

import hashlib
import json
import os
import threading
from typing import Any, Dict, Optional

_MOST_READINGS = 20000  # under one name; a loop that does nothing but wait takes millions


class Tape:
    def __init__(self, path: str, process: str) -> None:
        """`process` sets this one apart from the run's other processes."""
        self._path, self._process = path, process
        self._file: Optional[int] = None
        self._unread_from = 0
        self._values: Dict[bytes, bytes] = {}
        self._counts: Dict[Any, int] = {}
        self._lock = threading.RLock()

    def next(self, name: Any, reading: Any) -> Any:
        """Return what all runs get as their next reading under `name`; `reading` if it is new."""
        with self._lock:
            count = self._counts[name] = self._counts.get(name, 0) + 1
            if count > _MOST_READINGS:
                return reading
            return self.shared((self._process, name, count), reading)

    def shared(self, key: Any, reading: Any) -> Any:
        """Return the reading that was first offered for `key`, by any process of any run."""
        digest = hashlib.sha1(ascii(key).encode()).hexdigest()[:20].encode()
        with self._lock:
            if self._file is None:
                flags = os.O_RDWR | os.O_APPEND | getattr(os, "O_BINARY", 0)
                self._file = os.open(self._path, flags)
            if digest not in self._values:
                # Two runs may offer one at the same time. Both then read back the earlier line.
                os.write(self._file, digest + b" " + json.dumps(reading).encode() + b"\n")
                self._read_on(self._file)
            return json.loads(self._values[digest].decode()) if digest in self._values else reading

    def _read_on(self, file: int) -> None:
        os.lseek(file, self._unread_from, os.SEEK_SET)
        *lines, _ = b"".join(iter(lambda: os.read(file, 1 << 16), b"")).split(b"\n")
        for line in lines:
            self._unread_from += len(line) + 1
            digest, _, value = line.partition(b" ")
            self._values.setdefault(digest, value)
