"""Changes of real releases that reach the user by roundabout ways."""

import pytest

from tests.gate.projects import accept, check, outcomes
from tests.support.cli import harness, write
from tests.verdict.scripts import checked, write_all

# KMeans makes one start in place of ten from 1.4.0 on, and `base_estimator_` is gone there.
PRELUDE = """\
import logging, multiprocessing, os, subprocess, sys, threading
import joblib, numpy as np, sklearn
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_sparse_spd_matrix
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import BaggingClassifier

X, y = (part[:300] for part in load_digits(return_X_y=True))
DummyClassifier().fit(X, y).score(X, y)  # a steady model, which must vouch for nothing else


def inertia(clusters=12):
    return KMeans(clusters, random_state=0).fit(X).inertia_


"""
CHANGED = {
    "unseeded": "KMeans(12, random_state=0).fit(X[np.random.default_rng().permutation(300)[:200]])",
    "dies_inside_try": """
try:
    BaggingClassifier(random_state=0).fit(X, y).base_estimator_
    np.savetxt("scores.csv", [1])
except Exception:
    logging.exception("Training failed")
""",
    "fits_on_another_line": """
if sklearn.__version__ >= "1.4":
    model = KMeans(12, random_state=0).fit(X)
else:
    model = KMeans(12, random_state=0).fit(X)
""",
    "saves_made_data": 'np.savez("a.npz", make_sparse_spd_matrix(9, random_state=0, alpha=.5))',
    "prints_in_a_process": """
child = multiprocessing.get_context("fork").Process(target=lambda: print(inertia()))
child.start()
child.join()
""",
    "maps_in_a_pool": """
with multiprocessing.get_context("fork").Pool(1) as pool:
    best = min(pool.imap(inertia, [12]))
""",
    "starts_python": """
if len(sys.argv) == 1:
    subprocess.run([sys.executable, __file__, "stage"], check=True)
else:
    print(inertia())
""",
    "workers_return_file_names": """
def save(name):
    return joblib.dump(KMeans(12, random_state=0).fit(X), name)

joblib.Parallel(2)([joblib.delayed(save)("model.joblib")])
""",
    "caches_outside": "print(joblib.Memory(OUTSIDE, verbose=0).cache(inertia)())",
    "loads_or_fits_outside": """
path = os.path.join(OUTSIDE, "model.joblib")
if not os.path.exists(path):
    joblib.dump(KMeans(12, random_state=0).fit(X), path)
print(joblib.load(path).inertia_)
""",
}
UNSEEN = {
    "thread_and_record": """
from harness import record

thread = threading.Thread(target=inertia)
thread.start()
thread.join()
record("rows", len(X))
""",
    "finds_its_stored_model": """
if not os.path.exists("stored.txt"):
    np.savetxt("stored.txt", KMeans(12, random_state=0).fit(X).labels_)
print(np.loadtxt("stored.txt").sum())
""",
    "finds_its_key": """
cache = dict(enumerate(np.loadtxt("stored.txt")))
if 0 not in cache:
    cache[0] = inertia()
print(cache[0])
""",
    "is_handed_its_result": """
def stored():
    try:
        return np.loadtxt("stored.txt").sum()
    except OSError:
        return None

found = stored()
print(found)
if found is None:
    print(inertia())
""",
}
SAME = {"steady": "print(KMeans(12, n_init=10, random_state=0).fit(X).inertia_)"}
EXPECTED = (
    dict.fromkeys(CHANGED, "changed")
    | dict.fromkeys(UNSEEN, "incomplete")
    | dict.fromkeys(SAME, "same")
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, outside = tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("outside")
    write(folder, "stored.txt", "1\n2\n")
    prelude = f"OUTSIDE = {str(outside)!r}\n{PRELUDE}"
    return folder, write_all(folder, prelude, CHANGED | UNSEEN | SAME)


@pytest.fixture(scope="module")
def by_check(project):
    folder, files = project
    return check(folder, *files, "-r", "1.3.2,1.4.0", status=3).document


@pytest.mark.parametrize("name", EXPECTED)
def test_each_script_gets_its_outcome(by_check, name):
    assert by_check["verdict"]["outcomes"][name] == EXPECTED[name]


def test_an_error_that_only_one_side_caught_is_shown(by_check):
    (ruling,) = (r for r in by_check["gate"]["rulings"] if r["scenario"] == "dies_inside_try")
    assert "no attribute 'base_estimator_'" in ruling["summary"]


def test_run_and_check_give_one_verdict(project, by_check):
    folder, files = project
    by_run = harness("run", *files, "-r", "1.3.2,1.4.0", "--no-explain", cwd=folder, status=None)
    for field in ("status", "outcomes"):
        assert by_run.document["verdict"][field] == by_check["verdict"][field]


def test_a_sign_flip_excuses_the_basis_and_no_output(tmp_path):
    prelude = """\
import numpy as np
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale
from harness import record

scores = PCA(3).fit_transform(scale(load_wine().data))
"""
    scripts = {
        "written": "np.savetxt('risk.csv', scores[:, 1])",
        "printed": "print(scores[0, 1])",
        "recorded": "record('risk', scores[:, 1])",
        "unused": "print((scores**2).sum().round(3))",
    }
    rulings = checked(tmp_path, prelude, scripts, "1.4.2,1.5.0")
    assert [name for name, ruling in rulings.items() if ruling["outcome"] == "same"] == ["unused"]


def test_a_crash_between_two_releases_hides_no_change(tmp_path):
    code = "assert sklearn.__version__ != '1.3.2'\nprint(inertia())"
    write(tmp_path, "job.py", PRELUDE + code)
    result = harness("run", "job.py", "-r", "1.3.1,1.4.0", cwd=tmp_path)
    assert result.document["verdict"]["status"] == "changed"
    causes = [cause for change in result.scenario["changes"] for cause in change["causes"]]
    assert {"n_init": 10} in [cause["fix"] for cause in causes if cause["verified"]]


@pytest.mark.parametrize("kind", ["bool", "float"])
def test_a_change_that_has_outgrown_its_acceptance_fails_again(tmp_path, kind):
    code = f"""
        import numpy as np, sklearn
        from harness import record

        flipped = int(open("data.txt").read()) * (sklearn.__version__ == "1.4.0")
        record("decisions", (np.arange(200) < flipped).astype({kind}))
        """
    write(tmp_path, "job.py", code)
    write(tmp_path, "data.txt", "1")
    check(tmp_path, "job.py", "-r", "1.3.2,1.4.0", status=1)
    accept(tmp_path)
    assert outcomes(check(tmp_path, "job.py", "-r", "1.3.2,1.4.0", status=0)) == {"job": "accepted"}
    write(tmp_path, "data.txt", "53")
    assert outcomes(check(tmp_path, "job.py", "-r", "1.3.2,1.4.0", status=1)) == {"job": "changed"}
