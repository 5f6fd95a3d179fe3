"""From a script to its cause's `upstream` and `reseeding`, on real releases."""

import ast
import subprocess
import sys

import pytest

from tests.support.cli import Result, harness, write

FOLDS = """
from sklearn.datasets import load_wine
from sklearn.model_selection import StratifiedKFold
X, y = load_wine(return_X_y=True)
for train, test in StratifiedKFold(5).split(X, y):
    print(test[:5])
"""
SHUFFLED = """
from sklearn.datasets import load_wine
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
X, y = load_wine(return_X_y=True)
folds = StratifiedKFold(3, shuffle=True, random_state=0)
print(cross_val_score(KNeighborsClassifier(), X, y, cv=folds).mean())
"""
PRIVATE = """
import numpy as np
from sklearn.linear_model import LogisticRegression
rng = np.random.RandomState(5)
X = rng.randn(137, 7) + 4242
X -= X.mean(axis=0)
y = np.array(["cured", "relapsed", "unknown"])[rng.randint(3, size=137)]
model = LogisticRegression(C=30.0, class_weight={"cured": 1, "relapsed": 1, "unknown": 1})
print(model.fit(X, y).coef_)
"""
RANDOM_DATA = """
import numpy as np
X = np.random.RandomState(0).randn(120, 6)
"""
ITERATIONS = """
from sklearn.cluster import KMeans
print(KMeans(3, n_init=1, algorithm="elkan", random_state=0).fit(X).n_iter_)
"""
CHUNK = """
from sklearn.metrics import pairwise_distances_chunked
print(next(pairwise_distances_chunked(X, metric="seuclidean", working_memory=0.02))[0, :5])
"""
# The command, with a changelog that lacks the entry.
UNMENTIONED = """
import sys
from harness.cli import main
from harness.explain.upstream import archive
archive.changelog_of = lambda version: "Version 1.4.0\\n=====\\n\\n- A typo. :pr:`100`\\n"
sys.exit(main(sys.argv[1:]))
"""
# The same, with two entries that fit alike.
TWO_ENTRIES = UNMENTIONED.replace("1.4.0", "0.22.0").replace(
    "- A typo. :pr:`100`",
    "\\n".join(f"- |Fix| :class:`StratifiedKFold` was wrong. :pr:`{n}`" for n in (101, 102)),
)


def cause_in(result, name):
    (scenario,) = (each for each in result.document["scenarios"] if each["name"] == name)
    (change,) = scenario["changes"]
    (cause,) = change["causes"]
    return cause


@pytest.fixture(scope="module")
def at_0_22(tmp_path_factory):
    folder = tmp_path_factory.mktemp("folds")
    files = [write(folder, "folds.py", FOLDS), write(folder, "shuffled.py", SHUFFLED)]
    return harness("check", *files, "-r", "0.21.3,0.22.0", "--seeds", "10", cwd=folder, status=None)


def test_stratified_folds_get_their_function_and_pull_request(at_0_22):
    upstream = cause_in(at_0_22, "folds")["upstream"]
    assert upstream["function"] == "StratifiedKFold._make_test_folds"
    first = upstream["nearest"][0]  # the release has further entries on that class
    assert first["pull_requests"] == [14704]
    assert first["changelog"].startswith("Reimplemented model_selection.StratifiedKFold")
    assert "pull request 14704" in at_0_22.stdout


def test_a_call_that_ignores_its_seed_is_not_reseeded(at_0_22):
    assert not cause_in(at_0_22, "folds").get("reseeding")


def test_shuffled_folds_are_no_more_than_reseeding_and_still_a_change(at_0_22):
    reseeding = cause_in(at_0_22, "shuffled")["reseeding"]
    (value,) = reseeding["values"]
    assert (reseeding["seeds"], value["measure"], value["conclusion"]) == (10, "score", "noise")
    assert value["interval"][0] < 0 < value["interval"][1]
    assert at_0_22.document["verdict"]["status"] == "changed"


def test_accept_shows_what_the_seeds_said(at_0_22):
    folder = at_0_22.out.parent
    lines = harness("accept", "--reason", "Looked at it", cwd=folder).stdout.splitlines()
    (position,) = (number for number, line in enumerate(lines) if "Seeds" in line)
    assert lines[position - 1].startswith("Accepted shuffled.py")
    assert "no more than reseeding does" in lines[position]


def test_where_runs_have_effects_seeds_are_only_offered(tmp_path):
    write(tmp_path, "shuffled.py", SHUFFLED)
    options = ("-r", "0.21.3,0.22.0", "--allow-writes")
    result = harness("check", "shuffled.py", *options, cwd=tmp_path, status=1)
    assert cause_in(result, "shuffled")["reseeding"] == {"seeds": 0}
    assert "--seeds 10" in result.stdout


def run_through(program, script, releases, folder):
    """Run the script with a program that stands in for the `harness` command."""
    command = [sys.executable, "-c", program, "run", script, "-r", releases]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return Result(done.returncode, done.stdout, done.stderr, folder / "results")


def test_an_unmentioned_change_gets_a_script_with_nothing_of_the_users(tmp_path):
    write(tmp_path, "private.py", PRIVATE)
    result = run_through(UNMENTIONED, "private.py", "1.3.2,1.4.0", tmp_path)
    upstream = cause_in(result, "private")["upstream"]
    assert (upstream["mention"], upstream["function"]) == ("absent", "_logistic_regression_path")
    assert "pull_requests" not in upstream
    script = upstream["script"]
    constants = {n.value for n in ast.walk(ast.parse(script)) if isinstance(n, ast.Constant)}
    assert "LogisticRegression(C=30.0)" in script
    assert constants.isdisjoint({137, 7, 4242, "cured", "relapsed", "unknown"})

    write(tmp_path, "shown.py", script)
    options = ("-r", "1.3.2,1.4.0", "--no-explain")
    harness("check", "shown.py", *options, cwd=tmp_path, status=1)


def test_entries_that_fit_alike_are_only_candidates_everywhere(tmp_path):
    write(tmp_path, "folds.py", FOLDS)
    result = run_through(TWO_ENTRIES, "folds.py", "0.21.3,0.22.0", tmp_path)
    upstream = cause_in(result, "folds")["upstream"]
    assert upstream["mention"] == "unclear"
    assert [each["pull_requests"] for each in upstream["nearest"]] == [[101], [102]]
    assert upstream.keys().isdisjoint({"pull_requests", "changelog", "is_fix"})
    reports = [(result.out / f"report.{kind}").read_text("utf-8") for kind in ("md", "html")]
    assert all("Maybe pull request 102" in text for text in (result.stdout, *reports))
    assert all("/pull/102" in text for text in reports)


@pytest.mark.long
@pytest.mark.parametrize(
    ("releases", "shown", "function", "number"),
    [
        ("0.19.2,0.20.0", ITERATIONS, "k_means_elkan", 11353),
        ("0.20.1,0.20.2", CHUNK, "pairwise_distances_chunked", 12701),
    ],
    ids=["an iteration count", "a generator"],
)
def test_other_kinds_of_result_get_their_entry(tmp_path, releases, shown, function, number):
    write(tmp_path, "shown.py", RANDOM_DATA + shown)
    result = harness("run", "shown.py", "-r", releases, "--seeds", "0", cwd=tmp_path)
    upstream = cause_in(result, "shown")["upstream"]
    shown = [each["pull_requests"] for each in upstream.get("nearest", [upstream])]
    assert upstream["function"] == function and [number] in shown
