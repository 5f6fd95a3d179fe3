"""Opening the user's files, with failures that name the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness.errors import UsageError

MAX_FILE_BYTES = 256 * 2**20
# What indexing a document of the wrong shape raises.
WRONG_SHAPE = (TypeError, KeyError, AttributeError)


@contextmanager
def reading(path: Path, kind: str, *faults: type[Exception]) -> Iterator[None]:
    """Report an unreadable or oversized file, or one of a parser's `faults`, as wrong input."""
    malformed: tuple[type[Exception], ...] = (ValueError, RecursionError, *faults)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UsageError(
                f"{path} is past the limit of {MAX_FILE_BYTES >> 20} MB for {kind}. "
                "Move the data or the saved output out of it."
            )
        yield
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise UsageError(f"Cannot decode {path}: {error}. Save it as UTF-8.") from error
    except malformed as error:
        raise UsageError(f"Cannot read {path} as {kind}: {error}. Correct the file.") from error


def decode(data: bytes) -> str:
    """Decode a file as pip does: by its byte order mark, which PowerShell's UTF-16 has."""
    from pip_requirements_parser import auto_decode  # type: ignore[import-untyped]

    return str(auto_decode(data))


def parse_toml(text: str) -> dict[str, Any]:
    """uv and pixi take TOML 1.1, which the standard library reads only from Python 3.15."""
    import tomli

    return tomli.loads(text)


def read_toml(path: Path) -> dict[str, Any]:
    with reading(path, "TOML"):
        return parse_toml(path.read_text(encoding="utf-8-sig"))


def read_pyproject_in(folder: Path) -> dict[str, Any]:
    """Return the folder's pyproject.toml, or an empty document if it has none."""
    file = folder / "pyproject.toml"
    return read_toml(file) if file.is_file() else {}


def lookup(document: Any, *keys: str) -> Any:
    """Return the value under nested keys, or None."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document
