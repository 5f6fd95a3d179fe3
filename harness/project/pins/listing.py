"""The common form to which each kind of dependency file is read."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from harness.project.needs.known import WELL_KNOWN, distribution_name

_ON_EXTRAS = re.compile(
    r"""extra\s*[=!]=\s*["'][^"']*["']|["'][^"']*["']\s+(not\s+)?in\s+(extras|dependency_groups)"""
)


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
    named_folders: dict[str, Path] = field(default_factory=dict)
    """Those of the `folders` whose package's name is known."""
    loose: set[str] = field(default_factory=set)
    """Packages that come from conda."""
    is_lock: bool = False
    """Then two versions of a package are alternatives, and no contradiction."""

    def beside(self) -> "Listing":
        """Return a listing for optional requirements, which shares all else with this one."""
        return replace(self, requirements=[], constraints=[])

    def add(self, text: str, marker: str | None = None, *, constraint: bool = False) -> None:
        """Add a PEP 508 requirement under its canonical name."""
        requirement = Requirement(text)
        name = distribution_name(requirement.name)
        if is_placeholder(requirement.name, str(requirement.specifier)):
            requirement.specifier = SpecifierSet()
        requirement.name = name
        if marker:
            # Extras and groups are all read, so a condition on one always holds.
            requirement.marker = Marker(_ON_EXTRAS.sub('python_version >= "3"', marker))
        (self.constraints if constraint else self.requirements).append(requirement)

    def drop_build_labels(self) -> None:
        """Turn `torch==2.5.1+cpu` into `torch==2.5.1`, which any build of that version meets.

        Only an index of the project's own has such a build. A package that is not well known keeps
        its label, since on another index its name may be a stranger's.
        """
        for requirement in (*self.requirements, *self.constraints):
            version, _, label = (exact_version(requirement.specifier) or "").partition("+")
            if label and requirement.name in WELL_KNOWN:
                requirement.specifier = SpecifierSet(f"=={version}")
                self.notes.append(
                    f"{self.file.name} pins the build +{label} of {requirement.name} {version}. "
                    "Whichever build of that version your package index has is used."
                )

    def add_folder(self, relative: str, name: str = "") -> None:
        self.folders.append(folder := (self.file.parent / relative).resolve())
        if name:
            self.named_folders[distribution_name(name)] = folder

    def add_place(self, name: str, place: str, marker: str | None = None) -> None:
        """Add a package that comes from an address, a file or a folder."""
        place = re.sub(r"^file:///\$\{PROJECT_ROOT\}/", "", place)  # as PDM writes it
        if "://" in place:
            self.add(f"{name} @ {place}", marker)
        elif place.endswith((".whl", ".tar.gz", ".zip")):
            self.add(f"{name} @ {(self.file.parent / place).resolve().as_uri()}", marker)
        else:
            self.add_folder(place, name)


def is_placeholder(name: str, specifier: str) -> bool:
    """The `sklearn` placeholder has versions of its own, which all begin with 0.0."""
    return name.lower() == "sklearn" and bool(re.fullmatch(r"[=>~]= *0(\.0(\..*)?)?", specifier))


def exact_version(specifier: SpecifierSet) -> str | None:
    """Return the one version that a specifier allows, as written."""
    pins = (item.version for item in specifier if item.operator in ("==", "==="))
    return min((version for version in pins if not version.endswith("*")), default=None)


def add_optional(listing: Listing, optional: list[Requirement]) -> None:
    """Extras and groups are alternatives: they neither override nor contradict anything."""
    main = {requirement.name for requirement in listing.requirements}
    first: dict[tuple[str, str], Requirement] = {}
    for requirement in optional:
        kept = first.setdefault((requirement.name, str(requirement.marker)), requirement)
        if kept != requirement and kept.name == "scikit-learn" and kept.name not in main:
            listing.notes.append(
                f"{listing.file.name} has both {kept} and {requirement}; using {kept}."
            )
    listing.requirements += [kept for kept in first.values() if kept.name not in main]
