"""Landlock, as the kernel's Documentation/userspace-api/landlock.rst describes it."""

import ctypes
import os
import struct
from typing import Iterable

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every processor
_ASK_VERSION = _PATH_BENEATH = 1
_WRITE_FILE = 1 << 1
_REMOVE_AND_MAKE = sum(1 << bit for bit in range(4, 13))
_REFER = 1 << 13  # version 2; before it, no file could move between folders at all
_TRUNCATE = 1 << 14  # version 3
O_PATH = 0o10000000  # which the `os` of some older builds lacks

_libc = ctypes.CDLL(None, use_errno=True)


def system_call(*args: object) -> int:
    """Make a system call. Returns -1 if it fails."""
    words = (ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args)
    return int(_libc.syscall(*words))


def allow_writes_only_in(paths: Iterable[str]) -> bool:
    """Return False where the kernel lacks Landlock, or has only its first version."""
    version = system_call(_CREATE_RULESET, None, 0, _ASK_VERSION)
    if version < 2:
        return False
    writes = _WRITE_FILE | _REMOVE_AND_MAKE | _REFER | (_TRUNCATE if version > 2 else 0)
    rules = system_call(_CREATE_RULESET, struct.pack("Q", writes), 8, 0)
    for path in filter(os.path.exists, paths):
        allowed = writes if os.path.isdir(path) else writes & (_WRITE_FILE | _TRUNCATE)
        descriptor = os.open(path, O_PATH)
        system_call(_ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", allowed, descriptor), 0)
        os.close(descriptor)
    system_call(_RESTRICT_SELF, rules, 0)
    os.close(rules)
    return True
