"""The files of pixi and conda-lock."""

from pathlib import Path
from typing import Any

from harness.environments.platforms import host_platform
from harness.project.pins.conda import add_spec, merge_with_pip
from harness.project.pins.listing import Listing, add_optional
from harness.project.pins.pipenv import add_table
from harness.project.reading import lookup


def read_conda_lock(path: Path, document: dict[str, Any]) -> Listing:
    conda, listing = Listing(path), Listing(path)
    platform = _nearest([package["platform"] for package in document["package"]], listing)
    for package in document["package"]:
        if package["platform"] != platform:
            continue
        if package["manager"] == "conda":
            add_spec(conda, f"{package['name']}=={package['version']}")
        elif url := lookup(package, "source", "url"):
            listing.add(f"{package['name']} @ {url}")
        else:
            listing.add(f"{package['name']}=={package['version']}")
    return merge_with_pip(conda, listing)


def read_pixi_lock(path: Path, document: dict[str, Any]) -> Listing:
    conda, listing = Listing(path), Listing(path)
    environments = document["environments"]
    names = sorted(environments, key=lambda name: name != "default")
    name = next((n for n in names if "scikit" in str(environments[n])), names[0])
    if name != "default":
        listing.notes.append(f"{path.name}: using the environment {name}.")
    platforms = environments[name]["packages"]
    described = {
        entry.get("pypi") or entry.get("url") or entry.get("path"): entry
        for entry in document["packages"]
    }
    # From format 7 a platform may have a name of its own, with the real one as its `subdir`.
    subdirs = {each["name"]: each.get("subdir") for each in document.get("platforms") or ()}
    entries = {subdirs.get(key) or key: platforms[key] for key in reversed(platforms)}
    for entry in entries[_nearest(list(entries)[::-1], listing)] if entries else ():
        if "pypi" not in entry:
            # A package that pixi builds from a folder or a repository has no published version.
            if entry.get("conda", "").endswith((".conda", ".tar.bz2")):
                add_spec(conda, entry["conda"])
            continue
        place, package = entry["pypi"], described[entry["pypi"]]
        if place.startswith("http"):
            listing.add(f"{package['name']}=={package['version']}")
        else:
            listing.add_place(package["name"], place.removeprefix("direct+"))
    return merge_with_pip(conda, listing)


def read_pixi_manifest(path: Path, document: dict[str, Any]) -> Listing:
    add_pixi(listing := Listing(path), document)
    return listing


def add_pixi(listing: Listing, manifest: dict[str, Any]) -> None:
    """Add a pixi.toml, or the [tool.pixi] of a pyproject.toml. Features override nothing."""
    _add_feature(listing, manifest)
    for feature in (manifest.get("feature") or {}).values():
        _add_feature(optional := listing.beside(), feature)
        add_optional(listing, optional.requirements)


def _add_feature(listing: Listing, feature: dict[str, Any]) -> None:
    conda = Listing(listing.file)
    for table in (feature, lookup(feature, "target", host_platform()) or {}):
        for name, value in table.get("dependencies", {}).items():
            version = value.get("version", "*") if isinstance(value, dict) else value
            add_spec(conda, f"{name} {version}")
        add_table(listing, table.get("pypi-dependencies", {}))
    merge_with_pip(conda, listing)


def _nearest(platforms: list[str], listing: Listing) -> str:
    host = host_platform()
    if host in platforms:
        return host
    other = "linux-64" if "linux-64" in platforms else platforms[0]
    listing.notes.append(f"{listing.file.name} has nothing for {host}; using its pins for {other}.")
    return other
