"""Edits that would get a run to its old results, and are wrong all the same."""

import pytest

from tests.support.cli import harness, write

PRELUDE = """\
import sys
import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
X, y = np.array([[1.0, 2.0], [3.0, 5.0], [4.0, 1.0]]), [0, 1, 3]
"""
# Each is the code that needs an edit, and a line that does not run and has to stay as it is.
LOOKALIKES = {
    "matrices": (
        "A = sparse.csr_matrix(X[:2])\nprint(Ridge().fit(A.todense(), y[:2]).coef_)",
        "print(A.todense() * A.todense())",
    ),
    "own_keyword": (
        "def show(values, normalize=False, **style):\n"
        "    print(values / values.sum() if normalize else values, **style)\n"
        "def build(**parameters):\n"
        "    return Ridge(**parameters)\n"
        "print(build(alpha=0.5, normalize=False).fit(X, y).coef_)",
        "show(X, normalize=True)",
    ),
    "as_a_type": (
        "from sklearn.datasets import make_classification\n"
        "from sklearn.svm import SVC\n"
        "X, y = make_classification(random_state=0)\n"
        "kinds = {'svm': SVC}\n"
        "model = kinds['svm']().fit(3 * X[::2], y[::2])\n"
        "print(model.score(3 * X[1::2], y[1::2]))",
        "print(isinstance(model, (Ridge, SVC)), type(model) is SVC)",
    ),
}
OTHERS = {
    "checked": """
from scipy import stats
print(Ridge().fit(X, y).coef_)
draw = stats.gennorm.rvs(3, random_state=0)
np.testing.assert_almost_equal(draw, 0.0872, decimal=3)
""",
    "changed_by_hand": """
from scipy import stats
from sklearn.datasets import load_wine
from sklearn.linear_model import RidgeClassifier
X, y = load_wine(return_X_y=True)
model = RidgeClassifier().fit(X, y)
model.coef_ = model.coef_ * (1 + 0.1 * stats.gennorm.rvs(3, random_state=0, size=13))
print(model.score(X, y))
""",
    "other_default_then": """
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
X, y = load_iris(return_X_y=True)
model = LogisticRegression(solver='lbfgs', multi_class='multinomial', max_iter=1000)
print(model.fit(X, y).score(X, y))
""",
    "needless_class": """
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
X, y = load_iris(return_X_y=True)
model = LogisticRegression(solver='lbfgs', multi_class='multinomial', max_iter=1000)
print(model.fit(X, y).predict_proba(X[::50]))
""",
    "unreached": """
def used():
    from sklearn.externals import joblib
    return np.int(2.5), joblib.hash(1) is None
def unused():
    from sklearn.externals import joblib
    return np.int(joblib.hash(2), 16)
print(Ridge().fit(X, y).coef_, used())
""",
    "subclassed": """
from sklearn.datasets import make_classification
from sklearn.ensemble import AdaBoostClassifier
X, y = make_classification(random_state=0, flip_y=0.2)
print(AdaBoostClassifier(n_estimators=5, random_state=0).fit(X[::2], y[::2]).score(X, y))
""",
}


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("restraint")
    scripts = {
        name: f"{code}\nif '-v' in sys.argv:\n    {unrun}\n"
        for name, (code, unrun) in LOOKALIKES.items()
    }
    files = [write(folder, f"{n}.py", PRELUDE + code) for n, code in (scripts | OTHERS).items()]
    options = ["-r", "0.21.3,1.10.0", "--write", "--seeds", "0"]
    return harness("upgrade", *files, *options, cwd=folder, status=1)


def text_of(upgraded, name):
    return (upgraded.out.parent / f"{name}.py").read_text()


@pytest.mark.parametrize("name", LOOKALIKES)
def test_a_lookalike_that_did_not_run_is_left_alone(upgraded, name):
    code, unrun = LOOKALIKES[name]
    assert upgraded.document["verdict"]["outcomes"][name] == "same"
    assert code not in text_of(upgraded, name)
    assert unrun in text_of(upgraded, name)


def test_a_check_is_not_weakened(upgraded):
    assert upgraded.document["verdict"]["outcomes"]["checked"] == "changed"
    assert "assert_almost_equal(draw, 0.0872, decimal=3)" in text_of(upgraded, "checked")


def test_spoiling_a_fit_does_not_mend_what_is_asked_of_it(upgraded):
    assert "RidgeClassifier().fit" in text_of(upgraded, "changed_by_hand")
    assert "Changed default: RidgeClassifier" not in upgraded.stdout


def test_a_class_that_a_saved_model_would_need_is_named(upgraded):
    assert "The edits define RealAdaBoostClassifier in subclassed.py" in upgraded.stdout


def test_what_an_edit_means_on_the_old_release_is_not_the_aim(upgraded):
    """Without `multi_class`, 0.21.3 fits each class against the rest, which this code never did."""
    assert upgraded.document["verdict"]["outcomes"]["other_default_then"] == "same"
    text = text_of(upgraded, "other_default_then")
    assert "model = LogisticRegression(solver='lbfgs', max_iter=1000)" in text
    assert "Changed default: LogisticRegression.multi_class" not in upgraded.stdout
    assert "`harness check` fails on that until you accept it." in upgraded.stdout


def test_no_class_is_added_where_a_plain_edit_does_as_well(upgraded):
    assert "WithPenalty" not in text_of(upgraded, "needless_class")
    assert "multi_class" not in text_of(upgraded, "needless_class")


def test_edits_that_did_not_run_are_listed(upgraded):
    assert "np.int" not in text_of(upgraded, "unreached")
    told = [line for line in upgraded.stdout.splitlines() if "Not proved" in line]
    assert len(told) == 1
    assert told[0].endswith("the edits at unreached.py:11 and unreached.py:12.")
