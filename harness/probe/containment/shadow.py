"""Change the files outside a run without touching the real ones: see `layers` for the layout."""

import contextlib
import errno
import os
import shutil
import stat
from os.path import dirname, isdir, join, lexists

from .layers import DELETED, REAL, Layers, failure, is_folder

WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
LARGEST_COPY = 1 << 30


class CannotRedirectError(Exception):
    """Its text says what was attempted."""


class Shadow(Layers):
    def for_creating(self, path: str) -> str:
        """Return where to make `path`, which must not exist."""
        if not self.zones.is_own(path) and lexists(self.find(path)):
            raise failure(errno.EEXIST, path)
        return self._place(path)

    def for_changing(self, path: str, keep: bool = True) -> str:
        """Return where to change `path`, which must exist. With `keep`, its content is there."""
        if self.zones.is_own(path):
            return path
        found = self.find(path)
        status = os.lstat(found)
        if found != path:
            return found
        if stat.S_IFMT(status.st_mode) not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK):
            raise CannotRedirectError(f"a write to the pipe or device {path}")
        if keep and status.st_size > LARGEST_COPY:
            raise CannotRedirectError(f"a change to {path}, which is too large to copy (over 1 GB)")
        place = self._place(path)
        if stat.S_ISDIR(status.st_mode):
            os.makedirs(place, exist_ok=True)
        elif not lexists(place):
            self._copy(path, place, keep)
        return place

    def for_opening(self, path: str, flags: int) -> str:
        """Return where to open `path` with the flags of `os.open`."""
        found = self.find(path)
        if not flags & WRITES or self.zones.is_own(path):
            return found
        if flags & os.O_CREAT and (flags & os.O_EXCL or not lexists(found)):
            return self.for_creating(path)
        if lexists(found) and not os.access(found, os.W_OK):
            raise failure(errno.EACCES, path)
        return self.for_changing(path, keep=not flags & os.O_TRUNC)

    def make_folder(self, path: str, mode: int = 0o777) -> None:
        """Where the run had deleted a real folder, what that holds stays deleted."""
        os.mkdir(self.for_creating(path), mode)
        if is_folder(REAL + path) and not self.zones.is_own(path):
            for name in os.listdir(REAL + path):
                self.forget(join(path, name))

    def forget(self, path: str) -> None:
        """Make `path`, a file or a folder that looks empty, cease to exist for the run."""
        mirror, twin = self._mirror(path), self._twin(path)
        for layer in (mirror, twin):
            if layer and lexists(layer):
                (shutil.rmtree if is_folder(layer) else os.unlink)(layer)
        if lexists(REAL + path):
            self._make_room(mirror)
            open(mirror + DELETED, "wb").close()

    def tidy(self, code: str) -> None:
        """Remove libraries' caches, and the copies of files that were opened but not changed."""
        for folder, folders, names in os.walk(self._folder):
            for name in list(folders):
                if self.zones.is_librarys_cache(self.shown(join(folder, name)), code):
                    shutil.rmtree(join(folder, name), ignore_errors=True)
                    folders.remove(name)
            for copy in (join(folder, name) for name in names):
                with contextlib.suppress(OSError):
                    if self.zones.is_librarys_cache(self.shown(copy), code):
                        os.unlink(copy)
                    ours, real = os.lstat(copy), os.lstat(REAL + self.shown(copy))
                    if (ours.st_size, ours.st_mtime_ns) == (real.st_size, real.st_mtime_ns):
                        os.unlink(copy)

    def _place(self, path: str) -> str:
        """Choose where `path` is to be written, once it is clear that it could be."""
        if self.zones.is_own(path):
            return path
        parent = self.find(dirname(path))
        if not stat.S_ISDIR(os.stat(parent).st_mode):
            raise failure(errno.ENOTDIR, path)
        if not lexists(REAL + path) and not os.access(parent, os.W_OK):
            raise failure(errno.EACCES, path)
        mirror, twin = self._mirror(path), self._twin(path)
        self._make_room(mirror)
        # What the view leaves out, such as an excluded file, has no place there.
        is_in_view = twin and (lexists(twin) or not lexists(self.find(path)))
        with contextlib.suppress(FileNotFoundError):
            os.unlink(mirror + DELETED)
        if twin and is_in_view and isdir(dirname(twin)) and not lexists(mirror):
            return twin
        return mirror

    def _make_room(self, mirror: str) -> None:
        open(self._used, "wb").close()
        os.makedirs(dirname(mirror), exist_ok=True)

    def _copy(self, path: str, place: str, keep: bool) -> None:
        """Another process of the run never sees half a copy."""
        draft = join(self._state, os.urandom(8).hex())
        if keep:
            shutil.copy2(path, draft, follow_symlinks=False)
        else:
            open(draft, "wb").close()
            shutil.copymode(path, draft)
        os.replace(draft, place)
