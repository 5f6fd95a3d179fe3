"""Dependencies in pyproject.toml: the standard tables, and Poetry's."""

from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from harness.project.needs.known import distribution_name
from harness.project.pins.conda_locks import add_pixi
from harness.project.pins.listing import Listing, add_optional
from harness.project.pins.requirements import add_requirements
from harness.project.reading import lookup


def read_pyproject(path: Path, document: dict[str, Any]) -> Listing:
    listing = Listing(path)
    listing.python = SpecifierSet(lookup(document, "project", "requires-python") or "")
    for text in _texts(lookup(document, "project", "dependencies")):
        listing.add(text)
    dynamic = lookup(document, "tool", "setuptools", "dynamic", "dependencies", "file") or []
    for name in [dynamic] if isinstance(dynamic, str) else dynamic:
        add_requirements(listing, path.parent / name, path.parent / name)
    _add_poetry(listing, lookup(document, "tool", "poetry", "dependencies"))

    optional = listing.beside()
    for table in (("project", "optional-dependencies"), ("dependency-groups",)):
        for group in (lookup(document, *table) or {}).values():
            for text in _texts(group):
                optional.add(text)
    _add_poetry(optional, lookup(document, "tool", "poetry", "dev-dependencies"))
    for group in (lookup(document, "tool", "poetry", "group") or {}).values():
        _add_poetry(optional, group.get("dependencies"))
    add_optional(listing, optional.requirements)

    if pixi := lookup(document, "tool", "pixi"):
        add_pixi(listing, pixi)
    _add_uv_rules(listing, lookup(document, "tool", "uv"))
    for name, source in (lookup(document, "tool", "uv", "sources") or {}).items():
        _redirect(listing, distribution_name(name), source)
    for folder in _package_folders(document):
        listing.add_folder(folder)
    return listing


def _texts(items: Any) -> list[str]:
    if not isinstance(items, list | None):
        raise TypeError(f"dependencies must be an array, not {items!r}")
    # A group may also hold `{include-group = ...}`, and all groups are read anyway.
    return [item for item in items or () if not isinstance(item, dict)]


def _add_poetry(listing: Listing, table: dict[str, Any] | None) -> None:
    for name, value in (table or {}).items():
        from poetry.core.factory import Factory

        for choice in value if isinstance(value, list) else [value]:
            if lookup(choice, "path"):
                listing.add_place(name, choice["path"])
                continue
            if lookup(choice, "source"):
                listing.elsewhere.add(distribution_name(name))
            dependency = Factory.create_dependency(name, choice)
            # PEP 508 cannot say "this range or that one".
            is_union = "||" in str(dependency.constraint)
            if name != "python":
                listing.add(name if is_union else dependency.to_pep_508(with_extras=False))
            elif not is_union:
                listing.python &= Requirement(dependency.to_pep_508()).specifier


def _add_uv_rules(listing: Listing, table: Any) -> None:
    """A constraint narrows what is asked for, and an override replaces it."""
    for text in _texts(lookup(table, "override-dependencies")):
        listing.add(text, constraint=True)
        for requirement in listing.requirements:
            if requirement.name == listing.constraints[-1].name:
                requirement.specifier = SpecifierSet()
    for text in _texts(lookup(table, "constraint-dependencies")):
        listing.add(text, constraint=True)


def _redirect(listing: Listing, name: str, source: Any) -> None:
    """Keep a package that uv takes from elsewhere from being looked up on the index."""
    if lookup(source, "index"):
        listing.elsewhere.add(name)
    if any(lookup(source, key) for key in ("path", "workspace", "git", "url")):
        listing.requirements = [item for item in listing.requirements if item.name != name]
    if place := lookup(source, "url") or lookup(source, "path"):
        listing.add_place(name, place)
    elif lookup(source, "git"):
        revision = source.get("rev") or source.get("tag") or source.get("branch") or "HEAD"
        listing.add(f"{name} @ git+{source['git'].removeprefix('git+')}@{revision}")


def _package_folders(document: dict[str, Any]) -> list[str]:
    """Return the folders from which the build backend takes the project's own packages."""
    tool = document.get("tool")
    hatch = lookup(tool, "hatch", "build", "targets", "wheel", "packages") or ()
    folders = [
        lookup(tool, "setuptools", "package-dir", ""),
        *(lookup(tool, "setuptools", "packages", "find", "where") or ()),
        *(package.get("from") for package in lookup(tool, "poetry", "packages") or ()),
        *(str(Path(package).parent) for package in hatch),
    ]
    return [folder for folder in folders if folder]
