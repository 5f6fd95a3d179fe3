"""Turn a file's bytes into what they hold, with the libraries of the run that wrote it."""

import base64
import importlib
import importlib.util
import io
import json
import os
import pickle
import re
import sys
import zlib
from typing import TYPE_CHECKING, Any, Callable, Dict, Optional

from ...encoding.compressions import compression_of
from ...encoding.values import Opaque
from . import tables

if TYPE_CHECKING:
    from .figures import Figures

# Pushes None and pops it, many times: a pickle that starts so loads as it would without.
PICKLE_PADDING = b"N0" * 4096

_LARGEST_UNPACKED = 1 << 30
_LARGEST_TEXT = 1 << 27
_DEEPEST_ARCHIVE = 4
_PICKLES = (".pkl", ".pickle", ".joblib", ".sav", ".p")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")
_EMBEDDED_PICTURE = re.compile(r"data:image/[\w+]+;base64,\s*([\w+/=]+)")


class Reader:
    def __init__(self, figures: "Figures") -> None:
        self._figures = figures

    def read(self, name: str, content: bytes, path: Optional[str] = None, depth: int = 0) -> Any:
        """Return plain data, arrays, tables or models; or else `Opaque`. `path` is on disk."""
        try:
            if depth <= _DEEPEST_ARCHIVE:
                return self._binary(name.lower(), content, path, depth)
        except Exception:
            pass  # it is not what it seemed, or the library for it is missing
        if len(content) > _LARGEST_TEXT:
            return Opaque.of_bytes(content)
        return Opaque.unless_text(content)

    def _binary(self, name: str, content: bytes, path: Optional[str], depth: int) -> Any:
        stream, suffix = io.BytesIO(content), os.path.splitext(name)[1]
        if self._figures.renderers_of(content) is not None:  # within an archive
            return "a figure"
        compression = compression_of(content)
        if compression is not None:
            inner = name if suffix in _PICKLES else name[: len(name) - len(suffix)]
            return self.read(inner, _unpacked(content, compression), depth=depth + 1)
        if content.startswith(b"\x93NUMPY"):
            numpy = importlib.import_module("numpy")
            return _load_all(content, lambda part: numpy.load(part, allow_pickle=True))
        if content.startswith((b"\x80", PICKLE_PADDING)) or suffix in _PICKLES:
            return _unpickled(content)
        if content.startswith(b"PAR1"):
            return _columns(importlib.import_module("pandas").read_parquet(stream))
        if content.startswith((b"ARROW1", b"FEA1")):
            return _columns(importlib.import_module("pandas").read_feather(stream))
        if content.startswith(b"SQLite format 3") and path is not None:
            return _database(path)
        if suffix in (".xlsx", ".xlsm") and importlib.util.find_spec("openpyxl"):
            return _workbook(stream)
        if content.startswith(b"PK") or content[257:262] == b"ustar":
            members = _members(stream)
            if "schema.json" in members and "skops.io" in sys.modules:
                return _skops(sys.modules["skops.io"], content)
            return {
                each: self.read(each, members[each], depth=depth + 1) for each in sorted(members)
            }
        if suffix in _PICTURES:
            return _pixels(stream)
        if len(content) > _LARGEST_TEXT:
            return Opaque.of_bytes(content)
        return self._text(suffix, content)

    def _text(self, suffix: str, content: bytes) -> Any:
        text = content.decode(json.detect_encoding(content), "backslashreplace")
        if b"\0" in content and not content.startswith((b"\xff\xfe", b"\xfe\xff")):
            return Opaque.of_bytes(content)
        if suffix in (".csv", ".tsv"):
            return tables.of_text(text)
        if suffix == ".json":
            return json.loads(text)
        if suffix in (".jsonl", ".ndjson"):
            return [json.loads(line) for line in text.splitlines() if line.strip()]
        if suffix in (".yaml", ".yml"):
            yaml = sys.modules["yaml"]
            return _one_or_all(list(yaml.load_all(text, Loader=yaml.Loader)))  # with NumPy's tags
        return _EMBEDDED_PICTURE.sub(self._unless_figure, text)

    def _unless_figure(self, picture: Any) -> str:
        """What is drawn in a figure is recorded by itself."""
        is_figure = self._figures.renderers_of(base64.b64decode(picture[1])) is not None
        return "" if is_figure else str(picture[0])


def _one_or_all(items: Any) -> Any:
    return items[0] if len(items) == 1 else items


