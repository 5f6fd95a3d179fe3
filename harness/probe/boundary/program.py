"""Mark the user's code as it is compiled, to learn what it catches, skips and leaves unseeded.

A tracer would slow every call down. These marks cost nothing between them, and do nothing in a
process without the probe, to which a function may be sent by value.
"""

import ast
import contextlib
import importlib.machinery
import linecache
import re
import sys
import threading
import traceback
import warnings
from types import TracebackType
from typing import Any, Counter, Dict, List, Optional, Set, Tuple, Union

from .. import excuses, names
from ..capture.places import Place
from ..capture.recorder import Recorder
from ..capture.targets import FITS

Line = Tuple[str, int]  # a file's name as Python knows it, and a line in it
Source = Union[str, bytes]

TRAINING = (*FITS, "train", "cross_val_score", "cross_validate", "cross_val_predict")
PREDICTING = ("predict", "predict_proba", "score")

_GENERATORS = ("default_rng", "RandomState", "Random", "SystemRandom", "seed", "SeedSequence")
_UNSTEADY_SEEDS = ("time", "time_ns", "now", "getpid", "urandom")
_MARK = "__import__('sys').__dict__.get('_harness_mark', slice)({!r}, {!r}, {})"
_LONGEST_ERROR = 300
_RAISES = re.compile(r"\b(raise \w+\(|assert )")

_program: Optional["Program"] = None


def watch(recorder: Recorder) -> "Program":
    global _program
    _program = Program(recorder)
    return _program


def watched(source: Source, filename: str) -> ast.Module:
    """Return the syntax tree of one of the user's files or cells, with its marks."""
    return ast.parse(source, filename) if _program is None else _program.marked(source, filename)


def called_name(node: ast.AST) -> str:
    """Return the last name of the function that a call calls; of any other node, nothing."""
    function = getattr(node, "func", None)
    return str(getattr(function, "attr", getattr(function, "id", "")))


def own_nodes(statement: ast.AST) -> List[ast.AST]:
    """Return a statement's expressions, without the statements that it holds."""
    nodes = [statement]
    for node in nodes:
        children = ast.iter_child_nodes(node)
        nodes += [c for c in children if not isinstance(c, (ast.stmt, ast.ExceptHandler))]
    return nodes


