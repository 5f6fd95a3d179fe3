"""Decide on a system call that binds a socket, connects it or sends to an address."""

import errno
import os
import socket
import struct
from typing import Any, Dict, List, Tuple

from ..endpoints import Endpoints, is_this_machine
from .calls import Stop
from .seccomp import Notification

_DNS_PORT = 53
_MESSAGE = struct.Struct("QI52x")  # `struct mmsghdr`, which starts with an address and its length
_MOST_MESSAGES = 1024  # the kernel sends no more in one call
# The C library asks these for the names of hosts and users.
_NAME_SERVICES = (
    "/run/nscd/",
    "/run/systemd/resolve/",
    "/run/systemd/userdb/",
    "/var/lib/sss/",
    "/run/avahi-daemon/",
    "/run/nslcd/",
    "/run/systemd/machine/",
)


class Connections:
    def __init__(self, settings: Dict[str, Any]) -> None:
        self._endpoints = Endpoints(settings["state"])

    def answer(self, asked: Notification) -> None:
        inode, action = os.stat(asked.descriptor(0)).st_ino, asked.call.action
        if action == "bind":
            self._endpoints.note(("inode", inode))
            return asked.proceed()
        if self._endpoints.is_permitted(inode):
            return asked.proceed()
        for pointer, size in _addresses(asked):
            address = asked.read(pointer, min(size & 0xFFFF, 128)) if pointer else b""
            if not self._may_reach(asked, address.ljust(2, b"\0")):
                return asked.fail(errno.ENETUNREACH)
        return asked.proceed()

    def _may_reach(self, asked: Notification, address: bytes) -> bool:
        """Raise `Stop` where the user has to hear of the refusal."""
        action = asked.call.action
        family = struct.unpack_from("H", address)[0]
        words = "a message to" if action == "send" else "a connection to"
        if family == socket.AF_UNIX:
            self._check_path(asked, address[2:], words)
        elif family in (socket.AF_INET, socket.AF_INET6):
            packed = address[4:8] if family == socket.AF_INET else address[8:24]
            host, port = socket.inet_ntop(family, packed), int.from_bytes(address[2:4], "big")
            if port != _DNS_PORT and not self._endpoints.is_own_port(host, port):
                protocol = os.getxattr(asked.descriptor(0), "system.sockprotoname")
                # The C library connects such sockets to sort a name's addresses, sending nothing.
                is_harmless = action == "connect" and protocol.startswith(b"UDP")
                if is_harmless:
                    return False
                endpoint = port if is_this_machine(host) else None
                raise Stop(
                    errno.ECONNREFUSED, "network", f"{words} {host}:{port}", endpoint=endpoint
                )
        return True

    def _check_path(self, asked: Notification, address: bytes, words: str) -> None:
        is_abstract = address.startswith(b"\0")
        path = os.fsdecode(address if is_abstract else address.partition(b"\0")[0])
        if self._endpoints.is_own_path(path):
            return
        if not is_abstract:
            real = os.path.realpath(os.path.join(asked.descriptor(None), path))
            is_own = self._endpoints.is_own_path(real)
            if is_own or not os.path.exists(real) or real.startswith(_NAME_SERVICES):
                return
        what = f"{words} the socket {path.replace(chr(0), '@')}"
        raise Stop(errno.ECONNREFUSED, "network", what, endpoint=path)


def _addresses(asked: Notification) -> List[Tuple[int, int]]:
    """Return where each address of the call lies in the caller's memory, and its length."""
    arguments = asked.arguments
    if asked.name == "connect":
        return [(arguments[1], arguments[2])]
    if asked.name == "sendto":
        return [(arguments[4], arguments[5])]
    count = min(arguments[2] & 0xFFFFFFFF, _MOST_MESSAGES) if asked.name == "sendmmsg" else 1
    size = count * _MESSAGE.size
    return list(_MESSAGE.iter_unpack(asked.read(arguments[1], size).ljust(size, b"\0")))
