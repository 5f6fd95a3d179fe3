"""Render the reports again from stored results, or merge the shards of a run."""

import argparse
from pathlib import Path

from harness.cli import shared


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="RESULTS", help="a folder or JSON file; one a shard")
    add("--out", type=Path, metavar="DIR", help="default: beside the results, or results")
    add("--json", type=Path, metavar="FILE", dest="json_file", help="also write the JSON there")


def execute(args: argparse.Namespace) -> int:
    from harness.commands.merging import merge_shards, merged_shortfall
    from harness.gate import github, junit
    from harness.gate.terminal import print_rulings
    from harness.report import read_document, write_results

    paths = args.paths or [args.out or Path("results")]
    parts = [(path, read_document(path)) for path in paths]
    path, document = parts[0]
    is_merge = len(parts) > 1 or document.shard is not None
    if is_merge:
        document = merge_shards(parts)
    beside = path if path.is_dir() else path.parent
    out = args.out or (Path("results") if len(parts) > 1 else beside)
    if is_merge and document.gate:
        junit.write_rulings(junit.choose_file(None, out), document, document.gate)
    write_results(document, out, args.json_file)
    with github.commands_paused():
        shared.show(document, out)
        if document.gate:
            print_rulings(document.gate, None)
    if is_merge and (failure := merged_shortfall(document)):
        raise failure
    return 0
