"""`harness model --migrate`, judged by plain Python on both releases."""

import json

import pytest

from harness.models.files import read_model_file
from tests.support.cli import REPOSITORY, harness, write

PANDAS = {"requirements": ("pandas",)}
OWN_CLASSES = """
    from sklearn.base import BaseEstimator
    from sklearn.preprocessing import StandardScaler


    class HalfScaler(StandardScaler):
        def transform(self, X):
            return super().transform(X) / 2


    class Cautious(BaseEstimator):
        def __init__(self, model):
            self.model = model

        def predict(self, X):
            return self.model.predict_proba(X).max(axis=1) > 0.9
"""
SAVING = """
    import joblib, pandas as pd, scipy.stats
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.compose import ColumnTransformer
    from sklearn.cross_decomposition import PLSRegression
    from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression, Ridge
    from sklearn.model_selection import RandomizedSearchCV
    from sklearn.naive_bayes import GaussianNB
    from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
    from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder
    from own import Cautious, HalfScaler

    frame = pd.DataFrame({"alcohol": X[:, 0], "proline": X[:, 12]})
    frame["kind"] = np.array(["red", "white", "rose"])[(X[:, 12] % 3).astype(int)]
    frame["note"] = frame["kind"] + np.where(y, " and dry", " sweet sweet")
    columns = ColumnTransformer(
        [
            ("scaled", HalfScaler(), ["proline"]),
            ("kinds", OneHotEncoder(drop="first"), ["kind"]),
            ("words", TfidfVectorizer(), "note"),
        ],
        remainder="passthrough",
    )
    forest = RandomForestClassifier(3, random_state=0)
    depths = {"randomforestclassifier__max_depth": scipy.stats.randint(2, 9)}
    search = RandomizedSearchCV(make_pipeline(columns, forest), depths, n_iter=1, cv=2)
    models = {
        "calibrated": CalibratedClassifierCV(GaussianNB(), cv=2),
        "boosted": GradientBoostingClassifier(n_estimators=2),
        "real votes": AdaBoostClassifier(n_estimators=3),
        "neighbours": KNeighborsClassifier(p=3),
        "against the rest": LogisticRegression("l1", class_weight="balanced", solver="liblinear"),
        "projection": PLSRegression(),
        "centroids": NearestCentroid(),
    }
    models = {name: model.fit(X[::2], y[::2]) for name, model in models.items()}
    models["search"] = search.fit(frame[::2], y[::2])
    models["bins"] = make_pipeline(KBinsDiscretizer(strategy="uniform"), Ridge()).fit(X, y)
    np.save("edges.npy", np.column_stack(models["bins"][0].bin_edges_) * (1 - 1e-9))
    models["own"] = Cautious(GaussianNB().fit(X, y))
    models["boosted"].cutoff = 0.3
    everything = {"models": models, "scores": pd.Series({"accuracy": 0.9})}
    joblib.dump(everything, "all.joblib", compress=3)
    frame.to_csv("wine.csv", index=False)
"""
ASKING = """
    import json, joblib, pandas as pd
    from sklearn.base import clone
    loaded, answers = joblib.load({!r}), {{}}
    for name, model in loaded["models"].items():
        rows = (pd.read_csv("wine.csv") if name == "search" else X)[1::2]
        rows = np.load("edges.npy") if name == "bins" else rows
        repr(model), model.get_params(), clone(model)
        for method in ("predict", "predict_proba", "decision_function", "transform"):
            if hasattr(model, method) and (name != "centroids" or method == "predict"):
                answers[name + "." + method] = np.ravel(getattr(model, method)(rows)).tolist()
    answers["others"] = [loaded["scores"]["accuracy"], loaded["models"]["boosted"].cutoff]
    print(json.dumps(answers))
"""


@pytest.fixture(scope="module")
def folder(make, tmp_path_factory):
    folder = tmp_path_factory.mktemp("migration")
    write(folder, "own.py", OWN_CLASSES)
    make("0.22", folder, SAVING, **PANDAS)
    return folder


@pytest.fixture(scope="module")
def carried(folder):
    before = (folder / "all.joblib").read_bytes()
    result = harness(
        "model", "all.joblib", "--migrate", "new/all.joblib", "-r", "1.10.0", cwd=folder
    )
    assert (folder / "all.joblib").read_bytes() == before
    return result


