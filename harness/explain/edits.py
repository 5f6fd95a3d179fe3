"""Small edits of Python source that leave the rest of its formatting alone."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from harness.explain.code import Code, Span
from harness.records import Place


@dataclass(frozen=True)
class SetArguments:
    """Change the arguments of the calls to `subject` in the statement at `place`.

    A call that already passes one of `values` keeps its own, unless that is what it is `replacing`.
    """

    place: Place
    subject: str
    values: Mapping[str, Any] = field(default_factory=dict)
    drop: tuple[str, ...] = ()
    rename: Mapping[str, str] = field(default_factory=dict)
    positional: tuple[str, ...] = ()  # names for the positional arguments; "" leaves one as it is
    replacing: Mapping[str, Any] = field(default_factory=dict)
    order: tuple[str, ...] = ()  # the subject's parameters, to know those passed by position

    def next_span(self, code: Code, line: int) -> Span | None:
        spans = (self._in_call(code, call) for call in code.calls(line, self.subject))
        return next(filter(None, spans), None)

    def _in_call(self, code: Code, call: ast.Call) -> Span | None:
        arguments = code.arguments(call)
        if 0 < len(call.args) <= len(self.positional) and self.positional[len(call.args) - 1]:
            start = arguments[len(call.args) - 1][0]
            return start, start, f"{self.positional[len(call.args) - 1]}="
        keywords = {keyword.arg or "": keyword for keyword in call.keywords}
        passed = dict(zip(self.order, call.args, strict=False))
        passed |= {name: keyword.value for name, keyword in keywords.items()}
        for name, old in self.replacing.items():
            node = passed.get(name)
            if isinstance(node, ast.Name) or (isinstance(node, ast.Constant) and node.value == old):
                return *code.span(node), code.spell(self.values[name])
        if self.replacing or any(name not in keywords for name in self.drop):
            return None
        spread = keywords[""].value if "" in keywords else None
        for name, value in self.values.items():
            if name not in passed and spread is not None:
                # What `**` brings may hold it too, and must then win.
                if name not in (getattr(key, "value", "") for key in getattr(spread, "keys", ())):
                    start, end = code.span(spread)
                    entry = f"{code.spell(name)}: {code.spell(value)}"
                    return start, end, f"{{{entry}, **{code.text[start:end]}}}"
            elif name not in passed:
                return _addition(code, call, arguments, f"{name}={code.spell(value)}")
        for name, keyword in keywords.items():
            start = code.span(keyword)[0]
            if name in self.drop:
                return _removal(code, arguments, [span[0] for span in arguments].index(start))
            if name in self.rename:
                return start, start + len(name), self.rename[name]
        return None


def _addition(code: Code, call: ast.Call, arguments: list[tuple[int, int]], text: str) -> Span:
    if not arguments:
        end = code.span(call)[1] - 1
        return end, end, text
    start, end = arguments[-1]
    indent = code.indent_at(start)
    rest_of_line = re.match(r",[ \t]*(#[^\r\n]*)?(?=\r?\n)", code.text[end:])
    if indent is not None and rest_of_line:
        return end + rest_of_line.end(), end + rest_of_line.end(), f"{code.newline}{indent}{text},"
    return end, end, f", {text}"


def _removal(code: Code, arguments: list[tuple[int, int]], index: int) -> Span:
    start, end = arguments[index]
    indent = code.indent_at(start)
    rest_of_line = re.match(r",?[ \t]*(#[^\r\n]*)?\r?\n", code.text[end:])
    if indent is not None and rest_of_line:
        return start - len(indent), end + rest_of_line.end(), ""
    if index + 1 < len(arguments):
        return start, arguments[index + 1][0], ""
    if index and "#" not in code.text[arguments[index - 1][1] : start]:
        return arguments[index - 1][1], end, ""
    return start, end + code.text.startswith(",", end), ""


@dataclass(frozen=True)
class Rename:
    """Use another attribute or function in the statement at `place`."""

    place: Place
    old: str
    new: str
    passing: str = ""  # only in calls that have this keyword

    def next_span(self, code: Code, line: int) -> Span | None:
        nodes = list(code.nodes_at(line))
        if self.passing:
            calls = (node for node in nodes if isinstance(node, ast.Call))
            nodes = [c.func for c in calls if any(k.arg == self.passing for k in c.keywords)]
        for node in nodes:
            if isinstance(node, ast.Attribute) and node.attr == self.old:
                end = code.span(node)[1]
                return end - len(self.old), end, self.new
            if isinstance(node, ast.Name) and node.id == self.old:
                names = [alias for _, alias in code.imports()]
                source = next((alias for alias in names if alias.name == self.old), None)
                if source and not any(alias.name == self.new for alias in names):
                    end = code.span(source)[1]
                    return end, end, f", {self.new}"
                return *code.span(node), self.new
        return None


@dataclass(frozen=True)
class MoveImport:
    """Take `name` from elsewhere: `module`'s `new_name`, or with no `module`, that package."""

    place: Place
    name: str
    module: str
    new_name: str

    def next_span(self, code: Code, line: int) -> Span | None:
        for node, alias in code.imports():
            is_moved = (node.module, alias.name) == (self.module, self.new_name)
            if node.lineno != line or alias.name != self.name or is_moved:
                continue
            bound = alias.asname or alias.name
            moved = self.new_name + (f" as {bound}" if bound != self.new_name else "")
            statements = [
                f"from {self.module} import {moved}" if self.module else f"import {moved}"
            ]
            if others := [ast.unparse(other) for other in node.names if other is not alias]:
                statements.insert(0, f"from {node.module} import {', '.join(others)}")
            start, end = code.span(node)
            indent = code.indent_at(start)
            return start, end, ("; " if indent is None else code.newline + indent).join(statements)
        return None


@dataclass(frozen=True)
class RenameKey:
    """Rename a parameter where it is a key: of a dict, of a search's grid, or in `set_params`."""

    place: Place
    old: str
    new: str

    def next_span(self, code: Code, line: int) -> Span | None:
        for node, key, _ in code.entries(line):
            parts = key.split("__")
            if self.old in parts:
                renamed = "__".join(self.new if part == self.old else part for part in parts)
                start = code.text.index(key, code.span(node)[0])
                return start, start + len(key), renamed
        return None


@dataclass(frozen=True)
class Respell:
    """Replace a parameter's value where it is data: under its key, in a list, or in a variable."""

    place: Place
    parameter: str
    old: str
    new: Any

    def next_span(self, code: Code, line: int) -> Span | None:
        nodes = list(code.nodes_at(line))
        holders = [v for _, key, v in code.entries(line) if key.split("__")[-1] == self.parameter]
        holders += [node.iter for node in nodes if isinstance(node, ast.For | ast.comprehension)]
        holders += [node.value for node in nodes if isinstance(node, ast.Assign)]
        for holder in holders:
            for item in getattr(holder, "elts", [holder]):
                if isinstance(item, ast.Constant) and item.value == self.old:
                    return *code.span(item), code.spell(self.new)
        return None


Edit = SetArguments | Rename | MoveImport | RenameKey | Respell


def edited_parameters(edits: Iterable[Edit]) -> Iterator[str]:
    for edit in edits:
        if isinstance(edit, SetArguments):
            yield from (*edit.values, *edit.drop, *edit.rename, *edit.rename.values())
        elif isinstance(edit, RenameKey):
            yield from (edit.old, edit.new)
        elif isinstance(edit, Respell):
            yield edit.parameter
