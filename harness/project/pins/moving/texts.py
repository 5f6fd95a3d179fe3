"""Where versions stand in setup.py, setup.cfg, environment.yml and .python-version."""

import ast
import itertools
import re
from collections.abc import Iterator

import yaml

from harness.project.pins.moving.spots import (
    KEPT_OLD,
    PYTHON,
    Found,
    Include,
    Spot,
    in_conda_spec,
    in_requirements,
)

_LISTS = ("install_requires", "extras_require", "tests_require")
_LITERAL = re.compile(r"""[rRuU]?('''|\"\"\"|'|")((?:\\.|[^\\])*?)\1""", re.DOTALL)
_INI_ITEM = re.compile(
    r"^\[(?P<section>[^\]\n]+)\]"
    r"|^(?P<key>[\w.-]+)[ \t]*[=:](?P<value>.*(?:\n(?:[ \t#;].*|\r?(?=\n)))*)",
    re.MULTILINE,
)


def in_setup_py(text: str) -> Found:
    """Yield from the strings that setup's arguments hold, directly or through a name."""
    nodes = list(ast.walk(ast.parse(text)))
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)
    starts = [0, *itertools.accumulate(map(len, lines))]
    assigned: dict[str, list[ast.expr]] = {}
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.value:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            assigned.setdefault(ast.unparse(target), []).append(node.value)
    for argument, value in _named_values(nodes):
        if argument not in (*_LISTS, "python_requires"):
            continue
        for string in _strings(value, dict(assigned)):
            # The parser counts columns in bytes.
            column = len(lines[string.lineno - 1].encode()[: string.col_offset].decode())
            literal = _LITERAL.match(text, starts[string.lineno - 1] + column)
            if literal and argument in _LISTS:
                yield from in_requirements(text, *literal.span(2))
            elif literal:
                yield Spot(PYTHON, *literal.span(2))


def _named_values(nodes: list[ast.AST]) -> Iterator[tuple[object, ast.expr]]:
    for node in nodes:
        if isinstance(node, ast.keyword):
            yield node.arg, node.value
        elif isinstance(node, ast.Dict):
            for key, value in zip(node.keys, node.values, strict=True):
                if isinstance(key, ast.Constant):
                    yield key.value, value


def _strings(node: ast.AST, assigned: dict[str, list[ast.expr]]) -> Iterator[ast.Constant]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node
    elif isinstance(node, ast.Name):
        for value in assigned.pop(node.id, ()):
            yield from _strings(value, assigned)
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if not (key and KEPT_OLD.search(ast.unparse(key))):
                yield from _strings(value, assigned)
    elif not isinstance(node, ast.JoinedStr):
        for child in ast.iter_child_nodes(node):
            yield from _strings(child, assigned)


def in_setup_cfg(text: str) -> Found:
    section = ""
    for item in _INI_ITEM.finditer(text):
        section = item["section"] or section
        key, value = (item["key"] or "").replace("-", "_"), (item["value"] or "").strip()
        is_extra = section == "options.extras_require" and key and not KEPT_OLD.search(key)
        if section == "options" and key == "python_requires":
            yield Spot(PYTHON, *item.span("value"))
        elif not is_extra and not (section == "options" and key in _LISTS):
            continue
        elif value.startswith("file:"):
            yield from (Include(name.strip()) for name in value.removeprefix("file:").split(","))
        elif "\n" in item["value"].rstrip():
            yield from in_requirements(text, *item.span("value"))
        else:  # To setuptools, semicolons separate the items of a value that is on one line.
            for part in re.compile("[^;]+").finditer(text, *item.span("value")):
                yield from in_requirements(text, *part.span())


def in_environment(text: str) -> Found:
    document = yaml.compose(text, yaml.SafeLoader)
    for key, value in document.value if document else ():
        if key.value == "dependencies":
            yield from _in_dependencies(text, value, is_pip=False)


def _in_dependencies(text: str, node: yaml.Node, is_pip: bool) -> Found:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _in_dependencies(text, item, is_pip)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _in_dependencies(text, value, key.value == "pip")
    elif isinstance(node, yaml.ScalarNode):
        quote = 1 if node.style in ("'", '"') else 0
        start, end = node.start_mark.index + quote, node.end_mark.index - quote
        yield from in_requirements(text, start, end) if is_pip else in_conda_spec(text, start, end)


def in_python_version(text: str) -> Found:
    """Several versions in the file are all wanted, so only a single one moves."""
    versions = list(re.finditer(r"(?m)^(?:c?python[-@]?)?(3\.\d+(?:\.\d+)?)[ \t]*\r?$", text))
    if len(versions) == 1:
        yield Spot(PYTHON, *versions[0].span(1), "table")
