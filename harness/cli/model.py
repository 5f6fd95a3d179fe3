"""Check whether a saved model still predicts the same."""

import argparse
from pathlib import Path

from harness.cli import shared


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a pickle or joblib file, compressed or not")
    add("--data", type=Path, metavar="FILE", help="inputs: CSV, Parquet or .npy (default: made up)")
    add("--saved-with", metavar="RELEASE", help="for a file that does not record its release")
    add("--code", type=Path, metavar="PATH", help="where the model's own classes are defined")
    add("--trust", action="store_true", help="load the file whatever code it refers to")
    shared.add_running_options(parser)
    shared.add_project_options(parser)
    parser.epilog = "Without -r, the newest release is compared with the one that saved the file."


def execute(args: argparse.Namespace) -> int:
    from harness.commands.model import ModelRequest, check_model

    request = ModelRequest(args.file, args.data, args.saved_with, args.code, args.trust)
    result = check_model(request, shared.options_from(args))
    shared.show(result.document, result.out)
    if result.failure is not None:
        raise result.failure
    return int(result.has_changed)
