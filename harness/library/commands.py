"""Read a shell line that ends by running tests, so that each of its tests becomes a scenario."""

import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from harness.project.commands.makefile import Make

# The project's root and its src folder are on the tests' path in any case.
_LEADING = re.compile(r"^(PYTHONPATH=(\.|(\./)?src)/? )?((uv|poetry|pdm|pipenv|pixi) run )?")
_PREPARES = re.compile(r"cd |(python[\d.]* -m |uv )?pip3? install |(uv sync|poetry install)\b")
_PYTHON = r"(\S*/)?python[\d.]* -m "
_PYTEST = re.compile(rf"({_PYTHON}pytest|(\S*/)?py\.?test)( |$)")
_UNITTEST = re.compile(rf"{_PYTHON}unittest( |$)")
_SHELL_SYNTAX = re.compile(r"[;&|<>`$\n]")
# The options whose value may be the name of a file or a folder, and so pass for a test's path.
_WITH_VALUE = {
    *("-k", "-m", "-c", "-p", "-o", "--cov", "--cov-config", "--cov-report", "--ignore"),
    *("--deselect", "--rootdir", "--basetemp", "--confcutdir", "--junitxml", "--junit-xml"),
}
_DISCOVERY = {"-s": 0, "--start-directory": 0, "-p": 1, "--pattern": 1}
_DISCOVERY |= {"-t": 2, "--top-level-directory": 2}


class PytestCall(NamedTuple):
    """The paths are as pytest takes them, and none stands for wherever it finds tests."""

    paths: list[Path]
    arguments: list[str]
    folder: Path | None = None  # where it runs, if the line changes folder
    before: str = ""  # the part of the line that does other work first


def read_test_call(line: str, folder: Path) -> PytestCall | None:
    """Return what the line, run in `folder`, asks of pytest or unittest in its last step.

    None means that it ends otherwise, or has syntax that only a shell can follow.
    """
    *earlier, last = (step.strip() for step in line.split("&&"))
    if any(_SHELL_SYNTAX.search(step) for step in (*earlier, last)):
        return None
    try:
        steps, start = list(map(shlex.split, earlier)), folder
        for words in steps:
            if words[:1] == ["cd"] and words[1:]:
                folder = Path(os.path.normpath(folder / words[1]))
        call = _last_step(last, folder)
    except ValueError:  # an unclosed quote, or `&&` inside one
        return None
    if call is None or any(words[:1] in (["export"], ["source"], ["."]) for words in steps):
        return None
    does_work = any(not _PREPARES.match(step) for step in earlier)
    before = " && ".join(filter(None, [*(earlier if does_work else ()), call.before]))
    return call._replace(folder=call.folder or (folder if folder != start else None), before=before)


def _last_step(step: str, folder: Path) -> PytestCall | None:
    step = _LEADING.sub("", step)
    words = shlex.split(step)
    if words[:1] == ["make"]:
        make = Make(words[1:], folder)
        recipes = [recipe for recipe in make.recipes() if recipe.strip()]
        is_simple = len(recipes) == 1 and "make" not in recipes[0].split()
        return read_test_call(recipes[0], folder) if is_simple and make.folder == folder else None
    if start := _PYTEST.match(step):
        return _of_pytest(shlex.split(step[start.end() :]), folder)
    start = _UNITTEST.match(step)
    return _of_unittest(shlex.split(step[start.end() :]), folder) if start else None


def _of_pytest(words: list[str], folder: Path) -> PytestCall:
    call = PytestCall([], [])
    for before, word in zip(["", *words], words, strict=False):
        is_value = word.startswith("-") or before in _WITH_VALUE
        if not is_value and (folder / word.partition("::")[0]).exists():
            call.paths.append(folder / word)
        elif not is_value and "*" in word and not Path(word).is_absolute():
            call.paths.extend(sorted(folder.glob(word)) or [folder / word])
        else:
            call.arguments.append(word)
    return call


def _of_unittest(words: list[str], folder: Path) -> PytestCall | None:
    """pytest runs unittest's tests too. Of unittest's options only -k chooses any."""
    given: dict[int, str] = {}  # where discovery starts, its pattern, and the top folder
    names, choices, rest = [], [], iter(words)
    for word in rest:
        option, _, value = word.partition("=")
        if option in _DISCOVERY:
            given[_DISCOVERY[option]] = value or next(rest, "")
        elif word == "-k":
            choices.append(next(rest, ""))
        elif not word.startswith("-"):
            names.append(word)
    if any(not re.fullmatch(r"[\w.]+", choice) for choice in choices):
        return None
    arguments = ["-k", " or ".join(choices)] if choices else []
    if names and names[0] != "discover":
        paths = [_named_test(name, folder) for name in names]
        return PytestCall(list(filter(None, paths)), arguments) if all(paths) else None
    given = dict(enumerate(names[1:])) | given
    pattern = f"python_files={given.get(1, 'test*.py')}"
    return PytestCall([folder / given.get(0, ".")], [*arguments, "-o", pattern])


def _named_test(name: str, folder: Path) -> Path | None:
    """Turn `tests.test_a.Case.test_b` into `tests/test_a.py::Case::test_b`."""
    if (folder / name).is_file():
        return folder / name
    parts = name.split(".")
    for size in range(len(parts), 0, -1):
        file = folder.joinpath(*parts[: size - 1], f"{parts[size - 1]}.py")
        if file.is_file():
            return Path("::".join([str(file), *parts[size:]]))
    return None
