"""Weights & Biases. In its mode "disabled" it starts no service and sends nothing."""

import contextlib
import functools
import glob
import os
from typing import Any, Callable, Dict, Iterator, Mapping, Tuple

from .. import journal
from .logbook import Logbook

NAME = "wandb"
_MODE = "disabled"


class Wandb:
    def __init__(self, settings: Dict[str, Any], logbook: Logbook) -> None:
        self._is_inside = not settings["allow_network"]
        self._logbook = logbook
        self._logged: Dict[str, None] = {}
        self.variables: Dict[str, Callable[[Any], Any]] = {"WANDB_MODE": lambda _: _MODE}

    def take_over(self, wandb: Any) -> None:
        original = getattr(wandb, "init", None)
        if original is None:
            return  # the folder in which it keeps its runs was imported

        @functools.wraps(original)
        def init(*args: Any, **kwargs: Any) -> Any:
            if self._is_inside:
                kwargs["mode"] = _MODE
                journal.note(tracker="Weights & Biases")
            run = original(*args, **kwargs)
            self._listen(wandb, run)
            return run

        wandb.init = init
        if hasattr(wandb, "Artifact"):
            self._watch_artifacts(wandb.Artifact)

    def _listen(self, wandb: Any, run: Any) -> None:
        if getattr(run.log, "is_heard", None) is True:
            return  # `init` gave the active run again
        listeners = {"log": self._log, "save": self._save}
        listeners.update(dict.fromkeys(("log_artifact", "log_model"), self._save))
        for name, listener in listeners.items():
            if hasattr(run, name):
                heard = _heard_by(listener, getattr(run, name))
                setattr(run, name, heard)
                if wandb.run is run:
                    setattr(wandb, name, heard)
        self._logbook.notice_listing(dict(run.config))
        self._logbook.before_finishing.append(functools.partial(self._finish, run))

    def _watch_artifacts(self, artifact: Any) -> None:
        """A disabled run drops an artifact, so its content is taken as it is put together."""
        for name in ("add_file", "add_dir"):
            setattr(artifact, name, _heard_by(self._save, getattr(artifact, name), skip=1))
        artifact.add = _heard_by(self._add_object, artifact.add, skip=1)

    def _log(self, data: Any = None, *rest: Any, **more: Any) -> None:
        if isinstance(data, Mapping):
            self._logged.update(dict.fromkeys(data))
            self._logbook.add(NAME, "metrics", dict(self._plain("", data)))

    def _add_object(self, obj: Any, name: str, *rest: Any, **more: Any) -> None:
        self._logbook.add(NAME, "objects", dict(self._plain(name, obj)))

    def _save(self, *args: Any, **kwargs: Any) -> None:
        path = next(iter([*args, *kwargs.values()]), None)
        for found in sorted(glob.glob(str(path))) if isinstance(path, (str, os.PathLike)) else ():
            within = [os.path.join(top, name) for top, _, names in os.walk(found) for name in names]
            for file in sorted(within) if os.path.isdir(found) else [found]:
                self._logbook.keep(NAME, os.path.relpath(file, os.path.dirname(found) or "."), file)

    def _finish(self, run: Any) -> None:
        self._logbook.add_parameters(NAME, {k: v for k, v in run.config.items() if k[:1] != "_"})
        if isinstance(run.summary, dict):  # a real run would have to ask its service
            added = {key: run.summary[key] for key in run.summary if key not in self._logged}
            self._logbook.add(NAME, "summary", dict(self._plain("", added)))

    def _plain(self, name: str, value: Any) -> Iterator[Tuple[str, Any]]:
        """Yield the names and the plain values within a logged one. A picture is kept as a file."""
        if isinstance(value, Mapping):
            for key, item in value.items():
                yield from self._plain(f"{name}.{key}" if name else str(key), item)
        elif isinstance(value, (list, tuple)):
            parts = [dict(self._plain(name, item)) for item in value]
            yield name, [part.get(name, part) for part in parts]
        elif value is None or isinstance(value, (str, int, float)):
            yield name, value
        elif hasattr(value, "savefig"):
            value.savefig(self._logbook.place_for(NAME, name + ".png"))
        elif isinstance(getattr(value, "_path", None), str):
            self._logbook.keep(NAME, name + os.path.splitext(value._path)[1], value._path)
        else:
            yield from self._plain(name, self._content(value))

    def _content(self, value: Any) -> Any:
        kind = type(value)
        if kind.__module__.startswith(("datetime", "decimal", "pathlib", "pandas._libs")):
            return str(value)
        if kind.__name__ == "DataFrame":
            return value.to_dict("list") if hasattr(value, "iloc") else value.rows()
        if hasattr(value, "to_plotly_json"):
            return value.to_plotly_json()["data"]
        with contextlib.suppress(AttributeError):
            return value.tolist()
        # A table, a histogram, and a chart that is drawn from a table.
        for names in (("columns", "data"), ("histogram", "bins"), ("table",), ("_data",)):
            if kind.__module__.startswith(NAME) and all(hasattr(value, each) for each in names):
                return {each: getattr(value, each) for each in names}
        self._logbook.miss(f"a {kind.__name__} to Weights & Biases")
        return None


def _heard_by(listener: Callable[..., None], original: Any, skip: int = 0) -> Any:
    """Return `original`, with the listener given all but the first `skip` of its arguments."""

    def call(*args: Any, **kwargs: Any) -> Any:
        listener(*args[skip:], **kwargs)
        return original(*args, **kwargs)

    call.is_heard = True  # type: ignore[attr-defined]
    return call
