"""What a live environment holds, read from its files. Nothing in it is run."""

import re
from pathlib import Path

from harness.project.folders import is_environment
from harness.project.needs.known import distribution_name

_OWN_ENVIRONMENTS = (".venv", "venv", "env", ".env")
_SITE_PACKAGES = ("lib/python3*/site-packages", "Lib/site-packages")
_RECORD = re.compile(r"([\w.]+)-(\d[\w.!+]*)(-py3\.\d+)?\.(dist|egg)-info")


def own_environment(root: Path) -> Path | None:
    """Return the environment that lies in the project's folder under one of the usual names."""
    return next(filter(is_environment, (root / name for name in _OWN_ENVIRONMENTS)), None)


def installed_records(environment: Path) -> dict[str, tuple[str, Path]]:
    """Return each package's version and metadata folder.

    Of two for one name, the later one counts.
    """
    paths = (path for pattern in _SITE_PACKAGES for path in environment.glob(f"{pattern}/*-info"))
    records = {}
    for path in sorted(paths, key=lambda path: path.lstat().st_mtime_ns):
        if found := _RECORD.fullmatch(path.name):
            records[distribution_name(found[1])] = (found[2], path)
    return dict(sorted(records.items()))


def oldest_python_for(environment: Path) -> str | None:
    """Return the oldest minor version of Python that all of the environment's packages accept."""
    files = (record / "METADATA" for _, record in installed_records(environment).values())
    floors = [
        int(found[1])
        for file in filter(Path.is_file, files)
        if (found := re.search(rb"(?m)^Requires-Python:.*[>~]= *3\.(\d+)", file.read_bytes()))
    ]
    return f"3.{max(floors)}" if floors else None


def installed_python(environment: Path) -> str | None:
    """Return the environment's Python, as a minor."""
    if (file := environment / "pyvenv.cfg").is_file():
        text = file.read_text(encoding="utf-8-sig", errors="replace")
        found = re.search(r"^version(?:_info)? *= *(3\.\d+)", text, re.MULTILINE)
    else:
        names = " ".join(path.name for path in environment.glob("conda-meta/python-3.*.json"))
        found = re.match(r"python-(3\.\d+)", names)
    return found[1] if found else None
