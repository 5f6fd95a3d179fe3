"""Moving a project's pins to the versions that were tested. Nothing here writes a file."""

import codecs
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, permutations
from operator import attrgetter
from pathlib import Path

from packaging.markers import InvalidMarker, Marker
from packaging.version import Version

from harness.errors import UsageError
from harness.project.pins.formats import identify, read_listing
from harness.project.pins.listing import exact_version
from harness.project.pins.locating import dependency_files
from harness.project.pins.moving import bounds, tables, texts
from harness.project.pins.moving.renewing import Renewal, is_generated, renewal
from harness.project.pins.moving.spots import (
    KEPT_OLD,
    PYTHON,
    Found,
    Include,
    Spot,
    in_requirements,
)
from harness.project.reading import WRONG_SHAPE, reading
from harness.project.sources import encode_text, read_text

__all__ = ["MovedPins", "PinMove", "moved_pins"]

_FINDERS: dict[str, Callable[[str], Found]] = {
    "requirements": in_requirements,
    "pyproject": tables.in_pyproject,
    "pixi.toml": tables.in_pixi_manifest,
    "Pipfile": tables.in_pipfile,
    "header": tables.in_header,
    "setup.py": texts.in_setup_py,
    "setup.cfg": texts.in_setup_cfg,
    "environment.yml": texts.in_environment,
    ".python-version": texts.in_python_version,
}
# The readers have no use for these where a generated file stands beside them.
_MORE_FILES = ("requirements*.in", "requirements/*.in", "*-requirements.txt", ".python-version")
# These hold one resolution for every Python that the project allows.
_UNIVERSAL_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock")
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_SYSTEMS = (("linux", "Linux", "posix"), ("darwin", "Darwin", "posix"), ("win32", "Windows", "nt"))


@dataclass(frozen=True)
class PinMove:
    """`old` and `new` are specifiers as the file spells them. The package may be "python"."""

    file: Path
    package: str
    old: str
    new: str


@dataclass(frozen=True)
class MovedPins:
    """Paths are absolute and inside the project."""

    files: dict[Path, bytes] = field(default_factory=dict)
    """The whole new content of each file that changes."""
    moves: list[PinMove] = field(default_factory=list)
    lock_command: str | None = None
    """What renews the locks and generated files, when run in the project's folder."""
    lock_is_exact: bool = True
    """Otherwise the tool cannot be told versions, and takes the newest that the bounds allow."""
    unread: list[Path] = field(default_factory=list)
    """Dependency files that could not be read, and so stay as they are."""
    alternatives: list[tuple[Path, str]] = field(default_factory=list)
    """Each file and package with pins that rule each other out. They stay as they are."""


@dataclass(frozen=True)
class _Target:
    versions: dict[str, Version]
    python: Version
    oldest_python: Version | None


def moved_pins(
    root: Path,
    versions: Mapping[str, str],
    python: str,
    *,
    scripts: Sequence[Path] | None = None,
    chosen: Path | None = None,
    oldest_python: str | None = None,
) -> MovedPins:
    """Return the edits after which the project's files allow `versions` on `python`.

    `scripts` are those that were tested, whose headers move; by default, all at the project's
    top. `chosen` is the file that `--from` named. `oldest_python` is the oldest that `versions`
    run on: uv, Poetry and PDM refuse to lock them for a project that allows an older one.
    """
    root = root.resolve()
    pending = [
        *([chosen] if chosen and chosen.is_file() else []),
        *dependency_files(root, sorted(root.glob("*.py")) if scripts is None else scripts),
        *(path for pattern in _MORE_FILES for path in sorted(root.glob(pattern))),
    ]
    is_locked = any(path.name in _UNIVERSAL_LOCKS for path in pending)
    floor = Version(oldest_python) if oldest_python and is_locked else None
    target = _Target({name: Version(v) for name, v in versions.items()}, Version(python), floor)
    files, moves, unread, generated, seen = {}, [], [], [], set()
    alternatives: list[tuple[Path, str]] = []
    while pending:
        file = Path(os.path.realpath(pending.pop(0)))
        if file in seen or not file.is_file() or KEPT_OLD.search(file.name):
            continue
        seen.add(file)
        try:
            kind = file.name if file.name == ".python-version" else identify(file)[0]
            with reading(file, "a list of dependencies", SyntaxError, *WRONG_SHAPE):
                text, encode = _open(file)
                if is_generated(kind, text):
                    generated.append((file, kind, text, _stale(file, versions)))
                elif file.is_relative_to(root):
                    found = list(dict.fromkeys(_FINDERS[kind](text)))
                    pending += [file.parent / f.name for f in found if isinstance(f, Include)]
                    spots = [f for f in found if isinstance(f, Spot) and _applies(f, target.python)]
                    staying = _alternatives(text, spots)
                    edits = list(_edits(text, [s for s in spots if s not in staying], target))
                    left = {spot.package for spot, *_ in _edits(text, staying, target)}
                    alternatives += [(file, package) for package in sorted(left)]
                    if edits:
                        files[file] = encode(_applied(text, edits))
                        moves += [PinMove(file, s.package, old, new) for s, old, new in edits]
        except UsageError:
            unread.append(file)
    # A lock records the manifest that it was made from, so a moved bound outdates it too.
    renewals: list[Renewal] = [
        renewal(root, file, kind, text, stale, ".".join(python.split(".")[:2]))
        for file, kind, text, stale in generated
        if stale or (moves and kind.endswith("lock"))
    ]
    renewals.sort(key=lambda item: item.is_export)
    command = " && ".join(dict.fromkeys(item.line for item in renewals)) or None
    is_exact = all(item.is_exact for item in renewals)
    return MovedPins(files, moves, command, is_exact, unread, alternatives)


