"""Take the cells of withheld values out of the sentences that tell how those values moved.

Such a sentence names the value first. In what follows, up to the end of the clause, a number stays
only if it is a count, a position, a release or the distance between two cells.
"""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path

from harness import compare
from harness.compare import wording
from harness.compare.ledger import Ledger
from harness.compare.pair import Rules
from harness.records import About, Difference, Run, ScenarioResult, key_of
from harness.report.data.libraries import library_in
from harness.report.data.origins import WordOrigins
from harness.report.data.tokens import HIDDEN, TOKEN, is_number, key_of_word, masked
from harness.report.data.values import is_a_score

# An error's message has rules of its own.
_CLAUSE = re.compile(r"(?:(?!; |\. |(?:Error|Exception|Warning): ).)*")
_ITEM = re.compile(rf"(?:(?<!\w)-(?=\d))?(?:{TOKEN.pattern})")
_POSITION = re.compile(r"(?:\b(?:line|cell|seed) |\.py:|[@#~=…])$")
_AFTER_A_COUNT = re.compile(r"(?:\d of|\bby|shape) $")  # as in "3 of 90" and "shape 3 by 90"
_BEFORE_A_NOUN = re.compile(r" (?:of \d|(?!to\b|and\b|on\b|in\b|at\b)([a-z]+))")
_RELEASE = re.compile(r"\d+(\.\d+){2}")
# What reads better once its cells are gone. It has no say in what is hidden.
_EMPTIED = (
    (re.compile(rf" \({HIDDEN} to {HIDDEN}\)"), ""),
    (re.compile(rf" went from (?:a mean of )?{HIDDEN} to {HIDDEN}"), " changed"),
)
_COMPARISON = library_in(Path(compare.__file__).parent)

Span = tuple[int, int]


class Quotes:
    def __init__(self, origins: WordOrigins) -> None:
        self._origins = origins
        self._labels: dict[str, set[str]] = {}  # each from its second letter, by its first word
        self._spared: set[str] = set()

    def withhold(self, run: Run, names: Iterable[str]) -> None:
        """Note that these values of the run are withheld."""
        if names := set(names).intersection(run.about):
            ledger = Ledger(run, run, Rules())
            for name in names:
                self._add_label(wording.label_of(ledger, name))

    def withhold_in(self, scenario: ScenarioResult, withheld: set[str], is_public: bool) -> None:
        """Note all that the scenario's sentences may tell of, and must not quote."""
        known: set[str] = set()
        for run in scenario.runs:
            self.withhold(run, withheld - known)
            known.update(run.about)
        for each in (found for change in scenario.changes for found in change.differences):
            if each.name in withheld:
                continue
            if each.name in known or is_public or _is_shown(each):
                self._spared.add(each.summary)  # it may share its label with a withheld value
            else:  # the runs behind a fix are not in the document, so its label has to be found
                self._add_label(_before_the_move(each.summary))

    def clean(self, text: str) -> str:
        spans: list[Span] = []
        for item in TOKEN.finditer(text) if self._labels else ():
            start = item.start()
            labels = self._labels.get(item[0].casefold(), ())
            fitting = [
                each for each in labels if text.startswith((f"{each} ", f"{each}: "), start + 1)
            ]
            if fitting and not any(text.startswith(each[1:], start + 1) for each in self._spared):
                spans += self._cells_in(text, start + 1 + max(map(len, fitting)))
        if not spans:
            return text
        text = masked(text, spans)
        for emptied, words in _EMPTIED:
            text = emptied.sub(words, text)
        return text

    def _add_label(self, label: str) -> None:
        for each in (label, wording.without_position(label)):
            if first := TOKEN.search(each):
                self._labels.setdefault(first[0].casefold(), set()).add(each[first.start() + 1 :])

    def _cells_in(self, text: str, start: int) -> list[Span]:
        """Return what to hide in the clause from `start` on, if it is a comparison's."""
        clause = _CLAUSE.match(text, start)
        items = list(_ITEM.finditer(text, start, clause.end() if clause else start))
        if not items or not (_is_numeric(items[0][0]) or _COMPARISON.has(items[0][0])):
            return []
        numbers = [item for item in items if _is_numeric(item[0]) and not _is_no_cell(item)]
        if _is_the_distance([item[0] for item in numbers]):
            del numbers[0]
        words = [item for item in items if not _is_numeric(item[0]) and self._is_data(item[0])]
        return [item.span() for item in (*numbers, *words)]

    def _is_data(self, word: str) -> bool:
        origins = self._origins
        if word in ("nan", "inf", "True", "False", "None"):
            return True
        if _COMPARISON.has(word) or origins.is_users(word):
            return False
        return origins.cells.has_word(key_of_word(word)) or not origins.is_known(word)


def _is_shown(difference: Difference) -> bool:
    key = key_of(difference.name, About(difference.role, "digest"))
    return key.channel in ("printed", "recorded") or is_a_score(key, difference.role)


def _before_the_move(summary: str) -> str:
    """Return its words up to the first two that the comparison has together, past the first."""
    tokens = list(TOKEN.finditer(summary))
    for first, second in itertools.pairwise(tokens):
        if _COMPARISON.has(f"{first[0]} {second[0]}"):
            return summary[: first.start()].rstrip(": ")
    return summary.partition(" ")[0].rstrip(":")


def _is_numeric(item: str) -> bool:
    return item.lstrip("-")[0].isdigit()


def _is_no_cell(item: re.Match[str]) -> bool:
    text, start = item.string, item.start()
    if _POSITION.search(text, max(0, start - 5), start):
        return True
    if not item[0].isdecimal():
        return _RELEASE.fullmatch(item[0]) is not None
    noun = _BEFORE_A_NOUN.match(text, item.end())
    is_count = noun is not None and (noun[1] is None or _COMPARISON.has(noun[1]))
    return is_count or _AFTER_A_COUNT.search(text, max(0, start - 6), start) is not None


def _is_the_distance(numbers: list[str]) -> bool:
    """Whether the first of the numbers says how far apart the next two lie."""
    if len(numbers) < 3 or not all(is_number(each.lstrip("-")) for each in numbers[:3]):
        return False
    distance, first, second = map(float, numbers[:3])
    rounding = max(10.0 ** _last_place(each) for each in numbers[1:3])
    return abs(abs(first - second) - distance) <= 0.06 * distance + rounding


def _last_place(number: str) -> int:
    digits, _, exponent = number.partition("e")
    return int(exponent or 0) - len(digits.partition(".")[2])
