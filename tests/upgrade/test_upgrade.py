"""`harness upgrade` on real releases. Many scripts share one command."""

import json
import shutil

import pytest

from harness.explain.propose.catalogue import OFF_SWITCH
from tests.support.cli import harness, write

WINE = """\
import numpy as np
from sklearn.datasets import load_wine

X, y = load_wine(return_X_y=True)
"""
# For each script: its code, and what the edited files must hold.
PORTABLE = {
    "argument_under_another_name": (
        "from sklearn.base import BaseEstimator, clone\n"
        "from sklearn.linear_model import LinearRegression\n"
        "class Scaled(BaseEstimator):\n"
        "    def __init__(self, factor=2):\n"
        "        self.times = factor or 2\n"
        "print(round(clone(Scaled()).times * LinearRegression().fit(X, y).score(X, y), 6))",
        "self.factor = factor\n        self.times",
    ),
    "copied": (
        "import copy\nfrom sklearn.svm import SVC\n"
        "print(copy.deepcopy(SVC()).fit(X[::2], y[::2]).score(X[1::2], y[1::2]))",
        'SVC(gamma="auto")',
    ),
    "three_classes": (
        "from sklearn.linear_model import LogisticRegression\n"
        "model = LogisticRegression(penalty='l2', C=0.05).fit(X[:, :3] - X[:, :3].mean(0), y)\n"
        "print(model.score(X[:, :3] - X[:, :3].mean(0), y))",
        'OneVsRestClassifier(LogisticRegression(C=0.05, solver="liblinear"))',
    ),
    "several_sites": (
        "from sklearn.linear_model import LogisticRegression\n"
        "print(LogisticRegression(random_state=0).fit(X[1::2], y[1::2]).score(X, y))\n"
        "print(LogisticRegression(random_state=1).fit(X[::2], y[::2]).score(X, y))",
        'OneVsRestClassifier(LogisticRegression(random_state=1, solver="liblinear"))',
    ),
    "gaps": (
        "from sklearn.preprocessing import Imputer\n"
        "print(Imputer(missing_values='NaN', axis=0).fit_transform([[1], [np.nan], [4]]))",
        "SimpleImputer().fit_transform",
    ),
    "aliases": ("print(X[0].astype(np.int).sum(), np.NaN)", "astype(int).sum(), np.nan)"),
    "configured": (
        "import json\nfrom sklearn.tree import DecisionTreeRegressor\n"
        "settings = json.load(open('settings.json'))\n"
        "print(DecisionTreeRegressor(**settings).fit(X[:, :1], y).score(X[:, :1], y) > 0.1)",
        '{"criterion": "squared_error", "max_depth": 1}',
    ),
    "folds": (
        "from sklearn.model_selection import cross_val_score\n"
        "from sklearn.naive_bayes import MultinomialNB\n"
        "print(cross_val_score(MultinomialNB(), X, y, cv=4))",
        'cv=SavedFolds("saved_folds_',
    ),
    "own_folds": (
        "from sklearn.model_selection import StratifiedKFold\n"
        "print([int(test.sum()) for _, test in StratifiedKFold(4).split(X, y)])",
        'in SavedFolds("saved_folds_',
    ),
    "houses": (
        "from sklearn.datasets import load_boston\nprint(load_boston().data.mean())",
        'load_saved("saved_boston_',
    ),
    "subclassed": (
        "import pickle\nfrom sklearn.ensemble import AdaBoostClassifier\n"
        "model = AdaBoostClassifier(n_estimators=3, random_state=0).fit(X[::2, :3], y[::2] > 0)\n"
        "print(model.score(X[:, :3], y > 0))\n"
        "with open('model.pkl', 'wb') as file:\n    pickle.dump(model, file)",
        "from old_behaviour import RealAdaBoostClassifier",
    ),
    "shared_a": ("from zoo import make\nprint(make().fit(X, y).score(X[::2] + 1, y[::2]))", None),
    "shared_b": ("import zoo\nprint(zoo.make().fit(X[::2], y[::2]).score(X, y))", None),
}
ZOO = "from sklearn.svm import NuSVC\r\n\r\n\r\ndef make():\r\n    return NuSVC()  # ok\r\n"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("portable")
    for name, (code, _) in PORTABLE.items():
        write(folder, f"{name}.py", WINE + code + "\n")
    write(folder, "settings.json", '{"criterion": "mse", "max_depth": 1, "presort": false}')
    write(folder, "requirements.txt", "scikit-learn==0.21.3\n")
    (folder / "zoo.py").write_bytes(b"\xef\xbb\xbf" + ZOO.encode())
    return folder


