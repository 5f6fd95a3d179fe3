"""One frozen copy of the project, from which every view is made.

Views never link to the user's own files, so nothing that happens in one, and no way of dying, can
harm them. Every release also reads the same bytes, even if the user edits a file meanwhile.
"""

import os
import shutil
import stat
import sys
from itertools import count
from pathlib import Path
from typing import NamedTuple

from harness.errors import WorkError
from harness.project.views.tree import Limit, OriginalFile, Tree

# Each view has its own copy of this much. The rest is hard-linked, and watched for writes.
PRIVATE = Limit(entries=500, size=16 * 2**20)
_FICLONE = 0x40049409

Signature = tuple[int, int, int, int]


def signature(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode


class Stored(NamedTuple):
    path: str
    original: OriginalFile
    signature: Signature
    shared: bool


class Snapshot:
    """Not thread-safe."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.tree = Tree()
        self.files: dict[str, Stored] = {}
        self._folder = folder
        self._serials = count(1)
        self._written: set[str] = set()

    def update(self, tree: Tree) -> bool:
        """Take in a new listing, and say whether it differs from the last."""
        if tree == self.tree:
            return False
        for name, stored in list(self.files.items()):
            if tree.files.get(name) != stored.original:
                os.unlink(self.files.pop(name).path)
        private = _private_names(tree) | self._written
        for name, original in tree.files.items():
            if name not in self.files:
                self._store(name, original, shared=name not in private)
        self.tree = tree
        return True

    def was_written(self, name: str) -> bool:
        """Check a shared file. One that was written to is private from then on."""
        stored = self.files.get(name)
        if not stored or not stored.shared or signature(os.stat(stored.path)) == stored.signature:
            return False
        os.unlink(self.files.pop(name).path)
        self._written.add(name)
        return True

    def repair(self) -> None:
        """Copy again the files that runs wrote to."""
        for name in self._written - self.files.keys():
            if (original := self.tree.files.get(name)) is None:
                continue
            path = original.path
            if not os.path.exists(path) or OriginalFile.of(path, os.stat(path)) != original:
                raise WorkError(f"{path} changed while the releases were running. Run again.")
            self._store(name, original, shared=False)

    def _store(self, name: str, original: OriginalFile, shared: bool) -> None:
        serial = next(self._serials)
        path = os.path.join(self._folder, str(serial))
        try:
            # A time just before the original's, and unique: then any write changes it, even one
            # within the same clock tick, or one that copies another file's time along.
            copy_file(original.path, path, original.mode, original.modified - serial)
        except (PermissionError, FileNotFoundError) as error:
            if error.filename != original.path:
                raise
        else:
            self.files[name] = Stored(path, original, signature(os.stat(path)), shared)


def copy_file(source: str, target: str, mode: int, modified: int) -> None:
    if not _clone(source, target):
        shutil.copyfile(source, target)
    os.chmod(target, stat.S_IMODE(mode) & 0o777 | 0o600)
    os.utime(target, ns=(modified, modified))


def _clone(source: str, target: str) -> bool:
    """Share a large file's blocks, on a file system that can (Btrfs, XFS)."""
    if sys.platform != "linux" or os.path.getsize(source) < 2**20:
        return False
    import fcntl

    with open(source, "rb") as reader, open(target, "wb") as writer:
        try:
            fcntl.ioctl(writer, _FICLONE, reader.fileno())
        except OSError:
            return False
    return True


def _private_names(tree: Tree) -> set[str]:
    """Small files near the root: the outputs of an earlier run are most often among them."""
    names: set[str] = set()
    room = PRIVATE.size
    for name in sorted(tree.files, key=lambda name: (name.count("/"), tree.files[name].size)):
        if tree.files[name].size <= room and len(names) < PRIVATE.entries:
            names.add(name)
            room -= tree.files[name].size
    return names
