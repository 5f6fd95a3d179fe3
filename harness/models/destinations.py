"""Where `--migrate` writes each model, and what it must not replace there."""

import os
from collections.abc import Sequence
from pathlib import Path

from harness.errors import UsageError
from harness.models.files import read_model_file
from harness.models.locating import Located
from harness.releases import Release


def destinations(
    files: Sequence[Located], named: Sequence[Path], out: Path, inputs: Sequence[Path]
) -> dict[Located, Path]:
    """One model goes to `out` itself. Those of a folder go to the same places below it."""
    sources = [Path(os.path.abspath(each.shown)) for each in files]
    folders = [path for path in map(Path, map(os.path.abspath, named)) if path.is_dir()]
    if len(files) == 1 and folders in ([], sources):
        found = {files[0]: out}
    elif out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file. For several models, give --migrate a folder.")
    else:
        top = os.path.commonpath([*folders, *(source.parent for source in sources)])
        found = {each: out / s.relative_to(top) for each, s in zip(files, sources, strict=True)}
    held = [each.folder.resolve() for each in files if each.folder]
    taken = {path.resolve() for path in inputs}
    for each, path in found.items():
        is_input = path.resolve() in taken or any(map(path.resolve().is_relative_to, held))
        if is_input or (path.exists() and any(is_same_file(path, other) for other in inputs)):
            raise UsageError(f"--migrate would overwrite {path}. Give the new one another name.")
        if each.folder is None and path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a file. Give --migrate the name of the file to write.")
    return found


def is_same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


def check_replaceable(located: Located, out: Path, target: Release) -> None:
    """Refuse to replace anything but a model of the target: it may be someone's only copy."""
    if located.folder:
        if out.exists() and not (out.is_dir() and not any(out.iterdir())):
            raise UsageError(
                f"{out} exists. Give the new MLflow folder another name, or remove it."
            )
        return
    if not out.exists() or not out.stat().st_size:
        return
    try:
        versions = read_model_file(out).facts.versions
    except UsageError:
        versions = set()
    if others := sorted(versions - {target.version}):
        what = f"a model that was saved with {others[0]}"
    elif not versions:
        what = f"not known to be a model of {target}"
    else:
        return
    raise UsageError(
        f"{out} is {what}, and --migrate would overwrite it. "
        "Give the new file another name, or remove that one."
    )