@pytest.fixture(scope="module")
def upgraded(project):
    scripts = [f"{name}.py" for name in PORTABLE]
    flags = ["-r", "1.10.0", "--write", "--exact", "--include-data"]
    return harness("upgrade", *scripts, *flags, cwd=project, status=None)


@pytest.mark.parametrize("name", PORTABLE)
def test_the_edits_give_the_old_output(project, upgraded, name):
    (scenario,) = (each for each in upgraded.document["scenarios"] if each["name"] == name)
    first, last = scenario["runs"]
    assert (first["release"], last["packages"]["scikit-learn"]) == ("0.21.3", "1.10.0")
    assert (last["output"], scenario["changes"]) == (first["output"], [])
    assert all(cause["verified"] for cause in scenario["patch"]["causes"])
    written = (project / f"{name}.py").read_text() + (project / "settings.json").read_text()
    assert (PORTABLE[name][1] or "") in written


def test_the_outcome_is_told(upgraded):
    assert upgraded.status == 0
    assert "\nscikit-learn==1.10.0\n" in (upgraded.out / "target-requirements.txt").read_text()
    assert "Moved in requirements.txt: scikit-learn ==1.10.0." in upgraded.stdout
    page = (upgraded.out / "report.html").read_text(encoding="utf-8")
    assert "Moved in requirements.txt: scikit-learn ==1.10.0." in page
    assert "Wrote " in page
    assert "gaps, with 1 edit, runs on 1.10.0 and gives the results of 0.21.3" in upgraded.stdout
    assert "A later release will undo the edit at three_classes.py:6" in upgraded.stdout


def test_a_shared_module_is_edited_once_and_keeps_its_bytes(project, upgraded):
    edited = ZOO.replace("NuSVC()", 'NuSVC(gamma="auto")')
    assert (project / "zoo.py").read_bytes() == b"\xef\xbb\xbf" + edited.encode()


