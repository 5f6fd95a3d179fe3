"""Listing what a scratch view of a folder holds."""

import fnmatch
import os
import posixpath
import re
import stat
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_LEFT_OUT = frozenset(
    {
        *(".git", ".hg", ".svn", ".dvc", ".tox", ".nox", ".pixi", "node_modules", "__pycache__"),
        *(".cache", ".ipynb_checkpoints", ".mypy_cache", ".pytest_cache", ".ruff_cache"),
    }
)
# A folder that holds one of these is an environment or a cache. func_code.py marks joblib.Memory,
# which would otherwise hand every release the results that one release computed.
_TELLTALES = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "func_code.py"})


class Limit(NamedTuple):
    entries: int
    size: int


class OriginalFile(NamedTuple):
    """One of the user's files. Two are equal only if the file was left alone in between."""

    path: str
    size: int
    modified: int
    changed: int
    mode: int

    @classmethod
    def of(cls, path: str, status: os.stat_result) -> "OriginalFile":
        return cls(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_mode)


@dataclass
class Tree:
    """Names are relative to the root, with `/`. A folder is listed before what it holds."""

    folders: list[str] = field(default_factory=list)
    files: dict[str, OriginalFile] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    """Relative targets, which all lie within the tree."""
    size: int = 0

    def __len__(self) -> int:
        return len(self.folders) + len(self.files) + len(self.links)

    def update(self, other: "Tree") -> None:
        self.folders += other.folders
        self.files |= other.files
        self.links |= other.links
        self.size += other.size

    def heaviest(self, limit: Limit) -> str:
        """The top-level entry that uses most of `limit`."""
        shares: Counter[str] = Counter()
        for name in (*self.folders, *self.files):
            size = self.files[name].size if name in self.files else 0
            shares[name.partition("/")[0]] += limit.size + size * limit.entries
        return shares.most_common(1)[0][0]


class ProjectTooLargeError(Exception):
    def __init__(self, partial: Tree) -> None:
        self.partial = partial


class Lister:
    """Lists parts of `root`, leaving out `scratch` and what the `exclude` globs match."""

    def __init__(self, root: Path, scratch: Path, exclude: Sequence[str]) -> None:
        self.root = root
        self._scratch = str(scratch)
        self._excluded = re.compile("|".join(map(_glob_pattern, exclude)) or "(?!)")

    def list(self, names: Iterable[str], limit: Limit) -> Tree:
        """The named top-level entries, whole. Stops as soon as they pass the limit."""
        tree = Tree()
        # Real path -> name, so that no folder is listed twice, whatever links lead to it.
        listed = {str(self.root): "."}
        pending = [(name, os.path.join(self.root, name)) for name in names]
        links: deque[tuple[str, str]] = deque()
        while pending or links:
            if not pending:
                name, path = links.popleft()
                target = os.path.realpath(path)
                if target in listed:
                    start = f"/{posixpath.dirname(name)}"
                    tree.links[name] = posixpath.relpath(f"/{listed[target]}", start)
                # Any other link is replaced by a copy: writing through it would reach the original.
                elif not self.root.is_relative_to(target) and os.path.exists(target):
                    pending.append((name, target))
                continue
            name, path = pending.pop()
            if self._is_left_out(name, path):
                continue
            try:
                status = os.lstat(path)
                if stat.S_ISLNK(status.st_mode) or (path in listed and name != listed[path]):
                    links.append((name, path))
                elif stat.S_ISREG(status.st_mode):
                    tree.files[name] = OriginalFile.of(path, status)
                    tree.size += status.st_size
                    listed[path] = name
                elif stat.S_ISDIR(status.st_mode) and _TELLTALES.isdisjoint(
                    children := os.listdir(path)
                ):
                    tree.folders.append(name)
                    listed[path] = name
                    pending += [(f"{name}/{child}", path + os.sep + child) for child in children]
            except OSError:
                continue  # Unreadable, or gone already.
            if len(tree) > limit.entries or tree.size > limit.size:
                raise ProjectTooLargeError(tree)
        tree.folders.sort()
        return tree

    def _is_left_out(self, name: str, path: str) -> bool:
        return (
            name.rpartition("/")[2] in _LEFT_OUT
            or path == self._scratch
            or self._excluded.match(name) is not None
        )


def _glob_pattern(glob: str) -> str:
    """As in .gitignore, a glob with a slash starts at the root, and one without at any depth."""
    glob = glob.replace("\\", "/").rstrip("/")
    anywhere = glob.startswith("**/") or "/" not in glob
    glob = glob.removeprefix("**/").removeprefix("./").removeprefix("/")
    return ("(?s:.*/)?" if anywhere else "") + fnmatch.translate(glob)
