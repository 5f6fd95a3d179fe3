"""A packaged library, with only a setup.py and a src layout, across the change of SVC's gamma."""

import shutil

import pytest

from tests.support.cli import REPOSITORY, harness

pytestmark = pytest.mark.xdist_group("sample_library")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return shutil.copytree(
        REPOSITORY / "tests/samples/shrink", tmp_path_factory.mktemp("lib") / "a"
    )


@pytest.fixture(scope="module")
def document(library):
    return harness("run", "--pytest", "tests", "-r", "0.21.3,0.22.0", cwd=library).document


def named(document, name):
    return next(test for test in document["scenarios"] if test["name"].endswith(name))


def test_installs_the_package_and_a_pytest_of_the_day(document):
    packages = named(document, "test_names")["runs"][0]["packages"]
    assert {"shrink-sample", "six"} <= packages.keys()
    assert not {"flake8", "pytest-cov"} & packages.keys()
    assert packages["pytest"].startswith("5.0")


def test_numbers_that_moved_are_traced_through_a_fixture_to_the_library(document):
    test = named(document, "test_predicts_each_row")
    assert [run["status"] for run in test["runs"]] == ["ok", "ok"]
    (change,) = test["changes"]
    (cause,) = change["causes"]
    assert (cause["subject"], cause["fix"]) == ("SVC.gamma", {"gamma": "auto"})
    assert (cause["file"], cause["source"]) == ("src/shrink/__init__.py", "return SVC()")
    assert cause["holds_on"] == ["0.22"]


def test_a_failed_assertion_is_an_error(document):
    test = named(document, "test_learns_its_training_rows")
    assert [change["severity"] for change in test["changes"]] == ["broken"]
    assert test["runs"][1]["error"]["type"] == "AssertionError"


def test_ids_that_hold_a_repr_name_the_same_test_on_each_release(document):
    shapes = [test for test in document["scenarios"] if "keeps_the_shape" in test["name"]]
    cases = [test["name"].partition("[")[2] for test in shapes]
    assert cases == ["Shrinker]", "Shrinker]#2", "StandardScaler]"]
    assert all(run["status"] == "ok" for test in shapes for run in test["runs"])


def test_concludes_against_the_declared_range(document):
    assert document["command"] == "pytest"
    assert document["notes"][:2] == [
        "Supported releases: 0.21.3.",
        "The package declares scikit-learn>=0.22, but tests fail on 0.22.",
    ]


def test_shards_of_one_pair_deal_the_files(library, document):
    shared = ("run", "--pytest", "tests", "-r", "0.21.3,0.22.0", "--no-explain")
    shards = [
        harness(*shared, "--shard", f"{n}/2", cwd=library).document["scenarios"] for n in (1, 2)
    ]
    names = [test["name"] for shard in shards for test in shard]
    assert sorted(names) == sorted(test["name"] for test in document["scenarios"])
