"""`harness run` on users' projects, and its exit statuses."""

import shutil

import pytest

from tests.support.cli import CASES, REPOSITORY, harness, write


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if "results" not in path.parts}


def test_a_pinned_project_goes_from_its_release_to_the_newest(tmp_path):
    project = shutil.copytree(REPOSITORY / "tests" / "samples" / "churn", tmp_path / "churn")
    before = contents(project)
    notebooks = [path.relative_to(project) for path in project.rglob("*.ipynb")]
    result = harness("run", "train.py", *notebooks, "--no-explain", cwd=project)
    assert contents(project) == before
    assert len(result.document["releases"]) == 2
    for scenario in result.document["scenarios"]:
        pinned, _ = scenario["runs"]
        assert (pinned["release"], pinned["status"]) == ("0.21.3", "ok")
        assert pinned["packages"]["pandas"] == "0.25.0"
        assert "jupyter" not in pinned["packages"]
        assert scenario["changes"]


@pytest.mark.parametrize(("flags", "is_kept"), [((), True), (("--release-day",), False)])
def test_other_pins_are_kept_beside_a_new_release(tmp_path, flags, is_kept):
    shutil.copy(CASES / "bayes_iris.py", tmp_path)
    write(tmp_path, "requirements.txt", "Scikit_Learn==1.3.1\nnumpy==1.26.1\n")
    result = harness("run", "bayes_iris.py", "-r", "1.3.1,1.4.0", *flags, cwd=tmp_path)
    pinned, new = (run["packages"]["numpy"] for run in result.scenario["runs"])
    assert (pinned, new == pinned) == ("1.26.1", is_kept)


def test_a_result_is_reused_only_while_its_declared_inputs_stand(tmp_path):
    log, project = tmp_path / "log", tmp_path / "project"
    script = f"print(open('data.txt').read())\nopen({str(log)!r}, 'a').write('.')\n"
    write(project, "read.py", script)
    write(project, "data.txt", "one")

    def run(*flags):
        result = harness("run", "read.py", "-r", "1.3.2", "--allow-writes", *flags, cwd=project)
        return result.scenario["runs"][0]["output"].strip(), len(log.read_text())

    assert [run(), run()] == [("one", 1), ("one", 2)]
    write(project, "pyproject.toml", '[tool.harness.inputs]\n"read.py" = ["data.txt"]\n')
    assert [run(), run(), run("--fresh")] == [("one", 3), ("one", 3), ("one", 4)]
    write(project, "data.txt", "two")
    assert run() == ("two", 5)


def test_new_syntax_gets_the_newest_python_or_a_reason(tmp_path):
    write(tmp_path, "walrus.py", "print(n := 1)\n")
    scenario = harness("run", "walrus.py", "-r", "0.21.3,0.22.0,1.3.2", cwd=tmp_path).scenario
    skipped, raised, _ = scenario["runs"]
    assert skipped["status"] == "skipped"
    assert "no Python after 3.7" in skipped["reason"]
    assert (raised["status"], raised["python"][:3]) == ("ok", "3.8")
    assert scenario["changes"] == []


@pytest.mark.parametrize(
    ("script", "releases", "status", "words"),
    [
        ("print(1)", "1.3.7", 2, "1.3.2"),
        ("import no_such_package_here", "1.3.1,1.3.2", 2, "--with"),
        ("print(1", "1.3.2", 2, "cannot read job.py:1"),
        ("open('absent.csv')", "1.3.1,1.3.2", 3, "FileNotFoundError"),
        ("print(1)", "0.17.1", 3, "No release ran"),
    ],
)
def test_what_cannot_run_is_never_unchanged(tmp_path, script, releases, status, words):
    write(tmp_path, "job.py", script)
    result = harness("run", "job.py", "-r", releases, cwd=tmp_path, status=status)
    assert words in result.stderr
    assert "Safe to upgrade" not in result.stdout


def test_a_script_that_records_nothing_gets_no_verdict(tmp_path):
    write(tmp_path, "empty.py", "import sklearn\n")
    assert "No verdict" in harness("run", "empty.py", "-r", "1.3.1,1.3.2", cwd=tmp_path).stdout


def test_a_change_that_undoes_an_earlier_one_names_the_release_that_it_returns_to(tmp_path):
    write(tmp_path, "swing.py", "import sklearn\nprint(7 if sklearn.__version__ == '1.3.2' else 5)")
    result = harness("run", "swing.py", "-r", "1.3.1,1.3.2,1.4.0", "--no-explain", cwd=tmp_path)
    assert [change["returns_to"] for change in result.scenario["changes"]] == [[], ["1.3.1"]]
