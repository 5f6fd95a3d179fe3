"""Read rows as a table by column, the way people write them: with titles, footers and gaps."""

import contextlib
import csv
import io
import re
from collections import Counter
from typing import Any, Dict, List, Optional, Sequence

_SEPARATORS = ",;\t|"
_SPELLINGS = {"True": "1", "False": "0", "": "nan"}
_HEADING = re.compile(r"[A-Za-z_]*")
_CODE = re.compile(r"0\d|.*_")  # "007" and "1_0" are names, whatever Python makes of them


def of_text(text: str) -> Dict[str, Any]:
    opening = text[:10000]
    separator = max(_SEPARATORS, key=opening.count)
    csv.field_size_limit(1 << 30)
    table = of_rows(list(csv.reader(io.StringIO(text, newline=""), delimiter=separator)))
    if separator != ",":
        table["(separator)"] = f"character {ord(separator)}"  # as a sign, it would be layout
    return table


def of_rows(rows: List[List[str]], names: Optional[List[str]] = None) -> Dict[str, Any]:
    """Return each column under its name, and as text whatever is no row of the table."""
    rows = [row for row in rows if row]
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda each: (widths[each] * each, each), default=0)
    full = [row for row in rows if len(row) == width]
    if names is None and len(full) > 1 and _is_header(full[0], full[1]):
        names = full[0]
    body, others = [], []
    for row in rows:
        if len(row) == width and row != names:
            body.append(row)
        else:
            others.append(f"after {len(body)} rows: " + ", ".join(row))
    table: Dict[str, Any] = {"(other rows)": "\n".join(others)} if others else {}
    for number, cells in enumerate(zip(*body), 1):
        name = (names[number - 1] or "index") if names else str(number)
        table[f"{name}#{number}" if name in table else name] = numbers_in(cells) or list(cells)
    return table


def _is_header(first: List[str], second: List[str]) -> bool:
    """A row of data must not pass for one, since the names of columns are shown in reports."""
    if any(numbers_in([cell]) for cell in first if cell):
        return False
    has_numbers_below = any(numbers_in([cell]) for cell in second if cell)
    return has_numbers_below or all(map(_HEADING.fullmatch, first))


def numbers_in(cells: Sequence[str]) -> Optional[Sequence[float]]:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            numbers = list(map(kind, map(_SPELLINGS.get, cells, cells)))
            return None if any(map(_CODE.match, cells)) else numbers
    return None
