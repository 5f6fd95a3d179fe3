"""Carry out in the shadow a system call that names a file, or else stop it."""

import ctypes
import errno
import os
from typing import Any, Dict, List, Tuple

from .. import moves
from ..layers import REAL
from ..shadow import WRITES, CannotRedirectError, Shadow
from ..zones import is_bytecode
from . import calls
from .calls import Stop
from .landlock import O_PATH, system_call
from .seccomp import Notification
from .shared_memory import SharedMemory

GREETING = "/is-this-run-supervised"  # exists for a job whose calls the supervisor can read

_NO_FOLLOW = 0x100  # AT_SYMLINK_NOFOLLOW
_REMOVE_FOLDER = 0x200  # AT_REMOVEDIR
_NO_REPLACE = 1  # RENAME_NOREPLACE
_LONGEST_ANSWER = 1 << 16  # that of an extended attribute
_WORDS = {
    "create": "the creation of {}",
    "rename": "the exchange of {} and {}",
    "link": "a link from {1} to {0}",
    "change": "a change to {}",
}


class Paths:
    def __init__(self, settings: Dict[str, Any]) -> None:
        self._shadow = Shadow(settings)
        self.shared_memory = SharedMemory()
        self._as_they_are = (REAL, settings["shadow"] + "/", settings["state"] + "/")

    def answer(self, asked: Notification) -> None:
        given = [asked.text(where[1]) for where in asked.call.paths]
        if given[0] == GREETING:
            return asked.succeed(0)
        if all(path.startswith(self._as_they_are) for path in given):
            return asked.proceed()  # the shadow's own work, in one of the run's Pythons
        paths = [self._absolute(asked, *each) for each in zip(asked.call.paths, given)]
        if not all(map(os.path.isabs, paths)):
            return asked.proceed()  # the descriptor of a pipe or a socket
        try:
            if asked.call.action == "open":
                return self._open(asked, paths[0])
            if asked.call.action == "look":
                return self._look(asked, paths[0])
            return self._change(asked, [self._resolved(asked, path) for path in paths])
        except CannotRedirectError as error:
            raise Stop(errno.EACCES, "writes", str(error)) from None
        except OSError as error:
            return asked.fail(error.errno or errno.EIO)

    def _absolute(self, asked: Notification, where: calls.Path, path: str) -> str:
        if os.path.isabs(path) or (not path and asked.call.action in ("open", "look")):
            return path
        start = os.readlink(asked.descriptor(where[0]))
        return os.path.join(self._shadow.shown(start), path) if path else start

    def _resolved(self, asked: Notification, path: str) -> str:
        follow = asked.call.follows and not asked.flags & _NO_FOLLOW
        return self._shadow.resolve(path.rstrip("/") or "/", follow)

    def _open(self, asked: Notification, path: str) -> None:
        shadow = self._shadow
        flags, mode = _flags_and_mode(asked)
        shadow.reads.note(path, flags)
        if not flags & WRITES and not shadow.may_differ(path):
            return asked.proceed()
        if flags & WRITES and is_bytecode(path) and not shadow.zones.is_own(path):
            return asked.fail(errno.EACCES)  # Python does without
        path = shadow.resolve(path, follow=not flags & (os.O_NOFOLLOW | os.O_EXCL))
        if flags & os.O_CREAT:
            self.shared_memory.note_creation(path, flags)
        place = path if self._is_free(path) else shadow.for_opening(path, flags)
        if self._is_unmoved(asked, path, place):
            return asked.proceed()
        # Without waiting: the other end of a named pipe would have to ask this thread first.
        descriptor = os.open(place, flags & ~O_PATH | os.O_NONBLOCK, mode)
        try:
            os.set_blocking(descriptor, not flags & os.O_NONBLOCK)
            return asked.give(descriptor, flags)
        finally:
            os.close(descriptor)

    def _look(self, asked: Notification, path: str) -> None:
        """Make the same call on the file's place, and hand its answer back."""
        if not self._shadow.may_differ(path):
            return asked.proceed()
        path = self._resolved(asked, path)
        place = self._shadow.find(path)
        if self._is_unmoved(asked, path, place):
            return asked.proceed()
        if asked.name == "chdir":
            os.stat(place)
            raise CannotRedirectError(f"another program's work in the new folder {path}")
        arguments: List[Any] = list(asked.arguments)
        arguments[asked.call.paths[0][1] or 0] = os.fsencode(place)
        if asked.name.endswith("getxattr"):
            arguments[1] = os.fsencode(asked.text(1))  # the attribute's name
        position, size = calls.ANSWERS.get(asked.name, (4, 0))  # `access` has no answer
        if asked.name in calls.ANSWERS and not size:
            arguments[position + 1] = min(arguments[position + 1], _LONGEST_ANSWER)
        room = size or (arguments[position + 1] if asked.name in calls.ANSWERS else 0)
        answer = arguments[position] = ctypes.create_string_buffer(room)
        result = system_call(asked.number, *arguments)
        if result < 0:
            return asked.fail(ctypes.get_errno())
        asked.write(asked.arguments[position], answer.raw[: size or result])
        return asked.succeed(result)

    def _change(self, asked: Notification, paths: List[str]) -> None:
        shadow, action = self._shadow, asked.call.action
        if action == "link":
            self.shared_memory.note_creation(paths[1])
        outside = [path for path in paths if not self._is_free(path)]
        if not outside:
            if action == "delete":
                self.shared_memory.note_removal(paths[0])
            return asked.proceed()
        if all(map(is_bytecode, outside)):
            return asked.fail(errno.EACCES)
        exists = [os.path.lexists(shadow.find(path)) for path in paths]
        if action == "make folder":
            shadow.make_folder(paths[0])
        elif action == "delete":
            is_folder = asked.name == "rmdir" or asked.flags & _REMOVE_FOLDER
            (moves.remove_folder if is_folder else moves.remove_file)(shadow, paths[0])
        elif action == "rename" and asked.flags <= _NO_REPLACE:
            if asked.flags and exists[1]:
                return asked.fail(errno.EEXIST)
            moves.rename(shadow, *paths)
        elif exists[0] == (action == "create"):
            return asked.fail(errno.EEXIST if exists[0] else errno.ENOENT)
        else:
            what = _WORDS[action].format(*paths) + " by compiled code or another program"
            is_cache = all(map(shadow.zones.is_cache, outside))
            raise Stop(errno.EACCES, "writes", what, only_if_fatal=is_cache)
        return asked.succeed(0)

    def _is_unmoved(self, asked: Notification, path: str, place: str) -> bool:
        """Whether the kernel would reach `place` by itself, with no help from the shadow."""
        if place != path or path.startswith(("/proc/", "/dev/")):
            return place == path
        folder, name = asked.call.paths[0]
        given = asked.text(name)
        if not os.path.isabs(given):
            given = os.path.join(os.readlink(asked.descriptor(folder)), given)
        if given == path:
            return True
        above, last = os.path.split(given.rstrip("/"))
        reached = os.path.realpath(given), os.path.join(os.path.realpath(above), last)
        return path in reached and os.path.isdir(above)

    def _is_free(self, path: str) -> bool:
        return self._shadow.zones.is_own(path) or self.shared_memory.is_own(path)


def is_write(asked: Notification) -> bool:
    """Whether the call would change a file, which can be told without the caller's memory."""
    if asked.call.action == "open":
        return bool(_flags_and_mode(asked)[0] & WRITES)
    return bool(asked.call.paths) and asked.call.action != "look"


def _flags_and_mode(asked: Notification) -> Tuple[int, int]:
    rest = asked.arguments[(asked.call.paths[0][1] or 0) + 1 :]
    if asked.name == "creat":
        return os.O_WRONLY | os.O_CREAT | os.O_TRUNC, rest[0] & 0o7777
    return rest[0] & 0x7FFFFFFF, rest[1] & 0o7777
