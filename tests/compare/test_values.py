"""One value against another, through the probe's own encoding."""

import json
from types import SimpleNamespace

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from harness.compare import Comparer
from harness.probe.encoding.leaves import leaves
from harness.probe.encoding.values import Values
from harness.probe.places import Places
from harness.project import ToleranceSetting
from harness.records import Run

QUICK = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("arrays")


def run_of(folder, *entries, release="1.0"):
    values = Values(str(folder), Places(str(folder), "script.py", {}).portable)
    for name, role, value in entries:
        for path, leaf, _ in leaves(value):
            call = name.partition("/")[0] if role not in ("printed", "recorded") else None
            values.put(name + path, leaf, role, None, call=call)
    text = json.dumps({"values": values.values, "about": values.about}, allow_nan=False)
    packages = {"scikit-learn": release, "numpy": f"{release}.1"}
    fields = {"release": release, "status": "ok", "packages": packages}
    return msgspec.convert(json.loads(text) | fields, Run)


def change(folder, old, new, role="recorded", name="value", **overrides):
    runs = (
        run_of(folder, (name, role, value), release=v) for value, v in ((old, "0.22"), (new, "1.0"))
    )
    return Comparer(overrides, [folder]).change(*runs)


any_array = arrays.arrays(
    st.sampled_from(["float64", "float32", "int64", "int8", "bool", "U3"]),
    st.sampled_from([(), (1,), (3,), (2, 2), (0,), (600,)]),
)
any_value = any_array | st.floats() | st.integers() | st.text(max_size=12)
any_role = st.sampled_from(["labels", "clusters", "predicted", "score", "fitted", "printed"])


@QUICK
@given(any_value, any_role)
def test_a_value_equals_itself_in_another_layout(folder, value, role):
    # Equal encodings would end the comparison before it began.
    laid_out = value[..., None] if isinstance(value, np.ndarray) else value
    assert change(folder, value, laid_out, role) is None


@QUICK
@given(any_value, any_value, any_role)
def test_the_verdict_does_not_depend_on_order(folder, a, b, role):
    there, back = change(folder, a, b, role), change(folder, b, a, role)
    assert (there and there.severity) == (back and back.severity)


@QUICK
@given(st.integers(1, 1000), st.lists(st.integers(-3, 12), min_size=1, max_size=4), st.data())
def test_one_changed_cell_is_seen_whatever_the_other_columns_hold(folder, rows, powers, data):
    old = (1 + np.random.RandomState(rows).rand(rows, len(powers))) * 10.0 ** np.array(powers)
    new = old.copy()
    new.flat[data.draw(st.integers(0, old.size - 1))] *= 1.001
    assert change(folder, old, new, "predicted").differences[0].changed == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (4.440892098500626e-16, 0.0),
        ([1e6, 1.0], [1e6 + 1e-3, 1.0]),
        (np.float32([0.1, 0.7]), np.float64([0.1, 0.7])),
        (np.int8([1, 2]), np.int64([1, 2])),
        ([1, 2], [1.0, 2.0]),
        ([np.nan, np.inf, 1.0], [np.nan, np.inf, 1 + 1e-12]),
        (sparse.eye(3), np.eye(3)),
        (pd.DataFrame({"a": [1.0, 2.0]}), np.array([[1.0], [2.0]])),
        (np.array(["a", "b"], dtype=object), np.array(["a", "b"])),
        ("[ 0.5  1. ]", "[0.5 1. ]"),
        ("{'score': 0.25}", "{'score': np.float64(0.25)}"),
        ("array([1, 2])", "array([1, 2], dtype=int32)"),
        ("mean 0.333333333333", "mean 0.3333333333333333"),
        ("scikit-learn 0.22", "scikit-learn 1.0"),
        ("scikit-learn v0.22", "scikit-learn v1.0"),
        (np.arange(5_000_000, dtype="int32"), np.arange(5_000_000, dtype="int64")),
    ],
)
def test_no_change(folder, old, new):
    assert change(folder, old, new, "printed", "print@3/0") is None


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (0.947, 0.929, "value went from 0.947 to 0.929"),
        ([1.0, np.nan], [1.0, 2.0], "nan to 2"),
        ([np.inf], [-np.inf], "inf to -inf"),
        (10**9, 10**9 + 1, "1000000000 to 1000000001"),
        ([1, 2, 3], [1, 2], "went from 3 values to 2 values"),
        ("rmse 0.22", "rmse 1.0", "went from 0.22 to 1.0"),  # these are the two releases, too
        ("[[0, 1], [2, 3]]", "[[0], [1, 2, 3]]", "went from 1 to ]"),
        ("best: rbf", "best: linear", "went from rbf to linear"),
        ("accuracy 0.5", "accuracy 0.54", "went from 0.5 to 0.54"),
        ([1.7e9, 0.9], [1.7e9, 0.1], "0.9 to 0.1"),
        (pd.Series([1], index=["a"]), pd.Series([1], index=["b"]), "went from a to b"),
        ({"a": 1}, {"a": 1, "b": 2}, "is new"),
        ({"a": 1}, {"b": 1}, "is no longer there"),
        (sparse.eye(2000), 2 * sparse.eye(2000), "moved by up to 1"),
    ],
)
def test_a_change_is_put_in_words(folder, old, new, words):
    assert any(words in found.summary for found in change(folder, old, new).differences)


