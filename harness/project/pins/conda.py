"""conda's environment.yml, and the lists that `conda list --export` and `--explicit` write."""

import re
import tempfile
from pathlib import Path
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from rattler import MatchSpec
from rattler.exceptions import InvalidMatchSpecError

from harness.environments.platforms import host_platform
from harness.project.pins.listing import Listing
from harness.project.pins.requirements import add_requirements
from harness.project.reading import lookup

_PYPI_NAMES = {
    "brotli-python": "brotli",
    "dask-core": "dask",
    "matplotlib-base": "matplotlib",
    "msgpack-python": "msgpack",
    "numpy-base": "numpy",
    "opencv": "opencv-python",
    "py-opencv": "opencv-python",
    "py-xgboost": "xgboost",
    "py-xgboost-cpu": "xgboost",
    "pytables": "tables",
    "python-duckdb": "duckdb",
    "python-graphviz": "graphviz",
    "python-kaleido": "kaleido",
    "python-tzdata": "tzdata",
    "python-xxhash": "xxhash",
    "pytorch": "torch",
    "pytorch-cpu": "torch",
    "seaborn-base": "seaborn",
}
# Programs and data, whose names on the package index are those of Python packages.
_NOT_PYTHON = ("brotli", "graphviz", "tzdata", "xxhash", "zstd")
_PACKAGE_FILE = re.compile(r".*/([^/]+)-([^-/]+)-[^-/]+\.(?:conda|tar\.bz2)(#.*)?")
_PIP_COMMENT = re.compile(r"# pip (\S+) @ \S*/[^/]+?-(\d[^-/]*?)(-.*\.whl|\.tar\.gz|\.zip)(#.*)?")


def read_environment(path: Path, document: Any) -> Listing:
    dependencies = lookup(document, "dependencies")
    if not isinstance(dependencies, list):
        raise TypeError("it has no `dependencies` list")
    conda, listing = Listing(path), Listing(path)
    for item in dependencies:
        if isinstance(item, str):
            add_spec(conda, item)
        elif lines := lookup(item, "pip"):
            # conda, too, hands these lines to pip in a file.
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder, path.name)
                file.write_text("\n".join(lines), encoding="utf-8-sig")
                add_requirements(listing, file, path)
        elif item is not None and list(item) != ["pip"]:
            for key, spec in item.items():
                if _is_selected(key):
                    add_spec(conda, spec)
    return merge_with_pip(conda, listing)


def read_export(path: Path, text: str) -> Listing:
    conda, listing = Listing(path), Listing(path)
    for line in map(str.strip, text.splitlines()):
        if found := _PIP_COMMENT.fullmatch(line):  # conda-lock writes these
            listing.add(f"{found[1]}=={found[2]}")
        elif (spec := line.partition("#")[0].strip()).endswith("=pypi_0"):
            listing.add("==".join(spec.split("=")[:2]))
        elif spec and spec != "@EXPLICIT":
            add_spec(conda, spec)
    return merge_with_pip(conda, listing)


def merge_with_pip(conda: Listing, listing: Listing) -> Listing:
    """pip runs last, so its versions are the ones that end up installed."""
    replaced = {requirement.name for requirement in listing.requirements if requirement.specifier}
    added = [item for item in conda.requirements if item.name not in replaced]
    listing.requirements += added
    listing.loose.update(item.name for item in added)
    listing.python &= conda.python
    return listing


def add_spec(listing: Listing, text: str) -> None:
    """Add a conda package, given as conda writes it or by the address of its file."""
    if file := _PACKAGE_FILE.fullmatch(text):
        text = f"{file[1]}=={file[2]}"
    try:
        spec = MatchSpec(text)
    except InvalidMatchSpecError as error:
        raise ValueError(f"{text!r} is no conda package: {error}") from error
    name = spec.name.normalized if hasattr(spec.name, "normalized") else ""
    # To conda, `=1.3.2` means 1.3.2.*, which holds one release. `=1.3` is a series.
    version = re.sub(r"^(\d+\.\d+\.\d[\w.]*)\.\*$", r"\1", spec.version or "")
    try:
        specifier = SpecifierSet(re.sub(r"(^|,)(?=\d)", r"\1==", version))
    except InvalidSpecifier:  # Such as `1.2|1.3`, or OpenSSL's `1.1.1d`.
        specifier = SpecifierSet()
    if name == "python":
        listing.python = specifier
    elif package := index_name(name or ""):
        listing.add(f"{package}{specifier}")


def index_name(name: str) -> str | None:
    """Return the name that a conda package has on the package index, if it can have one."""
    if name in _NOT_PYTHON or not re.fullmatch(r"[a-z0-9]([\w.-]*[a-z0-9])?", name):
        return None
    return _PYPI_NAMES.get(name, name)


def _is_selected(key: str) -> bool:
    """Whether one of mamba's selectors, such as `sel(win)`, means this system."""
    found = re.fullmatch(r"sel\((\w+)\)", key)
    if not found:
        raise TypeError(f"the dependency {key!r} is not written as name=version")
    system = host_platform().partition("-")[0]
    return found[1] == system or (found[1] == "unix" and system != "win")
