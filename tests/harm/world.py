"""A user's machine in a folder, with a home, a project and a server that keeps a log."""

import gzip
import http.server
import os
import sys
import threading

import pytest

from harness.cache import cache_root
from tests.support.cli import harness, write

OLD, NEW = "0.19.0", "1.10.0"  # on the oldest and on the newest Python
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux's kernel backs this")


class World:
    def __init__(self, folder):
        self.folder = folder.resolve() / "world"
        self.home, self.project, self.outside = (
            self.folder / name for name in ("home", "project", "outside")
        )
        self.out = folder / "out"
        for each in (self.home, self.project, self.outside):
            each.mkdir(parents=True)
        self.variables = {
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "XDG_CACHE_HOME": str(self.home / ".cache"),
            "HARNESS_CACHE_DIR": str(cache_root()),
            "OUTSIDE": str(self.outside),
            "PROJECT": str(self.project),
            "PWD": str(self.project),
            "no_proxy": "127.0.0.1,localhost",
        }

    def state(self):
        """Everything about its files that a run must leave alone."""
        found = {}
        for path in self.folder.rglob("*"):
            status = os.lstat(path)
            content = path.read_bytes() if path.is_file() else None
            found[str(path)] = content, status.st_mode, status.st_mtime_ns
        return found

    def add_scripts(self, scripts):
        write(self.project, "pyproject.toml", "tool.harness.independent = true")  # they share files
        for name, text in scripts.items():
            write(self.project, f"{name}.py", text)

    def run(self, *arguments, status=None, command="run", jobs=1, **variables):
        arguments = (command, *arguments, "--out", self.out, "-j", jobs)
        result = harness(
            *arguments, cwd=self.project, status=status, env=self.variables | variables
        )
        result.out = self.out
        return result


def runs_by_script(result):
    return {scenario["name"]: scenario["runs"] for scenario in result.document["scenarios"]}


def outputs(runs):
    """What each run printed, once it is clear that it ended well and that nothing was stopped."""
    for run in runs:
        assert run["status"] == "ok", (run["error"] and run["error"]["traceback"]) or run["reason"]
        assert run["stopped"] == []
    return {run["output"].strip() for run in runs}


class Server(http.server.ThreadingHTTPServer):
    """Each answer holds the number of its request, so that no two downloads are alike."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.connections = 0
        self.pages = {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def verify_request(self, request, address):
        self.connections += 1
        return True


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.requests.append(f"{self.command} {self.path}")
        self.rfile.read(int(self.headers.get("content-length", 0)))
        body = f"a,b\n1,{len(self.server.requests)}\n".encode()
        body = self.server.pages.get(self.path, body)
        self.send_response({"/moved": 302, "/missing": 404}.get(self.path, 200))
        self.send_header("Location", "/target")
        if "gzip" in self.headers.get("accept-encoding", ""):
            body = gzip.compress(body)
            self.send_header("Content-Encoding", "gzip")
        if self.path == "/chunked":
            body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
            self.send_header("Transfer-Encoding", "chunked")
        else:
            self.send_header("Content-Length", str(len(body) + (self.path == "/cut")))
        self.close_connection = self.path == "/cut"
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_GET

    def log_message(self, *arguments):
        pass
