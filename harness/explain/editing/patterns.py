"""Write one shape of code in the place of another. What `...` stands for keeps its layout."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from harness.explain.editing.arguments import CallChange
from harness.explain.editing.code import Code, Span, Statement, last_name
from harness.explain.editing.matching import VARIABLE, Match, Matcher, has_rest, is_rest
from harness.explain.editing.names import Import, with_libraries

_LOOSE_OPERATORS = (ast.BinOp, ast.Compare, ast.BoolOp, ast.IfExp, ast.UnaryOp, ast.Lambda)


@dataclass(frozen=True)
class Pattern:
    """`Matcher` describes `where`, `optional`, `positional` and `after`."""

    find: str
    put: str
    where: Mapping[str, str] = field(default_factory=dict)
    optional: Mapping[str, str] = field(default_factory=dict)
    positional: Sequence[str] = ()
    after: str = ""
    keeps_choices: bool = False  # a keyword that `put` adds gives way to the code's own
    only: int | None = None  # rewrite only this one of a statement's matches

    @cached_property
    def _matcher(self) -> Matcher:
        shape: ast.AST = ast.parse(self.find).body[0]
        if isinstance(shape, ast.Expr) and not self._is_statement:
            shape = shape.value
        return Matcher(shape, self.where, self.optional, self.positional, self.after)

    @cached_property
    def _is_statement(self) -> bool:
        body = ast.parse(self.put).body
        return len(body) > 1 or not isinstance(body[0], ast.Expr)

    def matches(self, statement: Statement) -> Iterator[Match]:
        """Text can take the place of a function only where that is not called."""
        is_text = self.put[0] == self.put[-1] == "'"
        called = {call.func for call in statement.calls()} if is_text else set()
        return (match for match in self._matcher.matches(statement) if match.node not in called)

    def __call__(self, statement: Statement) -> Iterator[Span]:
        for index, match in enumerate(self.matches(statement)):
            if self.only not in (None, index):
                continue
            if isinstance(match.node, Import):
                yield from self._after_imports(match)
            else:
                text = self._written(match)
                if not self._is_statement and _needs_brackets(self.put, match):
                    text = f"({text})"
                yield statement.code.replace(match.node, text)

    def fill(self, template: str, match: Match) -> str:
        """Write the variables' text into a template. `Old_f` joins `Old` and the name of `_f`."""
        for variable, part in match.parts.items():
            name = part if isinstance(part, str) else last_name(part)
            template = template.replace(f"'{variable}'", f"'{name}'")
        if isinstance(callee := match.parts.get("_f"), ast.AST):
            template = re.sub(r"(?<=[a-z])_f\b", last_name(callee), template)

        def written(found: re.Match[str]) -> str:
            before, after = found.string[: found.start()].rstrip(), found.string[found.end() :]
            if found[0] not in match.parts:
                return found[0]
            stands_alone = before[-1:] in "([,=;" and after.lstrip()[:1] in ")],;"
            is_compared = before.endswith(("==", "!=", "<=", ">="))
            return match.text(found[0], as_operand=is_compared or not stands_alone)

        return VARIABLE.sub(written, with_libraries(match.statement.code.quoted(template)))

    def _after_imports(self, match: Match) -> Iterator[Span]:
        """Add `put` below the block of imports that the match is in, unless it is there."""
        code, text = match.statement.code, self.fill(self.put, match)
        below = code.tree.body[code.tree.body.index(match.statement.node) :]
        end = code.starts[[*takewhile(lambda n: isinstance(n, Import), below)][-1].end_lineno or 0]
        if code.quoted(self.put.partition("(")[2]) not in code.text:
            yield end, end, code.newline + text + code.newline

    def _written(self, match: Match) -> str:
        code, template = match.statement.code, Code(self.put)

        def laid_out(text: str) -> str:
            """Give each statement of `put` its own line, where the match has one."""
            indent = code.indent_at(code.span(match.node)[0]) if self._is_statement else None
            if indent is not None:
                text = re.sub("; |\n", code.newline + indent, text)
            return self.fill(text, match)

        calls = (n for n in ast.walk(template.tree) if isinstance(n, ast.Call) and has_rest(n))
        call = next(calls, None)
        if call is None or match.rest is None:
            return laid_out(self.put)
        start, end = template.span(call)
        around = laid_out(self.put[:start] + "\0" + self.put[end:])
        return around.replace("\0", self._changed_call(match, template, call))

    def _changed_call(self, match: Match, template: Code, call: ast.Call) -> str:
        assert match.rest is not None
        (shape, node, names), code = match.rest, match.statement.code

        def part(of: ast.AST) -> str:
            return self.fill(template.source(of), match)

        values = {str(each.arg): part(each.value) for each in call.keywords}
        was = {ast.unparse(each.value): str(each.arg) for each in shape.keywords}
        rename = {
            was[ast.unparse(each.value)]: str(each.arg)
            for each in call.keywords
            if was.get(ast.unparse(each.value)) not in (None, *values)
            and each.arg not in was.values()
        }
        drop = [name for each in shape.keywords if (name := str(each.arg)) not in values]
        named = {each.arg for each in shape.keywords}
        added = [name for name in values if name not in named and self.keeps_choices]
        passed = {*names, *(each.arg for each in node.keywords)}
        values = {n: value for n, value in values.items() if n not in added or n not in passed}
        before, after = ([a for a in c.args if not is_rest(a)] for c in (shape, call))
        is_same = list(map(ast.unparse, before)) == list(map(ast.unparse, after))
        change = CallChange(
            name_positional=names,
            leading=(0, ()) if is_same else (len(before), [part(each) for each in after]),
            rename=rename,
            values=values,
            drop=drop,
            callee="" if ast.unparse(call.func) == ast.unparse(shape.func) else part(call.func),
            quote=code.quote,
        )
        return change.apply(code.source(node))


def _needs_brackets(put: str, match: Match) -> bool:
    value = ast.parse(put, mode="eval").body
    parent = match.statement.code.parents[match.node]
    is_operand = isinstance(parent, (*_LOOSE_OPERATORS, ast.Attribute, ast.Starred)) or (
        isinstance(parent, ast.Subscript) and parent.value is match.node
    )
    is_called = isinstance(parent, ast.Call) and parent.func is match.node
    return isinstance(value, _LOOSE_OPERATORS) and (is_operand or is_called)
