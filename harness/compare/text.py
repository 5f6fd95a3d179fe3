"""Text, compared by its words, numbers and signs rather than by its layout."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from harness.compare import tiny
from harness.compare.tolerance import Tolerance

# How NumPy and pandas dress a value up changes with their versions.
_DRESSING = re.compile(
    r"\bnp\.\w+(?=\()|\bnp\.(?=True|False|nan|inf)|(?<=True)_|(?<=False)_"
    r"|\b(?:array|matrix|\w*Index|\w+Array)(?=\()|^<\w+Array>$"
    r"|^(?:(?:Freq|Name|Length): [^\n]*?, )*dtype: [\w\[\]]+|^Categories \(\d+, \w+\)"
    r"|\bdtype=['\"]?[<\w]+|(?<=\],)\s+shape=\([\d, ]*\)"
    r"|\b(?:float|u?int)(?:8|16|32|64)\b|\x1b\[[\d;]*[A-Za-z]",
    re.MULTILINE,
)
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,]\d+)?"
MOMENT = rf"\d{{4}}-\d\d-\d\d[T ]{_CLOCK}|{_CLOCK}"
IDENTIFIER = r"\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{8,})\b"
_VERSION = r"\d+(?:\.\d+){2,}(?:\.?[a-z]+\d+)?"
# Brackets, commas, quotes and rules are layout. Any other sign may be the result: a tick, a "<".
_SIGN = r"[^\s\w\[\](){},'\"|+.\u2500-\u257f-]|(?<!\S)[+-](?!\S)"
_GRADE = r"(?<=\w)[+-]{1,2}(?![\w.+-])"  # as in "AA-"
_HALF_OPEN = r"\((?=[\w.+-]+, [\w.+-]+\])|\[(?=[\w.+-]+, [\w.+-]+\))"  # as in "(0, 1]"
_TOKEN = re.compile(
    rf"{MOMENT}|{IDENTIFIER}|\bv\d+\.\d[\w.]*|{_VERSION}|(?:-inf\b)|{NUMBER}|[^\W\d]\w*|{_SIGN}"
    rf"|{_GRADE}|{_HALF_OPEN}"
)
_ACCOUNTED_LOSS = re.compile(r"(?<!\S)\((\d(?:[\d.,]*\d)?)\)")  # as accounts write it: (5)
is_number = re.compile(NUMBER).fullmatch
_is_padded = re.compile(r"[-+]?0\d+").fullmatch  # a code, such as "007"
_DECIMALS = re.compile(r"\.(\d*)$")
# The rows under a classification report, and the styles of a drawn tree.
_LIBRARY_LAYOUT = re.compile(r"\s*(avg / total|accuracy|(micro|macro|weighted|samples) avg)  +\d")
_GRAPH_STYLE = re.compile(r"(node|edge) \[")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(_DRESSING.sub(" ", _ACCOUNTED_LOSS.sub(r"-\1", text)))


def differing_tokens(
    old: list[str], new: list[str], tolerance: Tolerance, noise: tiny.NoisePairs = ()
) -> Iterator[tuple[int, str, str]]:
    """Yield the position and both spellings of each token that differs."""
    for position, (a, b) in enumerate(zip_longest(old, new, fillvalue="")):
        if a != b and not _same_number(a, b, tolerance, noise):
            yield position, a, b


def without_library_layout(old: str, new: str) -> tuple[str, str]:
    """Take from two texts of scikit-learn's the summary rows that only one has, and any styles."""

    def summaries(text: str) -> set[str]:
        return {row[1] for row in map(_LIBRARY_LAYOUT.match, text.splitlines()) if row}

    def kept(text: str) -> Iterator[str]:
        for line in text.splitlines():
            summary = _LIBRARY_LAYOUT.match(line)
            if not _GRAPH_STYLE.match(line) and (summary is None or summary[1] in shared):
                yield line

    shared = summaries(old) & summaries(new)
    return "\n".join(kept(old)), "\n".join(kept(new))


def _same_number(a: str, b: str, tolerance: Tolerance, noise: tiny.NoisePairs) -> bool:
    if not (is_number(a) and is_number(b)):
        return a.lower() == b.lower() == "nan"
    if _is_padded(a) or _is_padded(b):
        return False
    if a.lstrip("+-").isdigit() and b.lstrip("+-").isdigit() and tolerance.counts_exactly:
        return a.lstrip("+") == b.lstrip("+") or float(a) == float(b) == 0
    x, y = float(a), float(b)
    size = max(abs(x), abs(y))
    have_exponents = "e" in a.lower() and "e" in b.lower()
    if tolerance.minds_tiny and size <= tolerance.absolute and have_exponents:
        return not tiny.has_moved(x, y, noise)
    # Six or more decimals are a library's print precision; fewer are the user's own rounding.
    decimals = min(len(found[1]) if (found := _DECIMALS.search(n)) else 99 for n in (a, b))
    rounding = 1.01 * 10.0**-decimals if decimals >= 6 else 0.0
    return abs(x - y) <= max(rounding, tolerance.limit(size))
