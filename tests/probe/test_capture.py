"""What the probe records, on the oldest, a middle and the newest release."""

import os
import subprocess

import pytest

from harness.environments import Environments, Needs
from harness.releases import Catalogue
from tests.support.cli import harness, write

RELEASES = ["0.19.0", "0.21.3", "1.10.0"]

SCRIPTS = {
    "everyday": """
        import pickle
        import sys
        import warnings
        from inspect import getfullargspec, signature

        import numpy as np
        from sklearn.base import BaseEstimator, ClassifierMixin, clone
        from sklearn.datasets import load_wine
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.feature_selection import SelectKBest
        from sklearn.metrics import f1_score
        from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
        from sklearn.pipeline import Pipeline
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import SVC
        from sklearn.tree import DecisionTreeClassifier

        from helpers.features import first_columns


        class Nearest(ClassifierMixin, BaseEstimator):
            def __init__(self, power=2):
                super().__init__()
                self.power = power

            def fit(self, X, y):
                self.classes_ = np.unique(y)
                self.means_ = np.array([X[y == c].mean(axis=0) for c in self.classes_])
                return self

            def predict(self, X):
                gaps = (abs(X[:, None] - self.means_) ** self.power).sum(axis=2)
                return self.classes_[gaps.argmin(axis=1)]


        def main():
            X, y = load_wine(return_X_y=True)
            X = first_columns(X)
            folds = KFold(3, shuffle=True, random_state=0)
            steps = [("scale", StandardScaler()), ("pick", SelectKBest(k=3)), ("svc", SVC(gamma=1))]
            search = GridSearchCV(Pipeline(steps), {"svc__C": [1, 9]}, cv=folds)
            search.fit(
                X,
                y,
            )
            copy = pickle.loads(pickle.dumps(search))
            print(f1_score(y, copy.predict(X), average="macro"), len(pickle.dumps(clone(copy))))
            print(cross_val_score(Nearest(), X, y, cv=folds, n_jobs=2))
            print(Nearest(power=1).fit(X, y).score(X, y))
            print(DecisionTreeClassifier(max_depth=2, random_state=0).fit(X, y).score(X, y))
            forest = RandomForestClassifier(n_estimators=4, n_jobs=2, random_state=0).fit(X, y)
            print(forest.predict(X[::30]), hasattr(SVC(), "predict_proba"), __file__[-11:])
            print(getfullargspec(SVC.__init__)[:2], signature(SVC.fit), SVC(C=2), sys.argv)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                warnings.warn("silenced", FutureWarning)


        if __name__ == "__main__":
            main()
    """,
    "set_up_first": """
        import os

        os.environ["SKLEARN_ASSUME_FINITE"] = "1"
        import sys

        print("numpy" in sys.modules)
        import numpy as np

        np.linalg.patched = True
        import sklearn
        from sklearn.linear_model import Ridge

        print(sklearn.get_config()["assume_finite"], "sklearn.manifold" in sys.modules)
        print(Ridge().fit([[0.0], [1.0]], [0, 1]).coef_.round(6))
    """,
    "bare_package": """
        import sklearn

        print("ensemble" in vars(sklearn))
    """,
    "seeded": """
        import random

        import numpy as np
        from sklearn.model_selection import train_test_split

        from harness import record

        record("drawn", [np.random.rand(), random.random()])
        record("held out", train_test_split(np.arange(10), test_size=3)[1])
        record("awkward", {"nan": [np.nan, np.inf, -np.inf], "big": 2**70, "text": "é"})
    """,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my projéct")
    write(folder, "helpers/features.py", "def first_columns(X):\n    return X[:, :5]\n")
    write(folder, "helpers/__init__.py", "")
    for name, text in SCRIPTS.items():
        write(folder, f"{name}.py", text)
    return folder


def table(project, **env):
    spec = ",".join(RELEASES)
    result = harness("run", ".", "-r", spec, "--no-explain", "--", "-x", "1", cwd=project, env=env)
    return {
        (scenario["name"], run["release"]): run
        for scenario in result.document["scenarios"]
        for run in scenario["runs"]
    }


@pytest.fixture(scope="module")
def runs(project):
    return table(project, PYTHONPATH=str(project / "helpers"))


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("name", ["everyday", "set_up_first", "bare_package"])
def test_output_equals_plain_python(project, runs, name, release):
    catalogue = Catalogue()
    with Environments(catalogue) as environments:
        environment = environments.get(catalogue.exact(release), Needs())
        plain = subprocess.run(
            [environment.executable, f"{name}.py", "-x", "1"],
            cwd=project,
            env=environment.variables(),
            capture_output=True,
            encoding="utf-8",
            check=True,
        )
    assert runs[name, release]["status"] == "ok", runs[name, release]["error"]
    assert runs[name, release]["output"].replace(os.linesep, "\n") == plain.stdout


def test_forking_gives_the_same_record_as_a_fresh_process(project, runs):
    assert table(project, HARNESS_NO_FORK="1") == runs


@pytest.mark.parametrize("release", RELEASES)
def test_names_are_the_same_on_every_release(runs, release):
    run = runs["everyday", release]
    assert {
        "load_wine@37/0",
        "GridSearchCV.fit@42/best_score_",
        "GridSearchCV.fit@42/best_estimator_/scale/mean_",
        "GridSearchCV.fit@42/best_estimator_/svc/n_support_",
        "GridSearchCV.predict@47",
        "f1_score@47",
        "cross_val_score@48",
        "Nearest.fit@49/means_",
        "Nearest.score@49>Nearest.predict",
        "DecisionTreeClassifier.fit@50/tree_/threshold",
        "RandomForestClassifier.fit@51/estimators_/node_count",
        "print@49/0",
    } <= run["values"].keys()
    assert not [note for note in run["omitted"] if "could not" in note]


@pytest.mark.parametrize("release", RELEASES)
def test_given_parameters_and_silenced_warnings_are_recorded(runs, release):
    run = runs["everyday", release]
    forest = next(call for call in run["calls"] if call["name"] == "RandomForestClassifier.fit@51")
    assert forest["given"] == {"n_estimators": 4, "n_jobs": 2, "random_state": 0}
    assert forest["in_effect"]["criterion"] == "gini"
    (warning,) = (found for found in run["warnings"] if found["message"] == "silenced")
    assert warning["place"] == {"file": "everyday.py", "line": 56}
    assert warning["deprecation"]


def test_global_generators_are_seeded_alike(runs):
    first, *others = (runs["seeded", release]["values"] for release in RELEASES)
    for values in others:
        assert values["drawn"] == first["drawn"]
        assert values["held out"] == first["held out"]
    assert first["awkward/nan"] == ["nan", "inf", "-inf"]
    assert first["awkward/text"] == "é"
