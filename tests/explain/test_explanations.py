"""Narrowing, instability, patches and budgets, on real releases."""

import json
import shutil
import subprocess

import pytest

from tests.support.cli import CASES, harness, write


def told(scenario):
    return [
        (change["new"], cause["kind"], cause["subject"], cause["verified"])
        for change in scenario["changes"]
        for cause in change["causes"]
    ]


def test_a_change_is_narrowed_to_a_patch_release(tmp_path):
    shutil.copy(CASES / "svc_cancer.py", tmp_path)
    scenario = harness("run", "svc_cancer.py", "-r", "0.20.0,0.21.3", cwd=tmp_path).scenario
    assert [(c["old"], c["new"]) for c in scenario["changes"]] == [("0.20.2", "0.20.3")]
    ran = {run["release"] for run in scenario["runs"]}
    assert ran.isdisjoint(scenario["inferred"])
    assert len(ran) + len(scenario["inferred"]) == 9


def test_a_change_that_is_undone_is_found_or_said_to_be_inferred(tmp_path):
    shutil.copy(CASES / "house_prices.py", tmp_path)
    ends = harness("run", "house_prices.py", "-r", "1.5.2,1.9.1", cwd=tmp_path).scenario
    assert ends["changes"] == []
    assert "1.6.0" in ends["inferred"]
    with_middle = harness("run", "house_prices.py", "-r", "1.5.2,1.7.2,1.9.1", cwd=tmp_path)
    assert [change["new"] for change in with_middle.scenario["changes"]] == ["1.6.0", "1.9.0"]


NOISY = """
    import time

    import numpy as np
    from sklearn.datasets import load_wine
    from sklearn.dummy import DummyClassifier
    from sklearn.ensemble import ExtraTreesClassifier

    X, y = load_wine(return_X_y=True)
    began = time.time()
    noise = np.random.default_rng(list(open("/dev/urandom", "rb").read(8))).random(X.shape)
    print(DummyClassifier(strategy="most_frequent").fit(noise, y).score(noise, y), noise[0, 0])
    print("took %.1f s" % (time.time() - began))
    model = ExtraTreesClassifier(random_state=0).fit(X[::2], y[::2])
    print(model.score(X[1::2], y[1::2]))
"""


def test_what_differs_from_itself_is_unstable_and_masks_nothing(tmp_path):
    write(tmp_path, "noisy.py", NOISY)
    (change,) = harness("run", "noisy.py", "-r", "1.3.1,1.3.2", cwd=tmp_path).scenario["changes"]
    assert (change["severity"], change["causes"]) == ("unstable", [])
    scenario = harness("run", "noisy.py", "-r", "0.21.3,0.22.0", cwd=tmp_path).scenario
    assert told(scenario) == [("0.22", "default", "ExtraTreesClassifier.n_estimators", True)]
    assert "print@11/1" in scenario["changes"][0]["unstable"]


def test_an_error_is_mended_and_what_it_hid_is_listed(tmp_path):
    script = """
        import numpy as np
        from sklearn.cluster import KMeans
        from sklearn.datasets import load_digits
        from sklearn.linear_model import LinearRegression
        from sklearn.preprocessing import OneHotEncoder

        X, y = load_digits(return_X_y=True)
        line = LinearRegression(
            normalize=False,  # the data is on one scale
            fit_intercept=True,
        ).fit(X[:200, 20:23], y[:200])
        codes = OneHotEncoder(sparse=False).fit_transform(y[:20, None])
        groups = KMeans(12, random_state=5, init=X[:12] + 0, n_init=1).fit_predict(X[:100])
        print(line.coef_, codes.sum(), np.bincount(groups))
    """
    path = write(tmp_path, "old.py", script)
    before = path.read_bytes()
    result = harness("run", "old.py", "-r", "1.1.3,1.4.0", "--patch", "fix.diff", cwd=tmp_path)
    assert told(result.scenario) == [
        ("1.2.0", "api", "LinearRegression.normalize", True),
        ("1.4.0", "api", "OneHotEncoder.sparse", True),
    ]
    first, second = result.scenario["changes"]
    assert "'normalize' was deprecated" in first["causes"][0]["quote"]
    assert (second["behind_fix"], second["causes"][0]["line"]) == (True, 12)
    assert result.scenario["patch"]["holds_on"][-1] == "1.4.0"
    assert path.read_bytes() == before

    subprocess.run(["git", "apply", "fix.diff"], cwd=tmp_path, check=True)
    mended = harness("run", "old.py", "-r", "1.4.0", cwd=tmp_path).scenario["runs"][0]
    assert mended["output"] == result.scenario["runs"][0]["output"]


