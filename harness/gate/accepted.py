"""The accepted file: the release that checks start from, and the changes that were let pass."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from packaging.version import Version

from harness.errors import UsageError
from harness.project.reading import read_toml, reading
from harness.records import Acceptance
from harness.report.folder import replace_file

if TYPE_CHECKING:
    from tomlkit.items import Table

NAME = "harness-accepted.toml"
FORMAT = 2
_READABLE = (1, FORMAT)  # an entry of format 1 is one without `values`: see `format_1`

_EMPTY = f"""\
# Read by `harness check` and written by `harness accept`. Commit it.
# `release` is what checks start from, unless the project pins scikit-learn.
# Delete an [[accepted]] entry to be alerted to that change again.
format = {FORMAT}
"""


class Accepted(msgspec.Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    release: str | None = None
    accepted: list[Acceptance] = []


def read_accepted(path: Path) -> Accepted:
    """A file that does not exist accepts nothing."""
    if not path.exists():
        return Accepted()
    table = read_toml(path)
    if "format" not in table:
        raise UsageError(
            f"{path} has no `format`, so `harness accept` did not write it. "
            "Restore it, or name another file with --accepted."
        )
    if table["format"] not in _READABLE:
        raise UsageError(
            f"{path} has format {table['format']!r}, and this sklearn-harness reads up to format "
            f"{FORMAT}. Upgrade sklearn-harness, or delete the file and accept again."
        )
    with reading(path, "a list of accepted changes", msgspec.ValidationError):
        found = msgspec.convert(table, Accepted)
        Version(found.release or "0")
        for entry in found.accepted:
            if Version(entry.old) > Version(entry.new):
                raise ValueError(f"{entry.script} goes backwards, from {entry.old} to {entry.new}")
    return found


def add_accepted(path: Path, release: str | None, entries: Sequence[Acceptance] = ()) -> None:
    """Add the entries. Comments stay, and so does a `release`: moving it would hide changes."""
    import tomlkit
    from tomlkit.items import AoT

    known = read_accepted(path)
    text = path.read_text(encoding="utf-8-sig") if path.exists() else _EMPTY
    document = tomlkit.parse(text.removesuffix("\n") + "\n")
    if entries:
        document["format"] = FORMAT
    if known.release is None and release is not None:
        document["release"] = release
    if entries and not isinstance(document.get("accepted"), AoT):  # absent, or written inline
        document.pop("accepted", None)
        document.add(tomlkit.nl())
        document["accepted"] = AoT([_table(entry) for entry in known.accepted])
    for entry in entries:
        tables = document["accepted"]
        assert isinstance(tables, list)
        same = [i for i, other in enumerate(known.accepted) if _key(other) == _key(entry)]
        if same:
            tables[same[0]] = _table(entry)
        else:
            tables.append(_table(entry))
    text = tomlkit.dumps(document)
    try:
        msgspec.convert(tomllib.loads(text), Accepted)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise UsageError(
            f"{path} is laid out so that no entry can be added ({error}), and was left as it is. "
            "Write its entries as [[accepted]] tables, or delete it and accept again."
        ) from error
    replace_file(path, text.encode())


def _table(entry: Acceptance) -> "Table":
    import tomlkit

    table = tomlkit.table()
    for key, value in msgspec.to_builtins(entry).items():
        if key == "values":
            table[key] = tomlkit.array().multiline(True)
            for each in value:
                fields = tomlkit.inline_table()
                given = {
                    name: found for name, found in each.items() if found or name in ("old", "new")
                }
                fields.update(given | {"value": _storable(each["value"])})
                table[key].append(fields)
        elif isinstance(value, list):
            table[key] = tomlkit.item(list(map(_storable, value))).multiline(True)
        elif isinstance(value, dict):
            table[key] = {_storable(name): size for name, size in value.items()}
        else:
            table[key] = _storable(value) if isinstance(value, str) else value
    return table


def _storable(text: str) -> str:
    """tomlkit writes an escape character in a way that only TOML 1.1 allows."""
    return re.sub("[\x1b\ud800-\udfff]", "?", text)


def _key(entry: Acceptance) -> tuple[object, ...]:
    """Accepting a later warning, or another build of a version, replaces no earlier entry."""
    build = () if entry.published else entry.values or entry.changes
    return entry.script, entry.old, entry.new, bool(entry.changes), build, entry.deprecations
