"""Score `causes[].upstream` on changes that the changelogs tell of.

    python -m tests.accuracy.upstream [--set known|fixes|further|blind] [CASE...]

A case is a few lines after `DATA`, two `releases`, the `pull_requests` that made the change, and
the `functions` in which they made it. The labels are model-labelled, from the changelog and the
sources. A case whose releases give the same results, or that a parameter undoes, is not counted.
Any further TOML file in this folder is a set too, so that new cases can be scored apart.
"""

import argparse
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from tests.support.cli import Result, write

DATA = """\
import numpy as np
rng = np.random.RandomState(0)
X = rng.randn(120, 6)
target = X.dot([3, -2, 1, 0.5, 0, 0]) + rng.randn(120) + 5
binary = (target + rng.randn(120) > 5).astype(int)
classes = np.digitize(target + rng.randn(120), [3, 6])
weights = rng.uniform(0.5, 3, 120)
"""
SETS = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def causes_of(cases):
    """Run the cases, one command for each pair of releases, and yield each with its causes."""
    for releases in dict.fromkeys(tuple(case["releases"]) for case in cases.values()):
        names = [name for name, case in cases.items() if tuple(case["releases"]) == releases]
        with tempfile.TemporaryDirectory() as folder:
            files = [write(folder, f"{name}.py", DATA + cases[name]["code"]).name for name in names]
            spec = ",".join(each + ".0" * (each.count(".") < 2) for each in releases)
            options = ("-r", spec, "--seeds", "0", "-j", "1", "-q")
            command = [sys.executable, "-m", "harness", "run", *files, *options]
            done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
            assert "Traceback (most recent call last)" not in done.stderr, done.stderr
            result = Result(done.returncode, done.stdout, done.stderr, Path(folder) / "results")
            document = result.document
        for scenario in document["scenarios"]:
            causes = [cause for change in scenario["changes"] for cause in change["causes"]]
            yield Path(scenario["name"]).stem, causes


def score(case, causes):
    """Return what the case counts for, and a line about it."""
    found = [cause["upstream"] for cause in causes if cause.get("upstream")]
    if not found and not any(cause["kind"] == "implementation" for cause in causes):
        return [], "not counted: " + (", ".join(cause["kind"] for cause in causes) or "no change")
    marks = ["reproduced"]
    cited = [set(each["pull_requests"]) for each in found if "pull_requests" in each]
    if any(numbers.isdisjoint(case["pull_requests"]) for numbers in cited):
        marks.append("another's pull request")
    elif cited:
        marks.append("own pull request")
    nearest = [entry for each in found for entry in each.get("nearest", ())]
    near = {number for entry in nearest for number in entry["pull_requests"]}
    if not cited and near.intersection(case["pull_requests"]):
        marks.append("own among the nearest")
    named = [
        [each["function"], *each.get("together_with", ())] for each in found if "function" in each
    ]
    endings = tuple(f".{name}" for name in case["functions"])
    if any(f".{name}".endswith(endings) for names in named for name in names):
        marks.append("own function")
    elif named:
        marks.append("other function")
    told = [[each.get(key) for key in ("mention", "evidence")] for each in found]
    return marks, f"{', '.join(marks[1:]) or 'nothing'}: {cited} {named} {told}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--set", choices=SETS)
    parser.add_argument("names", nargs="*", metavar="CASE")
    arguments = parser.parse_args()
    for title in [arguments.set] if arguments.set else SETS:
        cases = tomllib.loads(SETS[title].read_text(encoding="utf-8"))
        cases = {name: case for name, case in cases.items() if name in (arguments.names or cases)}
        counts = Counter()
        for name, causes in causes_of(cases):
            marks, line = score(cases[name], causes)
            counts.update(marks)
            print(f"{name:28} {line}", flush=True)
        if cases:
            print(f"{title}: {dict(counts)}\n")


if __name__ == "__main__":
    main()
