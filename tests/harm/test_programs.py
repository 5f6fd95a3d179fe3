"""Other programs and compiled code: held back by the kernel, or else not started at all."""

import ctypes
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from harness.probe.containment.harmless import Judge, Start
from tests.harm.world import World, linux_only, outputs, runs_by_script
from tests.support.cli import command, write

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the lines need a POSIX shell")
needs_make = pytest.mark.skipif(not shutil.which("make"), reason="needs make")

RELEASE = "1.3.2"
START = """
import ctypes, os, signal, subprocess, sys
kept = os.path.join(os.environ["OUTSIDE"], "kept.txt")
"""
SEND = """
import socket, struct
libc, sock = ctypes.CDLL(None), socket.socket(type=socket.SOCK_DGRAM)
to = struct.pack("H", socket.AF_INET) + struct.pack("!H4B8x", int(os.environ["PORT"]), 127, 0, 0, 1)
address, text = ctypes.create_string_buffer(to), ctypes.create_string_buffer(b"x")
piece = ctypes.create_string_buffer(struct.pack("PN", ctypes.addressof(text), 1))
message = struct.pack("PIPN", ctypes.addressof(address), 16, ctypes.addressof(piece), 1)
message = ctypes.create_string_buffer(message, 64)
"""
# The script, and what it prints.
SUPERVISED = {
    "shell_loop": (
        "for number in range(200):\n    open('part%d' % number, 'w').close()\n"
        "os.system('for i in $(seq 0 199); do if [ -f part$i ]; then cp part$i done$i & fi; done;"
        " wait; ls done* | wc -l; rm part* done*')",
        "200",
    ),
    "timer": (
        "signal.signal(signal.SIGALRM, lambda *_: None)\n"
        "signal.setitimer(signal.ITIMER_REAL, 0.0005, 0.0005)\n"
        "print(sum(not (os.path.exists(kept) and os.listdir('.')) for _ in range(2000)))\n"
        "signal.setitimer(signal.ITIMER_REAL, 0)",
        "0",
    ),
    "woken_by_a_child": (
        "def wake(*_):\n    raise TimeoutError\n"
        "signal.signal(signal.SIGCHLD, wake)\nreading, _ = os.pipe()\n"
        "try:\n    subprocess.Popen(['sleep', '0.2'])\n    os.read(reading, 1)\n"
        "except TimeoutError:\n    print('woken')",
        "woken",
    ),
    "file_in_shared_memory": ("os.system('echo changed > $SHARED; cat $SHARED')", "changed"),
    "new_in_shared_memory": ("os.system('cp $SHARED $SHARED.new; cat $SHARED.new')", "kept"),
    "semaphores_and_segments": (
        "from multiprocessing import get_context, shared_memory\n"
        "with get_context('spawn').Lock():\n"
        "    made = shared_memory.SharedMemory(create=True, size=1)\n"
        "    made.buf[0] = 7\n    seen = shared_memory.SharedMemory(made.name)\n"
        "    print(seen.buf[0])\n"
        "    made.unlink()",
        "7",
    ),
    "about_a_redirected_file": (
        "open(kept + '.new', 'w').close()\n"
        "line = 'df $OUTSIDE/kept.txt.new && ls -l $OUTSIDE/kept.txt.new'\n"
        "done = subprocess.run(line, shell=True, capture_output=True)\n"
        "print(done.returncode, done.stderr)",
        "0 b''",
    ),
}
SENDERS = {
    "sendmsg": SEND + "libc.sendmsg(sock.fileno(), message, 0)",
    "sendmmsg": SEND + "libc.sendmmsg(sock.fileno(), message, 1, 0)",
}
# Where there is no supervisor, each is stopped in its first line.
STARTERS = {
    "shell": "subprocess.run('rm -f $OUTSIDE/kept.txt; echo x >> $OUTSIDE/log', shell=True)",
    "system": "os.system('echo x > ' + kept)",
    "program": "subprocess.call(['rm', kept])",
    "spawned": "os.spawnlp(os.P_WAIT, 'rm', 'rm', kept)",
    "isolated": "subprocess.call([sys.executable, '-I', '-c', 'import os; os.remove(%r)' % kept])",
    "library": "import xgboost; xgboost.Booster().save_model(kept)",
}
CONNECTORS = {
    "driver": "import psycopg2; psycopg2.connect('dbname=scores')",
    "windows_loop": (  # with no loop behind it, so that a call which got through would raise
        "import socket\nfrom asyncio.proactor_events import BaseProactorEventLoop as Loop\n"
        "Loop.sock_connect(None, socket.socket(), ('127.0.0.1', int(os.environ['PORT'])))"
    ),
}
STILL_RUN = {
    "python": "subprocess.check_call([sys.executable, '-c', 'import os; os.remove(%r)' % kept])",
    "line": "assert os.system('mkdir -p out && python -c \"print(1)\" > out/one.txt 2>&1') == 0",
    "questions": "import joblib, platform; joblib.cpu_count(True), platform.processor()",
}
MAKEFILE = """
all:
\tpython append.py && $(MAKE) count
count:
\t@cat rows.txt
harm:
\trm -f $(OUTSIDE)/kept.txt
"""


