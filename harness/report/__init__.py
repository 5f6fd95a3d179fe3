"""Everything that is shown or stored, drawn from a `Document` alone."""

import html
from pathlib import Path

from rich.console import Console

from harness.records import Document
from harness.report import folder, matrix_json
from harness.report.folder import check_writable
from harness.report.matrix_json import read_document
from harness.report.privacy import scrub

__all__ = [
    "check_writable",
    "print_summary",
    "read_document",
    "short_markdown",
    "warm_up",
    "write_results",
]


def warm_up() -> None:
    from harness.report import matrix_csv  # noqa: F401


def _lines(document: Document) -> str:
    return "\n".join(
        line
        for s in scrub(document).scenarios
        for line in [
            f"{s.name}: " + ", ".join(f"{run.release} {run.status}" for run in s.runs),
            *(f"  {c.old} to {c.new}: {c.severity}: {c.summary}" for c in s.changes),
        ]
    )


def short_markdown(document: Document) -> str:
    return f"<pre>{html.escape(_lines(document))}</pre>\n"


def print_summary(document: Document, console: Console) -> None:
    console.print(_lines(document), markup=False)


def write_results(document: Document, out: Path, json_file: Path | None = None) -> Path:
    from harness.report import matrix_csv

    document = scrub(document)
    files = {"matrix.json": matrix_json.encode(document)}
    files["matrix.csv"] = matrix_csv.render(document).encode()
    for name in ("report.md", "summary.md", "report.html"):
        files[name] = f"{folder.stamp(name)}\n{short_markdown(document)}".encode()
    folder.publish(out, files)
    if json_file is not None:
        folder.replace_file(json_file, files["matrix.json"])
    return out / "report.html"
