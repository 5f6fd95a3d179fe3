"""Edit your code until it gives its old results on the new release."""

import argparse

from harness.cli import shared
from harness.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--write", action="store_true", help="apply the edits, and move your pins")
    parser.add_argument(
        "--exact", action="store_true", help="also add code or data that only restores old numbers"
    )
    shared.add_patch_option(parser)
    shared.add_paths(parser)
    shared.add_running_options(parser, "BASELINE,TARGET (default: your pin and the newest release)")
    shared.add_project_options(parser)
    parser.epilog = (
        "Words after -- are passed to the scripts. Exit status: 0 the code gives the baseline's "
        "results on the target, 1 something still differs or raises."
    )


def execute(args: argparse.Namespace) -> int:
    from harness.commands.upgrade import upgrade
    from harness.report.privacy import scrub, without_secrets
    from harness.upgrade import terminal

    done = upgrade(args.paths, shared.options_from(args), args.write)
    lines = list(terminal.lines(scrub(done.document), without_secrets(done.diff), done.ending))
    lines += [line for line in done.ending if line != str(done.failure)]
    if done.requirements:
        lines.append(f"The target's pins: {done.requirements}")
    lines.append(f"Report: {done.out / 'report.html'}")
    print(printable("\n".join(lines)))
    if done.failure is not None:
        raise done.failure
    return 0 if done.is_done else 1
