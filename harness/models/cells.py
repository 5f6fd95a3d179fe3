"""Turn the text of a CSV column into numbers, as they are written in different countries."""

import contextlib
import functools
import re
from collections.abc import Collection
from typing import Any

import numpy as np

from harness.errors import UsageError
from harness.models.survey import Kind
from harness.models.tables import Table

_MISSING = {"", "#n/a", "<na>", "n/a", "na", "nan", "none", "null"}
_SAMPLED_CELLS = 50_000  # for the decimal mark
_TRUTHS = {"true": True, "false": False}
_SPACING = str.maketrans({"\u2212": "-", " ": "", "\xa0": "", "\u202f": "", "'": ""})
# For each decimal mark, the numbers that are valid with it.
_WRITTEN_WITH = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}(\{group}\d{{3}})+)(\{mark}\d*)?|\{mark}\d+)([eE][-+]?\d+)?"
        r"|[-+]?[Ii]nf"
    )
    for mark, group in (".,", ",.")
}


class Cells:
    """The columns of one table, which share their decimal mark."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def column(self, at: int, kind: Kind, categories: Collection[object] = ()) -> Any:
        """`kind` is what the model expects. One of its `categories` is never a missing value."""
        cells = self._table.columns[at]
        if not self._table.lines:
            return cells  # the format has types of its own
        if kind != "text" and self._file_mark != ",":
            for plain in (np.int64, np.float64):
                with contextlib.suppress(ValueError, OverflowError):
                    return cells.astype(plain)
        spellings = {
            cell for cell in set(cells) if cell in categories or cell.lower() not in _MISSING
        }
        meanings = {} if kind == "text" else {cell: self._meaning(at, cell) for cell in spellings}
        if kind == "text" or None in meanings.values():
            if kind in ("number", "category"):
                odd = next(cell for cell in cells if meanings.get(cell, 0) is None)
                raise self._error(at, odd, "is not a number, and the model needs one there")
            return np.array([cell if cell in spellings else None for cell in cells], dtype=object)
        array = np.array([meanings.get(cell, np.nan) for cell in cells])
        return array.astype(float) if array.dtype.kind in "Ou" else array  # past 64-bit integers

    def _meaning(self, at: int, cell: str) -> float | None:
        text = cell.translate(_SPACING)
        marks = _marks(text)
        if not marks:
            return _TRUTHS.get(text.lower())
        mark = marks[0]
        if len(marks) > 1 and ("," in text or "." in text):
            mark = self._file_mark or ("." if "." in text else "")
            if not mark:
                problem = "has a comma that may mark decimals or thousands. Write it with a point"
                raise self._error(at, cell, problem)
        plain = text.replace("." if mark == "," else ",", "").replace(",", ".")
        return int(plain) if plain.lstrip("+-").isdigit() and len(plain) < 19 else float(plain)

    @functools.cached_property
    def _file_mark(self) -> str | None:
        """The mark that the unambiguous numbers use, unless they use both."""
        found = {
            marks[0]
            for column in self._table.columns
            for cell in set(column[: _SAMPLED_CELLS // len(self._table.columns) + 1])
            if len(marks := _marks(cell.translate(_SPACING))) == 1
        }
        return found.pop() if len(found) == 1 else None

    def _error(self, at: int, cell: str, problem: str) -> UsageError:
        table = self._table
        line = table.lines[list(table.columns[at]).index(cell)]
        column = repr(table.names[at]) if table.names else at + 1
        return UsageError(f"{table.path}, line {line}, column {column}: the cell {problem}.")


def _marks(text: str) -> list[str]:
    return [mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(text)]
