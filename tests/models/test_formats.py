"""Boosters, skops and dill files, MLflow folders, and the stacks that they are tried on."""

import json
import os
import pickle

import numpy as np
import pytest

from harness.errors import UsageError
from harness.models.boosters import BoosterVersions
from harness.models.files import read_model_file
from harness.models.finding import models_of
from harness.models.locating import from_settings, locate
from harness.models.opening import Handling, Home
from harness.models.subject import BesideCode, gather
from harness.project import Pins, find_project
from harness.stacks import Axis
from harness.study.options import Options
from harness.study.pipeline import study
from harness.study.session import Session
from tests.support.cli import harness, write

TARGET = "scikit-learn==1.10.0\nxgboost-cpu==3.4.1\n"


@pytest.fixture(scope="module")
def folder(make, tmp_path_factory):
    """The XGBoost is later than that of the release's day, which would misread its base score."""
    folder = tmp_path_factory.mktemp("formats")
    write(folder, "requirements.txt", TARGET)
    code = """
        import os, dill, lightgbm, pandas as pd, skops.io, xgboost
        from sklearn.preprocessing import FunctionTransformer, StandardScaler
        frame = pd.DataFrame(X[:, :2], columns=["alcohol", "acid"])
        price = xgboost.XGBRegressor(n_estimators=3, n_jobs=1).fit(frame, 1000 + y)
        light = lightgbm.LGBMRegressor(n_estimators=3, n_jobs=1, verbose=-1).fit(frame, y)
        models = {"price": price, "light": light, "scaler": StandardScaler().fit(frame)}
        dump(models, "boosters.pkl")
        for protocol in range(6):
            dump([price, light], "protocol%d" % protocol, protocol)
        frame.assign(grape=y).iloc[:, ::-1].to_csv("wine.csv", index=False)
        np.save("truth.npy", [price.predict(frame), light.predict(frame)])

        scaler = StandardScaler().fit(X)
        os.makedirs("others/tracked")
        skops.io.dump(scaler, "others/safe.skops")
        skops.io.dump(FunctionTransformer(os.getcwd), "odd.skops")
        dill.dump(scaler, open("others/plain.dill", "wb"))
        dump(scaler, "others/tracked/model.pkl")
    """
    requirements = ("dill", "lightgbm", "pandas", "skops", "xgboost-cpu")
    make("1.5.2", folder, code, requirements=requirements, pins=("xgboost-cpu==3.1.2",))
    write(folder, "others/tracked/MLmodel", "flavors:\n  sklearn:\n    pickled_model: model.pkl\n")
    write(folder, "others/tracked/requirements.txt", "scikit-learn==1.5.2\njoblib==1.3.2\n")
    return folder


@pytest.mark.parametrize("protocol", range(6))
def test_boosters_say_which_version_wrote_them(folder, protocol):
    assert read_model_file(folder / f"protocol{protocol}").writers == {
        "xgboost": "==3.1.2.*",
        "lightgbm": ">=4",
    }


def test_a_version_is_found_across_two_chunks():
    found = {}
    versions = BoosterVersions(found)
    for chunk in (b'{"learner":{},"vers', b'ion":[1,5,2]}'):
        versions.read(chunk)
    assert found == {"xgboost": "==1.5.2.*"}


@pytest.mark.long
def test_the_truth_comes_from_the_xgboost_that_wrote_the_file(folder):
    arguments = ("boosters.pkl", "--data", "wine.csv", "--no-explain", "--include-data")
    result = harness("model", *arguments, cwd=folder, status=None)
    price = np.load(folder / "truth.npy")[0]
    assert result.values("1.5.2")["price.predict"] == pytest.approx(price)
    assert "xgboost-cpu==3.1.2" in (result.out / "boosters-requirements.txt").read_text()
    assert result.scenario["runs"][-1]["packages"]["xgboost-cpu"] == "3.4.1"
    assert "xgboost-cpu 3.4.1" in result.document["verdict"]["answer"]


def test_boosters_are_carried(make, folder):
    harness("model", "boosters.pkl", "--migrate", "new.pkl", "--to", "requirements.txt", cwd=folder)
    code = """
        import pandas as pd
        from sklearn.base import clone
        models = pickle.load(open("new.pkl", "rb"))
        frame = pd.read_csv("wine.csv")[["alcohol", "acid"]]
        print([models[name].predict(frame).tolist() for name in ("price", "light")])
        repr(models), [clone(model) for model in models.values()]
    """
    needs = {"requirements": ("lightgbm", "pandas", "xgboost-cpu"), "pins": ("xgboost-cpu==3.4.1",)}
    answers = json.loads(make("1.10.0", folder, code, **needs))
    np.testing.assert_allclose(answers, np.load(folder / "truth.npy"), rtol=1e-6)


def test_skops_dill_and_mlflow_each_get_a_verdict(folder):
    result = harness("model", "others", "-r", "1.5.2", cwd=folder)
    cells = {s["name"]: s["saved_models"][0]["verdict"] for s in result.document["scenarios"]}
    assert cells == {"plain": "same", "safe": "same", "tracked": "same"}
    assert "joblib==1.3.2" in (result.out / "tracked-requirements.txt").read_text()


def test_a_skops_file_is_held_to_the_rule_for_names(folder):
    assert f"{os.name}.getcwd" in harness("model", "odd.skops", cwd=folder, status=2).stderr


def test_the_gate_gets_a_result_for_each_model_of_the_setting(make, tmp_path, monkeypatch):
    write(tmp_path, "pyproject.toml", '[tool.harness]\nmodels = ["*.pkl"]\n')
    code = """
        from sklearn.ensemble import ExtraTreesClassifier
        from sklearn.preprocessing import StandardScaler
        dump(ExtraTreesClassifier(3, max_depth=2).fit(X, y), "forest.pkl")
        dump(StandardScaler().fit(X), "scaler.pkl")
    """
    make("1.3.1", tmp_path, code)
    monkeypatch.chdir(tmp_path)
    with Session(find_project([]), Options(explain=False, quiet=True)) as session:
        axis = Axis(session.catalogue).over(session.catalogue.select("1.3.2,1.4.0"))
        files = models_of(session.project).files
        gathered = gather(session, files, Handling(), Home(session.project, Pins()))
        done = study(BesideCode(session, gathered), axis)
    assert done.verdict.outcomes == {"forest": "changed", "scaler": "same"}
    for result in done.document.scenarios:
        assert [(found.old, found.new) for found in result.comparisons] == [("1.3.2", "1.4.0")]


def test_a_setting_that_matches_no_file_is_an_error(tmp_path):
    with pytest.raises(UsageError, match="no such file"):
        from_settings(tmp_path, ["models/*.pkl"])


def test_a_folder_stands_for_its_model_files(tmp_path):
    for name in ("a.pkl", "b.JOBLIB", "deep/c.pkl.gz", "a.pkl.dvc", "data.csv", ".cache/d.pkl"):
        write(tmp_path, name, "").write_bytes(pickle.dumps(0))
    found = locate([tmp_path, tmp_path / "a.pkl"])
    assert [each.path.name for each in found] == ["a.pkl", "b.JOBLIB", "c.pkl.gz"]
