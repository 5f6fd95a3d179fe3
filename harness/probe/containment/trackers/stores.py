"""Where the processes of a run have had MLflow keep its records, which are not compared."""

import os
from typing import Any, Dict, Optional, Set, Tuple

from ...events import EventLog


class Stores:
    def __init__(self, settings: Dict[str, Any]) -> None:
        self._settings = settings
        self._log = EventLog(os.path.join(settings["state"], "mlflow-stores"))
        self._noted: Set[Tuple[str, str]] = set()
        self._all: Optional[Set[Tuple[str, str]]] = None

    def note_address(self, address: str) -> None:
        """`address` is a tracking URI that names a local folder or database."""
        from urllib.parse import urlsplit
        from urllib.request import url2pathname

        if address.startswith("sqlite"):
            self._note("database", address.partition(":///")[2].partition("?")[0])
        elif address.startswith("file:"):
            self._note("folder", url2pathname(urlsplit(address).path))
        else:
            self._note("folder", address)

    def note_artifacts(self, folder: str) -> None:
        self._note("artifacts", folder)

    def hold(self, path: str) -> bool:
        """Ask this only once the code has ended. `path` may lie in the shadow."""
        if self._all is None:
            self._all = {(entry["kind"], entry["path"]) for entry in self._log.entries()}
        shadow = os.path.join(self._settings["shadow"], "")
        path = path[len(shadow) - 1 :] if path.startswith(shadow) else path
        return any(_belongs_to(kind, store, path) for kind, store in self._all)

    def _note(self, kind: str, path: str) -> None:
        path, project = os.path.abspath(path), os.path.join(self._settings["project"], "")
        if (kind, path) in self._noted:
            return
        self._noted.add((kind, path))
        paths = [path, os.path.realpath(path)]
        if path.startswith(project):  # such a file is changed in the copy of the project
            paths.append(os.path.join(self._settings["root"], path[len(project) :]))
        for each in paths:
            self._log.add(kind=kind, path=each)


def _belongs_to(kind: str, store: str, path: str) -> bool:
    if kind == "database":
        return path == store or path.startswith(store + "-")
    if not os.path.join(path, "").startswith(os.path.join(store, "")):
        return False
    if kind == "artifacts" or os.path.relpath(path, store) in (".trash", "models"):
        return True
    # The script may keep results of its own in the store's folder. MLflow's have a meta.yaml above.
    while len(path) > len(store):
        if os.path.exists(os.path.join(path, "meta.yaml")):
            return True
        path = os.path.dirname(path)
    return False
