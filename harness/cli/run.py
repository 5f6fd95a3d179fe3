"""See whether your results change across releases, where, and why."""

import argparse
import contextlib

from harness.cli import shared


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_paths(parser)
    shared.add_bundled_option(parser)
    shared.add_running_options(parser, f"{shared.SPEC_HELP} (default: your pin and the newest)")
    shared.add_project_options(parser)
    shared.add_patch_option(parser)
    shared.add_compact_option(parser)
    add = parser.add_argument
    add("--only", metavar="NAME", help="run only the scenario of this name")
    add("--watch", action="store_true", help="run again after each edit")
    add("--saved-models", action="store_true", help="also load each fitted model on each release")
    parser.epilog = "Words after -- are passed to the scripts."


def execute(args: argparse.Namespace) -> int:
    from harness.commands.run import open_session, run_in

    options = shared.options_from(args)
    if args.watch:
        from harness.commands.watch import watch

        with contextlib.suppress(KeyboardInterrupt):
            watch(args.paths, options, shared.show)
        return 0
    with open_session(args.paths, options) as session:
        document, failure = run_in(session, args.paths)
        shared.show(document, session.options.out_folder)
    if failure is not None:
        raise failure
    return 0
