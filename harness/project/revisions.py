"""A project's code and pins at a git revision. Nothing here writes to the repository."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from harness.errors import UsageError, WorkError
from harness.project.sources import read_text

_PROGRAMS = (".py", ".ipynb")
_PINS = (".txt", ".in", ".toml", ".lock", ".yml", ".yaml", ".cfg")
_PROSE = (".md", ".rst", ".html")
_DATA = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".arff", ".data", ".dat", ".svmlight", ".svg")
_DATA_FOLDERS = ("data", "dataset", "datasets")
_LARGEST_SETTINGS = 1 << 20  # bytes; any other text that is longer is taken for data
_LARGEST_FILE = 1 << 28
_REGULAR = ("100644", "100755")


@dataclass
class Revision:
    """Paths are relative to the project."""

    name: str
    commit: str
    root: Path  # a copy of the project's code and pins as they were
    texts: dict[str, str] = field(default_factory=dict)  # of the code that differs today
    added: list[str] = field(default_factory=list)  # code that came later
    earlier_paths: dict[str, str] = field(default_factory=dict)  # of the files that were renamed
    other_files: list[str] = field(default_factory=list)  # those that differ today, and are no code
    added_data: list[str] = field(default_factory=list)  # what came later, and is no code


def read_revision(root: Path, name: str, scratch: Path) -> Revision:
    """Copy what the project in `root` was at the revision `name` into the folder `scratch`."""
    top, commit = _resolve(root, name)
    inside = root.relative_to(top)
    revision = Revision(name, commit, scratch / inside)
    copied = _copy(top, commit, inside, scratch)
    if not revision.root.is_dir():
        raise UsageError(f"{name} has no code in {inside}, so there is nothing to compare with.")
    for status, old, new in _differences(top, commit):
        if not (old.is_relative_to(inside) and new.is_relative_to(inside)):
            if new.suffix == ".py":
                revision.other_files.append(new.as_posix())
            continue
        before, after = (path.relative_to(inside).as_posix() for path in (old, new))
        if status in ("A", "R") and _is_code(new, 0):
            revision.added.append(after)
        elif status in ("A", "R") and new.suffix.lower() not in _PROSE:
            revision.added_data.append(after)
        if status == "R":
            revision.earlier_paths[after] = before
        if status == "A" or old.suffix.lower() in _PROSE:
            continue
        text = _text(scratch / old) if old in copied else None
        if text is None:
            revision.other_files.append(before)
        elif (today := _text(top / old)) is None or today.splitlines() != text.splitlines():
            revision.texts[before] = text
    revision.added += _hiding_packages(root, revision.texts)
    return revision


def files_at(root: Path, revision: Revision) -> dict[str, None]:
    """Return the paths of all the project's plain files at the revision, in order."""
    lines = os.fsdecode(_output(root, "ls-tree", "-r", "-z", revision.commit)).split("\0")
    names = (line.partition("\t")[2] for line in lines if line.startswith(_REGULAR))
    return dict.fromkeys(name for name in names if ".." not in PurePosixPath(name).parts)


def restore(root: Path, revision: Revision, name: str) -> Path:
    """Add one of those to the revision's copy, which starts with code alone, and return it."""
    path = revision.root / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_output(root, "cat-file", "blob", f"{revision.commit}:./{name}"))
    return path


def is_committed(root: Path, name: str) -> bool:
    """Say whether the last commit holds the file's very bytes, so that they cannot be lost."""
    try:
        held = git(root, "rev-parse", "--verify", "--quiet", f"HEAD:./{name}")
        own = git(root, "hash-object", "--no-filters", "--", name)
    except UsageError:
        return False
    return not held.returncode and held.stdout == own.stdout


