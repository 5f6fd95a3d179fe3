"""From a project's dependency files to one set of pins."""

import os
from pathlib import Path

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from harness.errors import UsageError
from harness.project.needs.known import WELL_KNOWN
from harness.project.pins.formats import read_listing
from harness.project.pins.listing import Listing, exact_version
from harness.project.pins.markers import applying, pinned_python, split_python
from harness.project.pins.stated import Pins
from harness.project.reading import WRONG_SHAPE, reading
from harness.releases.release import PROJECT


def choose_pins(homes: list[Path], files: list[Path]) -> Pins:
    """Versions come from the first file that says most about scikit-learn; names from all."""
    root, listings, notes = homes[0], [], []
    candidates: list[Pins] = []
    for file in files:
        try:
            listing = read_listing(file)
            candidates.append(_pins_of(listing, pinned_python(homes, listing)))
            listings.append(listing)
        except UsageError as error:
            # Nothing that this file says could outrank a pin that is already found.
            if not any(pins.scikit_learn for pins in candidates):
                raise
            notes.append(f"{os.path.relpath(file, root)} is ignored. {error}")
    best = max(candidates, key=_rank)
    notes += best.notes
    declared: dict[str, str] = {}
    for listing, pins in zip(listings, candidates, strict=True):
        declared = pins.declared | declared
        notes += listing.notes
        if best.scikit_learn and not _allows(pins.scikit_learn_specifier, best.scikit_learn):
            notes.append(
                f"{os.path.relpath(listing.file, root)} asks for scikit-learn"
                f"{pins.scikit_learn_specifier}, but {os.path.relpath(str(best.file), root)} pins "
                f"{best.scikit_learn}, which is used. Pick the other with --from."
            )
    private = {name for listing in listings for name in listing.elsewhere} - WELL_KNOWN
    agreeing = (pins.python for pins in candidates if pins.scikit_learn == best.scikit_learn)
    return replace(
        best,
        declared={
            name: text
            for name, text in (declared | best.declared | _neighbours(root, listings)).items()
            if name not in private or "@" in text
        },
        python=best.python or next(filter(None, agreeing), None),
        folders=tuple(dict.fromkeys(folder for listing in listings for folder in listing.folders)),
        notes=tuple(dict.fromkeys(notes)),
    )


def _neighbours(root: Path, listings: list[Listing]) -> dict[str, str]:
    """Local packages outside the project, which no scratch view holds, are built and installed."""
    return {
        name: f"{name} @ {folder.as_uri()}"
        for listing in listings
        for name, folder in listing.named_folders.items()
        if folder.is_dir() and not (folder.is_relative_to(root) or root.is_relative_to(folder))
        if name != PROJECT
    }


def _rank(pins: Pins) -> tuple[bool, ...]:
    says = (pins.scikit_learn, pins.scikit_learn_specifier, PROJECT in pins.declared)
    return (*map(bool, says), bool(pins.declared))


def _pins_of(listing: Listing, python: str | None) -> Pins:
    notes = []
    with reading(listing.file, "a list of dependencies", *WRONG_SHAPE):
        if python is None and (python := split_python(listing)):
            notes.append(
                f"{listing.file.name} pins different versions for different Pythons; using those "
                f"for Python {python}. Put another in .python-version to choose."
            )
        wanted = applying(listing, python)
        merged = _merge(_one_of_each(listing, wanted, notes) if listing.is_lock else wanted)
    exact = {}
    for name, requirement in merged.items():
        version = exact_version(requirement.specifier)
        if version and _allows(str(requirement.specifier), version):
            exact[name] = version
        elif version and name == PROJECT:
            raise UsageError(
                f"{listing.file} contradicts itself: it asks for {requirement}. "
                "Keep one version, or pick another file with --from."
            )
        elif version:
            notes.append(f"{listing.file.name} asks for {requirement}; {name} is left unpinned.")
            requirement.specifier = SpecifierSet()
    ours = merged.get(PROJECT)
    if not ours and any(item.name == PROJECT for item in listing.requirements):
        listing.notes.append(
            f"{listing.file.name} lists scikit-learn only for another Python or platform."
        )
    if ours and ours.url:
        notes.append(f"{listing.file.name} takes scikit-learn from a URL, which is no release.")
    return Pins(
        listing.file,
        exact.pop(PROJECT, None),
        str(ours.specifier) if ours else "",
        exact,
        {name: str(requirement) for name, requirement in merged.items()},
        python,
        notes=tuple(notes),
        loose=tuple(sorted(listing.loose & exact.keys())),
    )


def _one_of_each(
    listing: Listing, wanted: list[Requirement], notes: list[str]
) -> list[Requirement]:
    """A lock can hold a version for each of several extras that exclude one another."""
    versions: dict[str, set[Version]] = {}
    for requirement in wanted:
        if version := exact_version(requirement.specifier):
            versions.setdefault(requirement.name, set()).add(Version(version))
    oldest = {name: min(found) for name, found in versions.items() if len(found) > 1}
    if oldest:
        notes.append(
            f"{listing.file.name} has several versions of {', '.join(oldest)}; using the oldest. "
            "For others, export the extras that you use and give that file to --from."
        )
    return [r for r in wanted if r.name not in oldest or oldest[r.name] in r.specifier]


def _merge(requirements: list[Requirement]) -> dict[str, Requirement]:
    merged: dict[str, Requirement] = {}
    for requirement in requirements:
        whole = merged.setdefault(requirement.name, Requirement(requirement.name))
        whole.extras |= requirement.extras
        whole.url = whole.url or requirement.url
        whole.specifier = SpecifierSet() if whole.url else whole.specifier & requirement.specifier
    return merged


def _allows(specifier: str, version: str) -> bool:
    try:
        return SpecifierSet(specifier).contains(Version(version), prereleases=True)
    except ValueError:  # `===` takes any text.
        return False
