"""Thin venvs: each lists or links the store's packages, and holds a receipt once verified."""

import contextlib
import filecmp
import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from harness.cache import digest
from harness.environments import contents
from harness.environments.environment import Environment
from harness.environments.imports import BrokenStackError, ImportFailure, main_modules, read_failure
from harness.environments.launchers import install_launchers
from harness.environments.locks import shipped_locks
from harness.environments.plan import Plan
from harness.environments.store import interpreter_path, plan_entries
from harness.environments.uv import Uv
from harness.environments.workspace import Workspace
from harness.errors import WorkError

FORMAT = 1
RECEIPT = "receipt.json"
CHECKS = Path(__file__).parent / "inside" / "selfcheck.py"
_PACKAGE_LIST = "packages.pth"
_IMPORTED = "imported"
_INTERRUPTIONS = (2, 9, 15)  # signals that come from outside: SIGINT, SIGKILL, SIGTERM


class Venv:
    def __init__(self, root: Path, plan: Plan) -> None:
        self._root = root
        self.plan = plan
        self.entries = plan_entries(root, plan)
        self.folder = root / "environments" / f"{plan.release or 'none'}-{plan.key}"
        self._folders = {
            package.name: entry / "site-packages"
            for package, entry in zip(plan.packages, self.entries[1:], strict=True)
        }
        self._linked = [self._folders[p.name].parent for p in plan.packages if p.is_linked]
        if os.name == "nt":
            self._executable = self.folder / "Scripts" / "python.exe"
            self._site = self.folder / "Lib" / "site-packages"
        else:
            self._executable = self.folder / "bin" / "python"
            self._site = self.folder / "lib" / f"python{plan.target.python}" / "site-packages"

    def load(self) -> Environment | None:
        """The environment, if it was verified and a glance shows all of its parts in place."""
        try:
            receipt = json.loads((self.folder / RECEIPT).read_bytes())
            if (
                receipt == self._receipt(receipt["python"])
                and os.access(self._executable, os.X_OK)
                and all(map(contents.is_sealed, self.entries))
            ):
                os.utime(self.folder)  # the time of last use, for pruning
                return self._environment(receipt["python"])
        except (OSError, ValueError, LookupError, TypeError):
            pass
        return None

    def create(self, workspace: Workspace, uv: Uv) -> Environment:
        """Build from the store's entries. The receipt comes last, so no half is ever loaded."""
        workspace.discard(self.folder)
        interpreter = interpreter_path(self.entries[0], self.plan.target)
        with workspace.draft() as draft:
            uv.run("create a venv", "venv", draft / "venv", "--python", interpreter, "--no-project")
            workspace.publish(draft / "venv", self.folder)
        # uv's own hook there only serves installers, and slows every start.
        for hook in self._site.glob("_virtualenv.*"):
            hook.unlink()
        if self._linked:
            install_launchers(self.entries[1:], self._executable, self._site, workspace, uv)
            make_links(self._links())
        self._list_packages()
        # A lock's wheels are known to import together, so what is left to try is this machine.
        python = self._check(workspace, "native" if shipped_locks().covers(self.plan) else "stack")
        (self.folder / RECEIPT).write_text(json.dumps(self._receipt(python)), encoding="utf-8")
        return self._environment(python)

    def has_its_links(self) -> bool:
        """Whether the files that were linked from the store's entries are still theirs."""
        try:
            return are_intact(self._links())
        except (OSError, ValueError, LookupError):
            return False

    def _links(self) -> dict[str, str]:
        return planned_links(self._linked, self.folder, self._site)

    def _list_packages(self) -> None:
        """Relative paths keep the list ASCII, which old Pythons need wherever the cache lies."""
        listed = [
            entry / "site-packages" for entry in self.entries[1:] if entry not in self._linked
        ]
        lines = [f"{os.path.relpath(folder, self._site)}\n" for folder in listed]
        (self._site / _PACKAGE_LIST).write_text("".join(lines), encoding="ascii")
        # Python reads start-up files, such as setuptools', only here, and in order of name.
        for file in (file for folder in listed for file in folder.iterdir()):
            if file.suffix in (".pth", ".start"):
                (self._site / f"packages_{file.name}").write_bytes(file.read_bytes())

    def prove_import(self, workspace: Workspace) -> None:
        """Make the whole import that building spares a locked environment, once."""
        if not (self.folder / _IMPORTED).exists():
            self._check(workspace, "stack")

    def note_import(self) -> None:
        (self.folder / _IMPORTED).touch()

    def try_imports(self, workspace: Workspace, names: Iterable[str]) -> ImportFailure | None:
        """Import those of these packages that are installed, and tell the first failure."""
        folders = self._folders
        modules = [
            m for name in names if name in folders for m in main_modules(name, folders[name])
        ]
        if not modules:
            return None
        with workspace.draft() as home:  # some packages write their settings when first imported
            variables = self._environment("").variables()
            variables |= dict.fromkeys(("HOME", "USERPROFILE"), str(home))
            done = workspace.run([self._executable, CHECKS, "modules", *modules], variables)
        if -done.returncode in _INTERRUPTIONS:
            raise WorkError(f"The import of {', '.join(modules)} was killed. Try again.")
        return read_failure(done.stdout, folders)

    def _check(self, workspace: Workspace, check: str) -> str:
        """Import the stack, compare its versions and try its BLAS. Returns Python's version."""
        versions = self.plan.versions
        variables = self._environment("").variables()
        done = workspace.run([self._executable, CHECKS, check, json.dumps(versions)], variables)
        failed = bool(done.returncode) or not done.stdout.strip()
        if failed and check == "native":
            return self._check(workspace, "stack")  # the whole import has the last word
        if -done.returncode in _INTERRUPTIONS:
            raise WorkError(f"The check of {self.plan.title} was killed. Try again.")
        if failed:
            lines = done.stderr.strip().splitlines()
            cause = next((line for line in reversed(lines) if "Error: " in line), None)
            stack = ", ".join(f"{n} {versions[n]}" for n in ("numpy", "scipy") if n in versions)
            raise BrokenStackError(
                f"{self.plan.title} does not work with {stack or 'these packages'} "
                f"and {self.plan.target}: {cause or f'it ended with status {done.returncode}'}",
                read_failure(done.stdout, self._folders),
            )
        if check == "stack":
            self.note_import()
        return done.stdout.split()[-1]

    def drop_bad_bytecode(self, workspace: Workspace) -> bool:
        """Bytecode has no list to be checked against, so its own interpreter tries to load it."""
        interpreter = interpreter_path(self.entries[0], self.plan.target)
        command: list[str | Path] = [interpreter, "-IBS", CHECKS, "bytecode", *self.entries]
        if workspace.run(command, self._environment("").variables()).returncode == 0:
            return False
        for entry in self.entries:
            for file in entry.rglob("__pycache__/*.pyc"):
                file.unlink(missing_ok=True)
            if contents.is_sealed(entry):
                (entry / contents.MANIFEST).touch()  # a new generation
        return True

    def generation(self) -> list[int]:
        """Changes whenever any process rebuilds or mends a part of this environment."""
        marks = [self.folder / RECEIPT, *(entry / contents.MANIFEST for entry in self.entries)]
        return [mark.stat().st_mtime_ns if mark.exists() else 0 for mark in marks]

    def _receipt(self, python: str) -> dict[str, object]:
        """Whatever differs from this later, such as a package that a script added, voids it."""
        return {
            "format": FORMAT,
            "python": python,
            "entries": [f"{entry.parent.name}/{entry.name}" for entry in self.entries],
            "state": digest(
                python,
                str(self._root),
                os.path.realpath(self._executable),
                sorted(set(os.listdir(self._site)) - {"__pycache__"}),
                (self._site / _PACKAGE_LIST).read_bytes(),
                (self.folder / "pyvenv.cfg").read_bytes(),
                # An entry that was fetched again has other files than those that were linked.
                *((entry / contents.MANIFEST).stat().st_mtime_ns for entry in self._linked),
            ),
        }

    def _environment(self, python: str) -> Environment:
        versions = self.plan.versions
        return Environment(
            release=self.plan.release,
            python=python,
            executable=self._executable,
            packages=versions,
            key=digest(python, self.plan.key),
            base=self.entries[0],
            folders=(*self._folders.values(), *([self._site] if self._linked else [])),
            platform=self.plan.target.platform,
        )


