"""Which imports a worker may do ahead of a scenario without changing what the scenario does."""

import ast
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from harness.records import Place

_HEAVY = {"sklearn", "numpy", "scipy", "pandas", "joblib", "matplotlib", "seaborn"}
# Importing these is meant to change other modules.
_EFFECTFUL = ("sklearn.experimental", "sklearn.externals")
# Code that names these can see, or depend on, what has been imported and when.
_INTROSPECTION = {"modules", "import_module", "__import__", "reload"}
_INERT = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Preload:
    imports: tuple[tuple[str, Place | None], ...] = ()  # those before any statement with effects
    # Whether other scenarios' imports may be done ahead of it too.
    shared: bool = False

    @property
    def modules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(module for module, _ in self.imports))


def plan_preload(
    path: str, cells: Sequence[tuple[int | None, str]], local: Mapping[str, tuple[str, str]]
) -> Preload:
    """`local` maps each project module that the scenario imports to its file and code."""
    try:
        trees = [(number, ast.parse(code)) for number, code in cells]
        modules = {name: (file, ast.parse(code)) for name, (file, code) in local.items()}
    except (SyntaxError, ValueError):
        return Preload()
    imports: list[tuple[str, Place | None]] = []
    ahead: set[ast.AST] = set()
    entered: set[str] = set()

    def follow(file: str, cell: int | None, tree: ast.Module) -> bool:
        """Take a file's leading imports. True if nothing in it can affect a later import."""
        for statement in tree.body:
            if not (isinstance(statement, _INERT) or _is_harmless(statement)):
                return False
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                continue
            for name in _imported(statement):
                package = name.partition(".")[0]
                if name in modules and name not in entered:
                    entered.add(name)
                    if not follow(modules[name][0], None, modules[name][1]):
                        return False
                elif package in entered:
                    continue
                elif package in _HEAVY and not name.startswith(_EFFECTFUL):
                    imports.append((name, Place(file, statement.lineno, cell)))
                elif package not in sys.stdlib_module_names and package != "harness":
                    return False
            ahead.add(statement)
        return True

    for number, tree in trees:
        if not follow(path, number, tree):
            break
    everything = [tree for _, tree in trees] + [tree for _, tree in modules.values()]
    shared = all(_allows_sharing(node, ahead) for tree in everything for node in ast.walk(tree))
    return Preload(tuple(imports), shared and bool(imports))


def _imported(statement: ast.Import | ast.ImportFrom) -> Iterator[str]:
    if isinstance(statement, ast.Import):
        yield from (alias.name for alias in statement.names)
    elif statement.level or not statement.module:
        yield "."
    else:
        yield statement.module
        if statement.module in ("sklearn", "scipy", "matplotlib"):  # these hold submodules
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)


def _is_harmless(statement: ast.stmt) -> bool:
    """Whether a later import does the same without it."""
    if isinstance(statement, ast.Assign) and all(
        isinstance(t, ast.Name) for t in statement.targets
    ):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement.value))
    match statement:
        case ast.Expr(ast.Constant()):
            return True
        case ast.Expr(ast.Call(ast.Name("print"), [ast.Name("__doc__")], [])):
            return True  # as many scripts begin
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("warnings"), name), arguments, keywords)):
            action, *others = [*arguments, *(keyword.value for keyword in keywords), None]
            ignores = isinstance(action, ast.Constant) and action.value == "ignore"
            is_plain = all(isinstance(each, ast.Constant | ast.Name | None) for each in others)
            return name in ("filterwarnings", "simplefilter") and ignores and is_plain
    return False


def _allows_sharing(node: ast.AST, ahead: set[ast.AST]) -> bool:
    if isinstance(node, ast.Import):
        # Through the bare package, `sklearn.svm` would work only because another scenario had it.
        bound = (
            alias.name if alias.asname else alias.name.partition(".")[0] for alias in node.names
        )
        if any(name in ("sklearn", "scipy") for name in bound):
            return False
    if isinstance(node, ast.Import | ast.ImportFrom):
        packages = {name.partition(".")[0] for name in _imported(node)}
        return node in ahead or packages <= sys.stdlib_module_names | {"harness"}
    name = node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
    return name not in _INTROSPECTION
