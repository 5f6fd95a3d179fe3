"""Takes home paths and secrets out of a document, because reports get shared."""

import functools
import os
import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from harness.probe.containment import secrets
from harness.records import Document
from harness.report.walking import with_texts

_ANY_HOME = r"(?<![\w.])(?:/home/|/Users/|[A-Za-z]:(?:\\+|/)Users(?:\\+|/))[\w.-]+"
# Each starts with plain text, which is found many times faster than one of several words.
_SIGNS_OF_A_SECRET = (
    re.compile(rb"://[^/ ]+@"),
    re.compile(rb"=(?i:(?<=word=|ture=)|(?<=sig=|key=|ret=|ken=)|(?<=wd=))"),
)
# A sentence may quote one word of a text, and only the start of a long one.
_PIECE = re.compile(r"[^\W_]{8,}")
_CLIPPED = 20


def scrub(document: Document) -> Document:
    """Return a copy that is safe to share. Numbers are never touched."""
    runs = [run for scenario in document.scenarios for run in scenario.runs]
    scrubber = _Scrubber({secret for run in runs for secret in run.secrets})
    scenarios = [
        replace(scenario, runs=[replace(run, secrets=[], reading=None) for run in scenario.runs])
        for scenario in document.scenarios
    ]
    # One scenario at a time: looking for secrets encodes what it looks at.
    cleaned = functools.partial(
        with_texts, rewrite=scrubber.clean, may_change=scrubber.may_hold_any
    )
    rest = cleaned(replace(document, scenarios=[]))
    return replace(rest, scenarios=[cleaned(scenario) for scenario in scenarios])


class _Scrubber:
    def __init__(self, loaded: set[str]) -> None:
        found = loaded.union(*(secrets.in_variable(*each) for each in os.environ.items()))
        pieces = {piece for secret in found for piece in _PIECE.findall(secret)}
        found |= {piece[:_CLIPPED] for piece in pieces if re.search(r"\d\D+\d", piece)}
        found |= {repr(secret)[1:-1] for secret in found}
        # The longest goes first: it may hold another.
        self._secrets = sorted(found, key=lambda secret: (-len(secret), secret))
        home = Path(os.path.expanduser("~"))
        spellings = {str(home), home.as_posix(), repr(str(home))[1:-1]} if home.name else set()
        own = [rf"(?<![\w.]){re.escape(spelling)}(?![\w-])" for spelling in sorted(spellings)]
        self._homes = re.compile("|".join([*own, _ANY_HOME]))
        self._needles = [
            msgspec.json.encode(text)[1:-1] for text in (*found, *spellings, "/home/", "Users")
        ]

    def may_hold_any(self, item: Any) -> bool:
        # Searching the encoded form skips a clean branch far faster than walking it.
        data = msgspec.json.encode(item)
        has_needle = any(needle in data for needle in self._needles)
        return has_needle or any(sign.search(data) for sign in _SIGNS_OF_A_SECRET)

    def clean(self, text: str) -> str:
        text = secrets.URL_LOGIN.sub("***", text)
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return self._homes.sub("~", secrets.SECRET_FIELD.sub(_masked_field, text))


def _masked_field(found: re.Match[str]) -> str:
    """Mask a field of a connection string. `password=password` is code, and stays."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    is_in_string = before.rstrip().endswith((";", "?", "&")) or after.startswith((";", "&"))
    is_in_string = is_in_string or bool(re.search(r"\b(host|user|dbname)=[^\s,]+ +$", before))
    is_placeholder = bool(re.fullmatch(r"\{\w*\}|%s", found[2]))
    return found[1] + "***" if is_in_string and not is_placeholder else found[0]