def test_the_carried_models_answer_fresh_rows_as_the_originals_do(make, folder, carried):
    old = json.loads(make("0.22", folder, ASKING.format("all.joblib"), **PANDAS))
    new = json.loads(make("1.10.0", folder, ASKING.format("new/all.joblib"), **PANDAS))
    assert len(old) == 21
    assert new == {name: pytest.approx(answer, rel=1e-7, abs=1e-9) for name, answer in old.items()}


def test_the_file_is_the_targets_own(folder, carried):
    file = read_model_file(folder / "new/all.joblib")
    assert file.facts.versions == {"1.10.0"}
    assert file.compression == "zlib"
    assert not [module for module in file.modules if "harness" in module]


def test_the_results_hold_the_original_and_the_carried_model(carried):
    first, last = carried.scenario["runs"]
    assert [run["packages"]["scikit-learn"] for run in (first, last)] == ["0.22", "1.10.0"]
    assert last["status"] == "ok"
    assert carried.document["verdict"]["answer"].startswith("Migrated:")
    assert "scikit-learn==1.10.0" in (carried.out / "all-migrated-requirements.txt").read_text()


def test_equivalents_are_stated(carried):
    notes = " ".join(carried.document["notes"])
    assert "AdaBoostClassifier used SAMME.R" in notes
    assert "It became an SGDClassifier" in notes
    assert "`partial_dependence` reads only the trees" in notes


def test_parameters_and_attributes_are_kept_or_named(make, folder, carried):
    code = """
        import joblib
        models = joblib.load("new/all.joblib")["models"]
        linear, forest = models["against the rest"], models["search"].best_estimator_[-1]
        print(linear.penalty, linear.class_weight, forest.n_features_ == forest.n_features_in_)
    """
    assert make("1.10.0", folder, code, **PANDAS).split() == ["l1", "balanced", "True"]
    assert "LogisticRegression no longer has `C`, " in carried.stdout


def test_a_folder_is_migrated_past_a_failure(make, tmp_path):
    code = """
        import os
        from sklearn.linear_model import Ridge
        from sklearn.tree import DecisionTreeClassifier
        os.makedirs("old/north")
        for name in ("old/a.pkl", "old/north/a.pkl"):
            dump(DecisionTreeClassifier().fit(X, y), name)
        dump(Ridge().fit(X, y), "old/taken.pkl")
    """
    make("1.3.2", tmp_path, code)
    write(tmp_path, "old/torn.pkl", "").write_bytes((tmp_path / "old/a.pkl").read_bytes()[:400])
    taken = write(tmp_path, "new/taken.pkl", "the only copy")
    result = harness("model", "old", "--migrate", "new", "-r", "1.10.0", cwd=tmp_path, status=1)
    for name in ("new/a.pkl", "new/north/a.pkl"):
        assert read_model_file(tmp_path / name).facts.versions == {"1.10.0"}
    assert taken.read_text() == "the only copy" and not (tmp_path / "new/torn.pkl").exists()
    table = [line.split()[:4] for line in result.stdout.partition("Outcome")[2].splitlines()]
    assert ["taken", "1.3.2", "not", "migrated"] in table
    assert ["torn", "no", "verdict", "old/torn.pkl"] in table
    assert "Not all migrated: 2 of 4 models" in result.stdout


def test_what_only_a_fit_can_give_is_left_out(make, folder, carried):
    code = """
        import joblib
        print(sorted(vars(joblib.load("new/all.joblib")["models"]["centroids"])))
    """
    attributes = make("1.10.0", folder, code, **PANDAS)
    assert "centroids_" in attributes
    assert "within_class_std_dev_" not in attributes
    assert "`within_class_std_dev_`" in " ".join(carried.document["notes"])


