"""Apply edits to a scenario's code. The user's files are only ever read."""

import ast
import contextlib
import difflib
import io
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import replace

from harness.errors import UsageError
from harness.explain.code import Code, Span
from harness.explain.edits import Edit
from harness.project import edit_source, read_source, read_text
from harness.records import Place
from harness.running import Scenario

_MOST_STEPS = 50
_LONGEST_STATEMENT = 12  # lines


def patched(scenario: Scenario, edits: Iterable[Edit]) -> Scenario:
    """An edit that finds nothing to change is passed over."""
    for edit in edits:
        for _ in range(_MOST_STEPS):
            found = _locate(scenario, edit.place)
            span = edit.next_span(*found) if found else None
            if not found or not span:
                break
            changed = _apply(scenario, edit.place, found[0], span)
            if changed is None:
                break
            scenario = changed
    return scenario


def applicable(
    scenario: Scenario, files: Iterable[str], edit_at: Callable[[Place], Edit]
) -> tuple[Edit, ...]:
    """The edit for each statement of these files in which it finds something to change."""
    edits: dict[Place, Edit] = {}
    for file in dict.fromkeys(files):
        with contextlib.suppress(OSError, SyntaxError, UsageError):
            for cell in read_source(scenario.root / file, _text(scenario, file)).cells:
                code = Code(cell.code)
                origins = scenario.original_lines.get(_key(Place(file, 0, cell.number)))
                for line in sorted(code.statements):
                    place = Place(file, origins[line - 1] if origins else line, cell.number)
                    if edit_at(place).next_span(code, line):
                        edits[place] = edit_at(place)
    return tuple(edits.values())


def statement(scenario: Scenario, place: Place) -> str:
    """The source of the statement at `place`; of a compound one, its heading."""
    found = _locate(scenario, place)
    if found is None:
        return ""
    code, line = found
    nodes = [n for n in code.nodes_at(line) if isinstance(n, ast.stmt | ast.expr)]
    last = max((n.end_lineno or line for n in nodes if not hasattr(n, "body")), default=line)
    origins = scenario.original_lines.get(_key(place), [])
    while origins[last : last + 1] == [place.line]:  # an edit made two statements of it
        last += 1
    lines = code.lines[line - 1 : min(last, line - 1 + _LONGEST_STATEMENT)]
    return textwrap.dedent("".join(lines).replace("\r", "")).rstrip()


def unified_diff(original: Scenario, mended: Scenario) -> str:
    parts = []
    for path, text in sorted(mended.edits.items()):
        sides = (io.StringIO(t, newline="\n").readlines() for t in (_text(original, path), text))
        for line in difflib.unified_diff(*sides, f"a/{path}", f"b/{path}"):  # type: ignore[arg-type,call-arg]
            parts.append(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n")
    return "".join(parts)


def _key(place: Place) -> str:
    return f"{place.file}:{place.cell}"


def _text(scenario: Scenario, path: str) -> str:
    return scenario.edits[path] if path in scenario.edits else read_text(scenario.root / path)


def _locate(scenario: Scenario, place: Place) -> tuple[Code, int] | None:
    """The code that holds `place`, and the line that it is on by now."""
    try:
        source = read_source(scenario.root / place.file, _text(scenario, place.file))
        code = Code(next(cell.code for cell in source.cells if cell.number == place.cell))
    except (OSError, SyntaxError, StopIteration, UsageError):
        return None  # generated while running, or newer than the host's own Python
    origins = scenario.original_lines.get(_key(place))
    if origins is None:
        return code, place.line
    return (code, origins.index(place.line) + 1) if place.line in origins else None


def _apply(scenario: Scenario, place: Place, code: Code, span: Span) -> Scenario | None:
    start, end, replacement = span
    before = code.text[:start].count("\n")
    removed, added = code.text[start:end].count("\n"), replacement.count("\n")
    first = code.text.rfind("\n", 0, start) + 1
    old_lines = code.lines[before : before + removed + 1]
    after = "".join(old_lines)[end - first :]
    new_text = code.text[first:start] + replacement + after

    def change(original: str) -> str:
        """A notebook's own text differs from the code in its magics, but line for line."""
        lines = io.StringIO(original, newline="").readlines()
        theirs = lines[before : before + removed + 1]
        if [line.rstrip() for line in theirs] != [line.rstrip() for line in old_lines]:
            return original
        text = new_text.replace("\r\n", "\n")
        text = text if theirs[-1].endswith("\n") else text.removesuffix("\n")
        lines[before : before + removed + 1] = [
            text.replace("\n", "\r\n") if "\r\n" in original else text
        ]
        return "".join(lines)

    current = _text(scenario, place.file)
    text = edit_source(scenario.root / place.file, current, place.cell, change)
    if text == current:
        return None
    origins = list(scenario.original_lines.get(_key(place)) or range(1, len(code.lines) + 1))
    kept = origins[before + removed] if start == first and not replacement else origins[before]
    origins[before : before + removed + 1] = [kept] * (added + 1)
    return replace(
        scenario,
        edits={**scenario.edits, place.file: text},
        original_lines={**scenario.original_lines, _key(place): origins},
    )
