"""Write a usage out as a short script, which is the same text on every release."""

import ast
from collections.abc import Iterator, Sequence

from harness.atlas.topics import METHODS, ImportPath, Topic
from harness.atlas.usages import PARTS, Usage

_OWN_NAMES = ("model", "splitter", "hasattr", "list")
_WHILE_FITTING = ("predict", "transform")


def title(topic: Topic, usage: Usage) -> str:
    return _call(topic, usage) + (f" on {', '.join(usage.data)}" if usage.data else "")


def script(topic: Topic, usage: Usage) -> str:
    body = "\n".join(_body(topic, usage))
    used = {node.id for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)}
    used -= {topic.name, *_OWN_NAMES}
    lines = [f"from {PARTS[part]} import {part}" for part in sorted(used & PARTS.keys())]
    lines += _import(topic.name, topic.homes)
    if data := sorted(used - PARTS.keys()):
        lines += ["", f"from atlas_data import {', '.join(data)}"]
    return "\n".join([*lines, "", body, ""])


def _import(name: str, homes: Sequence[ImportPath]) -> list[str]:
    """Return the lines that import it from its newest home, or else an earlier one."""
    (home, *earlier) = homes
    lines = [f"from sklearn.experimental import {home.switch}"] if home.switch else []
    lines.append(f"from {home.module} import {name}")
    if not earlier:
        return lines
    return ["try:", *_indented(lines), "except ImportError:", *_indented(_import(name, earlier))]


def _body(topic: Topic, usage: Usage) -> Iterator[str]:
    call, data = _call(topic, usage), ", ".join(usage.data)
    if not usage.data:
        yield call
        return
    if topic.newest.kind == "splitter":
        yield f"splitter = {call}"
        yield f"list(splitter.split({data}))"
        return
    yield f"model = {call}"
    # Some estimators give their output only while they are fitted.
    outputs = (m for m in _WHILE_FITTING if not topic.ever_has(m))
    fit = next((f"fit_{m}" for m in outputs if topic.always_has(f"fit_{m}")), "fit")
    yield f"model.{fit}({data})"
    new = [f"{name}_new" for name in usage.data]
    for method in filter(topic.ever_has, METHODS):
        line = f"model.{method}({', '.join(new if method == 'score' else new[:1])})"
        if topic.always_has(method):
            yield line
        elif usage.optional_methods:
            yield f'if hasattr(model, "{method}"):'
            yield from _indented([line])


def _call(topic: Topic, usage: Usage) -> str:
    return f"{topic.name}({', '.join(usage.arguments)})"


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines]