def planned_links(entries: Iterable[Path], prefix: Path, site: Path) -> dict[str, str]:
    """Each file to make in a venv, with its source. Of two with one name, the first counts."""
    homes = {"site-packages": site, "data": prefix}
    links: dict[str, str] = {}
    for entry in entries:
        for name in contents.listed_files(entry):
            part, _, rest = name.partition("/")
            if part in homes:
                links.setdefault(os.path.join(homes[part], rest), os.path.join(entry, name))
    return links


def make_links(links: dict[str, str]) -> None:
    code_folders: dict[str, set[str]] = {}
    for folder in {os.path.dirname(link) for link in links}:
        os.makedirs(folder, exist_ok=True)
    for link, source in links.items():
        try:
            os.link(source, link)
        except FileExistsError:
            continue  # the venv's own
        except OSError:  # a disk without hard links
            shutil.copy2(source, link)
        if link.endswith(".py"):
            code_folders.setdefault(os.path.dirname(link), set()).add(os.path.dirname(source))
    for folder, sources in code_folders.items():
        if len(sources) == 1 and os.path.basename(folder) != "site-packages":
            _share_bytecode(folder, sources.pop())


def are_intact(links: dict[str, str]) -> bool:
    try:
        return all(filecmp.cmp(link, source) for link, source in links.items())
    except OSError:
        return False


def _share_bytecode(folder: str, source: str) -> None:
    """Spare each new venv the compiling. Windows may refuse the link, which costs only time."""
    with contextlib.suppress(OSError):
        shared = os.path.join(source, "__pycache__")
        os.makedirs(shared, exist_ok=True)
        os.symlink(os.path.relpath(shared, folder), os.path.join(folder, "__pycache__"), True)
