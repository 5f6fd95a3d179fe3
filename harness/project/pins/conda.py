"""conda's environment.yml, and the package lists that `conda list --export` writes."""

import re
import tempfile
from pathlib import Path

import yaml
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from rattler import MatchSpec
from rattler.exceptions import InvalidMatchSpecError

from harness.project.pins.listing import Listing
from harness.project.pins.requirements import add_requirements
from harness.project.reading import lookup, reading

_PYPI_NAMES = {
    "dask-core": "dask",
    "matplotlib-base": "matplotlib",
    "msgpack-python": "msgpack",
    "numpy-base": "numpy",
    "opencv": "opencv-python",
    "py-opencv": "opencv-python",
    "py-xgboost": "xgboost",
    "py-xgboost-cpu": "xgboost",
    "pytables": "tables",
    "python-graphviz": "graphviz",
    "pytorch": "torch",
    "pytorch-cpu": "torch",
    "seaborn-base": "seaborn",
}


def read_environment(path: Path) -> Listing:
    with reading(path, "YAML", yaml.YAMLError):
        dependencies = lookup(yaml.safe_load(path.read_bytes()), "dependencies")
    if not isinstance(dependencies, list):
        raise TypeError("it has no `dependencies` list")
    conda, listing = Listing(path), Listing(path)
    for item in dependencies:
        if isinstance(item, str):
            _add_spec(conda, item)
        elif lines := lookup(item, "pip"):
            # conda, too, hands these lines to pip in a file.
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder, path.name)
                file.write_text("\n".join(lines), encoding="utf-8-sig")
                add_requirements(listing, file, path)
        elif item is not None and list(item) != ["pip"]:
            raise TypeError(f"the dependency {next(iter(item))!r} is not written as name=version")
    # pip runs last, so its versions are the ones that end up installed.
    replaced = {requirement.name for requirement in listing.requirements if requirement.specifier}
    listing.requirements += [item for item in conda.requirements if item.name not in replaced]
    listing.python = conda.python
    return listing


def read_export(path: Path) -> Listing:
    listing = Listing(path)
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        if spec := line.partition("#")[0].strip():
            _add_spec(listing, spec)
    return listing


def _add_spec(listing: Listing, text: str) -> None:
    try:
        spec = MatchSpec(text)
    except InvalidMatchSpecError as error:
        raise ValueError(f"{text!r} is no conda package: {error}") from error
    name = spec.name.normalized if hasattr(spec.name, "normalized") else ""
    # To conda, `=1.3.2` means 1.3.2.*, which holds one release. `=1.3` is a series.
    version = re.sub(r"^(\d+\.\d+\.\d.*)\.\*$", r"\1", spec.version or "")
    try:
        specifier = SpecifierSet(re.sub(r"(^|,)(?=\d)", r"\1==", version))
    except InvalidSpecifier:  # Such as `1.2|1.3`, or OpenSSL's `1.1.1d`.
        specifier = SpecifierSet()
    if name == "python":
        listing.python = specifier
    elif re.fullmatch(r"[a-z0-9]([\w.-]*[a-z0-9])?", name or ""):
        listing.add(f"{_PYPI_NAMES.get(name, name)}{specifier}")
