"""`--write`: put the edits into the user's files, all of them or none."""

import contextlib
import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from harness.errors import WorkError
from harness.project import encode_text

_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and the like until the block has ended."""
    if threading.current_thread() is not threading.main_thread():
        yield  # Python interrupts only its main thread
        return
    numbers = [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]
    received: list[int] = []
    handlers = {n: signal.signal(n, lambda number, _: received.append(number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in received[:1]:
            signal.raise_signal(number)


class Originals:
    """The files as they were before anything ran, to tell whether someone changed them since."""

    def __init__(self, root: Path, known: Iterable[str]) -> None:
        self._root = root
        self._began = time.time_ns()
        self._contents = {path: (root / path).read_bytes() for path in known}

    def write(self, edits: Mapping[str, str | bytes]) -> None:
        """Replace or add these files.

        Raises:
            WorkError: One has changed meanwhile, or cannot be written. None was replaced.
        """
        for path in edits:
            if reason := self._objection(path):
                raise WorkError(f"Nothing was written: {path} {reason}.")
        try:
            files = {(self._root / path).resolve(): text for path, text in edits.items()}
            contents = {file: _encoded(file, text) for file, text in files.items()}
            with uninterrupted():
                _replace_all(contents)
        except OSError as error:
            raise WorkError(f"The edits could not be written: {error}") from error

    def _objection(self, path: str) -> str:
        file = self._root / path
        if not file.resolve().is_relative_to(self._root.resolve()):
            return "is a link to a file outside the project. Make the edit there by hand"
        if path in self._contents:
            has_changed = not file.exists() or file.read_bytes() != self._contents[path]
        else:
            has_changed = file.exists() and file.stat().st_mtime_ns > self._began
        if has_changed:
            return "changed while the edits were being tried. Run the command again"
        if file.exists() and not os.access(file, os.W_OK):
            return "is read-only. Make it writable, and run the command again"
        return ""


def _replace_all(contents: Mapping[Path, bytes]) -> None:
    """If one file cannot be replaced, those before it are put back, by renaming as well."""
    with contextlib.ExitStack() as copies:
        old = {file: _staged(file, file.read_bytes(), copies) for file in contents if file.exists()}
        new = {file: _staged(file, content, copies) for file, content in contents.items()}
        done = []
        try:
            for file, copy in new.items():
                copy.replace(file)
                done.append(file)
        except OSError:
            for file in done:
                if file in old:
                    old[file].replace(file)
                else:
                    file.unlink()
            raise


def _staged(file: Path, content: bytes, copies: contextlib.ExitStack) -> Path:
    """Return a hidden file beside `file`, with its permissions. `copies` removes it in the end."""
    handle, name = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}.")
    copy = Path(name)
    copies.callback(copy.unlink, missing_ok=True)
    with os.fdopen(handle, "wb") as stream:
        stream.write(content)
    if file.exists():
        shutil.copymode(file, copy)
    else:
        copy.chmod(0o644)
    return copy


def _encoded(file: Path, text: str | bytes) -> bytes:
    if isinstance(text, bytes):
        return text
    return encode_text(file, text) if file.exists() else text.encode()
