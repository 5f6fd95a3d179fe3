"""Stop each connection that Python code makes, but to the run's own workers."""

import contextlib
import errno
import functools
import hashlib
import os
import socket
import threading
from typing import Any, Dict, Iterator

from ..imports import after_import
from . import files, journal
from .endpoints import Endpoints, is_this_machine

_INTERNET = (socket.AF_INET, socket.AF_INET6)
_UNIX = getattr(socket, "AF_UNIX", None)


def refusal(what: str, endpoint: object = None) -> OSError:
    """Note a stop, and return its error. It is void if the run binds `endpoint` later."""
    # Code that waits for its own worker to start tries again after this error, and no other.
    return ConnectionRefusedError(
        errno.ECONNREFUSED, journal.stop("network", what, endpoint=endpoint)
    )


class Sockets:
    def __init__(self, settings: Dict[str, Any]) -> None:
        self.endpoints = Endpoints(settings["state"])
        self._temporary: str = settings["temporary"]
        self._thread = threading.local()
        self._host_names: Dict[str, str] = {}

    @contextlib.contextmanager
    def allowed(self) -> Iterator[None]:
        """Let this thread connect."""
        self._thread.is_allowed = True
        try:
            yield
        finally:
            self._thread.is_allowed = False

    def refuse(self, what: str, host: str, port: int) -> OSError:
        return refusal(what, port if is_this_machine(host) else None)

    def replace_functions(self) -> None:
        handlers = (
            (socket.socket, "connect", self._connect),
            (socket.socket, "connect_ex", self._connect_ex),
            (socket.socket, "sendto", self._send_to),
            (socket.socket, "sendmsg", self._send_message),
            (socket.socket, "bind", self._bind),
            (socket, "create_connection", self._create_connection),
            (socket, "getaddrinfo", self._look_up),
        )
        for owner, name, handler in handlers:
            if hasattr(owner, name):
                setattr(owner, name, _through(handler, getattr(owner, name)))
        after_import("asyncio.proactor_events", self._replace_in_asyncio)

    def _replace_in_asyncio(self, module: Any) -> None:
        """On Windows, asyncio connects without the socket's own method."""
        loop = module.BaseProactorEventLoop
        loop.sock_connect = _through(self._connect_in_loop, loop.sock_connect)

    def _connect_in_loop(self, original: Any, loop: Any, sock: Any, address: Any) -> Any:
        return original(loop, sock, self._check(sock.family, address, "a connection to"))

    def _check(self, family: int, address: Any, action: str) -> Any:
        """Return the address to use, or raise."""
        if family in _INTERNET:
            host, port = os.fsdecode(address[0] or ""), int(address[1])
            if not self.endpoints.is_own_port(host, port):
                what = f"{action} {self._host_names.get(host, host)}:{port}"
                raise self.refuse(what, host, port)
        elif family == _UNIX:
            path = _socket_path(address)
            if os.path.exists(self._moved(path)):
                return self._moved(path)
            is_there = path.startswith("\0") or os.path.exists(path)
            if is_there and not self.endpoints.is_own_path(path):
                raise refusal(f"{action} the socket {path.replace(chr(0), '@')}", path)
        return address

    def _connect(self, original: Any, sock: Any, address: Any) -> Any:
        if not getattr(self._thread, "is_allowed", False):
            is_datagram = sock.type & socket.SOCK_DGRAM and sock.family in _INTERNET
            if is_datagram and type(sock) is socket.socket:
                # This sends nothing, and is the usual way to learn the machine's own address.
                if not self.endpoints.is_own_port(address[0], address[1]):
                    sock.__class__ = _Mute
            else:
                address = self._check(sock.family, address, "a connection to")
        with self.endpoints.permit(sock.fileno()):
            return original(sock, address)

    def _connect_ex(self, original: Any, sock: Any, address: Any) -> Any:
        try:
            return self._connect(original, sock, address)
        except ConnectionRefusedError:
            return errno.ECONNREFUSED

    def _send_to(self, original: Any, sock: Any, *args: Any) -> Any:
        return original(sock, *args[:-1], self._check(sock.family, args[-1], "a message to"))

    def _send_message(self, original: Any, sock: Any, *args: Any) -> Any:
        if len(args) == 4 and args[-1] is not None:
            return self._send_to(original, sock, *args)
        return original(sock, *args)

    def _bind(self, original: Any, sock: Any, address: Any) -> None:
        if sock.family == _UNIX and address:
            path = _socket_path(address)
            with files.unredirected() as shadow:
                if shadow and path[0] != "\0" and not shadow.zones.is_own(shadow.resolve(path)):
                    address = self._moved(path)
        files.despite_signals(original, sock, address)
        if sock.family in _INTERNET:
            self.endpoints.note(sock.getsockname()[1])
        elif sock.family == _UNIX:
            self.endpoints.note(_socket_path(sock.getsockname()))

    def _create_connection(self, original: Any, address: Any, *args: Any, **kwargs: Any) -> Any:
        if not getattr(self._thread, "is_allowed", False):
            self._check(socket.AF_INET, address, "a connection to")  # before the name is looked up
        return original(address, *args, **kwargs)

    def _look_up(self, original: Any, host: Any, *args: Any, **kwargs: Any) -> Any:
        found = original(host, *args, **kwargs)
        if host:
            self._host_names.update((entry[4][0], os.fsdecode(host)) for entry in found)
        return found

    def _moved(self, path: str) -> str:
        """A socket cannot lie in the shadow, whose paths are too long for one."""
        return os.path.join(self._temporary, hashlib.sha1(os.fsencode(path)).hexdigest()[:12])


class _Mute(socket.socket):
    """A datagram socket that is connected to somebody else's port."""

    __slots__ = ()

    def send(self, *args: Any) -> Any:
        host, port = self.getpeername()[:2]
        raise refusal(f"a message to {host}:{port}")

    sendall = sendmsg = send


def _socket_path(address: Any) -> str:
    path = os.fsdecode(address)
    return path if path.startswith("\0") else os.path.abspath(path)


def _through(handler: Any, original: Any) -> Any:
    @functools.wraps(original)
    def function(*args: Any, **kwargs: Any) -> Any:
        return handler(original, *args, **kwargs)

    return function
