"""The options in uv's and pip's own files, found where those tools look."""

import configparser
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import platformdirs

from harness.errors import UsageError


def is_on(value: str) -> bool:
    return configparser.RawConfigParser.BOOLEAN_STATES.get(value.lower(), False)


def uv_options() -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for folder, table in _uv_tables():
        for name, value in _anchored(table | table.get("pip", {}), folder).items():
            if isinstance(value, list):
                merged.setdefault(name, []).extend(value)
            else:
                merged.setdefault(name, value)
    return merged


def _uv_tables() -> Iterator[tuple[Path, dict[str, Any]]]:
    """The project's settings, then the user's, then the system's, each with its folder."""
    env = os.environ
    if chosen := env.get("UV_CONFIG_FILE"):
        yield Path(chosen).parent, _toml(Path(chosen))
        return
    if is_on(env.get("UV_NO_CONFIG", "")):
        return
    for folder in (Path.cwd(), *Path.cwd().parents):
        table = _toml(folder / "uv.toml")
        if table := table or _toml(folder / "pyproject.toml").get("tool", {}).get("uv"):
            yield folder, table
            break
    if sys.platform == "win32":
        folders = [env.get("APPDATA", ""), env.get("PROGRAMDATA", "")]
    else:
        system = (env.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")
        folders = [env.get("XDG_CONFIG_HOME") or "~/.config", *system, "/etc"]
    for folder in (Path(name, "uv").expanduser() for name in folders):
        yield folder, _toml(folder / "uv.toml")


def _anchored(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """To uv, a relative path starts at the file that gives it."""

    def anchored(place: str) -> str:
        is_address = "://" in place or place.startswith("file:")
        return place if is_address else str(folder / Path(place).expanduser())

    indexes = [index | {"url": anchored(str(index.get("url")))} for index in table.get("index", [])]
    links = [anchored(place) for place in table.get("find-links", [])]
    return table | {"index": indexes, "find-links": links}


def _toml(path: Path) -> dict[str, Any]:
    # Unlike tomllib, it reads TOML 1.1, as uv does. The noxfile loads this module without it.
    import tomli

    try:
        return tomli.loads(path.read_text(encoding="utf-8-sig"))
    except OSError:
        return {}
    except ValueError as error:
        raise UsageError(f"Cannot read index settings from {path}: {error}. Correct it.") from None


def pip_options() -> dict[str, str]:
    parser = configparser.RawConfigParser()
    for path in _pip_files():
        try:
            parser.read(path, encoding="utf-8-sig")
        except (configparser.Error, UnicodeError):
            # The parser's own message quotes the line, which may hold a password.
            raise UsageError(f"{path} is not a valid pip configuration. Correct it.") from None
    sections = [section for section in ("global", "install") if parser.has_section(section)]
    options = [option for section in sections for option in parser.items(section)]
    options += [(name[4:], value) for name, value in os.environ.items() if name[:4] == "PIP_"]
    return {name.lower().replace("_", "-"): value for name, value in options if value}


def _pip_files() -> list[Path]:
    """In pip's order, where a later file overrides an earlier one."""
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    name, legacy = ("pip.ini", "pip") if sys.platform == "win32" else ("pip.conf", ".pip")
    system = platformdirs.site_config_dir("pip", appauthor=False, multipath=True)
    folders = [*map(Path, system.split(os.pathsep)), Path("/etc")]
    if not (chosen and Path(chosen).exists()):
        folders += [Path.home() / legacy, Path.home() / ".config" / "pip"]
        folders.append(platformdirs.user_config_path("pip", appauthor=False, roaming=True))
    files = [folder / name for folder in (*folders, Path(sys.prefix))]
    return [*files, Path(chosen)] if chosen else files
