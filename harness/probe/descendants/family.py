"""One captured process, as the parent of others."""

import functools
import importlib.machinery
import json
import os
import time
from typing import Any, Dict, List, Optional, Tuple

from .. import children, tools
from ..imports import after_import
from ..observing.boundary import Boundary
from ..observing.capture.recorder import Recorder
from . import Settings
from .naming import SharedPlaces
from .register import Register

Record = Dict[str, Any]


class Family:
    """Made before the process's own code runs. It writes nothing until that starts a process."""

    def __init__(
        self, settings: Settings, job: Dict[str, Any], recorder: Recorder, places: SharedPlaces
    ) -> None:
        self.register = Register(settings["folder"])
        self.starts: List[Tuple[float, int]] = []  # when it started one, and after how many calls
        self._job, self._recorder, self._places = job, recorder, places
        self._records: Dict[str, Optional[Record]] = {}
        children.pass_on("descendants", settings)
        self._inherited = os.environ[children.VARIABLE]
        self._tools = tools.put_on_path(self.register)
        after_import("subprocess", lambda module: self._watch(module.Popen, "__init__"))
        self._watch(os, "system")
        _keep_no_bytecode(job["root"])
        if job["environments"]:
            self._prepare()
        for folder in job["environments"]:
            tools.stand_in_for_environment(
                os.path.join(job["root"], folder), job["root"], self._tools
            )

    def record_of(self, key: str) -> Optional[Record]:
        """Return the record of a descendant, or None if it has left none."""
        if key not in self._records:
            self._records[key] = None
            path = os.path.join(self.register.folder, key, "record.json")
            if os.path.exists(path):
                with open(path, encoding="utf-8") as file:
                    self._records[key] = json.load(file)
        return self._records[key]

    def learn_what_was_done(self, boundary: Boundary) -> None:
        """Training that another process of the run did was not skipped."""
        for entry in self.register.entries("ended"):
            for file, line in entry["done"]:
                boundary.program.done[file, line] = 1

    def _watch(self, owner: Any, name: str) -> None:
        original = getattr(owner, name)

        @functools.wraps(original)
        def start(*args: Any, **kwargs: Any) -> Any:
            self._prepare()
            self.starts.append((time.time(), len(self._recorder.calls)))
            return original(*args, **kwargs)

        start.__module__ = getattr(owner, "__module__", owner.__name__)  # it pickles by name
        setattr(owner, name, start)

    def _prepare(self) -> None:
        tools.write(self._tools, self._job["console_scripts"], self._inherited)
        self._places.share()


def _keep_no_bytecode(root: str) -> None:
    """Each process has to compile the project's modules itself, to see what they hold."""
    loader: Any = importlib.machinery.SourceFileLoader
    real = loader.set_data

    def set_data(own: Any, path: Any, *args: Any, **kwargs: Any) -> None:
        if not os.path.abspath(path).startswith(os.path.join(root, "")):
            real(own, path, *args, **kwargs)

    loader.set_data = set_data
