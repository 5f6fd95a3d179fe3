"""Rewrites of a parameter where it is data: in dicts, grids and lists, and where they are read."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from harness.explain.editing.arguments import CallChange
from harness.explain.editing.code import Span, Statement, last_name
from harness.explain.editing.rewrites import passed_to

_TAKE_KEYS = ("dict", "set_params", "update", "partial")


def entries(statement: Statement) -> Iterator[tuple[ast.AST, str, ast.expr]]:
    """Yield the keys that a statement spells out, each with its node and its value."""
    takers = {*_TAKE_KEYS, *statement.names.forwarding} - {"__init__", "fit"}
    for node in statement.nodes:
        if isinstance(node, ast.Dict):
            for key, value in zip(node.keys, node.values, strict=True):
                if isinstance(key, ast.Constant) and isinstance(key.value, str):
                    yield key, key.value, value
        elif isinstance(node, ast.Call) and last_name(node.func) in takers:
            own = statement.names.forwarding.get(last_name(node.func), ())
            for each in node.keywords:
                if each.arg and each.arg not in own:
                    yield each, each.arg, each.value
        elif isinstance(node, ast.Assign):
            for target in node.targets:
                key = target.slice if isinstance(target, ast.Subscript) else None
                if isinstance(key, ast.Constant) and isinstance(key.value, str):
                    yield key, key.value, node.value


def renamed_key(key: str, old: str, new: str) -> str:
    """Rename a parameter in a key such as `param_bag__base_estimator__depth`."""
    prefix = "param_" if key.startswith("param_") and key != old else ""
    parts = key.removeprefix(prefix).split("__")
    return prefix + "__".join(new if part == old else part for part in parts)


@dataclass(frozen=True)
class RenameKey:
    """Rename a key where a dict, a grid or `set_params` has it, and where the code reads it."""

    old: str
    new: str
    with_readers: bool = True

    def __call__(self, statement: Statement) -> Iterator[Span]:
        keys = {node: key for node, key, _ in entries(statement)}
        for node in statement.nodes if self.with_readers else ():
            read: list[ast.expr] = []
            if isinstance(node, ast.Subscript):
                read = getattr(node.slice, "elts", [node.slice])
            elif isinstance(node, ast.Call) and last_name(node.func) in ("get", "pop"):
                read = node.args[:1]
            keys |= {n: n.value for n in read if isinstance(n, ast.Constant)}  # type: ignore[misc]
        for node, key in keys.items():
            start, end = statement.code.span(node)
            at = statement.code.text.find(key, start, end) if isinstance(key, str) else -1
            if at >= 0:
                yield at, at + len(key), renamed_key(key, self.old, self.new)


@dataclass(frozen=True)
class DropKey:
    """Take a parameter out of the dicts that hold it."""

    name: str

    def __call__(self, statement: Statement) -> Iterator[Span]:
        code = statement.code
        for node, key, value in entries(statement):
            holder = code.parents[node]
            if key.split("__")[-1] != self.name:
                continue
            if isinstance(holder, ast.Call):
                yield code.replace(holder, CallChange(drop=[key]).apply(code.source(holder)))
            elif isinstance(holder, ast.Dict):
                index = holder.values.index(value)
                following = holder.keys[index + 1 : index + 2]
                if following and following[0]:
                    yield code.span(node)[0], code.span(following[0])[0], ""
                elif index:
                    yield code.span(holder.values[index - 1])[1], code.span(value)[1], ""
                else:
                    yield code.replace(holder, "{}")


@dataclass(frozen=True)
class ConvertKey:
    """Put a parameter's value into a template, in place of `{}`, where a dict or a grid has it."""

    name: str
    template: str

    def __call__(self, statement: Statement) -> Iterator[Span]:
        code = statement.code
        for _, key, value in entries(statement):
            if key.split("__")[-1] == self.name:
                yield code.replace(value, self.template.replace("{}", code.source(value)))


@dataclass(frozen=True)
class Respell:
    """Replace one value of a parameter: in the calls of `subject`, or else where it is data."""

    parameter: str
    old: Any
    new: Any
    subject: str = ""
    order: tuple[str, ...] = ()
    only_keyed: bool = False

    def __call__(self, statement: Statement) -> Iterator[Span]:
        for holder in self._arguments(statement) if self.subject else self._data(statement):
            pending = [holder]
            for item in pending:
                pending += getattr(item, "elts", [])
                if isinstance(item, ast.Constant) and repr(item.value) == repr(self.old):
                    yield statement.code.replace(item, statement.code.spell(self.new))

    def _arguments(self, statement: Statement) -> Iterator[ast.expr]:
        for call in statement.calls(self.subject):
            if value := passed_to(call, self.order).get(self.parameter):
                yield value

    def _data(self, statement: Statement) -> Iterator[ast.expr]:
        for _, key, value in entries(statement):
            if key.split("__")[-1] == self.parameter:
                yield value
        # A word is distinctive enough to follow into variables. A number or None is not.
        for node in statement.nodes if isinstance(self.old, str) and not self.only_keyed else ():
            if isinstance(node, ast.For | ast.comprehension):
                yield from node.iter.args if isinstance(node.iter, ast.Call) else [node.iter]
            elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                if isinstance(getattr(node, "targets", [node])[0], ast.Name | ast.AnnAssign):
                    yield node.value
            elif isinstance(node, ast.Call) and last_name(node.func) in statement.names.defined:
                yield from (*node.args, *(each.value for each in node.keywords))
            elif isinstance(node, ast.Dict) and "_" in self.old:
                yield from node.values
            elif isinstance(node, ast.arguments):
                yield from node.defaults
            elif isinstance(node, ast.keyword) and node.arg in ("default", self.parameter):
                yield node.value
