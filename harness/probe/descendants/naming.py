"""Names that are unique among a run's processes, and the same in every run.

A descendant's names carry the file: `SVC.fit@train.py:5`. The second process to reach a line adds
`~2`. Processes that run side by side come in no fixed order, so they add their arguments instead.
"""

import os
import re
import zlib
from typing import Any, Dict, Sequence

from ..places import Place, Places
from .register import JOB, Register

_LONGEST_TAG = 40


class SharedPlaces(Places):
    """The places of one process. `key` is the process's in the register."""

    def __init__(
        self,
        job: Dict[str, Any],
        register: Register,
        key: str = JOB,
        program: str = "",
        arguments: Sequence[str] = (),
    ) -> None:
        super().__init__(job["root"], job["path"], job["original_lines"])
        self.stand_in(os.path.dirname(register.folder), "$RUN")
        self.register, self._key = register, key
        self._program, self._arguments = program, arguments
        self._suffixes: Dict[str, str] = {}
        self._is_alone = key == JOB

    def share(self) -> None:
        """Call this before the first descendant starts. Until then nothing is written."""
        if self._is_alone:
            self._is_alone = False
            for name in self._suffixes:
                self.register.note(claim=name, by=self._key)

    def label(self, place: Place) -> str:
        file, line, cell = place
        if self._key == JOB:
            label = super().label(place)
            return label if file == self.main else self.own(label, file)
        # In a name, only a Python file's path can be told from the path of a result's part.
        shown = file if file.endswith(".py") else os.path.basename(file)
        return self.own(f"{shown}:{line}" if cell is None else f"{shown}:cell{cell}:{line}", file)

    def own(self, name: str, file: str = "") -> str:
        """Return the name, with whatever sets this process's use of it apart from the others'."""
        if name not in self._suffixes:
            self._suffixes[name] = "" if self._is_alone else self._claim(name, file)
        return name + self._suffixes[name]

    def _claim(self, name: str, file: str) -> str:
        suffix = ""
        if self._program in self.register.side_by_side():
            is_main = os.path.basename(file).partition(".")[0] == self._program
            words = [*self._arguments] if is_main else [self._program, *self._arguments]
            suffix = _tag(self.portable(" ".join(words)))
        earlier = self.register.claim(name + suffix, self._key)
        return f"{suffix}~{earlier + 1}" if earlier else suffix


def _tag(text: str) -> str:
    tag = re.sub(r"[^\w.=]+", "-", text).strip("-")
    if len(tag) > _LONGEST_TAG:
        tag = f"{tag[: _LONGEST_TAG - 9]}-{zlib.crc32(tag.encode()):08x}"
    return f"~({tag})" if tag else ""
