"""Where no kernel holds compiled code back, stop common libraries that write or send with it."""

import errno
import functools
import os
from typing import Any, Tuple

from ..imports import after_import
from . import files, journal
from .sockets import refusal

_TABLE_FORMATS = ("csv", "parquet", "ipc", "json", "ndjson", "avro")
# Each module's functions, with the position and the name of the argument that is the path.
_WRITERS = {
    "pyarrow.parquet": [
        ("ParquetWriter.__init__", 1, "where"),
        ("write_to_dataset", 1, "root_path"),
    ],
    "pyarrow.dataset": [("write_dataset", 1, "base_dir")],
    "pyarrow.feather": [("write_feather", 1, "dest")],
    "pyarrow.csv": [("write_csv", 1, "output_file")],
    "polars": [
        *((f"DataFrame.write_{each}", 1, "file") for each in _TABLE_FORMATS),
        *((f"LazyFrame.sink_{each}", 1, "path") for each in _TABLE_FORMATS),
    ],
    "xgboost": [("Booster.save_model", 1, "fname"), ("DMatrix.save_binary", 1, "fname")],
    "lightgbm": [("Booster.save_model", 1, "filename"), ("Dataset.save_binary", 1, "filename")],
    "catboost": [("CatBoost.save_model", 1, "fname")],
    "torch": [("save", 1, "f")],
    "cv2": [("imwrite", 0, "filename")],
    "h5py": [("File.__init__", 1, "name")],
    "tables": [("open_file", 0, "filename")],
    "duckdb": [("connect", 0, "database")],
}
# These only read, unless the argument after the path is a mode that says otherwise.
_TAKE_A_MODE = ("File.__init__", "open_file")
# A table that one of these reads goes unnoticed.
_READERS = (
    *("pyarrow.parquet", "pyarrow.dataset", "pyarrow.feather", "pyarrow.csv", "polars", "duckdb"),
    *("h5py", "tables", "netCDF4", "cv2"),
)
_CONNECTORS = {
    **dict.fromkeys(("psycopg2", "psycopg", "MySQLdb", "mariadb"), ("connect",)),
    **dict.fromkeys(("pyodbc", "pymssql", "cx_Oracle", "oracledb", "ibm_db"), ("connect",)),
    "grpc": ("insecure_channel", "secure_channel"),
    "pycurl": ("Curl",),
}


def hold_back_connections() -> None:
    for module, names in _CONNECTORS.items():
        for name in names:
            after_import(module, functools.partial(_refuse, name))


def hold_back_writes() -> None:
    for module in _READERS:
        after_import(module, lambda _: journal.note(unseen_reads=True))
    for module, writers in _WRITERS.items():
        for writer in writers:
            after_import(module, functools.partial(_guard, writer))


def _refuse(name: str, module: Any) -> None:
    def connect(*args: Any, **kwargs: Any) -> None:
        raise refusal(f"a connection by {module.__name__}")

    if hasattr(module, name):
        setattr(module, name, connect)


def _guard(writer: Tuple[str, int, str], module: Any) -> None:
    function, position, keyword = writer
    kind, _, name = function.rpartition(".")
    owner = getattr(module, kind, None) if kind else module
    original = getattr(owner, name, None)
    if original is None:
        return  # this version lacks it

    @functools.wraps(original)
    def write(*args: Any, **kwargs: Any) -> Any:
        path = args[position] if position < len(args) else kwargs.get(keyword)
        mode = args[position + 1] if position + 1 < len(args) else kwargs.get("mode", "r")
        only_reads = (function in _TAKE_A_MODE and mode == "r") or kwargs.get("read_only")
        if isinstance(path, (str, os.PathLike)) and not only_reads:
            _check(os.path.expanduser(os.fsdecode(path)), module.__name__)
        return original(*args, **kwargs)

    setattr(owner, name, write)


def _check(path: str, library: str) -> None:
    with files.unredirected() as shadow:
        if shadow is None or shadow.zones.is_own(os.path.realpath(path)):
            return
    what = f"a write to {path} by {library}, which cannot be redirected on this machine"
    raise PermissionError(errno.EACCES, journal.stop("writes", what))
