"""Python source, addressed by character, and the statements in it."""

import ast
import functools
import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from harness.explain.editing.names import Names
from harness.records import Place

Span = tuple[int, int, str]  # replace the characters from, up to, with

_TIGHT = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.List, ast.Dict, ast.Constant)


class Code:
    """A script, a module or one cell of a notebook."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tree = ast.parse(text)
        self.lines = io.StringIO(text, newline="").readlines()
        self.starts = [0]
        for line in self.lines:
            self.starts.append(self.starts[-1] + len(line))
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self.parents = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }
        found = (node for node in self.parents if isinstance(node, ast.stmt))
        self.statements = sorted(found, key=lambda node: (node.lineno, node.col_offset))

    def span(self, node: Any) -> tuple[int, int]:
        start = self._at(node.lineno, node.col_offset)
        return start, self._at(node.end_lineno, node.end_col_offset)

    def _at(self, line: int, utf8_column: int) -> int:
        before = self.lines[line - 1].encode()[:utf8_column]
        return self.starts[line - 1] + len(before.decode(errors="ignore"))

    def source(self, node: ast.AST) -> str:
        return self.text[slice(*self.span(node))]

    def operand(self, node: ast.AST) -> str:
        """Return the node's source in a form that an attribute or an operator may follow."""
        return self.source(node) if isinstance(node, _TIGHT) else f"({self.source(node)})"

    def replace(self, node: ast.AST, text: str) -> Span:
        """Return the span that puts `text` in the node's place."""
        outer = self.ancestor(node, ast.JoinedStr)
        if outer is not None:  # before Python 3.12, a field cannot hold its own string's quote
            quote = self.source(outer)[-1]
            text = text.replace(quote, "'" if quote == '"' else '"')
        return *self.span(node), text

    def ancestor(self, node: ast.AST, kind: Any) -> Any:
        while node in self.parents:
            node = self.parents[node]
            if isinstance(node, kind):
                return node
        return None

    def is_located(self, node: ast.AST) -> bool:
        """Before Python 3.12, `ast` may misplace what stands inside an f-string."""
        if not isinstance(node, ast.expr) or self.ancestor(node, ast.JoinedStr) is None:
            return True
        try:
            return ast.unparse(ast.parse(f"({self.source(node)})")) == ast.unparse(node)
        except (SyntaxError, IndexError):
            return False

    def indent_at(self, offset: int) -> str | None:
        """Return what stands before `offset` on its line, if that is only white space."""
        before = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return None if before.strip() else before

    def spell(self, value: Any) -> str:
        """Write a value with the quotes that the code prefers."""
        return self.quoted(repr(tuple(value) if isinstance(value, list) else value))

    def quoted(self, text: str) -> str:
        """Give generated code, which has single quotes, those that this code prefers."""
        return text if '"' in text else text.replace("'", self.quote)

    @property
    def quote(self) -> str:
        """The quotation mark that the code prefers."""
        return "'" if self.text.count("'") > self.text.replace('"""', "").count('"') else '"'


@functools.lru_cache(maxsize=4096)
def parsed(text: str) -> Code | None:
    """Return None for syntax that the host's own Python does not know."""
    try:
        return Code(text)
    except (SyntaxError, ValueError, RecursionError):
        return None


@dataclass(frozen=True)
class Statement:
    place: Place  # where it stood before any edit
    node: ast.stmt
    code: Code
    names: Names

    @functools.cached_property
    def nodes(self) -> list[ast.AST]:
        """The statement and its expressions, outermost first, but not the statements in it."""
        found: list[ast.AST] = [self.node]
        for node in found:
            found += [c for c in ast.iter_child_nodes(node) if not isinstance(c, ast.stmt)]
        return [node for node in found if self.code.is_located(node)]

    def calls(self, subject: str = "") -> Iterator[ast.Call]:
        """Yield the calls of that class, function or method, or all calls."""
        for node in self.nodes:
            if isinstance(node, ast.Call) and subject in ("", *self.called(node)):
                yield node

    def called(self, call: ast.Call) -> tuple[str, ...]:
        """Return the name that a call uses, and the one that it was imported under."""
        if last_name(call.func) == "__init__":  # of a base class
            owner = self.code.ancestor(call, ast.ClassDef)
            return tuple(last_name(base) for base in owner.bases) if owner else ()
        return last_name(call.func), self.names.dotted(call.func).rpartition(".")[2]


def last_name(node: ast.AST) -> str:
    return getattr(node, "id", getattr(node, "attr", ""))
