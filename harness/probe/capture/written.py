"""Record the tables that a script writes: what it makes of a model's output often ends there."""

import contextlib
import csv
import os
import re
import sys
from itertools import islice
from typing import Any, Iterator, Optional, Sequence

from . import WRITTEN
from .recorder import Recorder

_TABLE = re.compile(r"\.(npy|([ct]sv)(\.gz)?)$")
_TIMESTAMP = re.compile(r"\d{4}[-_.]?\d\d[-_.]?\d\d([-_T :.]*\d)*")
_TRUTHS = {"True": "1", "False": "0", "": "nan"}
_MOST_FILES = 20
_MOST_CELLS = 1000000


def record_tables(recorder: Recorder, root: str, since: int) -> None:
    """`since` is a file's time in nanoseconds, as only that clock agrees with other files'."""
    release = getattr(sys.modules.get("sklearn"), "__version__", "\0")
    for number, path in enumerate(sorted(_written(root, since))):
        if number >= _MOST_FILES:
            recorder.values.omit(f"Written tables past the first {_MOST_FILES} were not compared.")
            return
        name = os.path.relpath(path, root).replace(os.sep, "/").replace(release, "RELEASE")
        with recorder.inspect():
            name = recorder.numbered(WRITTEN + _TIMESTAMP.sub("TIME", name))
            recorder.add(name, _read(path, recorder), "printed", None)


def _written(root: str, since: int) -> Iterator[str]:
    for folder, _, names in os.walk(root):
        for name in filter(_TABLE.search, names):
            path = os.path.join(folder, name)
            if os.path.isfile(path) and os.stat(path).st_mtime_ns >= since:
                yield path


def _read(path: str, recorder: Recorder) -> Any:
    import gzip

    import numpy as np

    if path.endswith(".npy"):
        return np.load(path, mmap_mode="r")
    opener: Any = gzip.open if path.endswith(".gz") else open
    with opener(path, "rt", encoding="utf-8", errors="replace", newline="") as file:
        delimiter = "\t" if path.endswith((".tsv", ".tsv.gz")) else ","
        reader = filter(None, csv.reader(file, delimiter=delimiter))
        rows = list(islice(reader, 1))
        rows += islice(reader, _MOST_CELLS // len(rows[0]) if rows else 0)
        if next(reader, None):
            recorder.values.omit("Only the first million cells of a written table were compared.")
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
            return [kind(_TRUTHS.get(cell, cell)) for cell in cells]
    return None
