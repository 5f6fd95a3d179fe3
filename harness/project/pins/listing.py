"""The common form to which each kind of dependency file is read."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from harness.project.needs.known import distribution_name


@dataclass
class Listing:
    file: Path
    requirements: list[Requirement] = field(default_factory=list)
    constraints: list[Requirement] = field(default_factory=list)
    """These narrow a version without asking for the package."""
    python: SpecifierSet = field(default_factory=SpecifierSet)
    folders: list[Path] = field(default_factory=list)
    elsewhere: set[str] = field(default_factory=set)
    """Packages from an index of the project's own; on another, the name may be a stranger's."""
    notes: list[str] = field(default_factory=list)

    def add(self, text: str, marker: str | None = None, *, constraint: bool = False) -> None:
        """Add a PEP 508 requirement under its canonical name."""
        requirement = Requirement(text)
        name = distribution_name(requirement.name)
        # The `sklearn` placeholder has versions of its own, which all begin with 0.0.
        if requirement.name.lower() == "sklearn" and re.fullmatch(
            r"==0\.0(\..*)?|==0", str(requirement.specifier)
        ):
            requirement.specifier = SpecifierSet()
        requirement.name = name
        if marker:
            requirement.marker = Marker(marker)
        (self.constraints if constraint else self.requirements).append(requirement)

    def add_folder(self, relative: str) -> None:
        self.folders.append((self.file.parent / relative).resolve())


def exact_version(specifier: SpecifierSet) -> str | None:
    """The one version that a specifier allows, as written."""
    pins = (item.version for item in specifier if item.operator in ("==", "==="))
    return min((version for version in pins if not version.endswith("*")), default=None)
