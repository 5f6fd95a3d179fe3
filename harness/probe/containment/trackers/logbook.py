"""What the processes of a run have logged, as files in `$TMPDIR/logged-to-TRACKER`."""

import contextlib
import json
import os
import re
import shutil
from typing import Any, Callable, Dict, List, Mapping, Set

from ...events import EventLog
from .. import journal

# Trackers keep a parameter as text, and NumPy 2 spells its numbers anew.
_NUMPY_NUMBER = re.compile(r"np\.\w+\(([^()]*)\)")


class Logbook:
    def __init__(self, settings: Dict[str, Any]) -> None:
        self.recorder: Any = None
        self.before_finishing: List[Callable[[], None]] = []
        self._log = EventLog(os.path.join(settings["state"], "logbook"))
        self._temporary: str = settings["temporary"]
        self._of_models: Set[str] = set()

    def add(self, tracker: str, sheet: str, values: Mapping[str, Any]) -> None:
        """`values` must be plain data."""
        if values:
            self._log.add(sheet=[tracker, sheet], values=values)

    def add_parameters(self, tracker: str, values: Mapping[str, Any]) -> None:
        self.notice_listing(values)
        own = (each for each in values.items() if each[0] not in self._of_models)
        self.add(tracker, "parameters", {name: _as_parameter(value) for name, value in own})

    def notice_listing(self, values: Mapping[str, Any]) -> None:
        """Leave out a whole `get_params()`. Each release lists its own, and the results tell."""
        listed = getattr(self.recorder, "listed_parameters", None)
        if isinstance(listed, dict) and set(listed) <= set(values):
            self._of_models.update(listed)

    def place_for(self, tracker: str, name: str) -> str:
        """Return where to keep a logged file. A second one of that name gets a folder, "2"."""
        parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
        folder = os.path.join(self._temporary, "logged-to-" + tracker)
        count, path = 1, os.path.join(folder, *parts)
        while os.path.exists(path):
            count += 1
            path = os.path.join(folder, str(count), *parts)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return path

    def keep(self, tracker: str, name: str, path: str) -> None:
        """Keep a copy of a logged file, which is often removed once it has been sent.

        It counts as written by this process, which alone may have the classes to read it.
        """
        with contextlib.suppress(FileNotFoundError):  # the tracker has its own error for that
            shutil.copyfile(path, self.place_for(tracker, name))

    def miss(self, what: str) -> None:
        """Note that something was logged which is not compared."""
        journal.note(gap=f"logs {what}, which cannot be compared")

    def finish(self, is_last: bool) -> None:
        while self.before_finishing:
            self.before_finishing.pop(0)()
        if not is_last:
            return
        for (tracker, sheet), series in self._sheets().items():
            latest = {name: values if values[1:] else values[0] for name, values in series.items()}
            with open(self.place_for(tracker, sheet + ".json"), "w", encoding="utf-8") as file:
                json.dump(latest, file, sort_keys=True)

    def _sheets(self) -> Dict[Any, Dict[str, List[Any]]]:
        sheets: Dict[Any, Dict[str, List[Any]]] = {}
        for entry in self._log.entries():
            for name, value in entry["values"].items():
                sheets.setdefault(tuple(entry["sheet"]), {}).setdefault(name, []).append(value)
        return sheets


def _as_parameter(value: Any) -> Any:
    """Return a number for the text of one, so that it is compared within the tolerance."""
    text = _NUMPY_NUMBER.sub(r"\1", str(value))
    with contextlib.suppress(ValueError):
        if isinstance(json.loads(text), (int, float)):
            return json.loads(text)
    return text
