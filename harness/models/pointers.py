"""Follow a pointer of Git LFS or DVC to the file that it stands for, if that is on this machine."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from harness.errors import UsageError
from harness.project.reading import WRONG_SHAPE, reading
from harness.project.revisions import git

_LFS = re.compile(rb"version https://git-lfs\S+\s+(?:ext-.*\s+)*oid sha256:([0-9a-f]{64})")
_LONGEST_POINTER = 1024
_MD5 = re.compile(r"[0-9a-f]{32}(\.dir)?")


def follow(path: Path) -> Path:
    """Return the stored file that `path` stands for, or else `path` itself."""
    if oid := lfs_hash(path):
        return lfs_object(path.parent, oid) or path
    if not path.exists() and (md5 := dvc_hash(path)):
        if stored := dvc_object(path.resolve().parent, md5):
            return stored
        raise UsageError(f"{path} is kept by DVC, and is not here. Fetch it with `dvc pull`.")
    return path


def digest_of(path: Path, algorithm: str) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(
            file, lambda: hashlib.new(algorithm, usedforsecurity=False)
        ).hexdigest()


def lfs_hash(path: Path) -> str | None:
    """Return the digest in a pointer of Git LFS; None for any other file."""
    if not path.is_file() or path.stat().st_size > _LONGEST_POINTER:
        return None
    found = _LFS.match(path.read_bytes())
    return found[1].decode() if found else None


def lfs_object(folder: Path, oid: str) -> Path | None:
    """`folder` is any folder of the repository."""
    found = git(folder, "rev-parse", "--git-common-dir")
    store = folder / os.fsdecode(found.stdout).strip() / "lfs" / "objects"
    stored = store / oid[:2] / oid[2:4] / oid
    return stored if not found.returncode and stored.is_file() else None


def is_dvc_pointer(name: str) -> bool:
    return name.endswith(".dvc") or PurePosixPath(name).name == "dvc.lock"


def dvc_hash(path: Path) -> str | None:
    """Return the digest that the working tree's pointers give the file, if DVC keeps it."""
    path = path.resolve()
    for top in (folder for folder in path.parents if (folder / ".dvc").is_dir()):
        inside = [each for each in (path, *path.parents) if top in each.parents]
        files = [Path(f"{each}.dvc") for each in inside]
        files += [each.parent / "dvc.lock" for each in inside]
        outputs = dvc_outputs(top, top, (file for file in files if file.is_file()))
        return outputs.get(path.relative_to(top).as_posix())
    return None


def dvc_outputs(root: Path, cached: Path, pointers: Iterable[Path]) -> dict[str, str]:
    """Return the digest of each file that the pointers name, by its path from `root`.

    A folder stands for its files, if the cache above `cached` lists them.
    """
    found = {}
    for pointer in pointers:
        with reading(pointer, "a pointer of DVC", yaml.YAMLError, *WRONG_SHAPE):
            for output in _outputs(yaml.load(pointer.read_bytes(), yaml.BaseLoader) or {}):
                path, md5 = pointer.parent / output["path"], output.get("md5", "")
                name = Path(os.path.relpath(path, root)).as_posix()
                found[name] = md5
                if md5.endswith(".dir") and (listing := dvc_object(cached, md5)):
                    files = json.loads(listing.read_bytes())
                    found |= {f"{name}/{each['relpath']}": each["md5"] for each in files}
    return found


def dvc_object(folder: Path, md5: str) -> Path | None:
    """DVC 3 keeps its files below `files/md5`, and DVC 2 in the cache itself."""
    caches = [each / ".dvc" / "cache" for each in (folder, *folder.parents)]
    places = (c / layout / md5[:2] / md5[2:] for c in caches for layout in ("files/md5", ""))
    return next((place for place in places if _MD5.fullmatch(md5) and place.is_file()), None)


def _outputs(document: Any) -> Iterator[Any]:
    yield from document.get("outs", ())
    for stage in document.get("stages", {}).values():
        yield from stage.get("outs", ())
