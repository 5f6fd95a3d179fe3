"""Get around an error that has no fix, so that it does not hide what lies behind it."""

import ast
from collections.abc import Iterator

from harness.explain.editing.changes import InCode, Rewrite, without_aliases
from harness.explain.editing.code import Span, Statement
from harness.explain.editing.names import Import
from harness.explain.lab import Setup
from harness.explain.moves import Claim, Edit, HandIn
from harness.explain.raising import Raises
from harness.probe.observing.capture.sightings import CARRIED


def without_statement(symptom: Raises) -> Setup | None:
    """Return the new side without the failing statement, and with the value that it gave before."""
    lab, place = symptom.lab, symptom.failure.place
    if place is None:
        return None
    name = f"value@{place}"

    def exporting(statement: Statement) -> Iterator[Span]:
        if isinstance(statement.node, ast.Assign | ast.Return) and statement.node.value:
            value = statement.code.source(statement.node.value)
            yield statement.code.replace(statement.node.value, f"{CARRIED}({name!r}, ({value}))")

    def edited(setup: Setup, rewrite: Rewrite) -> Setup | None:
        edit = Edit("", [InCode(rewrite, [place])], Claim(""))
        moved = edit.apply(lab, setup)
        return moved.intervened(watch=True) if moved and moved != setup else None

    source = edited(symptom.old, exporting)
    handed = HandIn.from_run_of(lab, source, [name], "") if source else HandIn("", {})

    def skipping(statement: Statement) -> Iterator[Span]:
        node = statement.node
        if isinstance(node, Import):
            gone = [alias for alias in node.names if alias.name == symptom.breakage.name]
            if gone or symptom.breakage.name in ast.unparse(node):
                yield from without_aliases(statement, gone or node.names)
        elif handed.outputs and isinstance(node, ast.Assign | ast.Return) and node.value:
            yield statement.code.replace(node.value, f"{CARRIED}({name!r}, None)")
        else:
            yield statement.code.replace(node, "pass")

    skipped = edited(symptom.new, skipping)
    return skipped and handed.apply(lab, skipped)
