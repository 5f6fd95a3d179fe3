"""Find training that the code holds and this run did not do, so that it vouches for none."""

import ast
from typing import Any, Container, Dict, Iterator, List, Optional, Sequence, Set, Tuple

from ..capture.recorder import Recorder
from .marks import Line, called_name, own_nodes
from .program import PREDICTING, TRAINING, Program

Located = Tuple[str, Any]  # a file's name, and a statement in it

_FILE_TESTS = {
    *("exists", "isfile", "is_file", "isdir", "is_dir", "access", "getmtime", "getsize", "stat"),
    *("glob", "listdir", "scandir", "iterdir"),
}
_STORING = {"dump", "save", "savez", "savetxt", "write", "write_text", "to_csv", "to_pickle"}
_FILE_ERRORS = ("FileNotFoundError", "IOError", "OSError")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def gaps(program: Program, recorder: Recorder) -> Iterator[str]:
    """Yield each reason, worded to follow the scenario's name."""
    if program.has_done_all_work and not recorder.trained_in_thread:
        return
    code = _Code(program)

    def where(found: Line) -> str:
        file, line, cell = recorder.places.at(*found) or ("", 0, None)
        return f"{file}, cell {cell}, line {line}" if cell else f"{file}:{line}"

    main = [(file, node) for file in program.main_files for node in code.trees[file].body]
    statements = list(code.reachable(main))
    undone = code.first_undone(main, TRAINING)
    has_workers = recorder.has_workers or bool(program.reached_in_threads)
    away = recorder.trained_in_thread or undone
    if away and has_workers and not recorder.has_results_of_workers:
        yield f"trains at {where(away)} in threads or workers: have them return their results"
    # A service's route for training again is never called, with a stored model or without.
    skipped = code.first_undone(main, TRAINING, with_decorated=False)
    is_told = bool(skipped) and recorder.has_used_stored_work
    if skipped and is_told and not has_workers:
        yield f"used a stored model or result, and did not run the training at {where(skipped)}"
    for file, statement in statements:
        found = code.skipped_for_file(file, statement)
        if found and not (has_workers or is_told):
            yield f"found a stored file, and did not run the work at {where(found)}"
        found = code.cut_short(file, statement)
        if found:
            yield f"caught an error, and never got to {where(found)}"