def furnished(folder, scripts):
    world = World(folder)
    write(world.outside, "kept.txt", "kept")
    write(world.project, "Makefile", "").write_text(MAKEFILE)
    write(world.project, "append.py", "open('rows.txt', 'a').write('row')")
    # Stand-ins for libraries that write and connect in compiled code.
    write(world.project, "psycopg2.py", "def connect(dsn):\n    print('connected')")
    library = "class Booster:\n    def save_model(self, fname):\n        print('written')"
    write(world.project, "xgboost.py", library)
    world.add_scripts({name: START + script for name, script in scripts.items()})
    return world, [f"{name}.py" for name in scripts]


@pytest.fixture(scope="module")
def supervised(tmp_path_factory):
    scripts = {name: script for name, (script, _) in SUPERVISED.items()} | SENDERS
    world, files = furnished(tmp_path_factory.mktemp("supervised"), scripts)
    shared = Path(f"/dev/shm/harness-test-{os.urandom(6).hex()}")
    shared.write_text("kept")
    try:
        with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
            datagrams.bind(("127.0.0.1", 0))
            datagrams.setblocking(False)
            port = str(datagrams.getsockname()[1])
            result = world.run(*files, "-r", RELEASE, SHARED=str(shared), PORT=port)
            yield runs_by_script(result), shared, datagrams
    finally:
        shared.unlink()
        shared.with_suffix(".new").unlink(missing_ok=True)


@linux_only
@pytest.mark.parametrize("name", SUPERVISED)
def test_a_program_sees_what_it_would_without_the_guard(supervised, name):
    assert outputs(supervised[0][name]) == {SUPERVISED[name][1]}


@linux_only
def test_files_in_shared_memory_are_redirected_and_compared(supervised):
    runs, shared, _ = supervised
    assert shared.read_text() == "kept" and not shared.with_suffix(".new").exists()
    assert any("/dev/shm/" in name for name in runs["file_in_shared_memory"][0]["values"])
    assert not any("/dev/shm/" in name for name in runs["semaphores_and_segments"][0]["values"])


@linux_only
@pytest.mark.parametrize("name", SENDERS)
def test_a_message_of_compiled_code_is_stopped(supervised, name):
    runs, _, datagrams = supervised
    (sentence,) = runs[name][0]["stopped"]
    assert "a message to 127.0.0.1" in sentence
    with pytest.raises(BlockingIOError):
        datagrams.recv(1)


@pytest.fixture(scope="module")
def unsupervised(tmp_path_factory, server):
    scripts = STARTERS | CONNECTORS | STILL_RUN
    world, files = furnished(tmp_path_factory.mktemp("unsupervised"), scripts)
    before = world.state()
    result = world.run(*files, "-r", RELEASE, HARNESS_NO_KERNEL="1", PORT=str(server.server_port))
    assert world.state() == before
    return result


@pytest.mark.parametrize("name", STARTERS)
def test_without_the_kernel_a_script_that_starts_a_program_is_stopped(unsupervised, name):
    (sentence,) = runs_by_script(unsupervised)[name][0]["stopped"]
    assert f"{name}.py:3" in sentence and "--allow-writes" in sentence


@pytest.mark.parametrize("name", STILL_RUN)
def test_without_the_kernel_pythons_and_questions_still_run(unsupervised, name):
    assert outputs(runs_by_script(unsupervised)[name]) == {""}


