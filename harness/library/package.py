"""The library under test: what it declares, and where its source lies."""

import importlib.metadata
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from harness.environments import Environments
from harness.errors import UnavailableError, UsageError, WorkError
from harness.project import Pins
from harness.project.needs.known import distribution_name
from harness.project.reading import lookup, read_pyproject_in
from harness.text import abridged


@dataclass(frozen=True)
class PackageUnderTest:
    name: str = ""  # empty if there is nothing to install
    requirements: tuple[str, ...] = ()  # without scikit-learn
    extras: dict[str, list[str]] = field(default_factory=dict)  # their packages, with no bounds
    scikit_learn: str = ""  # the declared range
    python: str = ""  # the declared range
    modules: tuple[str, ...] = ()  # top-level names
    sources: tuple[str, ...] = (".",)  # the folders that hold them, relative to the root
    notes: tuple[str, ...] = ()

    def without_bounds(self) -> "PackageUnderTest":
        """Return it for a command whose stacks choose the versions, from the project's pins."""
        requirements = list(map(Requirement, self.requirements))
        for requirement in requirements:
            requirement.specifier = SpecifierSet()
        return replace(self, requirements=tuple(map(str, requirements)))


def read_package(root: Path, pins: Pins, environments: Environments) -> PackageUnderTest:
    """The built wheel has the last word: a `setup.py` says nothing until it is run."""
    document = read_pyproject_in(root)
    folders = [root / "src", *pins.folders]
    inside = (f.relative_to(root).as_posix() for f in folders if f.is_dir() and root in f.parents)
    requirements = lookup(document, "project", "dependencies") or []
    unpackaged = PackageUnderTest(
        requirements=tuple(text for text in requirements if not _is_scikit_learn(text)),
        scikit_learn=pins.scikit_learn_specifier,
        python=lookup(document, "project", "requires-python") or "",
        sources=tuple(dict.fromkeys([*inside, "."])),
    )
    if "build-system" not in document and not (root / "setup.py").is_file():
        return unpackaged
    try:
        wheel = environments.wheel_of(root)
    except (UnavailableError, WorkError) as error:
        note = "The package could not be built, so it was imported from its folder. "
        note += abridged(str(error), 300)
        return replace(unpackaged, notes=(note,))
    built = next(iter(importlib.metadata.distributions(path=[str(wheel)])))
    return _describe(root, built, unpackaged)


def _describe(
    root: Path, wheel: importlib.metadata.Distribution, unpackaged: PackageUnderTest
) -> PackageUnderTest:
    declared = [Requirement(text) for text in wheel.requires or ()]
    always = [found for found in declared if "extra" not in str(found.marker or "")]
    extras = {
        canonicalize_name(extra): [
            found.name
            for found in declared
            if found not in always and not found.url
            if found.marker and found.marker.evaluate({"extra": extra})
        ]
        for extra in wheel.metadata.get_all("Provides-Extra") or ()
    }
    # Of several ranges, each for some Pythons, a release need only be in one: none is told.
    ranges = {str(found.specifier) for found in always if _is_scikit_learn(found.name)}
    files = {file.parts[0]: file for file in wheel.files or () if file.suffix == ".py"}
    modules = {name.removesuffix(".py"): file for name, file in files.items() if name != ".."}
    homes = (_home(root, file.as_posix(), unpackaged.sources) for file in modules.values())
    return PackageUnderTest(
        name=canonicalize_name(wheel.name),
        requirements=tuple(str(found) for found in always if not _is_scikit_learn(found.name)),
        extras={str(extra): names for extra, names in extras.items()},
        scikit_learn=ranges.pop() if len(ranges) == 1 else "",
        python=",".join(wheel.metadata.get_all("Requires-Python") or ()),
        modules=tuple(modules),
        sources=tuple(dict.fromkeys([*filter(None, homes), "."])),
    )


def _home(root: Path, installed: str, likely: tuple[str, ...]) -> str | None:
    """Return the project's folder from which the build took the package that holds this file."""
    others = sorted(p.name for p in root.iterdir() if p.is_dir() and p.name != "build")
    top = installed.partition("/")[0]
    for wanted in (installed, f"{top}/__init__.py"):
        for folder in (*likely, *others):
            if (root / folder / wanted).is_file():
                return folder
    return None


def _is_scikit_learn(text: str) -> bool:
    try:
        return distribution_name(Requirement(text).name) == "scikit-learn"
    except ValueError:
        raise UsageError(f"pyproject.toml lists {text!r}, which is no requirement.") from None
