"""Reading and editing a script or a notebook."""

import ast
import io
import re
import tokenize
from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec.structs import replace

from harness.errors import UsageError
from harness.project.reading import reading
from harness.project.sources import notebook
from harness.project.sources.cells import Cell, Source
from harness.project.sources.magics import Translator

_MAX_RUN_DEPTH = 8


def read_text(path: Path) -> str:
    """Return the file's text, with its line endings and without a byte order mark."""
    with reading(path, "source code"):
        data = path.read_bytes()
        return data.decode(_encoding(data))


def encode_text(path: Path, text: str) -> bytes:
    """Return `text` in the encoding that the file has. This is the inverse of `read_text`."""
    with reading(path, "source code"):
        return text.encode(_encoding(path.read_bytes()))


def read_source(
    path: Path, text: str | None = None, others: Mapping[Path, str] | None = None
) -> Source:
    """Read a script or a notebook.

    `text` stands in for the file's content, and `others` for that of the notebooks that it runs.
    """
    text = read_text(path) if text is None else text
    if path.suffix.lower() == ".ipynb":
        return _read_notebook(path, text, others or {}, depth=0)
    return Source(path, [Cell(None, text)], title=_docstring_title(text))


def edit_source(path: Path, text: str, cell: int | None, change: Callable[[str], str]) -> str:
    """Return `text` with one cell's code, or the whole script, passed through `change`."""
    if cell is None:
        return change(text)
    if not 1 <= cell <= len(notebook.parse_cells(path, text)):
        raise UsageError(f"{path} has no cell {cell}. If it was just edited, run again.")
    return notebook.edit_cell(text, cell - 1, change)


def _read_notebook(path: Path, text: str, others: Mapping[Path, str], depth: int) -> Source:
    def cells_of(other: Path) -> list[Cell]:
        if depth >= _MAX_RUN_DEPTH:
            raise UsageError(
                f"{path}: %run nests more than {_MAX_RUN_DEPTH} notebooks deep. "
                "Check whether they run each other."
            )
        return _read_notebook(other, others.get(other) or read_text(other), others, depth + 1).cells

    translator = Translator(path, cells_of)
    originals = notebook.parse_cells(path, text)
    cells = [
        _code_cell(translator, number, cell)
        for number, cell in enumerate(originals, 1)
        if cell.cell_type == "code"
    ]
    prose = "\n".join(cell.text for cell in originals if cell.cell_type == "markdown")
    heading = re.search(r"^#{1,6}[ \t]+(.+)", prose, re.MULTILINE)
    return Source(path, cells, is_notebook=True, title=heading[1].strip() if heading else "")


def _code_cell(translator: Translator, number: int, cell: notebook.NotebookCell) -> Cell:
    tags = cell.metadata.tags
    if "skip-execution" in tags:
        return Cell(number, "", ["the cell is tagged skip-execution"])
    return replace(translator.translate(number, cell.text), may_raise="raises-exception" in tags)


def _encoding(data: bytes) -> str:
    try:
        return tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    except SyntaxError as error:
        raise UnicodeError(error.msg) from error


def _docstring_title(text: str) -> str:
    # Tokens, since the rest of the script may be syntax that this Python does not know.
    tokens = tokenize.generate_tokens(io.StringIO(text, newline=None).readline)
    try:
        first = next(t for t in tokens if t.type not in (tokenize.COMMENT, tokenize.NL))
        docstring = ast.literal_eval(first.string) if first.type == tokenize.STRING else ""
    except (SyntaxError, ValueError, tokenize.TokenError):
        return ""
    lines = docstring.splitlines() if isinstance(docstring, str) else []
    return next((line.strip() for line in lines if line.strip(" =-~")), "")
