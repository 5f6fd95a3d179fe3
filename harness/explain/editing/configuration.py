"""Change a key or a value in a YAML, JSON, TOML or INI file, and nothing else of its text."""

import functools
import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness.errors import UsageError
from harness.explain.editing.keys import renamed_key
from harness.explain.editing.program import text_of
from harness.running import Scenario

_SUFFIXES = (".yaml", ".yml", ".json", ".toml", ".ini", ".cfg")
_LARGEST_FILE = 200_000  # bytes; a larger one is data
_MOST_FOLDERS = 500
_HIDDEN = "\ue002"  # a character for private use, which makes a key another
# A value: a list in brackets, a list of dashes on the next lines, a string, or a bare word.
_VALUE = r"""\[[^\]]*\]|(?:[ \t]*(?:#.*)?\r?\n[ \t]*- [^\r\n]*)+|"[^"\n]*"|'[^'\n]*'|[\w.+-]+"""


@dataclass(frozen=True)
class InText:
    """A change to the whole text of one file."""

    path: str
    change: Callable[[str], str]

    def __call__(self, scenario: Scenario) -> Scenario:
        before = text_of(scenario, self.path)
        after = self.change(before)
        if after == before:
            return scenario
        return replace(scenario, edits={**scenario.edits, self.path: after})


def files_with_key(scenario: Scenario, key: str) -> list[str]:
    """Return the project's configuration files that have this key, the shallowest first."""
    found = []
    for _, (folder, folders, files) in zip(
        range(_MOST_FOLDERS), os.walk(scenario.root), strict=False
    ):
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and not Path(folder, name, "pyvenv.cfg").exists()
        )
        for name in sorted(name for name in files if name.lower().endswith(_SUFFIXES)):
            path = Path(folder, name)
            relative = path.relative_to(scenario.root).as_posix()
            try:
                if path.is_symlink() or path.stat().st_size > _LARGEST_FILE:
                    continue
                if _entry(key).search(text_of(scenario, relative)):
                    found.append(relative)
            except (OSError, UsageError):
                continue
    return sorted(found, key=lambda path: path.count("/"))


def one_by_one(
    scenario: Scenario, path: str, key: str, change: Callable[[str], str]
) -> list[InText]:
    """Return a change for each entry with this key, the last first.

    Two sections may have a key of one name, and only a run can tell which of them is at fault.
    """
    count = len(_key(key).findall(text_of(scenario, path)))
    return [InText(path, functools.partial(_only, key, index, change)) for index in range(count)][
        ::-1
    ]


def _only(key: str, index: int, change: Callable[[str], str], text: str) -> str:
    """Hide the other entries' keys while the change is made."""
    for number, found in reversed(list(enumerate(_key(key).finditer(text)))):
        if number != index:
            text = text[: found.end()] + _HIDDEN + text[found.end() :]
    return change(text).replace(_HIDDEN, "")


def rename_key(old: str, new: str) -> Callable[[str], str]:
    return lambda text: _key(old).sub(lambda found: renamed_key(found[0], old, new), text)


def respell(key: str, old: Any, new: Any) -> Callable[[str], str]:
    word = re.escape(old if isinstance(old, str) else json.dumps(old))
    value = re.compile(rf"""(?<![\w.])(["']?){word}\1(?![\w.])""", re.IGNORECASE)

    def spelled(found: re.Match[str]) -> str:
        if not isinstance(new, str):
            return json.dumps(new)
        quote = found[1] if isinstance(old, str) else '"'
        return quote + new + quote

    return lambda text: _entry(key).sub(lambda e: e["key"] + value.sub(spelled, e["value"]), text)


def drop_key(key: str) -> Callable[[str], str]:
    entry = f"(?:{_entry(key).pattern})"
    forms = (
        rf"{entry},\s*",  # before another entry in brackets
        rf",\s*{entry}",  # the last one there
        rf"(?m)^[ \t]*{entry}[ \t]*(?:#.*)?(?:\r?\n|\Z)",
        entry,
    )

    def drop(text: str) -> str:
        for form in forms:
            text = re.sub(form, "", text)
        return text

    return drop


def _key(name: str) -> re.Pattern[str]:
    return re.compile(rf"""(?<![\w-])(?:\w+__)?{re.escape(name)}(?:__\w+)?(?=["']?[ \t]*[:=])""")


def _entry(key: str) -> re.Pattern[str]:
    name = rf"""(?<![\w-])["']?(?:\w+__)?{re.escape(key)}(?:__\w+)?["']?"""
    return re.compile(rf"(?P<key>{name}[ \t]*[:=][ \t]*)(?P<value>{_VALUE})")
