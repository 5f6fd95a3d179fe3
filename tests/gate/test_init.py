import json
import shlex

import pytest
import yaml

from harness.errors import UsageError
from harness.gate.accepted import read_accepted
from harness.gate.origin import given_origin, origin_in
from harness.gate.workflow import PATH, PULL_REQUEST_PATH, render_workflow
from harness.project.settings import read_settings
from tests.support.cli import REPOSITORY, harness, write

ADDRESS = "git+https://example.org/harness@abc"


def steps(text):
    return {step.get("name"): step for step in yaml.safe_load(text)["jobs"]["check"]["steps"]}


def test_init_only_adds(tmp_path):
    write(tmp_path, "train.py", "import helper")
    write(tmp_path, "helper.py", "from sklearn.svm import SVC")
    write(tmp_path, "deploy.py", "import os")
    write(tmp_path, "requirements.txt", "scikit-learn==1.3.2")
    theirs = b"\xef\xbb\xbf[tool.black]   # ours\r\nline-length=90"
    (tmp_path / "pyproject.toml").write_bytes(theirs)

    result = harness("init", "--install-from", ADDRESS, cwd=tmp_path)

    assert "1.3.2, as requirements.txt says" in result.stdout
    assert (tmp_path / "pyproject.toml").read_bytes().startswith(theirs + b"\r\n\r\n[tool.harness]")
    assert read_settings(tmp_path).paths == ["train.py"]
    assert steps((tmp_path / PATH).read_text())["Install the harness"]["env"] == {"SOURCE": ADDRESS}

    write(tmp_path, PATH, "edited")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    harness("init", "deploy.py", cwd=tmp_path)
    assert "says 1.3.2" in harness("init", "-r", "1.4.0", cwd=tmp_path, status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_the_workflow_for_pull_requests_needs_no_rights(tmp_path):
    write(tmp_path, "train.py", "import sklearn")
    harness("init", "-r", "1.3.2", "--install-from", ADDRESS, cwd=tmp_path)
    text = (tmp_path / PULL_REQUEST_PATH).read_text()
    workflow = yaml.safe_load(text)
    assert workflow["permissions"] == {"contents": "read"}
    assert "secrets." not in str(workflow) and "vars." not in text  # a fork gets neither
    assert "# CREDENTIALS" in text
    # YAML reads `on` as True. With a filter on paths, a required check might never start.
    assert workflow[True] == {"pull_request": None, "merge_group": None}
    assert workflow["jobs"]["check"]["steps"][0]["with"]["fetch-depth"] == 2
    assert shlex.split(steps(text)["Compare with the base"]["run"])[2:4] == ["--base", "HEAD^1"]


def test_an_unpinned_project_in_a_subfolder_whose_settings_cannot_grow(tmp_path):
    (tmp_path / ".git").mkdir()
    project, name = tmp_path / "ml", "it's $(x) #1.py"
    write(project, name, "import sklearn")
    settings = write(project, "pyproject.toml", "tool = { black = {} }\n")

    result = harness("init", name, "-r", "1.3", cwd=project)

    assert settings.read_text() == "tool = { black = {} }\n"
    assert read_accepted(project / "harness-accepted.toml").release == "1.3.2"
    found = steps((tmp_path / PATH).read_text())
    assert found["Check the newest release"]["working-directory"] == "ml"
    assert shlex.split(found["Check the newest release"]["run"])[2] == f"./{name}"
    # This copy of the harness lies outside that repository.
    assert found["Install the harness"]["env"] == {"SOURCE": "${{ vars.HARNESS_SOURCE }}"}
    assert "HARNESS_SOURCE" in result.stdout


def test_where_this_copy_came_from(tmp_path):
    git = {"vcs_info": {"vcs": "git", "commit_id": "abc", "requested_revision": "main"}}
    archive = {"archive_info": {"hashes": {"sha256": "00"}}}
    for url, rest, expected in [
        ("https://example.org/harness", git, ADDRESS),
        ("https://example.org/harness", git | {"subdirectory": "x"}, ADDRESS + "#subdirectory=x"),
        ("ssh://git@example.org/h", git, "git+ssh://git@example.org/h@abc"),
        ("https://example.org/h.whl", archive, "https://example.org/h.whl#sha256=00"),
        ("https://me:secret@example.org/h", git, None),
        ("https://example.org/h.whl?signature=secret", archive, None),
        ("http://localhost:8000/h.whl", archive, None),
        (tmp_path.as_uri(), {"dir_info": {"editable": True}}, "."),
        ((tmp_path / "vendor" / "h.whl").as_uri(), archive, "./vendor/h.whl"),
        (tmp_path.parent.as_uri(), {"dir_info": {}}, None),
        (tmp_path.as_uri(), git, None),
    ]:
        assert origin_in(json.dumps({"url": url, **rest}), tmp_path) == expected


@pytest.mark.parametrize(
    "source", ["sklearn-harness", "harness==1", "", "https://token@example.org/h", "file:///h.whl"]
)
def test_a_source_that_is_unsafe_or_out_of_reach_is_refused(tmp_path, source):
    with pytest.raises(UsageError):
        given_origin(source, tmp_path)


def test_no_name_becomes_an_expression():
    with pytest.raises(UsageError, match="safely"):
        render_workflow(".", ["${{ github.token }}.py"])


def test_the_projects_own_workflow_is_the_template():
    file = ".github/harness-accepted.toml"
    assert (REPOSITORY / PATH).read_text() == render_workflow(
        ".", ["--bundled", "--accepted", file]
    )
    assert [entry.script for entry in read_accepted(REPOSITORY / file).accepted] == [
        "ch07_ensemble.py"
    ]


def test_the_workflow_saves_environments_and_no_results():
    found = yaml.safe_load(render_workflow("."))["jobs"]["check"]["steps"]
    restored, saved = (s["with"]["path"] for s in found if "actions/cache" in s.get("uses", ""))
    folders = {line.removeprefix("~/.cache/sklearn-harness/") for line in saved.splitlines()}
    assert restored == saved and "environments" in folders
    assert all(name.isalpha() for name in folders) and folders.isdisjoint({"results", "scratch"})
