"""What a bare command takes from a repository, and why it leaves the rest."""

import json
import random

import pytest

from harness.project import Project, Settings
from harness.project.finder import choice, find_work
from tests.support.cli import write

FIT = "from sklearn.svm import SVC\nSVC().fit([[0], [1]], [0, 1])\n"
GUARDED = "import numpy\n\ndef main():\n    pass\n\nif __name__ == '__main__':\n    main()\n"
TEST = "import numpy\n\ndef test_it():\n    assert numpy.pi\n"


def notebook(code):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": code}
    return json.dumps({"nbformat": 4, "nbformat_minor": 2, "metadata": {}, "cells": [cell]})


def found_in(root, files, **settings):
    for name, text in files.items():
        write(root, name, text)
    return find_work(Project(root, Settings(**settings)))


def names(root, paths):
    return sorted(path.relative_to(root).as_posix() for path in paths)


def test_programs_are_taken_and_modules_are_not(tmp_path):
    found = found_in(
        tmp_path,
        {
            "train.py": "import features\nimport stage\nprint(1)\n",
            "features.py": FIT,
            "stage.py": GUARDED,
            "unused.py": "import numpy\n\ndef helper():\n    pass\n",
            "notes/Look.IPYNB": notebook(FIT),
            "notes/.ipynb_checkpoints/Look-checkpoint.ipynb": notebook(FIT),
            "test_model.py": FIT,
            "setup.py": FIT,
            "env/pyvenv.cfg": "",
            "env/lib/thing.py": FIT,
            "old/thing.py": FIT,
        },
        exclude=["old"],
    )
    expected = ["notes/Look.IPYNB", "stage.py", "test_model.py", "train.py"]
    assert (names(tmp_path, found.scripts), found.tests, found.left) == (expected, [], {})


def test_what_is_left_has_its_reason(tmp_path):
    found = found_in(
        tmp_path,
        {
            "requirements.txt": "scikit-learn==1.3.2",
            "deploy.py": "import os\nos.system('echo')\n",
            "app.py": "import flask, model\nflask.Flask('a').run()\n",
            "model.py": FIT,
            "model.pkl": "",
            "docs/plot.py": FIT,
            "examples/plot.py": FIT,
            "tests/test_a.py": TEST,
            "other/requirements.txt": "scikit-learn==0.21.3",
            "other/fit.py": FIT,
            "torn.ipynb": "{",
        },
    )
    left = {path.relative_to(tmp_path).as_posix(): why for path, why in found.left.items()}
    words = {
        "deploy.py": "no numeric library",
        "app.py": "requests",
        "docs/plot.py": "documentation",
        "examples/plot.py": "example",
        "other/fit.py": "pins of its own",
        "torn.ipynb": "torn.ipynb",
    }
    assert left.keys() == words.keys()
    assert [name for name in words if words[name] not in left[name]] == []
    assert names(tmp_path, found.scripts) == ["model.py"]  # only the server imports it


@pytest.mark.parametrize(
    ("files", "paths"),
    [
        (["tests/test_a.py", "tests/unit/test_b.py"], ["tests"]),
        (["pkg/test.py"], ["pkg/test.py"]),
        (["test_a.py", "pkg/tests/test_b.py"], ["pkg/tests", "test_a.py"]),
        (["tests/test_a.py", "tests/more.py"], ["tests/more.py", "tests/test_a.py"]),
    ],
)
def test_pytest_is_given_just_the_tests(tmp_path, files, paths):
    found = found_in(tmp_path, dict.fromkeys(files, TEST))
    assert (names(tmp_path, found.tests), found.scripts) == (paths, {})


def test_tests_need_no_assertion_and_may_be_inherited(tmp_path):
    files = {
        "test_smoke.py": "import numpy\n\ndef test_it():\n    numpy.ones(1)\n",
        "tests/common.py": "import numpy\n\nclass Common:\n    size = numpy.ones(1)\n",
        "tests/test_heir.py": "from common import Common\n\nclass TestIt(Common):\n    pass\n",
        "tests/test_lent.py": "from elsewhere import *\n",
    }
    found = found_in(tmp_path, files)
    assert names(tmp_path, found.tests) == ["test_smoke.py", "tests"]
    assert (found.scripts, found.left) == ({}, {})


@pytest.mark.parametrize(
    ("settings", "paths", "left"),
    [
        ("python_files = check_*.py", ["pkg/check_a.py", "slow/test_c.py", "tests/test_b.py"], []),
        ("testpaths = tests", ["tests"], ["slow/test_c.py"]),
        ("addopts = --doctest-modules", ["pkg", "slow/test_c.py", "tests"], []),
        (
            "testpaths = pkg tests\naddopts = --doctest-modules",
            ["pkg", "tests"],
            ["slow/test_c.py"],
        ),
    ],
)
def test_the_settings_of_pytest_are_followed(tmp_path, settings, paths, left):
    files = dict.fromkeys(["pkg/check_a.py", "tests/test_b.py", "slow/test_c.py"], TEST)
    found = found_in(
        tmp_path, files | {"pkg/__init__.py": "", "pytest.ini": f"[pytest]\n{settings}"}
    )
    assert (names(tmp_path, found.tests), names(tmp_path, found.left)) == (paths, left)


