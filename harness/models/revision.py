"""Which model a revision shipped in the place of each that the working tree ships."""

import contextlib
import filecmp
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from harness.errors import UsageError
from harness.models import pointers
from harness.models.finding import models_of
from harness.models.locating import (
    MLFLOW,
    Located,
    has_model_name,
    locate,
    place_of,
)
from harness.project import Project, read_text
from harness.project.revisions import Revision, files_at, git, restore
from harness.project.settings import read_settings


@dataclass
class Shipped:
    """One model on the two sides of a pull request."""

    name: str  # its path in the project
    new: Located
    old: Located | None = None  # in the copy of the revision; None if it replaces no model
    old_name: str = ""
    problem: str = ""  # why the sides cannot be told, worded to follow the model's name
    is_gone: bool = False  # the working tree has no model in its place
    is_shared: bool = False  # git does not keep it, so both sides load today's file


@dataclass
class RevisionModels:
    """Paths are relative to the project."""

    shipped: list[Shipped] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)  # unchanged, and no longer to be checked
    copies: dict[str, Path] = field(default_factory=dict)  # the revision's files that differ today
    missing: dict[str, str] = field(default_factory=dict)  # not on this machine, each with a remedy

    @property
    def has_changed(self) -> bool:
        is_any_new = any(each.old_name != each.name for each in self.shipped)
        return bool(self.copies or self.missing or is_any_new)


def read_models(
    project: Project, revision: Revision, models: Sequence[Located] | None
) -> RevisionModels:
    """Put the revision's models and data into its copy. Pair them with `models`, if not None."""
    found, root = RevisionModels(), project.root
    names = {place_of(each, root): each for each in models or ()}
    _Files(root, revision, found).restore([revision.earlier_paths.get(n, n) for n in names])
    if models is None:
        return found
    for name, located in names.items():
        old_name = revision.earlier_paths.get(name, name)
        is_inside = not name.startswith("../")
        was_there = is_inside and (revision.root / old_name).exists()
        found.shipped.append(Shipped(name, located, old_name=old_name if was_there else ""))
    _pair_the_rest(project, revision, found)
    for each in found.shipped:
        is_outside = each.name.startswith("../")
        if is_outside and git(root, "diff", "--name-only", revision.commit, "--", each.name).stdout:
            each.problem = "has no verdict: it changed, and lies outside the project's folder"
        if not (each.old_name or each.problem) and (is_outside or not _is_kept(root, each.name)):
            _share(each, revision)
            continue
        own = (each.name, each.old_name)
        remedies = (why for file, why in found.missing.items() if _is_within(file, own))
        each.problem = each.problem or next(remedies, "")
        if each.old_name and not each.problem:
            try:
                (old,) = locate([revision.root / each.old_name])
                each.old = replace(old, is_named=each.new.is_named)
            except UsageError as error:
                each.problem = f"has no verdict. {error}"
    return found


def _is_kept(root: Path, name: str) -> bool:
    return bool(git(root, "ls-files", "--", name).stdout or pointers.dvc_hash(root / name))


def _share(each: Shipped, revision: Revision) -> None:
    """A model that is fetched from a registry was served by the revision's code too."""
    each.old, each.old_name, each.is_shared = each.new, each.name, True
    if each.new.code and not each.name.startswith("../"):  # its code has to lie in the project
        shutil.copytree(each.new.shown, revision.root / each.name)
        (old,) = locate([revision.root / each.name])
        each.old = replace(old, is_named=each.new.is_named)


def is_replaced(each: Shipped, found: RevisionModels) -> bool:
    return each.old_name != each.name or _differs(each.name, found)


def _differs(name: str, found: RevisionModels) -> bool:
    return any(_is_within(file, [name]) for file in (*found.copies, *found.missing))


