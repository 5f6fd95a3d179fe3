"""Packages that do not come from the configured index: local wheels, projects, other indexes.

Each becomes a wheel in the cache that is known by its content, since its version proves nothing.
"""

import functools
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from harness.cache import digest, rename, sha256
from harness.environments.plan import Package, Target
from harness.environments.resolver import by_preference
from harness.environments.store import PackageStore
from harness.environments.uv import NoSolutionError, Uv
from harness.environments.workspace import Workspace
from harness.errors import UnavailableError, UsageError, WorkError
from harness.releases import Release
from harness.releases.release import PROJECT, Wheel
from harness.releases.settings import IndexSettings

MAX_FILES = 100_000
MAX_BYTES = 5 * 2**30

_NEVER_SOURCE = {".git", ".hg", ".nox", ".tox", ".hypothesis", "__pycache__", "node_modules"}
_OUTPUT = {"build", "dist", "results"}  # at the top only: a subpackage may have such a name
# Files that mark a venv, a conda environment and a tool's cache.
_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


class Wheels:
    def __init__(
        self,
        workspace: Workspace,
        uv: Uv,
        store: PackageStore,
        settings: IndexSettings,
        on_progress: Callable[[str], None],
    ) -> None:
        self._workspace = workspace
        self._uv = uv
        self._store = store
        self._settings = settings
        self._on_progress = on_progress

    def narrow(self, release: Release, allowed: list[Target]) -> list[Target]:
        """The targets that one wheel of the release serves, so that one download is enough."""
        if release.file:
            return allowed
        native = [target for target in allowed if target.platform == allowed[0].platform]
        wheel = _pick(release, by_preference(native)[0])
        return [target for target in allowed if _pick(release, target) == wheel]

    def of_release(self, release: Release, target: Target) -> Package:
        if release.published:
            return Package(PROJECT, release.version)
        if release.file:
            return self._of_file(release.file)
        wheel = _pick(release, target)
        # A nightly wheel keeps its name from night to night, so without a hash it is fetched anew.
        name = digest(wheel.sha256 or (wheel.url, self._workspace.scratch))
        return self._provide(name, lambda folder: self._download(wheel, folder))

    def of_project(self, path: Path, target: Target) -> Package:
        path = path.expanduser().resolve()
        if path.suffix == ".whl":
            package = self._of_file(path)
        else:
            content = digest(sha256(path)) if path.is_file() else project_digest(path)
            package = self._provide(content, lambda to: self._build(path, self._uv.python(), to))
            if not package.fits(target):  # it has compiled parts
                python = self._store.interpreter(target)
                name = digest(content, target)
                package = self._provide(name, lambda to: self._build(path, python, to))
        if package.name == PROJECT:
            raise UsageError(f"{path} is scikit-learn itself. Give its wheel as a release.")
        if not package.fits(target):
            raise UnavailableError(f"{path.name} is not built for {target}.")
        return package

    def _of_file(self, file: Path) -> Package:
        name = digest(file.name, _describe(file).content)
        return self._provide(name, lambda folder: shutil.copyfile(file, folder / file.name))

    def _provide(self, name: str, make: Callable[[Path], object]) -> Package:
        """The cache's wheel of this name. It lies in a folder named after its hash."""
        entry = self._workspace.root / "wheels" / name
        with self._workspace.lock(entry):
            for file in entry.glob("*/*.whl"):
                if sha256(file).startswith(file.parent.name):
                    return _describe(file)
            with self._workspace.draft() as folder:
                (made := folder / "entry" / "new").mkdir(parents=True)
                make(made)
                file = next(made.glob("*.whl"))
                _describe(file)
                rename(made, made.with_name(sha256(file)[:16]))
                self._workspace.publish(made.parent, entry)
            return _describe(next(entry.glob("*/*.whl")))

    def _download(self, wheel: Wheel, folder: Path) -> None:
        from harness.releases.index import download

        self._on_progress(f"Fetching {wheel.filename}")
        download(wheel, folder / wheel.filename, self._settings)
        if wheel.sha256 and sha256(folder / wheel.filename) != wheel.sha256.lower():
            raise WorkError(
                f"{wheel.filename} does not have the hash that its index gives. "
                "Try again, and if it persists, do not trust that index."
            )

    def _build(self, project: Path, python: str | Path, folder: Path) -> None:
        self._on_progress(f"Building {project.name}")
        with self._workspace.draft() as scratch:
            copy = shutil.copyfile if project.is_file() else copy_project  # a source archive
            copy(project, scratch / project.name)
            try:
                self._uv.run(
                    f"build {project}",
                    *("build", "--wheel", scratch / project.name, "--python", python),
                    *("--out-dir", folder, "--no-sources"),
                    # Tools that read a version from git must not refresh the user's git index.
                    variables={"GIT_OPTIONAL_LOCKS": "0"},
                )
            except NoSolutionError as error:
                raise UnavailableError(f"{project.name} cannot be built: {error}") from None


