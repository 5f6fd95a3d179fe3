"""Move the classes and functions that edits define into a module, where a pickle can find them."""

import ast
import builtins
import copy
import functools
import symtable
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePosixPath

from harness.explain.editing.changes import InCode
from harness.explain.editing.code import Span, Statement
from harness.explain.editing.names import Import, bindings
from harness.explain.editing.program import File, read_file, text_of
from harness.running import Scenario

MODULE = "old_behaviour"
_HEADING = '"""What earlier releases did, where later ones have no option for it."""\n'

Definition = ast.ClassDef | ast.FunctionDef


def home_for(scenario: Scenario, file: str) -> tuple[PurePosixPath, list[str]]:
    """Return the folder for a module that `file` imports, and its package's name in parts.

    A package has to ship what it imports. Anything else finds it beside the script that runs.
    """
    folder = PurePosixPath(file).parent
    above = (folder, *folder.parents)[:-1]
    packages = list(takewhile(lambda each: (scenario.root / each / "__init__.py").exists(), above))
    is_started_there = not (scenario.module or scenario.is_suite) and scenario.path.startswith(
        f"{packages[-1]}/" if packages else ""
    )
    if packages and not is_started_there:
        return folder, [each.name for each in reversed(packages)]
    return (folder if scenario.is_suite else PurePosixPath(scenario.path).parent), []


def free_names(text: str) -> list[str]:
    """Return the names that a definition takes from its module."""
    scopes, names = [symtable.symtable(text, "<definition>", "exec")], []
    for scope in scopes:
        scopes += scope.get_children()
        names += [s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()]
    return sorted(set(names))


def added_definitions(before: Scenario, after: Scenario, path: str) -> dict[str, Statement]:
    """Return the classes and functions at the top of a file that only `after` has, by name."""
    if not path.endswith((".py", ".ipynb")):
        return {}
    known = read_file(before, path).names.defined
    return {
        each.node.name: each
        for each in read_file(after, path).statements
        if isinstance(each.node, Definition) and each.node.name not in known
        if each.node in each.code.tree.body
    }


def adds_code(before: Scenario, after: Scenario) -> bool:
    """Say whether the edits from one to the other add a file, a class or a function."""
    changed = [path for path, text in after.edits.items() if before.edits.get(path) != text]
    is_new = any(p not in before.edits and not (before.root / p).exists() for p in changed)
    return is_new or any(added_definitions(before, after, path) for path in changed)


def moved_to_module(original: Scenario, scenario: Scenario) -> Scenario:
    """Return the scenario with what its edits define in a module of its own.

    A function that is only ever called stays where it is used, as no saved model can hold it.
    """
    for path in [path for path in scenario.edits if (scenario.root / path).exists()]:
        file, added = read_file(scenario, path), added_definitions(original, scenario, path)
        folder, package = home_for(original, path)
        home = f"{folder / MODULE}.py"
        if home == path or not _may_be_saved(file, added):
            continue
        exists = home in scenario.edits or (scenario.root / home).exists()
        text = _extended(text_of(scenario, home) if exists else _HEADING, file, added)
        if text is not None:
            module = ".".join([*package, MODULE])
            importing = functools.partial(_importing, module, added, _used_outside(file, added))
            scenario = InCode(importing, [path])(scenario)
            scenario = replace(scenario, edits={**scenario.edits, home: text})
    return scenario


def _may_be_saved(file: File, added: dict[str, Statement]) -> bool:
    if any(isinstance(each.node, ast.ClassDef) for each in added.values()):
        return True
    called = {call.func for each in file.statements for call in each.calls()}
    nodes = (node for each in file.statements for node in each.nodes)
    return any(getattr(node, "id", "") in added and node not in called for node in nodes)


def _extended(text: str, file: File, added: dict[str, Statement]) -> str | None:
    """Return the module's text with the definitions. None: they cannot live in it."""
    if not text.startswith(_HEADING):
        return None  # the user has a module of that name
    head, _, body = text.removeprefix(_HEADING).partition("\n\n\n")
    imports = set(filter(None, head.splitlines()))
    definitions = [body.rstrip()] if body else []
    for name, statement in added.items():
        source = statement.code.source(statement.node).replace("\r\n", "\n")
        for needed in set(free_names(source)) - added.keys() - set(dir(builtins)):
            lines = list(_imports_of(file, needed))
            if not lines:
                return None  # it is the user's own, or comes with a star
            imports.update(line for line in lines if MODULE not in line)
        if source not in body:
            if name in {getattr(node, "name", "") for node in ast.parse(body).body}:
                return None
            definitions.append(source)
    ordered = sorted(imports, key=lambda line: (line.startswith("from "), line))
    return "\n\n\n".join([_HEADING + "\n" + "\n".join(ordered), *definitions]) + "\n"


def _imports_of(file: File, name: str) -> Iterator[str]:
    """Yield each import of the file that binds the name, without the other names in it."""
    for node in (each.node for each in file.statements):
        if isinstance(node, Import) and not getattr(node, "level", 0):
            for alias in (alias for alias, bound, _ in bindings(node) if bound == name):
                alone = copy.copy(node)
                alone.names = [alias]
                yield ast.unparse(alone)


def _used_outside(file: File, added: dict[str, Statement]) -> list[str]:
    inside = {node for each in added.values() for node in ast.walk(each.node)}
    nodes = (node for each in file.statements for node in each.nodes if node not in inside)
    return sorted({node.id for node in nodes if isinstance(node, ast.Name)} & added.keys())


def _importing(
    module: str, added: Collection[str], used: Sequence[str], statement: Statement
) -> Iterator[Span]:
    """Put an import in the place of a definition and the blank lines above it."""
    node, code = statement.node, statement.code
    if not isinstance(node, Definition) or node.name not in added or node not in code.tree.body:
        return
    blank = len(list(takewhile(str.isspace, reversed(code.lines[: node.lineno - 1]))))
    line = f"from {module} import {node.name}{code.newline}" if node.name in used else ""
    yield code.starts[node.lineno - 1 - blank], code.starts[node.end_lineno or 0], line
