"""uv.lock and poetry.lock."""

from pathlib import Path
from urllib.parse import urlsplit

from packaging.specifiers import SpecifierSet

from harness.errors import UsageError
from harness.project.needs.known import distribution_name
from harness.project.pins.listing import Listing
from harness.project.reading import lookup, read_toml


def read_uv_lock(path: Path) -> Listing:
    document = read_toml(path)
    _require_format(path, document.get("version"), ("1",))
    listing = Listing(path, python=SpecifierSet(document.get("requires-python", "")))
    registries = {}
    for package in document.get("package", ()):
        name, source = package["name"], package["source"]
        marker = _any_of(package.get("resolution-markers", []))
        if folder := source.get("editable") or source.get("virtual") or source.get("directory"):
            listing.add_folder(folder)
        elif "git" in source:
            url = urlsplit(source["git"])
            listing.add(
                f"{name} @ git+{url.scheme}://{url.netloc}{url.path}@{url.fragment}", marker
            )
        elif "url" in source:
            listing.add(f"{name} @ {source['url']}", marker)
        elif "path" in source:
            listing.add(f"{name} @ {(path.parent / source['path']).resolve().as_uri()}", marker)
        else:
            listing.add(f"{name}=={package['version']}", marker)
            registries[name] = source.get("registry")
    usual = registries.get("scikit-learn")
    listing.elsewhere = {
        name for name, registry in registries.items() if usual not in (None, registry)
    }
    return listing


def read_poetry_lock(path: Path) -> Listing:
    document = read_toml(path)
    # The first locks had metadata, but no version in it.
    first = "1" if "metadata" in document else None
    _require_format(path, lookup(document, "metadata", "lock-version") or first, ("1", "2"))
    listing = Listing(path)
    for package in document.get("package", ()):
        name, source = package["name"], package.get("source", {})
        markers = package.get("markers") or package.get("marker") or {}
        marker = markers if isinstance(markers, str) else _any_of(list(markers.values()))
        match source.get("type"):
            case "directory":
                listing.add_folder(source["url"])
            case "git":
                revision = source.get("resolved_reference") or source["reference"]
                listing.add(f"{name} @ git+{source['url']}@{revision}", marker)
            case "url":
                listing.add(f"{name} @ {source['url']}", marker)
            case "file":
                listing.add(f"{name} @ {(path.parent / source['url']).resolve().as_uri()}", marker)
            case kind:
                listing.add(f"{name}=={package['version']}", marker)
                if kind == "legacy":
                    listing.elsewhere.add(distribution_name(name))
    return listing


def _require_format(path: Path, version: object, majors: tuple[str, ...]) -> None:
    if version is None:
        raise UsageError(f"{path} is empty or cut off. Lock again, or pick a file with --from.")
    if str(version).partition(".")[0] not in majors:
        raise UsageError(
            f"{path} has lock format {version}, which is not known. "
            "Export it as a requirements file and name that with --from."
        )


def _any_of(markers: list[str]) -> str:
    return " or ".join(f"({marker})" for marker in markers)
