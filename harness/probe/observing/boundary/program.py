"""The user's code as it runs: what work it holds and does, and which errors it catches."""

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
from typing import Any, Counter, Dict, Iterator, List, Optional, Set, Tuple, Union

from ... import excuses, names
from ...containment import secrets
from ...places import Place
from ..capture.recorder import Recorder
from ..capture.targets import FITS
from .marks import Line, add_marks, called_name, ready_from

Source = Union[str, bytes]

TRAINING = (*FITS, "train", "cross_val_score", "cross_validate", "cross_val_predict")
PREDICTING = ("predict", "predict_proba", "score")

_COMPUTING = re.compile(r"sklearn\.(?!datasets|utils|base|pipeline|compose|externals)")
_OF_ANOTHER_VERSION = (TypeError, AttributeError, ImportError, ValueError, LookupError, OSError)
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


def note_caught(error: BaseException, place: Place) -> None:
    """Record an error after which a notebook goes on, like one that its code catches."""
    if _program is not None:
        _program._note_caught(error, "", place)


def _named_texts(node: Any) -> Iterator[Tuple[str, str]]:
    """Yield each name or key to which the node gives a literal text, with that text."""
    pairs: List[Tuple[Any, Any]] = []
    if isinstance(node, ast.Assign):
        pairs = [(target, node.value) for target in node.targets]
    elif isinstance(node, ast.AnnAssign):
        pairs = [(node.target, node.value)]
    elif isinstance(node, ast.keyword):
        pairs = [(node, node.value)]
    elif isinstance(node, ast.Dict):
        pairs = list(zip(node.keys, node.values))
    for target, value in pairs:
        text = _literal_text(value)
        spellings = (getattr(target, field, None) for field in ("id", "attr", "arg"))
        name = text and next(filter(None, spellings), _literal_text(target))
        if name:
            yield name, text


def _literal_text(node: Any) -> str:
    is_literal = type(node).__name__ in ("Str", "Constant")  # the first, before Python 3.8
    value = ast.literal_eval(node) if is_literal else None
    return value if isinstance(value, str) else ""


class Program:
    def __init__(self, recorder: Recorder) -> None:
        self.sources: Dict[str, Source] = {}
        self.main_files: List[str] = []  # the script, or the notebook's cells
        self.work: Set[Line] = set()  # where it may train or predict
        self.done: Counter[Line] = Counter()  # how often the main thread did a line's work
        self.reached_in_threads: Set[Line] = set()
        self.handled: Set[Line] = set()
        self.attributes: Set[str] = set()  # those that the code sets, on any object
        self.computing = set(PREDICTING)  # with the functions that it imports from scikit-learn
        self._ready_from: Dict[Line, int] = {}  # for each handler: see `ready_from`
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
        for node in ast.walk(tree):
            self._note_node(node, filename)
        add_marks(tree, filename, self.work, {*TRAINING, *self.computing})
        return tree

    def _note_node(self, node: Any, filename: str) -> None:
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            self.attributes.add(node.attr)
        elif called_name(node) == "setattr" and node.args[1:]:
            with contextlib.suppress(ValueError):
                self.attributes.add(str(ast.literal_eval(node.args[1])))
        elif isinstance(node, ast.ImportFrom) and _COMPUTING.match(node.module or ""):
            functions = (alias for alias in node.names if alias.name.islower())
            self.computing.update(alias.asname or alias.name for alias in functions)
        for name, text in _named_texts(node):
            secrets.note_in_code(name, text)
        for handler in getattr(node, "handlers", ()):
            self._ready_from[filename, handler.lineno] = ready_from(node, handler)

    def trees(self, files: Optional[List[str]] = None) -> Dict[str, ast.Module]:
        """Return the code of these files, or of all, as it was written."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they were given when it was first read
            return {
                file: ast.parse(self.sources[file], file)
                for file in list(self.sources if files is None else files)
            }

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
                self._note_caught(error, "")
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
            frames, excuse = sys.exc_info()[2], ""
            if kind == "imports" and isinstance(error, ImportError):
                excuse = excuses.FALLBACK_IMPORT
            elif isinstance(error, _OF_ANOTHER_VERSION) and frames is not None:
                is_ready = frames.tb_lineno >= self._ready_from[filename, line]
                excuse = excuses.FALLBACK if is_ready and not self._is_in_users_words(error) else ""
            self._note_caught(error, excuse)
            self._count_as_undone(frames)

    def _count_as_undone(self, frames: Optional[TracebackType]) -> None:
        """A statement that raised was reached, and its work was not done."""
        for frame, line in traceback.walk_tb(frames):
            filename = frame.f_code.co_filename
            if filename in self.sources:
                self.done[filename, self._recorder.places.statement_start(filename, line)] -= 1

    def _note_caught(
        self, error: Optional[BaseException], excuse: str, place: Optional[Place] = None
    ) -> None:
        recorder, kind = self._recorder, type(error).__name__
        place = place or recorder.places.here()
        if place is None or recorder.inspecting or (place, kind) in self._caught:
            return
        self._caught.add((place, kind))
        with recorder.inspect():
            name = recorder.numbered(names.CAUGHT + recorder.places.label(place))
            message = str(error).strip().partition("\n")[0][:_LONGEST_ERROR]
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
