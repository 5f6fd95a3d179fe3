"""Account for what goes through `sys.stdout` and `sys.stderr`, by the statement that wrote it.

The host takes all that is accounted for here from what reached the descriptors, and compares the
rest as text. So the output of children, threads and compiled code needs no hook.
"""

import builtins
import functools
import io
import json
import os
import re
import sys
import threading
from types import FrameType
from typing import Any, Dict, List, Optional

from ... import excuses, names, streams
from ...imports import after_import
from ...intercept import intercept
from ...places import caller, is_probe_file, is_standard_file, package_of
from ..capture.printing import Prints, watch_descriptions
from ..capture.recorder import Recorder

_LOGGERS = ("loguru", "structlog", "rich", "click", "colorama", "absl")  # pass on the user's words
_DESCRIBERS = ("info", "show_versions", "show_config", "show", "show_runtime")
_CAPTIONS = ("set_postfix", "set_postfix_str", "set_description", "set_description_str")
_TRACEBACK = re.compile(r"Traceback \(most recent call last\):.*", re.DOTALL)
_WARNING_LEVEL = 30


def _keep_warnings_out_of_logs(logging: Any) -> None:
    """They are recorded by themselves, and `captureWarnings` would put them into a log file too."""
    logging.getLogger("py.warnings").addFilter(lambda record: False)


def _makes_a_bar(frame: FrameType) -> bool:
    return package_of(frame) == "tqdm" and frame.f_code.co_name in ("__init__", "trange")


class Streams:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._pid = os.getpid()
        self._known: Dict[str, List[str]] = {"stdout": [], "stderr": []}
        self._room = 2 * streams.LARGEST
        self._is_printing = False
        self._excused: Dict[str, int] = {}
        for name in self._known:
            self._watch_stream(name)
        self._watch_print()
        after_import("logging", _keep_warnings_out_of_logs)
        after_import("pandas", lambda pandas: watch_descriptions(recorder, pandas))
        after_import("tqdm", self._watch_captions)

    def save(self, folder: str) -> None:
        for excuse, count in self._excused.items():
            name = f"{names.TEXT}{excuse}"
            self._recorder.values.put(name, count, "diagnostic", None, excuse=excuse)
        with open(os.path.join(folder, streams.STAND_INS), "w") as listing:
            json.dump(self._recorder.places.stand_ins, listing)
        for name, texts in self._known.items():
            if texts:
                with open(os.path.join(folder, name + streams.KNOWN), "wb") as file:
                    file.write("".join(texts).encode("utf-8", "backslashreplace"))

    def _is_main(self) -> bool:
        return os.getpid() == self._pid and threading.get_ident() == self._recorder.thread

    def _watch_print(self) -> None:
        real_print: Any = builtins.print
        prints = Prints(self._recorder)

        def print(*objects: Any, **options: Any) -> None:
            is_users = self._recorder.places.is_users(sys._getframe(1))
            # A file is recorded by itself, and what goes into it was not shown.
            is_to_file = options.get("file") not in (None, sys.stdout, sys.stderr, sys.__stdout__)
            if self._is_printing or is_to_file or not (is_users and self._is_main()):
                real_print(*objects, **options)
                return
            laid_out = io.StringIO()
            real_print(*objects, **dict(options, file=laid_out))
            self._is_printing = True
            try:
                real_print(laid_out.getvalue(), **dict(options, end=""))
            finally:
                self._is_printing = False
            prints.note(objects, options, laid_out.getvalue())

        print.__module__, print.__qualname__ = "builtins", "print"  # so that it pickles by name
        builtins.print = print

    def _watch_stream(self, name: str) -> None:
        stream, known = getattr(sys, name), self._known[name]
        real_write = stream.write

        def write(text: str) -> Any:
            written = real_write(text)
            if os.getpid() == self._pid and self._room > 0 and self._account_for(text):
                self._room -= len(text)
                known.append(text)
            return written

        stream.write = write

    def _account_for(self, text: str) -> bool:
        """Record or excuse a write, and return whether that could be done."""
        recorder = self._recorder
        if recorder.inspecting or (self._is_printing and self._is_main()):
            return True
        place, writer = recorder.places.here(), ""
        if self._is_main() or recorder.stack or not place:
            writer = self._writer(sys._getframe(2))
            if writer in excuses.ALL:
                self._excused[writer] = self._excused.get(writer, 0) + 1
                return True
        if place is None or not self._is_main():
            return False
        # A caught error is recorded by itself, and each Python lays a traceback out anew.
        text = _TRACEBACK.sub("", recorder.library_texts.without(text))
        name = names.TEXT + recorder.places.label(place) + (writer and "/" + writer)
        recorder.values.append(name, text, "printed", place)
        return True

    def _writer(self, frame: Optional[FrameType]) -> str:
        """Return the text's excuse, or else `BY_LIBRARY`, or nothing if the user worded it."""
        places, libraries = self._recorder.places, []
        is_passed_on, record = False, None
        while frame is not None and not places.is_users(frame):
            file, function, package = (
                frame.f_code.co_filename,
                frame.f_code.co_name,
                package_of(frame),
            )
            if package in ("warnings", "_py_warnings"):
                return excuses.WARNING
            if package == "traceback" or (
                package in ("pandas", "sklearn", "numpy", "scipy") and function in _DESCRIBERS
            ):
                return excuses.ENVIRONMENT
            if package == "tqdm":
                is_passed_on = is_passed_on or function == "write"
                if not is_passed_on and function != "inner":
                    return excuses.PROGRESS
            elif not (is_standard_file(file) or is_probe_file(file) or package in _LOGGERS):
                libraries.append(package)
            if package == "logging" and function == "handle":
                record = frame.f_locals.get("record")
            frame = frame.f_back
        if not libraries or (record is not None and places.holds(record.pathname)):
            return ""
        if record is not None and record.levelno >= _WARNING_LEVEL:
            return excuses.WARNING
        # While a library's call is recorded, its results speak for what it logs on the way.
        if not self._recorder.is_idle or libraries[-1] == "joblib":
            return excuses.PROGRESS
        return names.BY_LIBRARY

    def _watch_captions(self, module: Any) -> None:
        """A progress bar is the library's, and what the user's code has it show is theirs."""

        def show(original: Any, args: Any, kwargs: Any) -> Any:
            result, places = original(*args, **kwargs), self._recorder.places
            place, frame = places.here(), caller()
            # `trange` and `tqdm.auto` pass the user's words on as a bar is made.
            while frame.f_back and _makes_a_bar(frame):
                frame = frame.f_back
            words = [getattr(args[0], part, None) or "" for part in ("desc", "postfix")]
            if place is not None and self._is_main() and places.is_users(frame) and any(words):
                text = "{} {}\n".format(*words)
                self._recorder.values.append(
                    names.TEXT + places.label(place), text, "printed", place
                )
            return result

        # From tqdm 4.66 on, the class holds no plain function that could be intercepted.
        construct = module.tqdm.__init__
        module.tqdm.__init__ = functools.wraps(construct)(
            lambda *args, **kwargs: show(construct, args, kwargs)
        )
        for name in _CAPTIONS:
            if hasattr(module.tqdm, name):
                intercept(getattr(module.tqdm, name), show)
