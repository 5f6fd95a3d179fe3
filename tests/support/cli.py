"""Run the product as a user does."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from tests.support.forking import can_fork, run_forked

REPOSITORY = Path(__file__).resolve().parents[2]
CASES = REPOSITORY / "tests" / "cases"


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    out: Path

    @property
    def document(self):
        return json.loads((self.out / "matrix.json").read_text(encoding="utf-8"))

    @property
    def scenario(self):
        (scenario,) = self.document["scenarios"]
        return scenario

    def values(self, release):
        return next(run["values"] for run in self.scenario["runs"] if run["release"] == release)


def command(*arguments):
    return [sys.executable, "-m", "harness", *map(str, arguments)]


def harness(*arguments, cwd, status=0, env=None):
    """Run the command in `cwd`, and check its exit status and that it showed no traceback."""
    variables = os.environ | {"COLUMNS": "200"} | (env or {})
    if env is None and can_fork(variables):
        done = run_forked(arguments, cwd, variables)
    else:
        done = subprocess.run(
            command(*arguments), cwd=cwd, env=variables, capture_output=True, encoding="utf-8"
        )
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return Result(done.returncode, done.stdout, done.stderr, Path(cwd) / "results")


def write(folder, name, text):
    path = Path(folder) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path
