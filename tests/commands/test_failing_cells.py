"""A notebook goes on past the cells that raise on the baseline, and is never safe for it."""

import json

import pytest

from tests.support.cli import harness, write

RELEASES = "1.3.2,1.10.0"
FIT = (
    "from sklearn.linear_model import Ridge\nRidge().fit([[0], [1], [3]], [0, 1, 2]).predict([[2]])"
)
REMOVED = (
    "from sklearn.cluster import AgglomerativeClustering\n"
    'AgglomerativeClustering(2, affinity="euclidean").fit_predict([[0], [1], [8], [9]])'
)
NOTEBOOKS = {
    "goes_on": [
        "x = 1\nopen('gone.csv')",
        "this is no Python",
        "import google.colab",
        "{}[2]",
        "undefined",
        FIT,
    ],
    "breaks": ["1 / 0", FIT, REMOVED],
    "breaks_earlier": [FIT, REMOVED + "\n1 / 0"],
    "changes": ["1 / 0", FIT, "import sklearn\nprint(float(sklearn.__version__[:3]))"],
    "hollow": ["print('start')\ndata = open('gone.csv')", "print(data)"],
    "tagged": ["#raises-exception\n1 / 0", FIT],
    "tagged_breaks": [FIT, "#raises-exception\n" + REMOVED],
    "fixed": [FIT, "from sklearn.metrics import root_mean_squared_error"],
    "writer": ["with open('made.txt', 'w') as file: file.write('7')", "1 / 0", FIT],
    "reader": [FIT, "print(int(open('made.txt').read()))"],
    "private": [FIT, "float(open('rows.csv').read().split()[1])"],
}


def write_notebook(folder, name, codes):
    cells = [
        {
            "cell_type": "code",
            "source": code,
            "metadata": {"tags": ["raises-exception"] * code.startswith("#raises")},
        }
        for code in codes
    ]
    return write(folder, f"{name}.ipynb", json.dumps({"nbformat": 4, "cells": cells})).name


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    write(folder, "rows.csv", "name\nQuillfeather\n")
    names = [write_notebook(folder, name, codes) for name, codes in NOTEBOOKS.items()]
    return harness("run", *names, "-r", RELEASES, "--no-explain", "-j", 1, cwd=folder, status=None)


def scenario(result, name):
    return next(each for each in result.document["scenarios"] if each["name"] == name)


def test_each_notebook_has_the_outcome_that_it_deserves(result):
    assert result.document["verdict"]["outcomes"] == {
        "goes_on": "incomplete",
        "breaks": "changed",
        "breaks_earlier": "changed",
        "changes": "changed",
        "hollow": "incomplete",
        "tagged": "same",
        "tagged_breaks": "changed",
        "fixed": "changed",
        "writer": "incomplete",
        "reader": "incomplete",
        "private": "incomplete",
    }


def test_the_failing_cells_are_named_and_the_others_compared(result):
    found = scenario(result, "goes_on")
    assert [run["status"] for run in found["runs"]] == ["ok", "ok"]
    assert all("output@cell6" in run["values"] for run in found["runs"])
    first, second, third, rest = found["gaps"]
    assert "cell 1 from line 2" in first and "FileNotFoundError" in first
    assert "skip-execution" in first
    assert "cell 2" in second and "SyntaxError" in second
    assert "cell 3" in third and "--with" in third
    assert "4 (KeyError) and 5 (NameError)" in rest


@pytest.mark.parametrize(("name", "cell"), [("breaks", 3), ("breaks_earlier", 2)])
def test_an_error_of_the_target_alone_still_ends_its_run(result, name, cell):
    old, new = scenario(result, name)["runs"]
    assert (old["status"], new["status"]) == ("ok", "error")
    assert (new["error"]["type"], new["error"]["place"]["cell"]) == ("TypeError", cell)


def test_what_reads_a_notebooks_file_runs_after_it_goes_on(result):
    found = scenario(result, "reader")
    assert [run["status"] for run in found["runs"]] == ["ok", "ok"]
    assert found["gaps"] == ["runs after writer, some of whose cells raise"]


def test_a_notebook_of_which_nothing_ran_keeps_its_error(result):
    found = scenario(result, "hollow")
    assert [run["status"] for run in found["runs"]] == ["error", "error"]
    assert "cell 1 from line 2" in found["gaps"][0]


def test_a_cells_error_does_not_carry_data_into_the_report(result):
    assert "ValueError" in scenario(result, "private")["gaps"][0]
    for file in filter(lambda path: path.is_file(), result.out.rglob("*")):
        assert b"Quillfeather" not in file.read_bytes(), file


def test_upgrade_ports_the_other_cells(tmp_path):
    write(tmp_path, "export.py", "open('gone.csv')")
    name = write_notebook(tmp_path, "book", ["1 / 0", REMOVED, "!python export.py"])
    done = harness("upgrade", name, "-r", RELEASES, "--write", "-j", 1, cwd=tmp_path, status=None)
    assert "affinity" not in (tmp_path / name).read_text()
    assert done.document["verdict"]["status"] == "unknown"
    assert "cell 1 from line 1" in done.stdout and "cell 3 from line 1" in done.stdout
