"""The places in a file's text at which a version is asked for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from harness.project.needs.known import distribution_name
from harness.project.pins.listing import is_placeholder
from harness.project.pins.moving.bounds import Dialect

PYTHON = "python"
# A file, group or feature of such a name holds old versions on purpose, to test them.
KEPT_OLD = re.compile(r"(?<![a-z])(min|minimum|oldest|lowest)(?![a-z])", re.IGNORECASE)

_CLAUSE = r"(?:===|[=!<>~]=|[<>])[ \t]*[\w.*+!-]+"
_REQUIREMENT = re.compile(
    r"[ \t]*(?P<name>[A-Za-z0-9][\w.-]*+)[ \t]*(?:\[[^\]\n]*\])?[ \t]*\(?[ \t]*"
    rf"(?P<specifier>{_CLAUSE}(?:[ \t]*,[ \t]*{_CLAUSE})*)"
    r"[ \t]*\)?[ \t]*(?:;(?P<marker>[^#\r\n]*))?"
)
_INCLUDE = re.compile(
    r"""[ \t]*(?:-[rc]|--requirement|--constraint)[ \t=]*(?:file:)?("[^"]+"|'[^']+'|\S+)"""
)
_CONDA_SPEC = re.compile(
    r"(?:\S+::)?(?P<name>[\w.-]++)\s*"
    r"(?P<specifier>(?:[=!<>~]*\s*\d[\w.*+]*\s*[,|]\s*)*[=!<>~]*\s*\d[\w.*+]*)(?P<build>[= ]\S+)?"
)


@dataclass(frozen=True)
class Spot:
    """A specifier at `text[start:end]`."""

    package: str
    start: int
    end: int
    dialect: Dialect = "pip"
    marker: str = ""
    pythons: str = ""
    """The Pythons for which it holds, where a table says so in place of a marker."""
    build: int = 0
    """The length of a conda build string after it, which fits no other version."""


@dataclass(frozen=True)
class Include:
    """Another file of requirements, by its path from this file's folder."""

    name: str


Found = Iterator[Spot | Include]


def in_requirements(text: str, start: int = 0, end: int | None = None) -> Found:
    """Yield from the lines of `text[start:end]`, which are written as pip takes them."""
    for line in re.compile(r"[^\r\n]+").finditer(text, start, len(text) if end is None else end):
        if included := _INCLUDE.match(line[0]):
            yield Include(included[1].strip("\"'"))
        elif found := _REQUIREMENT.match(text, *line.span()):
            if is_placeholder(found["name"], found["specifier"]):
                continue
            # Inside a string of TOML or Python, the marker's quotes may be escaped.
            marker = (found["marker"] or "").replace("\\", "").strip()
            yield Spot(distribution_name(found["name"]), *found.span("specifier"), marker=marker)


def in_conda_spec(text: str, start: int, end: int) -> Found:
    found = _CONDA_SPEC.fullmatch(text, start, end)
    if found and (package := conda_package(found["name"])):
        yield Spot(package, *found.span("specifier"), "conda", build=len(found["build"] or ""))


def conda_package(name: str) -> str | None:
    from harness.project.pins.conda import index_name

    package = index_name(name.lower())
    return package and distribution_name(package)
