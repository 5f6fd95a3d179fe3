"""The stored form of a document: one JSON file, laid out so that git diffs are readable."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict
from packaging.version import InvalidVersion, Version

from harness.errors import UsageError
from harness.records import FORMAT, Document, Run
from harness.report import packing
from harness.verdict.stored import add_verdict

NAME = "matrix.json"
LARGEST_FILE = 2 * 2**30
LARGEST_UNPACKED = 2_000_000
PACKED_FORMAT = 2

# These hold one entry a line; what lies below them stays on its entry's line.
_SPREAD = {"scenarios", "runs", "values", "changes", "differences", "causes", "saved_models"}
_SCENARIOS = 64 * b"\0"  # stands in for them: no JSON has it, and it is laid out as a long value
_ALWAYS = ("python", "packages", "values")
_REMEDY = "Restore the file, or run the command that made it again."
_plain = msgspec.json.encode


class _Header(msgspec.Struct):
    format: int


def encode(document: Document) -> bytes:
    """Return the document whole, in format 1."""
    return b"".join(encode_in_pieces(document))


def encode_in_pieces(document: Document) -> Iterator[bytes]:
    """Yield format 1 scenario by scenario, so that a large file is never in memory whole."""
    # The atlas has thousands of runs, most with nothing to say but their status.
    terse = document.command == "atlas"
    stand_in = [msgspec.Raw(_SCENARIOS)] if document.scenarios else []
    frame = _record(asdict(document) | {"scenarios": stand_in}, terse) + b"\n"
    head, _, tail = frame.partition(_SCENARIOS)
    yield head
    for number, scenario in enumerate(document.scenarios):
        yield (b",\n" if number else b"") + _record(scenario, terse)
    yield tail


def encode_small(document: Document) -> bytes:
    """Return the document in format 2 if it is large and that halves it, or else in format 1."""
    whole = encode(document)
    if len(whole) <= LARGEST_UNPACKED:
        return whole
    scenarios = [packing.pack(scenario) for scenario in document.scenarios]
    for scenario in scenarios:
        scenario["runs"] = [_filled(run) for run in scenario["runs"]]
    fields = asdict(document) | {"format": PACKED_FORMAT, "scenarios": scenarios}
    packed = _record(fields, terse=False) + b"\n"
    return packed if 2 * len(packed) < len(whole) else whole


def _filled(run: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in run.items() if value or name in _ALWAYS}


def _record(record: Any, terse: bool) -> bytes:
    fields = asdict(record) if isinstance(record, msgspec.Struct) else record
    if _SPREAD.isdisjoint(fields):
        return _plain(record)
    if terse and isinstance(record, Run):
        fields = _filled(fields)
    parts: list[bytes] = []
    previous_is_long = False
    for name, value in fields.items():
        text = _spread(value, terse) if name in _SPREAD and value else _plain(value)
        is_long = len(text) > 60
        gap = b"" if not parts else b",\n " if is_long or previous_is_long else b", "
        parts.append(b'%s"%s": %s' % (gap, name.encode(), text))
        previous_is_long = is_long
    return b"{%s}" % b"".join(parts)


def _spread(entries: dict[str, Any] | list[Any], terse: bool) -> bytes:
    if isinstance(entries, list):
        lines = (
            _record(entry, terse) if isinstance(entry, msgspec.Struct | dict) else _plain(entry)
            for entry in entries
        )
        return b"[\n%s]" % b",\n".join(lines)
    return b"{\n  %s}" % b",\n  ".join(_plain(k) + b": " + _plain(v) for k, v in entries.items())


def read_document(path: Path) -> Document:
    """Read a results file, or the one in a results folder.

    Raises:
        UsageError: It is missing, damaged or of another format.
    """
    try:
        if path.is_dir():
            path /= NAME
        if path.stat().st_size > LARGEST_FILE:
            raise UsageError(f"{path} is over 2 GB, the limit for results. Run fewer scenarios.")
        data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise UsageError(
            f"Cannot read {path}: {error.strerror}. "
            f"Name a {NAME} that `harness run` wrote, or its folder."
        ) from error
    try:
        found = msgspec.json.decode(data, type=_Header).format
        if found not in (FORMAT, PACKED_FORMAT):
            raise UsageError(
                f"{path} has format {found}, and this sklearn-harness reads formats {FORMAT} and "
                f"{PACKED_FORMAT}. Upgrade it, or run the command that made the file again."
            )
        document = msgspec.json.decode(data, type=Document) if found == FORMAT else _unpacked(data)
        for release in _releases(document):
            Version(release)
    except (msgspec.ValidationError, InvalidVersion, packing.BadRepeatError) as error:
        raise UsageError(f"{path} does not hold valid results: {error}. {_REMEDY}") from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UsageError(
            f"{path} is cut short, or is not JSON in UTF-8: {error}. {_REMEDY}"
        ) from error
    if document.verdict is None:
        add_verdict(document)
    return document


def _unpacked(data: bytes) -> Document:
    fields = msgspec.json.decode(data)
    packing.unpack(fields)
    return msgspec.convert(fields | {"format": FORMAT}, Document)


def _releases(document: Document) -> set[str]:
    named = set(document.releases)
    for scenario in document.scenarios:
        named.update(scenario.inferred, (run.release for run in scenario.runs))
        named.update(side for each in scenario.changes for side in (each.old, each.new))
        named.update(s for cell in scenario.saved_models for s in (cell.saved_on, cell.loaded_on))
    return named
