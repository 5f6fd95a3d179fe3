"""The system calls that the supervisor looks at, where their paths are, and how it refuses one."""

import os
import sys
from typing import Any, Dict, NamedTuple, Optional, Tuple

# An absolute path makes the kernel ignore a call's `dir_fd`. With this one, a call that only reads
# is not handed to the supervisor, which takes ten times as long as the call.
NO_FOLDER = 0x7FFFFFF0
UNSUPERVISED: Dict[str, Any] = {"dir_fd": NO_FOLDER} if sys.platform == "linux" else {}

# The positions, among the arguments, of a folder's descriptor and of a path from there.
Path = Tuple[Optional[int], Optional[int]]


class SystemCall(NamedTuple):
    action: str
    numbers: Tuple[Optional[int], Optional[int]]  # on x86-64 and on ARM64
    paths: Tuple[Path, ...] = ()
    follows: bool = False  # a link at the end of its path, unless its flags say otherwise
    flags: Optional[int] = None  # their position


_FIRST: Tuple[Path, ...] = ((None, 0),)
_FIRST_AT: Tuple[Path, ...] = ((0, 1),)
_DESCRIPTOR: Tuple[Path, ...] = ((0, None),)
_TWO: Tuple[Path, ...] = ((None, 0), (None, 1))
_TWO_AT: Tuple[Path, ...] = ((0, 1), (2, 3))

_CALLS = {
    "open": SystemCall("open", (2, None), _FIRST),
    "openat": SystemCall("open", (257, 56), _FIRST_AT),
    "creat": SystemCall("open", (85, None), _FIRST),
    "stat": SystemCall("look", (4, None), _FIRST, True),
    "lstat": SystemCall("look", (6, None), _FIRST),
    "fstatat": SystemCall("look", (262, 79), _FIRST_AT, True, flags=3),
    "statx": SystemCall("look", (332, 291), _FIRST_AT, True, flags=2),
    "access": SystemCall("look", (21, None), _FIRST, True),
    "faccessat": SystemCall("look", (269, 48), _FIRST_AT, True),
    "faccessat2": SystemCall("look", (439, 439), _FIRST_AT, True, flags=3),
    "readlink": SystemCall("look", (89, None), _FIRST),
    "readlinkat": SystemCall("look", (267, 78), _FIRST_AT),
    "statfs": SystemCall("look", (137, 43), _FIRST, True),
    "getxattr": SystemCall("look", (191, 8), _FIRST, True),
    "lgetxattr": SystemCall("look", (192, 9), _FIRST),
    "listxattr": SystemCall("look", (194, 11), _FIRST, True),
    "llistxattr": SystemCall("look", (195, 12), _FIRST),
    "chdir": SystemCall("look", (80, 49), _FIRST, True),
    "mkdir": SystemCall("make folder", (83, None), _FIRST),
    "mkdirat": SystemCall("make folder", (258, 34), _FIRST_AT),
    "mknod": SystemCall("create", (133, None), _FIRST),
    "mknodat": SystemCall("create", (259, 33), _FIRST_AT),
    "symlink": SystemCall("create", (88, None), ((None, 1),)),
    "symlinkat": SystemCall("create", (266, 36), ((1, 2),)),
    "link": SystemCall("link", (86, None), _TWO),
    "linkat": SystemCall("link", (265, 37), _TWO_AT),
    "rename": SystemCall("rename", (82, None), _TWO),
    "renameat": SystemCall("rename", (264, 38), _TWO_AT),
    "renameat2": SystemCall("rename", (316, 276), _TWO_AT, flags=4),
    "unlink": SystemCall("delete", (87, None), _FIRST),
    "unlinkat": SystemCall("delete", (263, 35), _FIRST_AT, flags=2),
    "rmdir": SystemCall("delete", (84, None), _FIRST),
    "truncate": SystemCall("change", (76, 45), _FIRST, True),
    "chmod": SystemCall("change", (90, None), _FIRST, True),
    "fchmod": SystemCall("change", (91, 52), _DESCRIPTOR, True),
    "fchmodat": SystemCall("change", (268, 53), _FIRST_AT, True),
    "fchmodat2": SystemCall("change", (452, 452), _FIRST_AT, True, flags=3),
    "chown": SystemCall("change", (92, None), _FIRST, True),
    "lchown": SystemCall("change", (94, None), _FIRST),
    "fchown": SystemCall("change", (93, 55), _DESCRIPTOR, True),
    "fchownat": SystemCall("change", (260, 54), _FIRST_AT, True, flags=4),
    "utime": SystemCall("change", (132, None), _FIRST, True),
    "utimes": SystemCall("change", (235, None), _FIRST, True),
    "futimesat": SystemCall("change", (261, None), _FIRST_AT, True),
    "utimensat": SystemCall("change", (280, 88), _FIRST_AT, True, flags=3),
    "setxattr": SystemCall("change", (188, 5), _FIRST, True),
    "lsetxattr": SystemCall("change", (189, 6), _FIRST),
    "fsetxattr": SystemCall("change", (190, 7), _DESCRIPTOR, True),
    "removexattr": SystemCall("change", (197, 14), _FIRST, True),
    "lremovexattr": SystemCall("change", (198, 15), _FIRST),
    "fremovexattr": SystemCall("change", (199, 16), _DESCRIPTOR, True),
    "bind": SystemCall("bind", (49, 200)),
    "connect": SystemCall("connect", (42, 203)),
    "sendto": SystemCall("send", (44, 206)),
    "sendmsg": SystemCall("send", (46, 211), flags=2),
    "sendmmsg": SystemCall("send", (307, 269), flags=3),
    "sigaction": SystemCall("handle signal", (13, 134)),
}
# These would do the same work unseen: io_uring_setup, openat2, setxattrat and removexattrat.
# A program does without them, as it must on an older kernel.
ABSENT = (425, 437, 463, 466)

# The column of `numbers`, the architecture as seccomp names it, and the number of seccomp(2).
_PROCESSORS = {"x86_64": (0, 0xC000003E, 317), "aarch64": (1, 0xC00000B7, 277)}
_COLUMN, ARCHITECTURE, SECCOMP = _PROCESSORS.get(os.uname().machine, (0, 0, 0))

_STAT_SIZE = (144, 128)[_COLUMN]
# Where a call wants its answer, and how long that is. With 0, the next argument says how much room
# there is, and the call returns the length.
ANSWERS = {
    "stat": (1, _STAT_SIZE),
    "lstat": (1, _STAT_SIZE),
    "fstatat": (2, _STAT_SIZE),
    "statx": (4, 256),
    "readlink": (1, 0),
    "readlinkat": (2, 0),
    "statfs": (1, 120),
    "getxattr": (2, 0),
    "lgetxattr": (2, 0),
    "listxattr": (1, 0),
    "llistxattr": (1, 0),
}

BY_NUMBER: Dict[int, Tuple[str, SystemCall]] = {
    number: (name, call)
    for name, call in _CALLS.items()
    for number in [call.numbers[_COLUMN]]
    if number is not None
}


class Stop(Exception):
    """The call fails with the error `number`, and the journal gets `entry`."""

    def __init__(self, number: int, kind: str, what: str, **more: Any) -> None:
        self.number = number
        self.entry = dict(more, kind=kind, what=what)