def _pick(release: Release, target: Target) -> Wheel:
    """Indexes list the latest upload last."""
    return [wheel for wheel in release.wheels if target.accepts(wheel.filename)][-1]


def _describe(file: Path) -> Package:
    """The content leaves out the archive's times, so that an identical rebuild is the same."""
    import zipfile

    from packaging.utils import InvalidWheelFilename, parse_wheel_filename

    try:
        name, version, _, _ = parse_wheel_filename(file.name)
        with zipfile.ZipFile(file) as archive:
            members = sorted((m.filename, m.file_size, m.CRC) for m in archive.infolist())
    except (InvalidWheelFilename, zipfile.BadZipFile, FileNotFoundError) as error:
        raise UsageError(
            f"{file.name} is not a usable wheel ({error}). Build or fetch it again."
        ) from None
    return Package(name, str(version), digest(members), file)


def project_digest(project: Path) -> str:
    if not any((project / name).is_file() for name in ("pyproject.toml", "setup.py")):
        raise UsageError(
            f"{project} has no pyproject.toml or setup.py. Give a project's folder or its wheel."
        )
    files = _sources(project).items()
    return digest([(name, _hash(project / name, *state)) for name, state in files])


def copy_project(project: Path, copy: Path) -> None:
    for name in _sources(project):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(project / name, copy / name)
    # Build tools may take the version from git's tags.
    if (git := project / ".git").is_dir():
        (copy / ".git").write_text(f"gitdir: {git}\n", encoding="utf-8")
    elif git.is_file():
        pointer = git.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        (copy / ".git").write_text(f"gitdir: {project / pointer}\n", encoding="utf-8")


@functools.lru_cache(maxsize=MAX_FILES)
def _hash(path: Path, *_state: int) -> str:
    return sha256(path)


def _sources(project: Path) -> dict[str, tuple[int, int, int]]:
    """Each source file, with its size and times of change."""
    files, size, seen = {}, 0, set()
    for folder, folders, names in os.walk(project, followlinks=True):
        here = Path(folder)
        seen.add(here.resolve())
        folders[:] = sorted(
            name
            for name in folders
            if _holds_sources(here / name, top=here == project)
            and not ((here / name).is_symlink() and (here / name).resolve() in seen)
        )
        for path in (here / name for name in sorted(names) if name != ".git"):
            if path.is_file():
                status = path.stat()
                size += status.st_size
                state = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                files[path.relative_to(project).as_posix()] = state
        if len(files) > MAX_FILES or size > MAX_BYTES:
            raise UsageError(
                f"{project} holds over {MAX_FILES} files or {MAX_BYTES >> 30} GiB, which is too "
                "much to copy for a build. Build its wheel and give that instead."
            )
    return files


def _holds_sources(folder: Path, top: bool) -> bool:
    if folder.name in _NEVER_SOURCE or folder.suffix == ".egg-info":
        return False
    if top and folder.name in _OUTPUT and not (folder / "__init__.py").exists():
        return False
    return not any((folder / marker).exists() for marker in _MARKERS)
