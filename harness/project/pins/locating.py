"""Where a project's dependency files are."""

import re
from collections.abc import Sequence
from pathlib import Path

from harness.project.folders import is_shared
from harness.project.reading import MAX_FILE_BYTES, lookup, read_toml

# In order of precedence: what was installed comes before what was asked for.
DEPENDENCY_FILES = (
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "pylock.toml",
    "Pipfile.lock",
    "pixi.lock",
    "conda-lock.yml",
    "requirements.lock",
    "requirements.txt",
    "environment.yml",
    "environment.yaml",
    "conda.yml",
    "conda.yaml",
    "pyproject.toml",
    "pixi.toml",
    "Pipfile",
    "pylock.*.toml",
    "requirements*.txt",
    "requirements/*.txt",
    "requirements.in",
    "setup.cfg",
    "setup.py",
)
SCRIPT_HEADER = r"(?m)^# /// script\n((?:#(?: .*)?\n)+?)# ///$"  # PEP 723
# Where else people write down versions.
_OTHER_FILES = ("*.lock", "*.in", "*.txt", "*.toml", "*.yml", "*.yaml", "*.ini", "*Dockerfile*")
_LARGEST_OTHER = 2**21
_ASKS_FOR_A_VERSION = re.compile(rb"""(scikit[-_]learn|sklearn)["']?\s*[=<>~:]+\s*["']?\d""", re.I)


def dependency_files(root: Path, scripts: Sequence[Path]) -> list[Path]:
    """A script's own lock and header come first, as `uv run` reads nothing else for it."""
    own = (file for path in scripts if _has_header(path) for file in (Path(f"{path}.lock"), path))
    workspace = workspace_of(root)
    shared = [workspace / "uv.lock"] if workspace else []
    usual = (path for pattern in DEPENDENCY_FILES for path in sorted(root.glob(pattern)))
    return [path for path in dict.fromkeys([*own, *shared, *usual]) if path.is_file()]


def inner_project(root: Path, path: Path) -> Path | None:
    """Return the nearest folder below `root` that holds the path and has dependency files."""
    folders = (folder for folder in path.resolve().parents if root in folder.parents)
    return next((folder for folder in folders if dependency_files(folder, ())), None)


def workspace_of(root: Path) -> Path | None:
    """Return the uv workspace of which the project is a member, which keeps its lock."""
    if (root / "uv.lock").exists() or not (root / "pyproject.toml").is_file():
        return None
    for folder in root.parents:
        if is_shared(folder):
            break
        if (file := folder / "pyproject.toml").is_file() and (folder / "uv.lock").is_file():
            table = lookup(read_toml(file), "tool", "uv", "workspace") or {}
            members, excluded = (
                {path for glob in table.get(key, ()) if glob != "." for path in folder.glob(glob)}
                for key in ("members", "exclude")
            )
            return folder if root in members - excluded else None
    return None


def files_with_a_version(root: Path) -> list[Path]:
    """Return the files at the project's top that seem to ask for a version of scikit-learn."""
    patterns = (*_OTHER_FILES, "setup.py")
    files = {path for pattern in patterns for path in root.glob(pattern)}
    return sorted(path for path in files if _ASKS_FOR_A_VERSION.search(_head(path, _LARGEST_OTHER)))


def _has_header(path: Path) -> bool:
    if path.suffix != ".py":
        return False
    text = _head(path, MAX_FILE_BYTES).decode("utf-8-sig", "replace")
    return re.search(SCRIPT_HEADER, text.replace("\r\n", "\n")) is not None


def _head(path: Path, size: int) -> bytes:
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(min(size, path.stat().st_size))
    except OSError:
        return b""
