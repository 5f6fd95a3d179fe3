"""Pipenv's Pipfile and Pipfile.lock."""

import json
from pathlib import Path
from typing import Any

from packaging.specifiers import SpecifierSet

from harness.project.needs.known import distribution_name
from harness.project.pins.listing import Listing, add_optional
from harness.project.reading import lookup

NO_PACKAGES = ("_meta", "source", "requires", "scripts", "pipenv")


def read_pipfile(path: Path, document: dict[str, Any]) -> Listing:
    return _read(path, document, "packages", document.get("requires"))


def read_pipfile_lock(path: Path, text: str) -> Listing:
    document = json.loads(text)
    if "_meta" not in document:
        raise ValueError("it is JSON, but no Pipfile.lock")
    return _read(path, document, "default", lookup(document, "_meta", "requires"))


def add_table(listing: Listing, table: dict[str, Any]) -> None:
    """Add packages that are given by name, each with a specifier or a table. pixi's are too."""
    usual = lookup(table, "scikit-learn", "index") or "pypi"
    for name, value in table.items():
        entry = value if isinstance(value, dict) else {"version": value}
        marker, place = entry.get("markers"), entry.get("path") or entry.get("file")
        if "git" in entry:
            revision = next(filter(None, map(entry.get, ("ref", "rev", "tag", "branch"))), "HEAD")
            listing.add(f"{name} @ git+{entry['git'].removeprefix('git+')}@{revision}", marker)
        elif place := place or entry.get("url"):
            listing.add_place(name, place, marker)
        else:
            extras = f"[{','.join(entry['extras'])}]" if entry.get("extras") else ""
            version = entry.get("version", "*")
            if version[:1].isdigit():  # Pipenv takes a bare version for an exact one.
                version = f"=={version}"
            listing.add(f"{name}{extras}{'' if version in ('*', '==*') else version}", marker)
            if entry.get("index", usual) != usual:
                listing.elsewhere.add(distribution_name(name))


def _read(path: Path, document: dict[str, Any], main: str, requires: Any) -> Listing:
    listing = Listing(path)
    optional = listing.beside()
    if python := lookup(requires, "python_full_version") or lookup(requires, "python_version"):
        listing.python = SpecifierSet(f"=={python}.*")
    for category, table in document.items():
        if category not in NO_PACKAGES:
            add_table(listing if category == main else optional, table)
    add_optional(listing, optional.requirements)
    return listing
