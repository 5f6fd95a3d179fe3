"""Take the words that came from a run's data out of any text, whoever has worded it."""

import functools
import itertools
import re
from collections.abc import Iterator

from harness.report.data.libraries import own_library
from harness.report.data.messages import Message
from harness.report.data.origins import WordOrigins
from harness.report.data.tokens import HIDDEN, PIECE, TOKEN, digits_of, is_number, masked, pairs_in

_LONG_NUMBER = 5  # digits; a shorter one may be a count of the harness's own
_CUT_AFTER = re.compile(rf" ?{HIDDEN}(?!\d)|\.\.\.")


class Words:
    def __init__(self, origins: WordOrigins) -> None:
        self._origins = origins
        self._message = functools.cache(lambda text: Message(text, origins))

    def clean(self, text: str) -> str:
        if text in self._origins.messages:
            return self._message(text).cleaned
        tokens = list(TOKEN.finditer(text))
        spans = {span for token in tokens for span in self._unknown_in(token)}
        spans.update(tokens[at].span() for at in self._quoted_cells(list(pairs_in(text, tokens))))
        return masked(text, list(spans))

    def _quoted_cells(self, pairs: list[str]) -> Iterator[int]:
        """Yield the position of each token that is hidden in a message which the text quotes.

        A quotation may be cut short or put on one line, so it is found as a run of equal pairs.
        """
        start = 0
        while start < len(pairs):
            places = [
                (self._message(text), at) for text, at in self._origins.places_of(pairs[start])
            ]
            lengths = [_shared_length(pairs, start, message.pairs, at) for message, at in places]
            longest = max(lengths, default=0)
            hidden = {
                start + step
                for (message, at), length in zip(places, lengths, strict=True)
                for step in range(longest + 1 if length == longest else 0)
                if at + step in message.hidden
            }
            # A cell may share a few words, such as "could not", with a sentence of our own.
            if hidden and not all(map(own_library().has, pairs[start : start + longest])):
                yield from hidden
            start += max(longest, 1)

    def of_name(self, name: str) -> str:
        """Return a column's, a key's or a file's name without the pieces that may be cells."""
        origins = self._origins
        if origins.cells.has_column(name):
            return name
        spans = []
        for token in TOKEN.finditer(name):
            word = token[0]
            is_identifier = "_" in word and not origins.cells.has_cell(word)
            if not origins.is_users(word) and not (is_identifier and origins.is_in_a_library(word)):
                spans += self._unsafe_pieces(token)
        # `get_dummies` ends a name with a whole cell, of which the code may have a word by chance.
        starts = [0, *(found.end() for found in re.finditer("[_=]", name))] if spans else []
        cells = [at for at in starts if at <= spans[0][0] and origins.cells.has_cell(name[at:])]
        if cells:
            spans = [(cells[-1], len(name))]
        return masked(name, spans)

    def _unknown_in(self, token: re.Match[str]) -> list[tuple[int, int]]:
        origins, word, text = self._origins, token[0], token.string
        is_cut = _CUT_AFTER.match(text, token.end()) or text.endswith(
            f"{HIDDEN} ", 0, token.start()
        )
        if not (is_cut or origins.was_heard(word)) or origins.is_users(word):
            return []
        if is_cut and self._is_cut_off(word):
            return [token.span()]
        if is_number(word):
            is_cell = digits_of(word) >= _LONG_NUMBER and origins.cells.has_any([float(word)])
            is_size = word.isdecimal() and int(word) in origins.sizes
            return [token.span()] if is_cell and not is_size else []
        is_shown = not origins.was_heard(word) or origins.is_known(word)
        return [] if is_shown else self._unsafe_pieces(token)

    def _is_cut_off(self, word: str) -> bool:
        """Whether it may be what is left of a hidden word, in a message that was shortened."""
        messages = (self._message(text) for text in self._origins.messages if word in text)
        hidden = (each for message in messages for each in message.hidden.values())
        is_a_part = any(each.startswith(word) or each.endswith(word) for each in hidden)
        return is_a_part and (word[0].isdigit() or not own_library().has(word))

    def _unsafe_pieces(self, token: re.Match[str]) -> list[tuple[int, int]]:
        """What stands between underscores is hidden whole, as the code "AB12" is."""
        spans = []
        for part in re.compile(r"[^_]+").finditer(token.string, *token.span()):
            pieces = PIECE.findall(part[0])
            is_compound_number = len(pieces) > 1 and all(map(str.isdigit, pieces))
            is_safe = not is_compound_number and all(map(self._origins.is_safe_piece, pieces))
            if not is_safe and not self._origins.is_users(part[0]):
                spans.append(part.span())
        return spans


def _shared_length(first: list[str], start: int, second: list[str], at: int) -> int:
    """Return how many items are equal, from `start` in the one and from `at` in the other."""
    pairs = zip(itertools.islice(first, start, None), second[at:], strict=False)
    return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
