"""Following a script's imports through the project's own modules."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from harness.errors import UsageError
from harness.project.needs.known import PROVIDERS, STANDARD_LIBRARY, SUPPLIED
from harness.project.needs.scan import Scan, scan_source
from harness.project.sources import Source, read_source


class LocalCode:
    """All the project code that a script reaches, and what that leaves to be installed.

    `folders` are installed as packages; `is_installable` says whether a package provides a module.
    With `only_certain`, an import in a function or under a condition is not followed.
    """

    def __init__(
        self,
        source: Source,
        root: Path,
        folders: Sequence[Path] = (),
        is_installable: Callable[[str], bool] = PROVIDERS.__contains__,
        only_certain: bool = False,
    ) -> None:
        self._only_certain = only_certain
        self.files: set[Path] = set()
        self.search_paths: list[Path] = []
        self.external = Scan()
        """The scans of all the files in one, with only the top-level imports that are not local."""
        self._root = root
        self._is_installable = is_installable
        self._script = source.path.parent.resolve() / source.path.name
        self._on_path = [self._script.parent]
        self._installed = [
            folder
            for base in (root, *folders)
            for folder in (base, base / "src")
            if folder.is_relative_to(root)
        ]
        self._written = {Path(name).stem for cell in source.cells for name in cell.writes}
        self._pending = [(replace(source, path=self._script), True)]
        self._followed = {(self._script, True)}
        while self._pending:
            self._follow(*self._pending.pop())

    def _follow(self, source: Source, required: bool) -> None:
        scan = scan_source(source)
        folder = source.path.parent
        self.external.names |= scan.names
        self.external.strings |= scan.strings
        for text in scan.path_strings:
            for base in (folder, folder.parent, self._root):
                added = Path(os.path.normpath(base / text))
                if text and added.is_relative_to(self._root) and os.path.isdir(added):
                    self._on_path.append(added)
        for cell in source.cells:
            self._on_path += [path.parent for path in cell.runs]
            self._add([path for path in cell.runs if os.path.isfile(path)], required)
        for name, needed in scan.imports.items():
            if self._only_certain and name not in scan.certain:
                continue
            parts = name.lstrip(".").split(".")
            if level := len(name) - len(name.lstrip(".")):
                base = Path(os.path.normpath(folder.joinpath(*[".."] * (level - 1))))
                self._add(_files_of(base.parent, [base.name, *parts]), required and needed)
            elif files := self._find(parts):
                self._add(files, required and needed)
            elif parts[0].isidentifier() and parts[0] not in self._written:
                self.external.add_import(parts[0], required and needed)

    def _find(self, parts: list[str]) -> list[Path]:
        top = parts[0]
        is_foreign = top in STANDARD_LIBRARY or top in SUPPLIED
        for folder in self._on_path + ([] if is_foreign else self._installed):
            if not (files := _files_of(folder, parts)):
                continue
            is_package = files[0] == folder / top / "__init__.py"
            shadows = folder in self._on_path and files[0] == folder / f"{top}.py"
            # A folder of experiments called xgboost/ does not hide the real package.
            if not (is_package or shadows) and (is_foreign or self._is_installable(top)):
                continue
            if folder not in self._on_path + self.search_paths:
                self.search_paths.append(folder)
            return files
        return []

    def _add(self, files: list[Path], required: bool) -> None:
        for file in files:
            is_new = self._followed.isdisjoint({(file, True), (file, required)})
            if not is_new or not file.is_relative_to(self._root):
                continue
            self._followed.add((file, required))
            self.files.add(file)
            try:
                self._pending.append((read_source(file), required))
            except UsageError:
                continue  # If the script does import it, the run shows Python's own error.


def _files_of(folder: Path, parts: list[str]) -> list[Path]:
    """Return the files that importing a dotted name from `folder` runs, outermost first."""
    files = []
    for part in parts:
        if os.path.isfile(package := folder / part / "__init__.py"):
            files.append(package)
        elif os.path.isfile(module := folder / f"{part}.py"):
            return [*files, module]
        elif not os.path.isdir(folder / part):
            break
        folder /= part
    return files
