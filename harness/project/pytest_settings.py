"""What a project's pytest configuration asks of the pytest that reads it."""

import configparser
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.version import Version

from harness.project.reading import lookup, read_toml, reading
from harness.project.sources import read_text

# The last pytest for Python 3.6. Asking for more would leave the oldest releases without one.
_HIGHEST_FLOOR = Version("7.0")
# The first pytest that has each of these, in a configuration or in a test.
_IN_SETTINGS = {
    "pythonpath": "7.0",
    "importlib": "6.0",
    "strict-config": "6.0",
    "strict-markers": "4.5",
}
_IN_TESTS = {"tmp_path": "3.9", "caplog": "3.3", "pytest.MonkeyPatch": "6.2"}

# In pytest's order of precedence, and with the first pytest that reads each.
_FILES = (
    ("pytest.toml", ("pytest",), "9"),
    (".pytest.toml", ("pytest",), "9"),
    ("pytest.ini", ("pytest",), "0"),
    (".pytest.ini", ("pytest",), "7.2"),
    ("pyproject.toml", ("tool", "pytest", "ini_options"), "6.0"),
    ("pyproject.toml", ("tool", "pytest"), "9"),
    ("tox.ini", ("pytest",), "0"),
    ("setup.cfg", ("tool:pytest",), "0"),
)


@dataclass(frozen=True)
class Configuration:
    settings: dict[str, Any]
    readable_from: Version

    def words(self, name: str) -> list[str]:
        """Return a setting that is a list in TOML, and words apart in an ini file."""
        value = self.settings.get(name) or []
        return value.split() if isinstance(value, str) else list(map(str, value))

    @property
    def arguments(self) -> list[str]:
        """The same settings for the command line, if the oldest pytest could not read the file."""
        if self.readable_from <= _HIGHEST_FLOOR:
            return []
        words = self.words("addopts")
        for name, value in self.settings.items():
            if name not in ("addopts", "minversion"):
                text = "\n".join(map(str, value)) if isinstance(value, list) else str(value)
                words += ["-o", f"{name}={text}"]
        return words

    @property
    def warnings_may_fail(self) -> bool:
        return any("error" in str(self.settings.get(key)) for key in ("filterwarnings", "addopts"))

    def pytest_requirement(self, tests: str) -> str:
        """Ask for the pytest of the release's day, unless that could not read this project."""
        floors = [
            min(self.readable_from, _HIGHEST_FLOOR),
            *(Version(v) for word, v in _IN_SETTINGS.items() if word in str(self.settings)),
            *(Version(v) for word, v in _IN_TESTS.items() if word in tests),
        ]
        if stated := re.match(r"\d+(\.\d+)?", str(self.settings.get("minversion", ""))):
            floors.append(min(Version(stated[0]), _HIGHEST_FLOOR))
        return f"pytest>={max(floors)}".removesuffix(">=0")


def read_configuration(root: Path, start: Path) -> Configuration:
    """Return the first one from the folder `start` up to `root`."""
    for folder in (f for f in (start, *start.parents) if f.is_relative_to(root)):
        for name, keys, version in _FILES:
            if (file := folder / name).is_file() and (table := lookup(_read(file), *keys)):
                return Configuration(dict(table), Version(version))
    return Configuration({}, Version("0"))


def _read(file: Path) -> dict[str, Any]:
    if file.suffix == ".toml":
        return read_toml(file)
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    with reading(file, "an ini file", configparser.Error):
        parser.read_string(read_text(file))
    return {name: dict(parser[name]) for name in parser.sections()}
