"""MLflow folders and the boosters' own files, judged by those libraries themselves."""

import json

import pytest
import yaml

from tests.gate.projects import check
from tests.support.cli import harness, write

pytestmark = pytest.mark.long

MLFLOW = {"requirements": ("mlflow", "pandas"), "pins": ("mlflow==2.9.2", "numpy==1.26.4")}
SERVING = """
    import json, mlflow.pyfunc, mlflow.sklearn, pandas as pd
    model = mlflow.pyfunc.load_model({0!r})
    rows = pd.DataFrame(X[:, :3], columns=["a", "b", "c"])
    names = model.metadata.signature.inputs.input_names()
    penalty = mlflow.sklearn.load_model({0!r}).penalty
    print(json.dumps([names, model.predict(rows).tolist(), penalty]))
    """


@pytest.fixture(scope="module")
def registry(make, tmp_path_factory):
    folder = tmp_path_factory.mktemp("registry")
    code = """
        import mlflow.pyfunc, mlflow.sklearn, pandas as pd
        from mlflow.models import infer_signature
        from sklearn.linear_model import LogisticRegression
        from sklearn.tree import DecisionTreeClassifier
        rows = pd.DataFrame(X[:, :3], columns=["a", "b", "c"])
        listed = ["scikit-learn==1.3.2", "numpy==1.26.4", "pandas==" + pd.__version__]
        model = LogisticRegression(solver="liblinear", penalty="l1").fit(rows, y)
        known = {"signature": infer_signature(rows), "pip_requirements": listed}
        mlflow.sklearn.save_model(model, "old", input_example=rows.head(), **known)

        class Doubling(mlflow.pyfunc.PythonModel):
            def load_context(self, context):
                self.tree = pickle.load(open(context.artifacts["tree"], "rb"))
            def predict(self, context, model_input):
                return 2 * self.tree.predict_proba(model_input)

        dump(DecisionTreeClassifier(max_depth=2).fit(rows, y), "tree")
        artifacts = {"tree": "tree.pkl"}
        import os; os.rename("tree", "tree.pkl")
        mlflow.pyfunc.save_model("wrapped", python_model=Doubling(), artifacts=artifacts, **known)
        """
    make("1.3.2", folder, code, **MLFLOW)
    return folder


def test_a_migrated_folder_is_served_by_mlflow_on_its_own_pins(make, registry):
    harness("model", "old", "-r", "1.10.0", "--migrate", "new", cwd=registry)
    new = registry / "new"
    listed = (new / "requirements.txt").read_text().split()
    conda = yaml.safe_load((new / "conda.yaml").read_text())["dependencies"]
    flavours = yaml.safe_load((new / "MLmodel").read_text())["flavors"]
    python = yaml.safe_load((new / "python_env.yaml").read_text())["python"]
    assert "scikit-learn==1.10.0" in listed and conda[-1]["pip"] == listed
    assert flavours["sklearn"]["sklearn_version"] == "1.10.0"
    assert f"python={python}" in conda and flavours["python_function"]["python_version"] == python
    before = make("1.3.2", registry, SERVING.format("old"), **MLFLOW)
    after = make(
        "1.10.0", registry, SERVING.format("new"), requirements=tuple(listed), python=python
    )
    assert json.loads(after) == json.loads(before)
    again = harness("model", "old", "-r", "1.10.0", "--migrate", "old/x", cwd=registry, status=2)
    assert "would overwrite" in again.stderr


def test_a_python_function_is_asked_through_mlflow(registry):
    assert "--trust" in harness("model", "wrapped", cwd=registry, status=2).stderr
    options = ("--trust", "--no-explain", "-r", "1.3.2,1.4.0")
    cells = harness("model", "wrapped", *options, cwd=registry, status=1).scenario["saved_models"]
    found = {
        cell["loaded_on"]: cell["verdict"] for cell in cells if cell["model"] == "PythonFunction"
    }
    assert found == {"1.3.2": "same", "1.4.0": "fails in use"}


