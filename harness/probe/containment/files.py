"""Put stand-ins in place of Python's file functions, which send them through a shadow."""

import builtins
import contextlib
import errno
import genericpath
import io
import os
import shutil
import sys
import threading
from typing import Any, Dict, Iterator, Optional, Set

from .. import events
from . import journal
from .operations import OPERATIONS, FileCall
from .reads import Reads
from .shadow import CannotRedirectError, Shadow

_POSITION_OF_OPENER = 7
_SUPERVISED = ("open", "stat", "lstat", "access", "readlink")
_ABILITIES = ("dir_fd", "fd", "follow_symlinks", "effective_ids")

_shadow: Optional[Shadow] = None
_reads: Optional[Reads] = None
_redirected: Set[str] = set()
_thread = threading.local()


def redirect_to(shadow: Shadow, is_supervised: bool) -> None:
    """If the process `is_supervised`, the commonest calls are left to the supervisor."""
    global _shadow
    _shadow = shadow
    _redirected.update(set(OPERATIONS).difference(_SUPERVISED if is_supervised else ()))


def note_reads_in(reads: Reads) -> None:
    """Where nothing is redirected, the report still has to know the headers and the secrets."""
    global _reads
    _reads = reads


@contextlib.contextmanager
def unredirected() -> Iterator[Optional[Shadow]]:
    """Let this thread use the real functions. Yields the shadow, if they were redirected."""
    was, _thread.is_inside = getattr(_thread, "is_inside", False), True
    try:
        yield None if was else _shadow
    except CannotRedirectError as error:
        raise PermissionError(errno.EACCES, journal.stop("writes", str(error))) from None
    finally:
        _thread.is_inside = was


def despite_signals(function: Any, *args: Any, **kwargs: Any) -> Any:
    """Return what the call gives. A signal can end its wait for the supervisor before it began."""
    while True:
        try:
            return function(*args, **kwargs)
        except InterruptedError as error:
            if error.errno != errno.EINTR:  # a handler of the script's raised it
                raise


class _RedirectedFunction:
    """Not a function, which would turn into a method where a class keeps it."""

    def __init__(self, module: Any, name: str) -> None:
        self.__wrapped__ = getattr(module, name)
        self.__name__ = self.__qualname__ = name
        self.__module__ = module.__name__
        self.__doc__ = self.__wrapped__.__doc__

    def __reduce__(self) -> str:
        return self.__name__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if (
            _shadow is None
            or self.__name__ not in _redirected
            or getattr(_thread, "is_inside", False)
        ):
            return despite_signals(self.__wrapped__, *args, **kwargs)
        call = FileCall(self, args, kwargs)  # which, from within, is the real function
        with unredirected():
            try:
                return OPERATIONS[self.__name__](_shadow, call)
            except OSError as error:
                _name_as_given(error, call)
                raise


class _Open(_RedirectedFunction):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if _reads is not None and args and isinstance(args[0], (str, os.PathLike)):
            is_read = "r" in str(args[1] if args[1:] else kwargs.get("mode", "r"))
            _reads.note(os.path.abspath(args[0]), os.O_RDONLY if is_read else os.O_WRONLY)
        has_opener = len(args) > _POSITION_OF_OPENER or kwargs.get("opener") is not None
        if "open" in _redirected and not has_opener:  # another opener will call `os.open` too
            kwargs["opener"] = _open_descriptor
        return self.__wrapped__(*args, **kwargs)


def _open_descriptor(path: Any, flags: int) -> int:
    return os.open(path, flags, 0o666)


def _name_as_given(error: OSError, call: FileCall) -> None:
    for field, given in zip(("filename", "filename2"), call.args):
        if getattr(error, field) is not None and not isinstance(given, (int, type(None))):
            setattr(error, field, os.fspath(given))


def replace_functions() -> None:
    """Do so once, also in the modules that have already taken a copy of one."""
    if isinstance(io.open, _RedirectedFunction):
        return
    stand_ins = [_RedirectedFunction(os, name) for name in OPERATIONS if hasattr(os, name)]
    stand_ins.append(_Open(io, "open"))
    by_original: Dict[int, _RedirectedFunction] = {id(each.__wrapped__): each for each in stand_ins}
    for abilities in (getattr(os, "supports_" + ability) for ability in _ABILITIES):
        abilities.update([each for each in stand_ins if each.__wrapped__ in abilities])
    # The import system and the event logs go on using the real ones.
    spared = (sys.modules[os.name], sys.modules["_io"], events)
    for module in [builtins, *sys.modules.values()]:
        if isinstance(module, type(os)) and module not in spared:
            for name, value in list(vars(module).items()):
                if id(value) in by_original:
                    setattr(module, name, by_original[id(value)])
    accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)  # until Python 3.10
    for name in set(OPERATIONS).intersection(dir(accessor), dir(os)):
        is_io = name == "open" and sys.version_info >= (3, 10)
        setattr(accessor, name, getattr(io if is_io else os, name))
    _avoid_shortcuts()


def _avoid_shortcuts() -> None:
    """Make the standard library go by path, through the functions that were replaced."""
    vars(shutil)["_use_fd_functions"] = False
    if hasattr(shutil, "_rmtree_impl"):
        vars(shutil)["_rmtree_impl"] = vars(shutil)["_rmtree_unsafe"]
    if os.name == "nt":
        vars(__import__("_winapi")).pop("CopyFile2", None)
        for name in ("exists", "lexists", "isdir", "isfile", "islink"):
            setattr(os.path, name, getattr(genericpath, name, getattr(os.path, name)))
