"""From a script's imports to the packages to install for it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from harness.project.folders import Project
from harness.project.needs import known
from harness.project.needs.given import given_requirements
from harness.project.needs.local import LocalCode
from harness.project.pins import Pins
from harness.project.sources import Source

_NAME_AND_EXTRAS = re.compile(r"([\w.-]+)(\[[^]]*\])?")
_IN_EVERY_ENVIRONMENT = ("scikit-learn", "numpy", "scipy")


class ScriptNeeds(msgspec.Struct, frozen=True):
    requirements: tuple[str, ...] = ()
    """Sorted, and unpinned unless the user's `--with` says otherwise."""
    local_files: tuple[Path, ...] = ()
    """The project's modules that the script imports, directly or not."""
    search_paths: tuple[str, ...] = ()
    """Folders under the root to put on `sys.path`, in place of installing the project."""
    unknown: tuple[str, ...] = ()
    """Imports that nothing is known to provide. A `--with` package of another name still may."""
    imports: frozenset[str] = frozenset()
    """The top-level modules that it takes from outside the project."""


def script_needs(
    source: Source, project: Project, pins: Pins, extra: Sequence[str] = ()
) -> ScriptNeeds:
    """Return what `source` needs besides scikit-learn, NumPy and SciPy.

    `extra` is always included.
    """
    given = given_requirements(extra, project.root)
    installs = {_name(text): text for cell in source.cells for text in cell.installs}
    declared = installs | pins.declared | given
    code = LocalCode(
        source, project.root, pins.folders, lambda module: bool(_provider(module, declared))
    )
    for pattern, module in known.IMPLIED:
        if any(map(pattern.fullmatch, code.external.names)):
            code.external.add_import(module, True)

    wanted, unknown = set(), []
    for module, required in code.external.imports.items():
        if module in known.STANDARD_LIBRARY or module in known.SUPPLIED:
            continue
        name = _provider(module, declared)
        if name and (required or name in declared):
            wanted.add(name)
        elif required:
            unknown.append(module)
    for pattern, engines in known.ENGINES:
        if any(map(pattern.fullmatch, code.external.names)):
            wanted.update(name for name in engines if name in declared)
    for library in known.HELPERS.keys() & (wanted | given.keys()):
        wanted.update(name for name in known.HELPERS[library] if name in declared)

    # Local packages may need one another, and none may be looked up on the index by its name.
    local = {
        name
        for name, text in declared.items()
        if "@ file:" in text and name not in _IN_EVERY_ENVIRONMENT
    }
    if local & (wanted | given.keys()):
        wanted |= local
    requirements = {name: _unpinned(name, declared) for name in wanted} | given
    return ScriptNeeds(
        tuple(sorted(requirements.values())),
        tuple(sorted(code.files)),
        tuple(folder.relative_to(project.root).as_posix() for folder in code.search_paths),
        tuple(sorted(unknown)),
        frozenset(code.external.imports),
    )


def declared_for(module: str, pins: Pins) -> str | None:
    """Return the declared or well-known package that provides a module, unpinned."""
    top = module.partition(".")[0]
    # A module that one of these lacks is a finding about the release, and no install mends it.
    name = None if top in known.SUPPLIED else _provider(top, pins.declared)
    return _unpinned(name, pins.declared) if name else None


def missing_package_advice(module: str) -> str:
    top = module.partition(".")[0]
    package = known.PROVIDERS.get(top, ("PACKAGE",))[0]
    return (
        f"The code needs `{top}`, which is not installed. Name the package that provides it "
        f'with `--with {package}`, or with `with = ["{package}"]` under [tool.harness] in '
        "pyproject.toml. If it is your own module, put it in the project's folder."
    )


def _provider(module: str, declared: Mapping[str, str]) -> str | None:
    name = known.distribution_name(module)
    well_known = known.PROVIDERS.get(module, ())
    spellings = (
        *well_known,
        # `bs4` and `dotenv` are also names on the index, but not of the usual providers.
        *(() if well_known else (name, f"python-{name}", f"{name}-python", f"py{name}")),
        *(f"{name}-{variant}" for variant in ("cpu", "gpu", "binary", "skinny")),
        re.sub("^sk-?", "scikit-", name),
    )
    found = (s for s in spellings if s in declared and s not in _IN_EVERY_ENVIRONMENT)
    return next(found, well_known[0] if well_known else None)


def _unpinned(name: str, declared: Mapping[str, str]) -> str:
    if name in known.BACKPORTS:
        return f'{name}; python_version < "{known.BACKPORTS[name]}"'
    text = declared.get(name, name)
    # Without its URL, a private package's name would be looked up on the index.
    if "@" in text or not (match := _NAME_AND_EXTRAS.match(text)):
        return text
    return name + (match[2] or "")


def _name(requirement: str) -> str:
    return known.distribution_name(requirement.partition("[")[0])
