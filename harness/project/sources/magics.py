"""IPython's magics as Python 3.6, line for line.

Generated code binds no name in the notebook. It reaches modules through `__import__`, and what
only a run can know through `__notebook__`, which probe/entries/notebook.py provides.
"""

import getopt
import os
import re
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from harness.project.folders import find_root
from harness.project.sources import snippets
from harness.project.sources.cells import Cell
from harness.project.sources.lines import plain_cell, statements
from harness.project.sources.shell import Effect, installed_packages, read_shell, split_words

_RUN_ONCE = ("time", "timeit", "prun", "memit", "lprun", "mprun", "snakeviz", "pyinstrument")
_NO_EFFECT = re.compile(
    r"matplotlib|(re|un)?load_ext|config|precision|pprint|xmode|pdb|autosave"
    r"|watermark|pinfo2?|pdoc|whos?|lsmagic|history|html|HTML|markdown|latex|svg|javascript|js"
    r"|psource|pfile|pycat|autoawait|clear|colors|tensorflow_version|tensorboard|dirs"
    r"|debug|tb|quickref|magic|page|pdef|psearch|hist|dhist|gui|automagic|doctest_mode|md|load"
    r"|loadpy|log(start|stop|on|off|state)|version_information|(pycodestyle|flake8)_(on|off)"
)
# Magics that are the shell command of the same name.
_ALIASES = re.compile(r"pip|conda|mamba|micromamba|uv|ls|cat|cp|mv|rm|mkdir|rmdir")
_ALONE = re.compile(r"\s*(pwd|ls|ll|env|whos?|history|clear)\s*")
_TIMING_OPTIONS = re.compile(
    r"^(?:-[nrp] ?\d+\s*|-[svlTDfmu] +\S+\s+|-[qoctr]+(?:\s+|$)|--no-raise-error\s*)*"
)
_RUN_OPTIONS = "nidtN:b:pD:l:rs:T:emG"
_CALLS_IPYTHON = re.compile(
    r"get_ipython\(\)\.(?:(?P<shell>system|getoutput)|run_cell|(run_(line|cell)_)?magic)"
    r"""\(\s*u?(?:(?P<quote>["'])(?P<text>.*?)(?P=quote))?"""
)