def test_a_run_that_logs_to_mlflow_passes_a_harmless_bump(tmp_path):
    code = """
        import mlflow, mlflow.sklearn
        from sklearn.datasets import load_iris
        from sklearn.naive_bayes import GaussianNB

        X, y = load_iris(return_X_y=True)
        mlflow.set_experiment("iris")
        with mlflow.start_run():
            model = GaussianNB().fit(X, y)
            mlflow.log_metric("accuracy", model.score(X, y))
            mlflow.sklearn.log_model(model, "model", pip_requirements=["scikit-learn"])
        """
    write(tmp_path, "train.py", code)
    for name, click in (("old.txt", "8.1.7"), ("new.txt", "8.1.8")):
        write(tmp_path, name, f"scikit-learn==1.3.2\nnumpy==1.26.4\nmlflow==2.9.2\nclick=={click}")
    check(tmp_path, "train.py", "--from", "old.txt", "--to", "new.txt", status=0)


def test_the_boosters_own_files_are_found_and_checked(make, tmp_path):
    code = """
        import catboost, lightgbm, xgboost
        booster = xgboost.XGBRegressor(n_estimators=3, n_jobs=1).fit(X, y)
        booster.save_model("text.json"), booster.save_model("binary.ubj")
        light = lightgbm.LGBMRegressor(n_estimators=3, n_jobs=1, verbose=-1).fit(X, y)
        light.booster_.save_model("light.txt")
        cat = catboost.CatBoostRegressor(3, silent=True, allow_writing_files=False).fit(X, y)
        cat.save_model("cat.cbm")
        """
    requirements = ("catboost", "lightgbm", "pandas", "xgboost-cpu")
    make("1.5.2", tmp_path, code, requirements=requirements, pins=("xgboost-cpu==3.1.2",))
    write(tmp_path, "settings.json", '{"learner": "someone"}')
    write(tmp_path, "requirements.txt", "scikit-learn==1.10.0\nxgboost-cpu==3.4.1\n")
    result = harness("model", "--no-explain", "--json", "-", cwd=tmp_path)
    document = json.loads(result.stdout)
    assert document["verdict"]["outcomes"] == dict.fromkeys(
        ["binary", "cat", "light", "text"], "same"
    )
    versions = [run["packages"]["xgboost-cpu"] for run in document["scenarios"][0]["runs"]]
    assert versions == ["3.1.2", "3.4.1"]


def test_a_classifier_that_needs_a_wrapper_keeps_what_its_callers_use(make, tmp_path):
    code = """
        import xgboost
        model = xgboost.XGBClassifier(n_estimators=3, max_depth=2, reg_lambda=7, n_jobs=1)
        dump(model.fit(X, np.array(["a", "b", "c"])[y]), "old.pkl")
        print(model.feature_importances_.argmax(), model.predict(X[:1])[0], 7, 9)
        """
    before = make("0.23.2", tmp_path, code, requirements=("xgboost==1.2.1",))
    write(tmp_path, "new.txt", "scikit-learn==1.10.0\nxgboost-cpu==3.4.1\n")
    options = ("--saved-with", "0.23.2", "--to", "new.txt")
    result = harness("model", "old.pkl", *options, "--migrate", "new.pkl", cwd=tmp_path)
    assert "`save_model`" in result.stdout and "`get_booster`" not in result.stdout
    code = """
        model = pickle.load(open("new.pkl", "rb"))
        trees = len(model.get_booster().get_dump())
        print(model.feature_importances_.argmax(), model.predict(X[:1])[0], model.reg_lambda, trees)
        """
    assert make("1.10.0", tmp_path, code, requirements=("xgboost-cpu==3.4.1",)) == before
    harness("model", "new.pkl", "-r", "1.10.0", "--from", "new.txt", cwd=tmp_path)
