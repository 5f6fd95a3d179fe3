"""The `harness` command. Each subcommand imports its work only when it is chosen."""

import argparse
import atexit
import contextlib
import gc
import importlib
import io
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

from harness.errors import HarnessError
from harness.text import printable

# Each is a module here with `configure(parser)` and `execute(args) -> int`.
_COMMANDS = (
    "run",
    "upgrade",
    "check",
    "accept",
    "init",
    "model",
    "atlas",
    "report",
    "releases",
    "cache",
)
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    cut = words.index("--") if "--" in words else len(words)
    args = _parser().parse_args(words[:cut])
    args.arguments = tuple(words[cut + 1 :])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # redirected on Windows, it cannot hold all text
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a cancelled CI job cleans up too
    gc.set_threshold(200_000)  # records are many small objects with no cycles among them
    atexit.register(gc.freeze)  # or Python ends by collecting all of pandas
    try:
        status = _execute(args)
        sys.stdout.flush()
    except HarnessError as error:
        return _fail(str(error), error.exit_status)
    except KeyboardInterrupt:
        return _fail("Interrupted. What was built so far is kept.", _INTERRUPTED)
    except BrokenPipeError:  # `harness releases | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return HarnessError.exit_status
    except OSError as error:
        return _fail(f"{error}. Check the path, its permissions and the free space.", 3)
    except Exception:
        # Python's own status would be 1, which means that a release changed something.
        _warn(traceback.format_exc().rstrip())
        return _fail("This is a fault in the harness, and says nothing about any release.", 3)
    return status


def _execute(args: argparse.Namespace) -> int:
    """With `--json -`, standard output gets the document, and standard error all else."""
    if str(getattr(args, "json_file", "")) not in ("-", "/dev/stdout"):
        return int(args.execute(args))
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        args.json_file = Path(folder, "document.json")
        try:
            with contextlib.redirect_stdout(sys.stderr):
                return int(args.execute(args))
        finally:
            if args.json_file.exists():
                sys.stdout.buffer.write(args.json_file.read_bytes())


def _fail(message: str, status: int) -> int:
    _warn(f"harness: {message}")
    return status


def _warn(text: str) -> None:
    """An error may quote what a run said."""
    from harness.report.privacy import for_terminal

    print(printable(for_terminal(text)), file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="harness",
        description="Run the same code on many scikit-learn releases, and explain what changed.",
        epilog="Exit status: 0 done, 1 something changed (check, upgrade, model), "
        "2 wrong usage or input, 3 the work could not be done.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        module = importlib.import_module(f"harness.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(execute=module.execute)
    return parser


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(version("sklearn-harness"))
        parser.exit()