class Program:
    def __init__(self, recorder: Recorder) -> None:
        self.sources: Dict[str, Source] = {}
        self.main_files: List[str] = []  # the script, or the notebook's cells
        self.work: Set[Line] = set()  # where it may train or predict
        self.done: Counter[Line] = Counter()  # how often the main thread did a line's work
        self.reached_in_threads: Set[Line] = set()
        self.handled: Set[Line] = set()
        self._recorder = recorder
        self._caught: Set[Tuple[Place, str]] = set()
        vars(sys)["_harness_mark"] = self._on_mark
        self._watch_imports()
        self._watch_suppress()

    @property
    def has_done_all_work(self) -> bool:
        return all(self.done[line] > 0 for line in self.work)

    def marked(self, source: Source, filename: str, is_main: bool = True) -> ast.Module:
        tree = ast.parse(source, filename)
        self.sources[filename] = source
        if is_main:
            self.main_files.append(filename)
        _add_marks(tree, filename, self.work)
        return tree

    def trees(self) -> Dict[str, ast.Module]:
        """Return the code as it was written."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they were given when it was first read
            return {file: ast.parse(source, file) for file, source in list(self.sources.items())}

    def _watch_imports(self) -> None:
        loader: Any = importlib.machinery.SourceFileLoader
        real = loader.source_to_code

        def source_to_code(own: Any, data: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
            if isinstance(data, bytes) and self._recorder.places.holds(str(path)):
                data = self.marked(data, str(path), is_main=False)
            return real(own, data, path, *args, **kwargs)

        loader.source_to_code = source_to_code

    def _watch_suppress(self) -> None:
        real = contextlib.suppress.__exit__

        def __exit__(own: Any, kind: Any, error: Any, frames: Any) -> Any:
            is_caught = real(own, kind, error, frames)
            if is_caught and self._recorder.places.is_users(sys._getframe(1)):
                self._note_caught(error, is_fallback=False)
            return is_caught

        contextlib.suppress.__exit__ = __exit__  # type: ignore[method-assign]

    def _on_mark(self, kind: str, filename: str, line: int) -> None:
        recorder = self._recorder
        if kind == "reached" and threading.get_ident() == recorder.thread:
            self.done[filename, line] += 1
        elif kind == "reached":
            self.reached_in_threads.add((filename, line))
        elif kind == "unseeded":
            recorder.unseeded = recorder.unseeded or recorder.places.here()
        else:
            self.handled.add((filename, line))
            error = sys.exc_info()[1]
            self._note_caught(error, kind == "imports" and isinstance(error, ImportError))
            self._count_as_undone(sys.exc_info()[2])

    def _count_as_undone(self, frames: Optional[TracebackType]) -> None:
        """A statement that raised was reached, and its work was not done."""
        for frame, line in traceback.walk_tb(frames):
            filename = frame.f_code.co_filename
            if filename in self.sources:
                self.done[filename, self._recorder.places.statement_start(filename, line)] -= 1

    def _note_caught(self, error: Optional[BaseException], is_fallback: bool) -> None:
        recorder, place, kind = self._recorder, self._recorder.places.here(), type(error).__name__
        if place is None or recorder.inspecting or (place, kind) in self._caught:
            return
        self._caught.add((place, kind))
        with recorder.inspect():
            name = recorder.numbered(names.CAUGHT + recorder.places.label(place))
            message = str(error).strip().partition("\n")[0][:_LONGEST_ERROR]
            excuse = excuses.FALLBACK_IMPORT if is_fallback else ""
            recorder.values.put(name, f"{kind}: {message}", "printed", place, excuse=excuse)
            if error is not None and self._is_in_users_words(error):
                recorder.values.put(name + "/message", str(error), "printed", place)

    def _is_in_users_words(self, error: BaseException) -> bool:
        """Libraries and Python reword their messages, so only the user's own are compared."""
        for frame, line in list(traceback.walk_tb(error.__traceback__))[-1:]:
            filename = frame.f_code.co_filename
            start = self._recorder.places.statement_start(filename, line)
            source = linecache.getline(filename, start)
            return filename in self.sources and _RAISES.search(source) is not None
        return False


def _add_marks(node: Any, filename: str, work: Set[Line]) -> None:
    decorators = " ".join(map(ast.dump, getattr(node, "decorator_list", ())))
    if "jit" in decorators or "vectorize" in decorators:
        work.add((filename, node.lineno))  # whatever it holds is never seen to be done
        return  # it is compiled further, by something that does not know a mark
    for child in list(ast.iter_child_nodes(node)):
        if not isinstance(child, ast.expr):
            _add_marks(child, filename, work)
    for field in ("body", "orelse", "finalbody"):
        block = getattr(node, field, None)
        if isinstance(block, list):
            block[:] = [each for held in block for each in _with_marks(held, filename, work)]
    if isinstance(node, ast.ExceptHandler):
        parts = (part for statement in node.body for part in ast.walk(statement))
        imports = any(isinstance(part, (ast.Import, ast.ImportFrom)) for part in parts)
        node.body.insert(0, _mark("imports" if imports else "handles", filename, node))


def _with_marks(statement: ast.stmt, filename: str, work: Set[Line]) -> List[ast.stmt]:
    calls = [node for node in own_nodes(statement) if isinstance(node, ast.Call)]
    kinds = []
    if any(called_name(call) in TRAINING + PREDICTING for call in calls):
        kinds.append("reached")
        work.add((filename, statement.lineno))
    if any(map(_is_unseeded, calls)):
        kinds.append("unseeded")
    return [*(_mark(kind, filename, statement) for kind in kinds), statement]


def _is_unseeded(call: ast.Call) -> bool:
    if called_name(call) not in _GENERATORS:
        return False
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    parts = [part for argument in arguments for part in ast.walk(argument)]
    is_none = all(getattr(argument, "value", argument) is None for argument in arguments)
    return is_none or any(called_name(part) in _UNSTEADY_SEEDS for part in parts)


def _mark(kind: str, filename: str, at: Any) -> ast.stmt:
    mark = ast.parse(_MARK.format(kind, filename, at.lineno)).body[0]
    for node in ast.walk(mark):
        ast.copy_location(node, at)
    return mark
