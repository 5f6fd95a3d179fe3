"""Which modules an installed package has, and which package a failed import points at."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.errors import UnavailableError
from harness.releases.release import PROJECT

_MARK = "import failed: "  # begins the line that inside/selfcheck.py prints
_STRAYS = {"benchmarks", "doc", "docs", "examples", "scripts", "setup", "test", "tests"}
# What the machine lacks, no other version brings.
_SYSTEM_LIBRARY = re.compile(r"shared object file|DLL load failed|Library not loaded|libomp")


@dataclass(frozen=True)
class ImportFailure:
    message: str
    importer: str  # the package whose import was under way
    suspects: tuple[str, ...]  # packages of which another version may help, in order


class BrokenStackError(UnavailableError):
    """scikit-learn itself does not import with these packages."""

    def __init__(self, message: str, failure: ImportFailure | None) -> None:
        super().__init__(message)
        self.failure = failure


def main_modules(name: str, folder: Path) -> list[str]:
    """What users import of the package that is installed alone in `folder`."""
    files = [*folder.glob("*.py"), *(file.parent for file in folder.glob("*/__init__.py"))]
    modules = {file.stem for file in files if file.stem.isidentifier() and file.stem[0] != "_"}
    namesakes = [module for module in modules if module.lower() == name.replace("-", "_")]
    # As `mlflow` is in mlflow-skinny, beside a module for MLflow's own developers.
    named_in_part = [module for module in modules if module.lower() in name.split("-")]
    return namesakes or sorted(named_in_part) or sorted(modules - _STRAYS)


def read_failure(output: str, folders: Mapping[str, Path]) -> ImportFailure | None:
    """The failure that a check printed. `folders` has each package's own files."""
    line = next((line for line in output.splitlines() if line.startswith(_MARK)), None)
    if line is None:
        return None
    message, importing, missing = json.loads(line.removeprefix(_MARK))
    importer, provider = _owner(importing, folders), _owner(missing, folders)
    suspects = [importer]
    # NumPy, SciPy and scikit-learn remove modules; others lack one because they are too old.
    if provider not in ("numpy", "scipy", PROJECT):
        suspects.insert(0, provider)
    if _SYSTEM_LIBRARY.search(message):
        suspects = []
    return ImportFailure(message, importer, tuple(dict.fromkeys(filter(None, suspects))))


def _owner(module: str, folders: Mapping[str, Path]) -> str:
    top = module.partition(".")[0]
    for name, folder in folders.items():
        if top and ((folder / top).is_dir() or (folder / f"{top}.py").is_file()):
            return name
    return ""
