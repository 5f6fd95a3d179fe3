"""The one place that every report and both streams pass, because they get shared.

It takes out home paths and secrets, and has `data` take out the user's data.
"""

import functools
import os
import re
from collections.abc import Set
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from harness.probe.containment import secrets
from harness.records import Document
from harness.report.walking import with_texts

if TYPE_CHECKING:
    from harness.environments import Environment
    from harness.running import Outcome, Scenario

_ANY_HOME = r"(?<![\w.])(?:/home/|/Users/|[A-Za-z]:(?:\\+|/)Users(?:\\+|/))[\w.-]+"
# Each starts with plain text, which is found many times faster than one of several words.
_SIGNS_OF_A_SECRET = (
    re.compile(rb"://[^/ ]+@"),
    re.compile(rb"=(?i:(?<=word=|ture=)|(?<=sig=|key=|ret=|ken=)|(?<=wd=))"),
)
# A sentence may quote one word of a text, and only the start of a long one.
_PIECE = re.compile(r"[^\W_]{8,}")
_CLIPPED = 20


class Privacy:
    """Hears every run of a command, so as to know which words came from data."""

    latest: "Privacy | None" = None  # an error may end the command after its session has closed

    def __init__(self, include_data: bool) -> None:
        from harness.report.data import Filter

        self._filter = None if include_data else Filter()
        self._secrets: frozenset[str] = frozenset()
        Privacy.latest = self

    def hear(self, scenario: "Scenario", outcome: "Outcome", environment: "Environment") -> None:
        self._secrets |= set(outcome.run.secrets)
        if self._filter:
            self._filter.hear(scenario, outcome, environment)

    def withhold(self, document: Document) -> None:
        """Take the data out of `document` itself, so that all that is made of it holds none."""
        if self._filter:
            withheld = self._filter.withhold(document)
            for field in document.__struct_fields__:
                setattr(document, field, getattr(withheld, field))

    def clean(self, text: str) -> str:
        """Return a text that is no part of a document, as it may be shown."""
        text = self.without_secrets(text)
        return self._filter.clean(text) if self._filter else text

    def without_secrets(self, text: str) -> str:
        return _scrubber(self._secrets).without_secrets(text)


def for_terminal(text: str) -> str:
    """Return the text as it may be shown after the runs that this process has made, if any."""
    return Privacy.latest.clean(text) if Privacy.latest else text


def without_secrets(code: str) -> str:
    """Return the user's code or settings, such as the lines around an edit, fit to be shown."""
    return Privacy.latest.without_secrets(code) if Privacy.latest else code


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
    def __init__(self, loaded: Set[str]) -> None:
        found = set(loaded).union(*(secrets.in_variable(*each) for each in os.environ.items()))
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
        return self._homes.sub("~", self.without_secrets(text))

    def without_secrets(self, text: str) -> str:
        text = secrets.URL_LOGIN.sub("***", text)
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return secrets.SECRET_FIELD.sub(_masked_field, text)


_scrubber = functools.lru_cache(1)(_Scrubber)


def _masked_field(found: re.Match[str]) -> str:
    """Mask a field of a connection string. `password=password` is code, and stays."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    is_in_string = before.rstrip().endswith((";", "?", "&")) or after.startswith((";", "&"))
    is_in_string = is_in_string or bool(re.search(r"\b(host|user|dbname)=[^\s,]+ +$", before))
    is_placeholder = bool(re.fullmatch(r"\{\w*\}|%s", found[2]))
    return found[1] + "***" if is_in_string and not is_placeholder else found[0]
