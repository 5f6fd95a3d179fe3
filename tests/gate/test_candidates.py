"""Where the candidate comes from: the index, another index, or a wheel."""

from xml.etree import ElementTree

import pytest

from harness.errors import UsageError, WorkError
from harness.gate.sides import CandidateSource, choose_sides
from harness.releases import Catalogue
from tests.gate.projects import accept, by_release, check, outcomes, rebuild
from tests.support.cli import write
from tests.support.index import Index, make_wheel, real_wheel


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path / "cache"))
    with Index() as index:
        for version in ("1.10.0", "9.0", "9.1", "9.2rc1"):
            index.add(make_wheel(tmp_path, "scikit-learn", version), yanked=version == "9.1")
        index.configure(monkeypatch)
        yield index


def sides(spec=None, own="1.3.2", **source):
    catalogue = Catalogue()
    found = choose_sides(catalogue, spec, CandidateSource(**source), own and catalogue.exact(own))
    return " ".join(map(str, found))


def test_the_two_sides(index):
    assert sides() == "1.3.2 9.0"
    assert sides(pre=True) == "1.3.2 9.2rc1"
    assert sides("latest", pre=True) == "1.3.2 9.2rc1"
    assert sides("1.4.0") == "1.3.2 1.4.0"
    assert sides("1.4.0", own=None) == "1.4.0 9.0"
    assert sides("0.22.0") == "0.22 9.0"
    assert sides("1.4.0", index=index.url) == "1.4.0 9.0"
    assert sides("1.10.0,1.9") == "1.9.1 1.10.0"


def test_sides_that_make_no_check(index, tmp_path):
    old = make_wheel(tmp_path, "scikit-learn", "1.0")
    for arguments, words in [
        ({"own": None}, "no release to start from"),
        ({"own": None, "spec": "latest"}, "no release to start from"),
        ({"spec": "1.2..1.4"}, "names 3 releases"),
        ({"spec": "1.2,1.3", "wheel": old}, "names 2 releases"),
        ({"wheel": old}, "older than the accepted"),
    ]:
        with pytest.raises(UsageError, match=words):
            sides(**arguments)
    with pytest.raises(WorkError, match="older than the accepted"):
        sides(own="9.2rc1")


@pytest.mark.parametrize("spec", [None, "latest", "1.9.1,latest", "1.10..latest"])
def test_a_remembered_answer_does_not_stand_in_for_the_index(index, spec):
    sides()
    index.down = True
    with pytest.raises(WorkError, match="503"):
        sides(spec)


def test_an_index_that_is_down_is_status_3_everywhere(index, tmp_path):
    index.down = True
    by_release(tmp_path, "a.py", {})
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    result = check(tmp_path, "a.py", "-r", "1.10.0", status=3, env=env)
    assert "::error title=The check did not complete::" in result.stdout
    assert "503" in (tmp_path / "summary").read_text(encoding="utf-8")
    assert ElementTree.parse(result.out / "junit.xml").getroot().get("errors") == "1"


def test_builds_from_a_wheel_and_from_another_index(tmp_path):
    wheel, project = real_wheel(tmp_path, "1.10.0"), tmp_path / "project"
    by_release(project, "a.py", {}, "record('x', getattr(sklearn, 'moved', 1))")

    same_version = rebuild(wheel, tmp_path / "built", "1.10.0", "moved = 2")
    result = check(project, ".", "-r", "1.10.0", "--wheel", same_version, status=1, explain=True)
    (change,) = result.scenario["changes"]
    assert (change["old"], change["new"]) == ("1.10.0", "1.10.0+candidate")
    accept(project)

    # That build is gone, so its acceptance goes by what it says.
    by_release(project, "b.py", {}, "record('x', getattr(sklearn, 'further', 1))")
    accepted = project / "harness-accepted.toml"
    entry = accepted.read_text().partition("\n[[accepted]]")[2]
    accepted.write_text(f"{accepted.read_text()}\n[[accepted]]{entry.replace('a.py', 'b.py')}")
    with Index() as nightly:
        nightly.add(rebuild(wheel, tmp_path / "built", "1.11.dev0", "moved = 2; further = 3"))
        result = check(project, ".", "--index", nightly.url, "--pre", status=1)
    assert result.document["releases"] == ["1.10.0", "1.11.dev0"]
    assert outcomes(result) == {"a": "accepted", "b": "changed"}


@pytest.mark.parametrize("version", ["1.10.0", "1.11.dev0"])
def test_a_candidate_wheel_is_explained(tmp_path, version):
    edits = {"sklearn/linear_model/_ridge.py": (b" alpha=1.0,", b" alpha=5.0,")}
    wheel = rebuild(real_wheel(tmp_path, "1.10.0"), tmp_path / "built", version, edits=edits)
    code = "from sklearn.linear_model import Ridge\nRidge().fit([[0], [1]], [0, 1]).predict([[2]])"
    write(tmp_path, "project/a.py", code)
    options = "-r", "1.10.0", "--wheel", wheel
    result = check(tmp_path / "project", "a.py", *options, status=1, explain=True)
    ((cause,),) = (change["causes"] for change in result.scenario["changes"])
    assert (cause["subject"], cause["verified"], cause["fix"]) == (
        "Ridge.alpha",
        True,
        {"alpha": 1},
    )