class Translator:
    """Translates one notebook's cells, in order. `cells_of` gives another notebook's."""

    def __init__(self, notebook: Path, cells_of: Callable[[Path], list[Cell]]) -> None:
        self._notebook = notebook
        self._folder = notebook.parent.resolve()
        self._cells_of = cells_of
        self._written: set[Path] = set()

    def translate(self, number: int, original: str) -> Cell:
        cell, code = Cell(number, ""), plain_cell(original)
        if alone := _ALONE.fullmatch(code):  # a magic, unless it is one of the notebook's variables
            return replace(cell, code=code.replace(alone[1], f"globals().get({alone[1]!r})"))
        return replace(cell, code=self._cell(cell, code))

    def _cell(self, cell: Cell, code: str) -> str:
        done = ""
        while magic := re.match(r"(\s*)%%(\w+|!)(.*)(\n?)", code):
            blank, name, argument, newline = magic.groups()
            done += "\n" * blank.count("\n")
            code = code[magic.end() :]
            if name in _RUN_ONCE:
                done += _run_once(f"%%{name}", argument.strip(), "") + newline
            elif name == "capture":
                done += snippets.capture(argument.split()) + newline
            else:
                whole = self._whole_cell(cell, name, argument, code)
                return done + whole + newline + "\n" * code.count("\n")
            code = plain_cell(code)
        return done + "\n".join(self._statement(cell, *found) for found in statements(code))

    def _whole_cell(self, cell: Cell, name: str, argument: str, body: str) -> str:
        """Translate a cell magic whose body is not Python to run here."""
        words, note = split_words(argument), f"the %%{name} cell was not run"
        if name in ("writefile", "file") and words:
            body += "" if body.endswith("\n") else "\n"
            cell.writes[words[-1]] = body
            self._written.add(self._folder / words[-1])
            return snippets.write_file(words[-1], body, bool({"-a", "--append"} & set(words)))
        if name in ("bash", "sh", "shell") and not words:
            return self._shell(cell, body, note, expand=False)
        if name == "script" and words[:1] in (["false"], ["true"], ["echo"]):
            cell.skipped.append(note)  # the usual way to switch a cell off
        elif not _NO_EFFECT.fullmatch(name):
            cell.installs.extend(installed_packages(body))
            _leave_unrun(cell, note)
        return ""

    def _statement(self, cell: Cell, text: str, special: re.Match[str] | None) -> str:
        if special is None:
            for call in _CALLS_IPYTHON.finditer(re.sub(r"(?m)^\s*#.*", "", text)):
                if _may_do_work(call):
                    _leave_unrun(cell, f"`{call[0]}...)` was not run")
            return text
        line = special["escaped"] or "%" + (special["bare"] or "pinfo")
        python = self._line(cell, line, special["target"] or "")
        # Inside a block, something must stand in for the line.
        filler = "pass" if special["indent"] else ""
        return special["indent"] + (python or filler) + "\n" * text.count("\n")

    def _line(self, cell: Cell, line: str, target: str) -> str:
        """`target` is the start of an assignment, such as "files = ", or empty."""
        name, _, argument = line.partition(" ")
        name, argument = name.removeprefix("%"), argument.strip()
        note = f"`{line.strip()}` was not run"
        if line.startswith("!"):
            return self._shell(cell, line.lstrip("!").strip(), note, target)
        if name in ("sx", "system"):
            return self._shell(cell, argument, note, target)
        if name == "ll":
            name = "ls"
        if _ALIASES.fullmatch(name):
            return self._shell(cell, f"{name} {argument}", note, target)
        if _NO_EFFECT.fullmatch(name) or name.endswith("?") or (name == "pwd" and not target):
            return ""
        if name in _RUN_ONCE:
            timed = _TIMING_OPTIONS.sub("", argument)
            if timed.startswith(("!", "%")):
                return self._line(cell, timed, target)
            return _run_once(f"%{name}", argument, target)
        python = self._magic(cell, name, argument)
        if python is None:
            _leave_unrun(cell, note)
        return target + python if python else ""

    def _magic(self, cell: Cell, name: str, argument: str) -> str | None:
        words = split_words(argument)
        if name in ("env", "set_env"):
            return snippets.environment(argument)
        if name == "cd" and (folder := " ".join(word for word in words if word[:1] != "-")):
            return self._change_folder(folder)
        if name == "run":
            return self._run(cell, words)
        if name == "autoreload":
            return snippets.autoreload(words)
        if name == "aimport":
            return snippets.import_for_reloading(argument)
        if name == "xdel" and words and words[-1].isidentifier():
            return f"del {words[-1]}"
        if name == "store" and "-r" not in words and ">" not in argument:
            return ""  # only `%store -r`, which is not run, could read it
        if name == "reset" and set(words) <= {"-f", "-s", "-sf"}:
            return snippets.RESET
        return {"pylab": snippets.PYLAB, "pwd": snippets.WORKING_FOLDER}.get(name)

    def _shell(
        self, cell: Cell, text: str, note: str, target: str = "", expand: bool = True
    ) -> str:
        line = read_shell(text)
        cell.installs.extend(installed_packages(text))
        programs = [self._file_of(folder, program) for folder, program in line.programs]
        if line.effect is Effect.UNKNOWN or None in programs:
            _leave_unrun(cell, note)
            return ""
        if line.effect is Effect.SETS_UP or (line.effect is Effect.LOOKS and not target):
            cell.skipped.append(note)
            return ""
        cell.runs.extend(filter(None, programs))
        return target + snippets.shell(text, line, bool(target), expand)

    def _file_of(self, folder: str, program: str) -> Path | None:
        """Return the script or the project's module that Python is given.

        None for another's module.
        """
        start = Path(os.path.normpath(self._folder / folder))
        if not program.startswith("-m "):
            return Path(os.path.normpath(start / program))
        module = start.joinpath(*program.removeprefix("-m ").split("."))
        files = (Path(f"{module}.py"), module / "__main__.py")
        return next((file for file in files if file in self._written or os.path.isfile(file)), None)

    def _change_folder(self, folder: str) -> str:
        folder = os.path.expanduser(folder)
        target = Path(os.path.realpath(self._folder / folder))
        # The project's absolute path would lead out of the scratch view, to the real files.
        if os.path.isabs(folder) and target.is_relative_to(find_root([self._notebook])):
            folder = os.path.relpath(target, self._folder)
        self._folder = target
        return snippets.change_folder(folder)

    def _run(self, cell: Cell, words: list[str]) -> str | None:
        # All that follows `-m module` is the module's own.
        own = words.index("-m") + 1 if "-m" in words else len(words)
        try:
            given, rest = getopt.getopt(words[:own], _RUN_OPTIONS)
        except getopt.GetoptError:
            return None
        options, words = dict(given), [*rest, *words[own:]]
        if not words:
            return None
        if "-m" in options:
            if (module := self._file_of(".", f"-m {words[0]}")) is None:
                return None
            cell.runs.append(module)
            return snippets.run_module(words)
        if not Path(words[0]).suffix and not snippets.has_variables(words[0]):
            words[0] += ".ipynb" if os.path.isfile(self._folder / f"{words[0]}.ipynb") else ".py"
        path = Path(os.path.normpath(self._folder / words[0]))
        cell.runs.append(path)
        if path.suffix != ".ipynb" or not os.path.isfile(path):
            name = path.stem if "-n" in options else "__main__"
            return snippets.run_script(words, "-i" in options, name)
        others = self._cells_of(path)
        for note in (note for other in others for note in other.unrun):
            _leave_unrun(cell, f"{note}, in {path.name}")
        cell.installs.extend(name for other in others for name in other.installs)
        return snippets.run_cells([other.code for other in others])


def _run_once(magic: str, argument: str, target: str) -> str:
    code = _TIMING_OPTIONS.sub("", argument)
    if not magic.endswith("timeit"):
        return target + code
    saved = re.search(r"-v +(\w+)", argument.removesuffix(code))
    name = saved[1] if saved else target.rstrip("= ")
    return f"{code or 'pass'}  # {magic}" + (f" -> {name}" if name else "")


def _may_do_work(call: re.Match[str]) -> bool:
    text = call["text"] or "?"
    name = text.partition(" ")[0]
    if call["shell"] or _ALIASES.fullmatch(name):
        return read_shell(text).effect > Effect.SETS_UP or name in ("cp", "mv", "rm", "mkdir")
    return not _NO_EFFECT.fullmatch(name) and name != "autoreload"


def _leave_unrun(cell: Cell, note: str) -> None:
    cell.skipped.append(note)
    cell.unrun.append(note)
