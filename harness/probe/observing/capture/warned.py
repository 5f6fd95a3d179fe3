"""Record warnings, also those that the scenario silences: they say what will break next."""

import sys
import threading
import warnings
from types import FrameType
from typing import Any, Dict, List, Optional, Sequence, Tuple

from ... import names
from ...places import is_probe_file
from .recorder import Recorder, is_deprecation

_recorder: Optional[Recorder] = None
_real_warn: Any = warnings.warn
_real_show: Any = warnings._showwarnmsg  # type: ignore[attr-defined]
# What a preloaded module warned of as it was imported, for the scenarios that import it.
_on_import: Dict[str, List[Tuple[type, str]]] = {}


def install() -> None:
    warnings.warn = _warn
    warnings._showwarnmsg = _show  # type: ignore[attr-defined]


def report_to(recorder: Recorder, imports: Sequence[Tuple[str, Sequence[Any]]]) -> None:
    global _recorder
    _recorder = recorder
    for module, (file, line, cell) in imports:
        for category, message in _on_import.get(module, ()):
            recorder.note_warning(category, message, (file, line, cell))


def _warn(message: Any, category: Any = None, stacklevel: int = 1, *rest: Any, **more: Any) -> None:
    if _recorder is not None and _recorder.inspecting:
        return  # the probe read a deprecated attribute; the scenario did not
    frame = sys._getframe(1)
    kind = type(message) if isinstance(message, Warning) else category or UserWarning
    if _recorder is not None and _recorder.places.is_users(frame) and not is_deprecation(kind):
        _note_own_words(_recorder, message)
    if frame.f_code.co_name == "<module>" and (_recorder is None or _recorder.paused):
        # Of all that imports warn about, only a scikit-learn module's own notice matters.
        module = frame.f_globals.get("__name__", "")
        if _recorder is None:
            _on_import.setdefault(module, []).append((kind, str(message)))
        elif module.startswith("sklearn."):
            _recorder.note_warning(kind, str(message))
    elif _recorder is not None and not _silenced_by_library(_recorder, kind):
        _note(_recorder, kind, str(message), frame)
    _real_warn(message, category, _level_past_probe(frame, stacklevel), *rest, **more)


def _note_own_words(recorder: Recorder, message: Any) -> None:
    """What the user's code warns of is an output of theirs, as what it logs is."""
    place = recorder.places.here()
    if place is None:
        return
    name = names.TEXT + recorder.places.label(place)
    if threading.get_ident() == recorder.thread:
        recorder.values.append(name, f"{message}\n", "printed", place)
    elif name + "/thread" not in recorder.values.values:  # threads come in no fixed order
        recorder.values.put(name + "/thread", "a warning", "printed", place)


def _show(shown: Any) -> None:
    """Warnings raised in C never pass through `warnings.warn`."""
    if _recorder is not None:
        _note(_recorder, shown.category, str(shown.message), sys._getframe(1))
    _real_show(shown)


def _note(recorder: Recorder, kind: type, message: str, origin: FrameType) -> None:
    frame: Optional[FrameType] = origin
    while frame is not None and not recorder.places.is_users(frame):
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return  # a library's own import: a preloaded run would not see it
        frame = frame.f_back
    recorder.note_warning(kind, message)


def _silenced_by_library(recorder: Recorder, kind: type) -> bool:
    users = recorder.users_filters
    if users is None or warnings.filters is users:
        return False
    ignored = (entry for entry in warnings.filters if entry[0] == "ignore" and entry not in users)
    return any(issubclass(kind, entry[2]) for entry in ignored)


def _level_past_probe(caller: FrameType, stacklevel: int) -> int:
    """Return the stack level that names the same frame as it would with no probe in between."""
    level = 2
    frame = caller.f_back
    while frame is not None and stacklevel > 1:
        name = frame.f_code.co_filename
        if not name.startswith("<frozen importlib"):  # `warn` skips those by itself
            level += 1
            if not is_probe_file(name):
                stacklevel -= 1
        frame = frame.f_back
    return level
