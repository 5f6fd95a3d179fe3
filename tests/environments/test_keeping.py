"""The user's own versions and Python beside a new release, against a made-up history."""

import itertools
import operator
import random

import pytest

from harness.environments import Environments, Needs
from harness.environments.manager import pythons_to_try
from harness.errors import UnavailableError
from harness.releases import Catalogue
from tests.support.index import Index, make_wheel


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """scikit-learn 9.0 came out on 2024-03-01, for Python 3.10 to 3.12, and needs NumPy 2."""
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path / "cache"))
    with Index() as index:

        def publish(name, version, day="2024-01-01", yanked=False, **options):
            index.add(make_wheel(tmp_path, name, version, **options), day, yanked)

        for minor in (10, 11, 12):
            publish(
                "scikit-learn",
                "9.0",
                "2024-03-01",
                tag=f"cp3{minor}-none-any",
                requires=["numpy>=2"],
            )
        for version in ("1.0", "2.0", "2.1", "3.0"):
            publish("numpy", version)
        for version in ("1.0", "2.0"):
            publish("scipy", version)
        publish("setuptools", "1.0")
        publish("frames", "1.0", requires=["numpy<2", "zones"])
        publish("frames", "1.1", requires=["numpy<2", "zones"])
        publish("frames", "1.2", requires=["zones>=2"])
        publish("frames", "2.0")
        for version in ("1.0", "2.0", "3.0"):
            publish("zones", version)
        index.configure(monkeypatch)
        yield publish


def plan(needs):
    catalogue = Catalogue()
    with Environments(catalogue) as environments:
        return environments._planner.plan(catalogue.newest(), needs)


@pytest.mark.parametrize(
    ("requirements", "kept", "expected"),
    [
        ("frames", "frames==1.2 zones==2.0", "frames==1.2 zones==2.0 numpy==3.0 scipy==2.0"),
        ("", "numpy==1.0 scipy==1.0 frames==1.0", "numpy==2.0 scipy==1.0"),
        ("frames", "frames==1.0", "frames==1.2 zones==3.0 numpy==3.0 scipy==2.0"),
        (
            "frames",
            "frames==1.0 zones==1.0 numpy==2.1",
            "frames==1.2 zones==2.0 numpy==2.1 scipy==2.0",
        ),
        ("frames", "numpy==1.0+mkl", "frames==2.0 numpy==2.0 scipy==2.0"),
    ],
)
def test_only_what_must_move_moves_and_as_little_as_it_can(publish, requirements, kept, expected):
    found = plan(Needs(tuple(requirements.split()), kept=tuple(kept.split())))
    assert set(map(str, found.packages)) - {"scikit-learn==9.0", "setuptools==1.0"} == set(
        expected.split()
    )


@pytest.mark.parametrize("seed", range(4))
def test_in_a_random_history_no_package_could_have_moved_less(publish, seed):
    """Each version of a, b and c needs a range of the next package, and c one of NumPy."""
    chance, names, ranges = random.Random(seed), ["a", "b", "c", "numpy"], {}
    for name, needed in itertools.pairwise(names):
        for version in (1, 2, 3):
            low = chance.randint(1, version)
            ranges[name, version] = allowed = range(
                low, 4 if version == 3 else chance.randint(low, 3) + 1
            )
            publish(name, f"{version}.0", requires=[f"{needed}>={low},<{allowed.stop}"])
    kept = [chance.randint(1, 2) for _ in names]
    possible = [
        choice
        for choice in itertools.product(*(range(version, 4) for version in kept))
        if choice[-1] >= 2 and all(choice[i + 1] in ranges[names[i], choice[i]] for i in range(3))
    ]
    lines = tuple(f"{name}=={version}.0" for name, version in zip(names, kept, strict=True))
    versions = plan(Needs(("a",), kept=lines)).versions
    found = tuple(float(versions[name]) for name in names)
    assert [other for other in possible if all(map(operator.le, other, found))] == [found]


def test_nothing_kept_moves_backwards(publish):
    publish("capped", "1.0")
    publish("capped", "2.0", requires=["scikit-learn<9"])
    with pytest.raises(UnavailableError, match=r"your versions or later ones.*capped"):
        plan(Needs(("capped",), kept=("capped==2.0",)))


@pytest.mark.parametrize(("kept", "used"), [("3.7", "3.10"), ("3.11", "3.11"), ("3.13", "3.12")])
def test_python_stays_or_moves_to_the_nearest(publish, kept, used):
    assert plan(Needs(kept_python=kept)).target.python == used


def test_a_kept_python_outranks_a_kept_package(publish):
    publish("native", "1.0", tag="cp311-none-any")
    publish("native", "1.1", tag="cp310-none-any")
    free = plan(Needs(("native",), kept=("native==1.0",)))
    assert (free.target.python, free.versions["native"]) == ("3.11", "1.0")
    bound = plan(Needs(("native",), kept=("native==1.0",), kept_python="3.10"))
    assert (bound.target.python, bound.versions["native"]) == ("3.10", "1.1")


def test_a_package_goes_forwards_to_fit_and_never_years_back(publish):
    publish("capped", "0.1", "2019-01-01")
    publish("capped", "1.0", "2022-01-01", requires=["scikit-learn<8"])
    publish("capped", "2.0", "2024-01-01", requires=["scikit-learn<9"])
    with pytest.raises(UnavailableError, match=r"only in version 0\.1, which is years older"):
        plan(Needs(("capped",)))
    assert plan(Needs(("capped==0.1",))).versions["capped"] == "0.1"
    publish("capped", "3.0", "2024-05-01")
    publish("capped", "4.0", "2024-06-01")
    assert plan(Needs(("capped",))).versions["capped"] == "3.0"


def test_versions_between_are_final_and_on_offer(publish):
    publish("frames", "1.3rc1")
    publish("frames", "1.4", yanked=True)
    publish("frames", "1.10")
    with Environments(Catalogue()) as environments:
        assert environments.versions_between("Frames", "1.0", "2") == ["1.1", "1.2", "1.10"]


@pytest.mark.parametrize(
    ("used", "missing", "kept", "expected"),
    [
        ("3.12", "distutils", None, ["3.10"]),
        ("3.12", "distutils", "3.11", ["3.11"]),
        ("3.12", "distutils", "3.12", []),
        ("3.10", "tomllib", None, ["3.12", "3.14"]),
        ("3.14", None, None, []),
    ],
)
def test_another_python_is_sought_in_the_direction_that_helps(used, missing, kept, expected):
    supported = ["3.10", "3.11", "3.12", "3.13", "3.14"]
    assert pythons_to_try(supported, used, missing, kept) == expected
