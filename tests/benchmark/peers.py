"""tox-uv and nox with uv, set up with the harness's own interpreters and package versions."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from harness.running.workers import LAUNCHER

# One thread each, as the harness has; and `from harness import record` for the book's scenarios.
VARIABLES = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONPATH": str(LAUNCHER.parent / "shim"),
}


class Peer:
    def __init__(self, folder, environments, jobs):
        self.folder = folder
        self.jobs = str(jobs)
        self.plans = {
            "r" + environment.release.replace(".", "_"): (
                os.path.realpath(environment.executable),
                [f"{name}=={version}" for name, version in environment.packages.items()],
            )
            for environment in environments
        }
        folder.mkdir()

    def remove_environments(self):
        shutil.rmtree(self.folder / f".{self.name}")


def may_fail(script):
    return Path(script).name == "ch07_ensemble.py"  # it breaks on 1.10.0, by design


class Tox(Peer):
    name = "tox"

    def command(self, scripts):
        commands = ["- " * may_fail(s) + f"python {shlex.quote(str(s))}" for s in scripts]
        sections = [
            f"[tox]\nenv_list = {','.join(self.plans)}\nno_package = true",
            _section("testenv", commands=commands, set_env=map("=".join, VARIABLES.items())),
            *(
                _section(f"testenv:{name}", base_python=[python], deps=pins)
                for name, (python, pins) in self.plans.items()
            ),
        ]
        (self.folder / "tox.ini").write_text("\n\n".join(sections))
        return [sys.executable, "-m", "tox", "run-parallel", "-p", self.jobs]


def _section(title, **settings):
    lines = (f"{key} =\n    " + "\n    ".join(values) for key, values in settings.items())
    return "\n".join([f"[{title}]", *lines])


class Nox(Peer):
    name = "nox"

    def command(self, scripts):
        steps = [(str(script), [0, 1] if may_fail(script) else [0]) for script in scripts]
        (self.folder / "noxfile.py").write_text(
            f"""
import nox

for name, (python, pins) in {self.plans!r}.items():

    @nox.session(name=name, python=python, venv_backend="uv", allow_parallel=True)
    def run(session, pins=pins):
        session.install(*pins)
        for script, codes in {steps!r}:
            session.run("python", script, env={VARIABLES!r}, success_codes=codes)
"""
        )
        # -R reuses the environments and skips their installs, which is nox at its fastest.
        return [sys.executable, "-m", "nox", "-R", "-j", self.jobs]