def _open(file: Path) -> tuple[str, Callable[[str], bytes]]:
    """Return the file's text, and what turns such a text back into the same bytes."""
    if file.suffix == ".py":
        return read_text(file), lambda text: encode_text(file, text)
    data = file.read_bytes()
    mark, encoding = next(((m, e) for m, e in _MARKS.items() if data.startswith(m)), (b"", "utf-8"))
    text = data[len(mark) :].decode(encoding, "surrogateescape")
    return text, lambda text: mark + text.encode(encoding, "surrogateescape")


def _alternatives(text: str, spots: list[Spot]) -> list[Spot]:
    """Return the pins that cannot be installed together, as in a matrix of versions to test.

    Moving them all to one version would leave nothing of that matrix. Pins for different systems
    are no such case.
    """
    plain = [spot for spot in spots if not spot.marker or "extra" in spot.marker]
    by_package = groupby(sorted(plain, key=attrgetter("package")), attrgetter("package"))
    pairs = (pair for _, own in by_package for pair in permutations(own, 2))
    return [
        *dict.fromkeys(
            a
            for a, b in pairs
            if bounds.exclude_each_other(text[a.start : a.end], text[b.start : b.end], a.dialect)
        )
    ]


def _edits(text: str, spots: list[Spot], target: _Target) -> Iterator[tuple[Spot, str, str]]:
    for spot in sorted(spots, key=lambda spot: spot.start):
        old = new = text[spot.start : spot.end]
        if spot.package == PYTHON:
            new = bounds.moved_python(old, target.python, spot.dialect)
            if target.oldest_python and spot.dialect != "conda":
                new = bounds.with_floor(new, target.oldest_python)
        elif spot.package in target.versions:
            new = bounds.moved(old, target.versions[spot.package], spot.dialect)
        if new != old:
            yield spot, old, new


def _applied(text: str, edits: list[tuple[Spot, str, str]]) -> str:
    pieces, done = [], 0
    for spot, _, new in edits:
        pieces += [text[done : spot.start], new]
        done = spot.end + spot.build
    return "".join([*pieces, text[done:]])


def _applies(spot: Spot, python: Version) -> bool:
    """A pin for another Python stays. One for another system moves, or it would fit no more."""
    if spot.pythons and not bounds.allows_python(spot.pythons, python, spot.dialect):
        return False
    if not spot.marker or "extra" in spot.marker:
        return True
    try:
        marker = Marker(spot.marker)
    except InvalidMarker:
        return False
    pythons = {
        "python_version": f"{python.major}.{python.minor}",
        "python_full_version": str(python),
    }
    return any(
        marker.evaluate(
            {"sys_platform": platform, "platform_system": system, "os_name": name}
            | {"platform_machine": machine, **pythons}
        )
        for platform, system, name in _SYSTEMS
        for machine in ("x86_64", "AMD64", "arm64", "aarch64")
    )


def _stale(file: Path, versions: Mapping[str, str]) -> dict[str, str]:
    """Return the tested version of each package that the lock holds only at other versions."""
    locked: dict[str, set[str]] = {}
    for requirement in read_listing(file).requirements:
        if requirement.name in versions and (version := exact_version(requirement.specifier)):
            locked.setdefault(requirement.name, set()).add(version.partition("+")[0])
    return {
        name: versions[name]
        for name in sorted(locked)
        if versions[name].partition("+")[0] not in locked[name]
    }
