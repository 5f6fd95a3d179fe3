"""How each of Python's file functions is carried out in a shadow.

An operation takes the shadow and the call. While it runs, the file functions are the real ones.
"""

import os
import sys
from typing import Any, Callable, Dict, Iterable, Optional, Tuple

from . import moves
from .shadow import WRITES, Shadow

_F_GETPATH = 50  # macOS


class FileCall:
    """One call of a file function, with its paths as the first positional arguments."""

    def __init__(self, function: Any, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> None:
        self.function = function
        self.kwargs = kwargs
        self.args = [*args, *(kwargs.pop(key) for key in ("path", "src", "dst") if key in kwargs)]
        self.follows: bool = kwargs.get("follow_symlinks", True)

    def path(self, shadow: Shadow, index: int = 0, folder: str = "dir_fd") -> Optional[str]:
        """Return an argument as an absolute path, or None where it is a descriptor."""
        given = self.args[index] if index < len(self.args) else None
        if isinstance(given, int):
            return None
        path = "." if given is None else os.fsdecode(given)
        if not path:
            return None
        if os.path.isabs(path):
            return path
        descriptor = self.kwargs.get(folder)
        start = os.getcwd() if descriptor is None else _folder_of(descriptor)
        return os.path.join(shadow.shown(start), path)

    def make(self, *places: str) -> Any:
        """Call the real function, on `places` in place of the first arguments."""
        return self.function(*places, *self.args[len(places) :], **self.kwargs)


Operation = Callable[[Shadow, FileCall], Any]


def _folder_of(descriptor: int) -> str:
    if sys.platform == "linux":
        return os.readlink(f"/proc/self/fd/{descriptor}")
    import fcntl

    return os.fsdecode(fcntl.fcntl(descriptor, _F_GETPATH, bytes(1024)).rstrip(b"\0"))


def _reading(follow: bool) -> Operation:
    def read(shadow: Shadow, call: FileCall) -> Any:
        path = call.path(shadow)
        if path is None or not shadow.may_differ(path):
            return call.make()
        try:
            place = shadow.find(shadow.resolve(path, follow and call.follows))
        except OSError:
            if call.function.__name__ == "access":
                return False
            raise
        return call.make(os.fsencode(place) if isinstance(call.args[0], bytes) else place)  # type: ignore[arg-type]

    return read


def _changing(follow: bool) -> Operation:
    def change(shadow: Shadow, call: FileCall) -> Any:
        path = call.path(shadow)
        if path is None:
            return call.make()
        return call.make(shadow.for_changing(shadow.resolve(path, follow and call.follows)))

    return change


def _open(shadow: Shadow, call: FileCall) -> Any:
    path, flags = call.path(shadow), call.args[1] if call.args[1:] else call.kwargs["flags"]
    if path is None:
        return call.make()
    shadow.reads.note(path, flags)
    if not flags & WRITES and not shadow.may_differ(path):
        return call.make()
    follow = not flags & (getattr(os, "O_NOFOLLOW", 0) | os.O_EXCL)
    return call.make(shadow.for_opening(shadow.resolve(path, follow), flags))


def _create(shadow: Shadow, call: FileCall) -> Any:
    path = call.path(shadow)
    if path is None:
        return call.make()
    path = shadow.resolve(path.rstrip(os.sep) or path, follow=False)
    if call.function.__name__ == "mkdir":
        return shadow.make_folder(
            path, call.args[1] if call.args[1:] else call.kwargs.get("mode", 0o777)
        )
    return call.make(shadow.for_creating(path))


def _symlink(shadow: Shadow, call: FileCall) -> Any:
    path = call.path(shadow, 1)
    if path is None:
        return call.make()
    return call.make(call.args[0], shadow.for_creating(shadow.resolve(path, follow=False)))


def _both_paths(shadow: Shadow, call: FileCall) -> Optional[Tuple[str, str]]:
    """Return the source and the target, unless both are the run's own."""
    source, target = call.path(shadow, 0, "src_dir_fd"), call.path(shadow, 1, "dst_dir_fd")
    if source is None or target is None:
        return None
    paths = (
        shadow.resolve(source.rstrip(os.sep), False),
        shadow.resolve(target.rstrip(os.sep), False),
    )
    return None if all(map(shadow.zones.is_own, paths)) else paths


def _link(shadow: Shadow, call: FileCall) -> Any:
    paths = _both_paths(shadow, call)
    if paths is None:
        return call.make()
    # Never to the real file, which could then be written through the link.
    return call.make(shadow.for_changing(shadow.resolve(paths[0])), shadow.for_creating(paths[1]))


def _rename(shadow: Shadow, call: FileCall) -> Any:
    paths = _both_paths(shadow, call)
    return call.make() if paths is None else moves.rename(shadow, *paths)


def _removing(remove: Callable[[Shadow, str], None]) -> Operation:
    def operation(shadow: Shadow, call: FileCall) -> Any:
        path = call.path(shadow)
        path = path and shadow.resolve(path.rstrip(os.sep) or path, follow=False)
        return call.make() if not path or shadow.zones.is_own(path) else remove(shadow, path)

    return operation


def _listing(as_entries: bool) -> Operation:
    def operation(shadow: Shadow, call: FileCall) -> Any:
        path = call.path(shadow)
        if path is None or not shadow.may_differ(path):
            return call.make()
        path = shadow.resolve(path)
        given = os.fspath(call.args[0]) if call.args and call.args[0] is not None else "."
        if shadow.zones.is_own(path) and os.path.realpath(os.fsdecode(given)) == path:
            return call.make()
        names: Any = shadow.names_in(path)
        names = [os.fsencode(name) for name in names] if isinstance(given, bytes) else names
        return FolderEntries(given, names) if as_entries else names

    return operation


def _working_directory(shadow: Shadow, call: FileCall) -> Any:
    return shadow.shown(call.make())


OPERATIONS: Dict[str, Operation] = {
    **dict.fromkeys(
        ("stat", "access", "chdir", "statvfs", "getxattr", "listxattr"), _reading(True)
    ),
    **dict.fromkeys(("lstat", "readlink"), _reading(False)),
    **dict.fromkeys(("chmod", "chown", "chflags", "utime", "truncate"), _changing(True)),
    **dict.fromkeys(("setxattr", "removexattr"), _changing(True)),
    **dict.fromkeys(("lchmod", "lchown", "lchflags"), _changing(False)),
    **dict.fromkeys(("mkdir", "mkfifo", "mknod"), _create),
    **dict.fromkeys(("remove", "unlink"), _removing(moves.remove_file)),
    **dict.fromkeys(("rename", "replace"), _rename),
    "rmdir": _removing(moves.remove_folder),
    "open": _open,
    "link": _link,
    "symlink": _symlink,
    "listdir": _listing(as_entries=False),
    "scandir": _listing(as_entries=True),
    "getcwd": _working_directory,
}


class FolderEntry:
    """Stands in for `os.DirEntry`, and asks the redirected functions."""

    def __init__(self, folder: Any, name: Any) -> None:
        self.name = name
        self.path = os.path.join(folder, name)

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)

    def inode(self) -> int:
        return os.lstat(self.path).st_ino

    def is_symlink(self) -> bool:
        return os.path.islink(self.path)

    def is_junction(self) -> bool:
        return False

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self.path) and (follow_symlinks or not self.is_symlink())

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self.path) and (follow_symlinks or not self.is_symlink())


class FolderEntries:
    def __init__(self, folder: Any, names: Iterable[Any]) -> None:
        self._entries = (FolderEntry(folder, name) for name in names)

    def __iter__(self) -> "FolderEntries":
        return self

    def __next__(self) -> FolderEntry:
        return next(self._entries)

    def __enter__(self) -> "FolderEntries":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries.close()
