"""Which commands cannot change a file outside the run, even with no kernel to hold them back.

Whatever is not understood counts as one that can.
"""

import glob
import os
import re
import shlex
import shutil
from typing import Any, Dict, Iterator, List, NamedTuple, Optional

from ..children import VARIABLE
from ..descendants import START
from ..descendants.invocation import parse
from .zones import Zones

_PYTHON = re.compile(r"python(3[\d.]*t?|w)?")
_SHEBANG = re.compile(rb"#!(?:/usr/bin/env +)?(\S+) *(.*)")
_WITHOUT_THE_GUARD = {"-I", "-E", "-S"}
_SHELLS = ("sh", "bash", "dash", "zsh")
# What libraries ask about the machine and the repository, and what only reads or prints.
_ONLY_READS = re.compile(
    r"(\[|basename|cat|cut|df|dirname|du|echo|false|fc-list|file|grep|head|ls|lscpu|nproc|printf"
    r"|pwd|sleep|sw_vers|system_profiler|tail|test|tr|true|uname|ver|wc|which|whoami)( .*)?"
    r"|date( \+.*)?|hostname|ldconfig -p|sysctl( -n)?( [\w.]+)+"
    r"|nvidia-smi( (-L|--(query|format).*))?"
    r"|git (--version|version|describe|rev-parse|cat-file|ls-files|config --get)( .*)?"
    r"|wmic CPU Get .*|powershell (-\w+ )*\(Get-CimInstance [-\w ]+\)\.\w+"
)
_CHANGES_WHAT_IT_NAMES = ("cp", "mkdir", "mv", "rm", "rmdir", "tee", "touch")
_LEADS_A_COMMAND = ("!", "{", "do", "elif", "else", "exec", "if", "then", "time", "until", "while")
_STARTS_NOTHING = (":", "}", "done", "exit", "export", "fi", "for", "set", "wait")
_ASSIGNMENT = re.compile(r"\w+=.*", re.DOTALL)
_HIDES_A_COMMAND = re.compile(r"`|\$\(|<<|[<>]\(" + ("|[%^]" if os.name == "nt" else ""))
_FILLED_IN = re.compile(r"[$~{]")
_UNCLEAR = "a shell line"
_DEEPEST = 8  # shell scripts within shell scripts


class Start(NamedTuple):
    folder: str
    variables: Any  # None for those of this process
    depth: int = 0


