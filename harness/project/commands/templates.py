"""The `${...}` of dvc.yaml, and the files that its values come from."""

import ast
import json
import re
import shlex
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

Values = dict[Any, Any]

_FIELD = re.compile(r"(?<!\\)\$\{(.*?)\}")
_MOST_NODES = 1_000_000  # aliases can make a small file stand for a huge document


class _DvcYaml(yaml.SafeLoader):
    """DVC reads YAML 1.2, in which `no` is a word, `1e-3` a number and `010` is ten."""


_DvcYaml.yaml_implicit_resolvers = {}
for _kind, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?\d[\d_]*|0x[\da-fA-F]+|0o[0-7]+",
    "float": r"[-+]?((\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?|\.(inf|Inf|INF))|\.(nan|NaN|NAN)",
    "merge": "<<",
}.items():
    _DvcYaml.add_implicit_resolver(
        f"tag:yaml.org,2002:{_kind}", re.compile(f"(?:{_pattern})$"), None
    )
_DvcYaml.add_constructor(
    "tag:yaml.org,2002:int",
    lambda _, node: int(node.value, 0 if node.value.startswith(("0x", "0o")) else 10),
)


def parse_values(name: str, text: str) -> Values:
    """Read a file of parameters, by its name's ending as DVC does.

    Raises:
        ValueError: It is malformed, or holds no table.
    """
    try:
        values = _parsed(name, text) or {}
    except (yaml.YAMLError, SyntaxError) as error:
        raise ValueError(f"{name} is malformed: {error}") from error
    if not isinstance(values, dict):
        raise ValueError(f"{name} holds no table of names and values")
    nodes: list[Any] = [values]
    for node in nodes:
        if isinstance(node, dict | list):
            nodes += node.values() if isinstance(node, dict) else node
        if len(nodes) > _MOST_NODES:
            raise ValueError(f"{name} is past the limit of {_MOST_NODES} values")
    return values


def merged(values: Values, more: Values) -> Values:
    """Join two tables. As in DVC, no value may be given twice."""
    joined = dict(values)
    for key, value in more.items():
        if isinstance(value, dict) and isinstance(joined.get(key), dict):
            value = merged(joined[key], value)
        elif key in joined:
            raise ValueError(f"`{key}` is defined twice")
        joined[key] = value
    return joined


def filled(template: Any, values: Values, options: Mapping[str, str] | None = None) -> Any:
    """Fill in every field. Given DVC's `parsing` options, a table becomes a command's options."""
    if isinstance(template, dict):
        return {filled(k, values): filled(v, values, options) for k, v in template.items()}
    if isinstance(template, list):
        return [filled(each, values, options) for each in template]
    if not isinstance(template, str):
        return template
    if (field := _FIELD.match(template)) and field[0] == template:
        return _value(field[1], values)

    def text_of(field: re.Match[str]) -> str:
        value = _value(field[1], values)
        if isinstance(value, dict) and options is not None:
            return " ".join(_as_options(value, options))
        if isinstance(value, dict | list):
            raise ValueError(f"{field[0]} is a list or a table, which cannot stand in a text")
        return as_text(value)

    return _FIELD.sub(text_of, template).replace("\\${", "${")


def as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _parsed(name: str, text: str) -> Any:
    if name.endswith(".json"):
        return json.loads(text)
    if name.endswith(".toml"):
        return tomllib.loads(text)
    if name.endswith(".py"):
        return _constants(ast.parse(text).body)
    return yaml.load(text, _DvcYaml)


def _constants(body: list[ast.stmt]) -> Values:
    found: Values = {}
    for statement in body:
        match statement:
            case ast.ClassDef(name):
                found[name] = _constants(statement.body)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                try:
                    found[name] = ast.literal_eval(value or "")
                except (ValueError, TypeError, SyntaxError):
                    continue  # a field that names it is refused as undefined
    return found


def _value(expression: str, values: Values) -> Any:
    found: Any = values
    for step in expression.replace("[", ".").replace("]", "").split("."):
        step = step.strip()
        if isinstance(found, dict) and step in found:
            found = found[step]
        elif isinstance(found, list) and re.fullmatch(r"-?\d+", step):
            if not -len(found) <= int(step) < len(found):
                raise ValueError(f"${{{expression}}} is past the end of its list")
            found = found[int(step)]
        else:
            raise ValueError(f"${{{expression}}} is not defined in params.yaml or under `vars`")
    return found


def _as_options(table: Values, options: Mapping[str, str], prefix: str = "") -> Iterator[str]:
    for key, value in table.items():
        name = f"{prefix}{key}"
        if isinstance(value, dict):
            yield from _as_options(value, options, f"{name}.")
        elif value is True:
            yield f"--{name}"
        elif value is False:
            if options.get("bool") == "boolean_optional":
                yield f"--no-{name}"
        else:
            for index, item in enumerate(value if isinstance(value, list) else [value]):
                if isinstance(item, dict | list):
                    raise ValueError(f"`{name}` has a list within a list, which is no option")
                if index == 0 or options.get("list") == "append":
                    yield f"--{name}"
                yield _quoted(item) if isinstance(item, str) else str(item)


def _quoted(word: str) -> str:
    return subprocess.list2cmdline([word]) if sys.platform == "win32" else shlex.quote(word)
