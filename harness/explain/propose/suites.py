"""Propose changes to tests that fail though the code that they test works as it did."""

import ast
from collections.abc import Iterator

from packaging.version import Version

from harness.explain.editing.changes import InCode, NewFile
from harness.explain.editing.code import Span, Statement
from harness.explain.editing.names import library
from harness.explain.moves import Claim, Edit
from harness.explain.printing import TYPED_NUMBER, TYPED_SUMMARY
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.raising import Raises

_NOSE_FIXTURES = ("setup", "teardown")
_WITHOUT_NOSE = Version("8")
_CONFTEST = "conftest.py"


def fixtures_by_name(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    """Give nose's `setup` and `teardown` the names under which pytest still calls them.

    Both are renamed in one edit, since no error would show that a `teardown` is left out.
    """
    was, now = (side.environment.packages.get("pytest") for side in (symptom.old, symptom.new))
    if not (was and now and Version(was) < _WITHOUT_NOSE <= Version(now)):
        return
    file = symptom.new.scenario.path
    places = tuple(s.place for s in evidence.statements if s.place.file == file and _suffix(s))
    if symptom.new.scenario.is_suite and places:
        says = "pytest no longer calls `setup` and `teardown` by those names."
        claim = Claim("setup", package="pytest", summary=says, places=places)
        yield [Edit("pytest's names for setup and teardown", [InCode(_renamed, places)], claim)]


def _suffix(statement: Statement) -> str:
    """Return what the name of a nose fixture lacks, or "" if the statement defines none."""
    node = statement.node
    if not isinstance(node, ast.FunctionDef) or node.name not in _NOSE_FIXTURES:
        return ""
    nodes = ast.walk(statement.code.tree)
    is_used = any(node.name in (getattr(n, "id", ""), getattr(n, "attr", "")) for n in nodes)
    if node.decorator_list or is_used:
        return ""  # the code calls it, or pytest does as a fixture
    return {ast.ClassDef: "_method", ast.Module: "_module"}.get(
        type(statement.code.parents[node]), ""
    )


def _renamed(statement: Statement) -> Iterator[Span]:
    if isinstance(node := statement.node, ast.FunctionDef) and (suffix := _suffix(statement)):
        end = statement.code.text.index(node.name, statement.code.span(node)[0]) + len(node.name)
        yield end, end, suffix


def plain_numbers(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    """Have NumPy print for the tests alone as it did, where a doctest shows `np.int64(3)` for 3."""
    is_assertion = symptom.new.scenario.is_suite and symptom.failure.type == "AssertionError"
    if is_assertion and TYPED_NUMBER.search(symptom.failure.message):
        file = NewFile(_CONFTEST, '"""Settings for the tests."""\n\nimport numpy as np\n')
        claim = Claim("repr", package="numpy", summary=TYPED_SUMMARY)
        changes = file, InCode(_printing_as_before, [_CONFTEST])
        yield [Edit(f"NumPy's old way of printing, in {_CONFTEST}", changes, claim)]


def _printing_as_before(statement: Statement) -> Iterator[Span]:
    """The condition keeps the tests working on NumPy 1, which has no such option."""
    code = statement.code
    if statement.node is code.tree.body[-1] and "set_printoptions" not in code.text:
        version, option = library("numpy.__version__"), library("numpy.set_printoptions")
        lines = [
            *("", "", "# The doctests show numbers as NumPy 1 printed them."),
            code.quoted(f"if not {version}.startswith('1.'):"),
            code.quoted(f"    {option}(legacy='1.25')"),
        ]
        end = len(code.text.rstrip())
        yield end, end, code.newline.join(lines)
