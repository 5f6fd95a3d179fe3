"""Edit your code until it gives its old results on the new release."""

import argparse

from harness.cli import shared
from harness.text import listing, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--write", action="store_true", help="apply the edits to your files")
    shared.add_patch_option(parser)
    shared.add_paths(parser, default="as in the settings")
    shared.add_running_options(parser, "BASELINE,TARGET (default: your pin and the newest release)")
    shared.add_project_options(parser)
    parser.epilog = (
        "Words after -- are passed to the scripts. Exit status: 0 the code gives the baseline's "
        "results on the target, 1 something still differs or raises."
    )


def execute(args: argparse.Namespace) -> int:
    from harness.commands.upgrade import upgrade
    from harness.report.privacy import scrub
    from harness.upgrade import terminal

    done = upgrade(args.paths, shared.options_from(args), args.write)
    document = scrub(done.document)
    for line in terminal.lines(document, done.diff):
        print(line)
    print()
    for gap in document.verdict.gaps if document.verdict else ():
        print(printable(gap))
    if document.verdict:
        print(printable(document.verdict.answer))
    if done.written:
        print(printable(f"Wrote {listing(done.written, 8)}."))
    elif done.diff and not args.write:
        print("Nothing was written. Add --write to apply the edits.")
    if args.write and not args.target_file and (told := terminal.pins_to_move(document, done.pins)):
        print(printable(told))
    print(f"Report: {done.out / 'report.html'}")
    if done.failure is not None:
        raise done.failure
    return 0 if done.is_done else 1