def test_a_patch_applies_to_a_file_saved_on_windows(tmp_path):
    text = "\ufefffrom sklearn.svm import SVC\r\nprint(SVC(C=9).fit([[0], [3]], [0, 1]))"
    (tmp_path / "w.py").write_bytes(text.encode())
    harness("run", "w.py", "-r", "0.21.3,0.22.0", "--patch", "fix.diff", cwd=tmp_path)
    subprocess.run(["git", "apply", "fix.diff"], cwd=tmp_path, check=True)
    assert (tmp_path / "w.py").read_bytes() == text.replace("C=9", 'C=9, gamma="auto"').encode()


def test_a_patch_never_replaces_another_file(tmp_path):
    shutil.copy(CASES / "svc_wine.py", tmp_path)
    result = harness("run", "svc_wine.py", "--patch", "svc_wine.py", cwd=tmp_path, status=2)
    assert "is no patch" in result.stderr


def test_a_notebook_is_explained_and_patched_by_cell(tmp_path):
    cells = [
        "%matplotlib inline\n!pip install scikit-learn==1.0\nfrom sklearn import datasets, svm",
        "X, y = datasets.load_wine(return_X_y=True)\nmodel = svm.SVC()",
        "%%time\nmodel.fit(X, y).score(X, y)",
    ]
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}}
    notebook["cells"] = [code | {"source": cell.splitlines(True)} for cell in cells]
    write(tmp_path, "n.ipynb", json.dumps(notebook, indent=1))
    result = harness("run", "n.ipynb", "-r", "0.21.3,0.22.0", "--patch", "p.diff", cwd=tmp_path)
    (cause,) = result.scenario["changes"][0]["causes"]
    assert (cause["subject"], cause["cell"], cause["line"]) == ("SVC.gamma", 2, 2)
    subprocess.run(["git", "apply", "p.diff"], cwd=tmp_path, check=True)
    source = json.loads((tmp_path / "n.ipynb").read_text())["cells"][1]["source"]
    assert source[1] == 'model = svm.SVC(gamma="auto")'


def test_a_failed_assertion_is_laid_to_the_numbers(tmp_path):
    script = (CASES / "svc_wine.py").read_text() + "assert model.score(X[1::2], y[1::2]) < 0.5\n"
    write(tmp_path, "checked.py", script)
    scenario = harness("run", "checked.py", "-r", "0.21.3,0.22.0", cwd=tmp_path).scenario
    assert scenario["changes"][0]["severity"] == "broken"
    assert told(scenario) == [("0.22", "default", "SVC.gamma", True)]


def test_a_dependency_is_told_apart_at_a_boundary_that_scikit_learn_shares(tmp_path):
    script = """
        import numpy as np
        from sklearn.datasets import load_digits
        from sklearn.decomposition import PCA

        print(PCA(n_components=10).fit(load_digits().data[:300]).components_.shape)
        print((np.float32(3) + np.array([0.1])[0]).dtype.itemsize, np.uint8(200) + 100)
    """
    write(tmp_path, "both.py", script)
    scenario = harness("run", "both.py", "-r", "1.4.2,1.5.1", cwd=tmp_path).scenario
    assert told(scenario) == [
        ("1.5.0", "implementation", "PCA", True),
        ("1.5.1", "dependency", "numpy", True),
    ]
    (cause,) = scenario["changes"][1]["causes"]
    assert ([version[0] for version in cause["versions"]], cause["line"]) == (["1", "2"], 6)


def test_one_cause_over_many_releases_takes_few_whole_runs(tmp_path):
    log = tmp_path / "whole runs"
    counting = f"open({str(log)!r}, 'a').write('.')\n"
    write(tmp_path, "slow/train.py", (CASES / "svc_wine.py").read_text() + counting)
    flags = ["-r", "0.19.2,0.24.2", "--allow-writes"]
    scenario = harness("run", "train.py", *flags, cwd=tmp_path / "slow").scenario
    assert told(scenario) == [("0.22", "default", "SVC.gamma", True)]
    assert (scenario["changes"][0]["old"], scenario["patch"]["holds_on"]) == ("0.21.3", ["0.24.2"])
    assert len(log.read_text()) <= 8


