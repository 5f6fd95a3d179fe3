"""Rewrites of one statement: its calls, its attributes and its imports."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from harness.explain.editing.arguments import CallChange
from harness.explain.editing.changes import without_aliases
from harness.explain.editing.code import Span, Statement, last_name
from harness.explain.editing.names import Import, bindings, library


@dataclass(frozen=True)
class SetArguments:
    """Change the calls of `subject`. One that already passes one of `values` keeps its own."""

    subject: str
    values: Mapping[str, Any] = field(default_factory=dict)
    drop: tuple[str, ...] = ()  # a call that does not pass these is left alone
    rename: Mapping[str, str] = field(default_factory=dict)
    order: tuple[str, ...] = ()  # the subject's parameters, to know those passed by position
    name_from: int | None = None  # positional arguments from this one on get their keywords
    callee: str = ""  # call this instead; a leading dot makes it a method of the same object

    def __call__(self, statement: Statement) -> Iterator[Span]:
        for call in statement.calls(self.subject):
            if change := self._change(statement, call):
                yield statement.code.replace(call, change.apply(statement.code.source(call)))

    def _change(self, statement: Statement, call: ast.Call) -> CallChange | None:
        code, keywords = statement.code, {each.arg: each.value for each in call.keywords}
        if not {*self.drop, *self.rename} <= keywords.keys():
            return None
        passed = {*keywords, *self.order[: len(call.args)]}
        values = {name: code.spell(v) for name, v in self.values.items() if name not in passed}
        change = CallChange(rename=self.rename, values=values, drop=self.drop, callee=self.callee)
        if self.callee.startswith(".") and isinstance(call.func, ast.Attribute):
            change = replace(change, callee=code.operand(call.func.value) + self.callee)
        if self.name_from is not None and self.name_from < len(call.args):
            names = ("",) * self.name_from + self.order[self.name_from :]
            change = replace(change, name_positional=names)
        return None if change == CallChange() else replace(change, quote=code.quote)


@dataclass(frozen=True)
class Convert:
    """Put a parameter's value into a template, in place of `{}`, where `subject` is called."""

    subject: str
    parameter: str
    template: str
    order: tuple[str, ...] = ()

    def __call__(self, statement: Statement) -> Iterator[Span]:
        code, key = statement.code, statement.code.spell(self.parameter)
        for call in statement.calls(self.subject):
            passed = passed_to(call, self.order)
            if (value := passed.get(self.parameter)) is not None:
                yield code.replace(value, self.template.replace("{}", code.source(value)))
            elif (spread := passed.get(None)) is not None:
                converted = self.template.replace("{}", f"{code.operand(spread)}[{key}]")
                yield code.replace(spread, f"{{**{code.operand(spread)}, {key}: {converted}}}")


def passed_to(call: ast.Call, order: tuple[str, ...]) -> dict[str | None, ast.expr]:
    """Return a call's arguments by name. What a `**` brings is under None."""
    passed: dict[str | None, ast.expr] = dict(zip(order, call.args, strict=False))
    return passed | {each.arg: each.value for each in call.keywords}


@dataclass(frozen=True)
class Wrap:
    """Put each call of `subject` into a template, in place of `{}`."""

    subject: str
    template: str

    def __call__(self, statement: Statement) -> Iterator[Span]:
        for call in statement.calls(self.subject):
            text = self.template.replace("{}", statement.code.source(call))
            yield statement.code.replace(call, text)


@dataclass(frozen=True)
class RenameAttribute:
    old: str
    new: str

    def __call__(self, statement: Statement) -> Iterator[Span]:
        for node in statement.nodes:
            if isinstance(node, ast.Attribute) and node.attr == self.old:
                end = statement.code.span(node)[1]
                yield end - len(self.old), end, self.new
            elif isinstance(node, ast.Call) and last_name(node.func) in ("hasattr", "getattr"):
                for name in node.args[1:2]:
                    if isinstance(name, ast.Constant) and name.value == self.old:
                        yield statement.code.replace(name, statement.code.spell(self.new))


@dataclass(frozen=True)
class Relocate:
    """Take a library's name from elsewhere. A name that was imported by itself keeps its alias."""

    homes: Mapping[str, str]  # dotted names, old to new; "" drops an import that nothing uses

    def __call__(self, statement: Statement) -> Iterator[Span]:
        if isinstance(statement.node, Import):
            yield from self._in_import(statement, statement.node)
        for node in statement.nodes:
            home = self.homes.get(statement.names.dotted(node))
            is_builtin = bool(home) and str(home).startswith("builtins.")
            if home and (isinstance(node, ast.Attribute) or is_builtin):
                yield statement.code.replace(node, library(home))

    def _in_import(self, statement: Statement, node: Import) -> Iterator[Span]:
        gone, added = [], dict[str, list[str]]()
        for alias, name, dotted in bindings(node):
            home = self.homes.get(alias.name if isinstance(node, ast.Import) else dotted)
            if home is not None:
                gone.append(alias)
            if home and not home.startswith("builtins."):
                module, _, last = home.rpartition(".")
                is_same = name in (last, "*")
                added.setdefault(module, []).append(last if is_same else f"{last} as {name}")
        if not added:
            yield from without_aliases(statement, gone) if gone else ()
            return
        lines = [
            f"from {module} import {', '.join(names)}" if module else f"import {', '.join(names)}"
            for module, names in added.items()
        ]
        code = statement.code
        start, end = code.span(node)
        indent = code.indent_at(start)
        separator = "; " if indent is None else code.newline + indent
        if len(gone) == len(node.names):
            yield start, end, separator.join(lines)
        else:
            yield from without_aliases(statement, gone)
            yield end, end, separator + separator.join(lines)
