"""Scripts that download, that send, and that talk to their own workers."""

import socket
import tempfile

import pytest

from tests.harm.world import NEW, OLD, Server, World, linux_only, outputs, runs_by_script

START = """
import os, socket, subprocess, sys, urllib.request
url, port = os.environ["URL"], int(os.environ["PORT"])
"""
DOWNLOADS = {
    "with_urllib": "print(urllib.request.urlopen(url + '/plain').read())",
    "again": "print(open(urllib.request.urlretrieve(url + '/plain')[0], 'rb').read())",
    "chunked": "print(urllib.request.urlopen(url + '/chunked', timeout=20).read())",
    "with_requests": (
        "import requests\nwith requests.Session() as session:\n"
        "    print(session.get(url + '/moved').content, session.get(url + '/missing').status_code)"
    ),
    "in_a_child": (
        "code = 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read())'\n"
        "subprocess.check_call([sys.executable, '-c', code, url + '/plain'])"
    ),
}
# Each sends in its first line.
SENDERS = {
    "post": "urllib.request.urlopen(url + '/publish', b'scores')",
    "get_with_a_body": "urllib.request.urlopen(urllib.request.Request(url, b'x', method='GET'))",
    "put_with_requests": "import requests; requests.put(url, b'model')",
    "mail": "import smtplib; smtplib.SMTP('127.0.0.1', port)",
    "caught": "socket.socket().connect_ex(('127.0.0.1', port))",
    "datagram": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', port))",
    "connected_datagram": (
        "s = socket.socket(type=socket.SOCK_DGRAM); s.connect(('127.0.0.1', port)); s.send(b'x')"
    ),
}
BY_THE_KERNEL = {
    "shell": "subprocess.call(['bash', '-c', 'echo x > /dev/tcp/127.0.0.1/$PORT'])",
    "compiled": "import _socket; _socket.socket().connect(('127.0.0.1', port))",
}
OWN_WORKERS = """
import http.server, multiprocessing, threading, time

class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.send_response(201)
        self.end_headers()

worker = http.server.HTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=worker.serve_forever, daemon=True).start()
print(urllib.request.urlopen("http://localhost:%d" % worker.server_port, b"").status)
with multiprocessing.get_context("fork").Manager() as manager:
    print(list(manager.list([1])))

import _socket  # as compiled code binds and connects
late = _socket.socket()
late.bind(("127.0.0.1", 0))
print(socket.socket().connect_ex(late.getsockname()) != 0)  # it is not up yet
late.listen()
_socket.socket().connect(late.getsockname())
"""


def world_with(folder, server, scripts):
    world = World(folder)
    world.add_scripts({name: START + script for name, script in scripts.items()})
    world.variables |= {"URL": server.url, "PORT": str(server.server_port)}
    return world


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory, server):
    cut = "urllib.request.urlopen(url + '/cut').read()"
    world = world_with(tmp_path_factory.mktemp("downloads"), server, DOWNLOADS | {"cut": cut})
    return runs_by_script(world.run(".", "-r", f"{OLD},{NEW}", "--no-explain"))


@pytest.mark.parametrize("name", DOWNLOADS)
def test_every_release_gets_the_same_download(downloaded, name):
    (output,) = outputs(downloaded[name])
    assert output.startswith(r"b'a,b\n1,")


def test_each_download_is_fetched_once(downloaded, server):
    paths = sorted(request[4:] for request in server.requests if request != "GET /cut")
    assert paths == ["/chunked", "/missing", "/moved", "/plain", "/target"]


def test_half_a_download_is_not_passed_off_as_whole(downloaded):
    assert all("cut short" in run["error"]["message"] for run in downloaded["cut"])


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    with (
        Server() as server,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
        socket.socket(socket.AF_UNIX) as database,
        tempfile.TemporaryDirectory() as short,
    ):
        datagrams.bind(server.server_address)
        database.bind(f"{short}/db")
        database.listen()
        scripts = SENDERS | BY_THE_KERNEL | {"own_workers": OWN_WORKERS}
        scripts["unix"] = f"socket.socket(socket.AF_UNIX).connect('{short}/db')"
        world = world_with(tmp_path_factory.mktemp("senders"), server, scripts)
        result = world.run(".", "-r", f"{OLD},{NEW}", "--no-explain")
        datagrams.setblocking(False)
        database.setblocking(False)
        yield result, server, datagrams, database