def test_a_spent_budget_leaves_an_honest_answer(tmp_path):
    shutil.copy(CASES / "svc_wine.py", tmp_path)
    write(tmp_path, "pyproject.toml", "[tool.harness]\nexplain-budget = 0.0001\n")
    scenario = harness("run", "svc_wine.py", "-r", "0.21.3,0.22.0", cwd=tmp_path).scenario
    assert told(scenario) == [("0.22", "unexplained", "", False)]
    assert "ran out" in scenario["changes"][0]["causes"][0]["summary"]


def test_a_result_lost_to_a_caught_error_is_a_change(tmp_path):
    script = """
        from sklearn.linear_model import LogisticRegression, Ridge

        Ridge().fit([[0], [1]], [0, 1])
        try:
            LogisticRegression(penalty="l2").fit([[0], [1]], [0, 1]).predict([[1]])
        except TypeError:
            pass
    """
    write(tmp_path, "caught.py", script)
    scenario = harness("run", "caught.py", "-r", "1.9.1,1.10.0", cwd=tmp_path).scenario
    assert told(scenario) == [("1.10.0", "api", "LogisticRegression.penalty", True)]


def test_defaults_that_a_model_rewrites_and_that_feed_each_other(tmp_path):
    script = """
        from sklearn.datasets import load_wine
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.metrics import classification_report
        from sklearn.model_selection import KFold

        X, y = load_wine(return_X_y=True)
        model = RandomForestClassifier()
        for train, test in KFold(shuffle=True).split(X):
            predicted = model.fit(X[train], y[train]).predict(X[test])
        print(model, classification_report(y[test], predicted))
    """
    write(tmp_path, "folds.py", script)
    scenario = harness("run", "folds.py", "-r", "0.21.3,0.22.0", cwd=tmp_path).scenario
    assert told(scenario) == [
        ("0.22", "default", "KFold.n_splits", True),
        ("0.22", "default", "RandomForestClassifier.n_estimators", True),
    ]
    assert scenario["patch"]["holds_on"] == ["0.22"]


@pytest.mark.parametrize(
    ("releases", "script", "mended"),
    [
        ("0.22.2.post1,0.23.0", "from sklearn.externals import joblib", "import joblib"),
        (
            "0.21.3,0.22.0",
            "from sklearn.preprocessing import Imputer\nImputer().fit_transform([[1]])",
            "from sklearn.impute import SimpleImputer as Imputer",
        ),
        (
            "0.24.2,1.0.0",
            "from sklearn.model_selection import KFold\nlist(KFold(2, True, 1).split([1, 2]))",
            "list(KFold(2, shuffle=True, random_state=1).split([1, 2]))",
        ),
    ],
)
def test_remedies(tmp_path, releases, script, mended):
    write(tmp_path, "old.py", script)
    (change,) = harness("run", "old.py", "-r", releases, cwd=tmp_path).scenario["changes"]
    (cause,) = change["causes"]
    assert (cause["fixed_source"], cause["holds_on"]) == (mended, [change["new"]])


def test_a_new_default_that_raises_is_a_default(tmp_path):
    script = """
        import numpy as np
        from sklearn.manifold import TSNE

        distances = abs(np.subtract.outer(np.arange(9.0), np.arange(9.0)))
        print(TSNE(metric="precomputed", perplexity=2, random_state=0).fit_transform(distances))
    """
    write(tmp_path, "far.py", script)
    scenario = harness("run", "far.py", "-r", "1.1.3,1.2.0", cwd=tmp_path).scenario
    assert told(scenario) == [
        ("1.2.0", "default", "TSNE.init", True),
        ("1.2.0", "default", "TSNE.learning_rate", True),
    ]
    assert scenario["patch"]["holds_on"] == ["1.2.0"]


