"""How much of the root goes into a view: all of a project, but not all of the downloads."""

import fnmatch
import os
import re
from collections.abc import Sequence
from pathlib import Path

from harness.errors import UsageError
from harness.project.folders import is_marked, is_shared
from harness.project.needs.local import LocalCode
from harness.project.sources import read_source
from harness.project.views.tree import Limit, Lister, ProjectTooLargeError, Tree

LIMIT = Limit(entries=200_000, size=20 * 2**30)
# A folder without a project file that is larger than this is taken for clutter.
TIDY = Limit(entries=20_000, size=2**30)
# What is taken from clutter although the code does not name it: of one entry, and in all.
SMALL = Limit(entries=100, size=4 * 2**20)
SPARE = Limit(entries=500, size=16 * 2**20)

_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\d*[sd]")
# A pattern needs a prefix or an extension: f"{seconds}s" is not a way to name Videos and Pictures.
_TELLING = re.compile(r"^\w\w|\.[A-Za-z]\w*\*?$")


def select(lister: Lister, scripts: Sequence[Path], arguments: Sequence[str]) -> Tree:
    """The tree to show: everything, unless the root is cluttered."""
    root = lister.root
    try:
        names = sorted(os.listdir(root))
    except OSError as error:
        raise UsageError(f"Cannot list {root}: {error.strerror}. Check its permissions.") from error
    if not is_shared(root):
        if is_marked(root) or not scripts:
            return _within_limit(lister, names)
        try:
            return lister.list(names, TIDY)
        except ProjectTooLargeError:
            pass

    named = _named(root, names, scripts, arguments)
    tree, spare = _within_limit(lister, sorted(named)), Tree()
    looked_at = 0
    for name in sorted(set(names) - named, key=lambda name: _promise(root / name)):
        is_full = len(spare) >= SPARE.entries or spare.size >= SPARE.size
        if is_full or looked_at > 4 * SPARE.entries or name.startswith("."):
            continue
        try:
            spare.update(lister.list([name], SMALL))
        except ProjectTooLargeError as error:
            looked_at += len(error.partial)
    tree.update(spare)
    return tree


def _within_limit(lister: Lister, names: list[str]) -> Tree:
    try:
        return lister.list(names, LIMIT)
    except ProjectTooLargeError as error:
        raise UsageError(
            f"{lister.root} is too large to copy for a run: the limits are {LIMIT.entries:,} files "
            f"and {LIMIT.size >> 30} GB. Leave out what the script does not read, with "
            f'`exclude = ["/{error.partial.heaviest(LIMIT)}"]` under [tool.harness] in '
            "pyproject.toml, or move the script to a folder of its own."
        ) from None


def _named(
    root: Path, names: list[str], scripts: Sequence[Path], arguments: Sequence[str]
) -> set[str]:
    """The top-level entries that hold the code, or that a string in it or an argument names."""
    files, strings = set(), {argument.rpartition("=")[2] for argument in arguments}
    for script in scripts:
        code = LocalCode(read_source(script), root)
        files |= {script.parent.resolve() / script.name, *code.files}
        strings |= code.external.strings
    named = {file.relative_to(root).parts[0] for file in files if file.is_relative_to(root)}
    by_folded_name: dict[str, list[str]] = {}  # macOS and Windows open Data/ as data/
    for name in names:
        by_folded_name.setdefault(name.casefold(), []).append(name)
    for text in strings:
        parts = [part for part in re.split(r"[/\\]", _PLACEHOLDER.sub("*", text)) if part]
        # The first real name: `{folder}/data/x.csv` and `../data` both mean `data`.
        first = next((part for part in parts if re.search(r"\w", part)), "")
        if "*" in first and _TELLING.search(first):
            named.update(fnmatch.filter(names, first))
        else:
            named.update(by_folded_name.get(first.casefold(), ()))
    return named


def _promise(path: Path) -> tuple[bool, float, str]:
    """Files before folders, and the newest first: those are what a script is likely to read."""
    try:
        return path.is_dir(), -path.stat().st_mtime, path.name
    except OSError:
        return True, 0, path.name
