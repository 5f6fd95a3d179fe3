"""The versions that a pull request asks for anew, in whichever file it does so.

A project's pins come from one file, and a bot may edit another. So each file is compared with
itself at the revision, and what moved there goes before all other pins.
"""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import structs
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from harness.errors import UsageError
from harness.project import DEPENDENCY_FILES, Pins, Project, read_pins, read_text
from harness.project.finder.files import own_files
from harness.project.needs.known import distribution_name
from harness.project.pins.formats import read_listing
from harness.project.pins.listing import exact_version
from harness.project.pins.locating import dependency_files
from harness.project.pins.markers import MINORS, applies, pinned_python
from harness.project.revisions import Revision
from harness.records import Run
from harness.releases.release import PROJECT

_IMAGES = ("*Dockerfile*", "*Containerfile*")
_FILES = (*DEPENDENCY_FILES, "*requirements*.txt", "*requirements*.in", "*constraints*.txt")
_ASIDE = {"benchmarks", "doc", "docs", "examples"}
_PIN_IN_IMAGE = re.compile(r"([A-Za-z][\w.-]*)(?:\[[\w,-]*\])?==(\d+(?:\.\d+)*(?:\.\*|\w*))")


@dataclass(frozen=True)
class Bump:
    file: str
    name: str
    old: SpecifierSet | None  # None if the file did not list the package
    new: SpecifierSet
    is_for_other_python: bool = False  # and the project does not say which Python it runs on
    is_for_other_code: bool = False  # in a folder with code of its own, none of which is checked

    def objection(self, run: Run) -> str:
        """Say why the target's run is no test of it. A package that it does not use needs none."""
        version = run.packages.get(self.name)
        if version is None or self.new.contains(version, prereleases=True):
            return ""
        asked = f"was not tested with {self.name}{self.new}, which {self.file} now asks for"
        if self.is_for_other_code:
            folder = self.file.rpartition("/")[0]
            return f"{asked}. Check {folder} by itself, and name it in the `exclude` setting"
        if self.is_for_other_python:
            return f"{asked} on another Python than {run.python}. Put yours in .python-version"
        return f"{asked}: it ran with {version}. Make the project's files agree"


@dataclass
class Bumps:
    found: list[Bump] = field(default_factory=list)  # in the order of the files' precedence
    unread: list[str] = field(default_factory=list)  # changed files that could not be read
    set_aside: list[str] = field(default_factory=list)  # changed files that do not count

    def before(self, pins: Pins) -> Pins:
        return _with_specifiers(pins, [(bump.name, bump.old) for bump in self._applying()])

    def after(self, pins: Pins) -> Pins:
        return _with_specifiers(pins, [(bump.name, bump.new) for bump in self._applying()])

    def gaps(self, run: Run) -> list[str]:
        """Return what the target's run leaves untested, worded to follow the scenario's name."""
        unread = [f"was not tested with {file}, which cannot be read" for file in self.unread]
        return [*unread, *filter(None, (bump.objection(run) for bump in self.found))]

    def unused(self, runs: Iterable[Run]) -> list[str]:
        used = {name for run in runs for name in run.packages}
        return sorted({bump.name for bump in self._applying()} - used) if used else []

    def _applying(self) -> list[Bump]:
        return [b for b in self.found if not (b.is_for_other_python or b.is_for_other_code)]


def find_bumps(
    project: Project,
    home: Path,
    revision: Revision,
    paths: Sequence[Path],
    models: Sequence[Path] = (),
) -> Bumps:
    """`home` is the folder with the project's pins, and `paths` are the files that are checked."""
    root, bumps, changed = project.root, Bumps(), [*revision.texts, *revision.added]
    files, of_other_code = dependency_files(home, paths), []
    for file in (root / name for name in changed):
        if file in files or not file.is_file() or not any(map(file.match, _FILES + _IMAGES)):
            continue
        if (file.parent / "MLmodel").exists():  # that one tells what saved the model
            continue
        if not _is_of_other_code(file.parent, paths, models):
            files.append(file)
        elif _ASIDE.isdisjoint(file.relative_to(root).parts) and file in own_files(project):
            files.append(file)
            of_other_code.append(file)
        else:
            bumps.set_aside.append(file.relative_to(root).as_posix())
    old_home = revision.root / home.relative_to(root)
    for file in files:
        name = Path(os.path.relpath(file, root)).as_posix()
        old_file = revision.root / revision.earlier_paths.get(name, name)
        is_other = file in of_other_code
        try:
            before, after = _specifiers(old_home, old_file), _specifiers(home, file)
            bumps.found += [
                Bump(name, package, before.get(package), specifier, is_for_other_code=is_other)
                for package, specifier in after.items()
                if specifier and specifier != before.get(package)
            ]
            if name in changed and old_file.is_file():
                bumps.found += _for_other_pythons(name, home, old_file, file, after)
        except UsageError:
            if name in changed:
                bumps.unread.append(name)
    return bumps


def _is_of_other_code(folder: Path, paths: Sequence[Path], models: Sequence[Path]) -> bool:
    """A folder such as `deploy` has no code, and one that serves a model has that model's pins."""
    if any(path.is_relative_to(folder) for path in (*paths, *models)):
        return False
    code = [file for file in own_files(Project(folder)) if file.suffix == ".py" and file.is_file()]
    names = [os.fsencode(model.name) for model in models]
    return bool(code) and not any(name in file.read_bytes() for file in code for name in names)


def _specifiers(home: Path, file: Path) -> dict[str, SpecifierSet]:
    if not file.is_file():
        return {}
    if any(map(file.match, _IMAGES)):
        code = re.sub(r"(?m)^\s*#.*", "", read_text(file))
        return {
            distribution_name(n): SpecifierSet(f"=={v}") for n, v in _PIN_IN_IMAGE.findall(code)
        }
    declared = read_pins(Project(home), file).declared
    return {name: Requirement(text).specifier for name, text in declared.items()}


def _for_other_pythons(
    name: str, home: Path, old_file: Path, file: Path, taken: dict[str, SpecifierSet]
) -> list[Bump]:
    """A lock may hold versions for several Pythons, of which a check runs one."""
    if any(map(file.match, _IMAGES)):
        return []
    listing = read_listing(file)
    if pinned_python([home], listing) is not None:
        return []
    known = {(each.name, each.specifier) for each in read_listing(old_file).requirements}
    return [
        Bump(name, each.name, None, each.specifier, is_for_other_python=True)
        for each in listing.requirements
        if each.marker and applies(each, MINORS) and (each.name, each.specifier) not in known
        if exact_version(each.specifier) and each.specifier != taken.get(each.name)
    ]


def _with_specifiers(pins: Pins, wanted: Sequence[tuple[str, SpecifierSet | None]]) -> Pins:
    """Where two files moved one package, the first one counts."""
    exact = pins.exact | ({PROJECT: pins.scikit_learn} if pins.scikit_learn else {})
    declared, ours, settled = dict(pins.declared), pins.scikit_learn_specifier, set()
    for name, specifier in wanted:
        if not specifier or name in settled or "@" in declared.get(name, ""):
            continue
        settled.add(name)
        if name in exact and specifier.contains(exact[name], prereleases=True):
            continue
        exact.pop(name, None)
        if version := exact_version(specifier):
            exact[name] = version
        requirement = Requirement(declared.get(name, name))
        requirement.specifier = specifier
        declared[name] = str(requirement)
        if name == PROJECT:
            ours = str(specifier)
    release = exact.pop(PROJECT, None)
    return structs.replace(
        pins, scikit_learn=release, scikit_learn_specifier=ours, exact=exact, declared=declared
    )
