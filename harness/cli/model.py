"""Check whether saved models still predict the same, or migrate one."""

import argparse
from pathlib import Path

from harness.cli import shared


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    kinds = "model files or folders (default: the settings', or else all found)"
    add("paths", type=Path, nargs="*", metavar="FILE", help=kinds)
    add("--migrate", type=Path, metavar="OUT", help="rebuild it for the target, into this place")
    add("--data", type=Path, metavar="FILE", help="inputs: CSV, Parquet or .npy (default: made up)")
    add("--saved-with", metavar="RELEASE", help="for a file that does not record its release")
    add("--code", type=Path, metavar="PATH", help="where the model's own classes are defined")
    add("--trust", action="store_true", help="load the file whatever code it refers to")
    shared.add_running_options(parser, shared.SPEC_HELP)
    shared.add_project_options(parser)
    parser.epilog = "The target is --to, or else -r, the project's pins, or the newest release."


def execute(args: argparse.Namespace) -> int:
    from harness.commands.model import ModelRequest, check_model
    from harness.models.opening import Handling
    from harness.models.terminal import print_table

    handling = Handling(args.data, args.saved_with, args.code, args.trust)
    result = check_model(
        ModelRequest(args.paths, handling, args.migrate), shared.options_from(args)
    )
    if result.rows:
        print_table(result.document, result.rows, result.out)
    else:
        shared.show(result.document, result.out)
    if result.failure is not None:
        raise result.failure
    return int(result.has_changed)
