"""The probe's search, on two tiny packages that play two releases of scikit-learn."""

import json
import subprocess
import sys

import pytest

from tests.support.cli import REPOSITORY, write

SURVEY = """
import json, sys
sys.path[:0] = sys.argv[1:3]
import numpy as np
from harness.probe.upstream.survey import Survey
from sklearn.toy import Model

options, exported = json.load(sys.stdin), {}
try:
    Survey(options, exported).before("fit", (Model(), np.arange(5.0)), {})
finally:
    exported["upstream"]["afterwards"] = Model().fit(np.arange(5.0)).size_
    print(json.dumps(exported["upstream"]))
"""
MODEL = """
class Model:
    def fit(self, X):
        self.size_ = float(%s)
        return self
"""
SIZERS = """
class Sum:
    def size(self, X): return X.sum()
class Max:
    def size(self, X): return X.max()
"""
CASES = {
    "a constructor": (
        MODEL % "X.sum() + self.step" + "    def __init__(self): self.step = 1",
        MODEL % "X.sum() + self.step" + "    def __init__(self): self.step = 2",
        ["Model.__init__"],
    ),
    "one of two changed functions": (
        "def tidy(X): return X + 0\ndef size(X): return X.sum()" + MODEL % "size(tidy(X))",
        "def tidy(X): return X * 1\ndef size(X): return X.max()" + MODEL % "size(tidy(X))",
        ["size"],
    ),
    "a constant": (
        "STEP = 1\ndef size(X): return X.sum() + STEP" + MODEL % "size(X)",
        "STEP = 2\ndef size(X): return X.sum() + STEP" + MODEL % "size(X)",
        ["size"],
    ),
    "globals that are gone": (
        "import math\ndef half(x): return x / 2\ndef size(X): return half(math.fsum(X))"
        + MODEL % "size(X)",
        "def size(X): return X.max()" + MODEL % "size(X)",
        ["size"],
    ),
    "renamed and added parameters": (
        "def size(data, scale): return data.sum() * scale" + MODEL % "size(X, 2)",
        "def size(X, scale, *, mode): return X.max() * scale" + MODEL % "size(X, scale=2, mode=1)",
        ["size"],
    ),
    "a parameter that the caller no longer passes": (
        "def size(n, X): return X.sum() * n" + MODEL % "size(2, X)",
        "def size(n): return n" + MODEL % "size(2)",
        ["size"],
    ),
    "a changed interface": (
        "def size(X): return X.sum()" + MODEL % "size(X)",
        "def size(X): return [X.max()]" + MODEL % "size(X)[0]",
        ["Model.fit", "size"],
    ),
    "a renamed function": (
        "def total(X): return X.ravel().cumsum().clip(0).round().sum()" + MODEL % "total(X)",
        "def size(X): return X.ravel().cumsum().clip(0).round().max()" + MODEL % "size(X)",
        ["size"],
    ),
    "a function and a method that traded places": (
        "def size(X): return X.sum()" + MODEL % "size(X)",
        "def size(X): return Model().fit(X).size_" + MODEL % "X.max()",
        ["Model.fit"],
    ),
    "old code that calls old code in the old way": (
        "def size(X, mode): return X.sum() * mode" + MODEL % "size(X, mode=2)",
        "def size(X): return X.max()" + MODEL % "size(X) + 1",
        ["Model.fit", "size"],
    ),
    "a change below a function that became private": (
        "def part(X): return X.sum()\ndef size(X): return part(X)" + MODEL % "size(X)",
        "def part(X): return X.max()\ndef _size(X): return part(X)" + MODEL % "_size(X)",
        ["part"],
    ),
    "old code that calls a method which the new code goes past": (
        "class Base:\n    def size(self, X): return X.sum()"
        + (MODEL % "self.size(X)").replace("Model", "Model(Base)"),
        "class Base:\n    def size(self, X): return X.min()"
        + (MODEL % "X.max()").replace("Model", "Model(Base)"),
        ["Base.size", "Model.fit"],
    ),
    "a renamed parameter whose old name lives on": (
        "def size(Y): return Y.sum()" + MODEL % "size(X)",
        "def size(y=None, Y=None): return y.max()" + MODEL % "size(X)",
        ["size"],
    ),
    "a caller that takes another class": (
        SIZERS + MODEL % "Sum().size(X)",
        SIZERS + MODEL % "Max().size(X)",
        ["Model.fit"],
    ),
    "a generator": (
        "def parts(X): yield from X" + MODEL % "sum(parts(X))",
        "def parts(X): yield from X[:2]" + MODEL % "sum(parts(X))",
        ["parts"],
    ),
    "super, and a method that is gone": (
        "class Base:\n    def size(self, X): return X.sum()"
        + (MODEL % "super().size(X) + self.extra()").replace("Model", "Model(Base)")
        + "    def extra(self): return 1",
        "class Base:\n    def size(self, X): return X.sum()"
        + (MODEL % "super().size(X)").replace("Model", "Model(Base)"),
        ["Model.fit"],
    ),
}


def survey(folder, code, **options):
    write(folder, "sklearn/__init__.py", "")
    write(folder, "sklearn/toy.py", code)
    asked = {"module": "sklearn.toy", "subject": "Model", "calls": [["fit", "fit"]], **options}
    command = [sys.executable, "-c", SURVEY, folder, REPOSITORY]
    done = subprocess.run(command, input=json.dumps(asked), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def surveys(folder, old_code, new_code, seconds=60):
    old = survey(folder / "old", old_code)
    return old, survey(folder / "new", new_code, old=old, parts=[], seconds=seconds)


@pytest.mark.parametrize(("old_code", "new_code", "planted"), CASES.values(), ids=CASES)
def test_the_planted_function_is_found_and_the_swaps_are_undone(
    tmp_path, old_code, new_code, planted
):
    old, new = surveys(tmp_path, old_code, new_code)
    assert sorted(name.partition(":")[2] for name, _, _ in new["swaps"]) == planted
    assert new["afterwards"] != old["afterwards"]


def test_nothing_is_named_where_no_old_code_gives_the_old_result(tmp_path):
    code = "def size(X): return X.sum()%s" + MODEL % "size(X) + self.step" + "    step = %d"
    _, new = surveys(tmp_path, code % ("", 1), code % (" + 0", 2))
    assert "sklearn.toy:size" in new["ran"]
    assert "swaps" not in new


def test_the_search_keeps_to_its_time(tmp_path):
    _, new = surveys(tmp_path, *CASES["a constant"][:2], seconds=0)
    assert "swaps" not in new
