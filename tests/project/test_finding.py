import subprocess
import sys
from pathlib import Path

import pytest

from harness.errors import UsageError
from harness.project import find_project, find_scripts


@pytest.mark.parametrize("marker", ["setup.py", "requirements-dev.txt", "uv.lock", ".git/HEAD"])
def test_the_nearest_marked_folder_is_the_project(root, write, marker):
    write("pyproject.toml")
    write(f"inner/{marker}")
    assert find_project([write("inner/src/train.py")]).root == root / "inner"
    assert find_project([root / "inner/src", write("other/a.py")]).root == root


def test_without_a_marker_the_working_directory_counts(root, write, monkeypatch):
    script = write("src/train.py")
    assert find_project([script]).root == root / "src"
    monkeypatch.chdir(root)
    assert find_project([Path("src/train.py")]).root == find_project([]).root == root


def test_home_and_downloads_do_not_claim_the_folders_below(root, write, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: root)
    monkeypatch.chdir(root)
    write(".git/HEAD")
    write("Downloads/requirements.txt")
    assert find_project([write("Downloads/x/train.py")]).root == root / "Downloads/x"


def test_a_folder_gives_its_scripts_but_not_their_modules(root, write, notebook):
    for name in ("_private.py", "setup.py", "helpers.py", "plots.py", "deep/a.py", "notes.txt"):
        write(name)
    train = write("train.py", "from helpers import load")
    book = notebook("import plots")
    assert find_scripts([root, train, root / "plots.py"]) == [book, train, root / "plots.py"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("trian.py", r"Did you mean .*train\.py"),
        ("data/a.csv", "not a script"),
        ("data", "no script"),
        ("empty.ipynb", "no code"),
    ],
)
def test_a_wrong_path_is_explained(root, write, notebook, name, message):
    notebook(name="empty.ipynb")
    write("train.py")
    write("data/a.csv")
    with pytest.raises(UsageError, match=message):
        find_scripts([root / name])


def test_a_plain_script_loads_no_parser_that_it_does_not_need(write):
    code = """
import pathlib, sys
from harness.project import *
path = pathlib.Path(sys.argv[1])
project = find_project([path])
script_needs(read_source(path), project, read_pins(project))
print({"yaml", "rattler", "poetry", "packaging", "pip_requirements_parser"} & set(sys.modules))
"""
    command = [sys.executable, "-c", code, write("train.py", "import pandas")]
    assert subprocess.check_output(command, text=True).strip() == "set()"
