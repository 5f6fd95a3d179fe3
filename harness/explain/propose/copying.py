"""The last resort for a function or class that is gone: copy its old source beside the code."""

import ast
import builtins
import importlib.util
import re
import textwrap
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path

from harness.environments import Environment
from harness.explain.editing.changes import Change, InCode, NewFile
from harness.explain.editing.code import Code, parsed
from harness.explain.editing.modules import free_names, home_for
from harness.explain.editing.names import Import, bindings
from harness.explain.editing.rewrites import Relocate
from harness.explain.moves import Claim, Edit
from harness.explain.propose import homes
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.raising import Raises
from harness.text import printable

_MOST_DEFINITIONS = 16
_MOST_LINES = 400
_RELATIVE = re.compile(r"(?<=from )\.[\w.]*(?= import )")
_NEEDLESS_DECORATOR = re.compile(r"deprecat|dispatch|set_module|validate_params")
_LICENCE_FILE = re.compile(r"(LICEN[CS]E|COPYING)(\.txt|\.md|\.rst)?", re.IGNORECASE)
# A wheel's file goes on with the licences of the compiled libraries in it, which are not copied.
_BSD = re.compile(r".*?SUCH\s+DAMAGE\.", re.DOTALL)


class _CannotCopyError(Exception):
    """Part of it is compiled, or it needs too much of its library."""


