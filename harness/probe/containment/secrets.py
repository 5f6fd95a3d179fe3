"""Which values in an environment or a file are secret, and noticing those that a script loads."""

import contextlib
import json
import os
import re
from typing import Any, Set

from . import journal

_SECRET_NAME = re.compile(
    r"TOKEN(?!IZ)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(API|ACCESS|PRIVATE)KEY"
    r"|(^|_)(KEY|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|WEBHOOK)(_|$)|_PWD$",
    re.IGNORECASE,
)
URL_LOGIN = re.compile(r"(?<=://)[^/\s\"'<>]+(?=@)")
# A field of a connection string or of a query: `AccountKey=...;`, `Pwd={...}`, `&sig=...`.
SECRET_FIELD = re.compile(
    r"(\b(?:password|passwd|pwd|sig|(?:account|sharedaccess|api|access|secret)[_-]?key"
    r"|[\w-]*(?:signature|secret|token))=)(\{[^}]+\}|'[^']+'|\"[^\"]+\"|[^\s;&'\",)]+)",
    re.IGNORECASE,
)
# Shorter values are switches such as "true", which also occur in ordinary text.
SHORTEST = 6
_RELEASE = re.compile(r"\d+(\.\d+)+(\.?[a-z]+\d+)?$")  # as in CACHE_KEY=1.10.0
_SETTINGS = re.compile(
    r".*\.(json|ya?ml|toml|ini|cfg|conf|config|properties|env)|\.env.*|\.?\w*rc|config",
    re.IGNORECASE,
)
_LARGEST_FILE = 64 << 10  # a larger one holds data
# A name and its value, as JSON, YAML, TOML, INI and the shell write them.
_SETTING = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]+)["']?[ \t]*[:=][ \t]*"""
    r"""(?:"(?P<escaped>(?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s{\[](?:(?! #)[^\r\n])*))"""
)
_SURELY_SECRET = re.compile(
    r"SECRET$|PASSW(OR)?D$|PASSPHRASE$|(API|ACCESS|PRIVATE|SECRET)_?KEY$|(^|_)(PASS|PWD)$"
    r"|^TOKEN$|(ACCESS|API|AUTH|BOT|REFRESH)_?TOKEN$",
    re.IGNORECASE,
)
_PLAIN_SETTING = re.compile(r"[\W_]*([A-Za-z]{1,14}[\W_]+)*[A-Za-z]{0,14}\d{0,2}\W*|[\d.,]+|.*\\.*")


def in_variable(name: str, value: str) -> Set[str]:
    """Return the secrets in one variable: its whole value, or the passwords within it."""
    found = {value.strip()} if _SECRET_NAME.search(name) else set()
    found.update(login.split(":", 1)[-1] for login in URL_LOGIN.findall(value))
    found.update(field.strip("{}'\"") for _, field in SECRET_FIELD.findall(value))
    found = {text for text in found if len(text) >= SHORTEST and not _RELEASE.match(text)}
    # Undecodable bytes cannot occur in a report.
    return {text for text in found if not re.search("[\ud800-\udfff]", text)}


def in_file(path: str) -> Set[str]:
    """Return the secrets in a file of settings, or the one in a file such as `api_key.txt`."""
    name = os.path.basename(path)
    is_named_so = _SECRET_NAME.search(re.sub(r"\W", "_", name)) is not None
    with contextlib.suppress(OSError):
        if (is_named_so or _SETTINGS.fullmatch(name)) and os.path.getsize(path) <= _LARGEST_FILE:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                return _in_settings(file.read(), name if is_named_so else "")
    return set()


def _in_settings(text: str, secret_name: str) -> Set[str]:
    found = in_variable("", text)
    if secret_name and len(text.split()) == 1 and not _SETTING.search(text.rstrip("=\n")):
        found |= in_variable("SECRET", text)
    for match in _SETTING.finditer(text):
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", match.group("name"))
        value = next(each for each in match.groups()[1:] if each is not None)
        with contextlib.suppress(ValueError):
            value = json.loads(f'"{value}"') if match.group("escaped") else value
        # Settings also name a column as a `sort_key`, and a `pad_token`.
        if _SURELY_SECRET.search(name) or not _PLAIN_SETTING.fullmatch(value):
            found |= in_variable(name, value)
    return found


def note_in_code(name: str, value: str) -> None:
    """Note a text that the code gives to a name or a keyword, as a `config.py` does."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name)
    # Code also has `PASS = "passed"`, `token = "<mask>"` and `password = "DB_PASSWORD"`.
    is_a_word = re.fullmatch(r"\W*[A-Za-z_]+\W*", value) is not None
    if _SURELY_SECRET.search(name) and not is_a_word and len(value.split()) == 1:
        for secret in in_variable("SECRET", value):
            journal.note(secret=secret)


def watch_environment() -> None:
    """Note each secret that is put into `os.environ`, and the test that pytest names there."""
    kind: Any = type(os.environ)
    original = kind.__setitem__

    def set_item(self: Any, name: Any, value: Any) -> None:
        original(self, name, value)
        if name == "PYTEST_CURRENT_TEST":
            journal.note(test=value)
        for secret in in_variable(os.fsdecode(name), os.fsdecode(value)):
            journal.note(secret=secret)

    kind.__setitem__ = set_item
