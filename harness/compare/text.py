"""Printed text, compared by its words and numbers rather than its layout."""

import re
from collections.abc import Collection
from itertools import zip_longest

from harness.compare.tolerance import Tolerance

# How NumPy and pandas dress a value up changes with their versions.
_DRESSING = re.compile(
    r"\bnp\.\w+(?=\()|\bnp\.(?=True|False|nan|inf)|(?<=True)_|(?<=False)_"
    r"|\b(?:array|matrix|\w*Index|\w+Array)(?=\()"
    r"|\bdtype[=:] ?['\"]?[<\w]+|\bshape=\([\d, ]*\)|\b(?:Name|Length|Freq): [^\n,]*"
    r"|\b(?:float|u?int)(?:8|16|32|64)\b"
)
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_VERSION = r"\d+(?:\.\d+){2,}(?:\.?[a-z]+\d+)?"
_TOKEN = re.compile(rf"\bv\d+\.\d[\w.]*|{_VERSION}|{_NUMBER}|[^\W\d]\w*")
_IS_NUMBER = re.compile(_NUMBER).fullmatch
_DECIMALS = re.compile(r"\.(\d*)$")

Versions = Collection[tuple[str, str]]  # each package's old and new version


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(_DRESSING.sub(" ", text))


def differing_tokens(
    old: str, new: str, tolerance: Tolerance, versions: Versions = ()
) -> dict[int, tuple[str, str]]:
    """By position, the words and numbers that differ. A printed version is no result."""
    for before, after in versions:
        if before.count(".") > 1 and after.count(".") > 1 and before in old and after in new:
            old, new = old.replace(before, " version "), new.replace(after, " version ")
    pairs = enumerate(zip_longest(tokens(old), tokens(new), fillvalue=""))
    return {
        position: (a, b)
        for position, (a, b) in pairs
        if a != b
        and (a.lstrip("v"), b.lstrip("v")) not in versions
        and not _same_number(a, b, tolerance)
    }


def shared_rows(old: str, new: str) -> tuple[str, str]:
    """Of two tables that scikit-learn laid out, the rows whose labels are in both."""

    def rows(table: str) -> dict[tuple[str, ...], str]:
        split = ((tokens(line), line) for line in table.splitlines())
        return {
            (words[0], *(word for word in words[1:] if not _IS_NUMBER(word))): line
            for words, line in split
            if words
        }

    olds, news = rows(old), rows(new)
    labels = sorted(olds.keys() & news.keys())
    return "\n".join(olds[label] for label in labels), "\n".join(news[label] for label in labels)


def _same_number(a: str, b: str, tolerance: Tolerance) -> bool:
    if not (_IS_NUMBER(a) and _IS_NUMBER(b)):
        return a.lower() == b.lower() == "nan"
    x, y = float(a), float(b)
    if a.lstrip("+-").isdigit() and b.lstrip("+-").isdigit() and tolerance.relative <= 1e-6:
        return x == y
    # Six or more decimals are a library's print precision; fewer are the user's own rounding.
    decimals = min(len(found[1]) if (found := _DECIMALS.search(n)) else 99 for n in (a, b))
    rounding = 1.01 * 10.0**-decimals if decimals >= 6 else 0.0
    return abs(x - y) <= max(rounding, tolerance.limit(max(abs(x), abs(y))))
