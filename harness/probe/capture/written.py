"""Record the tables that a script writes: what it makes of a model's output often ends there."""

import contextlib
import csv
import os
from typing import Any, Iterator, Optional, Sequence

from . import WRITTEN
from .recorder import Recorder

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_MOST_FILES = 20
_LARGEST_FILE = 10 << 20


def record_tables(recorder: Recorder, root: str, since: int) -> None:
    """`since` is a file's time in nanoseconds, as only that clock agrees with other files'."""
    for number, path in enumerate(sorted(_written(root, since))):
        name = os.path.relpath(path, root).replace(os.sep, "/")
        if number >= _MOST_FILES or os.path.getsize(path) > _LARGEST_FILE:
            recorder.values.omit("Written tables past 20 files or 10 MB each were not compared.")
            continue
        with recorder.inspect():
            recorder.add(WRITTEN + name, _read(path), "printed", None)


def _written(root: str, since: int) -> Iterator[str]:
    for folder, _, names in os.walk(root):
        for name in names:
            if name.endswith((".npy", *_DELIMITERS)):
                path = os.path.join(folder, name)
                if os.path.isfile(path) and os.stat(path).st_mtime_ns >= since:
                    yield path


def _read(path: str) -> Any:
    import numpy as np

    if path.endswith(".npy"):
        return np.load(path, allow_pickle=False)
    with open(path, encoding="utf-8", errors="replace", newline="") as file:
        rows = [row for row in csv.reader(file, delimiter=_DELIMITERS[path[-4:]]) if row]
    if rows and all(_numbers([cell]) is None for cell in rows[0] if cell):
        names = rows.pop(0)  # by name, so that a column that a release adds moves no other
    else:
        names = [str(number) for number, _ in enumerate(rows[0] if rows else (), 1)]
    columns = {}
    for name, cells in zip(names, zip(*rows)):
        numbers = _numbers(cells)
        columns[name or "index"] = "\n".join(cells) if numbers is None else numbers
    return columns


def _numbers(cells: Sequence[str]) -> Optional[Sequence[float]]:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return [kind(cell or "nan") for cell in cells]
    return None
