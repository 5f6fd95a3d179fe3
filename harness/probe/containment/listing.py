"""What `os.scandir` gives for a folder whose entries lie in several places."""

import os
from typing import Any, Iterable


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
