"""The package indexes that the user has configured, for uv or for pip.

uv ignores pip's settings, and its own files may hold options, such as a project's constraints,
that must not reach a release-day environment. So both are read here, for the indexes alone.
"""

import configparser
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import platformdirs

from harness.errors import UsageError


@dataclass(frozen=True, repr=False)  # the addresses may hold credentials
class IndexSettings:
    default: str | None = None  # None: the clients' own default
    extra: tuple[str, ...] = ()
    # These two have no upload times, and would hide the same version on an index that has. So
    # they only supply what the indexes lack.
    folders: tuple[str, ...] = ()  # pip's extra indexes on disk
    find_links: tuple[str, ...] = ()
    no_index: bool = False
    certificate: str | None = None
    insecure_hosts: tuple[str, ...] = ()
    uv_variables: dict[str, str] = field(default_factory=dict)  # other ways of reaching an index

    def redact(self, text: str) -> str:
        for url in (self.default or "", *self.extra, *self.find_links):
            text = redact(text, url)
        return text


def redact(text: str, url: str = "") -> str:
    """Remove the credentials of every address in `text`, and those of `url` wherever they are."""
    text = re.sub(r"(?<=://)[^\s/]*@", "", text)
    text = re.sub(r"(?<=\S)\?[^\s`'\")]*=[^\s`'\")]*", "", text)
    if credentials := re.match(r"\w+://(?:[^:@/]*:)?(.+)@", url):
        for secret in (credentials[1], unquote(credentials[1])):
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "****", text)
    return text


def local_path(location: str) -> Path | None:
    if location.startswith("file:"):
        from urllib.request import url2pathname

        return Path(url2pathname(urlsplit(location).path))
    return None if "://" in location else Path(location).expanduser()


def index_settings() -> IndexSettings:
    """Variables come before files, and uv's settings before pip's."""
    env = os.environ
    uv, pip = _uv_options(), _pip_options()
    listed = [index for index in uv.get("index", []) if not index.get("explicit")]
    chosen = [
        env.get("UV_DEFAULT_INDEX"),
        env.get("UV_INDEX_URL"),
        env.get("PIP_INDEX_URL"),
        *(_named(index) for index in listed if index.get("default")),
        uv.get("index-url"),
        pip.get("index-url"),
    ]
    uv_extra = [
        *env.get("UV_INDEX", "").split(),
        *env.get("UV_EXTRA_INDEX_URL", "").split(),
        *(_named(index) for index in listed if not index.get("default")),
        *uv.get("extra-index-url", []),
    ]
    pip_extra = _present(pip.get("extra-index-url", "").split())
    links = [*env.get("UV_FIND_LINKS", "").split(","), *uv.get("find-links", [])]
    variables = {
        "UV_" + name.upper().replace("-", "_"): str(uv[name]).lower()
        for name in ("index-strategy", "keyring-provider", "native-tls", "system-certs", "offline")
        if name in uv
    }
    if pip_extra and not uv_extra:
        # pip looks in all of its indexes, where uv would stop at the first that has the name.
        variables.setdefault("UV_INDEX_STRATEGY", "unsafe-best-match")
    return IndexSettings(
        default=next((_address(url) for url in chosen if url), None),
        extra=(*_present(uv_extra), *(url for url in pip_extra if not local_path(url))),
        folders=tuple(url for url in pip_extra if local_path(url)),
        find_links=_present([*links, *pip.get("find-links", "").split()]),
        no_index=bool(uv.get("no-index")) or _is_on(pip.get("no-index", "")),
        certificate=env.get("SSL_CERT_FILE") or pip.get("cert"),
        insecure_hosts=(
            *env.get("UV_INSECURE_HOST", "").split(),
            *uv.get("allow-insecure-host", []),
            *pip.get("trusted-host", "").split(),
        ),
        uv_variables=variables,
    )


def _is_on(value: str) -> bool:
    return configparser.RawConfigParser.BOOLEAN_STATES.get(value.lower(), False)


def _named(index: dict[str, Any]) -> str:
    return f"{index['name']}={index.get('url')}" if "name" in index else str(index.get("url"))


def _address(entry: str) -> str:
    """The URL of a path, or of uv's `name=url` with the credentials set for that name."""
    if named := re.fullmatch(r"([\w.-]+)=(.+)", entry):
        prefix = "UV_INDEX_" + re.sub(r"\W", "_", named[1]).upper()
        login = [os.environ.get(f"{prefix}_{part}", "") for part in ("USERNAME", "PASSWORD")]
        entry = named[2]
        if any(login) and "@" not in entry:
            joined = ":".join(quote(part, safe="") for part in login)
            entry = entry.replace("://", f"://{joined}@", 1)
    path = local_path(entry)
    return path.resolve().as_uri() if path else entry


def _present(entries: list[str]) -> tuple[str, ...]:
    """pip passes over a folder that does not exist, where uv would stop."""
    urls = dict.fromkeys(_address(entry) for entry in entries if entry)
    return tuple(url for url in urls if (path := local_path(url)) is None or path.exists())


def _uv_options() -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for table in _uv_tables():
        for name, value in (table | table.get("pip", {})).items():
            if isinstance(value, list):
                merged.setdefault(name, []).extend(value)
            else:
                merged.setdefault(name, value)
    return merged


def _uv_tables() -> Iterator[dict[str, Any]]:
    """The project's settings, then the user's, then the system's."""
    env = os.environ
    if chosen := env.get("UV_CONFIG_FILE"):
        yield _toml(Path(chosen))
        return
    if _is_on(env.get("UV_NO_CONFIG", "")):
        return
    for folder in (Path.cwd(), *Path.cwd().parents):
        table = _toml(folder / "uv.toml")
        if table := table or _toml(folder / "pyproject.toml").get("tool", {}).get("uv"):
            yield table
            break
    if sys.platform == "win32":
        folders = [env.get("APPDATA", ""), env.get("PROGRAMDATA", "")]
    else:
        system = (env.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")
        folders = [env.get("XDG_CONFIG_HOME") or "~/.config", *system, "/etc"]
    for name in folders:
        yield _toml(Path(name, "uv", "uv.toml").expanduser())


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError:
        return {}
    except ValueError as error:
        raise UsageError(f"Cannot read index settings from {path}: {error}. Correct it.") from None


def _pip_options() -> dict[str, str]:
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
