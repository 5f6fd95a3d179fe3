"""The Python, each piece one line long, that magics are translated to."""

import re

from harness.project.sources.shell import ShellLine

_OS = "__import__('os')"
PYLAB = "from pylab import *; import numpy, matplotlib, numpy as np, matplotlib.pyplot as plt"
WORKING_FOLDER = f"{_OS}.getcwd()"
RESET = "__notebook__.reset()"
_RUN = (
    "(lambda sys, argv, saved: (setattr(sys, 'argv', argv), "
    "sys.path.insert(0, {folder}), "
    "globals().update({{k: v for k, v in __import__('runpy').{call}.items() "
    "if not k.startswith('__')}}), setattr(sys, 'argv', saved))[-1])"
    "(__import__('sys'), [{argv}], __import__('sys').argv)"
)


def has_variables(text: str) -> bool:
    return "$" in text or "{" in text


def capture(words: list[str]) -> str:
    names = [word for word in words if word.isidentifier()]
    streams = [name for name in ("stdout", "stderr") if f"--no-{name}" not in words]
    return f"{names[0]} = __notebook__.capture({streams})" if names else ""


def autoreload(words: list[str]) -> str:
    mode = next((word for word in words if not word.startswith("-")), "")
    return f"__notebook__.reloader.switch({mode.lower()!r})"


def import_for_reloading(argument: str) -> str:
    """A name with a minus in front is one that is not to be reloaded."""
    modules = re.findall(r"(?<![-\w.])[\w.]+", argument)
    if not modules:
        return ""
    return f"import {', '.join(modules)}; __notebook__.reloader.chosen.update({modules})"


def change_folder(folder: str) -> str:
    return f"{_OS}.chdir({_expand(folder)})"


def environment(argument: str) -> str:
    name, *value = re.split(r"\s*=\s*|\s+", argument, maxsplit=1)
    if value:
        return f"{_OS}.environ[{name!r}] = {_expand(value[0])}"
    # Bare `%env` lists every variable, and secrets must not end up in a result.
    return f"{_OS}.environ[{name!r}]" if name else ""


def write_file(name: str, body: str, append: bool) -> str:
    return (
        f"(lambda file: (file.write({body!r}), file.close(), "
        "__import__('importlib').invalidate_caches())[-1])"
        f"(open({_expand(name)}, {'a' if append else 'w'!r}, encoding='utf-8'))"
    )


def shell(command: str, line: ShellLine, is_assigned: bool, expand: bool) -> str:
    arguments = f"{_expand(command) if expand else repr(command)}, {line.changers}"
    return (
        f"__notebook__.{'output' if is_assigned else 'shell'}({arguments}, {bool(line.programs)})"
    )


def run_script(words: list[str], shares_variables: bool, name: str) -> str:
    return _RUN.format(
        folder=f"{_OS}.path.dirname({_OS}.path.abspath(argv[0]))",
        call=f"run_path(argv[0], {'globals()' if shares_variables else None}, {name!r})",
        argv=_arguments(words),
    )


def run_module(words: list[str]) -> str:
    call = "run_module(argv[0], None, '__main__', True)"
    return _RUN.format(folder=WORKING_FOLDER, call=call, argv=_arguments(words))


def run_cells(codes: list[str]) -> str:
    return "; ".join([*(f"__notebook__.run_cell({code!r})" for code in codes), "pass"])


def _arguments(words: list[str]) -> str:
    """A variable that stands alone can hold several arguments."""
    alone = re.compile(r"\$[\w.]+|\{[^{}]+\}")
    return ", ".join(
        f"*__notebook__.words({word!r})" if alone.fullmatch(word) else _expand(word)
        for word in words
    )


def _expand(text: str) -> str:
    """Return an expression for `text` with `$name` and `{expression}` filled in as it runs."""
    return f"__notebook__.expand({text!r})" if has_variables(text) else repr(text)
