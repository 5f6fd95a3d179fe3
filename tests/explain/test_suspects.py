"""Which package is named, where the one that the code needs is no longer installed."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from harness.explain.lab import Lab, Setup
from harness.explain.moves import SwapPackages
from harness.explain.packages.suspects import Suspects
from harness.running import Scenario
from tests.explain.laboratory import environment
from tests.support.cli import write


def side(folder, packages):
    """`packages` gives each one's version and its requirements."""
    for name, (version, requirements) in packages.items():
        lines = [f"Name: {name}", f"Version: {version}"]
        lines += [f"Requires-Dist: {each}" for each in requirements]
        write(folder, f"{name.replace('-', '_')}-{version}.dist-info/METADATA", "\n".join(lines))
    versions = {name: version for name, (version, _) in packages.items()}
    installed = SimpleNamespace(packages=versions, minor="3.12", folders=(folder,))
    return SimpleNamespace(environment=installed)


@pytest.mark.parametrize(
    ("requirement", "subject", "versions"),
    [
        ("Six >=1.5", "date-tools", ("2.9", "4.0")),
        ('six; extra == "test"', "six", ("1.17", "none")),
    ],
)
def test_a_lost_package_is_laid_to_the_one_that_required_it(
    tmp_path, requirement, subject, versions
):
    old = side(tmp_path / "old", {"date-tools": ("2.9", [requirement]), "six": ("1.17", [])})
    new = side(tmp_path / "new", {"date-tools": ("4.0", [])})
    cause = Suspects(SimpleNamespace(old=old, new=new)).cause_of("six", "1.17", None)
    assert (cause.subject, cause.versions) == (subject, versions)


def test_a_long_swap_does_not_push_its_outcome_off_the_progress_line():
    said, swap = [], SwapPackages({f"package{n}": "1.0" for n in range(20)} | {"extra": None})
    side = Setup(Scenario("train", Path(), "train.py"), environment("2.0", "2.0"))
    lab = Lab(None, None, None, 0, said.append)
    lab.note(side, swap.words, "gives the old results")
    assert len(said[0]) <= 160 and said[0].endswith("… on 2.0 gives the old results")
    assert lab.take_log()[0].tried.endswith("package19 1.0 and no extra")
