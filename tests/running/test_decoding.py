"""Runs share what they have in common, and nothing that only looks alike."""

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.records import About, Call, Run
from harness.running.decoding import decode_run, split_object

LOOKALIKES = st.recursive(st.sampled_from([0, 0.0, -0.0, False, 1, 1.0, True, "1"]), st.lists)


def stored(value):
    about = {"x": About("recorded", "float64")}
    calls = [Call("SVC.fit@1", "SVC", given={"C": value})]
    run = Run(release="1.3.2", status="ok", values={"x": value}, about=about, calls=calls)
    return msgspec.json.encode(run)


@settings(derandomize=True)
@given(st.lists(LOOKALIKES, max_size=5))
def test_a_run_reads_the_same_whatever_was_read_before_it(values):
    for text in map(stored, values):
        assert msgspec.json.encode(decode_run(split_object(text))) == text


def test_equal_parts_of_two_runs_are_held_once():
    first, second = (decode_run(split_object(stored([0.5, 1.5]))) for _ in range(2))
    assert first.values["x"] is second.values["x"]
    assert first.about["x"] is second.about["x"]
    assert first.calls[0] is second.calls[0]
