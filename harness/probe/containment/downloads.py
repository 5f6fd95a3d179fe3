"""Let plain downloads through, once for all of a command's runs, and stop every other request.

`http.client` lies under urllib, urllib3 and requests. Its connections get a stand-in for a socket,
so that nothing is connected until the request has been seen. A GET can carry a notice in its
address, so only one run of a script may ask for anything new: see `transcript`.
"""

import collections
import contextlib
import functools
import os
import shutil
import socket
import sys
from types import FrameType
from typing import IO, Any, Counter, Dict, Iterator, List, Optional, Tuple

from . import journal
from .sockets import Sockets
from .transcript import Transcript, name_of

# These differ between stacks that ask for the same thing.
_INCIDENTAL = (b"user-agent", b"connection", b"accept-encoding")
_FRAMING = ("transfer-encoding", "content-length", "connection", "keep-alive")
_TRY_AGAIN = (202, 408, 425, 429, 500, 502, 503, 504)
# A process that asks more often than this is waiting for the answer to change.
_REPLAYS = 10
# In place of the file of an answer: nothing was sent, since no connection could be made.
_UNSENT = ""
# The endings of the files that hold an error's message in place of an answer.
_ERRORS = {".timeout": socket.timeout, ".broken": ConnectionResetError}


class Request:
    def __init__(self, data: bytes) -> None:
        head, _, body = data.partition(b"\r\n\r\n")
        self.line, *lines = head.split(b"\r\n")
        self.method = self.line.partition(b" ")[0].decode("latin-1")
        fields = (line.partition(b":") for line in lines)
        self.headers: List[Tuple[bytes, bytes]] = [(n, value.strip()) for n, _, value in fields]
        named = {name.lower(): value for name, value in self.headers}
        sends = body or named.get(b"content-length", b"0") != b"0"
        sends = sends or b"transfer-encoding" in named or b"upgrade" in named
        self.is_download = self.method in ("GET", "HEAD") and not sends
        self.host = named.get(b"host", b"").decode("latin-1")
        self._range = named.get(b"range", b"")
        # Every client that takes gzip gets the same bytes, whatever else it could take.
        self._encoding = b"gzip" if b"gzip" in named.get(b"accept-encoding", b"") else b"identity"

    @property
    def shown(self) -> str:
        """The address without its query, which may hold a key or a result."""
        target = self.line.split(b" ")[1].decode("latin-1")
        path, mark, _ = target.partition("?")
        return (self.host if path.startswith("/") else "") + path + ("?…" if mark else "")

    def address(self) -> object:
        """Return what it asks for, without the headers that a signature or a date is in."""
        return self.line, self._range, self._encoding

    def identity(self) -> object:
        headers = sorted((n.lower(), v) for n, v in self.headers if n.lower() not in _INCIDENTAL)
        return self.line, headers, self._encoding

    def encoded(self) -> bytes:
        headers = [field for field in self.headers if field[0].lower() != b"accept-encoding"]
        lines = (b": ".join(field) for field in [*headers, (b"Accept-Encoding", self._encoding)])
        return b"\r\n".join([self.line, *lines, b"", b""])


