"""Shell lines that run tests, and the ids that two versions of pytest give one test."""

import pytest

from harness.library.commands import read_test_call
from harness.library.passes import Pass
from harness.library.suite import _renamed
from tests.support.cli import write


@pytest.mark.parametrize(
    ("line", "paths", "arguments"),
    [
        ("pytest", [], []),
        ("python -m pytest -q tests -k tests", ["tests"], ["-q", "-k", "tests"]),
        ("uv run pytest tests/test_a.py::test_b", ["tests/test_a.py::test_b"], []),
        (".venv/bin/python3 -m pytest tests/test_*.py", ["tests/test_a.py"], []),
        ("python -m unittest -v", ["."], ["-o", "python_files=test*.py"]),
        (
            "python -m unittest discover -s tests -p 'c*.py'",
            ["tests"],
            ["-o", "python_files=c*.py"],
        ),
        ("python -m unittest tests.test_a.Case -k fit", ["tests/test_a.py::Case"], ["-k", "fit"]),
    ],
)
def test_a_line_that_only_runs_tests(tmp_path, line, paths, arguments):
    write(tmp_path, "tests/test_a.py", "")
    expected = [tmp_path / path for path in paths], arguments, None, ""
    assert read_test_call(line, tmp_path) == expected


def test_a_line_that_does_something_first(tmp_path):
    write(tmp_path, "lib/tests/test_a.py", "")
    write(tmp_path, "lib/Makefile", "test:\n\tPYTHONPATH=src pytest tests\n")
    tests = [tmp_path / "lib" / "tests"], [], tmp_path / "lib"
    assert read_test_call("pip install . && cd lib && make test", tmp_path) == (*tests, "")
    line = "cd lib && python train.py"
    assert read_test_call(f"{line} && pytest tests", tmp_path) == (*tests, line)


@pytest.mark.parametrize(
    "line",
    [
        "pytest && python train.py",
        "export SIZE=3 && pytest",
        "SIZE=3 pytest",
        "pytest > log.txt",
        "pytest $TESTS",
        "python pytest.py",
        "pytestify",
        "python -m unittest no.such.module",
        "pytest 'unclosed",
    ],
)
def test_any_other_line_stays_a_command(tmp_path, line):
    assert read_test_call(line, tmp_path) is None


def test_a_case_is_known_by_its_position_where_its_id_is_spelt_otherwise():
    def ran(*names):
        return Pass(None, dict.fromkeys(names))

    new = ran("a[1]", "a[(1+2j)]", "b[x]", "b[y]", "c[1]", "c[2]", "d")
    old = ran("a[1]", "a[value1]", "b[z]", "c[2]", "c[1]", "e")
    assert list(_renamed(new, old)) == [("a[(1+2j)]", "a[value1]")]
