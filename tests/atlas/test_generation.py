"""From what releases offer to scripts and notes, with made-up estimators."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.atlas import notes
from harness.atlas.scripts import script
from harness.atlas.topics import METHODS, ImportPath, Offer, choose, gather
from harness.atlas.usages import PARTS, usages
from harness.errors import UsageError
from harness.probe.entries.atlas import data
from harness.releases import Catalogue

OLD, MIDDLE, NEW = (Catalogue().exact(version) for version in ("0.21.3", "1.3.2", "1.10.0"))


def offer(name="Novel", **fields):
    usual = {
        "kind": "estimator",
        "home": ImportPath("sklearn.future", ""),
        "role": "classifier",
        "parameters": ["random_state"],
        "required": [],
        "fit_takes": ["X", "y"],
        "methods": {"fit": True, "predict": True},
    }
    return Offer(name=name, **usual | fields)


def first_script(old, new):
    (subject,) = gather({OLD: [old], NEW: [new]})
    return script(subject, next(usages(subject)))


def test_an_estimator_that_nobody_has_heard_of_gets_a_plain_script():
    assert first_script(offer(), offer()) == (
        "from sklearn.future import Novel\n\n"
        "from atlas_data import X, X_new, labels\n\n"
        "model = Novel(random_state=0)\nmodel.fit(X, labels)\nmodel.predict(X_new)\n"
    )


def test_the_script_uses_only_what_every_release_accepts():
    text = first_script(offer(parameters=[], methods={"fit": True}), offer())
    assert "Novel()" in text
    assert 'if hasattr(model, "predict"):' in text


def test_a_moved_estimator_has_one_script_that_tries_each_home():
    old = offer(home=ImportPath("sklearn.past", "enable_novel"))
    assert first_script(old, offer()).startswith(
        "try:\n    from sklearn.future import Novel\nexcept ImportError:\n"
        "    from sklearn.experimental import enable_novel\n    from sklearn.past import Novel\n"
    )
    (subject,) = gather({OLD: [old], NEW: [offer()]})
    assert list(notes.moves(subject)) == [
        "By 1.10.0 it has moved from sklearn.past to sklearn.future.",
        "By 1.10.0 it is no longer experimental.",
    ]


PARAMETERS = ["estimator", "estimators", "steps", "param_grid", "dictionary", "k", "analyzer", "p"]


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    kind=st.sampled_from(["estimator", "splitter"]),
    role=st.sampled_from(["", "classifier", "regressor"]),
    parameters=st.lists(st.sampled_from([*PARAMETERS, "missing_values"]), unique=True, max_size=3),
    required=st.integers(0, 2),
    fit_takes=st.sampled_from([["X", "y"], ["y"]]),
    methods=st.dictionaries(st.sampled_from([*METHODS, "fit_predict", "split"]), st.booleans()),
)
def test_every_script_is_old_python_and_imports_only_what_exists(required, **fields):
    (subject,) = gather({NEW: [offer(required=fields["parameters"][:required], **fields)]})
    for usage in usages(subject):
        tree = ast.parse(script(subject, usage), feature_version=(3, 6))
        imported = {node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
        assert imported <= {"Novel", *PARTS, *vars(data)}


def test_removals_and_arrivals_are_told():
    surveys = {
        OLD: [offer("Gone"), offer("Kept")],
        MIDDLE: [offer("Kept")],
        NEW: [offer("Kept", methods={"fit": True}), offer("Fresh")],
    }
    fresh, gone, _ = subjects = gather(surveys)
    assert list(notes.turnover(subjects, list(surveys))) == [
        "Removed after 0.21.3, by 1.3.2: Gone.",
        "Removed after 1.3.2, by 1.10.0: Kept.predict.",
        "New by 1.10.0: Fresh.",
    ]
    assert gone.absence(NEW) == "Removed after 0.21.3."
    assert fresh.absence(OLD) == "Not in scikit-learn yet."


def test_a_renamed_parameter_is_no_removal_and_downloads_stay_out():
    old = offer("loss", kind="metric", parameters=["y_true", "y_pred"])
    new = offer("loss", kind="metric", parameters=["truth", "guess"])
    fetched = offer("load_faces", kind="data set", parameters=["download_if_missing"])
    (subject,) = gather({OLD: [old, fetched], NEW: [new]})
    assert list(subject.offers) == [OLD, NEW]


@pytest.mark.parametrize("name", ["KMeans", "kmeans", "sklearn.cluster.KMeans"])
def test_a_name_is_found_however_it_is_written(name):
    subjects = gather({NEW: [offer("KMeans"), offer("MiniBatchKMeans")]})
    assert [found.name for found in choose(subjects, [name, name], [NEW])] == ["KMeans"]


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("KMaens", "Did you mean KMeans"), ("forest", "RandomForestClassifier"), ("", "Check it")],
)
def test_an_unknown_name_gets_a_remedy(name, remedy):
    subjects = gather({NEW: [offer("KMeans"), offer("RandomForestClassifier")]})
    with pytest.raises(UsageError, match=remedy):
        choose(subjects, [name], [NEW])
