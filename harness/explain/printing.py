"""Keep NumPy's numbers printing as they did. Comparisons pass over that, but a reader does not."""

import ast
import re
from collections.abc import Iterator

from harness.explain.editing.changes import InCode
from harness.explain.editing.code import Span, Statement
from harness.explain.editing.names import Import, library
from harness.explain.editing.program import read_file
from harness.explain.finding import FoundCause, versions_of
from harness.explain.lab import Lab, Setup
from harness.explain.moves import Claim, Edit
from harness.explain.proof import Disagreement, concluded, prove
from harness.records import Cause

TYPED_NUMBER = re.compile(r"\bnp\.(?:\w+\(|True_|False_)")
TYPED_SUMMARY = "NumPy now prints a number inside a list or dict with its type, as in np.int64(3)."


def old_printing(lab: Lab, old: Setup, new: Setup) -> FoundCause | None:
    """Return the edit that takes the types out of the output again, if it has them and needs it."""

    def differs(first: Setup, second: Setup) -> bool | None:
        runs = lab.run(first), lab.run(second)
        if any(run.status != "ok" for run in runs):
            return None
        return bool(TYPED_NUMBER.search(runs[0].output)) != bool(
            TYPED_NUMBER.search(runs[1].output)
        )

    statements = read_file(new.scenario, new.scenario.path).statements
    first = next((each for each in statements if _starts_the_work(each)), None)
    if first is None or not differs(old, new):
        return None

    def rewrite(statement: Statement) -> Iterator[Span]:
        code = statement.code
        if _starts_the_work(statement) and statement.node.col_offset == 0:
            start = code.span(statement.node)[0]
            call = f"{library('numpy.set_printoptions')}(legacy={code.spell('1.25')})"
            yield start, start, call + code.newline

    edit = Edit("NumPy's old way of printing", [InCode(rewrite, [first.place])], Claim("numpy"))
    proof = prove(Disagreement(lab, old, new, differs), [edit])
    if proof is None:
        return None
    cause = concluded(Cause(kind="dependency", subject="numpy", summary=TYPED_SUMMARY), proof)
    cause.versions, cause.experiments = versions_of("numpy", old, new), lab.take_log()
    return FoundCause(cause, [first.place], [edit], is_open=False)


def _starts_the_work(statement: Statement) -> bool:
    node = statement.node
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_inert = is_text or isinstance(node, Import | ast.FunctionDef | ast.ClassDef | ast.Pass)
    return node in statement.code.tree.body and not is_inert