def test_code_that_nothing_is_sure_to_run_is_taken_or_named(tmp_path):
    files = {
        "requirements.txt": "scikit-learn==1.3.2",
        "_01_prepare.py": FIT,
        "report.py": "import numpy\n\ndef refit():\n    import fit\n\nprint(1)\n",
        "fit.py": FIT,
        "shop/__init__.py": "",
        "shop/train.py": FIT,
        "shop/used.py": FIT,
        "tests/requirements.txt": "pytest",
        "tests/test_a.py": f"import shop.used\n{TEST}",
        "tests/make_rows.py": GUARDED,
        "docs/test_pages.py": TEST,
        "other/requirements.txt": "scikit-learn==0.21.3",
        "other/tests/test_b.py": TEST,
    }
    found = found_in(tmp_path, files)
    assert names(tmp_path, found.scripts) == ["_01_prepare.py", "fit.py", "report.py"]
    assert names(tmp_path, found.tests) == ["tests"]
    left = ["docs/test_pages.py", "other/tests/test_b.py", "shop/train.py", "tests/make_rows.py"]
    assert names(tmp_path, found.unchecked) == left


def test_a_script_runs_where_its_paths_lead(tmp_path):
    reads = "import pandas\npandas.read_csv({!r}).to_csv({!r})\n".format
    found = found_in(
        tmp_path,
        {
            "data/rows.csv": "",
            "src/beside.csv": "",
            "src/from_root.py": reads("data/rows.csv", "out.csv"),
            "src/upwards.py": reads("../data/rows.csv", "out.csv"),
            "src/near.py": reads("beside.csv", "out.csv"),
            "src/only_writes.py": reads("https://example.org/a.csv", "../data/new.csv"),
        },
    )
    in_src = {path.stem for path, folder in found.scripts.items() if folder == tmp_path / "src"}
    assert (in_src, len(found.scripts)) == ({"upwards", "near", "only_writes"}, 4)


def test_a_pipeline_stands_for_its_programs(tmp_path):
    stages = "stages:\n  fit:\n    cmd: python fit.py --size 3\n"
    found = found_in(tmp_path, {"dvc.yaml": stages, "fit.py": FIT, "plot.py": FIT})
    assert names(tmp_path, [*found.pipelines, *found.scripts]) == ["dvc.yaml", "plot.py"]


@pytest.mark.parametrize(
    ("recipe", "commands"),
    [
        ("python prepare.py && python fit.py", ["make train"]),
        ("python fit.py --size 3", ["make train"]),
        ("python fit.py", []),
        ("python prepare.py && python fit.py && scp model host:", []),
        ("python fit.py && python deploy.py", []),
        ("python fit.py && python app.py", []),
        ("python fit.py && python -m twine upload", []),
        ("python fit.py && python -c 'import deploy'", []),
    ],
)
def test_a_make_goal_is_taken_only_if_it_does_nothing_but_compute(tmp_path, recipe, commands):
    files = {"fit.py": FIT, "prepare.py": FIT, "deploy.py": "print(1)"}
    files["app.py"] = "import flask, sklearn\nflask.Flask('a').run()\n"
    found = found_in(tmp_path, files | {"Makefile": f"train:\n\t{recipe}\n"})
    assert found.commands == commands
    assert (tmp_path / "fit.py" in found.scripts) == (not commands)


def test_a_console_script_is_found(tmp_path):
    manifest = '[project]\nname = "shop"\n[project.scripts]\nfit = "shop.fit:main"\n'
    module = "import sklearn\n\ndef main():\n    pass\n"
    files = {"pyproject.toml": manifest, "src/shop/__init__.py": "", "src/shop/fit.py": module}
    assert found_in(tmp_path, files).commands == ["fit"]


@pytest.mark.parametrize("seed", range(10))
def test_no_program_that_computes_goes_untold(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(choice, "MOST_PROGRAMS", 4)
    draw = random.Random(seed)
    folders = ["", "src/", "docs/", "examples/", "a/b/", "tests/"]
    files = {f"{draw.choice(folders)}p{n}.py": draw.choice([FIT, GUARDED]) for n in range(12)}
    found = found_in(tmp_path, files | ({"test_a.py": TEST} if seed % 2 else {}))
    assert names(tmp_path, [*found.scripts, *found.left]) == sorted(files)
    assert len(found.scripts) <= 4
