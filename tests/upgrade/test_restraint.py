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
    "twins": """
from sklearn.svm import SVC
def make(**options):
    return SVC(**options)
print(make().fit(X, y).decision_function(X))
if '-v' in sys.argv:
    model = SVC(C=5)
""",
    "two_classes": """
from sklearn.linear_model import LogisticRegression
model = LogisticRegression(multi_class='ovr', solver='newton-cg', tol=1e-10).fit(X, [0, 1, 1])
print(model.predict_proba(X).round(3))
""",
    "sections": """
import json
from sklearn.tree import DecisionTreeRegressor
given = {'plot': {'normalize': True}, 'model': {'normalize': False, 'alpha': 2}}
print(Ridge(**given['model']).fit(X, y).coef_)
stored = json.load(open('sections.json'))
print(DecisionTreeRegressor(random_state=0, **stored['model']).fit(X, y).predict(X))
""",
    "mixin": """
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
class Wrapped(BaseEstimator, ClassifierMixin):
    def fit(self, X, y):
        self.inner_ = GaussianNB().fit(X, y)
        self.classes_ = self.inner_.classes_
        return self
    def predict_proba(self, X):
        return self.inner_.predict_proba(X)
X, y = make_classification(random_state=0)
print(cross_val_score(estimator=Wrapped(), X=X, y=y, cv=KFold(3), scoring='roc_auc'))
""",
    "one_line": """
from sklearn.linear_model import LinearRegression
for model in (LinearRegression(), Ridge()):
    model.fit(X, [[each] for each in y])
    print(model.coef_[0])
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
    settings = '{"model": {"presort": false, "max_depth": 2}, "table": {"presort": true}}'
    write(folder, "sections.json", settings)
    options = ["-r", "0.21.3,1.10.0", "--write", "--seeds", "0"]
    return harness("upgrade", *files, *options, cwd=folder, status=1)


def scenario_of(upgraded, name):
    return next(each for each in upgraded.document["scenarios"] if each["name"] == name)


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


def test_a_class_that_only_restores_numbers_is_left_to_exact(upgraded):
    assert "print(AdaBoostClassifier(n_estimators=5, random_state=0)" in text_of(
        upgraded, "subclassed"
    )
    assert not (upgraded.out.parent / "old_behaviour.py").exists()
    assert "`harness upgrade --exact` undoes the change in AdaBoostClassifier" in upgraded.stdout
    (change,) = scenario_of(upgraded, "subclassed")["changes"]
    assert [(cause["subject"][:18], cause["verified"]) for cause in change["causes"]] == [
        ("AdaBoostClassifier", True)
    ]


def test_a_keyword_gives_way_to_the_callers_own(upgraded):
    assert "return SVC(**{'gamma': 'auto', **options})" in text_of(upgraded, "twins")


def test_a_twin_that_did_not_run_gets_the_same_default(upgraded):
    assert "SVC(C=5, gamma='auto')" in text_of(upgraded, "twins")
    assert "the edits at twins.py:12." in upgraded.stdout


def test_an_edit_suits_more_classes_than_the_data_has(upgraded):
    assert upgraded.document["verdict"]["outcomes"]["two_classes"] == "same"
    assert "OneVsRestClassifier(LogisticRegression(" in text_of(upgraded, "two_classes")


def test_only_the_entries_that_are_at_fault_are_edited(upgraded):
    assert upgraded.document["verdict"]["outcomes"]["sections"] == "same"
    assert "{'plot': {'normalize': True}, 'model': {'alpha': 2}}" in text_of(upgraded, "sections")
    assert (upgraded.out.parent / "sections.json").read_text() == (
        '{"model": {"max_depth": 2}, "table": {"presort": true}}'
    )


def test_a_mixin_is_moved_though_the_error_does_not_speak_of_it(upgraded):
    assert "class Wrapped(ClassifierMixin, BaseEstimator):" in text_of(upgraded, "mixin")
    assert "X=X, y=y, cv=KFold(3), scoring='roc_auc')" in text_of(upgraded, "mixin")
    assert upgraded.document["verdict"]["outcomes"]["mixin"] == "same"


def test_of_two_classes_on_one_line_only_the_one_that_changed_is_named(upgraded):
    causes = scenario_of(upgraded, "one_line")["patch"]["causes"]
    assert [cause["subject"] for cause in causes] == ["Ridge.coef_"]
    assert "print(np.ravel(model.coef_))" in text_of(upgraded, "one_line")


def test_what_an_edit_means_on_the_old_release_is_not_the_aim(upgraded):
    """Without `multi_class`, 0.21.3 fits each class against the rest, which this code never did."""
    (change,) = scenario_of(upgraded, "other_default_then")["changes"]
    assert {difference["role"] for difference in change["differences"]} == {"fitted"}
    assert [cause["subject"] for cause in change["causes"]] == ["LogisticRegression"]
    text = text_of(upgraded, "other_default_then")
    assert "model = LogisticRegression(solver='lbfgs', max_iter=1000)" in text
    assert "Changed default: LogisticRegression.multi_class" not in upgraded.stdout


def test_no_class_is_added_where_a_plain_edit_does_as_well(upgraded):
    assert "WithPenalty" not in text_of(upgraded, "needless_class")
    assert "multi_class" not in text_of(upgraded, "needless_class")


def test_edits_that_did_not_run_are_listed(upgraded):
    assert "np.int" not in text_of(upgraded, "unreached")
    told = [line for line in upgraded.stdout.splitlines() if "Not proved" in line]
    assert len(told) == 2  # the other is the twin
    told = [line for line in told if "unreached" in line]
    assert told[0].endswith("the edits at unreached.py:11 and unreached.py:12.")
