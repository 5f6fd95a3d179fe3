"""Edited statements that no run reached. An edit of a name is made wherever the code has it."""

import ast
from collections.abc import Iterator, Sequence

from harness.explain.editing.code import Statement
from harness.explain.editing.program import python_files, read_file
from harness.explain.lab import Lab
from harness.explain.porting import Port
from harness.explain.tracing import Trace
from harness.records import Place, key_of


def unproved_places(ports: Sequence[tuple[Lab, Port]]) -> list[Place]:
    """Scenarios may share a module, and a statement that one of them reached is proved."""
    edited = {each.place for _, port in ports for each in _edited(port)}
    for lab, port in (each for each in ports if not each[1].result.scenario.is_suite):
        edited -= _recorded(lab, port)
    for lab, port in ports:
        if own := [each for each in _edited(port) if each.place in edited]:
            edited -= _reached(lab, port, own)
    return sorted(edited, key=lambda place: (place.file, _order(place)))


def _edited(port: Port) -> Iterator[Statement]:
    """Yield the user's statements as they read now. What an edit put before one has its place."""
    before, after = port.original.scenario, port.result.scenario
    own = after.edits if before.is_suite else python_files(before)
    for path in (path for path in own if path in after.edits and path.endswith((".py", ".ipynb"))):
        old = {each.place: each for each in read_file(before, path).statements}
        new = {each.place: each for each in read_file(after, path).statements}
        for place, statement in new.items():
            if place in old and _own_parts(statement) != _own_parts(old[place]):
                yield statement


def _own_parts(statement: Statement) -> list[str]:
    """The statements in its body do not count, and an import's module is no node of its own."""
    parts = (node for node in statement.nodes if isinstance(node, ast.expr | ast.alias))
    return [getattr(statement.node, "module", None) or "", *map(ast.dump, parts)]


def _recorded(lab: Lab, port: Port) -> set[Place]:
    """Return what is known to have run, which mostly spares a further run."""
    run, scenario = lab.run(port.result), port.result.scenario
    places = [place for call in run.calls for place in (call.place, call.made_at)]
    # A variable is recorded under a statement that assigns it, whether or not that one ran.
    places += [a.place for name, a in run.about.items() if key_of(name, a).channel != "variable"]
    found = set(filter(None, places))
    last = max((_order(place) for place in found if place.file == scenario.path), default=(0, 0))
    for each in read_file(scenario, scenario.path).statements:
        if each.code.parents[each.node] is each.code.tree and _order(each.place) <= last:
            found.add(each.place)
    return found


def _order(place: Place) -> tuple[int, int]:
    return place.cell or 0, place.line


def _reached(lab: Lab, port: Port, statements: Sequence[Statement]) -> set[Place]:
    files = list(dict.fromkeys(each.place.file for each in statements))
    trace = Trace(lab, port.result, files)
    seen = {place for (place, _), sights in trace.sights.items() if sights}
    watched = {place for place, _ in trace.nodes}
    found = set(seen)
    for each in (each for each in statements if each.place not in watched):
        # An import has no value to watch. It ran if its module or its block did.
        file, parent = read_file(port.result.scenario, each.place.file), _block_of(each)
        others = [s for s in file.statements if parent is None or _block_of(s) == parent]
        if any(other.place in seen for other in others):
            found.add(each.place)
    return found


def _block_of(statement: Statement) -> tuple[int | None, int] | None:
    """Return the cell and the line at which the statement's block starts; None at the top."""
    parent = statement.code.parents[statement.node]
    if parent is statement.code.tree:
        return None
    blocks = (value for _, value in ast.iter_fields(parent) if isinstance(value, list))
    block = next(block for block in blocks if statement.node in block)
    return statement.place.cell, block[0].lineno
