"""Take a text apart into its words, numbers, signs and line ends."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from harness.compare import tiny
from harness.compare.tolerance import Tolerance

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,]\d+)?"
MOMENT = rf"\d{{4}}-\d\d-\d\d[T ]{_CLOCK}|{_CLOCK}"
IDENTIFIER = r"\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{8,})\b"
_VERSION = r"\d+(?:\.\d+){2,}(?:\.?[a-z]+\d+)?"
# Every character but a blank belongs to a token.
_TOKEN = re.compile(
    rf"{MOMENT}|{IDENTIFIER}|\bv\d+\.\d[\w.]*|{_VERSION}|-inf\b|{NUMBER}|[^\W\d]\w*|\S|\n"
)
is_reading = re.compile(f"{MOMENT}|{IDENTIFIER}|{NUMBER}").fullmatch
is_number = re.compile(NUMBER).fullmatch
_is_padded = re.compile(r"[-+]?0\d+").fullmatch  # a code, such as "007"
_DECIMALS = re.compile(r"\.(\d*)$")

# How NumPy and pandas dress a value up, which changes with their versions.
_DRESSING = re.compile(
    r"\bnp\.(?=True|False|nan|inf)|(?<=True)_|(?<=False)_|<\w+Array>\n"
    r"|\n(?:(?:Freq|Name|Length): [^\n]*?, )*dtype: [\w\[\]]+|(?<=Categories )\(\d+, \w+\)"
    r"|,\s+dtype=['\"]?[<\w]+(?:\[\w+\])?['\"]?|(?<=\]),\s+shape=\([\d, ]*\)"
    r"|\x1b\[[\d;]*[A-Za-z]"
)
_WRAPPER = re.compile(r"\b(?:np\.\w+|array|matrix|\w*Index|\w+Array)\(")
_WIDTH = re.compile(r"\b(float|u?int)(?:8|16|32|64)\b")
_OPENS_WRAPPER = "\0"
# The rows under a classification report, and the styles of a drawn tree.
_LIBRARY_LAYOUT = re.compile(r"\s*(avg / total|accuracy|(micro|macro|weighted|samples) avg)  +\d")
_GRAPH_STYLE = re.compile(r"(node|edge) \[")


def of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def undressed(text: str) -> list[str]:
    """Return the tokens that every version of Python, NumPy and pandas spells alike.

    Those leave out the names of types, blank lines, and how the items of an array are parted.
    """
    text = _WIDTH.sub(r"\1", _WRAPPER.sub(_OPENS_WRAPPER, _DRESSING.sub(" ", text)))
    kept: list[str] = []
    opened: list[str] = []
    for token in of(text.strip()):
        if token in ("(", "[", _OPENS_WRAPPER):
            opened.append(token)
        elif token in (")", "]") and opened and opened.pop() == _OPENS_WRAPPER:
            continue
        parts_items = token in (",", "\n") and opened[-1:] == ["["]
        is_blank_line = token == "\n" and kept[-1:] == ["\n"]
        if not (parts_items or is_blank_line or token == _OPENS_WRAPPER):
            kept.append(token)
    return kept


def differing(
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
    is_a_count = any(each.lstrip("+-").isdigit() for each in (a, b))  # and the other reads "7.0"
    if is_a_count and x % 1 == y % 1 == 0 and tolerance.counts_exactly:
        return x == y
    size = max(abs(x), abs(y))
    # Six or more decimals are a library's print precision; fewer are the user's own rounding.
    decimals = [len(found[1]) if (found := _DECIMALS.search(n)) else 99 for n in (a, b)]
    rounding = 1.01 * 10.0 ** -min(decimals) if min(decimals) >= 6 else 0.0
    if abs(x - y) > max(rounding, tolerance.limit(size)):
        return False
    is_shortened = decimals[0] != decimals[1] and abs(x - y) <= rounding / 2
    return is_shortened or not (tolerance.minds_tiny and tiny.has_moved(x, y, noise))
