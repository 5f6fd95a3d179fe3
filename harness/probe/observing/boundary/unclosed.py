"""Finish the objects and files that a program left behind, as Python would on its way out."""

import contextlib
import gc
import inspect
import io
import sys
from typing import Any, List

from ...places import Places

_BUFFERED = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)


def finish_objects(places: Places) -> None:
    objects = gc.get_objects()
    if _run_finalizers(objects, places):
        objects = gc.get_objects()  # they may have opened files
    _end_helpers(objects)
    _finish_files(objects)


def _end_helpers(objects: List[Any]) -> None:
    """Let libraries end the programs that they keep running, which then remove their own files."""
    process = getattr(sys.modules.get("subprocess"), "Popen", None)
    kinds = {
        kind
        for kind in set(map(type, objects))
        if any(inspect.isfunction(vars(base).get("__del__")) for base in kind.__mro__)
    }
    for each in [each for each in objects if type(each) in kinds]:
        with contextlib.suppress(Exception):
            held = list(vars(each).values())
            if any(type(part) is process and part.poll() is None for part in held):
                each.__del__()


def _run_finalizers(objects: List[Any], places: Places) -> bool:
    """Call each `__del__` of the user's, once. Returns whether there were any."""
    owners = [
        base
        for base in {base for kind in set(map(type, objects)) for base in kind.__mro__}
        if inspect.isfunction(vars(base).get("__del__"))
        and places.holds(vars(base)["__del__"].__code__.co_filename)
    ]
    for each in objects if owners else ():
        if any(owner in type(each).__mro__ for owner in owners):
            with contextlib.suppress(Exception):  # Python only reports it, too
                each.__del__()
    for owner in owners:
        delattr(owner, "__del__")
    return bool(owners)


def _finish_files(objects: List[Any]) -> None:
    """Write out all that they hold back. The standard streams stay open."""
    wanted = {*_BUFFERED, *filter(_ends_on_close, set(map(type, objects)))}
    files = [each for each in objects if type(each) in wanted]
    buffered = [file for file in files if type(file) in _BUFFERED]
    _flush(buffered)
    # An archive cannot be closed while one of its members is open.
    others = [file for file in files if type(file) not in _BUFFERED]
    for file in sorted(others, key=lambda file: not isinstance(file, io.BufferedIOBase)):
        with contextlib.suppress(Exception):
            file.close()
    _flush(buffered)


def _ends_on_close(kind: type) -> bool:
    """Whether it is a class of compressed files or archives, which only `close` completes."""
    if io.BufferedIOBase in kind.__mro__:
        return inspect.isfunction(getattr(kind, "close", None))
    return kind is getattr(sys.modules.get("zipfile"), "ZipFile", None)


def _flush(files: List[Any]) -> None:
    for file in files:
        with contextlib.suppress(Exception):
            file.flush()
