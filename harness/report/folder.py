"""Puts files into the output folder without harming old results or the user's own files.

New files are written in full to a staging folder. Renaming that folder commits them: they are then
moved into place, by the next command if this one is killed first.
"""

import errno
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from harness.cache import cache_root, digest, is_in_use, rename
from harness.environments.workspace import disk_errors, file_lock
from harness.errors import UsageError, WorkError

Content = bytes | Iterable[bytes]  # of a file: whole, or in pieces

REPORTS = ("matrix.json", "matrix.csv", "report.md", "summary.md", "report.html")
PICTURES = "pictures"
CSV_HEADER = "scenario,release,status,python,name,role,index,value"

_STAGING = ".harness-writing"
_COMMITTED = ".harness-written"
_JSON_OPENING = b'{"format":'


def stamp(name: str) -> str:
    """Return the comment that marks a file as replaceable. A renamed copy is the user's own."""
    return f"<!-- sklearn-harness generates {name}: edits will be lost. -->"


def check_writable(out: Path, json_file: Path | None = None) -> None:
    """Fail now if results could not be written to `out` later.

    Raises:
        UsageError: The folder is read-only, or a file of the user's has a report's name.
        WorkError: The disk is full.
    """
    if json_file is not None:
        refuse_foreign_json(json_file)
    missing = [folder for folder in (out, *out.parents) if not os.path.lexists(folder)]
    with _exclusively(out):
        _refuse_foreign(out, list(REPORTS))
        _replace_each({path: path for name in REPORTS if (path := out / name).exists()}, "")
        with _staging(out) as staging:
            (staging / "trial").write_bytes(b"\n")
        for folder in missing:
            with suppress(OSError):
                folder.rmdir()


def refuse_foreign_json(path: Path) -> None:
    """Raise `UsageError` if `path` is a folder, or a file that holds anything but results."""
    with _explained(path):
        if path.is_dir() or (path.is_file() and not _is_ours(path, ".json")):
            raise UsageError(
                f"{path} holds no results of sklearn-harness, and will not be overwritten. "
                "--json takes the name of the file to write: give it another one."
            )


def own_paths(out: Path) -> list[Path]:
    """Return what a script must not see of `out`: all of it, unless the user has a share in it."""
    paths = [out / name for name in (*REPORTS, PICTURES, "junit.xml", _STAGING, _COMMITTED)]
    with suppress(OSError):
        paths += [p for p in out.glob("*-requirements.txt") if b"sklearn-harness" in p.read_bytes()]
        if _mark_of_user(out).exists() or not set(out.iterdir()) <= set(paths):
            return paths
    return [out]


def publish(out: Path, files: Mapping[str, Content]) -> None:
    """Replace the results in `out` with `files`, which are keyed by relative path."""
    with _exclusively(out):
        _refuse_foreign(out, list(files))
        with _staging(out) as staging:
            for name, content in files.items():
                (staging / name).parent.mkdir(exist_ok=True)
                with (staging / name).open("wb") as file:
                    file.writelines([content] if isinstance(content, bytes) else content)
            rename(staging, out / _COMMITTED)
        try:
            _move_into_place(out)
        except KeyboardInterrupt:
            _move_into_place(out)
            raise
        for picture in (out / PICTURES).glob("*.svg"):
            if f"{PICTURES}/{picture.name}" not in files and _is_ours(picture):
                picture.unlink()


def replace_file(path: Path, content: bytes) -> None:
    """Write a file that the user named, whole or not at all."""
    with _explained(path):
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # a pipe or a device cannot be replaced
            return
        path = path.resolve()
    with _exclusively(path.parent), _staging(path.parent) as staging:
        (staging / path.name).write_bytes(content)
        _replace_each({staging / path.name: path}, "")


@contextmanager
def _exclusively(out: Path) -> Iterator[None]:
    """Keep other writers out, and finish what a killed one left."""
    with _explained(out):
        # The lock lives in the cache, so that the output folder holds results and nothing else.
        mark = _mark_of_user(out)
        with ExitStack() as held:
            with disk_errors(cache_root()):
                held.enter_context(file_lock(mark.with_suffix(".lock")))
            if not out.is_dir():
                mark.unlink(missing_ok=True)
            elif not any(out.iterdir()):
                mark.touch()
            out.mkdir(parents=True, exist_ok=True)
            if (out / _COMMITTED).exists():
                _move_into_place(out)
            yield


def _mark_of_user(out: Path) -> Path:
    """Return the file that says that the user made the folder, so that a script may expect it."""
    return cache_root() / "locks" / f"out-{digest(out.resolve())}.users"


@contextmanager
def _explained(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        culprit = str(error.filename or _STAGING)
        where = "" if _STAGING in culprit or culprit == str(target) else f" ({culprit})"
        problem = f"Cannot write results to {target}: {error.strerror}{where}."
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise WorkError(f"{problem} Free some space, or choose another place.") from error
        raise UsageError(f"{problem} Choose a place that you can write to.") from error


@contextmanager
def _staging(out: Path) -> Iterator[Path]:
    staging = out / _STAGING
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _move_into_place(out: Path) -> None:
    committed = out / _COMMITTED
    names = [f"{PICTURES}/{picture.name}" for picture in (committed / PICTURES).glob("*")]
    if names:
        (out / PICTURES).mkdir(exist_ok=True)
    names += [name for name in REPORTS if (committed / name).exists()]
    _refuse_foreign(out, names)
    remedy = " The other results are new: `harness report` then brings it up to date."
    try:
        _replace_each({committed / name: out / name for name in names}, remedy)
    except UsageError:
        shutil.rmtree(committed, ignore_errors=True)
        raise
    shutil.rmtree(committed, ignore_errors=True)


def _replace_each(targets: dict[Path, Path], remedy: str) -> None:
    """On Windows, a file that is open, as in Excel, cannot be replaced, not even by itself."""
    in_use = []
    for source, target in targets.items():
        try:
            rename(source, target, patience=1)
        except OSError as error:
            if not is_in_use(error):
                raise
            in_use.append(str(target))
    if in_use:
        raise UsageError(f"Another program has {', '.join(in_use)} open. Close it.{remedy}")


def _refuse_foreign(out: Path, names: list[str]) -> None:
    foreign = [name for name in names if os.path.lexists(out / name) and not _is_ours(out / name)]
    if os.path.lexists(out / PICTURES) and not (out / PICTURES).is_dir():
        foreign.append(PICTURES)
    if foreign:
        raise UsageError(
            f"{out} holds {', '.join(foreign)}, which sklearn-harness did not write and will not "
            "overwrite. Choose another folder with --out, or move what is in the way."
        )


def _is_ours(path: Path, suffix: str = "") -> bool:
    """Judge by the opening bytes, so that a damaged or re-indented file is still replaced."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        opening = file.read(400).removeprefix(b"\xef\xbb\xbf")
    if (suffix or path.suffix) == ".json":
        packed = b"".join(opening.split())
        fields = rb'\{"format":\d+(,"(command|scenarios)"|,?"?[a-z]*$)'
        return _JSON_OPENING.startswith(packed) or bool(re.match(fields, packed))
    mark = CSV_HEADER if path.suffix == ".csv" else stamp(path.name)
    return mark.encode() in opening
