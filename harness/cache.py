"""Where interpreters, environments and results are kept, and how entries are named and written."""

import hashlib
import os
from pathlib import Path

import platformdirs


def cache_root() -> Path:
    chosen = os.environ.get("HARNESS_CACHE_DIR")
    root = Path(chosen) if chosen else platformdirs.user_cache_path("sklearn-harness")
    return root.expanduser().resolve()


def digest(*parts: object) -> str:
    """A short name for plain data."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def sha256(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_whole(path: Path, content: bytes) -> None:
    """No reader ever sees a part of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.urandom(6).hex()}")
    draft.write_bytes(content)
    draft.replace(path)
