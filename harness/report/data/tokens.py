"""How a text is taken apart, to ask of each word and number where it came from."""

import itertools
import re
from collections.abc import Iterator

HIDDEN = "…"
# A number keeps its point, and a date or a telephone number its dashes.
TOKEN = re.compile(r"\d+(?:[.:/-]\d+)*(?:e[-+]?\d+)?(?!\w)|\w+")
WORD = re.compile(r"\w+")
PIECE = re.compile(r"[^\W\d_]+|\d+")  # of a name such as "forest_auc2"
_NUMBER = re.compile(r"\d+(\.\d+)?(e[-+]?\d+)?")
_SEVERAL_HIDDEN = re.compile(rf"{HIDDEN}(?:(?:[\s.,_@:/-]*|',?\s+'){HIDDEN}(?!\d))+")
_LONGEST_KEY = 30  # a sentence may quote only the start of a long word


def key_of_word(word: str) -> str:
    """Return what stays the same when a sentence gives the word a capital, or cuts it."""
    return word[:_LONGEST_KEY].casefold()


def keys_in(text: str) -> set[str]:
    """Return the keys of its tokens, and of the pieces of those."""
    tokens = set(TOKEN.findall(text))
    tokens.update(PIECE.findall(" ".join(tokens)))
    return set(map(key_of_word, tokens))


def is_number(token: str) -> bool:
    return _NUMBER.fullmatch(token) is not None


def digits_of(number: str) -> int:
    """Return how many digits the number has, without the zeros that lead it or end its fraction."""
    whole, _, fraction = number.lstrip("-").partition("e")[0].partition(".")
    return len((whole + fraction.rstrip("0")).lstrip("0"))


def pairs_in(text: str, tokens: list[re.Match[str]]) -> Iterator[str]:
    """Yield each token with the next and what parts them, as they read on one line."""
    for first, second in itertools.pairwise(tokens):
        yield " ".join(text[first.start() : second.end()].split())


def masked(text: str, spans: list[tuple[int, int]]) -> str:
    """Return the text with a mark in place of each span, or of several that follow each other."""
    parts, done = [], 0
    for start, end in sorted(spans):
        parts += [text[done:start], HIDDEN]
        done = max(done, end)
    return _SEVERAL_HIDDEN.sub(HIDDEN, "".join(parts) + text[done:]) if spans else text
