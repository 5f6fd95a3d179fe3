"""What the cache holds, and clearing it out."""

import json
import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.cache import cache_root
from harness.environments.venvs import RECEIPT
from harness.environments.workspace import disk_errors, gate, remove, sweep
from harness.errors import WorkError

_PRUNED_BY_AGE = ("wheels", "index", "changelogs", "libraries", "templates", "words")
# Only these folders are ever measured or removed: HARNESS_CACHE_DIR may hold other things too.
_PARTS = {
    "interpreters": ("interpreters",),
    "packages": ("packages",),
    "environments": ("environments",),
    "results": ("results",),
    "other": (*_PRUNED_BY_AGE, "resolutions", "pool", "scratch"),
}
# And in them, only entries named by a digest, by a target, or as a release's changelog.
_OWN_NAME = re.compile(r"[0-9a-f]{12}|3\.\d+-(linux|osx|win)-|^\d\.\d[\w.]*\.rst$")


@dataclass(frozen=True)
class DiskUsage:
    name: str
    entries: int
    size: int  # bytes on disk, where a shared file counts once


def cache_usage() -> list[DiskUsage]:
    root = cache_root()
    seen: set[int] = set()
    return [
        DiskUsage(
            name,
            entries=len(_children(root / folders[0])),
            size=sum(_size(root / folder, seen) for folder in folders),
        )
        for name, folders in _PARTS.items()
    ]


def prune(unused_days: float | None) -> int:
    """Remove what has not been used for so many days, or with None everything.

    Returns the bytes freed. While a run uses the cache, nothing is removed: that is a WorkError.
    """
    root = cache_root()
    if not root.is_dir():
        return 0
    limit = float("inf") if unused_days is None else time.time() - unused_days * 86_400
    with disk_errors(root), gate(root):
        before = sum(part.size for part in cache_usage())
        if sweep(root):
            raise WorkError("A run is using the cache, so nothing was removed. Prune when it ends.")
        bin_ = root / "scratch" / os.urandom(6).hex()
        bin_.mkdir(parents=True, exist_ok=True)
        for number, entry in enumerate(list(_unused(root, limit))):
            entry.rename(bin_ / str(number))  # whole, in case the prune itself is killed
        remove(bin_)
        for file in _children(root / "pool"):
            if file.stat().st_nlink == 1:
                file.unlink()
        for lock in _children(root / "locks"):
            lock.unlink()
        return max(before - sum(part.size for part in cache_usage()), 0)


def _unused(root: Path, limit: float) -> Iterator[Path]:
    needed: set[str] = set()
    for folder in _children(root / "environments"):
        entries = _receipt_entries(folder)
        if entries and folder.stat().st_mtime > limit:
            needed.update(entries)
        else:
            yield folder
    for part in ("interpreters", "packages"):
        yield from (e for e in _children(root / part) if f"{part}/{e.name}" not in needed)
    for part in ("results", "results/arrays", *_PRUNED_BY_AGE):
        yield from (entry for entry in _children(root / part) if entry.lstat().st_mtime <= limit)
    # These are tiny, and an environment that stays is only found again through them.
    if not needed:
        yield from _children(root / "resolutions")


def _receipt_entries(folder: Path) -> list[str]:
    try:
        return [str(entry) for entry in json.loads((folder / RECEIPT).read_bytes())["entries"]]
    except (OSError, ValueError, LookupError, TypeError):
        return []


def _children(folder: Path) -> list[Path]:
    return [entry for entry in folder.glob("*") if _OWN_NAME.search(entry.name)]


def _size(top: Path, seen: set[int]) -> int:
    total = 0
    for folder, folders, files in os.walk(top):
        for name in (*folders, *files):
            try:
                status = os.lstat(os.path.join(folder, name))
            except OSError:  # a run removed it meanwhile
                continue
            if status.st_ino not in seen:
                seen.add(status.st_ino)
                total += getattr(status, "st_blocks", 0) * 512 or status.st_size
    return total