class Downloads:
    def __init__(self, settings: Dict[str, Any], sockets: Sockets) -> None:
        self.sockets = sockets
        self._settings = settings
        self._counts: Counter[str] = collections.Counter()

    def defer_connections(self, client: Any) -> None:
        """Have each new connection of the module `http.client` connect to a stand-in."""
        original = client.HTTPConnection.__init__

        @functools.wraps(original)
        def start(connection: Any, *args: Any, **kwargs: Any) -> None:
            original(connection, *args, **kwargs)
            connection.connect = functools.partial(self._connect, connection)

        client.HTTPConnection.__init__ = start

    def _connect(self, connection: Any) -> None:
        if self.sockets.endpoints.is_own_port(connection.host, connection.port):
            type(connection).connect(connection)
            return
        connection.sock = _DeferredSocket(self, connection)
        # Or urllib3 would warn now. The certificate is checked when the connection is made.
        connection.is_verified = connection.proxy_is_verified = True

    def answer(self, connection: Any, request: Request) -> IO[bytes]:
        """Return the response as a file, which the first run to ask for it has fetched."""
        server = connection.default_port, connection.host, connection.port, request.host
        address, identity = name_of(server, request.address()), name_of(server, request.identity())
        turn, count = self._counts[address], self._counts[identity]
        self._counts.update((address, identity))
        shared = os.path.join(self._settings["downloads"], f"{identity}-{count // _REPLAYS}")
        transcript = Transcript(self._settings)
        transcript.note_asked(address)
        path: Optional[str] = _UNSENT
        if not (
            os.path.exists(shared) or _is_for_a_data_set() or transcript.may_send(address, turn)
        ):
            path = transcript.latest_answer_to(address, turn)
        if path is None:
            what = f"a request to {request.host} for an address that its first run did not ask for"
            raise self.sockets.refuse(what, connection.host, connection.port)
        try:
            path = path or self._fetch_once(connection, request, shared)
        finally:
            transcript.add(address, turn, path)
        journal.note(download=request.shown)
        error = _ERRORS.get(os.path.splitext(path)[1])
        if error is not None:
            with open(path, encoding="utf-8") as message:
                raise error(message.read())
        return open(path, "rb")

    def _fetch_once(self, connection: Any, request: Request, shared: str) -> str:
        """Return the file of the answer, which is `shared` unless asking again may give another."""
        with _locked(shared + ".lock"):
            if os.path.exists(shared):
                return shared
            draft = f"{shared}-{name_of(self._settings['state'], os.getpid(), self._counts)}"
            stand_in, connection.sock = connection.sock, None
            try:
                with self.sockets.allowed():
                    type(connection).connect(connection)  # with its own proxy and certificates
                path = _exchange(connection.sock, request, stand_in.timeout, draft)
            finally:
                if connection.sock is not None:
                    connection.sock.close()
                connection.sock = stand_in
            if path is not None:
                return path
            with contextlib.suppress(FileExistsError):  # on Windows, the first one counts
                os.rename(draft, shared)
            return shared


def _is_for_a_data_set() -> bool:
    """scikit-learn has other addresses for its data in each release, and none holds a result."""
    frame: Optional[FrameType] = sys._getframe()
    functions = []
    while frame is not None:
        if frame.f_globals.get("__name__", "").startswith("sklearn.datasets"):
            functions.append(frame.f_code.co_name)
        frame = frame.f_back
    return bool(functions) and "fetch_file" not in functions


def _exchange(sock: Any, request: Request, timeout: Any, path: str) -> Optional[str]:
    """Store the answer at `path`. Returns None if it is final, and else the file that holds it."""
    client = sys.modules["http.client"]
    try:
        sock.sendall(request.encoded())
        if timeout is not None:
            sock.settimeout(timeout)
        with client.HTTPResponse(sock, method=request.method) as response:
            response.begin()
            _store(response, path)
            if response.length:
                raise ConnectionResetError(f"The download from {request.host} was cut short")
            return path if response.status in _TRY_AGAIN else None
    except (OSError, client.HTTPException) as error:
        path += ".timeout" if isinstance(error, socket.timeout) else ".broken"
        with open(path, "w", encoding="utf-8") as file:
            file.write(str(error))
        return path


def _store(response: Any, path: str) -> None:
    """The stored response ends with its file, so that its connection is never used again."""
    lines = [f"HTTP/1.1 {response.status} {response.reason}", "Connection: close"]
    lines += [f"{n}: {value}" for n, value in response.getheaders() if n.lower() not in _FRAMING]
    if response.getheader("content-length") and not response.chunked:
        lines.append("Content-Length: " + response.getheader("content-length"))
    with open(path, "wb") as file:
        file.write("\r\n".join([*lines, "", ""]).encode("latin-1"))
        shutil.copyfileobj(response, file)


@contextlib.contextmanager
def _locked(path: str) -> Iterator[None]:
    with open(path, "wb") as file:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield


class _DeferredSocket:
    """As much of a socket as an HTTP connection uses."""

    def __init__(self, downloads: Downloads, connection: Any) -> None:
        self.timeout = None
        self._downloads = downloads
        self._connection = connection
        self._response: Any = None

    def sendall(self, data: bytes) -> None:
        request, connection = Request(bytes(data)), self._connection
        if not request.is_download:
            host = request.host or f"{connection.host}:{connection.port}"
            what = f"an HTTP {request.method} to {host}"
            raise self._downloads.sockets.refuse(what, connection.host, connection.port)
        self._response = self._downloads.answer(connection, request)

    def makefile(self, *args: Any, **kwargs: Any) -> Any:
        return self._response

    def settimeout(self, timeout: Any) -> None:
        self.timeout = timeout if isinstance(timeout, (int, float)) else None  # type: ignore[assignment]

    def setsockopt(self, *args: Any) -> None:
        pass

    def shutdown(self, how: int) -> None:
        pass

    def close(self) -> None:
        pass
