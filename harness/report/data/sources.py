"""The words that the user wrote: in code, in settings, on the command line and in variables."""

import contextlib
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from harness.errors import HarnessError
from harness.project import Cell, read_source
from harness.report.data.tokens import keys_in

_CODE = (".py", ".ipynb")
_SETTINGS = re.compile(
    r".*\.(ya?ml|toml|ini|cfg|conf|properties|env|mk|sh)|\.env.*|(gnu)?makefile"
    r"|.*(config|setting|param|option|credential|secret).*\.json",
    re.IGNORECASE,
)
_STRING_OR_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|#.*""")
_LARGEST_SETTINGS = 64 << 10  # a larger file holds data
_LONGEST_VARIABLE = 500  # and so does a longer variable


def is_settings(path: Path) -> bool:
    with contextlib.suppress(OSError):
        return bool(_SETTINGS.fullmatch(path.name)) and path.stat().st_size <= _LARGEST_SETTINGS
    return False


class Sources:
    """Files are read only once a question needs them."""

    def __init__(self) -> None:
        self._seen: set[tuple[Path, float]] = set()
        self._files: list[Path] = []
        variables = (each for each in os.environ.values() if len(each) <= _LONGEST_VARIABLE)
        self._texts = {*sys.argv, *variables}
        self._keys: set[str] = set()

    def add_files(self, paths: Iterable[Path]) -> None:
        """Those that are neither code nor settings are left out."""
        for path in set(paths):
            with contextlib.suppress(OSError, ValueError):
                version = path, path.stat().st_mtime  # under --watch, a file gains new words
                if version not in self._seen:
                    self._seen.add(version)
                    self._files.append(path)

    def add_texts(self, texts: Iterable[str]) -> None:
        self._texts.update(texts)

    def has(self, key: str) -> bool:
        while self._files:
            self._texts.add(_text_of(self._files.pop()))
        while self._texts:
            self._keys |= keys_in(self._texts.pop())
        return key in self._keys


def _text_of(path: Path) -> str:
    """Return the file's path and its text, without a notebook's saved outputs."""
    with contextlib.suppress(HarnessError, OSError):
        if path.suffix.lower() in _CODE:
            return "\n".join([str(path), *map(_without_comments, read_source(path).cells)])
        if is_settings(path):
            return f"{path}\n{path.read_text('utf-8-sig', 'replace')}"
    return ""


def _without_comments(cell: Cell) -> str:
    """No message comes from a comment, which may well hold a row that was pasted there."""
    return _STRING_OR_COMMENT.sub(r"\1", cell.code)
