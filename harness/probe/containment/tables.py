"""Note the header and the cells of each table that pandas reads, whatever its format.

The host lets a header into a report, and keeps cells out: see `report/data/cells.py`.
"""

import contextlib
import json
import os
import sys
from typing import Any, Dict, List, Optional, Set, Tuple

from ..intercept import intercept
from ..places import is_probe_file
from . import journal
from .transcript import name_of

_READERS = (
    *("csv", "table", "fwf", "excel", "parquet", "feather", "orc", "json", "html", "xml", "hdf"),
    *("pickle", "sql", "sql_query", "sql_table", "stata", "sas", "spss"),
)
_MOST_TABLES = 100  # in one process
_MOST_CELLS = 2000000  # of one table


class Tables:
    def __init__(self, settings: Dict[str, Any]) -> None:
        self._folder: str = settings["arrays"]
        self._state: str = settings["state"]
        self._root = os.path.join(settings["root"], "")
        self._project: str = settings["project"]
        self._began = os.stat(os.path.join(self._state, "began")).st_mtime_ns
        self._count = 0

    def watch(self, pandas: Any) -> None:
        for name in _READERS:
            reader = getattr(pandas, "read_" + name, None)
            if hasattr(reader, "__code__"):
                intercept(reader, self._read)

    def _read(self, original: Any, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> Any:
        found = original(*args, **kwargs)
        caller = sys._getframe(3).f_code.co_filename  # past `intercept`
        if self._count < _MOST_TABLES and not is_probe_file(caller):
            # A table that is not noted only makes the report hide more.
            with contextlib.suppress(Exception):
                self._note(found, next(iter([*args, *kwargs.values()])), repr((args[1:], kwargs)))
        return found

    def _note(self, found: Any, source: Any, options: str) -> None:
        tables = list(found.values()) if isinstance(found, dict) else found
        tables = tables if isinstance(tables, list) else [tables]
        if not all(type(table).__name__ == "DataFrame" for table in tables):
            return
        file, state = self._file_of(source)
        if state is not None and state[1] >= self._began:
            return  # the run wrote it, and its header may be made of cells
        self._count += 1
        is_named = file is not None or isinstance(source, str)
        name = name_of(file, state, options) if file else name_of(self._state, source, self._count)
        path = os.path.join(self._folder, name + ".table")
        if not os.path.exists(path):
            _write(path, tables, is_named, file)
        journal.note(table=path)

    def _file_of(self, source: Any) -> Tuple[Optional[str], Optional[Tuple[int, int]]]:
        """Return the user's name for the file, with its size and its time of change."""
        for name in (source, getattr(source, "name", None), getattr(source, "io", None)):
            if isinstance(name, (str, os.PathLike)) and os.path.isfile(name):
                path, status = os.path.abspath(name), os.stat(name)
                if path.startswith(self._root):
                    path = os.path.join(self._project, path[len(self._root) :])
                return path, (status.st_size, status.st_mtime_ns)
        return None, None


def _write(path: str, tables: List[Any], has_header: bool, file: Optional[str]) -> None:
    """Write a line of JSON, and then the distinct numbers as doubles."""
    numpy = sys.modules["numpy"]
    header, numbers = [], [numpy.empty(0)]
    texts: Set[str] = set()
    for table in tables:
        header.append([str(name) for name in table.columns] if has_header else [])
        part = table.iloc[: _MOST_CELLS // max(1, table.shape[1])]
        columns = [part.iloc[:, position] for position in range(part.shape[1])]
        if type(part.index).__name__ != "RangeIndex":
            columns.append(part.index)
        for column in columns:
            if isinstance(column.dtype, numpy.dtype) and column.dtype.kind in "iuf":
                numbers.append(numpy.asarray(column, float))
            else:
                texts.update(map(str, column.tolist()))
    described = {
        "file": file,
        "headers": header,
        "texts": sorted(texts),
        "sizes": [int(size) for table in tables for size in table.shape],
        "is_whole": all(table.size <= _MOST_CELLS for table in tables),
    }
    draft = f"{path}-{name_of(os.getpid(), os.getcwd())}"
    with open(draft, "wb") as stored:
        stored.write(json.dumps(described).encode() + b"\n")
        stored.write(numpy.unique(numpy.concatenate(numbers)).tobytes())
    os.replace(draft, path)
