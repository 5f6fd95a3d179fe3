"""Interpreters and packages, each installed once and shared by every environment that uses it.

The store is also the download cache. uv and rattler get throwaway caches, whose copies would
otherwise double the space on disk.
"""

import functools
import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from harness.cache import rename
from harness.environments import contents
from harness.environments.channel import read_channel
from harness.environments.launchers import keep_programs
from harness.environments.locks import shipped_locks
from harness.environments.plan import Package, Plan, Target
from harness.environments.platforms import host_is_ordinary, host_platform
from harness.environments.published import Published
from harness.environments.uv import NoSolutionError, Uv
from harness.environments.workspace import Workspace, remove
from harness.errors import UnavailableError, WorkError
from harness.releases.connection import Connection
from harness.releases.settings import redact

# Parts of an interpreter that no run needs. The headers stay, for building local projects.
_UNUSED = (
    "conda-meta",
    "lib/*.a",
    "lib/terminfo",
    "lib/python3*/config-*/*.a",
    "lib/python3*/ensurepip",
    "lib/python3*/idlelib",
    "Lib/ensurepip",
    "man",
    "share/doc",
    "share/info",
    "share/man",
    "share/terminfo",
)


def interpreter_entry(root: Path, target: Target) -> Path:
    has_openmp = target.platform.startswith("osx")  # see conda.py
    return root / "interpreters" / (f"{target.slug}-omp" if has_openmp else target.slug)


def package_entry(root: Path, package: Package, target: Target) -> Path:
    return root / "packages" / package.slug(target)


def plan_entries(root: Path, plan: Plan) -> list[Path]:
    packages = [package_entry(root, package, plan.target) for package in plan.packages]
    return [interpreter_entry(root, plan.target), *packages]


def interpreter_path(prefix: Path, target: Target) -> Path:
    return prefix / ("python.exe" if os.name == "nt" else f"bin/python{target.python}")


