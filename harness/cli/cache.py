"""Show what the cache holds, or free space in it."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", nargs="?", choices=("show", "prune", "clear"), default="show")
    add("--days", type=float, default=30, help="prune what was unused this long (default: 30)")


def execute(args: argparse.Namespace) -> int:
    from harness.cache import cache_root
    from harness.environments import cache_usage, prune

    if args.action != "show":
        print(f"Freed {prune(args.days if args.action == 'prune' else None) / 1e6:,.0f} MB.")
    parts = cache_usage()
    print(cache_root())
    for part in parts:
        print(f"  {part.name:<14}{part.entries:>6}{part.size / 1e6:>10,.0f} MB")
    print(f"  {'total':<20}{sum(part.size for part in parts) / 1e6:>10,.0f} MB")
    return 0
