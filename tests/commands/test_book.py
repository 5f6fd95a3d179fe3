"""The bundled scenarios against the figures that the book and its readers published."""

import csv

import numpy as np
import pytest

from tests.support.cli import harness

RELEASES = "0.19.2,0.20.0,0.21.3,0.22.0,0.22.2.post1,1.0.1,1.3.2,1.4.0,1.9.1,1.10.0"
CLASSIFIERS = ["logistic", "tree", "neighbours", "vote"]


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return harness("run", "-r", RELEASES, cwd=tmp_path_factory.mktemp("book"))


@pytest.fixture(scope="module")
def scenarios(result):
    return {scenario["name"]: scenario for scenario in result.document["scenarios"]}


@pytest.fixture(scope="module")
def values(scenarios):
    return {
        (name, run["release"]): run["values"]
        for name, scenario in scenarios.items()
        for run in scenario["runs"]
    }


def digits(numbers):
    return [f"{number:.8e}" for number in numbers]


@pytest.mark.parametrize(
    ("release", "accuracy", "weight", "probabilities"),
    [
        ("0.19.2", 0.8, -2.09336507, [1.98445142e-03, 1.81621404e-01, 8.16394144e-01]),
        ("0.21.3", 0.8, -2.09490761, [1.98332993e-03, 1.80339472e-01, 8.17677198e-01]),
        ("0.22.2.post1", 0.9556, -2.29257963, [4.57718485e-05, 4.30250370e-02, 9.56929191e-01]),
        ("1.9.1", 0.9556, -2.29477262, [4.56401368e-05, 4.30732939e-02, 9.56881066e-01]),
    ],
)
def test_chapter_3(values, release, accuracy, weight, probabilities):
    found = values["ch03_logistic", release]
    assert round(found["accuracy"], 4) == accuracy
    assert round(found["coefficients"][0][0], 8) == weight
    assert digits(found["probabilities"][0]) == digits(probabilities)


@pytest.mark.parametrize(
    ("release", "weights", "intercept", "accuracies", "solver"),
    [
        ("0.21.3", [0.00702378, 0.01996591], -0.002963, [0.82, 0.9, 0.86, 0.86], "liblinear"),
        ("0.22.2.post1", [0.00702671, 0.01997023], -0.24119592, [0.44, 0.9, 0.86, 0.88], "lbfgs"),
        ("1.0.1", [0.00702671, 0.01997023], -0.24119592, [0.44, 0.9, 0.86, 0.88], "lbfgs"),
        ("1.9.1", [0.00702659, 0.01997007], -0.24119744, [0.44, 0.9, 0.86, 0.88], "lbfgs"),
    ],
)
def test_chapter_7(values, release, weights, intercept, accuracies, solver):
    found = values["ch07_ensemble", release]
    assert found["training classes"] == [28, 22]
    assert np.round(found["coefficients"], 8).tolist() == weights
    assert round(found["intercept"], 8) == intercept
    assert [found[f"{name} accuracy"] for name in CLASSIFIERS] == accuracies
    assert (0 in found["predicted classes"]) == (solver == "lbfgs")
    assert {value for name, value in found.items() if name.endswith("/solver")} == {solver}


@pytest.mark.parametrize(
    ("name", "release", "aucs"),
    [
        ("ch07_ensemble", "0.21.3", [0.92, 0.92, 0.93, 0.97]),
        ("ch07_stratified", "0.21.3", [0.87, 0.89, 0.88, 0.94]),
        ("ch07_stratified", "0.22", [0.92, 0.87, 0.85, 0.98]),
        ("ch07_stratified", "1.10.0", [0.92, 0.87, 0.85, 0.98]),
    ],
)
def test_cross_validated_auc(values, name, release, aucs):
    assert [round(values[name, release][f"{each} AUC"], 2) for each in CLASSIFIERS] == aucs


def test_further_experiments(values, scenarios):
    assert round(values["ch07_lbfgs", "0.21.3"]["intercept"], 8) == -0.24119592
    assert values["ch07_lbfgs", "0.21.3"]["logistic accuracy"] == 0.44
    assert scenarios["ch07_liblinear"]["changes"] == scenarios["ch07_loss"]["changes"] == []
    assert round(values["ch07_liblinear", "1.9.1"]["intercept"], 8) == -0.002963
    assert values["ch07_loss", "1.10.0"]["best intercept"] == -0.24
    for run in scenarios["ch07_stratified"]["runs"]:
        assert run["values"]["training classes"] == [25, 25]
        assert run["values"]["logistic accuracy"] == 0.84
        assert abs(run["values"]["intercept"]) < 1e-7


def causes(scenario):
    return [
        (change["old"], change["new"], cause["kind"], cause["subject"], cause["verified"])
        for change in scenario["changes"]
        for cause in change["causes"]
    ]


def test_chapter_3_has_three_causes(scenarios):
    assert causes(scenarios["ch03_logistic"]) == [
        ("0.19.2", "0.20.0", "data", "load_iris", True),
        ("0.21.3", "0.22", "default", "LogisticRegression.solver", True),
        ("1.3.2", "1.4.0", "implementation", "LogisticRegression", True),
    ]
    data, default, implementation = scenarios["ch03_logistic"]["changes"]
    assert default["size"] > 10 * max(data["size"], implementation["size"])
    (cause,) = default["causes"]
    assert cause["fix"] == {"solver": "liblinear"}
    assert cause["holds_on"][-1] == "1.7.2"
    assert cause["fails_on"]["1.8.0"].startswith("raises ValueError")


def test_chapter_7_blames_the_folds_apart_from_the_solver(scenarios, values):
    assert causes(scenarios["ch07_ensemble"]) == [
        ("0.21.3", "0.22", "default", "LogisticRegression.solver", True),
        ("0.21.3", "0.22", "implementation", "StratifiedKFold", True),
        ("1.3.2", "1.4.0", "implementation", "LogisticRegression", True),
        ("1.9.1", "1.10.0", "api", "LogisticRegression.penalty", True),
    ]
    collapse, slight, broken = scenarios["ch07_ensemble"]["changes"]
    assert "accuracy went from 0.82 to 0.44" in collapse["summary"]
    assert collapse["callouts"] == ["LogisticRegression now predicts one class only"]
    assert collapse["causes"][0]["partial"]
    assert (slight["severity"], broken["severity"]) == ("values", "broken")
    assert values["ch07_ported", "1.10.0"]["vote accuracy"] == 0.88


def test_a_second_run_writes_the_same_bytes(result):
    def files():
        return {path: path.read_bytes() for path in result.out.rglob("*") if path.is_file()}

    before = files()
    harness("run", "-r", RELEASES, cwd=result.out.parent)
    assert files() == before
    assert not any(str(result.out.parent).encode() in content for content in before.values())
    with (result.out / "matrix.csv").open(encoding="utf-8") as table:
        assert {row["scenario"] for row in csv.DictReader(table)} >= {"ch03_logistic"}