class PackageStore:
    def __init__(
        self,
        workspace: Workspace,
        uv: Uv,
        published: Published,
        connection: Connection,
        on_progress: Callable[[str], None],
    ) -> None:
        self._workspace = workspace
        self._uv = uv
        self._published = published
        self._connection = connection
        self._on_progress = on_progress
        if not host_is_ordinary():
            uv.python = lambda: self.interpreter(Target("3.12", host_platform()))

    def interpreter(self, target: Target) -> Path:
        entry = interpreter_entry(self._workspace.root, target)
        self._provide(entry, lambda draft: self._fetch_interpreter(target, draft, entry))
        return interpreter_path(entry, target)

    def package(self, package: Package, target: Target) -> None:
        entry = package_entry(self._workspace.root, package, target)
        self._provide(entry, lambda draft: self._fetch_package(package, target, draft))

    def _provide(self, entry: Path, fetch: Callable[[Path], None]) -> None:
        if contents.is_sealed(entry):
            return
        with self._workspace.lock(entry), self._workspace.draft() as folder:
            if not contents.is_sealed(entry):
                draft = folder / "entry"
                fetch(draft)
                contents.seal(draft, self._workspace.root / "pool")
                self._workspace.publish(draft, entry)

    def _fetch_interpreter(self, target: Target, draft: Path, entry: Path) -> None:
        self._on_progress(f"Fetching Python {target.python}")
        program = Path(__file__).with_name("conda.py")
        index = self._workspace.scratch / "repodata"  # fetched once for all the Pythons
        arguments = (target.python, target.platform, draft, entry, draft.parent, index)
        channel = read_channel(self._connection)
        variables = os.environ | channel.connection.variables(draft.with_name("certificates.pem"))
        variables["HARNESS_CONDA_CHANNEL"] = channel.address
        variables["HARNESS_CONDA_INSECURE"] = "" if channel.verifies else "1"
        done = self._workspace.run([sys.executable, "-P", program, *arguments], variables)
        cause = redact(" ".join(done.stderr.split()), channel.address)
        if done.returncode and cause.startswith("SolverError"):
            raise UnavailableError(f"conda-forge has no {target} for this machine: {cause[:600]}")
        if done.returncode:
            raise WorkError(
                f"Could not fetch Python {target.python} from conda-forge: {cause[:600]}. "
                "Check the network and conda's settings, or set HARNESS_CONDA_CHANNEL to a mirror."
            )
        for pattern in _UNUSED:
            for path in list(draft.glob(pattern)):
                remove(path)
        if target.platform != host_platform():
            try:
                self._workspace.run([interpreter_path(draft, target), "-V"], os.environ)
            except OSError:
                raise UnavailableError(
                    "This release has no wheel for Apple Silicon, so it needs Rosetta. "
                    "Install it with `softwareupdate --install-rosetta`."
                ) from None

    def _pure_twin(self, package: Package, target: Target) -> Path | None:
        """The same pure-Python package as installed for another Python, which needs no index."""
        own = package_entry(self._workspace.root, package, target)
        for entry in own.parent.glob(f"{own.name.removesuffix(target.slug)}3.*"):
            if _is_pure(entry) and contents.is_intact(entry, thorough=True):
                return entry
        return None

    def _fetch_package(self, package: Package, target: Target, draft: Path) -> None:
        if twin := self._pure_twin(package, target):
            shutil.copytree(
                twin, draft, ignore=shutil.ignore_patterns("__pycache__", contents.MANIFEST)
            )
            return
        self._on_progress(f"Fetching {package.name} {package.version}")
        hashes = [] if package.file else shipped_locks().hashes(package, target)
        listing, prefix = draft.with_name("requirements.txt"), draft.with_name("data")
        line = " ".join([package.requirement, *(f"--hash=sha256:{value}" for value in hashes)])
        listing.write_text(line, encoding="utf-8")
        install = functools.partial(
            self._uv.run,
            f"install {package.name} {package.version}",
            *("pip", "install", "--requirements", listing, "--no-deps", "--prefix", prefix),
            *self._uv.options_for(target),
            *("--link-mode", "hardlink", *(["--require-hashes"] if hashes else [])),
            cache=draft.with_name("uv"),
            # One version of a known hash is the same file on whichever index has it.
            variables={"UV_INDEX_STRATEGY": "unsafe-first-match"} if hashes else None,
        )
        is_built = False
        try:
            try:
                install("--no-build", local=False)
            except NoSolutionError as error:
                is_built = bool(error.wheelless) and self._published.is_pure(package.name)
                install(*([] if is_built else ["--no-build"]), local=True)
        except NoSolutionError as error:
            if hashes and re.search("no version of|not found in", str(error)):
                raise WorkError(
                    f"The package index lacks {package}, which was published for {target}. "
                    "Check the index settings of pip or uv, or have it added to the mirror."
                ) from None
            raise UnavailableError(f"{package} has no wheel for {target}: {error}") from None
        _arrange(prefix, draft, package)
        if is_built and not _is_pure(draft):
            raise UnavailableError(
                f"{package} has no wheel, and has compiled parts. "
                f"Build it for {target}, and give the wheel to --with."
            )


def _arrange(prefix: Path, entry: Path, package: Package) -> None:
    """Sort what was installed under `prefix` into site-packages, scripts and data."""
    site = next(prefix.glob("**/site-packages/*.dist-info")).parent
    entry.mkdir()
    rename(site, entry / "site-packages")
    if package.is_linked:
        keep_programs(prefix / ("Scripts" if os.name == "nt" else "bin"), entry)
        (prefix / ".lock").unlink(missing_ok=True)
        rename(prefix, entry / "data")


def _is_pure(entry: Path) -> bool:
    files = entry.glob("site-packages/*.dist-info/WHEEL")
    return any(b"py3-none-any" in file.read_bytes() for file in files)
