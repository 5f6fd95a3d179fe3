"""Large jobs give small records, and a change in them is still seen."""

from tests.support.cli import harness, write

# The scripts stand in for a release that changes one number: they look at the version.
PRELUDE = """
import numpy as np
import sklearn
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV

IS_NEW = sklearn.__version__ == "1.3.2"


class Echo(BaseEstimator):
    def __init__(self, odd_one=-1):
        self.odd_one = odd_one

    def fit(self, X, y=None):
        self.size_ = len(X)
        return self

    def predict(self, X):
        return X[:, 0] + IS_NEW * 1e4 * (X[:, 0] == self.odd_one)

    def score(self, X, y=None):
        return 1.0 - IS_NEW * 0.5 * (self.odd_one == 4321)

"""


def run(tmp_path, body):
    write(tmp_path, "job.py", PRELUDE + body)
    result = harness("run", "job.py", "-r", "1.3.1,1.3.2", "--no-explain", cwd=tmp_path)
    assert (result.out / "matrix.json").stat().st_size < 500_000
    return result.scenario


def test_one_row_in_a_million(tmp_path):
    scenario = run(tmp_path, "X = np.arange(1e6)[:, None]\nEcho(765432).fit(X).predict(X)")
    (difference,) = scenario["changes"][0]["differences"]
    assert (difference["changed"], difference["total"]) == (1, 1_000_000)


def test_one_call_in_a_loop_of_a_hundred_thousand(tmp_path):
    body = """
X = np.arange(1e5)[:, None]
model = Echo(98765).fit(X)
for row in X:
    model.predict(row[None])
"""
    scenario = run(tmp_path, body)
    (difference,) = scenario["changes"][0]["differences"]
    assert difference["changed"] == 1
    assert scenario["changes"][0]["severity"] == "predictions"
    assert any("joined outputs" in note for note in scenario["runs"][0]["omitted"])


def test_one_score_in_a_search_of_ten_thousand_fits(tmp_path):
    body = 'GridSearchCV(Echo(), {"odd_one": list(range(5000))}, cv=2).fit(np.ones((4, 1)))'
    scenario = run(tmp_path, body)
    moved = {found["name"]: found for found in scenario["changes"][0]["differences"]}
    (scores,) = (found for name, found in moved.items() if name.endswith("mean_test_score"))
    assert (scores["changed"], scores["total"]) == (1, 5000)
    assert any("Inside GridSearchCV.fit" in note for note in scenario["runs"][0]["omitted"])


def test_a_sum_of_hundreds_of_terms_and_as_many_branches_run_as_they_do_in_python(tmp_path):
    terms = " + ".join(["IS_NEW"] * 600)
    branches = "".join(f"elif IS_NEW == {number}:\n    pass\n" for number in range(2, 400))
    scenario = run(tmp_path, f"print({terms})\nif IS_NEW < 0:\n    pass\n{branches}")
    assert [each["status"] for each in scenario["runs"]] == ["ok", "ok"]
    assert [each["output"] for each in scenario["runs"]] == ["0\n", "600\n"]
