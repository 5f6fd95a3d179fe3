"""From the paths that the user gives to the model files that they stand for."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from harness.errors import UsageError
from harness.models import native, pointers
from harness.models.code import folders_under
from harness.models.files import starts_as_pickle
from harness.project.reading import WRONG_SHAPE, lookup, reading

_SUFFIXES = {".dill", ".joblib", ".pickle", ".pkl", ".sav", ".skops"}
# A pickle goes by these too, among files of other kinds.
VAGUE_SUFFIXES = {"", ".bin", ".dat", ".mdl", ".model", ".p", ".pck", ".pk"}
_COMPRESSED = {".bz2", ".gz", ".lz4", ".lzma", ".xz", ".z"}
MLFLOW = "MLmodel"
# Each flavour of MLflow's that is checked, and its field that names the model's file.
_FLAVOURS = {"sklearn": "pickled_model", "xgboost": "data", "lightgbm": "data", "catboost": "data"}
_MLFLOW_PINS = ("requirements.txt", "conda.yaml")


@dataclass(frozen=True)
class Located:
    path: Path
    is_named: bool = True  # otherwise it merely lies in a folder, and may be no model at all
    # What an MLflow folder says of it.
    folder: Path | None = None
    pins_file: Path | None = None
    python: str | None = None
    release: str | None = None
    code: Path | None = None
    is_function: bool = False  # a Python function, which only MLflow can load
    artifacts: tuple[Path, ...] = ()  # the model files that such a function may read

    @property
    def shown(self) -> Path:
        """What the user knows it as."""
        return self.folder or self.path


def place_of(located: Located, root: Path) -> str:
    """Return its path from the project's root. A link keeps its own name."""
    path = located.shown
    return Path(os.path.relpath(path.parent.resolve() / path.name, root)).as_posix()


def locate(paths: Iterable[Path]) -> list[Located]:
    """Return each file once, in the order given. A folder stands for the models at any depth."""
    found: dict[Path, Located] = {}
    for path in paths:
        inside = list(_in_folder(path)) if path.is_dir() else [_named(path)]
        if not inside:
            raise UsageError(
                f"{path} holds no model: no MLflow folder, and no file that ends in "
                f"{', '.join(sorted(_SUFFIXES))}. Name the file itself."
            )
        for each in inside:
            found.setdefault(each.path.resolve(), each)
    return list(found.values())


def from_settings(root: Path, patterns: Iterable[str]) -> list[Path]:
    """Return what the `models` setting names. A pattern that matches nothing is an error."""
    paths = []
    for pattern in patterns:
        is_literal = (root / pattern).exists() or bool(pointers.dvc_hash(root / pattern))
        matches = [pattern] if is_literal else glob.glob(pattern, root_dir=root, recursive=True)
        if not matches:
            raise UsageError(
                f"The setting `models` names {pattern}, and {root} has no such file. Fetch the "
                "model, or correct pyproject.toml."
            )
        paths += [Path(os.path.relpath(root / match)) for match in sorted(matches)]
    return paths


def has_model_name(path: Path) -> bool:
    """Where any file may have such a name, its start has to tell."""
    suffix = (Path(path.stem) if path.suffix.lower() in _COMPRESSED else path).suffix.lower()
    if suffix in _SUFFIXES or (suffix in VAGUE_SUFFIXES and starts_as_pickle(path)):
        return True
    return path.suffix.lower() in native.SUFFIXES and native.native_class(path) is not None


def _named(path: Path) -> Located:
    if (path.parent / MLFLOW).is_file():
        found = _of_mlflow(path.parent)
        if path.name in (MLFLOW, found.path.name):
            return found
    return Located(path)


def _in_folder(top: Path) -> Iterator[Located]:
    taken: list[Path] = []
    for folder in folders_under(top):
        if any(folder.is_relative_to(each) for each in taken):
            continue
        if (folder / MLFLOW).is_file():
            taken.append(folder)
            yield _of_mlflow(folder)
            continue
        for path in sorted(folder.iterdir()):
            if path.is_file() and has_model_name(path):
                yield Located(path, is_named=False)


def _of_mlflow(folder: Path) -> Located:
    description = folder / MLFLOW
    with reading(description, "an MLflow model", yaml.YAMLError, *WRONG_SHAPE):
        flavours = yaml.load(description.read_bytes(), yaml.BaseLoader)["flavors"]
        function = flavours.get("python_function", {})
        names = [lookup(flavours, flavour, field) for flavour, field in _FLAVOURS.items()]
        name = next(filter(None, names), None)
        wrapper = function.get("python_model") or function.get("model_code_path")
        if not (name or wrapper):
            raise UsageError(
                f"{folder} is an MLflow model of a kind that is not checked "
                f"({', '.join(flavours)}). Give one of {', '.join(_FLAVOURS)} or a PythonModel."
            )
        python, code = function.get("python_version"), folder / "code"
        inside = () if name else sorted((folder / "artifacts").rglob("*"))
        return Located(
            folder / Path(name or wrapper).name,
            folder=folder,
            pins_file=next((folder / n for n in _MLFLOW_PINS if (folder / n).is_file()), None),
            python=python and ".".join(python.split(".")[:2]),
            release=lookup(flavours, "sklearn", "sklearn_version"),
            code=code if code.is_dir() else None,
            is_function=not name,
            artifacts=tuple(path for path in inside if path.is_file() and has_model_name(path)),
        )
