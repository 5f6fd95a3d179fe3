"""The packages that a library's tests need beside the library's own dependencies."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from harness.library.package import PackageUnderTest
from harness.project import Pins, Project, Source, declared_for, script_needs
from harness.project.needs.given import given_requirements
from harness.project.needs.known import distribution_name
from harness.project.pins.requirements import read_requirements
from harness.project.reading import lookup, read_pyproject_in

_FOR_TESTS = re.compile(r"(?<![a-z])test(s|ing)?(?![a-z])")
_REQUIREMENT_FILES = ("*requirements*.txt", "requirements/*.txt", "test*/requirements.txt")
_NAME = re.compile(r"[\w.-]+")
_OPTIONAL = re.compile(r"""importorskip\(\s*["'](\w+)""")
# Listed with the tests' packages, but no test's outcome depends on them.
_TOOLS = re.compile(
    r"pytest(-(cov|xdist|randomly|sugar|runner|flake8|pep8|black|mypy|ruff))?|coverage|codecov"
    r"|coveralls|flake8.*|pep8|py(lint|right|codestyle|docstyle|flakes)|black|isort|ruff|mypy"
    r"|types-.*|.*-stubs|pre-commit|tox.*|nox|twine|build|wheel|pip|sphinx.*|scikit-learn"
)
# Gigabytes for each release, so not for a choice of tests that never names them.
_FRAMEWORKS = ("jax", "keras", "tensorflow", "torch")


def requirements_of_tests(
    project: Project,
    package: PackageUnderTest,
    pins: Pins,
    tests: Sequence[Source],
    extra: Sequence[str],
) -> set[str]:
    """Return them with no bounds, so that each release gets the versions of its day."""
    listed = {distribution_name(name) for name in _listed(project.root, package, pins)}
    others = (distribution_name(name) for names in package.extras.values() for name in names)
    pins = replace(pins, declared={name: name for name in (*others, *listed)} | pins.declared)
    found = listed | {name for name in pins.declared if name.startswith("pytest-")}
    code = "\n".join(source.cells[0].code for source in tests)
    for source in tests:
        found.update(_imported(source, project, package, pins))
    if package.name:
        found -= {name for name in _FRAMEWORKS if name not in code}
    else:
        found -= {name for name in listed.intersection(_FRAMEWORKS) if name not in code}
    wanted = {text for text in found if not _TOOLS.fullmatch(text.partition("[")[0])}
    given = given_requirements(extra, project.root).values()
    return {text for text in wanted if text.partition("[")[0] != package.name} | set(given)


def _imported(
    source: Source, project: Project, package: PackageUnderTest, pins: Pins
) -> Iterator[str]:
    """What a test would rather be skipped than have, such as TensorFlow, is left to `--with`."""
    optional = set(_OPTIONAL.findall(source.cells[0].code))
    unwanted = {declared_for(module, pins) for module in (*optional, *package.modules)}
    # A package may well import more than its wheel says.
    found = script_needs(source, project, pins).requirements
    return (text for text in found if text not in unwanted)


def _listed(root: Path, package: PackageUnderTest, pins: Pins) -> Iterator[str]:
    """Yield the names in each extra, group and requirements file that is named for the tests."""
    document = read_pyproject_in(root)
    poetry = lookup(document, "tool", "poetry", "group") or {}
    groups = [
        *(lookup(document, "project", "optional-dependencies") or {}).items(),
        *(document.get("dependency-groups") or {}).items(),
        *((name, list(group.get("dependencies", ()))) for name, group in poetry.items()),
    ]
    for name, texts in groups:
        if _FOR_TESTS.search(name.lower()):
            # A URL or a table names something that the index does not have under that name.
            plain = (text for text in texts if isinstance(text, str) and "@" not in text)
            names = (distribution_name(found[0]) for t in plain if (found := _NAME.match(t)))
            # The pins leave out what comes from a folder or from the project's own index.
            yield from (name for name in names if "@" not in pins.declared.get(name, "@"))
    if not lookup(document, "project", "optional-dependencies"):
        for extra, packages in package.extras.items():
            if _FOR_TESTS.search(extra):
                yield from packages
    for file in {file for pattern in _REQUIREMENT_FILES for file in root.glob(pattern)}:
        if _FOR_TESTS.search(file.relative_to(root).as_posix().lower()):
            listing = read_requirements(file)
            yield from {r.name for r in listing.requirements if not r.url} - listing.elsewhere
