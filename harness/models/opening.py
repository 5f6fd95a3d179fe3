"""Read a model file, find the user's code that it needs, and refuse it if it is unsafe to load."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.errors import UsageError, WorkError
from harness.models import pointers
from harness.models.code import OwnCode, find_own_code
from harness.models.files import ModelFile, read_model_file, refuse_untrusted
from harness.models.locating import Located
from harness.models.reader import Facts, Name
from harness.probe.models.allowed import is_allowed_name
from harness.project import Pins, Project, find_project
from harness.running import Scenario


class NoModelError(UsageError):
    """The file is sound, and holds something else."""


@dataclass(frozen=True)
class Handling:
    """What the user says of all the files."""

    data: Path | None = None
    saved_with: str | None = None
    code: Path | None = None  # the script, notebook or folder that has the model's own classes
    trust: bool = False
    is_data_optional: bool = False  # among several files, the data may be for another


def handling_for(project: Project, data: Path | None = None, trust: bool = False) -> Handling:
    """Return it for a project's own models. `data` goes before the setting of that name."""
    if data is not None and not data.exists():
        raise UsageError(f"{data} does not exist. Check the path after --data.")
    if data is None and project.settings.data:
        data = Path(os.path.relpath(project.root / project.settings.data))
        if not data.exists():
            raise UsageError(f"{data} does not exist. Correct the setting `data`.")
    return Handling(data, trust=trust)


@dataclass(frozen=True)
class Home:
    """The project that ships a model, where the command knows it: a revision has its own."""

    project: Project
    pins: Pins
    as_run: Callable[[Scenario], Scenario] = lambda scenario: scenario


@dataclass(frozen=True)
class Opened:
    located: Located
    file: ModelFile
    project: Project  # that has its code, or else the one that it lies in
    code: OwnCode
    signature: tuple[int, int] | None
    home: Home | None = None

    def check_unchanged(self) -> None:
        if _signature(self.file.path) != self.signature:
            raise WorkError(
                f"{self.file.path} changed while the releases were reading it. Run again."
            )


def open_model(located: Located, handling: Handling, home: Home | None = None) -> Opened:
    """Raise `UsageError` for a file that cannot or must not be loaded."""
    path = pointers.follow(located.path)
    signature = _signature(path)
    file = _read_function(located, handling) if located.is_function else read_model_file(path)
    given = handling.code or located.code
    if located.is_function:  # MLflow finds its code
        project, code = home.project if home else find_project([located.path]), OwnCode()
    elif home:
        project, code = home.project, find_own_code(file, home.project, given and given.resolve())
    else:
        project, code = _find_code(file, located.path, given and given.resolve())
    if not handling.trust:
        refuse_untrusted(file, code.holds)
    if not file.may_hold_model:
        raise NoModelError(f"{file.path} is a pickle, but holds no model, only plain data.")
    return Opened(located, file, project, code, signature, home)


def _read_function(located: Located, handling: Handling) -> ModelFile:
    """Return what its pickle and its artifacts say of the libraries, as if they were one file."""
    if not handling.trust:
        raise UsageError(
            f"{located.folder} is a Python function of MLflow's, which runs code of its own when "
            "it is loaded. If you trust whoever made it, add --trust."
        )
    facts = Facts(names={Name("mlflow.pyfunc", "PythonModel"): None})
    pickles = [] if located.path.suffix == ".py" else [located.path]
    for path in (*pickles, *located.artifacts):
        part = read_model_file(pointers.follow(path)).facts
        facts.names |= {name: None for name in part.names if is_allowed_name(*name)}
        facts.versions |= part.versions
        facts.keys |= part.keys
        facts.libraries |= part.libraries
    return ModelFile(located.path, facts)


def _signature(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if os.path.isfile(path) else None


def _find_code(file: ModelFile, path: Path, given: Path | None) -> tuple[Project, OwnCode]:
    """A model is often kept outside its project, so the working directory's is searched too."""
    project = find_project([given or path])
    code = find_own_code(file, project, given)
    if not code.files and given is None:
        here = find_project([])
        if here.root != project.root and (found := find_own_code(file, here, None)).files:
            return here, found
    return project, code
