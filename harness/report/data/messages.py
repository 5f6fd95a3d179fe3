"""Decide on each word and number of an error's or a warning's message, by where it came from."""

import bisect
import re
from collections.abc import Iterator

from harness.report.data.origins import WordOrigins
from harness.report.data.tokens import TOKEN, digits_of, is_number, key_of_word, masked, pairs_in

# A message that was cut short may lack the closing quote.
_QUOTED = re.compile(r"""(?:(?<!\w)|(?<=\b[bu]))(['"])(.+?)(?:\1(?!\w)|$)""", re.MULTILINE)
_NUMBER = r"[-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|nan|inf)"
# How NumPy and pandas lay out rows. Even a small number is a cell there.
_ROWS = re.compile(
    rf"(?<=\[)\s*(?:{_NUMBER}[\s,]+){{3,}}[^\]]*|(?<=array=\[)[^\]]+|(?<=categories \[)[^\]]+"
    r"|^\d+ {2,}\S.*",
    re.MULTILINE,
)
_NAME_IN_CODE = re.compile(r"_|\d|[a-z][A-Z]")
_BUILT_IN_TYPES = ("bool", "bytes", "dict", "float", "int", "list", "set", "str", "tuple")
_SHORT_NUMBER = 2  # digits
_LONGEST_COUNT = 4
_LONGEST_CELL = 40  # words


class Message:
    def __init__(self, text: str, origins: WordOrigins) -> None:
        self._text, self._origins = text, origins
        self._libraries = origins.messages[text]
        self._tokens = tokens = list(TOKEN.finditer(text))
        quotes = list(_QUOTED.finditer(text))
        # A message that quotes a class or an option goes on to quote attributes or valid options.
        self._quotes_code = any(self._is_code(quote[2]) for quote in quotes)
        hidden = {at for at in range(len(tokens)) if not self._may_show(at)}
        hidden.update(self._whole_cells())
        for rows in _ROWS.finditer(text):
            hidden.update(self._within(*rows.span()))
        for quote in quotes:
            inside = self._within(*quote.span(2))
            if origins.cells.has_cell(quote[2]) and not origins.is_users_text(quote[2]):
                hidden.update(inside)
            elif hidden.intersection(inside) or self._may_be_a_cell(quote[2], inside):
                hidden.update(at for at in inside if not self._is_users_word(tokens[at][0]))

        self.cleaned = masked(text, [tokens[at].span() for at in hidden])
        self.hidden = {at: tokens[at][0] for at in hidden}
        self.pairs = list(pairs_in(text, tokens))

    def _whole_cells(self) -> Iterator[int]:
        """Yield the tokens of each cell of several words that the message holds."""
        tokens, cells = self._tokens, self._origins.cells
        for first, start in enumerate(tokens):
            for last in range(first, min(first + _LONGEST_CELL, len(tokens))):
                if not cells.has_word(key_of_word(tokens[last][0])):
                    break
                text = self._text[start.start() : tokens[last].end()]
                if last > first and cells.has_cell(text) and not self._is_a_known_phrase(text):
                    yield from range(first, last + 1)

    def _is_a_known_phrase(self, text: str) -> bool:
        origins = self._origins
        return origins.is_users_text(text) or origins.is_in_a_library(text, self._libraries)

    def _within(self, *span: int) -> range:
        """Return the positions of the tokens that start within the span."""
        return range(*(bisect.bisect_left(self._tokens, at, key=re.Match.start) for at in span))

    def _is_users_word(self, token: str) -> bool:
        return self._origins.is_users(token) and not is_number(token)

    def _may_show(self, at: int) -> bool:
        origins, token = self._origins, self._tokens[at][0]
        if origins.is_users(token):
            return True
        if self._is_cut_short(at):
            return False
        if token[0].isdigit() and not re.search(r"[^\W\de]", token):
            return self._may_show_number(token) or self._is_in_a_phrase(at)
        if not origins.is_known(token):
            return False
        if not origins.cells.has_word(key_of_word(token)):
            return True
        # Both the data and a library have the word, so its neighbours have to tell.
        is_data = origins.cells.has_cell(token)
        is_data = is_data or any(map(origins.cells.has_phrase, self._with_neighbours(at)))
        return not is_data or self._is_in_a_phrase(at)

    def _is_cut_short(self, at: int) -> bool:
        """Whether it is a number that pytest or pandas has shortened, as in `772...`."""
        token = self._tokens[at]
        is_beside_dots = self._text.startswith("...", token.end())
        is_beside_dots = is_beside_dots or self._text.endswith("...", 0, token.start())
        return is_beside_dots and token[0][0].isdigit()

    def _may_show_number(self, token: str) -> bool:
        origins = self._origins
        if not is_number(token):
            return len(re.findall(r"\d", token)) <= _SHORT_NUMBER
        if digits_of(token) <= _SHORT_NUMBER:
            return True
        if not token.isdecimal():
            return False
        if int(token) in origins.sizes or origins.cells.is_a_size(int(token)):
            return True
        is_a_count = len(token) <= _LONGEST_COUNT and origins.cells.are_all_known()
        return is_a_count and not origins.cells.has_any([int(token)])

    def _with_neighbours(self, at: int) -> list[str]:
        """Return the token with the one before it and with the one after it, as they stand."""
        near = self._tokens[max(0, at - 1) : at + 2]
        return list(pairs_in(self._text, near))

    def _is_in_a_phrase(self, at: int) -> bool:
        has = self._origins.is_in_a_library
        return any(has(pair, self._libraries) for pair in self._with_neighbours(at))

    def _may_be_a_cell(self, quoted: str, inside: range) -> bool:
        """Whether a text in quotes could be one, although a library has all of its words."""
        cells = self._origins.cells
        if is_number(quoted):
            return not self._origins.is_users(quoted)
        if cells.are_all_known() or self._quotes_code or _NAME_IN_CODE.search(quoted):
            return False
        return not all(map(self._is_in_a_phrase, inside))

    def _is_code(self, quoted: str) -> bool:
        origins = self._origins
        if not quoted.isidentifier() or origins.cells.has_cell(quoted):
            return False
        if quoted in _BUILT_IN_TYPES or (quoted in origins.options and origins.is_users(quoted)):
            return True
        phrase = quoted if _NAME_IN_CODE.search(quoted) else f"class {quoted}"
        return origins.is_in_a_library(phrase, self._libraries)