def for_error(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    """Names that merely moved are taken from their new homes, and only the others copied."""
    gone = homes.gone(evidence, symptom)
    moved = {name: homes.of_same_name(evidence, name) for name in homes.used(evidence, gone)}
    wanted = {name: name for name, home in moved.items() if not home}
    wanted = wanted if gone else _changed_function(evidence, symptom)
    scenario, place = symptom.new.scenario, symptom.failure.place
    folder, package = home_for(scenario, place.file if place else scenario.path)
    changes: list[Change] = []
    for used, old in wanted.items():
        name = old.rpartition(".")[2]
        if name.startswith(("load_", "fetch_")) or not evidence.package(old):
            return
        try:
            text = _Module(evidence, old).text
        except _CannotCopyError:
            return
        module = f"old_{name.strip('_').lower()}"
        changes.append(NewFile(f"{folder / module}.py", text))
        moved[used] = ".".join([*package, module, name])
    if changes:
        changes.append(InCode(Relocate(dict.fromkeys(gone, "") | moved), evidence.files))
        first = next(iter(wanted.values()))
        name, says = first.rpartition(".")[2], "Its old source was copied beside the code."
        claim = Claim(name, package=evidence.package(first), summary=says)
        yield [Edit(f"the old source of {name}", changes, claim, is_neutral=False)]


def _changed_function(evidence: Evidence, symptom: Raises) -> dict[str, str]:
    """Return the function that no longer takes these arguments, with the name that it had."""
    if symptom.breakage.sort not in ("keyword", "positional") or not symptom.operation:
        return {}
    statement, call = evidence.trace.nodes[symptom.operation]
    used = statement.names.dotted(call.func) if isinstance(call, ast.Call) else ""
    old = evidence.old_trace.callee(symptom.operation)
    return {used: old} if used and old.rpartition(".")[2].islower() else {}


class _Module:
    """The text of a module with one old definition, and all that it needs."""

    def __init__(self, evidence: Evidence, dotted: str) -> None:
        self._evidence = evidence
        self._imports: set[str] = set()
        self._definitions: list[str] = []
        self._meanings: dict[str, str] = {}  # of each name at the top of the new module
        self._copy(dotted, dotted.rpartition(".")[2])
        old, package = evidence.symptom.old.environment, evidence.package(dotted)
        version = old.packages.get(package, old.python)
        heading = f'"""Copied from {package} {version}, whose licence applies:\n\n{dotted}\n"""'
        if sum(text.count("\n") + 3 for text in self._definitions) > _MOST_LINES:
            raise _CannotCopyError
        notice = licence_notice(package, [old, evidence.symptom.new.environment])
        top = "\n\n".join(filter(None, [heading, notice, "\n".join(sorted(self._imports))]))
        self.text = "\n\n\n".join([top, *self._definitions]) + "\n"

    def _copy(self, dotted: str, alias: str) -> None:
        symptom, name = self._evidence.symptom, dotted.rpartition(".")[2]
        source = symptom.lab.ask(symptom.old, source=dotted)
        code = parsed(source["text"]) if source else None
        if code is None:
            raise _CannotCopyError
        self._provide(name, code, source["module"], source["package"])
        if alias != name:
            self._definitions.append(f"{alias} = {name}")

    def _provide(self, name: str, code: Code, module: str, package: str) -> None:
        """Make a name mean what it meant in an old module."""
        node = next((each for each in _top_level(code.tree.body) if name in _bound(each)), None)
        if node is None and hasattr(builtins, name):
            return
        if node is None or len(self._definitions) > _MOST_DEFINITIONS:
            raise _CannotCopyError
        if isinstance(node, Import):
            alias, dotted = next((a, d) for a, bound, d in bindings(node) if bound == name)
            dotted = importlib.util.resolve_name(dotted, package)
            if isinstance(node, ast.Import) and not alias.asname:
                self._imports.add(f"import {alias.name}")
            else:
                self._take(dotted, name)
        elif self._is_new(name, f"{module}.{name}"):
            text = _RELATIVE.sub(
                lambda found: importlib.util.resolve_name(found[0], package), _trimmed(code, node)
            )
            for needed in free_names(text):
                self._provide(needed, code, module, package)
            self._definitions.append(text)

    def _take(self, dotted: str, alias: str) -> None:
        """Import what is public and still there. What is private may have changed."""
        evidence, (module, _, name) = self._evidence, dotted.rpartition(".")
        symptom = evidence.symptom
        if name.startswith("_") and symptom.lab.ask(symptom.old, source=dotted):
            self._copy(dotted, alias)
            return
        if not evidence.api(symptom.new, dotted).exists:
            module = homes.of_same_name(evidence, dotted).rpartition(".")[0]
            if not module:
                self._copy(dotted, alias)
                return
        if self._is_new(alias, name):
            taken = name if alias == name else f"{name} as {alias}"
            self._imports.add(f"from {module} import {taken}" if module else f"import {taken}")

    def _is_new(self, name: str, meaning: str) -> bool:
        if self._meanings.get(name, meaning) != meaning:
            raise _CannotCopyError  # two old modules use the name, each for its own
        is_new, self._meanings[name] = name not in self._meanings, meaning
        return is_new


def _top_level(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        yield from _top_level(node.body) if isinstance(node, ast.If | ast.Try) else [node]


def _bound(node: ast.stmt) -> list[str]:
    if isinstance(node, Import):
        return [name for _, name, _ in bindings(node)]
    if isinstance(node, ast.Assign):
        return [target.id for target in node.targets if isinstance(target, ast.Name)]
    return [node.name] if isinstance(node, ast.FunctionDef | ast.ClassDef) else []


def _trimmed(code: Code, node: ast.stmt) -> str:
    """Return a definition with one line of each docstring, and no decorators of the library's."""
    dropped: set[int] = set()
    lines = dict(enumerate(code.lines, 1))
    for part in ast.walk(node):
        if not isinstance(part, ast.FunctionDef | ast.ClassDef):
            continue
        for decorator in part.decorator_list:
            if _NEEDLESS_DECORATOR.search(ast.unparse(getattr(decorator, "func", decorator))):
                dropped.update(range(decorator.lineno, (decorator.end_lineno or 0) + 1))
        doc, first = ast.get_docstring(part), part.body[0]
        if doc and first.lineno > part.lineno:
            dropped.update(range(first.lineno + 1, (first.end_lineno or 0) + 1))
            summary = re.sub(r'["\\]', "", doc.splitlines()[0])
            lines[first.lineno] = f'{" " * first.col_offset}"""{summary}"""\n'
    start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    kept = (n for n in range(start, (node.end_lineno or 0) + 1) if n not in dropped)
    return textwrap.dedent("".join(lines[n] for n in kept)).rstrip()


def licence_notice(package: str, environments: Sequence[Environment]) -> str:
    """Return the package's copyright and conditions as comments, from the first that has them.

    The wheels of scikit-learn before 0.23 have no such file, but a later one's covers their years.
    """
    for environment in environments:
        for file in _licence_files(package, environment):
            text = printable(file.read_text(encoding="utf-8", errors="replace"))
            own = _BSD.match(text)
            lines = (own[0] if own else text).strip().splitlines()
            return "\n".join(f"# {line}".rstrip() for line in lines)
    return f"# {package} came without its licence. Add the notice here before you pass this on."


def _licence_files(package: str, environment: Environment) -> Iterator[Path]:
    """Yield the package's own before those of the parts that it bundles, which lie deeper."""
    for installed in metadata.distributions(name=package, path=list(map(str, environment.folders))):
        named = [file for file in installed.files or () if _LICENCE_FILE.fullmatch(file.name)]
        for file in sorted(named, key=lambda file: len(file.parts)):
            is_own = len(file.parts) <= 2 or file.parts[-2] == "licenses"
            if is_own and (path := Path(file.locate())).is_file():
                yield path
