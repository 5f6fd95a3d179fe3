"""Whatever a pull request asks for anew is tested, or the check does not pass."""

import pytest

from harness.gate.accepted import read_accepted
from harness.gate.bumps import find_bumps
from harness.project import read_pins
from harness.project.folders import Project
from harness.project.revisions import read_revision
from harness.records import Run
from tests.gate.projects import accept, check, outcomes
from tests.stacks.repositories import commit, pins
from tests.support.cli import write

# Its result depends on joblib's version. The version itself would be excused.
TELLS = "import joblib, harness\nharness.record('x', sum(joblib.__version__.encode()))\n"
OLD, NEW = (pins(scikit_learn="1.3.2", joblib=version) for version in ("1.3.1", "1.3.2"))


def lock(*packages):
    entry = '[[package]]\nname = "{}"\nversion = "{}"\nsource = {{ registry = "x" }}\n{}'
    return 'version = 1\nrequires-python = ">=3.10"\n' + "".join(entry.format(*p) for p in packages)


LOCK = lock(("scikit-learn", "1.3.2", ""), ("joblib", "1.3.1", ""))


def joblibs(result):
    return [run["packages"]["joblib"] for run in result.scenario["runs"]]


def bumps_in(folder, scratch):
    revision = read_revision(folder, "main", scratch)
    return find_bumps(Project(folder), folder, revision, [folder / "train.py"])


@pytest.mark.parametrize(
    ("files", "bumped"),
    [
        ({}, "app/requirements.txt"),
        ({"uv.lock": LOCK}, "requirements.txt"),
        ({"pyproject.toml": '[tool.harness]\nfrom = "pins.txt"\n'}, "pins.txt"),
    ],
    ids=["in a subfolder", "beside a lock", "named by the setting"],
)
def test_each_side_has_its_own_pins(tmp_path, files, bumped):
    commit(tmp_path, files | {"app/train.py": TELLS, bumped: OLD})
    write(tmp_path, bumped, NEW)
    scripts = ["app/train.py"] if files else []
    assert joblibs(check(tmp_path, *scripts, "--base", "main", status=1)) == ["1.3.1", "1.3.2"]


@pytest.mark.parametrize("option", [("--base", "main"), ("--to", "new.txt")])
def test_a_raised_lower_bound_holds(tmp_path, option):
    ranges = "scikit-learn==1.3.2\njoblib>={}\n"
    commit(tmp_path, {"train.py": TELLS, "requirements.txt": ranges.format("1.1")})
    write(tmp_path, "new.txt" if "--to" in option else "requirements.txt", ranges.format("1.4"))
    old, new = joblibs(check(tmp_path, "train.py", *option, status=1))
    assert old == "1.3.2" and new >= "1.4"


def test_two_files_that_move_apart_do_not_pass(tmp_path):
    code = "from harness import record\nrecord('x', 1)\n"
    commit(tmp_path, {"train.py": code, "uv.lock": LOCK, "requirements.txt": OLD + "flask==2.0\n"})
    write(tmp_path, "uv.lock", LOCK.replace("1.3.1", "1.3.2"))
    write(tmp_path, "requirements.txt", OLD.replace("1.3.1", "1.4.2") + "flask==3.0\n")
    result = check(tmp_path, "train.py", "--base", "main", status=3)
    assert "not tested with joblib==1.4.2, which requirements.txt now asks for" in result.stderr
    assert "nothing that ran needs it: flask" in result.stdout


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("constraints.txt", "joblib=={}"),
        ("deploy/requirements.txt", "joblib=={}"),
        ("Dockerfile", "# joblib==0.1\nRUN pip install joblib=={} && echo done"),
        ("pyproject.toml", '[project]\nname = "p"\ndependencies = ["joblib=={}"]'),
    ],
)
def test_a_bump_counts_in_any_file(tmp_path, name, text):
    folder = tmp_path / "project"
    commit(folder, {"train.py": "", "uv.lock": LOCK, name: text.format("1.3.1")})
    write(folder, name, text.format("1.4.2"))
    bumps = bumps_in(folder, tmp_path / "base")
    assert bumps.after(read_pins(Project(folder))).exact["joblib"] == "1.4.2"


