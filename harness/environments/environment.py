"""What is asked of an environment, and what is handed back."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

_THREAD_VARIABLES = (
    "BLIS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)

# By prefix: what would tie a process to the host's Python or its packages.
_HOST_VARIABLES = (
    "PYTHON",
    "_PYTHON",
    "__PYVENV_LAUNCHER__",
    "VIRTUAL_ENV",
    "CONDA_",
    "_CONDA_",
    "COVERAGE_PROCESS_",
    "SETUPTOOLS_USE_DISTUTILS",
    "LC_",
)


@dataclass(frozen=True)
class Needs:
    """What a scenario wants beside scikit-learn, NumPy and SciPy."""

    requirements: tuple[str, ...] = ()  # PEP 508; a `file:` address names a wheel or a folder
    pins: tuple[str, ...] = ()  # beat release-day versions, but install nothing by themselves
    python: str | None = None  # a minor, or "newest"
    projects: tuple[Path, ...] = ()  # folders or wheels, installed without their dependencies
    # The user's versions (`name==version`) and Python minor. Unlike `pins` and `python` they give
    # way: what the release rules out moves forwards, as little as it can.
    kept: tuple[str, ...] = ()
    kept_python: str | None = None
    loose: tuple[str, ...] = ()  # names whose `pins` give way as kept ones do, with a note
    day: str | None = None  # whose packages and Python it gets, in place of the release's own day


@dataclass(frozen=True)
class Environment:
    release: str  # empty if it has no scikit-learn
    python: str
    executable: Path
    packages: dict[str, str] = field(hash=False)
    key: str  # the same wherever the interpreter and the packages are the same
    base: Path  # the interpreter's own prefix
    folders: tuple[Path, ...] = ()  # each package's own "site-packages", then any that they share
    platform: str = ""  # such as "osx-64", which Apple Silicon emulates for old releases

    @property
    def minor(self) -> str:
        """Python's version without its patch, as in "3.7"."""
        return ".".join(self.python.split(".")[:2])

    def variables(self) -> dict[str, str]:
        """The complete process environment for running `executable`."""
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(_HOST_VARIABLES)
        }
        search = [self.executable.parent]
        # Python 3.6 has no UTF-8 mode, and takes its encodings from the locale.
        particular = {"PYTHONUTF8": "1", "LC_ALL": "C.UTF-8"}
        if sys.platform == "win32":
            # The DLLs of wheels such as Intel's, and conda's.
            venv = self.executable.parent.parent
            search += [venv / "Library" / "bin", self.base, self.base / "Library" / "bin"]
            # The user's files are in the code page that `open` reads by default.
            particular = {"PYTHONUTF8": os.environ.get("PYTHONUTF8", "")}
        elif sys.platform == "darwin":
            usual = inherited.get("DYLD_FALLBACK_LIBRARY_PATH", "/usr/local/lib:/usr/lib")
            particular["DYLD_FALLBACK_LIBRARY_PATH"] = f"{self.base / 'lib'}:{usual}"  # libomp
            particular["LC_ALL"] = "en_US.UTF-8"
        return {
            **inherited,
            **particular,
            **dict.fromkeys(_THREAD_VARIABLES, "1"),
            "PATH": os.pathsep.join([*map(str, search), inherited.get("PATH", os.defpath)]),
            "PYTHONNOUSERSITE": "1",
            "PYTHONHASHSEED": "0",
            "PYTHONIOENCODING": "utf-8",
            "MPLBACKEND": "Agg",
        }
