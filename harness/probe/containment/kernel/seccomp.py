"""Hand system calls to another process, as seccomp_unotify(2) describes."""

import contextlib
import ctypes
import errno
import fcntl
import os
import re
import select
import signal
import struct
from typing import Iterator, List, Optional, Tuple

from ..shadow import WRITES
from . import calls
from .calls import NO_FOLDER
from .landlock import system_call

_PR_SET_NO_NEW_PRIVS = 38
_SET_MODE_FILTER = 1
_NEW_LISTENER, _WAIT_KILLABLE = 1 << 3, 1 << 5
_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _NOTIFY, _FAIL = 0x7FFF0000, 0x7FC00000, 0x00050000
_RECEIVE, _SEND, _ADD_DESCRIPTOR, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40182103, 0x40082104
_CONTINUE = _WAKE_ON_THE_SAME_CORE = 1
_NOTIFICATION = struct.Struct("=QIIiIQ6Q")
_OLDEST_KERNEL = (5, 9)  # the first that can hand a descriptor back
_CURRENT_FOLDER = -100
_EMPTY_PATH = 0x1000  # AT_EMPTY_PATH
_PASS = (_RETURN, 0, 0, _ALLOW)
# The flags of the message that hands the listener over, which nobody could yet answer for. They
# mean nothing to a Unix socket: MSG_DONTROUTE, MSG_EOR and MSG_CONFIRM.
TO_THE_SUPERVISOR = 0x4 | 0x80 | 0x800
# The signals that come unasked, and are not meant to end a wait: see `signals`.
RESTARTING = (signal.SIGCHLD, signal.SIGPROF, signal.SIGVTALRM, signal.SIGWINCH)

Instruction = Tuple[int, int, int, int]


def give_up_new_privileges() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)


def listen(to_files: bool, to_network: bool) -> Optional[int]:
    """Filter this thread's calls. Returns where they can be received, or None if they cannot."""
    version = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    if not calls.ARCHITECTURE or version < _OLDEST_KERNEL:
        return None
    program = _program(to_files, to_network)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    described = struct.pack("HP", len(program), ctypes.addressof(code))
    for flags in (_NEW_LISTENER | _WAIT_KILLABLE, _NEW_LISTENER):  # the first needs Linux 5.19
        listener = system_call(calls.SECCOMP, _SET_MODE_FILTER, flags, described)
        if listener >= 0:
            return listener
    return None


def _program(to_files: bool, to_network: bool) -> List[Instruction]:
    program = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, calls.ARCHITECTURE), _PASS, (_LOAD, 0, 0, 0)]
    rules = {number: [(_RETURN, 0, 0, _FAIL | errno.ENOSYS)] for number in calls.ABSENT}
    for number, (name, call) in calls.BY_NUMBER.items():
        is_wanted = to_files if call.paths else to_network
        if is_wanted or name == "sigaction":
            rules[number] = [*_exemptions(name, call), (_RETURN, 0, 0, _NOTIFY)]
    for number, steps in rules.items():
        program += [(_IF_EQUAL, 0, len(steps), number), *steps]
    return [*program, _PASS]


def _exemptions(name: str, call: calls.SystemCall) -> List[Instruction]:
    """Return the steps that let a call pass where the supervisor would have nothing to do."""
    if name == "sigaction":
        last = len(RESTARTING)
        tests = [(_IF_EQUAL, last - index, 0, int(n)) for index, n in enumerate(RESTARTING)]
        return [_argument(0), *tests, _PASS]
    if name == "sendto":  # which is also `send`, with an address of length 0
        return _pass_if(5, _IF_EQUAL, 0)
    if name == "sendmsg":
        return _pass_if(2, _IF_EQUAL, TO_THE_SUPERVISOR)
    if name == "openat":
        only_reads = [_argument(2), (_IF_ANY_BIT, 1, 0, WRITES), _PASS]
        return [_argument(0), (_IF_EQUAL, 0, len(only_reads), NO_FOLDER), *only_reads]
    steps = []
    if call.action == "look" and call.paths[0][0] is not None:
        steps += _pass_if(0, _IF_EQUAL, NO_FOLDER)
    if call.action == "look" and call.flags is not None:  # which is also `fstat`
        steps += _pass_if(call.flags, _IF_ANY_BIT, _EMPTY_PATH)
    return steps


def _pass_if(position: int, test: int, value: int) -> List[Instruction]:
    return [_argument(position), (test, 0, 1, value), _PASS]


def _argument(position: int) -> Instruction:
    return _LOAD, 0, 0, 16 + 8 * position


class Notification:
    """A system call whose thread is waiting for an answer."""

    def __init__(self, listener: int, data: bytearray) -> None:
        self._listener = listener
        self._id, self.thread, _, self.number, _, _, *self.arguments = _NOTIFICATION.unpack(data)
        self.name, self.call = calls.BY_NUMBER[self.number]
        self.flags = 0 if self.call.flags is None else self.arguments[self.call.flags] & 0xFFFFFFFF

    def read(self, address: int, size: int) -> bytes:
        """Read the caller's memory, up to the end of what is mapped."""
        memory = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, size, address)
        finally:
            os.close(memory)

    def write(self, address: int, content: bytes) -> None:
        if content:
            with open(f"/proc/{self.thread}/mem", "r+b", buffering=0) as memory:
                os.pwrite(memory.fileno(), content, address)

    def text(self, position: Optional[int]) -> str:
        if position is None or not self.arguments[position]:
            return ""
        return os.fsdecode(self.read(self.arguments[position], 4096).partition(b"\0")[0])

    def descriptor(self, position: Optional[int]) -> str:
        """Return the link to an argument's descriptor, or else to the working directory."""
        number = _CURRENT_FOLDER
        if position is not None:
            number = ctypes.c_int(self.arguments[position]).value
        return f"/proc/{self.thread}/" + ("cwd" if number == _CURRENT_FOLDER else f"fd/{number}")

    def proceed(self) -> None:
        self._answer(0, 0, _CONTINUE)

    def succeed(self, result: int) -> None:
        self._answer(result, 0, 0)

    def fail(self, number: int) -> None:
        self._answer(0, -number, 0)

    def give(self, descriptor: int, flags: int) -> None:
        """Make the call return a copy of `descriptor`."""
        request = bytearray(struct.pack("=QIIII", self._id, 0, descriptor, 0, flags & os.O_CLOEXEC))
        self.succeed(fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, request))

    def _answer(self, value: int, error: int, flags: int) -> None:
        answer = bytearray(struct.pack("=QqiI", self._id, value, error, flags))
        with contextlib.suppress(OSError):  # the caller was interrupted or killed
            fcntl.ioctl(self._listener, _SEND, answer)


def notifications(listener: int) -> Iterator[Notification]:
    """Yield the filtered calls, until the last process that could make one has ended."""
    with contextlib.suppress(OSError):  # before Linux 6.6
        fcntl.ioctl(listener, _SET_FLAGS, _WAKE_ON_THE_SAME_CORE)
    waiting = select.poll()
    waiting.register(listener, select.POLLIN)
    while waiting.poll()[0][1] & select.POLLIN:
        data = bytearray(_NOTIFICATION.size)
        try:
            fcntl.ioctl(listener, _RECEIVE, data)
        except OSError:
            continue  # the caller was interrupted or killed
        yield Notification(listener, data)
