"""Decide whether two runs differ, by how much, and how much that matters."""

from harness.compare.changes import Comparer
from harness.compare.inputs import inputs_agree, inputs_identical
from harness.compare.values import agree
from harness.compare.wording import describe_failure

__all__ = ["Comparer", "agree", "describe_failure", "inputs_agree", "inputs_identical"]
