"""The Python programs that a shell line may start, through make, DVC and shell scripts too.

What this misses is captured all the same, and a package that it lacks is then installed.
"""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from harness.errors import UsageError
from harness.probe import tools
from harness.probe.descendants.invocation import parse
from harness.probe.tools import dvc, managers
from harness.project.commands.dvc import read_stages
from harness.project.commands.makefile import Make
from harness.project.needs.scan import scan_source
from harness.project.sources import Cell, Source, read_source

_PYTHON = re.compile(r"(.*[/\\])?(python[\d.]*(\.exe)?|py)|\$\{?PY\w*(:-\w+)?\}?", re.IGNORECASE)
_SHELLS = ("sh", "bash", "zsh", "source", ".")
# Words that come before the command itself.
_LEADING = re.compile(
    r"\w+=.*|-.*|[\d.]+[smh]?|[!{]|do|elif|else|env|exec|if|nice|nohup|then|time|timeout|xargs"
)
_HERE_DOCUMENT = re.compile(r"^(.*)<<-?\s*['\"]?(\w+)['\"]?(.*)\n((?:.*\n)*?)\s*\2$", re.MULTILINE)
_FILE_TEST = re.compile(r"(\[|\btest)\s[^]\n;]*?-([defrs]|nt|ot)\s|\bif (not )?exist\s")
_PYTHON_PATH = re.compile(r"\bPYTHONPATH\s*=\s*(\S+)")
_LARGEST_SCRIPT = 1 << 20
_DEEPEST = 8  # scripts and makes within each other


@dataclass
class Reach:
    sources: list[Source] = field(default_factory=list)  # to scan for what they import
    programs: list[Path] = field(default_factory=list)  # the project's files that Python is given
    definitions: list[Path] = field(default_factory=list)  # Makefiles, shell scripts, dvc.yaml
    may_skip: list[Path] = field(default_factory=list)  # programs behind a file test, or frozen
    pipelines: list[str] = field(default_factory=list)  # the dvc.yaml files, if it runs one
    commands: list[str] = field(default_factory=list)  # the others, which packages may bring
    import_folders: list[Path] = field(default_factory=list)  # those on a PYTHONPATH
    words: list[str] = field(default_factory=list)  # all of them, for the files that they name
    runs_console_script: bool = False


def reach_of(line: str, root: Path, folder: Path, console_scripts: Mapping[str, str]) -> Reach:
    """Follow the line from `folder`.

    Raises:
        UsageError: It runs a DVC pipeline that is not understood.
    """
    reader = _CommandReader(root, console_scripts)
    reader.read(line, folder, depth=0)
    return reader.reach


