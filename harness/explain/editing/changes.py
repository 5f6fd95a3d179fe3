"""Apply a rewrite to a scenario's statements, and keep its imports in step."""

import ast
import builtins
import functools
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from harness.explain.editing.code import Span, Statement
from harness.explain.editing.names import MARKED, Import, bindings
from harness.explain.editing.program import EditedCell, File, read_file, with_cells
from harness.records import Place
from harness.running import Scenario

Rewrite = Callable[[Statement], Iterable[Span]]
Change = Callable[[Scenario], Scenario]  # returns the same scenario where it finds nothing to do

_MARK = "_harness_name_"


@dataclass(frozen=True)
class InCode:
    """A rewrite of the statements at some places, or of all statements in some files."""

    rewrite: Rewrite
    where: Collection[Place | str]
    helper: str = ""  # a definition that the rewritten code needs

    def __call__(self, scenario: Scenario) -> Scenario:
        paths = (each.file if isinstance(each, Place) else each for each in self.where)
        for path in dict.fromkeys(paths):
            before = read_file(scenario, path)
            wanted: list[str] = []
            file = self._rewritten(before, wanted)
            if file is not before:
                file = _with_imports(_without_unused_imports(before, file, wanted), wanted)
                scenario = with_cells(scenario, before, file.cells)
        return scenario

    def _spans(self, file: File, cell: EditedCell) -> list[Span]:
        is_everywhere = file.path in self.where
        return [
            span
            for statement in file.statements_of(cell)
            if is_everywhere or statement.place in self.where
            for span in self.rewrite(statement)
            if cell.code.text[span[0] : span[1]] != span[2]
        ]

    def _rewritten(self, file: File, wanted: list[str]) -> File:
        """Libraries' names become numbered stand-ins, whose meanings are added to `wanted`."""

        def numbered(span: Span) -> Span:
            wanted.extend(MARKED.findall(span[2]))
            return *span[:2], MARKED.sub(lambda m: f"{_MARK}{wanted.index(m[1])}_", span[2])

        cells, helper = [], self.helper
        for cell in file.cells:
            spans = self._spans(file, cell)
            while spans:
                chosen = _outermost(spans)
                if helper and helper.split()[1].partition("(")[0] not in file.names.defined:
                    text = f"\n\n{helper.strip()}\n\n\n".replace("\n", cell.code.newline)
                    chosen.append(_before_use(cell, chosen[0][0], text))
                    helper = ""
                cell = cell.spliced(map(numbered, chosen)) or cell
                # One match may lie inside another, as in a chain of calls.
                inner = self._spans(file, cell) if len(_outermost(spans)) < len(spans) else []
                spans = inner if len(inner) < len(spans) else []
            cells.append(cell)
        return file if cells == list(file.cells) else File(file.path, cells)


def one_by_one(rewrite: Rewrite, statements: Iterable[Statement]) -> list[InCode]:
    """Return a change for each span of a rewrite, so that a proof can keep only those it needs.

    The last span comes first. Any of them can then be left out without renumbering the others.
    """
    return [
        InCode(functools.partial(_only, rewrite, index), [statement.place])
        for statement in statements
        for index in reversed(range(len(_changing(rewrite, statement))))
    ]


def _changing(rewrite: Rewrite, statement: Statement) -> list[Span]:
    text = statement.code.text
    return sorted({span for span in rewrite(statement) if text[span[0] : span[1]] != span[2]})


def _only(rewrite: Rewrite, index: int, statement: Statement) -> list[Span]:
    return _changing(rewrite, statement)[index : index + 1]


@dataclass(frozen=True)
class NewFile:
    """A file that the edited code needs."""

    path: str
    text: str

    def __call__(self, scenario: Scenario) -> Scenario:
        # One that is there is never replaced. A run shows whether it serves.
        if self.path in scenario.edits or (scenario.root / self.path).exists():
            return scenario
        return replace(scenario, edits={**scenario.edits, self.path: self.text})


def unbound_by(before: Scenario, after: Scenario) -> set[str]:
    """Return the names that the code still uses, and whose imports an edit took away."""
    names: set[str] = set()
    for path, text in after.edits.items():
        if path.endswith((".py", ".ipynb")) and before.edits.get(path) != text:
            was, now = read_file(before, path).names, read_file(after, path).names
            names |= (was.bound.keys() - now.bound.keys() - now.defined) & now.used
    return names - set(dir(builtins))


def _outermost(spans: Sequence[Span]) -> list[Span]:
    chosen: list[Span] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not chosen or span[0] >= chosen[-1][1]:
            chosen.append(span)
    return chosen


