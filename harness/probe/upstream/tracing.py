"""Which of scikit-learn's Python functions run during a call."""

import contextlib
import sys
from typing import Any, Dict, Iterator, List, Set

from .releases import ImportedRelease, is_own


class FunctionTrace:
    def __init__(self) -> None:
        self._callers: Dict[Any, List[Any]] = {}  # for each code object, as it first ran
        self.classes: Set[type] = set()  # of the objects whose methods ran

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        before = sys.getprofile()
        sys.setprofile(self._on_event)
        try:
            yield
        finally:
            sys.setprofile(before)

    def _on_event(self, frame: Any, event: str, argument: Any) -> None:
        if event != "call" or frame.f_code in self._callers:
            return
        self._callers[frame.f_code] = stack_of(frame.f_back)
        if frame.f_code.co_varnames[:1] == ("self",) and "self" in frame.f_locals:
            cls = type(frame.f_locals["self"])
            self.classes.update(base for base in cls.__mro__ if is_own(base.__module__))

    def functions(self, release: ImportedRelease) -> Dict[str, List[str]]:
        """Return each function that ran, in order, with its callers, the outermost first."""
        names = names_by_code(release)
        return {
            names[code]: [names[caller] for caller in callers if caller in names]
            for code, callers in self._callers.items()
            if code in names
        }


def names_by_code(release: ImportedRelease) -> Dict[Any, str]:
    return {function.__code__: name for name, function in release.functions.items()}


def stack_of(frame: Any) -> List[Any]:
    """Return the code of the frames from the repeated call down to `frame`."""
    codes = []
    while frame is not None and frame.f_globals.get("__name__") != __package__ + ".repeating":
        codes.append(frame.f_code)
        frame = frame.f_back
    return codes[::-1]
