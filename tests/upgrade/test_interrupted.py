"""A search that is interrupted, the one that goes on from it, and the page that it leaves."""

import os
import signal
import subprocess

import pytest

from tests.support.cli import command, harness, write

CODE = """
import numpy as np
from sklearn.datasets import load_wine
from sklearn.externals import joblib
from sklearn.svm import SVC

X, y = load_wine(return_X_y=True)
X = X.astype(np.float)
print(SVC().fit(X[::2], y[::2]).score(X, y))
"""
ARGUMENTS = "upgrade", "train.py", "-r", "1.10.0", "--seeds", "0"

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Ctrl-C is no signal there")


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """Return what the first search said, and the result of the second."""
    folder = tmp_path_factory.mktemp("interrupted")
    write(folder, "train.py", CODE)
    write(folder, "requirements.txt", "scikit-learn==0.21.3\n")
    with subprocess.Popen(
        command(*ARGUMENTS), cwd=folder, stderr=subprocess.PIPE, text=True
    ) as run:
        assert any("found an edit" in line for line in run.stderr)
        run.send_signal(signal.SIGINT)
        said = run.stderr.read()
    return said, harness(*ARGUMENTS, cwd=folder)


def test_the_edits_so_far_are_stored(both):
    assert "The edits that were found so far are in" in both[0]


def test_the_next_search_goes_on_from_them(both):
    result = both[1]
    found = [line for line in result.stderr.splitlines() if "found an edit" in line]
    assert found
    assert not any("joblib" in line for line in found)
    assert "+import joblib" in result.stdout
    causes = result.scenario["patch"]["causes"]
    assert [(cause["line"], cause["verified"]) for cause in causes] == [
        (3, True),
        (7, True),
        (8, True),
    ]


def test_the_page_says_how_to_apply_the_patch_and_which_pins_move(both):
    page = (both[1].out / "report.html").read_text(encoding="utf-8")
    assert "harness upgrade --write -r 1.10.0 train.py" in page
    assert "To move in requirements.txt: scikit-learn ==1.10.0." in page
    assert both[1].scenario["command"] == ["harness", "upgrade", "-r", "1.10.0", "train.py"]
