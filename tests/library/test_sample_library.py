"""A packaged library, with only a setup.py and a src layout, across the change of SVC's gamma."""

import shutil
from types import SimpleNamespace

import pytest

from harness.library.timelines import MOST_EXPLAINED, worth_experiments
from harness.records import Change, Failure, Run
from harness.running import Outcome
from tests.support.cli import REPOSITORY, harness, write

pytestmark = pytest.mark.xdist_group("sample_library")

IN_ORDER = """
    from shrink import classifier

    rows = []

    def test_fills(wine): rows.extend(wine)

    def test_uses(): classifier().fit(*rows).predict(rows[0])
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library") / "shrink"
    shutil.copytree(REPOSITORY / "tests/samples/shrink", folder)
    write(folder, "tests/test_in_order.py", IN_ORDER)
    return folder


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
    assert test["changes"][0]["causes"][0]["fix"] == {"gamma": "auto"}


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


def test_a_test_that_needs_its_neighbours_gets_no_experiments(document):
    (change,) = named(document, "test_uses")["changes"]
    (cause,) = change["causes"]
    assert (change["severity"], cause["kind"]) == ("predictions", "unexplained")
    assert "without the tests before it" in cause["summary"]


def test_merged_shards_equal_the_whole(library, document):
    shared = ("run", "--pytest", "tests", "-r", "0.21.3,0.22.0", "--no-explain")
    shards = [library.parent / name for name in "12"]
    for out in shards:
        harness(*shared, "--shard", f"{out.name}/2", "--out", out, cwd=library)
    merged = harness("report", *shards, "--out", "results", cwd=library).document

    def changes(found):
        return {t["name"]: [c["severity"] for c in t["changes"]] for t in found["scenarios"]}

    assert changes(merged) == changes(document)
    assert merged["notes"][:3] == document["notes"][:3]


def test_experiments_go_to_each_kind_of_change_before_a_second_of_any():
    def broken(name, message):
        failed = Run(release="2", status="error", error=Failure("ImportError", message))
        return SimpleNamespace(
            scenario=SimpleNamespace(name=name),
            run_seconds=0,
            outcomes={1: Outcome(Run(release="1", status="ok")), 2: Outcome(failed)},
            changes=lambda: [(None, Change(old="1", new="2", severity="broken"))],
        )

    alike = [broken(f"alike{n}", "no name a") for n in range(50)]
    chosen = worth_experiments([*alike, broken("other", "no name b")])
    assert "other" in chosen
    assert len(chosen) == MOST_EXPLAINED
