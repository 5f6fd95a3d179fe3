"""The files of a user's project: whether they have changed, and a copy to build from."""

import functools
import os
import shutil
from pathlib import Path

from harness.cache import digest, sha256
from harness.errors import UsageError

MAX_FILES = 100_000
MAX_BYTES = 5 * 2**30

_NEVER_SOURCE = {".git", ".hg", ".nox", ".tox", ".hypothesis", "__pycache__", "node_modules"}
_OUTPUT = {"build", "dist", "results"}  # at the top only: a subpackage may have such a name
# Files that mark a venv, a conda environment and a tool's cache.
_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


def project_digest(project: Path) -> str:
    if not any((project / name).is_file() for name in ("pyproject.toml", "setup.py")):
        raise UsageError(
            f"{project} has no pyproject.toml or setup.py. Give a project's folder or its wheel."
        )
    files = _sources(project).items()
    return digest([(name, _hash(project / name, *state)) for name, state in files])


def copy_project(project: Path, copy: Path) -> None:
    for name in _sources(project):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(project / name, copy / name)
    # Build tools may take the version from git's tags.
    if (git := project / ".git").is_dir():
        (copy / ".git").write_text(f"gitdir: {git}\n", encoding="utf-8")
    elif git.is_file():
        pointer = git.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        (copy / ".git").write_text(f"gitdir: {project / pointer}\n", encoding="utf-8")


@functools.lru_cache(maxsize=MAX_FILES)
def _hash(path: Path, *_state: int) -> str:
    return sha256(path)


def _sources(project: Path) -> dict[str, tuple[int, int, int]]:
    """Each source file, with its size and times of change."""
    files, size, seen = {}, 0, set()
    for folder, folders, names in os.walk(project, followlinks=True):
        here = Path(folder)
        seen.add(here.resolve())
        folders[:] = sorted(
            name
            for name in folders
            if _holds_sources(here / name, top=here == project)
            and not ((here / name).is_symlink() and (here / name).resolve() in seen)
        )
        for path in (here / name for name in sorted(names) if name != ".git"):
            if path.is_file():
                status = path.stat()
                size += status.st_size
                state = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                files[path.relative_to(project).as_posix()] = state
        if len(files) > MAX_FILES or size > MAX_BYTES:
            raise UsageError(
                f"{project} holds over {MAX_FILES} files or {MAX_BYTES >> 30} GiB, which is too "
                "much to copy for a build. Build its wheel and give that instead."
            )
    return files


def _holds_sources(folder: Path, top: bool) -> bool:
    if folder.name in _NEVER_SOURCE or folder.suffix == ".egg-info":
        return False
    if top and folder.name in _OUTPUT and not (folder / "__init__.py").exists():
        return False
    return not any((folder / marker).exists() for marker in _MARKERS)
