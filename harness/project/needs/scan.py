"""What a piece of code imports, calls and mentions, found without running it."""

import ast
import functools
import re
import warnings
from dataclasses import dataclass, field

from harness.project.sources import Source

_IMPORT_LINE = re.compile(
    r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]*\)|[\w., \t*]+)", re.MULTILINE
)
_CATCHES_IMPORT = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


@dataclass
class Scan:
    imports: dict[str, bool] = field(default_factory=dict)
    """Whether the code cannot do without each dotted name; relative ones keep their dots.

    `from a import b` gives `a.b`, since `b` may be a module.
    """
    certain: set[str] = field(default_factory=set)
    """Those of the imports that every run makes: they are in no function and under no condition."""
    names: set[str] = field(default_factory=set)
    """The functions that it calls, and the attributes and imported names that it uses."""
    strings: set[str] = field(default_factory=set)
    """Its string literals, with `*` for the fields of an f-string."""
    path_strings: list[str] = field(default_factory=list)
    """The literals of each call that adds to `sys.path`, joined by `/`."""

    def add_import(self, name: str, required: bool) -> None:
        self.imports[name] = required or self.imports.get(name, False)


def scan_source(source: Source) -> Scan:
    """Return the scan of its cells, and of the modules that they write. It must not be changed."""
    written = (t for cell in source.cells for n, t in cell.writes.items() if n.endswith(".py"))
    return _scan_all((*(cell.code for cell in source.cells), *written))


@functools.lru_cache(maxsize=1024)  # each script is looked at for several purposes
def _scan_all(codes: tuple[str, ...]) -> Scan:
    scan = Scan()
    for code in codes:
        _scan_code(scan, code)
    return scan


def _scan_code(scan: Scan, code: str) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        _scan_text(scan, code)
        return
    at_top = Scan()
    for statement in tree.body:
        _note(at_top, statement, True)
    scan.certain.update(at_top.imports)
    pending: list[tuple[ast.AST, bool]] = [(tree, True)]
    while pending:
        node, required = pending.pop()
        _note(scan, node, required)
        if isinstance(node, ast.If) and _last_name(node.test) == "TYPE_CHECKING":
            pending += [(child, required) for child in node.orelse]
        elif isinstance(node, ast.Try) and any(map(_forgives_import, node.handlers)):
            pending += [(child, False) for child in node.body]
            pending += [(child, required) for child in node.handlers + node.orelse + node.finalbody]
        else:
            pending += [(child, required) for child in ast.iter_child_nodes(node)]


def _note(scan: Scan, node: ast.AST, required: bool) -> None:
    match node:
        case ast.Import(names):
            for alias in names:
                scan.add_import(alias.name, required)
        case ast.ImportFrom(module, names, level):
            for alias in names:
                scan.add_import(_join("." * level + (module or ""), alias.name), required)
        case ast.Constant(str(text)):
            scan.strings.add(text)
        case ast.JoinedStr(parts):
            scan.strings.add(
                "".join(str(p.value) if isinstance(p, ast.Constant) else "*" for p in parts)
            )
        case ast.Attribute(value, attribute):
            scan.names.add(attribute)
            if isinstance(value, ast.Name) and value.id.endswith("Display"):
                scan.names.add(value.id)
        case ast.keyword("as_frame", value):
            if not (isinstance(value, ast.Constant) and not value.value):
                scan.add_import("pandas", required)
        case ast.keyword("transform" | "transform_output", ast.Constant("pandas" | "polars" as to)):
            scan.add_import(to, required)
        case ast.Call():
            _note_call(scan, node, required)


def _note_call(scan: Scan, call: ast.Call, required: bool) -> None:
    scan.names.add(_last_name(call.func))
    match call.func, call.args:
        case ast.Attribute(ast.Attribute(ast.Name("sys"), "path")), _:
            literals = sorted(
                (node.lineno, node.col_offset, node.value)
                for node in ast.walk(call)
                if isinstance(node, ast.Constant) and isinstance(node.value, str)
            )
            scan.path_strings.append("/".join(text.strip("/") for *_, text in literals))
        case function, [ast.Constant(str(name)), *_]:
            if _last_name(function) in ("import_module", "__import__"):
                scan.add_import(name, required)


def _forgives_import(handler: ast.ExceptHandler) -> bool:
    """Whether the code carries on after a failed import, rather than giving up."""
    caught = handler.type is None or any(
        _last_name(node) in _CATCHES_IMPORT for node in ast.walk(handler.type)
    )
    return caught and not any(
        isinstance(node, ast.Raise) or _last_name(node) == "exit" for node in ast.walk(handler)
    )


def _scan_text(scan: Scan, code: str) -> None:
    """Scan by patterns, for syntax that this Python does not know."""
    for module, names in _IMPORT_LINE.findall(code):
        for clause in names.strip("()").split(","):
            if words := clause.split():
                scan.add_import(_join(module, words[0]), True)
    if re.search(r"""as_frame *= *True|transform(_output)? *= *["']pandas""", code):
        scan.add_import("pandas", True)
    scan.names.update(re.findall(r"\b(\w+)\(", code), re.findall(r"\b[A-Z]\w+Display\b", code))
    scan.strings.update(re.findall(r"""["']([^"'\n]+)(?=["'])""", code))


def _join(module: str, name: str) -> str:
    return f"{module}.{name}" if module.strip(".") else module + name


def _last_name(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""
