"""List the releases of scikit-learn."""

import argparse
import sys


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-r", "--releases", metavar="SPEC", default="all", help="default: all")


def execute(args: argparse.Namespace) -> int:
    from harness.environments import Environments
    from harness.releases import Catalogue

    catalogue = Catalogue()
    releases, defaults = catalogue.select(args.releases), catalogue.defaults()
    environments = Environments(catalogue)
    print(f"{'release':<14}{'day':<12}{'default':<9}Python")
    for release in releases:
        pythons = ", ".join(environments.pythons(release)) or "unavailable here"
        default = "yes" if release in defaults else ""
        print(f"{release.version:<14}{release.day or '':<12}{default:<9}{pythons}")
    for note in catalogue.notes:
        print(note, file=sys.stderr)
    return 0