def test_predictions_in_tiny_units_are_still_compared(folder):
    assert change(folder, [1e-9, 2e-9], [1e-9, 3e-9], "predicted").severity == "predictions"


def test_a_p_value_that_leaves_its_order_of_magnitude_is_no_slight_change(folder):
    assert not change(folder, [0.4, 1e-30], [0.4, 9e-8]).is_slight


def test_labels_are_counted(folder):
    found = change(folder, ["a", "b", "b"], ["a", "a", "a"], "labels", "SVC.predict@3")
    assert (found.summary, found.differences[0].rows) == ("2 of 3 predictions changed", [1, 2])


def test_flipped_components_are_equivalent_but_flipped_weights_are_not(folder):
    table = np.arange(1.0, 7.0).reshape(2, 3)
    flipped = table * [[1], [-1]]
    assert (
        change(folder, table, flipped, "fitted", "PCA.fit@1/components_").severity == "equivalent"
    )
    assert change(folder, table, flipped, "fitted", "SVC.fit@1/coef_").severity == "values"
    assert change(folder, table, flipped, "predicted", "SVC.predict@1").severity == "predictions"
    assert change(folder, 0.5, -0.5).severity == "values"


def test_renumbered_clusters_are_equivalent_but_regrouped_ones_are_not(folder):
    name = "KMeans.predict@1"
    assert change(folder, [0, 0, 1, 2], [2, 2, 0, 1], "clusters", name).severity == "equivalent"
    assert change(folder, [0, 0, 1, 2], [2, 2, 0, 1], "labels", name).severity == "predictions"
    assert change(folder, [0, 0, -1], [-1, -1, 0], "clusters", name).severity == "predictions"
    regrouped = change(folder, [0, 0, 0, 1, 1], [1, 1, 0, 0, 0], "clusters", name)
    assert regrouped.summary == "1 of 5 cluster labels changed"


@pytest.mark.parametrize("pattern", ["coef_", "SVC.fit", "*/coef_", "SVC.fit@1/coef_"])
def test_tolerances_by_name(folder, pattern):
    def found(setting):
        return change(folder, [1.0], [1.01], "fitted", "SVC.fit@1/coef_", **{pattern: setting})

    assert found(ToleranceSetting(relative=0.1)) is None
    assert found(ToleranceSetting(ignore=True)) is None
    assert found(ToleranceSetting(relative=0.001)) is not None


def test_an_unstable_word_does_not_mask_the_rest_of_its_line(folder):
    def printed(text):
        return run_of(folder, ("print@1/0", "printed", text))

    comparer = Comparer()
    assert comparer.learn_unstable(printed("0.9 in 1.2 s"), printed("0.9 in 3.4 s"))
    comparison = comparer.comparison(printed("0.9 in 1.2 s"), printed("0.9 in 5 s"))
    assert (comparison.change, comparison.excused) == ("", {})
    assert "other results on every run" in comparison.gaps[0]
    assert comparer.change(printed("0.9 in 1.2 s"), printed("0.8 in 5 s")).severity == "values"


def test_a_printed_list_that_loses_an_item_has_changed(folder):
    pairs = [("a", 1.0), ("b", 2.0)]
    assert change(folder, pairs, pairs[:1], "printed", "print@3/0").severity == "values"


def test_a_web_of_objects_is_walked_once_and_a_change_in_it_is_seen(folder):
    def web(weight):
        nodes = [SimpleNamespace(weight=0, library=np) for _ in range(12)]
        for node in nodes:
            node.neighbours = nodes
        nodes[7].weight = weight
        return nodes[0]

    assert change(folder, web(1), web(1)) is None
    assert len(change(folder, web(1), web(2)).differences) == 1


@pytest.mark.parametrize("size", [3, 3000])
def test_labels_that_turn_into_text_have_changed(folder, size):
    labels = np.arange(size) % 3
    (difference,) = change(folder, labels, labels.astype(str), "labels").differences
    assert "from numbers to text" in difference.summary


def test_a_missing_cell_is_the_same_among_numbers_and_among_texts(folder):
    assert change(folder, np.array([np.nan] * 2), np.array([None] * 2)) is None


def test_neighbouring_large_whole_numbers_are_told_apart(folder):
    (difference,) = change(folder, 10**17, 10**17 + 1).differences
    assert "100000000000000000 to 100000000000000001" in difference.summary


def test_only_whole_items_of_a_set_may_change_places(folder):
    def printed(text):
        return run_of(folder, ("print@1/0", "printed", text))

    comparer, first = Comparer(), printed("{a: 1, b: 2} best: [x, y]")
    comparer.learn_unstable(first, printed("{b: 2, a: 1} best: [x, y]"))
    assert not comparer.differs(first, printed("{b: 2, a: 1} best: [x, y]"))
    assert comparer.differs(first, printed("{b: 1, a: 2} best: [x, y]"))
    assert comparer.differs(first, printed("{a: 1, b: 2} best: [y, x]"))


def test_a_fix_does_not_excuse_a_gap_that_stays_in_a_table(folder):
    def run_with(cell):
        run = run_of(folder, ("variable@table", "fitted", [1.0, cell]))
        about = msgspec.structs.replace(run.about["variable@table"], is_intermediate=True)
        return msgspec.structs.replace(run, about={"variable@table": about})

    assert Comparer().across_fixes().differs(run_with(2.0), run_with(np.nan))
    assert not Comparer().across_edits().differs(run_with(2.0), run_with(np.nan))
