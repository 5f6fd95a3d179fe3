"""MLflow. A server's address becomes that of a store inside the run, wherever it can be given.

A store in a local folder or database stays where it is, since the script may read earlier runs.
"""

import contextlib
import functools
import inspect
import os
import re
import sys
import threading
from typing import Any, Callable, Dict, List, Optional, Set, Tuple

from ...events import EventLog
from ...imports import after_import
from .. import journal
from .logbook import Logbook

NAME = "mlflow"
_SERVER = re.compile(r"databricks.*|(?!file:|sqlite[:+])[\w+.-]{2,}:.*", re.IGNORECASE)
# MLflow writes these beside a model. They hold ids, times and versions.
_ABOUT_A_MODEL = re.compile(
    r"(metadata/)?(MLmodel|conda\.yaml|python_env\.yaml|requirements\.txt|constraints\.txt"
    r"|uv\.lock|pyproject\.toml|\.python-version|environment_variables\.txt)"
)
_ITS_OWN_KEYS = ("mlflow.", "system/")

Arguments = Dict[str, Any]


class Mlflow:
    def __init__(self, settings: Dict[str, Any], logbook: Logbook) -> None:
        self._settings, self._logbook = settings, logbook
        self.stores = Stores(settings)
        self.variables: Dict[str, Callable[[Any], Any]] = dict.fromkeys(
            ("MLFLOW_TRACKING_URI", "MLFLOW_REGISTRY_URI"), self._address_for
        )

    def take_over(self, mlflow: Any) -> None:
        client = mlflow.tracking.MlflowClient
        for owner in (mlflow, mlflow.tracking):
            for name in ("set_tracking_uri", "set_registry_uri"):
                self._before(owner, name, self._replace_addresses)
        self._before(client, "__init__", self._open_store)
        self._before(client, "create_experiment", self._keep_artifacts_inside)
        for name in ("log_metric", "log_param", "set_tag", "log_batch", "log_model_params"):
            self._before(client, name, functools.partial(self._log_values, name))
        for name in ("log_artifact", "log_artifacts", "log_model_artifact", "log_model_artifacts"):
            self._before(client, name, self._log_files)
        after_import("mlflow.store.artifact.local_artifact_repo", self._watch_artifacts)
        after_import("mlflow.sklearn", self._set_up_unrecorded)
        if not (self._settings["allow_network"] or self._settings["allow_writes"]):
            # It would load the model in another Python, for a list that nobody will read.
            after_import("mlflow.models", _infer_no_requirements)

    def _before(self, owner: Any, name: str, action: Callable[[Arguments], None]) -> None:
        """Have `action` see each call's arguments, and perhaps change them."""
        original = getattr(owner, name, None)
        if original is None:
            return  # this version lacks it
        signature = inspect.signature(original)

        @functools.wraps(original)
        def call(*args: Any, **kwargs: Any) -> Any:
            try:
                bound = signature.bind(*args, **kwargs)
            except TypeError:
                return original(*args, **kwargs)  # which raises its own
            action(bound.arguments)
            return original(*bound.args, **bound.kwargs)

        setattr(owner, name, call)

    def _set_up_unrecorded(self, flavor: Any) -> None:
        """`autolog` starts by asking for all of a release's scorers, which are no result."""
        original = flavor.autolog

        @functools.wraps(original)
        def autolog(*args: Any, **kwargs: Any) -> Any:
            recorder = self._logbook.recorder
            with recorder.pause() if recorder else contextlib.ExitStack():
                return original(*args, **kwargs)

        flavor.autolog = autolog

    def _address_for(self, address: Any) -> Any:
        if self._settings["allow_network"] or not _SERVER.fullmatch(str(address or "")):
            return address
        os.environ["MLFLOW_ALLOW_FILE_STORE"] = "true"  # which newer releases ask for
        return self._inside()

    def _inside(self) -> str:
        import pathlib  # only a run that uses MLflow has to wait for this

        return pathlib.Path(self._settings["state"], "mlruns").as_uri()

    def _replace_addresses(self, arguments: Arguments) -> None:
        for name in {"uri", "tracking_uri", "registry_uri"}.intersection(arguments):
            arguments[name] = self._address_for(arguments[name])

    def _open_store(self, arguments: Arguments) -> None:
        self._replace_addresses(arguments)
        address = str(arguments.get("tracking_uri") or sys.modules[NAME].get_tracking_uri())
        if address == self._inside():
            journal.note(tracker="MLflow")
        elif not _SERVER.fullmatch(address):
            self.stores.note_address(address)

    def _keep_artifacts_inside(self, arguments: Arguments) -> None:
        location = arguments.get("artifact_location")
        if self._address_for(location) != location:
            arguments["artifact_location"] = None

    def _watch_artifacts(self, module: Any) -> None:
        for name in ("log_artifact", "log_artifacts"):
            self._before(module.LocalArtifactRepository, name, self._note_artifacts)

    def _note_artifacts(self, arguments: Arguments) -> None:
        self.stores.note_artifacts(arguments["self"].artifact_dir)

    def _log_values(self, method: str, arguments: Arguments) -> None:
        sheets: Dict[str, Any] = {"metrics": [], "params": [], "tags": []}
        if method == "log_batch":
            for sheet in sheets:
                arguments[sheet] = list(arguments.get(sheet) or ())
                sheets[sheet] = [(each.key, each.value) for each in arguments[sheet]]
        elif method == "log_model_params":
            sheets["params"] = list(arguments["params"].items())
        else:
            sheets[method.partition("_")[2] + "s"] = [(arguments["key"], arguments["value"])]
        for key, value in sheets["metrics"]:
            # A value that is no number is left for MLflow to refuse.
            with contextlib.suppress(TypeError, ValueError):
                if not key.startswith(_ITS_OWN_KEYS):
                    self._logbook.add(NAME, "metrics", {key: float(value)})
        if not _is_automatic():
            self._logbook.add_parameters(NAME, dict(sheets["params"]))
            tags = {k: str(v) for k, v in sheets["tags"] if not str(k).startswith(_ITS_OWN_KEYS)}
            self._logbook.add(NAME, "tags", tags)

    def _log_files(self, arguments: Arguments) -> None:
        if _is_automatic():
            return
        path = os.fspath(arguments.get("local_path") or arguments["local_dir"])
        folder = arguments.get("artifact_path") or ""
        if os.path.isfile(os.path.join(path, "MLmodel")):
            folder = "model"  # MLflow 2 files it under the run, and MLflow 3 by itself
        elif "local_path" in arguments:
            folder += "/" + os.path.basename(os.path.normpath(path))
        for file in [path] if os.path.isfile(path) else _files_in(path):
            name = os.path.relpath(file, path).replace(os.sep, "/")
            if folder != "model" or not _ABOUT_A_MODEL.fullmatch(name):
                self._logbook.keep(NAME, f"{folder}/{name}", file)


def _files_in(folder: str) -> List[str]:
    return sorted(os.path.join(top, name) for top, _, names in os.walk(folder) for name in names)


def _is_automatic() -> bool:
    """Whether `autolog` is at work. It lists each release's own parameters, and draws its pages."""
    frame: Optional[Any] = sys._getframe()
    while frame is not None and "autologging" not in frame.f_globals.get("__name__", ""):
        frame = frame.f_back
    return frame is not None or "Autologging" in threading.current_thread().name


def _infer_no_requirements(models: Any) -> None:
    def infer(model_uri: Any, flavor: Any, fallback: Any = None, *args: Any, **kwargs: Any) -> Any:
        return list(fallback or ())

    models.infer_pip_requirements = infer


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