@linux_only
def test_no_connection_is_made(sent):
    _, server, datagrams, database = sent
    assert server.connections == 0
    with pytest.raises(BlockingIOError):
        datagrams.recv(1)
    with pytest.raises(BlockingIOError):
        database.accept()


@pytest.mark.parametrize(
    "name", [*SENDERS, *(pytest.param(name, marks=linux_only) for name in BY_THE_KERNEL)]
)
def test_a_stop_names_the_line_the_host_and_the_option(sent, name):
    result, server, _, _ = sent
    for run in runs_by_script(result)[name]:
        (sentence,) = run["stopped"]
        assert f"{name}.py:3" in sentence
        assert f"127.0.0.1:{server.server_port}, which --allow-network allows" in sentence


@linux_only
def test_a_scripts_own_workers_are_unaffected(sent):
    assert outputs(runs_by_script(sent[0])["own_workers"]) == {"201\n[1]\nTrue"}


def test_allow_network_lets_a_script_send(tmp_path):
    with Server() as server:
        world = world_with(tmp_path, server, {"post": SENDERS["post"]})
        world.run("post.py", "-r", NEW, "--allow-network")
    assert server.requests == ["POST /publish"]


def test_a_stop_is_no_finding_about_a_release(tmp_path):
    script = "import sklearn\nprint(1)\nif sklearn.__version__ > '1.3.2':\n    " + SENDERS["post"]
    with Server() as server:
        world = world_with(tmp_path, server, {"post": script})
        result = world.run("post.py", "-r", "1.3.2,1.4.0")
    assert (result.document["verdict"]["status"], result.scenario["changes"]) == ("unknown", [])
    told = " ".join(result.stdout.split())
    assert f"post.py:6: an HTTP POST to 127.0.0.1:{server.server_port}" in told
    assert "--allow-network" in told


def test_a_stop_in_a_suite_costs_only_its_own_test(tmp_path):
    suite = f"def test_sends():\n    {SENDERS['post']}\ndef test_fails():\n    assert False\n"
    with Server() as server:
        world = world_with(tmp_path, server, {"tests/test_it": suite})
        result = world.run("--pytest", "tests", "-r", "1.3.2")
    runs = {name.rpartition("::")[2]: runs[0] for name, runs in runs_by_script(result).items()}
    assert [len(runs[name]["stopped"]) for name in ("test_sends", "test_fails")] == [1, 0]
    assert server.connections == 0


NOTICES = {
    "notice": "urllib.request.urlopen(url + '/notice?release=' + release)",
    "signed": (
        "urllib.request.urlopen(urllib.request.Request(url + '/signed', None, {'X': release}))"
    ),
    "fails_halfway": (
        "urllib.request.urlopen(url + '/first')\nassert release == '1.3.2'\n"
        "urllib.request.urlopen(url + '/second')"
    ),
}


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_only_one_run_of_a_script_sends(tmp_path, jobs):
    start = "from sklearn import __version__ as release\nprint(1)\n"
    with Server() as server:
        world = world_with(tmp_path, server, {n: start + text for n, text in NOTICES.items()})
        result = world.run(".", "-r", "1.3.1,1.3.2", "--no-explain", jobs=jobs)
    paths = sorted(request[4:].partition("?")[0] for request in server.requests)
    assert paths == ["/first", "/notice", "/second", "/signed"]
    runs = runs_by_script(result)
    (sentence,) = [each for run in runs["notice"] for each in run["stopped"]]
    assert "notice.py:5" in sentence and "its first run did not ask for" in sentence
    assert outputs([*runs["signed"], runs["fails_halfway"][1]]) == {"1"}
    assert f"127.0.0.1:{server.server_port}/notice?…" in " ".join(result.document["notes"])
