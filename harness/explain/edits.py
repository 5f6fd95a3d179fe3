"""Small edits of Python source that leave the rest of its formatting alone."""

import ast
import io
import re
import tokenize
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from harness.records import Place

Span = tuple[int, int, str]  # replace the characters from, up to, with


class Code:
    """Source text, addressed by character offset."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tree = ast.parse(text)
        self.lines = io.StringIO(text, newline="").readlines()
        self._starts = [0]
        for line in self.lines:
            self._starts.append(self._starts[-1] + len(line))
        self.newline = "\r\n" if "\r\n" in text else "\n"

    def span(self, node: Any) -> tuple[int, int]:
        return self._at(node.lineno, node.col_offset), self._at(
            node.end_lineno, node.end_col_offset
        )

    def _at(self, line: int, utf8_column: int) -> int:
        return self._starts[line - 1] + len(self.lines[line - 1].encode()[:utf8_column].decode())

    def nodes_at(self, line: int) -> Iterator[ast.AST]:
        """The statements that start on `line` and their expressions, but not their bodies."""
        pending: list[ast.AST] = [
            node
            for node in ast.walk(self.tree)
            if isinstance(node, ast.stmt) and node.lineno == line
        ]
        for node in pending:
            yield node
            pending += [c for c in ast.iter_child_nodes(node) if not isinstance(c, ast.stmt)]

    def imports(self) -> Iterator[tuple[ast.ImportFrom, ast.alias]]:
        for node in ast.walk(self.tree):
            if isinstance(node, ast.ImportFrom):
                yield from ((node, alias) for alias in node.names)

    def calls(self, line: int, subject: str) -> list[ast.Call]:
        names = {subject} | {a.asname for _, a in self.imports() if a.name == subject and a.asname}
        return [
            node
            for node in self.nodes_at(line)
            if isinstance(node, ast.Call)
            and getattr(node.func, "id", getattr(node.func, "attr", "")) in names
        ]

    def arguments(self, call: ast.Call) -> list[tuple[int, int]]:
        """Each argument's span, with any brackets around it, which the tree leaves out."""
        begin, end = self.span(call.func)[1], self.span(call)[1]
        segment = Code("_" + self.text[begin:end].lstrip(") \t"))
        begin = end - len(segment.text)
        spans: list[tuple[int, int]] = []
        depth, is_open = 0, False
        for token in tokenize.generate_tokens(iter(segment.lines).__next__):
            if not token.string.strip() or token.type == tokenize.COMMENT:
                continue
            mark = token.string if token.type == tokenize.OP else ""
            depth -= mark in (")", "]", "}")
            if depth == 1 and mark == ",":
                is_open = False
            elif depth >= 1:
                first, last = (begin + segment._starts[r - 1] + c for r, c in token[2:4])
                spans.append((spans.pop()[0] if is_open else first, last))
                is_open = True
            depth += mark in ("(", "[", "{")
        return spans

    def indent_at(self, offset: int) -> str | None:
        """None unless only white space stands before `offset` on its line."""
        before = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return None if before.strip() else before

    def spell(self, value: Any) -> str:
        if isinstance(value, str) and '"' not in value:
            prefers_single = self.text.count("'") > self.text.replace('"""', "").count('"')
            return repr(value) if prefers_single else f'"{repr(value)[1:-1]}"'
        return repr(tuple(value) if isinstance(value, list) else value)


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
        for name, value in self.values.items():
            if name not in passed:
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

    def next_span(self, code: Code, line: int) -> Span | None:
        for node in code.nodes_at(line):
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


Edit = SetArguments | Rename | MoveImport


def edited_parameters(edits: Iterable[Edit]) -> Iterator[str]:
    for edit in edits:
        if isinstance(edit, SetArguments):
            yield from (*edit.values, *edit.drop, *edit.rename, *edit.rename.values())
