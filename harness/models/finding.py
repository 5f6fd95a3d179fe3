"""The saved models of a project: those that its settings list, or else all that it holds."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.errors import UsageError
from harness.models import native, pointers
from harness.models.files import read_model_file
from harness.models.locating import (
    MLFLOW,
    VAGUE_SUFFIXES,
    Located,
    from_settings,
    has_model_name,
    locate,
)
from harness.project import Project
from harness.project.finder.files import own_files
from harness.project.folders import is_shared

# A model there is an illustration, or is loaded by the tests.
_ASIDE = {"benchmarks", "doc", "docs", "examples", "test", "tests"}
_OF_ANY_FILE = VAGUE_SUFFIXES | native.SUFFIXES


@dataclass
class ProjectModels:
    files: list[Located] = field(default_factory=list)
    left: dict[Path, str] = field(default_factory=dict)  # each with the reason


def models_of(project: Project) -> ProjectModels:
    if project.settings.models:
        return ProjectModels(locate(from_settings(project.root, project.settings.models)))
    found = ProjectModels()
    for path in _candidates(project):
        try:
            (located,) = locate([Path(os.path.relpath(path))])
            if _is_model(located):
                found.files.append(replace(located, is_named=False))
        except UsageError:
            found.left[path] = "it is no model of scikit-learn's or a booster's that can be read"
    return found


def _candidates(project: Project) -> list[Path]:
    files = [] if is_shared(project.root) else own_files(project)
    files = [f for f in files if _ASIDE.isdisjoint(f.relative_to(project.root).parts[:-1])]
    folders = [file.parent for file in files if file.name == MLFLOW]
    loose = [
        file
        for file in dict.fromkeys([*files, *_absent_from_dvc(project.root, files)])
        if _may_be_model(file) and not any(folder in file.parents for folder in folders)
    ]
    outermost = [each for each in folders if not any(other in each.parents for other in folders)]
    return sorted([*outermost, *loose])


def _absent_from_dvc(root: Path, files: list[Path]) -> list[Path]:
    """Return what was added to DVC and is not checked out. A folder stands for its files."""
    outputs = pointers.dvc_outputs(root, root, (file for file in files if file.suffix == ".dvc"))
    folders = {folder.as_posix() for name in outputs for folder in Path(name).parents}
    return [root / name for name in outputs if name not in folders and not (root / name).exists()]


def _may_be_model(path: Path) -> bool:
    """Behind a pointer there is no start to tell by, so a name such as `models` has to do."""
    if has_model_name(path):
        return True
    is_vague = "model" in path.name.lower() and path.suffix.lower() in _OF_ANY_FILE
    return is_vague and (not path.exists() or bool(pointers.lfs_hash(path)))


def _is_model(located: Located) -> bool:
    """A pointer may be one. Raises `UsageError` for a file that holds objects of other kinds."""
    path = located.path
    if located.folder or not path.exists() or pointers.lfs_hash(path):
        return True
    file = read_model_file(path)
    if file.has_model_parts:
        return True
    if file.may_hold_model:
        raise UsageError(f"{path} holds no part of a model.")
    return False
