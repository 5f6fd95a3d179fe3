"""Time the harness: `nox -s bench`. Each part prints a table of docs/performance.md."""

import argparse
import os
import tempfile
from pathlib import Path

from tests.benchmark import capture, commands, matrix, search


def main():
    parser = argparse.ArgumentParser(prog="nox -s bench --", description=__doc__)
    parser.add_argument(
        "part", nargs="?", choices=["peers", "commands", "capture", "search"], default="peers"
    )
    parser.add_argument("-r", "--releases", metavar="SPEC", help="for peers; default: the usual")
    parser.add_argument("--repeats", type=int, default=5, help="for the short rows")
    args = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory(prefix="harness-bench-") as folder:
        if args.part == "peers":
            lines = matrix.table(Path(folder), args.releases, args.repeats)
        else:
            parts = {"commands": commands, "capture": capture, "search": search}
            lines = parts[args.part].table(Path(folder))
        for line in lines:
            print(line, flush=True)


if __name__ == "__main__":
    main()
