"""A scenario's Python files as they stand after its edits, statement by statement."""

import ast
import contextlib
import functools
import io
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from harness.errors import UsageError
from harness.explain.editing.code import Code, Span, Statement, parsed
from harness.explain.editing.names import Import, Names, bindings
from harness.project import edit_source, read_source, read_text
from harness.records import Place
from harness.running import Scenario

_LONGEST_STATEMENT = 12  # lines


@dataclass(frozen=True)
class EditedCell:
    """A notebook's cell, or a whole file."""

    number: int | None
    code: Code
    origins: tuple[int, ...]  # for each line, the line that it was before any edit

    def spliced(self, spans: Iterable[Span]) -> "EditedCell | None":
        """Return the cell with these replacements, or None if the result is no Python."""
        text, origins = self.code.text, list(self.origins)
        for start, end, new in sorted(spans, key=lambda span: span[:2])[::-1]:
            first = text.count("\n", 0, start)
            last = first + text.count("\n", start, end)
            is_whole_lines = not new and text[end - 1 : end] == "\n"
            kept = origins[min(last if is_whole_lines else first, len(origins) - 1)]
            if last - first != new.count("\n"):
                origins[first : last + 1] = [kept] * (new.count("\n") + 1)
            text = text[:start] + new + text[end:]
        code = parsed(text)
        return EditedCell(self.number, code, tuple(origins)) if code else None


class File:
    def __init__(self, path: str, cells: Sequence[EditedCell]) -> None:
        self.path = path
        self.cells = cells
        self.names = Names(cell.code.tree for cell in cells)

    def statements_of(self, cell: EditedCell) -> list[Statement]:
        return [
            Statement(self.place(cell, node), node, cell.code, self.names)
            for node in cell.code.statements
        ]

    def place(self, cell: EditedCell, node: ast.stmt) -> Place:
        first = min([node, *getattr(node, "decorator_list", ())], key=lambda each: each.lineno)
        return Place(self.path, cell.origins[first.lineno - 1], cell.number)

    @functools.cached_property
    def statements(self) -> list[Statement]:
        return [statement for cell in self.cells for statement in self.statements_of(cell)]


def text_of(scenario: Scenario, path: str) -> str:
    return scenario.edits[path] if path in scenario.edits else read_text(scenario.root / path)


def read_file(scenario: Scenario, path: str) -> File:
    """Return a file with no cells where it cannot be read, as when the run generated it."""
    origins = tuple(
        (key, tuple(lines))
        for key, lines in scenario.original_lines.items()
        if key.startswith(path + ":")
    )
    try:
        return _read_file(scenario.root, path, text_of(scenario, path), origins)
    except (OSError, UsageError):
        return File(path, [])


@functools.lru_cache(maxsize=64)
def _read_file(
    root: Path, path: str, text: str, origins: tuple[tuple[str, tuple[int, ...]], ...]
) -> File:
    known, cells = dict(origins), []
    for cell in read_source(root / path, text).cells:
        if code := parsed(cell.code):
            unedited = tuple(range(1, len(code.lines) + 2))
            cells.append(
                EditedCell(cell.number, code, known.get(f"{path}:{cell.number}", unedited))
            )
    return File(path, cells)


def unparsed(scenario: Scenario, paths: Iterable[str]) -> list[str]:
    """Return those of the files that hold code which the host's own Python cannot parse."""
    found = []
    for path in paths:
        with contextlib.suppress(OSError, UsageError):
            cells = read_source(scenario.root / path, text_of(scenario, path)).cells
            if len(cells) > len(read_file(scenario, path).cells):
                found.append(path)
    return found


def with_cells(scenario: Scenario, before: File, cells: Sequence[EditedCell]) -> Scenario:
    """Return the scenario with these cells in place of the file's."""
    path, text = before.path, text_of(scenario, before.path)
    origins = dict(scenario.original_lines)
    for old, new in zip(before.cells, cells, strict=True):
        if old.code.text != new.code.text:
            change = functools.partial(_carried_over, old, new)
            edited = edit_source(scenario.root / path, text, old.number, change)
            if edited != text:
                text, origins[f"{path}:{old.number}"] = edited, list(new.origins)
    if text == text_of(scenario, path):
        return scenario
    return replace(scenario, edits={**scenario.edits, path: text}, original_lines=origins)


def _carried_over(old: EditedCell, new: EditedCell, original: str) -> str:
    """A notebook's own text differs from its code where it has magics, but line for line."""
    if original == old.code.text:
        return new.code.text
    theirs = io.StringIO(original, newline="").readlines()
    magics = {
        (origin, line.rstrip()): own.rstrip("\r\n")
        for origin, line, own in zip(old.origins, old.code.lines, theirs, strict=False)
        if line.rstrip() != own.rstrip()
    }
    lines = [
        magics.pop((origin, line.rstrip()), line.rstrip("\r\n"))
        for origin, line in zip(new.origins, new.code.lines, strict=False)
    ]
    if magics:
        return original  # the edit falls on a magic's line
    ending = "\r\n" if "\r\n" in original else "\n"
    return ending.join(lines) + (ending if original.endswith("\n") else "")


def python_files(scenario: Scenario, more: Iterable[str] = ()) -> tuple[str, ...]:
    """Return the main file, `more`, what it starts, and the modules that any of them imports."""
    started = (file for file in scenario.files if file.endswith((".py", ".ipynb")))
    found = list(dict.fromkeys([scenario.path, *more, *started]))
    tops = [PurePosixPath(scenario.path).parent, *map(PurePosixPath, (*scenario.search_paths, "."))]
    for path in found:
        for module in _imported(read_file(scenario, path)):
            level = len(module) - len(module.lstrip("."))
            folders = PurePosixPath(path).parents[level - 1 : level] if level else tops
            relative = module.lstrip(".").replace(".", "/")
            for folder in folders:
                for name in (f"{relative}.py", f"{relative}/__init__.py"):
                    file = PurePosixPath(folder, name.lstrip("/")).as_posix()
                    if file not in found and (scenario.root / file).is_file():
                        found.append(file)
    return tuple(path for path in found if read_file(scenario, path).cells)


def _imported(file: File) -> Iterator[str]:
    for statement in file.statements:
        if isinstance(statement.node, Import):
            for alias, _, dotted in bindings(statement.node):
                name = alias.name if isinstance(statement.node, ast.Import) else dotted
                yield from (name, name.rpartition(".")[0] or name)


def statements_at(scenario: Scenario, place: Place | None) -> list[Statement]:
    """Return the statements that began at `place`; an edit may have made several of one."""
    if place is None:
        return []
    return [each for each in read_file(scenario, place.file).statements if each.place == place]


def source_at(scenario: Scenario, place: Place) -> str:
    """Return the text of the statement at `place`; of a compound one, its heading."""
    found = statements_at(scenario, place)
    if not found:
        return ""
    # What an edit put before the statement, such as a helper, shares its place.
    if not all(isinstance(statement.node, Import) for statement in found):
        found = found[-1:]
    first = found[0].node.lineno
    parts = [node for node in found[-1].nodes if not hasattr(node, "body")]
    last = max((getattr(node, "end_lineno", first) for node in parts), default=first)
    lines = found[0].code.lines[first - 1 : min(last, first - 1 + _LONGEST_STATEMENT)]
    return textwrap.dedent("".join(lines).replace("\r", "")).rstrip()
