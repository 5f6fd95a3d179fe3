"""Which of a project's files hold tests, and the paths that give them to pytest."""

import fnmatch
import re
from collections.abc import Sequence
from pathlib import Path

from harness.errors import UsageError
from harness.project.finder.programs import calls_at_top
from harness.project.pytest_settings import read_configuration
from harness.project.sources import read_source

_PYTHON_FILES = ("test_*.py", "*_test.py")  # what pytest takes from a folder by default
_NAMED_AS_TESTS = re.compile(r"test.*\.py|.*_tests?\.py", re.IGNORECASE)
_TEST = re.compile(r"^\s*(async\s+)?def test\w*\(", re.MULTILINE)
_TEST_CLASS = re.compile(r"^class (Test\w*|\w+\(.*Test)", re.MULTILINE)
_ASSERTS = re.compile(r"assert|pytest")


class FoundTests:
    """The tests among a project's files, going by pytest's own settings there."""

    def __init__(self, root: Path, files: Sequence[Path]) -> None:
        self._root = root
        self._settings = read_configuration(root, root)
        patterns = self._settings.words("python_files") or _PYTHON_FILES
        self._collected = {
            file
            for file in files
            if file.suffix == ".py"
            if any(fnmatch.fnmatch(f"/{file.as_posix()}", f"*/{each}") for each in patterns)
            if any(fnmatch.fnmatch(file.name, each.rpartition("/")[2]) for each in patterns)
        }
        self._packages = [
            file.parent
            for file in files
            if file.name == "__init__.py" and file.parent.parent in (root, root / "src")
        ]
        self.files = [file for file in files if self._holds_tests(file)]

    @property
    def are_all_collected(self) -> bool:
        """Whether pytest finds each of them by itself."""
        return self._collected.issuperset(self.files)

    @property
    def configured(self) -> list[Path]:
        """The places that `testpaths` names, which is all that a plain `pytest` runs."""
        globs = [glob.strip("/") for glob in self._settings.words("testpaths")]
        globs = [glob for glob in globs if glob not in ("", ".") and ".." not in glob]
        return sorted({path for glob in globs for path in self._root.glob(glob)})

    def paths(self, files: Sequence[Path]) -> list[Path]:
        """Return a folder wherever pytest would take just these from it, and otherwise files."""
        misread = self._collected.symmetric_difference(files)
        unfit = {self._root} | {folder for file in misread for folder in file.parents}
        # Doctests may stand in any file, so pytest gets the whole of what holds them.
        has_doctests = any("--doctest" in word for word in self._settings.words("addopts"))
        whole = (self.configured or self._packages) if has_doctests else []
        paths = list(whole)
        for file in files:
            if file in self._collected and any(file.is_relative_to(path) for path in whole):
                continue
            folders = [f for f in file.parents if self._root in f.parents and f not in unfit]
            named = [folder for folder in folders if "test" in folder.name.lower()]
            paths.append(named[-1] if named else file)
        return list(dict.fromkeys(paths))

    def _holds_tests(self, file: Path) -> bool:
        """A `test_model.py` that only scores a model is a script."""
        is_among_tests = file.parent.name.lower() in ("test", "tests")
        is_collected = file in self._collected
        is_likely = is_collected or is_among_tests or _NAMED_AS_TESTS.fullmatch(file.name)
        if file.suffix != ".py" or not is_likely:
            return False
        try:
            source = read_source(file)
        except UsageError:
            return False
        text = source.cells[0].code
        has_test, has_class = _TEST.search(text), _TEST_CLASS.search(text)
        if not is_collected:
            return bool(has_test and (has_class or _ASSERTS.search(text)))
        # It may inherit or import its tests, and a test needs no assertion.
        if has_class or not calls_at_top(source):
            return True
        has_own_names = self._settings.words("python_functions") and "def " in text
        return bool((has_test or has_own_names) and (is_among_tests or _ASSERTS.search(text)))