def test_the_pins_of_a_folder_that_serves_the_model_count_and_others_do_not_pass(tmp_path):
    folder, run = tmp_path / "project", Run(release="1.3.2", status="ok")
    run.packages = {"joblib": "1.3.1"}
    commit(
        folder, {"uv.lock": LOCK, "app/main.py": "load('../a.pkl')", "app/requirements.txt": OLD}
    )
    write(folder, "app/requirements.txt", NEW)
    revision, project = read_revision(folder, "main", tmp_path / "base"), Project(folder)
    serving, other = (
        find_bumps(project, folder, revision, [], [folder / name]) for name in ("a.pkl", "b.pkl")
    )
    assert serving.after(read_pins(project)).exact["joblib"] == "1.3.2"
    assert other.after(read_pins(project)).exact["joblib"] == "1.3.1"
    assert "Check app by itself" in other.gaps(run)[0]


def test_the_pins_of_the_documentation_are_only_named(tmp_path):
    folder = tmp_path / "project"
    commit(folder, {"uv.lock": LOCK, "docs/conf.py": "", "docs/requirements.txt": OLD})
    write(folder, "docs/requirements.txt", NEW)
    bumps = bumps_in(folder, tmp_path / "base")
    assert (bumps.found, bumps.set_aside) == ([], ["docs/requirements.txt"])


def test_a_bump_for_another_python_counts_unless_the_project_names_its_own(tmp_path):
    forks = 'joblib==1.3.1; python_version < "3.11"\njoblib=={}; python_version >= "3.11"\n'
    folder, run = tmp_path / "project", Run(release="1.3.2", status="ok", python="3.10")
    run.packages = {"joblib": "1.3.1"}
    commit(folder, {"requirements.txt": forks.format("1.3.2")})
    write(folder, "requirements.txt", forks.format("1.4.2"))
    (gap,) = bumps_in(folder, tmp_path / "first").gaps(run)
    assert "joblib==1.4.2" in gap and ".python-version" in gap
    commit(folder, {".python-version": "3.10", "requirements.txt": forks.format("1.3.2")})
    write(folder, "requirements.txt", forks.format("1.4.2"))
    assert bumps_in(folder, tmp_path / "second").gaps(run) == []


def test_a_test_is_left_out_only_if_the_user_removed_it_or_it_passes(tmp_path):
    shifting = """
        import joblib, pytest
        IS_OLD = joblib.__version__ == "1.3.1"
        def test_stays(): pass
        @pytest.mark.skipif(IS_OLD, reason="too old")
        def test_wakes_up(): assert False
        if IS_OLD:
            def test_vanishes(): pass
        """
    edited = "def test_kept(): pass\n"
    files = {"tests/test_a.py": shifting, "tests/test_b.py": edited + "def test_removed(): pass\n"}
    commit(tmp_path, files | {"requirements.txt": OLD})
    write(tmp_path, "requirements.txt", NEW)
    added = "def test_added(): pass\ndef test_added_and_fails(): assert False\n"
    write(tmp_path, "tests/test_b.py", edited + added)
    result = check(tmp_path, "--pytest", "--base", "main", status=3)
    assert "fails on 1.3.2+candidate" in result.stdout
    found = outcomes(result)
    assert {name.partition("::test_")[2]: outcome for name, outcome in found.items()} == {
        **dict.fromkeys(["stays", "kept"], "same"),
        **dict.fromkeys(["removed", "added"], "left out"),
        **dict.fromkeys(["vanishes", "wakes_up", "added_and_fails"], "incomplete"),
    }


def test_a_day_is_not_stored_as_the_release_to_start_from(tmp_path):
    code = "import numpy\nfrom harness import record\nrecord('x', {})\n"
    commit(tmp_path, {"train.py": code.format(1), "requirements.txt": "numpy==1.26.1"})
    write(tmp_path, "train.py", code.format(2))
    check(tmp_path, "train.py", "--base", "main", status=1)
    accept(tmp_path)
    assert read_accepted(tmp_path / "harness-accepted.toml").release is None
    check(tmp_path, "train.py", "--base", "main", status=0)
