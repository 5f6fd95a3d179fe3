"""What reading a script or a notebook gives."""

from pathlib import Path

import msgspec


class Cell(msgspec.Struct, frozen=True):
    """A notebook's code cell, or a whole script."""

    number: int | None
    """Counted from 1 over all of a notebook's cells. None for a script."""
    code: str
    """Plain Python, line for line with the original."""
    skipped: list[str] = msgspec.field(default_factory=list)
    """Notes on the magics and shell lines that were left out."""
    installs: list[str] = msgspec.field(default_factory=list)
    """The packages that its `pip install` lines name."""
    runs: list[Path] = msgspec.field(default_factory=list)
    """The files that it gives to `%run` or `!python`."""
    writes: dict[str, str] = msgspec.field(default_factory=dict)
    """What `%%writefile` writes, by file name."""
    unrun: list[str] = msgspec.field(default_factory=list)
    """Those of the `skipped` notes whose line could have done work that the results rest on."""
    may_raise: bool = False
    """It is tagged raises-exception."""


class Source(msgspec.Struct, frozen=True):
    path: Path
    cells: list[Cell]
    is_notebook: bool = False
    title: str = ""