class Judge:
    """Each method returns the name of the first program that could do harm, or None."""

    def __init__(self, settings: Dict[str, Any]) -> None:
        self._zones = Zones(settings)
        self._tools: str = os.path.realpath(settings["tools"])

    def unguarded(self, words: List[str], start: Start) -> Optional[str]:
        """Judge one program with its arguments."""
        path = _located(words[0], start)
        if path is None or self._is_tool(path):
            return None  # it will not be found, or it comes back to the probe
        name = re.sub(r"(?i)\.exe$", "", os.path.basename(path))
        arguments = words[1:]
        if _PYTHON.fullmatch(name):
            return None if _carries_the_guard(arguments, start) else name
        if name in _SHELLS:
            return self._in_shell(name, arguments, start)
        if name in _CHANGES_WHAT_IT_NAMES:
            named = [word for word in arguments if not re.fullmatch(r"-[A-Za-z]+", word)]
            return None if all(self._is_own(word, start) for word in named) else name
        if _ONLY_READS.fullmatch(" ".join([name, *arguments])):
            return None
        script = _SHEBANG.match(_start_of(path))
        if script and start.depth < _DEEPEST:
            interpreter = [*map(os.fsdecode, filter(None, script.groups())), path, *arguments]
            return self.unguarded(interpreter, start._replace(depth=start.depth + 1)) and name
        return name

    def unguarded_in_line(self, line: str, start: Start) -> Optional[str]:
        """Judge a shell line."""
        try:
            commands = list(_commands(line))
        except ValueError:
            return _UNCLEAR
        for words in commands:
            found = self._in_command(words, start)
            if found:
                return found
            if words[:1] == ["cd"]:
                start = start._replace(folder=os.path.join(start.folder, words[-1]))
        return _UNCLEAR if _HIDES_A_COMMAND.search(line) else None

    def _in_command(self, words: List[str], start: Start) -> Optional[str]:
        plain: List[str] = []
        signs = iter(words)
        for word in signs:
            if set(word) <= set("<>&|") and word:
                target = next(signs, "")
                if ">" in word and not self._is_own(target, start):
                    return f"a shell line that writes to {target}"
            elif plain or not (word in _LEADS_A_COMMAND or _ASSIGNMENT.fullmatch(word)):
                plain.append(word)
        if not plain or plain[0] in _STARTS_NOTHING or _ONLY_READS.fullmatch(" ".join(plain)):
            return None
        if plain[0] == "cd":
            return None if plain[1:] and self._is_own(plain[-1], start) else _UNCLEAR
        if plain[0] in (".", "source"):
            return None if self._is_tool(os.path.join(start.folder, plain[-1])) else _UNCLEAR
        if _located(plain[0], start) is None:
            return plain[0]  # the shell may have a meaning for it
        return self.unguarded(plain, start)

    def _in_shell(self, name: str, arguments: List[str], start: Start) -> Optional[str]:
        given = [word for word in arguments if not re.fullmatch(r"[-+]\w+|pipefail", word)]
        if not given or start.depth >= _DEEPEST:
            return name
        start = start._replace(depth=start.depth + 1)
        if any(re.fullmatch(r"-\w*c\w*", word) for word in arguments[: arguments.index(given[0])]):
            return self.unguarded_in_line(given[0], start)
        script = _start_of(os.path.join(start.folder, given[0]), -1)
        return self.unguarded_in_line(os.fsdecode(script), start) if script else name

    def _is_tool(self, path: str) -> bool:
        return os.path.realpath(os.path.dirname(path)) == self._tools

    def _is_own(self, word: str, start: Start) -> bool:
        if _FILLED_IN.search(word) or word.startswith("-"):
            return False
        path = os.path.join(start.folder, word)
        # A link within the run may lead to a real file.
        return all(self._zones.is_own(os.path.realpath(each)) for each in [path, *glob.glob(path)])


def _carries_the_guard(arguments: List[str], start: Start) -> bool:
    invocation = parse(arguments)
    is_told = start.variables is None or VARIABLE in start.variables
    is_isolated = not _WITHOUT_THE_GUARD.isdisjoint(invocation.flags)
    return is_told and (invocation.target == START or not is_isolated)


def _located(program: str, start: Start) -> Optional[str]:
    if os.path.dirname(program):
        path = os.path.join(start.folder, program)
        return path if os.path.isfile(path) else shutil.which(path)
    return shutil.which(program, path=os.pathsep.join(os.get_exec_path(start.variables)))


def _start_of(path: str, size: int = 256) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(size)
    except OSError:
        return b""


def _commands(line: str) -> Iterator[List[str]]:
    """Yield the words of each simple command. Raises `ValueError` if a quote is left open."""
    line = re.sub(r"(?m)^\s*#.*", "", line).replace("\\\n", " ")
    line = line.replace("\\", "\\\\") if os.name == "nt" else line
    lexer = shlex.shlex(line, posix=True, punctuation_chars="();<>|&\n")
    lexer.wordchars += "$:{}%+,@[]!#^" + "".join(c for c in line if ord(c) > 127)
    lexer.whitespace, lexer.commenters = " \t\r", ""
    words: List[str] = []
    for word in lexer:
        if word and set(word) <= set("();|&\n"):
            yield words
            words = []
        elif set(word) <= set("();<>|&\n") and set(word) & set("();\n"):
            raise ValueError(word)  # a separator and a redirection in one
        else:
            words.append(word)
    yield words