def _unpacked(content: bytes, compression: str) -> bytes:
    limit = _LARGEST_UNPACKED + 1
    unpacked = bytearray()
    if compression == "zlib":  # the others read on by themselves where a further stream follows
        while content and len(unpacked) < limit:
            reader = zlib.decompressobj()
            unpacked += reader.decompress(content, limit - len(unpacked))
            content = reader.unused_data
    else:
        unpacked += importlib.import_module(compression).open(io.BytesIO(content)).read(limit)
    if len(unpacked) == limit:
        raise ValueError("too large")
    return bytes(unpacked)


def _load_all(content: bytes, load: Callable[[io.BytesIO], Any]) -> Any:
    """Return what was saved, or a list if several things were saved to the file in turn."""
    stream, loaded = io.BytesIO(content), []
    while stream.tell() < len(content):
        loaded.append(load(stream))
    return _one_or_all(loaded)


def _unpickled(content: bytes) -> Any:
    named = re.search(rb"(sklearn\.externals\.)?joblib(?=\.numpy_pickle)", content)
    if named is None:
        return _load_all(content, pickle.load)
    joblib = importlib.import_module(named.group().decode())

    def load(stream: io.BytesIO) -> Any:
        rest = io.BytesIO(content[stream.tell() :])  # joblib rewinds what it is given
        loaded = joblib.load(rest)
        stream.seek(rest.tell(), io.SEEK_CUR)
        return loaded

    return _load_all(content, load)


def _skops(skops: Any, content: bytes) -> Any:
    """The run has just written the file, so its types are as trusted as the run is."""
    return skops.loads(content, trusted=skops.get_untrusted_types(data=content))


def digest_of_pixels(content: bytes) -> Any:
    """Only a PNG file's are taken: other formats lose some, or hold dates and identifiers."""
    if not (content.startswith(b"\x89PNG") and "PIL.Image" in sys.modules):
        return "not taken"
    return Opaque.of_bytes(sys.modules["PIL.Image"].open(io.BytesIO(content)).tobytes())


def _pixels(stream: io.BytesIO) -> Any:
    import numpy as np

    picture = importlib.import_module("PIL.Image").open(stream)
    frames = []
    for frame in importlib.import_module("PIL.ImageSequence").Iterator(picture):
        holds_numbers = frame.mode.startswith(("F", "I"))  # which colours would round and clip
        frames.append(np.array(frame if holds_numbers else frame.convert("RGBA")))
    return _one_or_all(frames)


def _columns(frame: Any) -> Dict[str, Any]:
    columns = {str(name): frame.iloc[:, at].values for at, name in enumerate(frame.columns)}
    return dict(columns, **{"(columns)": frame.columns, "(index)": frame.index})


def _database(path: str) -> Dict[str, Any]:
    import sqlite3

    connection = sqlite3.connect(path)
    try:
        found: Dict[str, Any] = {}
        listed = connection.execute("select name from sqlite_master where type = 'table'")
        for (table,) in listed.fetchall():
            rows = connection.execute('select * from "{}"'.format(table.replace('"', '""')))
            names = [column[0] for column in rows.description]
            found[table] = tables.of_rows(_as_text(rows), names)
        views = connection.execute("select sql from sqlite_master where type = 'view'")
        queries = sorted(sql for (sql,) in views)
        return dict(found, **{"(views)": queries}) if queries else found
    finally:
        connection.close()


def _workbook(stream: Any) -> Dict[str, Any]:
    book = importlib.import_module("openpyxl").load_workbook(stream, read_only=True)
    return {sheet.title: _sheet(list(sheet.rows)) for sheet in book}


def _sheet(rows: Any) -> Dict[str, Any]:
    table = tables.of_rows(_as_text([cell.value for cell in row] for row in rows))
    filled = [
        f"{cell.coordinate} {cell.fill.fgColor.value}"
        for row in rows
        for cell in row
        if getattr(cell.fill, "patternType", None)
    ]
    return dict(table, **{"(colours)": filled}) if filled else table


def _as_text(rows: Any) -> Any:
    """An empty text is no missing cell, and a text of digits is no number."""

    def spelled(cell: Any) -> str:
        if isinstance(cell, str) and (not cell or tables.numbers_in([cell])):
            return repr(cell)
        return "" if cell is None else str(cell)

    return [[spelled(cell) for cell in row] for row in rows]


def _members(stream: Any) -> Dict[str, bytes]:
    import tarfile
    import zipfile

    if stream.getvalue().startswith(b"PK"):
        archive = zipfile.ZipFile(stream)
        if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED:
            raise ValueError("too large")
        # An office file's properties say only when and with what it was saved.
        kept = (name for name in archive.namelist() if not name.startswith("docProps/"))
        return {name: archive.read(name) for name in kept}
    with tarfile.open(fileobj=stream) as tar:
        files = {member.name: tar.extractfile(member) for member in tar if member.isfile()}
        return {name: file.read() for name, file in files.items() if file is not None}
