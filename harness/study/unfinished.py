"""The edits of a search that has not ended, from which the next one goes on."""

import contextlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import msgspec

from harness.cache import cache_root, digest, write_whole
from harness.explain.editing.program import text_of
from harness.explain.moves import Claim, Edit
from harness.records import Cause
from harness.running import Scenario


class Unfinished(msgspec.Struct):
    key: str  # of the code and the two sides that the edits were proved on
    texts: dict[str, str]
    original_lines: dict[str, list[int]]
    excused: list[str]
    causes: dict[str, list[Cause]]  # those that the edits undo, by the name of the scenario

    @property
    def edit(self) -> Edit:
        def restored(scenario: Scenario) -> Scenario:
            return replace(scenario, edits=self.texts, original_lines=self.original_lines)

        return Edit("the stored edits", [restored], Claim(""), excused=self.excused)


def key_of(scenario: Scenario, files: Iterable[str], sides: object) -> str:
    return digest([sides, [(path, text_of(scenario, path)) for path in sorted(files)]])


def file_for(root: Path, suffix: str = ".json") -> Path:
    """It is in the cache, as the results may be published and code may hold secrets."""
    return cache_root() / "results" / f"{digest(root)}{suffix}"


def store(root: Path, found: Unfinished) -> None:
    stamped = [found, _stamp(root, found)]
    with contextlib.suppress(OSError):  # edits that are not kept are only found again
        write_whole(file_for(root), msgspec.json.encode(stamped))


def load(root: Path, key: str) -> Unfinished | None:
    """Return None unless the code, the two sides and each edited file are as they were."""
    with contextlib.suppress(OSError, msgspec.DecodeError):
        stored = file_for(root).read_bytes()
        found, stamp = msgspec.json.decode(stored, type=tuple[Unfinished, str])
        return found if (found.key, stamp) == (key, _stamp(root, found)) else None
    return None


def _stamp(root: Path, found: Unfinished) -> str:
    """An edit may also be in a configuration file, or add a file."""
    files = (root / path for path in found.texts)
    return digest([file.read_bytes() if file.exists() else None for file in files])
