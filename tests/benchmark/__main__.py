"""Time the harness beside tox-uv and nox with uv: `nox -s bench`.

Everything runs in this one process's lifetime, on the same Pythons, packages, scripts and cores,
in caches of its own that start empty. Capture is on, explanation is off, and reports are written.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.commands.options import Options
from harness.commands.scenarios import bundled_folder
from harness.environments import Environments
from harness.releases import Catalogue
from tests.benchmark.peers import Nox, Tox
from tests.benchmark.scripts import write_scripts

JOBS = Options().job_count
HARNESS = [sys.executable, "-m", "harness"]


def seconds(command, folder):
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return time.perf_counter() - began


class Bench:
    def __init__(self, folder, releases, repeats):
        self.cache = folder / "cache"
        self.project = folder / "project"
        self.scripts = write_scripts(self.project)
        self.flags = ["--no-explain", "-j", str(JOBS), *(["-r", releases] if releases else [])]
        self.repeats = repeats
        os.environ.update(HARNESS_CACHE_DIR=str(self.cache), UV_CACHE_DIR=str(folder / "uv"))
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

        self.empty_cache = self.ours(self.scripts[:1])
        catalogue = Catalogue()
        chosen = catalogue.select(releases) if releases else catalogue.defaults()
        with Environments(catalogue) as environments:
            self.environments = [environments.get(release) for release in chosen]
        self.peers = [peer(folder / peer.name, self.environments, JOBS) for peer in (Tox, Nox)]

    def ours(self, scripts):
        return seconds([*HARNESS, "run", *scripts, *self.flags], self.project)

    def theirs(self, scripts):
        return [seconds(peer.command(scripts), peer.folder) for peer in self.peers]

    def both(self, scripts, repeats):
        """Turn and turn about, so that a slow minute of the machine hits all alike."""
        rounds = [[self.ours(scripts), *self.theirs(scripts)] for _ in range(repeats)]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]

    def first_run(self):
        shutil.rmtree(self.cache / "environments")
        for bytecode in list((self.cache / "packages").rglob("__pycache__")):
            shutil.rmtree(bytecode)
        for peer in self.peers:
            peer.remove_environments()
        return self.both(self.scripts[:1], 1)

    def edit_to_table(self):
        script = self.scripts[0]
        command = [*HARNESS, "run", script, "--watch", *self.flags]
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=self.project, text=True, **streams) as host:
            times = []
            for edit in range(self.repeats + 1):
                began = time.perf_counter()
                if edit:
                    script.write_text(f"{script.read_text()}print({edit})\n")
                next(line for line in host.stderr if line.startswith("Watching"))
                times.append(time.perf_counter() - began)
            host.terminate()
        return statistics.median(times[1:])

    def bare_imports(self):
        lines = self.scripts[0].read_text().splitlines()
        code = "\n".join(line for line in lines if line.startswith("from "))

        def run(environment):
            command = [environment.executable, "-c", code]
            subprocess.run(command, env=environment.variables(), check=True, capture_output=True)

        began = time.perf_counter()
        with ThreadPoolExecutor(JOBS) as pool:
            list(pool.map(run, self.environments))
        return time.perf_counter() - began

    def rows(self):
        one = self.scripts[:1]
        yield "First run, empty caches", 1, [self.empty_cache, *self.from_empty_caches(one)]
        yield "First run, downloads at hand", 0.5, self.first_run()
        again = self.both(one, self.repeats)
        yield "One small script", 0.75, again
        yield "(its imports alone)", None, [self.bare_imports(), *again[1:]]
        yield "An edit under --watch", 0.15, [self.edit_to_table(), *again[1:]]
        self.both(self.scripts[-1:], 1)  # it imports what the others do, so all is compiled
        yield "10 small scripts", 0.25, self.both(self.scripts[:10], 1)
        yield "30 small scripts", 0.15, self.both(self.scripts[:30], 1)
        self.ours([])
        book = sorted(bundled_folder().glob("[!_]*.py"))
        yield "The bundled matrix again", 0.1, [self.ours([]), *self.theirs(book)]

    def from_empty_caches(self, scripts):
        for peer in self.peers:
            shutil.rmtree(os.environ["UV_CACHE_DIR"], ignore_errors=True)
            yield seconds(peer.command(scripts), peer.folder)


def main():
    parser = argparse.ArgumentParser(prog="nox -s bench --", description=__doc__)
    parser.add_argument("-r", "--releases", metavar="SPEC", help="default: the default matrix")
    parser.add_argument("--repeats", type=int, default=3, help="for the short rows")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="harness-bench-") as folder:
        bench = Bench(Path(folder), args.releases, args.repeats)
        print(f"{len(bench.environments)} releases, {JOBS} at a time\n")
        print("| Work | harness | tox-uv | nox with uv | Ratio | Target |")
        print("|---|---|---|---|---|---|")
        for name, target, (ours, *theirs) in bench.rows():
            times = " | ".join(f"{each:.1f} s" for each in (ours, *theirs))
            print(f"| {name} | {times} | {ours / min(theirs):.2f} | {target or ''} |", flush=True)
        helps = [seconds([*HARNESS, "--help"], folder) for _ in range(9)]
        print(f"\nharness --help: {statistics.median(helps) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
