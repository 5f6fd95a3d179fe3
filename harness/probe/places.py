"""Tie what happens to a statement in the user's code."""

import linecache
import os
import re
import sys
import tokenize
from types import FrameType
from typing import Dict, List, Optional, Tuple

from .intercept import TRAMPOLINE_FILE
from .names import Place, as_json

__all__ = ["FOLDERS_ABOVE", "Place", "Places", "as_json", "caller", "is_probe_file"]

FOLDERS_ABOVE = 4  # the empty ones that the host puts above the view, to catch `../out`
_PROBE_FOLDER = os.path.dirname(__file__) + os.sep
_STANDARD_LIBRARY = os.path.join(os.path.dirname(tokenize.__file__), "")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_NO_STATEMENT = (tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT)


def is_probe_file(name: str) -> bool:
    return name == TRAMPOLINE_FILE or name.startswith(_PROBE_FOLDER)


def is_standard_file(name: str) -> bool:
    """Whether it is part of the standard library, or code that was made as the program ran."""
    return name.startswith("<") or (name.startswith(_STANDARD_LIBRARY) and "-packages" not in name)


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def caller() -> FrameType:
    """Return the nearest frame that is neither the probe's nor that of a scikit-learn decorator."""
    frame = sys._getframe(1)
    while frame.f_back is not None and (is_probe_file(frame.f_code.co_filename) or _wraps(frame)):
        frame = frame.f_back
    return frame


def _wraps(frame: FrameType) -> bool:
    is_wrapper = frame.f_code.co_name in ("<lambda>", "wrapped", "wrapper", "inner_f")
    return is_wrapper and frame.f_globals.get("__name__", "").startswith("sklearn.utils.")


class Places:
    def __init__(self, root: str, main: str, original_lines: Dict[str, List[int]]) -> None:
        self._root = os.path.join(root, "")
        self.main = main
        self._original_lines = original_lines  # of patched code, so that names stay the same
        self._files: Dict[str, Optional[Tuple[str, Optional[int]]]] = {}
        self._statements: Dict[str, Dict[int, int]] = {}
        self.stand_ins = _stand_ins(root)

    def add_code(self, filename: str, code: str, file: str, cell: Optional[int] = None) -> None:
        """Count code that Python knows as `filename`, and is in no such file, as the user's."""
        linecache.cache[filename] = (len(code), None, code.splitlines(True), filename)
        self._files[filename] = (file, cell)

    def holds(self, filename: str) -> bool:
        """Whether the file is part of the user's code."""
        return self._file(filename) is not None

    def defines(self, cls: type) -> bool:
        """Whether the class is part of the user's code."""
        file = getattr(sys.modules.get(cls.__module__), "__file__", None)
        return cls.__module__ == "__main__" or (file is not None and self.holds(file))

    def is_users(self, frame: FrameType) -> bool:
        return self._file(frame.f_code.co_filename) is not None

    def here(self) -> Optional[Place]:
        frame: Optional[FrameType] = sys._getframe(1)
        while frame is not None and not self.is_users(frame):
            frame = frame.f_back
        return frame and self.at(frame.f_code.co_filename, frame.f_lineno)

    def at(self, filename: str, line: int) -> Optional[Place]:
        known = self._file(filename)
        if known is None:
            return None
        line = self.statement_start(filename, line)
        original = self._original_lines.get(f"{known[0]}:{known[1]}", ())
        return known[0], original[line - 1] if 0 < line <= len(original) else line, known[1]

    def statement_start(self, filename: str, line: int) -> int:
        """Pythons disagree on which line of a long statement is running, but not on its first."""
        if filename not in self._statements:
            self._statements[filename] = _statement_starts(linecache.getlines(filename))
        return self._statements[filename].get(line, line)

    def label(self, place: Place) -> str:
        file, line, cell = place
        if cell is not None:
            return f"cell{cell}:{line}"
        return str(line) if file == self.main else f"{file}:{line}"

    def stand_in(self, text: str, replacement: str) -> None:
        """Have `portable` replace one more text that belongs to this run alone."""
        self.stand_ins.insert(0, (text, replacement))

    def portable(self, text: str) -> str:
        """Return `text` without this run's folders, its Python's build and memory addresses."""
        return with_stand_ins(self.stand_ins, text)

    def _file(self, filename: str) -> Optional[Tuple[str, Optional[int]]]:
        if filename not in self._files:
            path = os.path.abspath(filename)
            # Compiled modules give their frames relative names of files that do not exist.
            inside = path.startswith(self._root) and os.path.isfile(path)
            relative = path[len(self._root) :].replace(os.sep, "/")
            self._files[filename] = (relative, None) if inside else None
        return self._files[filename]


def with_stand_ins(stand_ins: List[Tuple[str, str]], text: str) -> str:
    for own, stand_in in stand_ins:
        if own in text:
            text = text.replace(own, stand_in)
    return _ADDRESS.sub("", text)


def _stand_ins(root: str) -> List[Tuple[str, str]]:
    """Return each text that belongs to this run alone, and what takes its place, longest first."""
    inside = os.path.join(root, "")
    found = {inside: "", root: ".", sys.version: "<version of Python>", sys.executable: "python"}
    found[str(sys.version_info)] = found[sys.version.replace("\n", "")] = "<version of Python>"
    for folder in sys.path:
        if os.path.isabs(folder) and len(folder) > 1 and not folder.startswith(inside):
            found[os.path.join(folder, "")] = ""
            found.setdefault(folder, "<library>")
    found[sys.prefix] = found[sys.base_prefix] = "<environment>"
    above = root
    for steps in range(1, FOLDERS_ABOVE + 1):
        above = os.path.dirname(above)
        if len(above) > len(os.path.dirname(sys.prefix)):
            found[above] = "/".join([".."] * steps)
    if os.sep != "/":  # `repr` doubles a backslash, and `as_posix` turns it round
        for text, stand_in in list(found.items()):
            found[text.replace(os.sep, os.sep * 2)] = found[text.replace(os.sep, "/")] = stand_in
    return sorted(found.items(), key=lambda pair: -len(pair[0]))


def _statement_starts(lines: List[str]) -> Dict[int, int]:
    starts: Dict[int, int] = {}
    first = None
    try:
        for token in tokenize.generate_tokens(iter(lines).__next__):
            if token.type == tokenize.NEWLINE and first is not None:
                starts.update(dict.fromkeys(range(first, token.end[0] + 1), first))
                first = None
            elif first is None and token.type not in _NO_STATEMENT:
                first = token.start[0]
    except (tokenize.TokenError, SyntaxError):
        pass  # the scenario is about to fail on the same text
    if first is not None:  # Python 3.6 ends no statement where the last line has no newline
        starts.update(dict.fromkeys(range(first, len(lines) + 1), first))
    return starts
