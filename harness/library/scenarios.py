"""The scenario of a whole suite, and those of its single tests."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.specifiers import SpecifierSet

from harness.cache import digest, sha256
from harness.environments import Needs
from harness.environments.resolver import SHARED_PYTHONS
from harness.errors import UsageError
from harness.library.dependencies import requirements_of_tests
from harness.library.package import PackageUnderTest
from harness.project import Pins, Project, Source, read_source, script_needs
from harness.project.folders import is_environment
from harness.project.pytest_settings import read_configuration
from harness.releases import Release
from harness.running import Scenario
from harness.running.preload import Preload

# pytest's own `norecursedirs`, less the hidden ones.
_NOT_SEARCHED = {"_darcs", "build", "CVS", "dist", "node_modules", "venv", "__pycache__"}


def suite_scenario(
    project: Project,
    package: PackageUnderTest,
    pins: Pins,
    targets: Sequence[str],
    *,
    extra: Sequence[str],
    arguments: Sequence[str],
    folder: Path | None = None,
) -> Scenario:
    """pytest runs in `folder`, or else in the working directory."""
    root = project.root
    places = [root / file_of(target) for target in targets]
    tests = list(_read_tests(root, places))
    code = "\n".join(source.cells[0].code for source in tests)
    configuration = read_configuration(root, Path(os.path.commonpath(places)))
    requirements = {
        *package.requirements,
        *requirements_of_tests(project, package, pins, tests, extra),
        configuration.pytest_requirement(code),
    }
    # Importing ahead would hide a warning on import, and come before a variable that is set.
    must_import_late = (
        configuration.warnings_may_fail or "environ" in code or "error" in str(arguments)
    )
    ahead = (
        ["pytest"] if must_import_late else ["pytest", "sklearn.base", "sklearn.model_selection"]
    )
    working = folder or Path.cwd().resolve()
    flags = [part for requirement in extra for part in ("--with", requirement)]
    return Scenario(
        name=" ".join(targets),
        root=root,
        path=file_of(targets[0]),
        command=("harness", "run", *flags, "--pytest"),
        entry="suite.captured",
        options={
            "paths": targets,
            "only": None,
            "skip": [],
            "ignore": [],
            "buckets": [True],
            "log": None,
            "settings": configuration.arguments,
            "packages": package.modules,
            "sources": package.sources,
            "distributions": [package.name],
        },
        folder=working.relative_to(root).as_posix() if working.is_relative_to(root) else ".",
        arguments=tuple(arguments),
        search_paths=tuple(package.sources),
        imports=frozenset().union(*(script_needs(each, project, pins).imports for each in tests)),
        needs=Needs(tuple(sorted(requirements)), projects=(root,) if package.name else ()),
        preload=Preload(tuple((module, None) for module in ahead)),
    )


def on_declared_pythons(
    suite: Scenario,
    package: PackageUnderTest,
    releases: Sequence[Release],
    pythons: Callable[[Release], list[str]],
) -> Scenario:
    """Put each release on a Python that the library is written for, or else on its nearest."""
    declared, needs_on = SpecifierSet(package.python), {}
    for release in releases:
        possible = pythons(release)
        allowed = [minor for minor in possible if f"{minor}.99" in declared]
        if allowed != possible:
            shared = [minor for minor in allowed if minor in SHARED_PYTHONS]
            needs_on[release.version] = replace(
                suite.needs, python=[*shared, *allowed, "newest"][0]
            )
    return replace(suite, needs_on=needs_on)


def scenario_of_test(suite: Scenario, name: str, aliases: Sequence[str] = ()) -> Scenario:
    return replace(
        with_options(suite, paths=[file_of(name)], only=[name, *aliases]),
        name=name,
        path=file_of(name),
        command=(*suite.command, name.partition("[")[0]),
    )


def with_options(scenario: Scenario, **options: object) -> Scenario:
    return replace(scenario, options={**scenario.options, **options})


def file_of(name: str) -> str:
    return name.partition("::")[0]


def code_digest(suite: Scenario) -> str:
    """Return a digest that two checkouts share if their Python code and their command agree."""
    files = sorted(_python_files(suite.root))
    code = [(file.relative_to(suite.root).as_posix(), sha256(file)) for file in files]
    return digest(code, suite.arguments, suite.needs.requirements)


def target_of(root: Path, path: Path) -> str:
    """`path` is a file or folder, or a file with `::` and a test's name."""
    file, separator, test = str(path).partition("::")
    if not os.path.exists(file):
        raise UsageError(f"There is no {file}. Give --pytest the folder or files of the tests.")
    found = Path(file).resolve()
    if not found.is_relative_to(root):
        raise UsageError(f"{file} leads outside the project in {root}. Give its real path.")
    return found.relative_to(root).as_posix() + separator + test


def _read_tests(root: Path, places: Sequence[Path]) -> Iterator[Source]:
    """Yield the code whose imports the tests need; pytest alone decides what is a test."""
    files: set[Path] = set()
    for place in places:
        files.update(f / "conftest.py" for f in place.parents if f.is_relative_to(root))
        if place.suffix == ".py":
            files.add(place)
        files.update(f for f in _python_files(place) if "test" in str(f.relative_to(root)))
    for file in sorted(filter(Path.is_file, files)):
        with contextlib.suppress(UsageError):  # pytest's own error says more
            yield read_source(file)


def _python_files(top: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if _is_searched(Path(folder, name))]
        files = (Path(folder, name) for name in names if name.endswith(".py"))
        yield from filter(Path.is_file, files)


def _is_searched(folder: Path) -> bool:
    is_hidden = folder.name.startswith(".")
    return not (is_hidden or folder.name in _NOT_SEARCHED or is_environment(folder))
