"""Takes home paths and secrets out of a document, because reports get shared."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_origin

import msgspec

from harness.records import Document

_SECRET_NAME = re.compile(
    r"TOKEN(?!IZ)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(API|ACCESS|PRIVATE)KEY"
    r"|(^|_)(KEY|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|WEBHOOK)(_|$)|_PWD$",
    re.IGNORECASE,
)
# Shorter values are switches such as "true", which also occur in ordinary text.
_SHORTEST_SECRET = 6
_RELEASE = re.compile(r"\d+(\.\d+)+(\.?[a-z]+\d+)?")  # as in CACHE_KEY=1.10.0
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s\"'<>]+(?=@)")
_ANY_HOME = r"(?<![\w.])(?:/home/|/Users/|[A-Za-z]:(?:\\+|/)Users(?:\\+|/))[\w.-]+"


def scrub(document: Document) -> Document:
    """A copy that is safe to share. Numbers are never touched."""
    clean: Document = _Scrubber().visit(document)
    return clean


def _secrets() -> list[str]:
    found = set()
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name):
            found.add(value.strip())
        found.update(login.split(":", 1)[-1] for login in _URL_CREDENTIALS.findall(value))
    secrets = (s for s in found if len(s) >= _SHORTEST_SECRET and not _RELEASE.fullmatch(s))
    # Undecodable bytes cannot occur in a document. The longest goes first: it may hold another.
    usable = (s for s in secrets if s.isprintable() or s.isascii())
    return sorted(usable, key=lambda secret: (-len(secret), secret))


class _Scrubber:
    def __init__(self) -> None:
        self.secrets = _secrets()
        home = Path(os.path.expanduser("~"))
        spellings = {str(home), home.as_posix(), repr(str(home))[1:-1]} if home.name else set()
        own = [rf"(?<![\w.]){re.escape(spelling)}(?![\w-])" for spelling in sorted(spellings)]
        self.homes = re.compile("|".join([*own, _ANY_HOME]))
        self.needles = [
            msgspec.json.encode(text)[1:-1]
            for text in (*self.secrets, *spellings, "/home/", "Users")
        ]

    def visit(self, item: Any) -> Any:
        if not self._may_hold_any(item):
            return item
        if isinstance(item, str):
            return self._text(item)
        if isinstance(item, dict):
            return {self.visit(key): self.visit(value) for key, value in item.items()}
        if isinstance(item, list | tuple):
            return type(item)(map(self.visit, item))
        if isinstance(item, msgspec.Struct):
            parts = {name: self.visit(getattr(item, name)) for name in _open_fields(type(item))}
            return msgspec.structs.replace(item, **parts)
        return item

    def _may_hold_any(self, item: Any) -> bool:
        # Searching the encoded form skips a clean branch far faster than walking it.
        data = msgspec.json.encode(item)
        return any(needle in data for needle in self.needles) or bool(
            re.search(rb"://[^/ ]+@", data)
        )

    def _text(self, text: str) -> str:
        text = _URL_CREDENTIALS.sub("***", text)
        for secret in self.secrets:
            text = text.replace(secret, "***")
        return self.homes.sub("~", text)


@cache
def _open_fields(struct: type[msgspec.Struct]) -> list[str]:
    """A password that happens to read "predictions" must not damage a severity."""
    fields = msgspec.structs.fields(struct)
    return [field.name for field in fields if get_origin(field.type) is not Literal]
