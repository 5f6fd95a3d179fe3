"""Everything that is shown or stored, drawn from a `Document` alone.

`analysis` works out what a document means, `pictures` and `views` present that, and `folder` puts
the files in place. The heavy libraries are imported only by the functions that need them.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from harness.records import Document
from harness.report import folder, matrix_json
from harness.report.analysis import analyse
from harness.report.folder import check_writable
from harness.report.matrix_json import read_document
from harness.report.privacy import scrub
from harness.report.trimming import trim

if TYPE_CHECKING:
    from rich.console import Console

__all__ = [
    "check_writable",
    "print_summary",
    "read_document",
    "short_markdown",
    "warm_up",
    "write_results",
]


def warm_up() -> None:
    """Do the imports and compile the templates, for a thread that has time to spare."""
    from harness.report import matrix_csv  # noqa: F401
    from harness.report.views import markdown, page, terminal  # noqa: F401

    page.template()


def write_results(
    document: Document,
    out: Path,
    json_file: Path | None = None,
    *,
    compact: bool = False,
) -> Path:
    """Replace the results in `out`, and return the path of the HTML report.

    Raises:
        UsageError: The folder is read-only, or a file of the user's has a report's name.
        WorkError: The disk is full.
    """
    from harness.report import matrix_csv
    from harness.report.pictures import illustrate
    from harness.report.views import markdown, page

    if json_file is not None:
        folder.refuse_foreign_json(json_file)
    document = _shareable(document)
    analysis = analyse(document)
    gallery = illustrate(analysis)
    report, pictures = markdown.full(analysis, gallery)
    texts = {"report.md": report, "summary.md": markdown.short(analysis), **pictures}
    texts = {name: f"{folder.stamp(Path(name).name)}\n{text}" for name, text in texts.items()}
    texts["matrix.csv"] = matrix_csv.render(document)
    texts["report.html"] = page.render(analysis, gallery)
    files: dict[str, folder.Content] = {name: text.encode() for name, text in texts.items()}
    encode = matrix_json.encode_small if compact else matrix_json.encode_in_pieces
    files[matrix_json.NAME] = encode(document)
    folder.publish(out, files)
    if json_file is not None:
        folder.replace_file(json_file, matrix_json.encode(document))
    return out / "report.html"


def print_summary(document: Document, console: "Console") -> None:
    """Print the table with equal releases folded, the findings and the verdict."""
    from harness.report.views import terminal

    terminal.show(analyse(_shareable(document)), console)


def short_markdown(document: Document) -> str:
    """Return the verdict and the main findings, short enough for a pull-request comment."""
    from harness.report.views import markdown

    return markdown.short(analyse(_shareable(document)))


def _shareable(document: Document) -> Document:
    return scrub(trim(document))
