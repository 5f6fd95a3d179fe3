"""No all-clear for what was not seen, and no alarm for what nobody uses. On real releases."""

import re

import pytest

from tests.support.cli import harness, write

PRELUDE = """\
import csv, threading, time

import joblib
import numpy as np
import sklearn
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.metrics import auc, roc_curve
from sklearn.preprocessing import StandardScaler

X, y = load_wine(return_X_y=True)
"""
UNSEEN = {
    "only loads data": "",
    "catches a missing file": """
try:
    KMeans(3).fit(np.loadtxt("absent.csv"))
except OSError as error:
    print("failed with 1 error:", error)
""",
    "catches a failed fit": """
StandardScaler().fit(X)
try:
    KMeans(-1).fit(X)
except ValueError:
    pass
""",
    "fits in a thread": """
StandardScaler().fit(X)
thread = threading.Thread(target=lambda: KMeans(3).fit(X))
thread.start()
thread.join()
""",
    "fits in workers": """
def work():
    KMeans(3).fit(X)

StandardScaler().fit(X)
joblib.Parallel(2)([joblib.delayed(work)()])
""",
}


def run(tmp_path, code, releases, *options):
    write(tmp_path, "job.py", PRELUDE + code)
    return harness("run", "job.py", "-r", releases, *options, cwd=tmp_path)


@pytest.mark.parametrize("code", UNSEEN.values(), ids=UNSEEN)
def test_what_was_not_seen_is_neither_safe_nor_green(tmp_path, code):
    assert "No verdict" in run(tmp_path, code, "1.3.2,1.4.0").stdout
    harness("check", "job.py", "-r", "1.3.2,1.4.0", cwd=tmp_path, status=3)


def test_a_change_in_a_late_fit_of_a_loop_is_seen_and_explained(tmp_path):
    code = "for turn in range(30):\n    KMeans(1 if turn < 29 else 12, random_state=0).fit(X)"
    (change,) = run(tmp_path, code, "1.3.2,1.4.0").scenario["changes"]
    assert [cause["fix"] for cause in change["causes"]] == [{"n_init": 10}]


def test_a_sign_flip_that_reaches_a_written_table_is_a_change(tmp_path):
    code = """
parts = PCA(3).fit_transform(StandardScaler().fit_transform(X))
np.savetxt("flags.csv", (parts > 1.5).any(axis=1), fmt="%d")
"""
    (change,) = run(tmp_path, code, "1.4.2,1.5.0").scenario["changes"]
    assert change["severity"] == "values"
    assert "flags.csv" in change["summary"]
    assert [cause["subject"] for cause in change["causes"]] == ["PCA"]


def test_timings_versions_and_file_names_in_written_tables_are_no_change(tmp_path):
    code = """
began = time.time()
mean = StandardScaler().fit(X).mean_[0]
for name in ("log.csv", f"log-{sklearn.__version__}.csv"):
    with open(name, "w") as file:
        rows = [["release", "seconds", "mean"], [sklearn.__version__, time.time() - began, mean]]
        csv.writer(file).writerows(rows)
"""
    result = run(tmp_path, code, "1.3.2,1.4.0")
    assert result.values("1.4.0")["written@log.csv/mean"] == [pytest.approx(13.0006, abs=1e-4)]
    assert "Safe to upgrade" in result.stdout


@pytest.mark.parametrize(("shown", "changes"), [("auc(fpr, tpr)", 0), ("tpr, cuts", 1)])
def test_a_part_of_a_metric_counts_only_if_the_code_reads_it(tmp_path, shown, changes):
    code = f"fpr, tpr, cuts = roc_curve(y == 0, X[:, 0])\nprint({shown})"
    result = run(tmp_path, code, "1.2.2,1.3.0", "--no-explain")
    assert len(result.scenario["changes"]) == changes
    assert "e+308" not in result.stdout


def test_a_table_is_found_again_under_a_name_with_the_time_in_it(tmp_path):
    code = """
StandardScaler().fit(X)
np.savetxt(time.strftime("out_%Y%m%d_%H%M%S.csv.gz"), [1, sklearn.__version__ == "1.4.0"])
"""
    (change,) = run(tmp_path, code, "1.3.2,1.4.0", "--no-explain").scenario["changes"]
    (found,) = change["differences"]
    assert re.fullmatch(r"written@out_\d{8}_\d{6}\.csv\.gz/1", found["name"])


def test_descriptions_of_data_are_no_results(tmp_path):
    code = """
import pandas as pd
from sklearn.datasets import load_iris

table = pd.DataFrame({"kind": ["a", "b"], "size": [1.0, 2.0]})
table.info()
print(table.dtypes, load_iris().DESCR)
pd.get_dummies(table).to_csv("dummies.csv")
StandardScaler().fit(X)
"""
    result = run(tmp_path, code, "1.2.2,1.10.0", "--no-explain")
    assert result.scenario["changes"] == []
    assert result.values("1.10.0")["written@dummies.csv/kind_a"] == [1, 0]