class _CommandReader:
    def __init__(self, root: Path, console_scripts: Mapping[str, str]) -> None:
        self.reach = Reach()
        self._root, self._console_scripts = root, console_scripts
        self._seen: set[tuple[str, Path]] = set()

    def read(self, text: str, folder: Path, depth: int) -> None:
        if depth > _DEEPEST or (text, folder) in self._seen:
            return
        self._seen.add((text, folder))
        known = len(self.reach.programs)
        for start, _, rest, body in _HERE_DOCUMENT.findall(text):
            if any(map(_PYTHON.fullmatch, f"{start} {rest}".split())):
                self._add_code(body, folder)
        shell = _HERE_DOCUMENT.sub(r"\1\3", text)
        self._add_import_folders(" ".join(_PYTHON_PATH.findall(shell)), folder)
        for words in _commands(shell):
            self.reach.words += words
            if words[0] == "cd" and words[1:] and self._inside(folder, words[1]):
                folder = Path(os.path.normpath(folder / words[1]))
            else:
                self._follow(words, folder, depth + 1)
        if _FILE_TEST.search(shell):
            self.reach.may_skip += self.reach.programs[known:]

    def _follow(self, words: list[str], folder: Path, depth: int) -> None:
        while words and _LEADING.fullmatch(words[0]):
            words = words[1:]
        if not words:
            return
        command, *arguments = words
        name = os.path.basename(command)
        if _PYTHON.fullmatch(command):
            self._follow_python(arguments, folder)
        elif name in self._console_scripts:
            self.reach.runs_console_script = True
            self._add_module(self._console_scripts[name].partition(":")[0], folder)
        elif name in tools.MAKES:
            make = Make(arguments, folder)
            self.reach.definitions += [f for f in make.files if self._inside(f.parent, f.name)]
            self._add_import_folders(make.variables.get("PYTHONPATH", ""), make.folder)
            for recipe in make.recipes():
                self.read(recipe, Path(os.path.normpath(make.folder)), depth)
        elif name == "dvc":
            if (request := dvc.repro_arguments(arguments)) is not None:
                self._follow_dvc(request, folder, depth)
        elif name in tools.MANAGERS:
            if "run" in arguments:
                self._follow(managers.program_of(arguments), folder, depth)
        elif name in _SHELLS and "-c" in arguments[:-1]:
            self.read(arguments[arguments.index("-c") + 1], folder, depth)
        elif name in _SHELLS:
            self._follow(arguments, folder, depth)
        elif (file := self._inside(folder, command)) and os.path.isfile(file):
            self._follow_file(file, folder, depth)
        else:
            self.reach.commands.append(name)

    def _follow_python(self, arguments: list[str], folder: Path) -> None:
        _, kind, target, _ = parse(arguments)
        if kind == "module" and target not in managers.MODULES:
            self._add_module(target, folder)
        elif kind == "code":
            self._add_code(target, folder)
        elif kind == "file" and (file := self._inside(folder, target)):
            self._add_file(file / "__main__.py" if os.path.isdir(file) else file)

    def _follow_file(self, file: Path, folder: Path, depth: int) -> None:
        if file.stat().st_size > _LARGEST_SCRIPT:
            return
        text = file.read_text(encoding="utf-8", errors="replace")
        if file.suffix == ".py" or re.match(r"#!.*python", text):
            self._add_file(file)
        elif "\0" not in text:
            self.reach.definitions.append(file)
            self.read(text, folder, depth)

    def _follow_dvc(self, request: Sequence[str], folder: Path, depth: int) -> None:
        self.reach.pipelines = sorted(_pipelines(self._root))
        stages = msgspec.to_builtins(read_stages(self._root, self.reach.pipelines))
        try:
            chosen = dvc.chosen(stages, request, folder.relative_to(self._root).as_posix())
        except LookupError as error:
            raise UsageError(str(error)) from error
        for stage in chosen:
            known = len(self.reach.programs)
            self.reach.definitions.append(self._root / stage["file"])
            self.reach.words += stage["deps"] + stage["params"]
            self.read("\n".join(stage["commands"]), self._root / stage["folder"], depth)
            if stage["frozen"]:
                self.reach.may_skip += self.reach.programs[known:]

    def _add_file(self, file: Path) -> None:
        if os.path.isfile(file):
            self.reach.programs.append(file)
            self.reach.sources.append(read_source(file))

    def _add_module(self, name: str, folder: Path) -> None:
        folders = [folder, *self.reach.import_folders, self._root, self._root / "src"]
        found = find_module(name, folders)
        if found:
            self.reach.programs.append(found[0])
        self._add_code(f"__import__({(found[1] if found else name)!r})", folder)

    def _add_code(self, code: str, folder: Path) -> None:
        self.reach.sources.append(Source(folder / "-c", [Cell(None, code)]))

    def _add_import_folders(self, text: str, folder: Path) -> None:
        relative = re.sub(r"""["']|\$[({]?(PWD|pwd|CURDIR)[)}]?/?""", "", text)
        for name in re.split(r"[\s:;]", relative):
            if name and (path := self._inside(folder, name)) and os.path.isdir(path):
                self.reach.import_folders.append(path)

    def _inside(self, folder: Path, name: str) -> Path | None:
        path = Path(os.path.normpath(folder / name))
        return path if path.is_relative_to(self._root) and "$" not in name else None


def _commands(text: str) -> Iterator[list[str]]:
    """Yield the words of each simple command, as far as they can be told without a shell."""
    text = re.sub(r"(?m)(^|\s)#.*", "", text.replace("\\\n", " "))
    text = text.replace("\\", "/") if os.sep == "\\" else text
    lexer = shlex.shlex(text, posix=True, punctuation_chars="();&|`\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    try:
        for word in lexer:
            if word.strip("();&|`\n"):
                words.append(word)
            elif words:
                yield words
                words = []
    except ValueError:
        pass  # an unclosed quote, which the shell will report
    if words:
        yield words


def _pipelines(root: Path) -> Iterator[str]:
    for folder, children, files in os.walk(root):
        # Another repository or an environment has pipelines of its own.
        if folder != str(root) and {".git", ".dvc", "pyvenv.cfg"} & {*children, *files}:
            children.clear()
            continue
        children[:] = [name for name in children if not name.startswith(".")]
        if dvc.FILE in files:
            yield (Path(folder) / dvc.FILE).relative_to(root).as_posix()


def find_module(name: str, folders: Iterable[Path]) -> tuple[Path, str] | None:
    """Return the file that `python -m NAME` runs from one of the folders, and its module's name."""
    parts = name.split(".")
    if not all(part and "/" not in part and "\\" not in part for part in parts):
        return None
    for folder in folders:
        path = folder.joinpath(*parts)
        if (path / "__main__.py").is_file():
            return path / "__main__.py", f"{name}.__main__"
        if (file := path.with_name(f"{parts[-1]}.py")).is_file():
            return file, name
    return None


def module_by_itself(source: Source, root: Path) -> str:
    """Return the module that a file has to run as, for its relative imports. Empty for a script."""
    if source.is_notebook:
        return ""
    needed = (name for name, is_required in scan_source(source).imports.items() if is_required)
    depth = max((len(name) - len(name.lstrip(".")) for name in needed), default=0)
    if not depth:
        return ""
    parts, folder = [source.path.stem], source.path.parent
    # A package need not have an `__init__.py`, and the project's root may itself be one.
    while folder.is_relative_to(root) and (len(parts) <= depth or _is_package(folder, root)):
        parts.insert(0, folder.name)
        folder = folder.parent
    return ".".join(parts)


def _is_package(folder: Path, root: Path) -> bool:
    return folder != root and (folder / "__init__.py").is_file()
