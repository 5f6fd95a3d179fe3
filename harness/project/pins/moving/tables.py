"""Where versions stand in TOML: pyproject.toml, Pipfile, pixi.toml and a script's header."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from harness.project.needs.known import distribution_name
from harness.project.pins.moving.bounds import Dialect
from harness.project.pins.moving.spots import (
    KEPT_OLD,
    PYTHON,
    Found,
    Include,
    Spot,
    conda_package,
    in_requirements,
)
from harness.project.pins.pipenv import NO_PACKAGES
from harness.project.reading import lookup, parse_toml

_COMMENT_OR_STRING = re.compile(
    r'#[^\n]*|"""((?:\\.|[^\\])*?"{0,2})"""|\'\'\'(.*?\'{0,2})\'\'\'|"((?:\\.|[^"\\])*)"|\'([^\']*)\'',
    re.DOTALL,
)
_TAG = re.compile(r"<(\d+) (\d+)>")


@dataclass(frozen=True)
class _String:
    """A string value, the keys that lead to it, and the table or array that holds it."""

    keys: tuple[str, ...]
    start: int
    end: int
    holder: Any


def in_pyproject(text: str) -> Found:
    document, strings = _parse(text)
    for string in strings:
        match string.keys:
            case ("project", "requires-python"):
                yield Spot(PYTHON, string.start, string.end)
            case ("project", "dependencies") | (
                "tool",
                "uv",
                "dev-dependencies" | "constraint-dependencies" | "override-dependencies",
            ):
                yield from in_requirements(text, string.start, string.end)
            case (
                ("project", "optional-dependencies", group)
                | ("dependency-groups", group)
                | ("tool", "pdm", "dev-dependencies", group)
            ) if not KEPT_OLD.search(group):
                yield from in_requirements(text, string.start, string.end)
            case ("tool", "setuptools", "dynamic", *_, "file") if "dependencies" in str(
                string.keys
            ):
                yield Include(text[string.start : string.end])
            case ("tool", "poetry", "dependencies" | "dev-dependencies", *rest):
                yield from _in_entry(string, rest, "table")
            case ("tool", "poetry", "group", group, "dependencies", *rest):
                if not KEPT_OLD.search(group):
                    yield from _in_entry(string, rest, "table")
            case ("tool", "pixi", *rest):
                yield from _in_pixi(string, rest, lookup(document, "tool", "pixi"))


def in_pixi_manifest(text: str) -> Found:
    document, strings = _parse(text)
    for string in strings:
        yield from _in_pixi(string, list(string.keys), document)


def in_pipfile(text: str) -> Found:
    for string in _parse(text)[1]:
        match string.keys:
            case ("requires", "python_version" | "python_full_version"):
                yield Spot(PYTHON, string.start, string.end, "table")
            case (category, *rest) if category not in NO_PACKAGES:
                yield from _in_entry(string, rest, "table")


def in_header(text: str) -> Found:
    """With each line's `#` made a space, the header is TOML at the same offsets."""
    found = re.search(r"(?m)^# /// script\r?\n((?:#(?: .*|\r)?\n)+?)# ///\r?$", text)
    if not found:
        return
    table = " " * found.start(1) + re.sub(r"(?m)^#", " ", found[1])
    for string in _parse(table)[1]:
        if string.keys == ("requires-python",):
            yield Spot(PYTHON, string.start, string.end)
        elif string.keys == ("dependencies",):
            yield from in_requirements(text, string.start, string.end)


def _in_pixi(string: _String, keys: list[str], manifest: Any) -> Found:
    """A feature with a Python of its own is for that Python, as if it had a marker."""
    pythons = ""
    if keys[0] == "feature":
        if KEPT_OLD.search(keys[1]):
            return
        own = lookup(manifest, "feature", keys[1], "dependencies", PYTHON)
        pythons, keys = own if isinstance(own, str) else "", keys[2:]
    match keys[2:] if keys[:1] == ["target"] else keys:
        case ("dependencies", name, *rest) if package := conda_package(name):
            spots = _in_entry(string, [package, *rest], "conda")
        case ("pypi-dependencies", *rest):
            spots = _in_entry(string, rest, "table")
        case _:
            return
    yield from (replace(spot, pythons=pythons) for spot in spots)


def _in_entry(string: _String, keys: list[str], dialect: Dialect) -> Iterator[Spot]:
    """Yield from `name = "1.3"`, or from `name = { version = "1.3" }` with its conditions."""
    if len(keys) == 1:
        yield Spot(distribution_name(keys[0]), string.start, string.end, dialect)
    elif keys[1:] == ["version"]:
        marker, pythons = (_untagged(string.holder.get(key, "")) for key in ("markers", PYTHON))
        yield Spot(distribution_name(keys[0]), string.start, string.end, dialect, marker, pythons)


def _parse(text: str) -> tuple[dict[str, Any], list[_String]]:
    """Return the document, and its strings with their places.

    No parser tells places, so each string is tagged with its own before the text is parsed.
    """

    def tagged(token: re.Match[str]) -> str:
        if token.lastindex is None:
            return token[0]
        start, end = token.span(token.lastindex)
        return f"{text[token.start() : start]}<{start} {end}>{text[start : token.end()]}"

    return parse_toml(text), list(_walk(parse_toml(_COMMENT_OR_STRING.sub(tagged, text)), (), None))


def _walk(value: Any, keys: tuple[str, ...], holder: Any) -> Iterator[_String]:
    if isinstance(value, dict):
        plain = {_untagged(key): item for key, item in value.items()}
        for key, item in value.items():
            yield from _walk(item, (*keys, _untagged(key)), plain)
    elif isinstance(value, list):
        for item in value:
            yield from _walk(item, keys, value)
    elif isinstance(value, str) and (tag := _TAG.match(value)):
        yield _String(keys, int(tag[1]), int(tag[2]), holder)


def _untagged(text: str) -> str:
    return _TAG.sub("", text, count=1)
