"""Where each word that came out of a run may have come from.

Data can reach the harness only in what a run hands back, so every run is heard here, the
experiments too. A word of theirs may be shown only if the user wrote or printed it, or if it stands
in a table's header or in a library's source.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from harness.probe import names
from harness.records import Run, key_of
from harness.report.data import values
from harness.report.data.cells import InputCells
from harness.report.data.evidence import RunFacts
from harness.report.data.libraries import Library, own_library
from harness.report.data.sources import Sources
from harness.report.data.tokens import PIECE, TOKEN, key_of_word, keys_in, pairs_in
from harness.report.values import flatten

Libraries = tuple[Library, ...]

_FRAME = re.compile(r'^  File "(.*)", line \d+.*\n(?:    .*\n)*', re.MULTILINE)
_NAMES = ("/columns", "/(columns)", "/feature_names_in_", "/(order)")
# What Python could not import. A pickle names code that may stand in no file of today's.
_MISSING_CODE = re.compile(
    r"(?:No module named|cannot import name|get attribute|module '([\w.]+)' has no attribute)"
    r" '([\w.]+)'(?: on <module '([\w.]+)')?"
)
_SHORT_NUMBER = 2  # digits


class WordOrigins:
    def __init__(self) -> None:
        self.sources = Sources()
        self.cells = InputCells()
        self.sizes: set[int] = set()  # the lengths of values
        self.options: set[str] = set()  # the texts that were given as parameters
        self.messages: dict[
            str, Libraries
        ] = {}  # of errors and warnings, and who may have worded it
        self._libraries: Libraries = ()
        self._texts: set[str] = set()
        self._outputs_of_tools: set[str] = set()
        self._new_texts: list[tuple[str, Libraries]] = []
        self._new_messages: list[str] = []
        self._heard: dict[str, Libraries] = {}
        self._places: dict[str, list[tuple[str, int]]] = defaultdict(list)

    def hear(self, run: Run, libraries: Libraries = (), more: Any = None) -> None:
        """Take in a run, and `more` plain data that it handed back. Nothing is read yet."""
        self._libraries = libraries or self._libraries
        evidence = RunFacts([run])
        if not evidence.is_public:
            self._hear_private(run, evidence)
            self._add_text(msgspec.json.encode(more).decode() if more else "")

    def hear_output(self, output: str, is_printed: bool) -> None:
        """Unless the user's code printed it, it is a tool's, such as pytest's report."""
        if is_printed:
            self.sources.add_texts([output])
        else:
            self._outputs_of_tools.add(output)
            self._add_text(output)

    def prepare_output(self, output: str) -> bool:
        """Return whether an output has to be cleaned before it is shown, as a message is."""
        if output in self._outputs_of_tools:
            self._add_message(output)
        return output in self._outputs_of_tools

    def was_heard(self, word: str) -> bool:
        return key_of_word(word) in self._words_heard()

    def places_of(self, pair: str) -> list[tuple[str, int]]:
        """Return each message that has this pair of tokens, with the pair's position."""
        while self._new_messages:
            message = self._new_messages.pop()
            for at, each in enumerate(pairs_in(message, list(TOKEN.finditer(message)))):
                self._places[each].append((message, at))
        return self._places.get(pair, [])

    def is_users(self, word: str) -> bool:
        """Whether the user wrote the word, printed it, or has it in a table's header."""
        key = key_of_word(word)
        return self.sources.has(key) or self.cells.is_in_a_header(key)

    def is_users_text(self, text: str) -> bool:
        return all(map(self.is_users, TOKEN.findall(text)))

    def is_in_a_library(self, phrase: str, libraries: Libraries = ()) -> bool:
        """Without `libraries`, those of the first run that gave its first word are asked."""
        first = key_of_word(phrase.partition(" ")[0])
        asked = libraries or self._words_heard().get(first) or self._libraries
        return any(each.has(phrase) for each in (own_library(), *asked))

    def is_known(self, word: str) -> bool:
        """Whether the word, or each of its pieces, is the user's or a library's."""
        if self.is_users(word) or self.is_in_a_library(word):
            return True
        pieces = PIECE.findall(word)
        return pieces != [word] and not word[0].isdigit() and all(map(self.is_safe_piece, pieces))

    def is_safe_piece(self, piece: str) -> bool:
        """Whether a piece of a name is known, and could not as well have come from a cell."""
        if self.is_users(piece) or (piece.isdigit() and len(piece) <= _SHORT_NUMBER):
            return True
        if piece.isdigit() or self.cells.has_word(key_of_word(piece)):
            return False
        return self.is_in_a_library(piece)

    def _words_heard(self) -> dict[str, Libraries]:
        for text, libraries in self._new_texts:
            self._heard |= dict.fromkeys(keys_in(text).difference(self._heard), libraries)
        self._new_texts.clear()
        return self._heard

    def _hear_private(self, run: Run, evidence: RunFacts) -> None:
        self.sources.add_texts([run.python, run.release, *run.packages, *run.packages.values()])
        if run.reading:
            self.cells.add(run.reading)
            self.sources.add_files(_code_and_settings(run, Path(run.reading.root)))
            # A host is no cell, and the user has to know it.
            self._add_text(" ".join(each.partition("/")[2] for each in run.reading.fetched))
        for message in _messages_of(run):
            self._add_message(message)
        self._add_text(" ".join([*run.about, *run.unseen]))
        self._add_text(" ".join(each for each in run.stopped if "--allow-network" not in each))
        self._add_text(" ".join({repr((call.given, call.in_effect)) for call in run.calls}))
        self.sources.add_texts(f"{call.module} {call.subject} {call.method}" for call in run.calls)
        given = (value for call in run.calls for value in call.given.values())
        self.options.update(value for value in given if isinstance(value, str))
        for name, about in run.about.items():
            self.sizes.update(about.shape)
            if about.type in ("str", "text") and name in run.values:
                self._hear_text(name, run, evidence)

    def _hear_text(self, name: str, run: Run, evidence: RunFacts) -> None:
        about, texts = run.about[name], [str(each) for each in flatten(run.values[name])]
        if values.is_message(name, about):
            for text in texts:
                self._add_message(text)
        elif key_of(name, about).channel in ("printed", "recorded"):
            is_shown = values.was_shown(name, run)
            (self.sources.add_texts if is_shown else self._add_texts)(texts)
        else:
            self._add_texts(texts)
            is_labelling = name.endswith(_NAMES) or name.startswith(names.FIGURE)
            if about.type == "str" and about.role != "score" and not is_labelling:
                self.cells.add_texts(set(texts) - evidence.public_texts)

    def _add_message(self, message: str) -> None:
        if message and message not in self.messages:
            self.messages[message] = self._libraries
            self._new_messages.append(message)
            self._add_text(message)

    def _add_texts(self, texts: Iterable[str]) -> None:
        self._add_text("\n".join(texts))

    def _add_text(self, text: str) -> None:
        if text not in self._texts:
            self._texts.add(text)
            self._new_texts.append((text, self._libraries))
            self.sources.add_texts(map(" ".join, _MISSING_CODE.findall(text)))


def _messages_of(run: Run) -> Iterator[str]:
    yield from (warning.message for warning in run.warnings)
    yield from (call.error for call in run.calls)
    if run.error:
        yield run.error.message
        yield _FRAME.sub("", run.error.traceback)
    if run.status == "crashed":  # any other reason is the harness's own, or an installer's
        yield run.reason


def _code_and_settings(run: Run, root: Path) -> Iterator[Path]:
    """A module in which nothing happened is left out, since it may be one that only holds rows."""
    assert run.reading is not None
    places = {each.place for each in (*run.about.values(), *run.warnings, run.error) if each}
    places.update(call.configured_at for call in run.calls)
    files = {run.reading.script, *(place.file for place in places if place)}
    files.update(_FRAME.findall(run.error.traceback) if run.error else ())
    yield from (root / file for file in files)
    yield from (Path(file) for file in run.reading.files)
