"""What a change needs and how it shows, on made-up calls that play two releases."""

import sys

import numpy as np
import pytest
from scipy import sparse

from harness.probe.upstream import ablation, traits
from harness.probe.upstream.repeating import RepeatableCall, mark, symptoms

ROWS = np.arange(6.0).reshape(3, 2)


def call_of(compute, X=ROWS, **parameters):
    class Model:
        def __init__(self, mode="plain", scale=1):
            self.mode, self.scale = mode, scale

        def predict(self, X, sample_weight=None):
            return np.array([compute(self, X, sample_weight)], dtype=float)

    call = RepeatableCall("", "Model")
    call.add_step("predict", (Model(**parameters), X), {"sample_weight": np.ones(3)})
    return call


def needs_of(changed, X=ROWS):
    calls = [call_of(each, X, mode="fancy", scale=2) for each in (lambda *_: 0, changed)]
    moved = calls[0].result(calls[0].copied_steps())
    return ablation.needs(*map(ablation.results_without, calls), moved)


@pytest.mark.parametrize(
    ("changed", "X", "needed"),
    [
        (lambda model, X, weights: model.mode == "fancy", ROWS, "mode"),
        (lambda model, X, weights: weights is not None, ROWS, "sample_weight"),
        (lambda model, X, weights: sparse.issparse(X), sparse.csr_matrix(ROWS), "sparse"),
        (lambda model, X, weights: X.dtype == "float32", ROWS.astype("float32"), "float32"),
        (lambda model, X, weights: np.isnan(X).any(), np.where(ROWS, ROWS, np.nan), "missing"),
    ],
)
def test_only_what_the_change_goes_with_is_needed(changed, X, needed):
    assert needs_of(changed, X) == {"mode": 0, "scale": 0, "sample_weight": 0} | {needed: True}


def test_a_call_that_fails_without_a_setting_says_nothing_of_it():
    assert "scale" not in needs_of(lambda model, X, weights: 1 / (model.scale - 1))


def test_a_default_that_takes_too_long_is_given_up():
    def endless(model, X, weights):
        while model.scale == 1:
            (lambda: None)()
        return 0

    before = sys.getprofile()
    assert set(ablation.results_without(call_of(endless, scale=2))) == {"sample_weight"}
    assert sys.getprofile() is before


def test_large_data_are_not_tried_with_other_settings():
    assert not ablation.results_without(call_of(lambda *_: 0, np.ones((5000, 1)), scale=2))


@pytest.mark.parametrize(
    ("now", "told"),
    [
        (ROWS + 1, []),
        (-ROWS, ["sign or order"]),
        (ROWS[:2], ["shape"]),
        (ROWS.astype("float32"), ["precision"]),
        (np.where(ROWS, ROWS, np.nan), ["not finite"]),
    ],
)
def test_the_way_in_which_results_differ_is_told(now, told):
    assert symptoms({"": mark(ROWS)}, {"": mark(now)}) == told


def test_a_short_list_of_rows_is_data_and_not_spelled_out():
    (step,) = traits.of_call(call_of(lambda *_: 0, [7, 7, 7]))["steps"]
    assert step["arguments"][0]["value"]["data"]["traits"] == ["positive", "constant"]
