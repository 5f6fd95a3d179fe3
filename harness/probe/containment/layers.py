"""The files outside a run as the run sees them: the real ones, under its own changes.

A changed `/a/b` lies at `SHADOW/a/b`, and a deleted one leaves `SHADOW/a/b.harness-deleted`. A file
of the user's project is changed in the view instead, so that its absolute and its relative path
name the same file. All of the state is on disk, where every process of the run finds it.
"""

import errno
import os
import stat
from os.path import dirname, isdir, join, lexists
from typing import Any, Dict, List, Optional

from .reads import Reads
from .zones import Zones, is_within, prefixes

DELETED = ".harness-deleted"
# Before a path, this leaves its meaning alone, and tells the supervisor not to redirect it.
REAL = "/.//." if os.name == "posix" else ""
_MOST_LINKS = 40
_SAME_TIME = 0.01  # seconds; a view's files are dated a little before the originals


def failure(number: int, path: str) -> OSError:
    return OSError(number, os.strerror(number), path)


class Layers:
    """Paths that are passed in are those that the script would use, after `resolve`."""

    def __init__(self, settings: Dict[str, Any]) -> None:
        self.zones = Zones(settings)
        self.reads = Reads(settings)
        self._folder: str = settings["shadow"]
        self._state: str = settings["state"]
        self._project: str = settings["project"]
        self._in_project = prefixes([self._project])
        self._view: str = settings["root"]
        self._without_links: List[str] = [self._view, *settings["own"]]
        self._used = join(self._state, "shadow-is-used")

    def may_differ(self, path: str) -> bool:
        """Tell quickly, before `resolve`, whether reading `path` could need redirecting."""
        if self.zones.is_installed(path):
            return False
        return is_within(path, self._in_project) or os.access(self._used, os.F_OK)

    def shown(self, folder: str) -> str:
        """Return the name by which the script knows its working directory."""
        if not is_within(folder, prefixes([self._folder])):
            return folder
        inside = folder[len(self._folder) :]
        if os.name == "nt":  # the shadow's top holds a folder for each drive
            return f"{inside[1]}:{inside[2:] or os.sep}" if inside else folder
        return inside or os.sep

    def resolve(self, path: str, follow: bool = True) -> str:
        """Return the absolute `path` without links. Without `follow`, its last part may be one."""
        path = os.path.realpath(path) if os.name == "nt" else path
        if path.startswith("\\\\.\\"):  # a device on Windows, such as NUL
            return path
        drive, rest = os.path.splitdrive(path)
        done = drive + os.sep
        for folder in self._without_links:  # the usual case
            if path.startswith(folder + os.sep):
                done, rest = folder, path[len(folder) :]
                break
        pending, links = rest.split(os.sep)[::-1], 0
        while pending:
            part = pending.pop()
            if part in ("", ".", ".."):
                done = dirname(done) if part == ".." else done
                continue
            done = join(done, part)
            # The links in /proc say what a descriptor is, which need not be a path.
            if not (follow or pending) or done.startswith("/proc/"):
                continue
            found = self.find(done)
            if os.path.islink(REAL + found):
                links += 1
                if links > _MOST_LINKS:
                    raise failure(errno.ELOOP, path)
                target = os.readlink(found)
                done = os.sep if os.path.isabs(target) else dirname(done)
                pending += target.split(os.sep)[::-1]
            elif pending and found != done and not isdir(found):
                raise failure(errno.ENOTDIR if lexists(found) else errno.ENOENT, path)
        return done

    def find(self, path: str) -> str:
        """Return where to read `path`. Nothing is there if the run has deleted it."""
        if self.zones.is_own(path):
            return path
        mirror, twin = self._mirror(path), self._twin(path)
        is_deleted = lexists(mirror + DELETED)
        if twin and lexists(twin) and (is_deleted or self._differs(twin, REAL + path)):
            return twin
        if lexists(mirror) and not (is_folder(mirror) and is_folder(REAL + path)):
            return mirror
        # A resolved path leads through a link only if the run has put a folder in its place.
        if is_deleted or os.path.islink(REAL + dirname(path)):
            return join(self._state, "nothing", "here")
        return path

    def names_in(self, folder: str) -> List[str]:
        names = dict.fromkeys(os.listdir(self.find(folder)))
        for layer in (self._mirror(folder), self._twin(folder)):
            if layer and isdir(layer):
                names.update(dict.fromkeys(os.listdir(layer)))
        return [
            name
            for name in names
            if not name.endswith(DELETED)
            and (name + DELETED not in names or lexists(self.find(join(folder, name))))
        ]

    def _mirror(self, path: str) -> str:
        drive, rest = os.path.splitdrive(path)
        return join(self._folder, drive.strip(":\\?"), rest.lstrip(os.sep)).rstrip(os.sep)

    def _twin(self, path: str) -> Optional[str]:
        if not is_within(path, self._in_project) or self.zones.is_cache(path):
            return None
        return self._view + path[len(self._project.rstrip(os.sep)) :]

    def _differs(self, twin: str, original: str) -> bool:
        try:
            entry, ours, real = os.lstat(twin), os.stat(twin), os.stat(original)
        except OSError:
            return True
        is_new = entry.st_ctime_ns > self.reads.began
        if stat.S_ISDIR(entry.st_mode):
            return not stat.S_ISDIR(real.st_mode) or (is_new and os.path.islink(original))
        if is_new and entry.st_nlink == 1:  # other views' links to a file change that time too
            return True
        if stat.S_ISDIR(ours.st_mode):
            return False
        return ours.st_size != real.st_size or abs(ours.st_mtime - real.st_mtime) > _SAME_TIME


def is_folder(path: str) -> bool:
    return isdir(path) and not os.path.islink(path)
