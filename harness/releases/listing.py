"""Lists of releases on disk: the one that ships, and the index's last answer."""

import contextlib
import json
import time
from collections.abc import Iterable
from pathlib import Path

from harness.cache import write_whole
from harness.releases.release import Release

FORMAT = 1
SHIPPED = Path(__file__).with_name("releases.json")


def read_listing(path: Path) -> list[Release]:
    document = json.loads(path.read_bytes())
    if document["format"] != FORMAT:
        raise ValueError(f"{path} is not in format {FORMAT}")
    return sorted(
        Release(version, day, {platform: minors.split() for platform, minors in pythons.items()})
        for version, (day, pythons) in document["releases"].items()
    )


def write_listing(path: Path, releases: Iterable[Release]) -> None:
    """One release a line, so that a new release is a small diff."""
    rows = ",\n".join(
        f'"{release}": '
        + json.dumps([release.day, {name: " ".join(of) for name, of in release.pythons.items()}])
        for release in releases
    )
    write_whole(path, f'{{"format": {FORMAT}, "releases": {{\n{rows}\n}}}}\n'.encode())


class Remembered:
    """An index's last answer. Only a shortcut, so a missing or damaged one is no error."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._attempt = path.with_suffix(".asked")

    def read(self) -> list[Release] | None:
        try:
            return read_listing(self._path)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None

    def write(self, releases: list[Release]) -> None:
        with contextlib.suppress(OSError):
            write_listing(self._path, releases)

    def answered_within(self, seconds: float) -> bool:
        return _age(self._path) < seconds and self.read() is not None

    def failed_within(self, seconds: float) -> bool:
        return _age(self._attempt) < seconds

    def note_failure(self) -> None:
        with contextlib.suppress(OSError):
            self._attempt.parent.mkdir(parents=True, exist_ok=True)
            self._attempt.touch()


def _age(path: Path) -> float:
    try:
        return abs(time.time() - path.stat().st_mtime)
    except OSError:
        return float("inf")
