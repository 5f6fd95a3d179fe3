"""Fail if a new release or a pull request changes your results."""

import argparse
from pathlib import Path

from harness.cli import shared
from harness.errors import HarnessError


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_paths(parser)
    shared.add_bundled_option(parser)
    shared.add_running_options(parser, "BASELINE,TARGET (default: your pin and the newest release)")
    shared.add_project_options(parser)
    add = parser.add_argument
    add("--base", metavar="REF", help="the baseline is the code and pins at this git revision")
    add("--data", type=Path, metavar="FILE", help="rows for the saved models (default: made up)")
    add("--trust", action="store_true", help="load the saved models whatever code they refer to")
    add("--pre", action="store_true", help="the target may be a pre-release")
    source = parser.add_mutually_exclusive_group().add_argument
    source("--index", metavar="URL", help="take the target from this index")
    source("--wheel", type=Path, metavar="FILE", help="this wheel is the target")
    add("--fail-on-deprecation", action="store_true", help="a new deprecation warning fails too")
    add("--junit", type=Path, metavar="FILE", help="default: junit.xml beside the reports")
    add("--accepted", type=Path, metavar="FILE", help="default: harness-accepted.toml")
    parser.epilog = (
        "Exit status: 0 nothing changed but what was accepted, 1 something else did, "
        "2 wrong usage or input, 3 not everything could be compared."
    )


def execute(args: argparse.Namespace) -> int:
    from harness.commands.check import CheckRequest, check
    from harness.gate import github
    from harness.gate.sides import CandidateSource
    from harness.gate.terminal import print_rulings

    origin = CandidateSource(args.pre, args.index, args.wheel)
    request = CheckRequest(
        origin,
        args.accepted,
        args.junit,
        args.fail_on_deprecation,
        args.base,
        args.data,
        args.trust,
    )
    try:
        with github.commands_paused():
            checked = check(args.paths, shared.options_from(args), request)
            document, gate = checked.document, checked.document.gate
            assert gate is not None
            shared.show(document, checked.out)
            print_rulings(document)
    except HarnessError as error:
        github.tell_failure(str(error))
        raise type(error)(github.inert(str(error))) from error
    github.tell_rulings(document, gate, checked.root)
    if checked.failure is not None:
        raise type(checked.failure)(github.inert(str(checked.failure)))
    return 1 if checked.verdict.status == "changed" else 0