def test_a_patch_leaves_the_users_own_choices_alone(tmp_path):
    script = """
        from sklearn.datasets import load_wine
        from sklearn.svm import SVC

        for model in (SVC(), SVC(gamma=0.5), SVC(1.0, "rbf", 3, 0.25)):
            model.fit(*load_wine(return_X_y=True))
    """
    write(tmp_path, "three.py", script)
    scenario = harness("run", "three.py", "-r", "0.21.3,0.22.0", cwd=tmp_path).scenario
    assert scenario["changes"][0]["causes"][0]["fixed_source"] == (
        'for model in (SVC(gamma="auto"), SVC(gamma=0.5), SVC(1.0, "rbf", 3, 0.25)):'
    )
    assert scenario["patch"]["holds_on"] == ["0.22"]


def test_what_follows_from_a_changed_fit_is_not_blamed_again(tmp_path):
    script = """
        import pickle

        from sklearn.datasets import load_iris
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import GridSearchCV

        X, y = load_iris(return_X_y=True)
        X = (X - X.mean(0)) / X.std(0)  # or where the fit stops depends on the processor
        search = GridSearchCV(LogisticRegression(max_iter=500), {"C": [1]}, cv=2).fit(X, y)
        pickle.loads(pickle.dumps(search)).predict_proba(X)
        if search.best_estimator_.coef_[1, 0] > 0.589:  # 0.5878 on 1.3.2, 0.5899 on 1.4.0
            raise ValueError("the quality gate failed")
    """
    write(tmp_path, "gate.py", script)
    scenario = harness("run", "gate.py", "-r", "1.3.2,1.4.0", cwd=tmp_path).scenario
    assert {run["status"] for run in scenario["runs"]} == {"ok", "error"}
    assert told(scenario) == [("1.4.0", "implementation", "LogisticRegression", True)]


def test_a_fix_does_not_hold_where_its_line_is_never_reached(tmp_path):
    script = "from sklearn.datasets import load_boston\nfrom sklearn.externals import joblib\n"
    write(tmp_path, "two.py", script)
    result = harness("run", "two.py", "-r", "0.22.2.post1,0.23.0,1.3.2", cwd=tmp_path)
    moved, removed = (change["causes"][0] for change in result.scenario["changes"])
    assert (moved["holds_on"][-1], next(iter(moved["fails_on"]))) == ("1.1.3", "1.2.0")
    assert (removed["subject"], removed["fix"]) == ("load_boston", None)


def test_models_fitted_in_the_users_own_workers_are_compared(tmp_path):
    script = """
        from joblib import Parallel, delayed
        from sklearn.datasets import load_wine
        from sklearn.svm import SVC

        X, y = load_wine(return_X_y=True)
        models = Parallel(n_jobs=2)(delayed(SVC(C=C).fit)(X, y) for C in (1, 2))
    """
    write(tmp_path, "workers.py", script)
    flags = ["-r", "0.21.3,0.22.0", "--no-explain"]
    (change,) = harness("run", "workers.py", *flags, cwd=tmp_path).scenario["changes"]
    assert "Parallel@6/0/dual_coef_" in [found["name"] for found in change["differences"]]


def test_a_deadline_in_the_script_does_not_make_it_unstable(tmp_path):
    loop = """
import time
began = time.time()
for step in range(100):
    if time.time() - began > 60:
        break
print(step, SVC().fit(X[:step], y[:step]).score(X, y))
"""
    write(tmp_path, "deadline.py", (CASES / "svc_wine.py").read_text() + loop)
    scenario = harness("run", "deadline.py", "-r", "0.21.3,0.22.0", cwd=tmp_path).scenario
    assert scenario["changes"][0]["unstable"] == []
    assert told(scenario) == [("0.22", "default", "SVC.gamma", True)]


def test_a_default_with_a_fix_is_measured_against_seeds(tmp_path):
    code = """
        from sklearn.datasets import load_wine
        from sklearn.ensemble import ExtraTreesClassifier

        X, y = load_wine(return_X_y=True)
        forest = ExtraTreesClassifier(max_depth=1, random_state=0).fit(X[::2], y[::2])
        print(forest.score(X[1::2], y[1::2]))
    """
    write(tmp_path, "forest.py", code)
    result = harness("run", "forest.py", "-r", "0.21.3,0.22.0", "--seeds", "6", cwd=tmp_path)
    (cause,) = result.scenario["changes"][0]["causes"]
    assert (cause["fix"], cause["verified"]) == ({"n_estimators": 10}, True)
    assert cause["reseeding"]["seeds"] == 6
    assert [value["measure"] for value in cause["reseeding"]["values"]] == ["score"]
