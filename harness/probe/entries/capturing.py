"""What `%%capture name` gives a notebook."""

import sys
from typing import Any, Dict, List


class Captured:
    """Keeps a copy of what is written from now on. The streams still get it, so it is compared."""

    def __init__(self, streams: List[str]) -> None:
        self.outputs: List[Any] = []
        self._texts: Dict[str, List[str]] = {"stdout": [], "stderr": []}
        self._real = {name: getattr(sys, name) for name in streams}
        for name, stream in self._real.items():
            setattr(sys, name, _Copying(stream, self._texts[name]))

    @property
    def stdout(self) -> str:
        return "".join(self._texts["stdout"])

    @property
    def stderr(self) -> str:
        return "".join(self._texts["stderr"])

    def add(self, text: str) -> None:
        """Take in what a shell line printed, which does not pass through `sys.stdout`."""
        if "stdout" in self._real:
            self._texts["stdout"].append(text)

    def end(self) -> None:
        for name, stream in self._real.items():
            setattr(sys, name, stream)

    def show(self) -> None:
        """It was all recorded when it was written."""

    __call__ = show

    def __str__(self) -> str:
        return self.stdout


class _Copying:
    def __init__(self, stream: Any, texts: List[str]) -> None:
        self._stream = stream
        self._texts = texts

    def write(self, text: str) -> Any:
        self._texts.append(text)
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