def _before_use(cell: EditedCell, offset: int, text: str) -> Span:
    """Insert whole lines after the last import that comes before `offset`."""
    code = cell.code
    earlier = [node for node in code.tree.body if code.span(node)[0] <= offset]
    imports = [node for node in earlier[:-1] if isinstance(node, Import)]
    if imports:
        at = code.starts[imports[-1].end_lineno or 0]
    else:
        user = earlier[-1] if earlier else code.tree.body[0]
        first = min(node.lineno for node in (user, *getattr(user, "decorator_list", ())))
        at = code.starts[first - 1]
        text = text.lstrip()
    # Blank lines that are there already count towards those that end the text.
    following = code.lines[code.text.count("\n", 0, at) :]
    for _ in takewhile(str.isspace, following):
        if text.endswith(2 * code.newline):
            text = text.removesuffix(code.newline)
    return at, at, text


def _importing(cell: EditedCell, offset: int, line: str) -> Span:
    """Return the span that adds an import before `offset`, below the one that is most like it."""
    code = cell.code
    wanted = _module_of(ast.parse(line).body[0])

    def likeness(node: ast.stmt) -> int:
        pairs = zip(wanted, _module_of(node), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    earlier = [n for n in code.tree.body if isinstance(n, Import) and code.span(n)[1] <= offset]
    # A line that goes on after its import may hold the first use.
    earlier = [node for node in earlier if code.starts[node.end_lineno or 0] <= offset]
    nearest = max(reversed(earlier), key=likeness, default=None)
    if nearest is None or not likeness(nearest):
        return _before_use(cell, offset, line + code.newline)
    at = code.starts[nearest.end_lineno or 0]
    return at, at, line + code.newline


def _module_of(node: ast.stmt) -> list[str]:
    """Return the parts of the first name that an import brings in."""
    assert isinstance(node, Import)
    return (getattr(node, "module", "") or node.names[0].name).split(".")


def without_aliases(statement: Statement, gone: Collection[ast.alias]) -> Iterable[Span]:
    """Yield what takes these names out of an import, or the whole import out of the code."""
    node, code = statement.node, statement.code
    assert isinstance(node, Import)
    kept = [alias for alias in node.names if alias not in gone]
    start, end = code.span(node)
    if kept:
        for index, alias in enumerate(node.names):
            if alias in gone and index < node.names.index(kept[-1]):
                yield code.span(alias)[0], code.span(node.names[index + 1])[0], ""
        yield code.span(kept[-1])[1], code.span(node.names[-1])[1], ""
        return
    rest = code.text[end : code.starts[node.end_lineno or 0]].strip()
    has_company = node in code.tree.body or len(getattr(code.parents[node], "body", ())) > 1
    if has_company and code.indent_at(start) is not None and rest[:1] in ("", "#"):
        yield code.starts[node.lineno - 1], code.starts[node.end_lineno or 0], ""
    else:
        yield start, end, "pass"


def _without_unused_imports(before: File, file: File, wanted: Sequence[str]) -> File:
    lost = {
        name
        for name in before.names.used - file.names.used
        if not any(f"{each}.".startswith(f"{file.names.bound.get(name)}.") for each in wanted)
    }
    cells = []
    for cell in file.cells:
        spans: list[Span] = []
        for statement in file.statements_of(cell) if lost else ():
            if isinstance(statement.node, Import):
                gone = [alias for alias, name, _ in bindings(statement.node) if name in lost]
                spans += without_aliases(statement, gone) if gone else ()
        cells.append((cell.spliced(spans) if spans else None) or cell)
    return File(file.path, cells)


def _with_imports(file: File, wanted: Sequence[str]) -> File:
    """Spell each stand-in, and import it before its first use unless the file does."""
    for number, dotted in enumerate(wanted):
        mark = f"{_MARK}{number}_"
        cells, known, spelling = [], set(), None
        for cell in file.cells:
            text = cell.code.text
            first = text.find(mark)
            for node in cell.code.tree.body:
                if isinstance(node, Import) and (first < 0 or cell.code.span(node)[0] < first):
                    known |= {name for _, name, _ in bindings(node)}
            spans: list[Span] = []
            if first >= 0 and spelling is None:
                spelling, needed = file.names.spell(dotted, known)
                if needed:
                    spans.append(_importing(cell, first, needed))
            while first >= 0 and spelling is not None:
                spans.append((first, first + len(mark), spelling))
                first = text.find(mark, first + 1)
            cells.append((cell.spliced(spans) if spans else None) or cell)
        if spelling is not None:
            file = File(file.path, cells)
    return file
