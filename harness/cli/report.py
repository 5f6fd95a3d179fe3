"""Render the reports again from stored results."""

import argparse
from pathlib import Path

from harness.cli import shared


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", type=Path, metavar="RESULTS", help="a folder or a JSON file")
    add(
        "--out", type=Path, metavar="DIR", help="where the reports go (default: beside the results)"
    )


def execute(args: argparse.Namespace) -> int:
    from harness.report import read_document, write_results

    path = args.path or args.out or Path("results")
    document = read_document(path)
    out = args.out or (path if path.is_dir() else path.parent)
    write_results(document, out)
    shared.show(document, out)
    return 0
