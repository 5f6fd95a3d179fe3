"""Measure `harness upgrade`, with plain Python on both sides as the judge.

    python -m tests.accuracy [ports] [round1] [examples] [FOLDER...] [--only NAME] [--no-recipes]

A folder holds one folder for each case, and an `expected.json` as `ports` does.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness.environments import Environments, Needs
from harness.explain.propose.catalogue import OFF_SWITCH
from harness.releases import Catalogue
from tests.accuracy.examples import RELEASE, examples
from tests.accuracy.plain import run_plain, same_numbers

CASES = Path(__file__).with_name("cases")
TARGET = "1.10.0"
SETS = [*sorted(path.name for path in CASES.iterdir() if path.is_dir()), "examples"]
LEAST_SHARE = {"ports": 16 / 17, "examples": 0.85}  # any other folder: 0.8


@dataclass
class Score:
    runs: bool
    is_exact: bool
    status: int
    causes: list
    is_explained: bool  # whatever still differs has a cause

    @property
    def is_false_success(self):
        return self.status == 0 and not self.is_exact


class Judge:
    def __init__(self, environments, work, recipes):
        self.environments, self.work = environments, work
        self.variables = os.environ | ({} if recipes else {OFF_SWITCH: "1"})

    def score(self, folder, script, old):
        """Upgrade a copy of the folder, and run both versions where the harness ran them."""
        copy, out = self.work / folder.name, self.work / f"{folder.name}.out"
        for path in (copy, out):
            shutil.rmtree(path, ignore_errors=True)
        shutil.copytree(folder, copy)
        flags = [
            "-r",
            f"{old},{TARGET}",
            "--write",
            "--exact",
            "--out",
            out,
            "-j",
            "1",
            "--seeds",
            "0",
        ]
        command = [sys.executable, "-m", "harness", "upgrade", script, *flags]
        done = subprocess.run(command, cwd=copy, env=self.variables, capture_output=True, text=True)
        (self.work / f"{folder.name}.log").write_text(done.stderr + done.stdout)
        if not (out / "matrix.json").exists():
            return Score(False, False, done.returncode, [], False)
        (scenario,) = json.loads((out / "matrix.json").read_text())["scenarios"]
        first, last = scenario["runs"][0], scenario["runs"][-1]
        if not (first.get("packages") and last.get("packages")):
            return Score(False, False, done.returncode, [], False)
        before = run_plain(folder, script, self._environment(first))
        after = run_plain(copy, script, self._environment(last))
        is_exact = same_numbers(before, before, after)
        if after.ok and not is_exact:  # it may print how long it took
            again = run_plain(folder, script, self._environment(first), repeat=1)
            is_exact = same_numbers(before, again, after)
        left = [cause for change in scenario["changes"] for cause in change["causes"]]
        causes = [*(scenario.get("patch") or {}).get("causes", []), *left]
        is_explained = all(cause["kind"] != "unexplained" for cause in left)
        return Score(after.ok, is_exact, done.returncode, causes, is_explained)

    def _environment(self, run):
        return self.environments.crossed(run["python"], run["packages"])


def show(name, score):
    outcome = "old numbers" if score.is_exact else "runs" if score.runs else "RAISES"
    alarm = " STATUS 0 OVER OTHER NUMBERS" if score.is_false_success else ""
    causes = (f"{c['kind']} {c['subject']}{'' if c['verified'] else '?'}" for c in score.causes)
    told = "; ".join(dict.fromkeys(causes))
    print(f"{name:36} {outcome:12} status {score.status}{alarm}  {told}", flush=True)


def measure_ports(judge, folder, only):
    scores = {}
    for case in json.loads((folder / "expected.json").read_text()):
        name = case["name"]
        if only and name not in only:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            without_answer = shutil.ignore_patterns("ported*")
            own = shutil.copytree(folder / name, Path(scratch, name), ignore=without_answer)
            score = judge.score(own, f"{name}.py", case["old"])
        show(name + ("" if case["portable"] else " (not portable)"), score)
        scores[name] = score, case["portable"]
    portable = [score for score, is_portable in scores.values() if is_portable]
    exact = sum(score.is_exact for score in portable)
    print(f"{folder.name}: {exact} of {len(portable)} portable scripts give the old numbers.")
    return exact / max(len(portable), 1), [score for score, _ in scores.values()]


def measure_examples(judge, catalogue, quarter, only):
    needs = Needs(requirements=("matplotlib", "pandas"))
    old, new = (judge.environments.get(catalogue.exact(v), needs) for v in (RELEASE, TARGET))
    scores = []
    for script, code in examples(quarter).items():
        name = script.removesuffix(".py")
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, name)
            folder.mkdir()
            (folder / script).write_text(code, encoding="utf-8")
            if (only and name not in only) or run_plain(folder, script, new).ok:
                continue
            if run_plain(folder, script, old).ok:
                scores.append(judge.score(folder, script, RELEASE))
                show(name, scores[-1])
    running = [score for score in scores if score.runs]
    print(
        f"examples: {len(running)} of the {len(scores)} that break on {TARGET} run there "
        f"afterwards; {sum(score.status == 0 for score in running)} with status 0, and "
        f"{sum(not score.is_explained for score in running)} with a difference unexplained."
    )
    return len(running) / max(len(scores), 1), scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--only", action="append", metavar="NAME", help="only this case")
    parser.add_argument("--quarter", type=int, default=0, choices=range(4), help="of the examples")
    parser.add_argument("--no-recipes", action="store_false", dest="recipes")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the edits and logs there")
    args = parser.parse_args()
    catalogue, has_failed = Catalogue(), False
    with tempfile.TemporaryDirectory() as scratch, Environments(catalogue, lambda _: None) as built:
        work = (args.keep or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        judge = Judge(built, work, args.recipes)
        for name in args.sets:
            if name == "examples":
                share, scores = measure_examples(judge, catalogue, args.quarter, args.only)
            else:
                folder = CASES / name if (CASES / name).is_dir() else Path(name)
                share, scores = measure_ports(judge, folder, args.only)
            has_failed |= any(score.is_false_success for score in scores)
            has_failed |= args.recipes and share < LEAST_SHARE.get(name, 0.8)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
