"""Write settings and GitHub workflows for `harness check`."""

import argparse

from harness.cli import shared


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_paths(parser)
    add = parser.add_argument
    add("-r", "--release", metavar="RELEASE", help="the one in use, if the project pins none")
    add("--install-from", metavar="SOURCE", help="where the workflows get the harness")


def execute(args: argparse.Namespace) -> int:
    from harness.commands.init import init
    from harness.text import printable

    modules, commands = args.modules or (), args.commands or ()
    for sentence in init(
        args.paths, args.release, args.install_from, modules, commands, args.pytest
    ):
        print(printable(sentence))
    return 0
