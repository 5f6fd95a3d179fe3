"""Let the tests' commands share one import of scikit-learn for each environment.

A command starts a worker for each environment, which imports the libraries and then forks for
each run. Here that worker is itself forked, from a process that has done the slowest imports for an
earlier command. All that follows is the product's own code. This file is three programs, and the
last runs inside the environments, so it keeps to Python 3.6:

    share_imports(FOLDER)             in a command: start its workers through `ask`
    warm.py ask ADDRESS COMMAND...    hand the streams to a keeper, or else become the worker
    warm.py keep ADDRESS COMMAND...   do the imports, and fork a worker for each who asks
"""

import array
import json
import os
import socket
import sys

_SLOW = ("sklearn", "pandas")
_IDLE_SECONDS = 90
_LONGEST_REQUEST = 1 << 20


def share_imports(folder):
    import hashlib
    import subprocess

    class Popen(subprocess.Popen):
        def __init__(self, command, *rest, **options):
            if list(command[2:4]) == ["serve", "fork"] and _slow_imports(command):
                name = hashlib.sha1(repr((command[0], _slow_imports(command))).encode())
                address = os.path.join(folder, name.hexdigest()[:16])
                command = [sys.executable, "-I", "-S", __file__, "ask", address, *command]
            super().__init__(command, *rest, **options)

    subprocess.Popen = Popen


def _slow_imports(command):
    packages = {name.partition(".")[0] for name in command[4:]}
    return [name for name in _SLOW if name in packages]


def _ask(address, command):
    """An environment gets a keeper only when it is wanted again, as many are used just once."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as keeper:
        if os.path.exists(address + ".used") and not os.path.exists(address):
            _start_keeper(address, command)
        open(address + ".used", "w").close()
        try:
            keeper.connect(address)
            request = json.dumps([command[4:], os.getcwd(), dict(os.environ)]).encode()
            socket.send_fds(keeper, [request], [0, 1, 2])
            has_started = keeper.recv(1)
        except OSError:
            has_started = False
        if not has_started:
            os.execv(command[0], command)
        os.closerange(0, 3)
        keeper.recv(1)  # returns once the worker has ended


def _start_keeper(address, command):
    """It listens before it starts, so that the first request can wait for the imports."""
    import contextlib
    import subprocess

    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with listener, contextlib.suppress(OSError):  # another worker was quicker
        listener.bind(address)
        listener.listen()
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        keep = [command[0], __file__, "keep", address, *command]
        subprocess.Popen(keep, stdin=listener, cwd="/", start_new_session=True, **quiet)


def _keep(address, command):
    import importlib.util
    import signal

    del sys.path[0]
    listener = socket.fromfd(0, socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.settimeout(1)
    name, package = "_harness_probe", os.path.join(os.path.dirname(command[1]), "__init__.py")
    spec = importlib.util.spec_from_file_location(name, package)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    importlib.import_module(name + ".containment").prepare()
    server = importlib.import_module(name + ".server")
    server._preload(_slow_imports(command))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    idle = 0
    while idle < _IDLE_SECONDS and os.path.exists(address):
        try:
            asker, _ = listener.accept()
        except socket.timeout:
            idle += 1
            continue
        if not os.fork():
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            server.serve(True, _take_over(asker))
        asker.close()
        idle = 0
    os.unlink(address)


def _take_over(asker):
    """Take on the asker's streams, folder and variables, and return the modules to import."""
    request, rights, _, _ = asker.recvmsg(_LONGEST_REQUEST, socket.CMSG_SPACE(12))
    for number, descriptor in enumerate(array.array("i", rights[0][2])):
        os.dup2(descriptor, number)
        os.close(descriptor)
    modules, folder, variables = json.loads(request.decode())
    os.setsid()
    os.chdir(folder)
    os.environ.update(variables)
    asker.send(b"1")
    asker.detach()  # it stays open for as long as this worker lives
    return modules


if __name__ == "__main__":
    {"ask": _ask, "keep": _keep}[sys.argv[1]](sys.argv[2], sys.argv[3:])
