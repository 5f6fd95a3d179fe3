"""Where a value came from, as fields. This is the one place that takes a value's name apart."""

import functools
import re
from dataclasses import dataclass
from typing import Literal

from harness.probe import names
from harness.records.runs import About

Channel = Literal["call", "printed", "recorded", "file", "figure", "caught", "variable"]

# A statement is a line, perhaps after a file, whose path may hold slashes.
_STATEMENT = re.compile(r"[^@/]*@(?:[^@>]*?\.py:)?[^/>]*")


@dataclass(frozen=True)
class Key:
    name: str
    channel: Channel
    origin: str  # the user's call, the statement or the file: "SVC.score@6", "print@9#2"
    inner_calls: tuple[str, ...] = ()  # those that the library made on the way: ("SVC.predict",)
    part: str = ""  # the path inside the result: "scale/mean_"

    def __str__(self) -> str:
        return self.name

    @property
    def is_output(self) -> bool:
        """Whether the user's code put it out, as opposed to getting it from a library."""
        return self.channel != "call"

    @property
    def is_inner(self) -> bool:
        """Whether the user's code never saw it. The predictions behind a score count as seen."""
        if len(self.inner_calls) == 1 and ".score@" in self.origin:
            return False
        return bool(self.inner_calls)

    @property
    def maker(self) -> str:
        """What made it: "SVC.predict", "f1_score" or "print"."""
        call = self.inner_calls[-1] if self.inner_calls else self.origin
        return re.split("[@#]", call)[0]

    @property
    def last_part(self) -> str:
        return self.part.rpartition("/")[2]

    @property
    def is_joined(self) -> bool:
        """Whether it gathers what a statement gave past a bound."""
        return names.LATER in self.name

    @property
    def is_gathered(self) -> bool:
        """Whether it grows over a whole run, and so is cut short wherever the run is."""
        is_text = self.name.startswith((names.TEXT, *names.STREAMS))
        return self.is_joined or is_text or self.channel in ("file", "figure", "variable")

    def moved_to(self, origin: str) -> str:
        """Return the name that the value would have if it came from `origin`."""
        return origin + self.name[len(self.origin) :]


def key_of(name: str, about: About | None = None) -> Key:
    """Without `about`, the name is read as that of a call or of a call's result."""
    if about is None:
        return _parse(name, "call", None)
    if about.role == "recorded":
        return _parse(name, "recorded", None)
    if name.startswith(names.WRITTEN):
        return _parse(name, "file", about.file)
    if name.startswith(names.FIGURE):
        return _parse(name, "figure", None)
    if name.startswith(names.VARIABLE):
        return _parse(name, "variable", None)
    if name.startswith(names.CAUGHT):
        return _parse(name, "caught", None)
    return _parse(name, "printed" if about.role == "printed" else "call", None)


@functools.lru_cache(maxsize=1 << 16)
def _parse(name: str, channel: Channel, file: str | None) -> Key:
    if file is not None:
        origin = names.WRITTEN + file
    elif statement := _STATEMENT.match(name):
        origin = statement[0]
    else:
        origin = name.partition("/")[0]
    path, _, part = name[len(origin) :].partition("/")
    inner_calls = tuple(path.split(">")[1:]) if channel == "call" else ()
    return Key(name, channel, origin, inner_calls, part)
