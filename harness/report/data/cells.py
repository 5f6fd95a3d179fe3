"""The headers and the cells of the inputs that the runs read, as far as they can be known.

A word is never shown merely because it is missing here. This only tells which of the words that a
library has, such as "internal" or "high", are the user's data too.
"""

import contextlib
import gzip
import itertools
import json
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harness.probe.containment.reads import MOST
from harness.records import Reading
from harness.report.data.sources import is_settings
from harness.report.data.tokens import is_number, keys_in

_SEARCHED_BYTES = 8 << 20  # of each input
_SEARCHED_IN_ALL = 32 << 20
_TABLE = re.compile(r".*\.[ct]sv(\.gz)?", re.IGNORECASE)
_JSON_KEY = re.compile(r'"([^"\n]{1,80})"\s*:')
_BETWEEN_CELLS = re.compile(r'[,;\t|\r\n"\[\]{}]|: ')
_SINGLE_PRECISION = 1e-7


class InputCells:
    """Inputs are read only once a question needs them."""

    def __init__(self) -> None:
        self._is_complete = True
        self._seen: set[str] = set()
        self._tables: list[Path] = []
        self._files: list[Path] = []
        self._new_texts: set[str] = set()
        self._searched = 0
        self._columns: set[str] = set()
        self._header_keys: set[str] = set()
        self._sizes: set[int] = set()
        self._cells: set[str] = set()
        self._keys: set[str] = set()
        self._joined = ""
        self._numbers: list[NDArray[np.float64]] = []

    def add(self, reading: Reading) -> None:
        self._is_complete &= reading.is_complete and len(reading.files) <= MOST
        self._tables += [Path(each) for each in reading.tables if each not in self._seen]
        files = (Path(each) for each in reading.files if each not in self._seen)
        self._files += [path for path in files if not is_settings(path)]
        self._seen.update(reading.tables, reading.files)

    def add_texts(self, texts: Iterable[str]) -> None:
        """Take these for cells too."""
        self._new_texts.update(texts)

    def are_all_known(self) -> bool:
        self.read()
        return self._is_complete

    def has_column(self, name: str) -> bool:
        self.read()
        return name in self._columns

    def is_in_a_header(self, key: str) -> bool:
        self.read()
        return key in self._header_keys

    def is_a_size(self, number: int) -> bool:
        """Whether a table has that many rows or columns."""
        self.read()
        return number in self._sizes

    def has_cell(self, text: str) -> bool:
        self.read()
        return text.strip().casefold() in self._cells

    def has_word(self, key: str) -> bool:
        self.read()
        return key in self._keys

    def has_phrase(self, text: str) -> bool:
        return all(map(self.has_word, keys_in(text))) and text.casefold() in self._joined

    def has_any(self, numbers: Iterable[float]) -> bool:
        """Whether one of the numbers is a cell, but for its sign and for rounding to float32."""
        self.read()
        asked = np.abs(np.fromiter(numbers, float))
        lowest, highest = asked * (1 - _SINGLE_PRECISION), asked * (1 + _SINGLE_PRECISION)
        return any(
            (cells.searchsorted(lowest) < cells.searchsorted(highest, "right")).any()
            for cells in self._numbers
        )

    def read(self) -> None:
        """Take in all that was added."""
        while self._tables:
            self._read_table(self._tables.pop())
        while self._files:
            self._read_file(self._files.pop())
        if self._new_texts:
            new = {text.strip().casefold() for text in self._new_texts} - self._cells
            self._new_texts.clear()
            self._cells |= new
            numbers = {text for text in new if is_number(text.lstrip("-"))}
            self._numbers.append(np.sort(np.abs(np.fromiter(map(float, numbers), float))))
            words = "\n".join(new - numbers)
            self._keys |= keys_in(words)
            self._joined += "\n" + words

    def _read_table(self, path: Path) -> None:
        """See `probe/containment/tables.py`."""
        try:
            line, _, numbers = path.read_bytes().partition(b"\n")
        except OSError:  # it was pruned from the cache
            self._is_complete = False
            return
        table = json.loads(line)
        self._is_complete &= table["is_whole"]
        self._files = [each for each in self._files if str(each) != table["file"]]
        self._sizes.update(table["sizes"])
        self._new_texts.update(table["texts"])
        self._numbers.append(np.sort(np.abs(np.frombuffer(numbers))))
        for header in table["headers"]:
            self._add_header(header)

    def _read_file(self, path: Path) -> None:
        content = _start_of(path) if self._searched < _SEARCHED_IN_ALL else b""
        self._searched += len(content)
        if b"\0" in content or not 0 < len(content) < _SEARCHED_BYTES:
            self._is_complete = False
        text = "" if b"\0" in content else content.decode("utf-8-sig", "replace")
        if _TABLE.fullmatch(path.name):
            first, _, text = text.partition("\n")
            self._add_header([cell.strip('\r" ') for cell in re.split("[,;\t|]", first)])
        elif ".json" in path.name:
            keys = _JSON_KEY.findall(text[: 1 << 14])
            self._add_header([key for key in set(keys) if keys.count(key) > 1])
        self._new_texts.update(_BETWEEN_CELLS.split(text))

    def _add_header(self, names: list[str]) -> None:
        if is_a_row(names):
            self._new_texts.update(names)
        else:
            self._columns.update(names)
            self._header_keys |= keys_in(" ".join(names))


def is_a_row(names: list[str]) -> bool:
    """Whether what was read as a header is the first row. Years and positions are names."""
    numbers = [name for name in names if is_number(name.lstrip("-"))]
    whole = [int(name) for name in numbers if name.isdecimal()]
    steps = {after - before for before, after in itertools.pairwise(whole)}
    return bool(numbers) and not (len(whole) == len(numbers) and steps == {1})


def _start_of(path: Path) -> bytes:
    opener = gzip.open if path.suffix == ".gz" else open
    with contextlib.suppress(OSError, EOFError, zlib.error), opener(path, "rb") as file:
        return file.read(_SEARCHED_BYTES)
    return b""
