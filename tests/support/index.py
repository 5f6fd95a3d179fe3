"""A package index on loopback that serves chosen wheels, and misbehaves on request.

with Index() as index:
    index.add(make_wheel(tmp_path, "scikit-learn", "9.0"), uploaded="2030-01-01")
    index.configure(monkeypatch)    # as the user's index, or pass `index.url` around
    index.down = True
"""

import base64
import hashlib
import json
import os
import tarfile
import threading
import zipfile
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from packaging.utils import canonicalize_name

from harness.environments.locks import shipped_locks
from harness.environments.platforms import host_platform
from harness.releases import index as client
from harness.releases.settings import index_settings


def make_wheel(folder, name, version, *, files=None, requires=(), tag="py3-none-any", python=None):
    """A small valid wheel. By default it holds one package, which knows its version."""
    stem = f"{name.replace('-', '_')}-{version}"
    module = "sklearn" if name == "scikit-learn" else name.replace("-", "_")
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    metadata += [f"Requires-Python: {python}"] if python else []
    metadata += [f"Requires-Dist: {requirement}" for requirement in requires]
    members = {
        f"{module}/__init__.py": f"__version__ = {version!r}\n",
        **(files or {}),
        f"{stem}.dist-info/METADATA": "\n".join(metadata) + "\n",
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    record = f"{stem}.dist-info/RECORD"
    members[record] = "".join(f"{member},,\n" for member in [*members, record])
    path = Path(folder) / f"{stem}-{tag}.whl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return path


# A build backend that needs nothing from an index: it hands over the wheel that it carries.
_BACKEND = """
import glob, shutil

def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    (name,) = glob.glob("*.whl")
    shutil.copy(name, wheel_directory)
    return name
"""


def make_source(wheel):
    """A project's folder that builds into this wheel."""
    folder = wheel.with_name("-".join(wheel.name.split("-")[:2]))
    folder.mkdir()
    wheel.rename(folder / wheel.name)
    (folder / "backend.py").write_text(_BACKEND)
    (folder / "pyproject.toml").write_text(
        "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n"
    )
    return folder


def make_archive(wheel):
    """A source archive that builds into this wheel."""
    folder = make_source(wheel)
    with tarfile.open(path := Path(f"{folder}.tar.gz"), "w:gz") as archive:
        archive.add(folder, folder.name)
    return path


def real_wheel(folder, version):
    """Download the published wheel that the lock of this scikit-learn release uses here."""
    target = shipped_locks().lock(version, host_platform()).target
    settings = index_settings()
    wheel = next(
        wheel
        for wheel in client.configured_wheels("scikit-learn", settings)
        if wheel.filename.split("-")[1] == version and target.accepts(wheel.filename)
    )
    path = Path(folder) / wheel.filename
    client.download(wheel, path, settings)
    return path


@dataclass
class File:
    project: str
    content: bytes
    uploaded: str
    yanked: bool


class Index:
    """Set any of these attributes at any time."""

    down = False  # answer everything with 503
    delay = 0.0  # seconds before each answer
    fail_midway = False  # drop the connection halfway through each wheel
    stall_midway = False  # or go silent there, after setting `stalled`
    upload_times = True
    hashes = True
    wrong_hash = False  # serve other bytes than the listed hash is of
    credentials = None  # (user, password) that every request must carry

    failures = 0  # answer so many of the next requests with 503
    missing = 404  # the answer for what it lacks

    def __init__(self, tls=None):
        """`tls` is a server's SSL context."""
        self.files = {}
        self.requests = []
        self.stalled = threading.Event()
        self.resume = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._scheme = "https" if tls else "http"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self._server.index = self
        self._server.handle_error = lambda *_: None  # clients hang up on purpose here

    def dates(self, file):
        return self.upload_times and file.uploaded

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        """From now on, connections are refused."""
        self.resume.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def url(self):
        """The address, with the credentials that the index wants at this moment."""
        login = ":".join(quote(part, safe="") for part in self.credentials or ())
        host = f"127.0.0.1:{self._server.server_port}"
        return f"{self._scheme}://{login}{'@' if login else ''}{host}/simple"

    def add(self, file, uploaded="2020-01-01", yanked=False):
        project = canonicalize_name(file.name.partition("-")[0])
        self.files[file.name] = File(project, file.read_bytes(), uploaded, yanked)

    def configure(self, monkeypatch):
        """Make this the only index of this process and its children."""
        forget_indexes(monkeypatch)
        monkeypatch.setenv("PIP_INDEX_URL", self.url)
        monkeypatch.setenv("UV_HTTP_RETRIES", "0")


def forget_indexes(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("UV_NO_CONFIG", "1")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index = self.server.index
        index.requests.append(self.path)  # a whole address, if it is asked as a proxy
        index.resume.wait(index.delay)
        kind, _, name = unquote(urlsplit(self.path).path).strip("/").partition("/")
        index.failures -= 1
        if index.down or index.failures >= 0:
            self._answer(503)
        elif index.credentials and not self._knows(index.credentials):
            self._answer(401)
        elif kind == "simple" and any(file.project == name for file in index.files.values()):
            self._answer(200, _page(index, name), "application/vnd.pypi.simple.v1+json")
        elif kind == "files" and name in index.files:
            self._send_wheel(index, index.files[name].content)
        else:
            self._answer(index.missing)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass

    def _knows(self, credentials):
        token = base64.b64encode(":".join(credentials).encode()).decode()
        return self.headers.get("Authorization") == f"Basic {token}"

    def _send_wheel(self, index, content):
        if index.wrong_hash:  # still a valid archive: this gives it a one-letter comment
            content = content[:-2] + b"\x01\x00!"
        cut = index.fail_midway or index.stall_midway
        self._answer(200, content, sent=len(content) // 2 if cut else None)
        if index.stall_midway and self.command == "GET":
            index.stalled.set()
            index.resume.wait()

    def _answer(self, status, body=b"", kind="application/octet-stream", sent=None):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:sent])


def _page(index, project):
    files = [
        {
            "filename": name,
            "url": f"/files/{quote(name)}",
            "hashes": {"sha256": hashlib.sha256(file.content).hexdigest()} if index.hashes else {},
            "yanked": file.yanked,
            **({"upload-time": f"{file.uploaded}T12:00:00Z"} if index.dates(file) else {}),
        }
        for name, file in index.files.items()
        if file.project == project
    ]
    return json.dumps({"meta": {"api-version": "1.0"}, "name": project, "files": files}).encode()
