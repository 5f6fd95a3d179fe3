"""Expressions that give a value the type, shape or labels that it had."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from harness.explain.editing.code import Span, Statement, last_name
from harness.explain.editing.names import with_libraries
from harness.explain.tracing import TracedValue

_MOST_COLUMNS = 12  # that an edit spells out
# How to get a value of the old type, by the name of that type.
_CONVERSIONS = {
    "list": ["list({})", "{}.tolist()"],
    "tuple": ["tuple({})"],
    "ndarray": ["numpy.asarray({})", "{}.toarray()", "numpy.atleast_1d({})"],
    "matrix": ["numpy.asmatrix({})"],
    "float": ["float({})"],
    "float64": ["numpy.float64({})", "{}.item()"],
    "int": ["int({})"],
    "csr_matrix": ["scipy.sparse.csr_matrix({})"],
    "csc_matrix": ["scipy.sparse.csc_matrix({})"],
    "coo_matrix": ["scipy.sparse.coo_matrix({})"],
    "DataFrame": ["pandas.DataFrame({})"],
    "Series": ["pandas.Series({})"],
}


@dataclass(frozen=True)
class Adapter:
    """A rewrite that puts some expressions of a statement into a template, in place of `{}`."""

    dumps: frozenset[str]
    template: str
    words: str

    @classmethod
    def around(cls, nodes: Sequence[ast.expr], template: str) -> "Adapter":
        name = last_name(getattr(nodes[0], "func", nodes[0])) or "…"
        return cls(frozenset(map(ast.dump, nodes)), template, template.replace("{}", name))

    def __call__(self, statement: Statement) -> Iterator[Span]:
        code, pending = statement.code, set(self.dumps)
        before, _, after = with_libraries(code.quoted(self.template)).partition("{}")
        for node in statement.nodes:
            if isinstance(node, ast.expr) and ast.dump(node) in pending:
                pending.remove(ast.dump(node))
                is_operand = not before or after != ")"
                text = before + (code.operand(node) if is_operand else code.source(node)) + after
                # A call's only argument, if it is a generator, includes the call's brackets.
                is_sole = isinstance(node, ast.GeneratorExp) and (
                    code.span(node)[1] == code.span(code.parents[node])[1]
                )
                yield code.replace(node, f"({text})" if is_sole else text)


def restoring(old: TracedValue, new: TracedValue) -> Iterator[str]:
    """Yield templates that may turn the new value into the old one."""
    if old.columns and new.columns and old.type_name == new.type_name:
        yield from _of_tables(old, new)
    if not old.reshaping(new):
        return
    if old.shape is not None and new.shape is not None and old.shape != new.shape:
        if old.shape == new.shape[::-1]:
            yield "{}.T"
        elif old.size == new.size and len(old.shape) == 1:
            yield "numpy.ravel({})"
        elif old.size == new.size and not old.shape:
            yield "{}.item()"
        elif old.size == new.size and len(old.shape) == 2 and 1 in old.shape:
            shape = "(1, -1)" if old.shape[0] == 1 else "(-1, 1)"
            yield f"numpy.reshape({{}}, {shape})"
    if old.type_name != new.type_name and old.size == new.size:
        is_named_now = old.type_name == "tuple" and new.type_name in ("dict", "Bunch")
        yield from ["tuple({}.values())"] if is_named_now else _CONVERSIONS.get(old.type_name, ())
    if len(old.dtypes) == len(new.dtypes) == 1 and old.dtypes != new.dtypes:
        yield f"{{}}.astype('{old.dtypes[0]}')"


def _of_tables(old: TracedValue, new: TracedValue) -> Iterator[str]:
    if new.levels > old.levels:
        added = list(range(new.levels - old.levels))
        flattened = f"{{}}.droplevel({added if len(added) > 1 else 0})"
        yield from (flattened, flattened + ".sort_index()")
    if old.type_name == "DataFrame":
        yield from _of_columns(dict(old.columns), dict(new.columns))
    if old.shape == new.shape and not old.has_value_of(new):
        yield "{}.sort_index()"


def _of_columns(old: dict[str, str], new: dict[str, str]) -> Iterator[str]:
    """Both hold each column's type under its name, which is written as in code."""
    if list(old) == list(new):
        retyped = [f"{name}: '{old[name]}'" for name in old if old[name] != new[name] != "str"]
        if 0 < len(retyped) <= _MOST_COLUMNS and len({*old.values()}) > 1:
            yield f"{{}}.astype({{{', '.join(retyped)}}})"
    elif old.keys() == new.keys() and list(old) == sorted(old):
        yield "{}.sort_index(axis=1)"
    elif old.keys() <= new.keys() and len(old) <= _MOST_COLUMNS:
        yield f"{{}}[[{', '.join(old)}]]"
    elif len(old) == len(new):
        renamed = [f"{now}: {was}" for was, now in zip(old, new, strict=True) if was != now]
        if len(renamed) <= _MOST_COLUMNS:
            yield f"{{}}.rename(columns={{{', '.join(renamed)}}})"
