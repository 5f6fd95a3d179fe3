"""Python source, taken apart far enough to edit it by character."""

import ast
import io
import tokenize
from collections.abc import Iterator
from typing import Any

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
        self.statements: dict[int, list[ast.stmt]] = {}  # by their first line
        for node in ast.walk(self.tree):
            if isinstance(node, ast.stmt):
                self.statements.setdefault(node.lineno, []).append(node)

    def span(self, node: Any) -> tuple[int, int]:
        return self._at(node.lineno, node.col_offset), self._at(
            node.end_lineno, node.end_col_offset
        )

    def _at(self, line: int, utf8_column: int) -> int:
        return self._starts[line - 1] + len(self.lines[line - 1].encode()[:utf8_column].decode())

    def nodes_at(self, line: int) -> Iterator[ast.AST]:
        """The statements that start on `line` and their expressions, but not their bodies."""
        pending: list[ast.AST] = [*self.statements.get(line, ())]
        for node in pending:
            yield node
            pending += [c for c in ast.iter_child_nodes(node) if not isinstance(c, ast.stmt)]

    def imports(self) -> Iterator[tuple[ast.ImportFrom, ast.alias]]:
        for node in ast.walk(self.tree):
            if isinstance(node, ast.ImportFrom):
                yield from ((node, alias) for alias in node.names)

    def calls(self, line: int, subject: str) -> list[ast.Call]:
        names = {subject} | {a.asname for _, a in self.imports() if a.name == subject and a.asname}
        return [n for n in self.nodes_at(line) if isinstance(n, ast.Call) and _called(n) in names]

    def entries(self, line: int) -> Iterator[tuple[ast.AST, str, ast.expr]]:
        """The statement's keys that are spelt out, each with its node and its value."""
        for node in self.nodes_at(line):
            if isinstance(node, ast.Dict):
                for key, value in zip(node.keys, node.values, strict=True):
                    if isinstance(key, ast.Constant) and isinstance(key.value, str):
                        yield key, key.value, value
            elif isinstance(node, ast.Call) and _called(node) in ("dict", "set_params", "update"):
                yield from ((each, each.arg, each.value) for each in node.keywords if each.arg)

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


def _called(call: ast.Call) -> str:
    return getattr(call.func, "id", getattr(call.func, "attr", ""))
