"""Which kind of dependency file a file is. Its content decides, since its name can be anything.

Each format's parser is imported only for a project that has such a file.
"""

import re
from importlib import import_module
from pathlib import Path
from typing import Any

from harness.errors import UsageError
from harness.project.pins.listing import Listing
from harness.project.reading import WRONG_SHAPE, decode, lookup, read_toml, reading

# No line of a requirements file looks like any of these.
_TOML_TABLE = re.compile(r"^\[\[?[\w.\"' -]+\]\]?\s*(#.*)?$", re.MULTILINE)
_YAML_KEY = re.compile(r"^(dependencies|package|packages):", re.MULTILINE)
_SETUP_CFG = re.compile(r"^\[options[].]", re.MULTILINE)
_CONDA_LIST = re.compile(r"conda create --name <env> --file|^@EXPLICIT", re.MULTILINE)
_TOML_NAMES = (".toml", "uv.lock", "poetry.lock", "pdm.lock", "pipfile")
# Each kind's reader, as module.function.
_READERS = {
    "environment": "live.read_live_environment",
    "header": "scripts.read_header",
    "setup.py": "scripts.read_setup_py",
    "setup.cfg": "scripts.read_setup_cfg",
    "requirements": "requirements.read_requirements",
    "pyproject": "pyproject.read_pyproject",
    "Pipfile": "pipenv.read_pipfile",
    "pixi.toml": "conda_locks.read_pixi_manifest",
    "environment.yml": "conda.read_environment",
    "conda list": "conda.read_export",
    "uv.lock": "locks.read_uv_lock",
    "poetry.lock": "locks.read_poetry_lock",
    "pdm.lock": "locks.read_pdm_lock",
    "pylock": "locks.read_pylock",
    "Pipfile.lock": "pipenv.read_pipfile_lock",
    "pixi.lock": "conda_locks.read_pixi_lock",
    "conda-lock": "conda_locks.read_conda_lock",
}


def identify(path: Path) -> tuple[str, Any]:
    """Return a file's kind, with the text or the document that had to be read to tell it."""
    name = path.name.lower()
    with reading(path, "a list of dependencies", *WRONG_SHAPE):
        if path.is_dir():
            return "environment", None
        if name.endswith(".py"):
            return "setup.py" if name == "setup.py" else "header", None
        if name.endswith(_TOML_NAMES):
            return _identify_toml(path)
        text = decode(path.read_bytes())
        if name.endswith(".cfg") or _SETUP_CFG.search(text):
            return "setup.cfg", text
        if _TOML_TABLE.search(text):
            return _identify_toml(path)
        if name.endswith("pipfile.lock") or text.lstrip().startswith("{"):
            return "Pipfile.lock", text
        if name.endswith((".yml", ".yaml", "pixi.lock")) or _YAML_KEY.search(text):
            return _identify_yaml(path, text)
        return ("conda list", text) if _CONDA_LIST.search(text) else ("requirements", None)


def read_listing(path: Path) -> Listing:
    """`path` is a dependency file, a script with its dependencies in it, or an environment."""
    kind, content = identify(path)
    module, _, function = _READERS[kind].partition(".")
    reader = getattr(import_module(f"{__package__}.{module}"), function)
    with reading(path, "a list of dependencies", *WRONG_SHAPE):
        listing: Listing = reader(path) if content is None else reader(path, content)
    listing.drop_build_labels()
    return listing


def _identify_toml(path: Path) -> tuple[str, Any]:
    document, name = read_toml(path), path.name.lower()
    if "lock-version" in document or name.startswith("pylock."):
        return "pylock", document
    if lookup(document, "metadata", "content-hash") or name.endswith("poetry.lock"):
        return "poetry.lock", document
    if lookup(document, "metadata", "lock_version") or name.endswith("pdm.lock"):
        return "pdm.lock", document
    if isinstance(document.get("package"), list) or name.endswith("uv.lock"):
        return "uv.lock", document
    if "packages" in document or name == "pipfile":
        return "Pipfile", document
    if document.keys() & {"dependencies", "pypi-dependencies"} or name.endswith("pixi.toml"):
        return "pixi.toml", document
    if name != "pyproject.toml" and not document.keys() & {"project", "tool", "dependency-groups"}:
        raise UsageError(
            f"{path} is no dependency file of a known kind. Export a requirements file."
        )
    return "pyproject", document


def _identify_yaml(path: Path, text: str) -> tuple[str, Any]:
    import yaml

    with reading(path, "YAML", yaml.YAMLError):
        document = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    if lookup(document, "environments"):
        return "pixi.lock", document
    if lookup(document, "package"):
        return "conda-lock", document
    return "environment.yml", document or {}