def test_the_users_data_stays_out_of_the_results(make, tmp_path):
    code = """
        from sklearn.preprocessing import OrdinalEncoder
        from sklearn.tree import DecisionTreeClassifier
        rows = np.array([["Quillfeather", "Zanzibar"], ["Marrowby", "Oslo"]] * 2, dtype=object)
        np.savetxt("people.csv", rows, "%s", ",", header="name,city", comments="")
        tree = make_pipeline(OrdinalEncoder(), DecisionTreeClassifier()).fit(rows, [0, 1] * 2)
        dump([OrdinalEncoder().fit(rows), tree], "model.pkl")
    """
    make("1.3.2", tmp_path, code)
    arguments = ("model.pkl", "--data", "people.csv", "--migrate", "new.pkl", "-r", "1.10.0")
    result = harness("model", *arguments, cwd=tmp_path)
    assert "OrdinalEncoder[0].inverse_transform" in result.scenario["runs"][0]["about"]
    written = b"".join(path.read_bytes() for path in result.out.rglob("*") if path.is_file())
    assert b"Quillfeather" not in written
    assert b"Zanzibar" not in written


def test_a_part_that_differs_only_on_rare_rows_is_named_and_nothing_is_written(make, tmp_path):
    module = """
        import numpy as np
        import sklearn
        from sklearn.base import BaseEstimator

        class Fill(BaseEstimator):
            def fit(self, X, y=None):
                self.n_features_in_ = X.shape[1]
                return self

            def transform(self, X):
                return np.where(np.isnan(X), len(sklearn.__version__), X)
    """
    write(tmp_path, "fill.py", module)
    code = """
        from fill import Fill
        from sklearn.linear_model import Ridge
        dump(Pipeline([("fill", Fill()), ("ridge", Ridge())]).fit(X, y), "model.pkl")
    """
    make("1.3.2", tmp_path, code)
    out = write(tmp_path, "new.pkl", "")
    result = harness("model", "model.pkl", "--migrate", out, "-r", "1.10.0", cwd=tmp_path, status=1)
    assert "step 'fill' (Fill) of Pipeline: on rows with missing values" in result.stdout
    assert result.document["verdict"]["status"] == "changed"
    assert "port it first with `harness upgrade`" in result.stdout
    assert "mends that" not in result.stdout
    assert out.read_bytes() == b""


def test_the_proof_finds_one_wrong_leaf_in_a_forest(make, tmp_path):
    stages = f"""
        import sys
        sys.path.append({str(REPOSITORY / "harness")!r})
        from probe.models.migration import stages
    """
    exporting = """
        from sklearn.ensemble import RandomForestRegressor
        rows = np.random.RandomState(0).rand(3000, 4)
        forest = RandomForestRegressor(3, random_state=0).fit(rows, rows.sum(axis=1))
        stages.export(forest, "work", {})
    """
    proving = """
        stages.rebuild("work", "new.pkl", None)
        forest = pickle.load(open("new.pkl", "rb"))
        print(stages.prove(forest, "work")["leaves"] == sum(t.get_n_leaves() for t in forest))
        forest[2].tree_.value[-1] *= 1.001
        print(stages.prove(forest, "work")["obstacle"])
    """
    make("1.3.2", tmp_path, stages + exporting)
    reaches_all, obstacle = make("1.10.0", tmp_path, stages + proving).splitlines()
    assert reaches_all == "True"
    assert "a row for each leaf, `predict` differs from the original's in 1 of" in obstacle


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--migrate", "all.joblib"], "would overwrite all.joblib"),
        (["--migrate", "."], "is not a file"),
        (["--migrate", "x.pkl", "--json", "x.pkl"], "--json would overwrite"),
        (["--migrate", "x.pkl", "-r", "1.3.2,1.10.0"], "for one release"),
        (["--migrate", "copy.joblib", "-r", "1.10.0"], "is a model that was saved with 0.22"),
        (["--migrate", "notes.pkl", "-r", "1.10.0"], "not known to be a model of 1.10.0"),
        (["copy.joblib", "--migrate", "notes.pkl"], "give --migrate a folder"),
        (["copy.joblib", "--migrate", "."], "would overwrite all.joblib"),
    ],
)
def test_a_destination_that_would_do_harm_is_refused(folder, arguments, message):
    (folder / "copy.joblib").write_bytes((folder / "all.joblib").read_bytes())
    (folder / "notes.pkl").write_text("the only copy")
    result = harness("model", "all.joblib", *arguments, "--out", "other", cwd=folder, status=2)
    assert message in result.stderr
    assert not (folder / "x.pkl").exists()
