"""Only `proof.py` can make a proof, or mark a cause as verified."""

import ast

import pytest

from tests.support.cli import REPOSITORY

SOURCE = REPOSITORY / "harness"


def ways_around(code):
    """Return the lines that set `verified` or make a `Proof`."""
    lines = []
    for node in ast.walk(ast.parse(code)):
        is_set = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if (is_set and node.attr == "verified") or getattr(node, "arg", None) == "verified":
            lines.append(node.lineno)
        elif isinstance(node, ast.Call):
            name = ast.unparse(node.func).rpartition(".")[2]
            if name == "Proof" or ("setattr" in name and "'verified'" in ast.unparse(node)):
                lines.append(node.lineno)
    return lines


@pytest.mark.parametrize(
    "code",
    [
        "Cause(kind='api', verified=True)",
        "cause.verified |= is_sure",
        "replace(cause, verified=is_sure)",
        "setattr(cause, 'verified', True)",
        "proof.Proof(moves, setup, True)",
    ],
)
def test_a_way_around_is_noticed(code):
    assert ways_around(code) == [1]


def test_there_is_no_way_around():
    files = [file for file in SOURCE.rglob("*.py") if ways_around(file.read_text(encoding="utf-8"))]
    assert files == [SOURCE / "explain" / "proof.py"]
