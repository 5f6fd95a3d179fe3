"""Reading a notebook's shell commands: what they install, and whether they can be run.

A notebook runs many times, so only commands that stay inside its scratch view are run.
"""

import enum
import itertools
import os
import re
import shlex
from dataclasses import dataclass, field

_INSTALL = re.compile(
    r"\b(?:(?:pip[\d.]*|conda|mamba|micromamba)\s+(?:-\S+\s+)*install|(?:uv|poetry|pdm|pixi)\s+add)"
    r"\s+([^;&|#\n]*)"
)
_REQUIREMENT = re.compile(r"([A-Za-z][\w.-]*(?:\[[\w,-]+\])?)\s*(?:[=<>~!].*)?")
_OPTIONS_WITH_VALUE = re.compile(
    r"-[rcefnpt]|--(requirement|constraint|editable|find-links|target|prefix|channel|name|file"
    r"|trusted-host|no-binary|only-binary|upgrade-strategy|progress-bar|root-user-action|proxy"
    r"|group|optional|python)"
)
_PYTHON = re.compile(r"python3?|\{sys\.executable\}")
_SETS_UP = re.compile(
    r"(sudo )?((python\S*|\{sys\.executable\}) -m )?(pip[\d.]*|apt|apt-get|brew|ipykernel"
    r"|(conda|mamba|micromamba|uv|poetry|pdm|pixi)( -\S+)* (add|info|install|list|pip|sync|update)"
    r"|(conda|mamba) (activate|clean|config|env list)|jt|jupyter (kernelspec|trust|contrib)"
    r"|jupyter (nb|lab|server)extension)( .*)?"
)
# These turn what the run has made, or the notebook itself, into something for people to read.
_EXPORTS = re.compile(
    r"(?!.* --execute)((jupyter|ipython)[ -]nbconvert|jupytext|nbstripout|pandoc|dot -T\w+)( .*)?"
)
_LOOKS = re.compile(
    r"(cat|date|df|dir|du|echo|egrep|false|file|free|grep|head|hostname|ls|lscpu|md5sum|nproc"
    r"|nvidia-smi|printf|pwd|sha256sum|stat|tail|tr|tree|true|type|uname|wc|which|whoami|cut"
    r"|basename|clear|cls|cmp|column|diff|dirname|id|less|lsb_release|more|nl|od|ps|realpath"
    r"|sleep|uptime|ver|where|zcat"
    r"|git (diff|log|rev-parse|show|status)|find(?!.* -(delete|exec|ok|f(ls|print))))( .*)?"
    r"|\S+ (-V|--version)"
)
_CHANGES_FILES = re.compile(
    r"bunzip2|cd|chmod|cp|gunzip|gzip|mkdir|mv|rm|rmdir|sort|tar|touch|uniq|unzip|zip"
)
_ELSEWHERE = re.compile(r"(-\w|--[\w-]+=)?(/(?!dev/null$)|~|\$\{?HOME\b|[A-Za-z]:[\\/])")
_SEPARATORS = (";", "&&", "||", "|")
_REDIRECTIONS = (">", ">>", "<", ">&")


class Effect(enum.IntEnum):
    """Of a line with several commands, the highest counts."""

    LOOKS = 0  # shows something, and changes nothing
    SETS_UP = 1  # installs packages, which is the harness's job, or exports a document
    CHANGES_FILES = 2
    RUNS_PYTHON = 3
    UNKNOWN = 4  # may do work, and cannot be run safely


@dataclass
class ShellLine:
    effect: Effect = Effect.LOOKS
    # What it gives to Python, as "train.py" or "-m package.module", and in which folder.
    programs: list[tuple[str, str]] = field(default_factory=list)
    changers: list[str] = field(default_factory=list)  # the commands whose arguments may change


def split_words(text: str) -> list[str]:
    """Split as IPython splits a magic's arguments: on Windows a backslash is part of a path."""
    try:
        return shlex.split(_keep_backslashes(text), comments=True)
    except ValueError:  # An unclosed quote.
        return text.split()


def installed_packages(command: str) -> list[str]:
    """Return the names of the packages that `pip install`, `uv add` and the like would fetch."""
    names = []
    for arguments in _INSTALL.findall(command):
        words = split_words(arguments)
        # The same name on the configured index could be a stranger's package.
        if any(re.match(r"-i$|--(extra-|default-|no-)?index", word) for word in words):
            continue
        for previous, word in zip(["", *words], words, strict=False):
            match = _REQUIREMENT.fullmatch(word)
            is_archive = word.endswith((".whl", ".zip", ".gz"))
            if match and not is_archive and not _OPTIONS_WITH_VALUE.fullmatch(previous):
                names.append(match[1])
    return names


def read_shell(text: str) -> ShellLine:
    """Judge one or more lines of shell by all the commands in them."""
    commands = _commands(text)
    if commands is None:
        return ShellLine(Effect.UNKNOWN)
    line, effects, folder = ShellLine(), set(), "."
    for words in commands:
        effects.add(effect := _effect(words))
        if _CHANGES_FILES.fullmatch(words[0]):
            line.changers.append(words[0])
        if words[0] == "cd" and words[1:]:
            folder = os.path.join(folder, words[1])
        elif effect is Effect.RUNS_PYTHON:
            line.programs.append((folder, _program(words[1:])))
    line.effect = max(effects, default=Effect.LOOKS)
    if Effect.SETS_UP in effects and line.effect > Effect.SETS_UP:
        line.effect = Effect.UNKNOWN  # a line is run whole or not at all
    return line


def _commands(text: str) -> list[list[str]] | None:
    """Return None for what takes a shell to understand, such as a loop or a nested command."""
    if re.search(r"`|\$\(", text):
        return None
    commands: list[list[str]] = []
    for line in text.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(_keep_backslashes(line), posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        lexer.commenters = ""  # to shlex, but not to a shell, `a#b` begins a comment
        commands.append([])
        try:
            for word in lexer:
                if word.startswith("#") and not re.search(r"""["'\\]#""", line):
                    break
                if word in _SEPARATORS:
                    commands.append([])
                elif re.fullmatch(r"[();<>|&]+", word) and word not in _REDIRECTIONS:
                    return None
                else:
                    commands[-1].append(word)
        except ValueError:
            return None
    return [words for words in commands if words]


def _effect(words: list[str]) -> Effect:
    text = " ".join(words)
    if _SETS_UP.fullmatch(text) or _EXPORTS.fullmatch(text):
        return Effect.SETS_UP
    pairs = itertools.pairwise(words)
    written = [name for sign, name in pairs if sign in (">", ">>") and name != "/dev/null"]
    if _LOOKS.fullmatch(text):
        effect = Effect.CHANGES_FILES if written else Effect.LOOKS
    elif _PYTHON.fullmatch(words[0]) and _program(words[1:]):
        effect = Effect.RUNS_PYTHON
    elif _CHANGES_FILES.fullmatch(words[0]):
        effect, written = Effect.CHANGES_FILES, words[1:]
    else:
        return Effect.UNKNOWN
    return Effect.UNKNOWN if any(map(_ELSEWHERE.match, written)) else effect


def _program(arguments: list[str]) -> str:
    match [word for word in arguments if not re.fullmatch(r"-[uBO]+", word)]:
        case ["-m", module, *_]:
            return f"-m {module}"
        case [script, *_] if script.endswith(".py") and script != "setup.py":
            return script
    return ""


def _keep_backslashes(text: str) -> str:
    return text.replace("\\", "\\\\") if os.sep == "\\" else text
