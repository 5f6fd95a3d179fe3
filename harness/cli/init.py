"""Write settings and a scheduled workflow for `harness check`."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="default: what uses scikit-learn here")
    add("-r", "--release", metavar="RELEASE", help="the one in use, if the project pins none")
    add("--install-from", metavar="SOURCE", help="where the workflow gets the harness")


def execute(args: argparse.Namespace) -> int:
    from harness.commands.init import init
    from harness.text import printable

    for sentence in init(args.paths, args.release, args.install_from):
        print(printable(sentence))
    return 0
