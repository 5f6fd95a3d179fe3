"""What is going on, on standard error."""

import threading
import time
from collections.abc import Callable
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.text import Text

from harness.text import clip, one_line

_LOG_SECONDS = 5  # between lines, where they cannot be redrawn


class Progress:
    def __init__(self, quiet: bool = False, clean: Callable[[str], str] = str) -> None:
        self._clean = clean
        self._console = Console(stderr=True, quiet=quiet, highlight=False)
        self._live = Live(console=self._console, transient=True, auto_refresh=False)
        self._lock = threading.Lock()
        self._shown_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.clear()

    def clear(self) -> None:
        self._live.stop()

    def say(self, message: str) -> None:
        """A line that stays."""
        if not self._console.quiet:
            self._console.print(_plain(self._clean(message)), soft_wrap=True)

    def status(self, message: str) -> None:
        """A line that the next one replaces."""
        is_live = self._console.is_terminal
        with self._lock:
            if time.monotonic() - self._shown_at < (0.08 if is_live else _LOG_SECONDS):
                return
            self._shown_at = time.monotonic()
            if is_live:
                self._live.start()
                line = _plain(self._clean(message))
                line.no_wrap, line.overflow, line.style = True, "ellipsis", "dim"
                self._live.update(line, refresh=True)
            else:
                self.say(clip(message, 160))


def _plain(message: str) -> Text:
    """Users' names and messages pass through here, and must not drive the terminal."""
    return Text(one_line(message, 2000))