def test_what_was_written_runs_by_itself(project, upgraded, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy", ignore=shutil.ignore_patterns("results"))
    (copy / "requirements.txt").unlink()
    again = harness("run", "houses.py", "folds.py", "-r", "1.10.0", "--include-data", cwd=copy)
    before = {each["name"]: each["runs"][0]["output"] for each in upgraded.document["scenarios"]}
    assert [each["runs"][0]["output"] for each in again.document["scenarios"]] == [
        before[each["name"]] for each in again.document["scenarios"]
    ]


def test_saved_folds_refuse_other_rows(project, upgraded, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy", ignore=shutil.ignore_patterns("results"))
    (copy / "requirements.txt").unlink()
    code = (copy / "folds.py").read_text().replace("X, y, cv", "[*X, *X], [*y, *y], cv")
    write(copy, "folds.py", code)
    again = harness("run", "folds.py", "-r", "1.10.0", "--include-data", cwd=copy, status=None)
    assert (
        "folds of 178 rows, and the data has 356" in again.scenario["runs"][0]["error"]["message"]
    )


def test_a_saved_model_of_an_added_class_loads_in_another_program(project, upgraded, tmp_path):
    assert "class RealAdaBoostClassifier" in (project / "old_behaviour.py").read_text()
    assert "The edits define RealAdaBoostClassifier in old_behaviour.py" in upgraded.stdout
    assert "does not load" not in upgraded.stdout
    copy = shutil.copytree(project, tmp_path / "copy", ignore=shutil.ignore_patterns("results"))
    (copy / "requirements.txt").unlink()
    write(copy, "serve.py", "import pickle\nprint(pickle.load(open('model.pkl', 'rb')).classes_)")
    both = "python subclassed.py && python serve.py"
    again = harness("run", "--command", both, "-r", "1.10.0", "--include-data", cwd=copy)
    assert again.scenario["runs"][0]["output"].endswith("[False  True]\n")


def test_an_error_without_a_fix_hides_nothing_and_nothing_is_written_unasked(tmp_path):
    code = """
from sklearn.svm import SVC
from sklearn.utils.graph_shortest_path import graph_shortest_path  # compiled, and gone

rows = 30 * len(graph_shortest_path(np.ones((6, 6))))
print(SVC().fit(X[:rows:2], y[:rows:2]).score(X, y))
"""
    path = write(tmp_path, "stuck.py", WINE + code)
    before = path.read_bytes()
    arguments = "upgrade", "stuck.py", "-r", "0.21.3,1.10.0"
    result = harness(*arguments, cwd=tmp_path, status=1, env={OFF_SWITCH: "1"})
    assert path.read_bytes() == before
    assert "does not run on 1.10.0" in result.stdout
    assert "with the old values handed in" in result.stdout
    assert [cause["subject"] for cause in result.scenario["patch"]["causes"]] == ["SVC.gamma"]


def test_an_edit_that_the_target_refuses_is_not_offered(tmp_path):
    code = """
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB

folds = KFold(4, shuffle=True, random_state=0)
search = GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9, 1e-3]}, cv=folds).fit(X, y)
print(search.cv_results_["mean_test_score"])
"""
    write(tmp_path, "search.py", WINE + code)
    arguments = "upgrade", "search.py", "-r", "0.21.3,1.10.0"
    result = harness(*arguments, cwd=tmp_path, status=1, env={OFF_SWITCH: "1"})
    (cause,) = result.scenario["changes"][0]["causes"]
    assert (cause["subject"], cause["verified"], cause["fix"]) == ("GridSearchCV.iid", True, None)
    assert result.scenario.get("patch") is None


def test_an_edit_that_raises_sooner_does_not_get_past_an_error(tmp_path):
    code = """
from sklearn.cross_decomposition import CCA

def main():
    model = CCA()
    model.fit(X, y)

main()
"""
    write(tmp_path, "pairs.py", WINE + code)
    arguments = "upgrade", "pairs.py", "-r", "1.0.2,1.10.0"
    result = harness(*arguments, cwd=tmp_path, status=None, env={OFF_SWITCH: "1"})
    assert "CCA()." not in result.stdout
    assert "ValueError" in result.stdout + result.stderr


@pytest.mark.long
def test_a_namesake_is_not_taken_for_the_successor(tmp_path):
    code = """
from sklearn.metrics import plot_roc_curve
from sklearn.naive_bayes import GaussianNB

print(plot_roc_curve(GaussianNB().fit(X, y > 0), X, y > 0).roc_auc.round(6))
"""
    write(tmp_path, "curve.py", "import matplotlib.pyplot\n" + WINE + code)
    arguments = "upgrade", "curve.py", "-r", "1.0.2,1.10.0", "--include-data"
    first, last = harness(*arguments, cwd=tmp_path, status=None).scenario["runs"]
    assert (last["status"], last["output"]) == ("ok", first["output"])


def test_a_notebook_is_written_by_cell(tmp_path):
    cells = [
        "%matplotlib inline\n" + WINE,
        "from sklearn import svm\nsvm.SVC().fit(X, y).score(X, y)",
    ]
    notebook = {"nbformat": 4, "cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    path = write(tmp_path, "n.ipynb", json.dumps(notebook))
    harness("upgrade", "n.ipynb", "-r", "0.21.3,0.22.0", "--write", cwd=tmp_path)
    assert path.read_text() == json.dumps(notebook).replace("SVC()", 'SVC(gamma=\\"auto\\")')


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ([], "Name what to upgrade"),
        (["a.py"], "no release to start from"),
        (["a.py", "-r", "1.3.2,1.4.0", "--no-explain"], "Leave out --no-explain"),
    ],
)
def test_bad_input(tmp_path, arguments, advice):
    write(tmp_path, "a.py", "print(1)")
    assert advice in harness("upgrade", *arguments, cwd=tmp_path, status=2).stderr
