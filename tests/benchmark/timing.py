"""Run a command to its end, and say what it took."""

import contextlib
import subprocess
import sys
import tempfile
import time

import psutil

from harness.environments import Environments, Needs
from harness.releases import Catalogue

HARNESS = [sys.executable, "-m", "harness"]


def measure(command, folder, statuses=(0,), env=None):
    """The seconds, and the most bytes that the process itself held at any of 50 looks a second."""
    peak = 0
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = psutil.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
                process.wait(0.02)
        took = time.perf_counter() - began
        if process.returncode not in statuses:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read()[-4000:].decode(errors='replace')}")
    return took, peak


def seconds(command, folder, env=None):
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return time.perf_counter() - began


def plain_python(release, folder, *arguments):
    """The seconds that the release's own Python takes, with no harness around it."""
    catalogue = Catalogue()
    with Environments(catalogue) as environments:
        environment = environments.get(*catalogue.select(release), Needs())
        return seconds([environment.executable, *arguments], folder, environment.variables())


def row(*cells):
    return "| " + " | ".join(cells) + " |"


def heading(*cells):
    return row(*cells) + "\n" + "|---" * len(cells) + "|"
