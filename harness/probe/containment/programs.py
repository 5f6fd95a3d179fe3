"""Where no kernel holds other programs back, stop a script that starts one.

A Python carries the guard with it, and so it runs. `harmless` knows what else may.
"""

import contextlib
import errno
import functools
import os
import threading
from typing import Any, Dict, Iterator, Optional

from ..children import VARIABLE
from ..imports import after_import
from . import files, journal
from .harmless import Judge, Start

_POPEN_PARAMETERS = (
    *("args", "bufsize", "executable", "stdin", "stdout", "stderr", "preexec_fn", "close_fds"),
    *("shell", "cwd", "env"),
)
# The position of the program's path among each one's arguments. Its words and variables follow.
_STARTERS = {
    **dict.fromkeys(("execv", "execve", "posix_spawn", "posix_spawnp", "startfile"), 0),
    **dict.fromkeys(("spawnv", "spawnve"), 1),
}

_judge: Optional[Judge] = None
_thread = threading.local()


def hold_back(settings: Dict[str, Any]) -> None:
    global _judge
    _judge = Judge(settings)
    after_import("subprocess", lambda module: _guard(module.Popen, "__init__", _check_popen))
    _guard(os, "system", _check_system)
    for name, position in _STARTERS.items():
        if hasattr(os, name):
            _guard(os, name, functools.partial(_check_starter, position))


def are_held_back() -> bool:
    """Return whether this process stops the programs that it would start."""
    return _judge is not None


@contextlib.contextmanager
def allowed() -> Iterator[None]:
    """Let this thread start a program that was checked in another way."""
    was, _thread.is_allowed = getattr(_thread, "is_allowed", False), True
    try:
        yield
    finally:
        _thread.is_allowed = was


def _guard(owner: Any, name: str, check: Any) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def start(*args: Any, **kwargs: Any) -> Any:
        if not getattr(_thread, "is_allowed", False):
            with files.unredirected():
                program = check(*args, **kwargs)
            if program:
                what = f"the start of {program}, whose writes cannot be held back on this machine"
                raise PermissionError(errno.EACCES, journal.stop("writes", what))
        with allowed():
            return original(*args, **kwargs)

    start.__module__ = getattr(owner, "__module__", owner.__name__)  # it pickles by name
    setattr(owner, name, start)


def _check_popen(process: Any, *args: Any, **kwargs: Any) -> Optional[str]:
    assert _judge is not None
    given = dict(zip(_POPEN_PARAMETERS, args), **kwargs)
    variables = given.get("env") and {**given["env"], VARIABLE: ""}  # `children` adds it later
    start = Start(os.path.abspath(os.fsdecode(given.get("cwd") or ".")), variables or None)
    is_text = isinstance(given["args"], (str, bytes, os.PathLike))
    words = [os.fsdecode(word) for word in ([given["args"]] if is_text else given["args"])]
    if given.get("shell") or (is_text and os.name == "nt"):
        return _judge.unguarded_in_line(" ".join(words) if os.name == "nt" else words[0], start)
    if given.get("executable"):
        words[0] = os.fsdecode(given["executable"])
    return _judge.unguarded(words, start)


def _check_system(command: Any) -> Optional[str]:
    assert _judge is not None
    return _judge.unguarded_in_line(os.fsdecode(command), Start(os.getcwd(), None))


def _check_starter(position: int, *args: Any, **kwargs: Any) -> Optional[str]:
    assert _judge is not None
    path = args[position]
    words, variables = (*args[position + 1 :], None, None)[:2]
    arguments = words[1:] if isinstance(words, (list, tuple)) else []
    start = Start(os.getcwd(), variables if hasattr(variables, "keys") else None)
    return _judge.unguarded([os.fsdecode(word) for word in (path, *arguments)], start)
