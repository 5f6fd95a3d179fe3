"""Describe the exception that ended a scenario."""

import importlib.util
import linecache
import re
import sys
import traceback
from typing import Any, Dict, Optional

from ...places import as_json, is_probe_file
from .recorder import Recorder

_LONGEST_MESSAGE = 2000
_DEEPEST_TRACEBACK = 40
# Code that starts another Python may pass its last words on, as in an assertion's message.
_OF_A_CHILD = re.compile(r"ModuleNotFoundError: No module named '(\w+)'")
# An import statement, or a call such as `import_module("pandas")` or `get_module("pandas")`.
_IMPORT = re.compile(r"""(?:^\s*(?:import|from) |(?:import|module)\w*\(["'])(\w+)""", re.MULTILINE)


def describe(error: BaseException, recorder: Recorder) -> Optional[Dict[str, Any]]:
    if isinstance(error, SystemExit) and error.code in (None, 0):
        return None
    places = recorder.places
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not is_probe_file(frame.filename) and not frame.filename.startswith("<frozen")
    ]
    users = [places.at(frame.filename, frame.lineno or 0) for frame in frames]
    place = next((found for found in reversed(users) if found), None)
    if isinstance(error, SyntaxError) and error.filename:
        place = places.at(error.filename, error.lineno or 1) or place
    lines = traceback.format_list(frames[-_DEEPEST_TRACEBACK:])
    lines += traceback.format_exception_only(type(error), error)
    return {
        "type": type(error).__name__,
        "message": places.portable(str(error)[:_LONGEST_MESSAGE]),
        "traceback": places.portable("".join(line[:_LONGEST_MESSAGE] for line in lines)),
        "place": as_json(place),
        "call": recorder.call_that_raised(error),
        "in_library": bool(users) and users[-1] is None,
        "missing_module": _missing_package(error),
    }


def _missing_package(error: Optional[BaseException]) -> Optional[str]:
    """Return the top-level module that the environment lacks, if that is what went wrong."""
    # Libraries turn a missing optional package into an ImportError of their own.
    while isinstance(error, ImportError):
        if isinstance(error, ModuleNotFoundError) and error.name:
            package = error.name.partition(".")[0]
            return package if importlib.util.find_spec(package) is None else None
        cause = error.__cause__ or error.__context__
        if cause is None:
            return _named_import(error)
        error = cause
    if error is not None and "pip install" in str(error):  # plotly's is a `ValueError`
        return _named_import(error)
    quoted = _OF_A_CHILD.search(str(error))
    if quoted and quoted[1] not in sys.modules and importlib.util.find_spec(quoted[1]) is None:
        return quoted[1]
    return None


def _named_import(error: BaseException) -> Optional[str]:
    """Return a missing module that the message names, and that the file which raised it imports."""
    for frame in traceback.extract_tb(error.__traceback__)[-1:]:
        source = "".join(linecache.getlines(frame.filename))
        imported = set(_IMPORT.findall(source))
        for name in sorted(imported.intersection(re.findall(r"\w+", str(error)))):
            if name not in sys.modules and importlib.util.find_spec(name) is None:
                return str(name)
    return None
