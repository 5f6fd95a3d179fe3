"""Dependencies that are written in code or beside it: a script's header, setup.py and setup.cfg."""

import ast
import configparser
import re
from pathlib import Path

from packaging.requirements import InvalidRequirement
from packaging.specifiers import SpecifierSet

from harness.project.pins.listing import Listing, add_optional
from harness.project.pins.locating import SCRIPT_HEADER
from harness.project.pins.pyproject import read_pyproject
from harness.project.pins.requirements import add_requirements
from harness.project.reading import parse_toml, reading
from harness.project.sources import read_text


def read_header(path: Path) -> Listing:
    """Read the `# /// script` block of PEP 723, which is a part of a pyproject.toml."""
    found = re.search(SCRIPT_HEADER, "\n".join(read_text(path).splitlines()))
    if not found:
        raise ValueError("it has no `# /// script` header")
    document = parse_toml("\n".join(line[2:] for line in found[1].splitlines()))
    return read_pyproject(path, {"project": document, "tool": document.get("tool")})


def read_setup_py(path: Path) -> Listing:
    """Read only what is written out: the file is never run."""
    listing = Listing(path)
    try:
        nodes = list(ast.walk(ast.parse(read_text(path))))
    except SyntaxError:
        nodes = []
    assigned = {
        ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)
    }
    for node in nodes:
        if isinstance(node, ast.keyword) and node.arg == "install_requires":
            try:
                value = ast.literal_eval(assigned.get(ast.unparse(node.value), node.value))
                text = value if isinstance(value, str) else "\n".join(value)
            except (ValueError, TypeError):
                continue
            _add_lines(listing, text)
    return listing


def read_setup_cfg(path: Path, text: str) -> Listing:
    parser = configparser.RawConfigParser(strict=False, allow_no_value=True)
    with reading(path, "an ini file", configparser.Error):
        parser.read_string(text)
    listing, optional = Listing(path), Listing(path)
    optional.notes = listing.notes
    listing.python = SpecifierSet(parser.get("options", "python_requires", fallback=""))
    _add_value(listing, parser.get("options", "install_requires", fallback=""))
    if parser.has_section("options.extras_require"):
        for value in parser["options.extras_require"].values():
            _add_value(optional, value)
    add_optional(listing, optional.requirements)
    return listing


def _add_value(listing: Listing, value: str) -> None:
    if value.strip().startswith("file:"):
        for name in value.strip().removeprefix("file:").split(","):
            file = listing.file.parent / name.strip()
            add_requirements(listing, file, file)
        return
    # To setuptools, semicolons separate the items of a value that is on one line.
    _add_lines(listing, value if "\n" in value else value.replace(";", "\n"))


def _add_lines(listing: Listing, text: str) -> None:
    for line in (re.sub(r"(^|\s)#.*", "", line).strip() for line in text.splitlines()):
        try:
            if line and not line.startswith("%("):  # that is another extra, and all are read
                listing.add(line)
        except InvalidRequirement:  # old setuptools took more than today's standard does
            listing.notes.append(
                f"{listing.file.name}: a requirement was not understood and is left out."
            )