class _Code:
    """Follows functions and classes by their names alone, which errs towards reaching more."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.trees = program.trees()
        self._definitions: Dict[str, List[Located]] = {}
        self._following: Dict[int, List[ast.stmt]] = {}  # by the id of the statement before
        self._file_tests = set(_FILE_TESTS)  # with the variables and functions that hold one
        for file, tree in self.trees.items():
            for node in ast.walk(tree):
                self._index(file, node)
        # What such a function returns says whether the file was there.
        functions = self._file_tests.intersection(self._definitions)
        for node in (node for tree in self.trees.values() for node in ast.walk(tree)):
            if isinstance(node, ast.Assign) and called_name(node.value) in functions:
                self._file_tests.update(getattr(target, "id", "") for target in node.targets)

    def _index(self, file: str, node: Any) -> None:
        if isinstance(node, _DEFINITIONS):
            self._definitions.setdefault(node.name, []).append((file, node))
        for block in _blocks(node):
            for index, statement in enumerate(block):
                if isinstance(statement, ast.If):
                    self._following[id(statement)] = block[index + 1 :]
        if isinstance(node, ast.Assign) and _mentions(node.value, _FILE_TESTS):
            self._file_tests.update(getattr(target, "id", "") for target in node.targets)
        if isinstance(node, ast.FunctionDef):
            returns = (each for each in ast.walk(node) if isinstance(each, ast.Return))
            if any(_mentions(each, _FILE_TESTS) for each in returns) or _may_find_nothing(node):
                self._file_tests.add(node.name)

    def reachable(self, start: Sequence[Located], with_decorated: bool = True) -> Iterator[Located]:
        """Yield these statements, those inside them, and those of the functions that they name."""
        pending = list(start)
        named: Set[str] = set()
        for file, statement in pending:
            if isinstance(statement, _DEFINITIONS):
                is_function = not isinstance(statement, ast.ClassDef)
                if with_decorated and is_function and statement.decorator_list:
                    pending += [(file, inner) for inner in statement.body]  # as a command may be
                continue
            yield file, statement
            pending += [(file, inner) for block in _blocks(statement) for inner in block]
            for name in _names(own_nodes(statement)) - named:
                named.add(name)
                for home, definition in self._definitions.get(name, ()):
                    pending += [(home, inner) for inner in definition.body]

    def first_undone(
        self, start: Sequence[Located], work: Container[str], with_decorated: bool = True
    ) -> Optional[Line]:
        for file, statement in self.reachable(start, with_decorated):
            is_work = any(called_name(node) in work for node in own_nodes(statement))
            if is_work and self._program.done[file, statement.lineno] <= 0:
                return file, statement.lineno
        return None

    def skipped_for_file(self, file: str, statement: Any) -> Optional[Line]:
        """Return training that was left out because a file was there."""
        branches: List[ast.stmt] = []
        if isinstance(statement, ast.If) and self._looks_for_stored_work(statement):
            branches = statement.body + statement.orelse
            last = statement.body[-1]
            is_exit = called_name(getattr(last, "value", last)) == "exit"
            is_guard = isinstance(statement.test, ast.UnaryOp)  # `if not exists(data): return`
            if (is_exit or isinstance(last, (ast.Return, ast.Continue))) and not is_guard:
                branches += self._following[id(statement)]
        for handler in getattr(statement, "handlers", ()):
            if handler.type is not None and _mentions(handler.type, set(_FILE_ERRORS)):
                branches += handler.body
        start = [(file, each) for each in branches]
        # Other work is taken to be skipped only where that branch would have stored its result.
        stores = _calls(self.reachable(start)) & _STORING
        return self.first_undone(start, {*TRAINING, *(self._program.computing if stores else ())})

    def _looks_for_stored_work(self, statement: ast.If) -> bool:
        rest = self._following[id(statement)]
        return _mentions(statement.test, self._file_tests) or _fills_what_it_tests(statement, rest)

    def cut_short(self, file: str, statement: Any) -> Optional[Line]:
        """Return work in a `try` that never ran, if a handler did, and did not do the like."""
        handlers = getattr(statement, "handlers", ())
        ran = [handler for handler in handlers if (file, handler.lineno) in self._program.handled]
        if not ran:
            return None
        fallback = [(file, each) for handler in ran for each in handler.body]
        done = (
            at for at in self.reachable(fallback) if self._program.done[at[0], at[1].lineno] > 0
        )
        rest = [(file, each) for each in statement.body + statement.orelse]
        return self.first_undone(rest, {*TRAINING, *PREDICTING} - _calls(done))


def _calls(statements: Iterator[Located]) -> Set[str]:
    return {called_name(node) for _, statement in statements for node in own_nodes(statement)}


def _may_find_nothing(function: ast.FunctionDef) -> bool:
    """Whether it looks for a file, and then returns either something or nothing."""
    looks = _mentions(function, {*_FILE_TESTS, *_FILE_ERRORS})
    values = [each.value for each in ast.walk(function) if isinstance(each, ast.Return)]
    are_none = [getattr(value, "value", value) is None for value in values]
    can_fall_through = isinstance(function.body[-1], ast.If) and not function.body[-1].orelse
    return looks and not all(are_none) and (any(are_none) or can_fall_through)


def _fills_what_it_tests(statement: ast.If, following: List[ast.stmt]) -> bool:
    """Whether it is a cache, as in `if key not in cache: cache[key] = ...`."""
    tested = [
        node.comparators[0]
        for node in ast.walk(statement.test)
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], (ast.In, ast.NotIn))
    ]
    filled = [
        node.value
        for each in (statement, *following)
        for node in ast.walk(each)
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
    ]
    return not _names(tested).isdisjoint(_names(filled))


def _blocks(node: Any) -> List[List[ast.stmt]]:
    holders = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    fields = (
        getattr(each, name, None) for each in holders for name in ("body", "orelse", "finalbody")
    )
    return [block for block in fields if isinstance(block, list)]


def _names(nodes: Any) -> Set[str]:
    return {getattr(node, "id", getattr(node, "attr", "")) for node in nodes} - {""}


def _mentions(node: ast.AST, names: Set[str]) -> bool:
    return not names.isdisjoint(_names(ast.walk(node)))
