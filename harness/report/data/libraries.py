"""The words and phrases in a library's source, where the fixed text of its messages stands.

Docstrings, comments and tests are left out: their examples are full of people and places.
"""

import builtins
import contextlib
import errno
import functools
import os
import re
import signal
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.cache import cache_root, digest, write_whole
from harness.environments import Environment

_FORMAT = 1
_OWN = Path(__file__).parents[2]
_SOURCES = (".py", ".pyx", ".pxi", ".tp", ".toml")
_COMPILED = re.compile(r".*\.(so|pyd|dylib|dll)(\.[\d.]+)?|python3\.\d+")
_LEFT_OUT = {"tests", "test", "__pycache__", "site-packages", "idlelib", "pydoc_data", "share"}
_LARGEST_FILE = 64 << 20
_REMARKS = re.compile(rb'""".*?"""|\'\'\'.*?\'\'\'|#(?<![^\s]#) [^\n]*|\\[nt]', re.DOTALL)
_WORD_BYTES = b"_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
_ONLY_TEXT = bytes(byte if 32 <= byte < 127 or byte == 10 else 0 for byte in range(256))
# Machine code holds short words by chance, but no sentences. The longest texts are docstrings.
_SENTENCE = re.compile(rb"[a-z]{3} [a-z]{2}")
_SENTENCE_BYTES = range(8, 500)
_DEEPEST_INDENT = 40
_PHRASES = re.compile(rb""""[^"\n]*"|'[^'\n]*'|class \w+""")
_ASKED_FIRST = ("scikit-learn", "pandas", "numpy")


class Library:
    """The source in one folder. It is read only once a question needs it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def has(self, phrase: str) -> bool:
        """Whether its words stand in the source one after another, whatever signs part them."""
        if not phrase.isascii():
            return False
        words = phrase.encode().translate(_ONLY_WORDS).split()
        if not self._words.issuperset(words):
            return False
        return len(words) == 1 or b" %s " % b" ".join(words) in self._text

    @functools.cached_property
    def _words(self) -> set[bytes]:
        return set(self._lines[0].split())

    @property
    def _text(self) -> bytes:
        return self._lines[1]

    @functools.cached_property
    def _lines(self) -> list[bytes]:
        """The distinct words, and those of its strings in their order."""
        if self._folder == _OWN:
            system = [*dir(builtins), *map(os.strerror, errno.errorcode), *errno.errorcode.values()]
            system += [signal.strsignal(number) or "" for number in signal.Signals]
            return _summary([*_texts_in(_OWN), b'"%s"' % " ".join(system).encode()])
        kept = cache_root() / "words" / digest(_FORMAT, str(self._folder))
        with contextlib.suppress(OSError):
            return [*kept.read_bytes().split(b"\n"), b""]
        lines = _summary(_texts_in(self._folder))
        with contextlib.suppress(OSError):  # it is then only read again next time
            write_whole(kept, b"\n".join(lines))
        return lines


library_in = functools.cache(Library)


def own_library() -> Library:
    """Return the harness itself, whose source has the words of its sentences and of its names."""
    return library_in(_OWN)


def libraries_of(environment: Environment) -> tuple[Library, ...]:
    """Return its packages and its Python, the likeliest to have worded a message first."""
    common = [f for name in _ASKED_FIRST for f in environment.folders if f"{name}-" in str(f)]
    return tuple(map(library_in, dict.fromkeys([*common, environment.base, *environment.folders])))


def _summary(texts: Iterable[bytes]) -> list[bytes]:
    distinct: set[bytes] = set()
    phrases: list[bytes] = []
    for text in texts:
        distinct.update(text.translate(_ONLY_WORDS).split())
        phrases += (each for each in _PHRASES.findall(text) if b" " in each)
    in_order = b" ".join(phrases).translate(_ONLY_WORDS).split()
    return [b" ".join(distinct), b" %s " % b" ".join(in_order)]


def _texts_in(top: Path) -> Iterator[bytes]:
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name not in _LEFT_OUT and ".libs" not in name]
        yield " ".join([*folders, *names]).encode(errors="replace")
        for path in (Path(folder, name) for name in names):
            with contextlib.suppress(OSError):
                if path.suffix in _SOURCES:
                    yield _REMARKS.sub(_unless_a_remark, path.read_bytes())
                elif _COMPILED.fullmatch(path.name) and not path.is_symlink():
                    yield _sentences_in(path)


def _unless_a_remark(found: re.Match[bytes]) -> bytes:
    """A long message is in triple quotes too, but as an f-string or as an argument."""
    before = found.string[max(0, found.start() - _DEEPEST_INDENT) : found.start()]
    is_used = before.endswith(b"f") or before.rstrip().endswith(b"(")
    is_message = is_used and found[0].startswith((b'"', b"'")) and b">>>" not in found[0]
    return b'"%s"' % re.sub(rb'["\n]', b" ", found[0]) if is_message else b" "


def _sentences_in(path: Path) -> bytes:
    if path.stat().st_size > _LARGEST_FILE:
        return b""
    content = path.read_bytes().translate(_ONLY_TEXT)
    found, end = [], 0
    while match := _SENTENCE.search(content, end):
        start, end = content.rfind(b"\0", 0, match.start()), content.find(b"\0", match.end())
        end = len(content) if end < 0 else end
        if end - start in _SENTENCE_BYTES:
            found.append(content[start:end].replace(b'"', b" ").replace(b"\n", b" "))
    # A format such as `%.200s` is no word, and must not run into the next.
    return re.sub(rb"%[\d.#lz]*[a-zA-Z]", b" % ", b'"%s"' % b" ".join(found))
