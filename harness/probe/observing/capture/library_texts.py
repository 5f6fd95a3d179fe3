"""scikit-learn's own wording, which is no result of the user's when it is printed."""

import os
from typing import Dict

_MOST_TEXTS = 100
_SHORTEST_EXCERPT = 40  # as in `print(data.DESCR[:200])`


class LibraryTexts:
    def __init__(self) -> None:
        self._stand_ins: Dict[str, str] = {}
        self._descriptions: Dict[str, None] = {}

    def note(self, text: str, stand_in: str = "") -> None:
        if len(self._stand_ins) > _MOST_TEXTS:
            self._stand_ins.clear()
        if len(text) > len(stand_in):
            self._stand_ins[text] = stand_in

    def note_description(self, text: str) -> None:
        """Note the description of a data set, of which any stretch may be printed."""
        self.note(text)
        self._descriptions[text] = None

    def without(self, text: str) -> str:
        for known in sorted(self._stand_ins, key=len, reverse=True):
            text = text.replace(known, self._stand_ins[known])
        for description in self._descriptions if len(text) >= _SHORTEST_EXCERPT else ():
            start = description.find(text[:_SHORTEST_EXCERPT])
            if start >= 0:
                text = text[len(os.path.commonprefix([text, description[start:]])) :]  # noqa: RUF071
        return text
