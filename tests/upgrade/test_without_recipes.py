"""What `harness upgrade` works out from the two releases alone. All scripts share one command."""

import pytest

from harness.explain.propose.catalogue import OFF_SWITCH
from tests.support.cli import harness, write

IMPORTS = """\
import numpy as np
import pandas as pd
from sklearn.datasets import load_wine
from sklearn.linear_model import LinearRegression, RANSACRegressor
from sklearn.metrics import brier_score_loss, pairwise_distances
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.svm import LinearSVC, SVC
from sklearn.tree import DecisionTreeRegressor

X, y = load_wine(return_X_y=True)
table = pd.DataFrame({'kind': ['a', 'b', 'a', 'a'], 'size': [1, 2, 4, 8]})
"""
# For each script: its code, and what the edited file must hold.
CASES = {
    "floats_in_a_grid": (
        "grid = {'max_depth': np.linspace(1, 2, 2)}\n"
        "search = GridSearchCV(DecisionTreeRegressor(), grid, cv=KFold(2))\n"
        "print(search.fit(X[:, :1], X[:, 1]).best_score_.round(6))",
        "[int(value) for value in np.linspace(1, 2, 2)]",
    ),
    "keyword_through_a_helper": (
        "def score(kind, **options):\n"
        "    return kind(random_state=0, **options).fit(X[:, :1], y).predict(X[:1, :1]).round(6)\n"
        "print(score(RANSACRegressor, base_estimator=LinearRegression(), min_samples=99))",
        "score(RANSACRegressor, estimator=LinearRegression()",
    ),
    "class_handed_around": (
        "for kind in (LinearSVC, SVC):\n"
        "    print(kind(random_state=0).fit(X[::4], y[::4]).score(X, y))",
        "(partial(LinearSVC, dual=True), SVC)",
    ),
    "subclass": (
        "class Line(LinearRegression):\n"
        "    def __init__(self, fit_intercept=True, normalize=False):\n"
        "        super().__init__(fit_intercept=fit_intercept, normalize=normalize)\n"
        "print(Line().fit(X[:, :1], y).coef_.round(6))",
        "self.normalize = normalize",
    ),
    "required_under_another_name": (
        "print(round(brier_score_loss([0, 1], y_prob=[0.2, 0.7]), 6))",
        "y_proba=[0.2, 0.7]",
    ),
    "operand": (
        "print(pairwise_distances(np.asmatrix(X[:2])).round(6))",
        "pairwise_distances(np.asarray(np.asmatrix(X[:2])))",
    ),
    "narrow": ("print(sum(np.arange(200, 203, dtype='uint8')))", ".astype('int64'))"),
    "old_default_of_a_method": (
        "print(table.assign(note='x').groupby('kind').mean().values)",
        "mean(numeric_only=True)",
    ),
    "guess_before_another_error": (
        "print(table['size'].between(1, 8, inclusive=False).sum(), table[['size']].any(1).size)",
        "inclusive='neither'",
    ),
    "renamed_columns": (
        "print(table.kind.value_counts().reset_index()['kind'].tolist())",
        ".rename(columns={'kind': 'index', 'count': 'kind'})",
    ),
    "announced_attribute": (
        "print(DecisionTreeRegressor().fit(X, y).n_features_)",
        ".n_features_in_)",
    ),
    "attribute_asked_for_politely": (
        "tree = DecisionTreeRegressor().fit(X, y)\n"
        "try:\n    width = tree.n_features_\nexcept AttributeError:\n    width = 0\nprint(width)",
        "width = tree.n_features_in_",
    ),
    "key_with_the_old_value": (
        "from sklearn.inspection import partial_dependence\n"
        "line = LinearRegression().fit(X, y)\n"
        "print(partial_dependence(line, X[:9], [0], kind='average')['values'][0][:2])",
        "['grid_values']",
    ),
    "advised_chain": (
        "print(pd.Series(pd.to_datetime(['2020-03-01'])).dt.week.tolist())",
        ".dt.isocalendar().week.",
    ),
    "method_that_became_a_function": ("print(X[:, 0].ptp())", "np.ptp(X[:, 0])"),
    "successor_taken_back": (
        "from scipy.integrate import simps\narea = simps(X[:6, 0])\n"
        "print(area.round(6), np.int(2.5))",
        "from old_simps import simps",
    ),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evidence")
    for name, (code, _) in CASES.items():
        write(folder, f"{name}.py", IMPORTS + code + "\n")
    return folder


@pytest.fixture(scope="module")
def scenarios(project):
    flags = ["-r", "1.0.2,1.10.0", "--write", "--include-data", "--seeds", "0"]
    scripts = [f"{name}.py" for name in CASES]
    done = harness("upgrade", *scripts, *flags, cwd=project, status=None, env={OFF_SWITCH: "1"})
    return {each["name"]: each for each in done.document["scenarios"]}


@pytest.mark.parametrize("name", CASES)
def test_the_edits_give_the_old_output(project, scenarios, name):
    first, last = scenarios[name]["runs"]
    assert (last["output"], scenarios[name]["changes"]) == (first["output"], [])
    assert CASES[name][1] in (project / f"{name}.py").read_text()


def test_copied_source_names_where_it_is_from(project, scenarios):
    text = (project / "old_simps.py").read_text()
    assert text.startswith('"""Copied from scipy 1.7.3, whose licence applies')
    assert "def simpson(" in text
    assert "# Copyright (c) 2001-2002 Enthought" in text and "SUCH DAMAGE.\n" in text
    assert "GNU" not in text  # that covers compiled code, of which none is copied
