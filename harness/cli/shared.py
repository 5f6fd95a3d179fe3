"""The options of every command that runs things, and how such a command ends."""

import argparse
import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harness.records import Document
    from harness.study.options import Options

SPEC_HELP = "releases such as 0.21.3,1.2..1.6,latest or all"


def add_paths(parser: argparse.ArgumentParser) -> None:
    """Add PATH, and what may stand in its place."""
    add = parser.add_argument_group("what to run").add_argument
    kinds = "scripts, notebooks, folders or a dvc.yaml (default: the settings', or else all found)"
    add("paths", nargs="*", type=Path, metavar="PATH", help=kinds)
    add("-m", action="append", dest="modules", metavar="MODULE", help="a module, as for python -m")
    add("--command", action="append", dest="commands", metavar="TEXT", help="a line for the shell")
    add("--pytest", action="store_true", help="the paths are tests (default: all found)")


def add_bundled_option(parser: argparse.ArgumentParser) -> None:
    bundled = "with nothing named or set, run the bundled scenarios, not what is found here"
    parser.add_argument("--bundled", action="store_true", help=bundled)


def add_running_options(parser: argparse.ArgumentParser, releases: str) -> None:
    """Add the options of every command that runs code. `releases` is the help for its -r."""
    add = parser.add_argument_group("running").add_argument
    add("-r", "--releases", metavar="SPEC", help=releases)
    add("--fresh", action="store_true", help="reuse no stored result")
    add("--no-explain", action="store_false", dest="explain", help="look for no causes or fixes")
    add("--seeds", type=_seeds, metavar="N", help="compare a change with N other seeds (0: never)")
    add("-j", "--jobs", type=_positive(int), metavar="N", help="runs at a time (default: cores)")
    add("--timeout", type=_positive(float), metavar="SECONDS", help="for each run (default: 1800)")
    add("--shard", type=_shard, metavar="I/N", help="do only part I of N; `harness report` merges")
    add = parser.add_argument_group("reports").add_argument
    add("--out", type=Path, metavar="DIR", help="where the reports go (default: results)")
    add(
        "--json",
        type=Path,
        metavar="FILE",
        dest="json_file",
        help="also write the JSON there, or to -",
    )
    add("--include-data", action="store_true", help="keep rows of your data in the reports")
    add("-q", "--quiet", action="store_true", help="show no progress")


def add_project_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("packages").add_argument
    baseline = "take the baseline's pins from this file or environment, or a day such as 2023-11-20"
    add("--from", type=Path, dest="pins_file", metavar="FILE|DATE", help=baseline)
    target = "take the target's from this file or day; `latest` is the newest of everything"
    add("--to", type=Path, dest="target_file", metavar="FILE|DATE", help=target)
    extra = "also install this requirement, wheel, source archive or folder"
    add("--with", action="append", dest="extra", metavar="PACKAGE", help=extra)
    day = "use the packages of each release's day, and do not keep your other pins"
    add("--release-day", action="store_true", help=day)
    add = parser.add_argument_group("safety").add_argument
    add("--allow-writes", action="store_true", help="let the code change files outside its copy")
    add("--allow-network", action="store_true", help="let the code make any connection")


def add_patch_option(parser: argparse.ArgumentParser) -> None:
    saves = "save the patch there, for git apply"
    parser.add_argument("--patch", type=Path, dest="patch_file", metavar="FILE", help=saves)


def add_compact_option(parser: argparse.ArgumentParser) -> None:
    smaller = "write a large matrix.json in the smaller format 2"
    parser.add_argument("--compact", action="store_true", help=smaller)


def options_from(args: argparse.Namespace) -> "Options":
    from harness.study.options import Options

    names = [field.name for field in dataclasses.fields(Options)]
    given = {name: value for name in names if (value := getattr(args, name, None)) is not None}
    given |= {name: tuple(given.get(name, ())) for name in ("extra", "modules", "commands")}
    return Options(**given)


def show(document: "Document", out: Path) -> None:
    from rich.console import Console

    from harness.report import print_summary

    console = Console()
    print_summary(document, console)
    console.print(f"Report: {out / 'report.html'}", markup=False, highlight=False, soft_wrap=True)


def _positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        value = kind(text)
        if not 0 < value < float("inf"):
            raise argparse.ArgumentTypeError(f"{text} is not a number above zero")
        return value

    return positive_number


def _seeds(text: str) -> int:
    if not text.isdecimal() or int(text) == 1 or int(text) > 1000:
        raise argparse.ArgumentTypeError(
            f"{text} is no number of seeds. Give 2 to 1000, or 0 for none"
        )
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise argparse.ArgumentTypeError(f"{text} is no shard. Write 1/4 for the first of four")
    return int(index), int(count)