def git(folder: Path, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
    variables = os.environ | {"GIT_OPTIONAL_LOCKS": "0"}
    try:
        return subprocess.run(command, input=given, capture_output=True, env=variables, check=False)
    except FileNotFoundError:
        raise UsageError("--base needs git. Install it, and put it on the PATH.") from None


def _output(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    done = git(folder, *arguments, given=given)
    if done.returncode:
        raise WorkError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def _resolve(root: Path, name: str) -> tuple[Path, str]:
    """Return the top folder of the repository, and the commit."""
    found = git(root, "rev-parse", "--is-shallow-repository", "--show-toplevel")
    if found.returncode:
        raise UsageError(
            f"--base needs a git repository: {os.fsdecode(found.stderr).strip()} "
            "Without one, give the baseline's pins to --from, and the target's to --to."
        )
    is_shallow, top = os.fsdecode(found.stdout).splitlines()
    commit = git(root, "rev-parse", "--verify", "-q", "--end-of-options", name + "^{commit}")
    if not commit.returncode:
        return Path(top).resolve(), commit.stdout.decode().strip()
    if is_shallow != "true":
        raise UsageError(f"This repository has no revision {name}. Check the name, or fetch it.")
    branch = name.removeprefix("origin/")
    if "~" in name or "^" in name:
        remedy = "`git fetch --unshallow`"
    elif branch != name:
        remedy = f"`git fetch --depth=1 origin {branch}:refs/remotes/{name}`"
    else:
        remedy = f"`git fetch --depth=1 origin {name}` and then --base FETCH_HEAD"
    raise UsageError(
        f"This is a shallow clone, and it lacks {name}. Get it with {remedy}, or set "
        "`fetch-depth: 0` in the workflow's checkout step."
    )


def _is_code(path: Path, size: int) -> bool:
    suffix = path.suffix.lower()
    if suffix in (*_PROGRAMS, ".lock", ".toml"):
        return size <= _LARGEST_FILE
    is_among_data = any(part.lower() in _DATA_FOLDERS for part in path.parent.parts)
    if suffix in _DATA + _PROSE or (is_among_data and suffix not in (".yml", ".yaml", ".sql")):
        return False
    return size <= _LARGEST_SETTINGS or "lock" in path.name


def _copy(top: Path, commit: str, inside: Path, scratch: Path) -> set[Path]:
    """Outside the project, only what its pins may refer to is needed."""
    wanted = {}
    for line in _output(top, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
        details, _, name = os.fsdecode(line).partition("\t")
        mode, _, blob, size = details.split()
        path = Path(name)
        is_needed = path.is_relative_to(inside) or path.suffix in _PINS
        is_plain = mode in _REGULAR and ".." not in PurePosixPath(name).parts
        if is_plain and is_needed and _is_code(path, int(size)):
            wanted[path] = blob, int(size)
    asked = "".join(f"{blob}\n" for blob, _ in wanted.values()).encode()
    batch, end = _output(top, "cat-file", "--batch", given=asked), 0
    for path, (_, length) in wanted.items():
        start = batch.index(b"\n", end) + 1  # each comes after a line of details
        end = start + length + 1
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        (scratch / path).write_bytes(batch[start : end - 1])
    return set(wanted)


def _differences(top: Path, commit: str) -> Iterator[tuple[str, Path, Path]]:
    """Yield git's letter for each file that may differ from the working tree's, and its paths."""
    listed = _output(top, "diff-index", "-M", "--name-status", "-z", commit, "--")
    fields = iter(os.fsdecode(listed).split("\0")[:-1])
    for status in fields:
        old = Path(next(fields))
        yield status[0], old, Path(next(fields)) if status[0] == "R" else old


def _text(path: Path) -> str | None:
    """Return None for a file that is missing or is no text."""
    try:
        text = read_text(path)
    except UsageError:
        return None
    return None if "\0" in text else text


def _hiding_packages(root: Path, texts: dict[str, str]) -> list[str]:
    """A package that git does not know yet would win over the module that it replaces."""
    modules = (name for name in texts if name.endswith(".py") and not (root / name).exists())
    packages = (f"{name.removesuffix('.py')}/__init__.py" for name in modules)
    return [name for name in packages if (root / name).is_file()]