@pytest.mark.parametrize("name", CONNECTORS)
def test_without_the_kernel_connections_that_bypass_the_socket_are_stopped(unsupervised, name):
    (sentence,) = runs_by_script(unsupervised)[name][0]["stopped"]
    assert "a connection" in sentence and "--allow-network" in sentence


def test_the_user_is_told_that_the_kernel_does_not_help(unsupervised):
    assert "only Python's own writes" in " ".join(unsupervised.stdout.split())


def test_allow_writes_lets_programs_start(tmp_path):
    world, files = furnished(tmp_path, {"program": STARTERS["program"]})
    world.run(*files, "-r", RELEASE, "--allow-writes", HARNESS_NO_KERNEL="1")
    assert not (world.outside / "kept.txt").exists()


@needs_make
@pytest.mark.parametrize("no_kernel", ["", "1"], ids=["as on this platform", "as on macOS"])
def test_make_runs_each_recipe_once(tmp_path, no_kernel):
    world, _ = furnished(tmp_path, {})
    lines = "--command", "make", "--command", "make harm"
    runs = runs_by_script(world.run(*lines, "-r", RELEASE, HARNESS_NO_KERNEL=no_kernel))
    assert outputs(runs["make"]) == {"row"}
    assert (world.outside / "kept.txt").exists()
    assert runs["make harm"][0]["stopped"] or not no_kernel


def refuse_seccomp():
    """Have seccomp(2) fail from now on, as in a container that has only Landlock."""
    from harness.probe.containment.kernel.calls import SECCOMP

    steps = [(0x20, 0, 0, 0), (0x15, 0, 1, SECCOMP), (6, 0, 0, 0x50026), (6, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    libc, program = ctypes.CDLL(None), struct.pack("HP", len(steps), ctypes.addressof(code))
    assert libc.prctl(38, 1, 0, 0, 0) == libc.prctl(22, 2, program, 0, 0) == 0


@linux_only
def test_a_write_that_landlock_refused_is_no_all_clear(tmp_path):
    script = (
        "import _io\nprint(1)\ntry:\n    _io.FileIO(kept, 'w')\nexcept OSError:\n    print(2)\n"
    )
    world, files = furnished(tmp_path, {"caught": script})
    done = subprocess.run(
        command("run", *files, "-r", f"1.3.1,{RELEASE}", "--out", world.out, "-j", "1"),
        cwd=world.project,
        env=os.environ | world.variables | {"COLUMNS": "200"},
        preexec_fn=refuse_seccomp,
        capture_output=True,
        text=True,
    )
    assert (world.outside / "kept.txt").read_text() == "kept"
    assert "No verdict" in done.stdout and "a write by compiled code" in done.stdout


@pytest.mark.parametrize(
    ("line", "program"),
    [
        ("python3 a.py --rate 0.1 | tee log.txt && echo done > /dev/null", None),
        ("for n in 1 2; do SEED=$n python3 a.py; done", None),
        ("cd sub && rm -rf *.tmp; bash ../plain.sh", None),
        ("cd .. && rm kept", "a shell line"),
        ("cp a.py link", "cp"),
        ("rm -f l*", "rm"),
        ("rm -rf $HOME/x", "rm"),
        ("echo x >> ../kept", "a shell line that writes to ../kept"),
        ("echo x\nrm ~/x", "rm"),
        ("echo `rm ../kept`", "a shell line"),
        ('echo "$(rm ../kept)"', "a shell line"),
        ("$RM ../kept", "$RM"),
        ("./harm.sh", "harm.sh"),
        ("python3 -I a.py", "python3"),
        ("true && sed -i s/a/b/ ../kept", "sed"),
    ],
)
def test_what_is_not_understood_counts_as_harmful(tmp_path, line, program):
    own = tmp_path.resolve() / "run"
    write(own, "sub/a.tmp", "")
    write(own, "plain.sh", "#!/bin/sh\nset -e  \n# a note\npython3 a.py")
    write(own, "harm.sh", "#!/bin/sh\nrm ../kept").chmod(0o755)
    (own / "link").symlink_to(write(tmp_path, "kept", ""))
    judge = Judge({"own": [str(own)], "installed": [], "caches": [], "tools": str(own / "bin")})
    path = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])
    variables = {"PATH": path, "HARNESS_IN_CHILDREN": "{}"}
    assert judge.unguarded_in_line(line, Start(str(own), variables)) == program