class _Files:
    def __init__(self, root: Path, revision: Revision, found: RevisionModels) -> None:
        self._root, self._revision, self._found = root, revision, found
        self._tracked = files_at(root, revision)

    def restore(self, checked: Sequence[str]) -> None:
        """Restore the models, which include all of `checked`, and the data that git keeps."""
        root, revision = self._root, self._revision
        folders = [name.rpartition("/")[0] for name in self._tracked if Path(name).name == MLFLOW]
        in_dvc = [restore(root, revision, n) for n in self._tracked if pointers.is_dvc_pointer(n)]
        outputs = pointers.dvc_outputs(revision.root, root, in_dvc)
        changed = set(revision.other_files)
        for name in dict.fromkeys([*self._tracked, *outputs]):
            is_model = has_model_name(root / name) or has_model_name(revision.root / name)
            if name.startswith("../") or outputs.get(name, "").endswith(".dir"):
                self._check_folder(name, outputs, checked)
            elif is_model or name in changed or _is_within(name, [*checked, *folders]):
                self._restore(name, outputs.get(name))

    def _restore(self, name: str, md5: str | None) -> None:
        then, now, missing = self._revision.root / name, self._root / name, self._found.missing
        if name in self._tracked:
            restore(self._root, self._revision, name)
            if oid := pointers.lfs_hash(then):
                stored = pointers.lfs_object(self._root, oid)
                self._take(name, stored, pointers.digest_of(now, "sha256") == oid, "git lfs fetch")
        elif md5:
            stored = pointers.dvc_object(self._root, md5)
            on_disk = pointers.digest_of(now, "md5")
            self._take(name, stored, on_disk == md5, "dvc fetch")
            if on_disk and pointers.dvc_hash(now) not in (None, md5, on_disk):
                missing[name] = "is not the file that its pointer names. Run `dvc pull`"
        if name not in missing and not _are_equal(then, now):
            self._found.copies[name] = then

    def _take(self, name: str, stored: Path | None, is_unchanged: bool, command: str) -> None:
        source = self._root / name if is_unchanged else stored
        target = self._revision.root / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if source:
            shutil.copyfile(source, target)
        else:
            target.touch()
            self._found.missing[name] = (
                f"has no verdict: its file at {self._revision.name} is not on this machine. "
                f"Get it with `{command}` for that revision"
            )

    def _check_folder(self, name: str, outputs: dict[str, str], checked: Sequence[str]) -> None:
        """Of a folder whose list of files is not in DVC's cache, only its own digest is known."""
        is_listed = any(each.startswith(f"{name}/") for each in outputs)
        is_unchanged = pointers.dvc_hash(self._root / name) == outputs.get(name)
        for model in (each for each in checked if _is_within(each, [name]) and not is_listed):
            if not is_unchanged or (self._root / model).is_file():
                self._take(model, None, is_unchanged, "dvc fetch")


def _pair_the_rest(project: Project, revision: Revision, found: RevisionModels) -> None:
    """A model under a new name replaces one that is gone, or that nothing names any more."""
    paired = {each.old_name for each in found.shipped}
    retired = [
        name
        for name in _shipped_then(project, revision)
        if name not in paired or _is_no_longer_named(name, project.root, revision)
    ]
    fresh = [each for each in found.shipped if not each.old_name]
    for each in fresh:
        alike = [name for name in retired if Path(name).stem == Path(each.name).stem]
        if len(alike) == 1:
            each.old_name = alike[0]
            retired.remove(alike[0])
    fresh = [each for each in fresh if not each.old_name]
    if len(fresh) == len(retired) == 1:
        fresh[0].old_name = retired.pop()
    for name in retired:
        if name not in paired and _differs(name, found):
            gone = Located(project.root / name)
            found.shipped.append(Shipped(name, gone, old_name=name, is_gone=True))
        elif fresh:
            fresh[0].problem = (
                f"has no verdict: it is new, and may replace {name}. Replace one model at a "
                "time, or keep its name"
            )
        elif name not in paired:
            found.unlisted.append(name)


def _shipped_then(project: Project, revision: Revision) -> list[str]:
    with contextlib.suppress(UsageError):
        settings = structs.replace(project.settings, models=read_settings(revision.root).models)
        names = (
            place_of(e, revision.root) for e in models_of(Project(revision.root, settings)).files
        )
        return [
            name
            for name in names
            if settings.models or not project.settings.models or not (project.root / name).exists()
        ]
    return []


def _is_no_longer_named(name: str, root: Path, revision: Revision) -> bool:
    word = Path(name).name
    naming = [root / file for file, text in revision.texts.items() if word in text]
    return any(not file.is_file() or word not in read_text(file) for file in naming)


def _is_within(name: str, places: Sequence[str]) -> bool:
    return any(place and (name == place or name.startswith(f"{place}/")) for place in places)


def _are_equal(then: Path, now: Path) -> bool:
    with contextlib.suppress(UsageError, OSError):
        return filecmp.cmp(then, pointers.follow(now), shallow=False)
    return False
