"""Decide whether two runs differ, by how much, and how much that matters."""

from harness.compare.blind_spots import blind_spot
from harness.compare.changes import Comparer
from harness.compare.inputs import inputs_agree, inputs_identical
from harness.compare.shifts import caught_on_one_side
from harness.compare.values import agree
from harness.compare.wording import describe_failure

__all__ = [
    "Comparer",
    "agree",
    "blind_spot",
    "caught_on_one_side",
    "describe_failure",
    "inputs_agree",
    "inputs_identical",
]
