"""Lending views of a project to runs, many at a time."""

import os
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from harness.errors import WorkError
from harness.project.views.selection import select
from harness.project.views.slot import Slot, remove
from harness.project.views.snapshot import Snapshot
from harness.project.views.tree import Lister

# `dvc.api` reads parameters only in a DVC project. The user's own settings may hold credentials,
# and call for git, which a view leaves out.
_DVC_CONFIG = b"[core]\nno_scm = true\nanalytics = false\nsite_cache_dir = .dvc/tmp/site\n"


@dataclass(eq=False)
class View:
    path: Path
    project: Path
    surroundings: Path
    """Holds the view and the empty folders above it, and is put right with it."""
    spoiled: bool = False
    """Read after the lease: the run may have seen another run's writes, and must be repeated."""
    overlapped: bool = False
    """Whether another view was in use at the same time."""


class Views:
    """Private, pristine views of `root`, kept under `scratch`. Thread-safe.

    In a cluttered folder, `scripts` and their `arguments` tell what the run needs from the rest.
    """

    def __init__(
        self,
        root: Path,
        scratch: Path,
        exclude: Sequence[str] = (),
        *,
        scripts: Sequence[Path] = (),
        arguments: Sequence[str] = (),
    ) -> None:
        self._lister = Lister(root.resolve(), scratch.resolve(), exclude)
        self._scripts, self._arguments = scripts, arguments
        self._scratch = scratch
        self._stand_ins = {".dvc/config": _DVC_CONFIG} if os.path.isdir(root / ".dvc") else {}
        self._lock = threading.Lock()
        self._idle: list[Slot] = []
        self._active: set[View] = set()
        self._serials = count()
        with self._writing():
            scratch.mkdir(parents=True, exist_ok=True)
            self._folder = Path(tempfile.mkdtemp(prefix="views-", dir=scratch)).resolve()
            self._snapshot = Snapshot(self._folder / "snapshot")
        try:
            self.refresh()
        except BaseException:
            self.close()
            raise

    def refresh(self) -> bool:
        """Take in edits to the project, and say whether there were any. Edits spoil open leases."""
        with self._lock, self._writing():
            tree = select(self._lister, self._scripts, self._arguments)
            changed = self._snapshot.update(tree)
            for view in self._active:
                view.spoiled |= changed
            return changed

    @contextmanager
    def lease(self, overlay: Mapping[str, bytes | None] | None = None) -> Iterator[View]:
        """A view with `overlay` laid over it: a path from the root, and its content or None."""
        with self._lock, self._writing():
            self._snapshot.repair()
            slot = self._idle.pop() if self._idle else self._new_slot()
            slot.fill(self._snapshot)
            view = View(slot.path, self._lister.root, slot.base)
            self._active.add(view)
            for each in self._active:
                each.overlapped |= len(self._active) > 1
        try:
            with self._writing():
                slot.lay_over({**self._stand_ins, **(overlay or {})})
            yield view
        finally:
            self._take_back(slot, view)

    def close(self) -> None:
        """Delete the snapshot and the views."""
        with suppress(OSError):
            remove(str(self._folder))

    def _new_slot(self) -> Slot:
        return Slot(self._folder / str(next(self._serials)), self._lister.root.name)

    def _take_back(self, slot: Slot, view: View) -> None:
        try:
            touched = slot.sweep()
        except OSError:
            touched = None  # Something still holds a file, so the slot is given up.
        with self._lock, self._writing():
            suspects = list(self._snapshot.files) if touched is None else touched
            if sum(map(self._snapshot.was_written, suspects)):
                # A run that was alone saw only its own writes, as it would anywhere.
                for each in self._active:
                    each.spoiled |= each.overlapped
            self._active.remove(view)
            if touched is not None:
                self._idle.append(slot)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise WorkError(
                f"Cannot copy the project to {self._scratch}: {error}. Make room there, or leave "
                "out large files with `exclude` under [tool.harness] in pyproject.toml."
            ) from error
