"""The table that the migration of several models ends with."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.models.migration import Row
from harness.records import Document
from harness.report.privacy import for_terminal, scrub
from harness.text import abridged, one_line

_STYLES = {"migrated": "green", "not migrated": "red", "no verdict": "yellow"}


def print_table(document: Document, rows: Sequence[Row], out: Path) -> None:
    console, (answer, *notes) = Console(), scrub(document).notes
    table = Table(box=None, pad_edge=False)
    for heading in ("Model", "Saved with", "Outcome", "Where, or why not"):
        table.add_column(heading, overflow="fold")
    for name, release, outcome, detail in rows:
        told = one_line(detail if outcome == "migrated" else abridged(for_terminal(detail)), 400)
        table.add_row(Text(one_line(name)), release, Text(outcome, _STYLES[outcome]), Text(told))
    for note in notes:
        console.print(Text(abridged(note)))
    console.print()
    console.print(table)
    console.print(Text(f"\n{answer}\nReport: {out / 'report.html'}"), soft_wrap=True)
