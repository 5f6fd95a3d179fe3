"""From the paths that the user names to the scripts and notebooks to run."""

from collections.abc import Sequence
from pathlib import Path

from harness.errors import UsageError
from harness.project.needs.scan import scan_source
from harness.project.sources import read_source

SUFFIXES = (".py", ".ipynb")
TOOLING = ("setup.py", "conftest.py", "noxfile.py")


def find_scripts(paths: Sequence[Path]) -> list[Path]:
    """Return absolute paths in the order given, each once.

    A script that is a link keeps its own name.
    """
    scripts = []
    for path in paths:
        if path.is_dir():
            scripts += _scripts_in(path.resolve())
        elif not path.exists():
            raise UsageError(f"{path} does not exist. {_suggest(path)}")
        elif path.suffix.lower() not in SUFFIXES or not path.is_file():
            raise UsageError(f"{path} is not a script. Name a .py file, an .ipynb or a folder.")
        elif not read_source(path).cells:
            raise UsageError(f"{path} has no code cell, so there is nothing to run.")
        else:
            scripts.append(path.parent.resolve() / path.name)
    return list(dict.fromkeys(scripts))


def _scripts_in(folder: Path) -> list[Path]:
    candidates = [
        path
        for path in sorted(folder.glob("*"))
        if path.suffix.lower() in SUFFIXES
        and not path.name.startswith(("_", "."))
        and path.name not in TOOLING
        and path.is_file()
    ]
    sources = [source for source in map(read_source, candidates) if source.cells]
    imported = {
        module
        for source in sources
        for name in scan_source(source).imports
        if (module := name.lstrip(".").partition(".")[0] + ".py") != source.path.name
    }
    scripts = [source.path for source in sources if source.path.name not in imported]
    if not scripts:
        raise UsageError(f"{folder} holds no script or notebook to run. Name the files.")
    return scripts


def _suggest(path: Path) -> str:
    from difflib import get_close_matches

    names = [other.name for other in path.parent.glob("*") if other.suffix in SUFFIXES]
    close = get_close_matches(path.name, names, n=1)
    return f"Did you mean {path.with_name(close[0])}?" if close else "Check the path."
