"""What is installed for a suite, and what its tests are called; no environment is needed."""

import functools
from types import SimpleNamespace

import pytest

from harness.library import PackageUnderTest, suite_scenario
from harness.library.scenarios import on_declared_pythons
from harness.probe.entries.suite.naming import name_tests
from harness.project import Project, read_pins
from harness.project.pytest_settings import read_configuration
from harness.releases import Catalogue
from tests.support.cli import write


def scenario_in(root, package):
    project = Project(root)
    return suite_scenario(project, package, read_pins(project), ["tests"], extra=(), arguments=())


def test_takes_what_the_tests_need_and_no_tools(tmp_path):
    write(
        tmp_path,
        "pyproject.toml",
        """
        [project]
        name = "mine"
        [project.optional-dependencies]
        docs = ["furo", "seaborn"]
        tests = ["pytest>=8", "pytest-cov", "mock>=5", "torch", "mine[docs]", "inhouse", "ruff"]
        [dependency-groups]
        dev = ["pytest-mock", "ipython"]
        [tool.uv.sources]
        inhouse = { index = "company" }
        """,
    )
    write(tmp_path, "requirements-test.txt", "freezegun==1.5")
    write(
        tmp_path,
        "tests/test_a.py",
        "import seaborn, pytest\npytest.importorskip('xgboost')\nimport xgboost",
    )
    needs = scenario_in(tmp_path, PackageUnderTest("mine", ("joblib>=1",))).needs
    assert needs.requirements == (
        "freezegun",
        "joblib>=1",
        "mock",
        "pytest",
        "pytest-mock",
        "seaborn",
    )
    assert needs.projects == (tmp_path,)


def test_with_no_packaging_follows_the_librarys_own_imports(tmp_path):
    write(tmp_path, "src/mine/__init__.py", "import pandas")
    write(tmp_path, "tests/test_a.py", "import mine")
    needs = scenario_in(tmp_path, PackageUnderTest()).needs
    assert (needs.requirements, needs.projects) == (("pandas", "pytest"), ())


@pytest.mark.parametrize(
    ("name", "text", "code", "wanted"),
    [
        ("setup.cfg", "[tool:pytest]\naddopts = -q", "", "pytest"),
        ("setup.cfg", "[flake8]", "def test(tmp_path): pass", "pytest>=3.9"),
        ("pytest.ini", "\ufeff[pytest]\r\nminversion = 8.1\r\n", "", "pytest>=7.0"),
        ("pyproject.toml", "[tool.pytest.ini_options]\nxfail_strict = true", "", "pytest>=6.0"),
    ],
)
def test_pytest_is_new_enough_for_the_project(tmp_path, name, text, code, wanted):
    write(tmp_path, name, text)
    assert read_configuration(tmp_path, tmp_path / "tests").pytest_requirement(code) == wanted


def test_settings_that_only_a_new_pytest_reads_are_passed_on(tmp_path):
    write(tmp_path, "pyproject.toml", '[tool.pytest]\naddopts = ["-q"]\nmarkers = ["a", "b"]')
    assert read_configuration(tmp_path, tmp_path).arguments == ["-q", "-o", "markers=a\nb"]


def test_releases_run_on_a_python_that_the_package_allows(tmp_path):
    pythons = {"0.22": ["3.6", "3.7"], "1.3.2": ["3.8", "3.9", "3.10"], "1.4.0": ["3.9", "3.10"]}
    releases = [Catalogue().exact(version) for version in ("0.22.0", "1.3.2", "1.4.0")]
    package = PackageUnderTest(python=">=3.9")
    suite = on_declared_pythons(
        scenario_in(tmp_path, package), package, releases, lambda r: pythons[r.version]
    )
    assert {v: needs.python for v, needs in suite.needs_on.items()} == {
        "0.22": "newest",
        "1.3.2": "3.10",
    }


class Item:
    def __init__(self, case, **parameters):
        self.path, self.nodeid = "/p/t.py", f"t.py::Test::()::test[{case}]"
        self.callspec = SimpleNamespace(params=parameters)


def test_names_leave_out_only_what_varies_by_release():
    def check_fit():
        pass

    check_fit.__module__ = "sklearn.utils.estimator_checks"
    items = [
        Item(
            "check7-model0", check=functools.partial(check_fit, "name", memmap=True), model=Item("")
        ),
        Item("SVC(C=1.0, kernel=RBF(1))", text="SVC(C=1.0, kernel=RBF(1))"),
        Item("my own id", size=3),
    ]
    assert [name.removeprefix("t.py::Test::test") for name in name_tests(items, "/p").values()] == [
        "[Item-check_fit(memmap=True)]",
        "[SVC]",
        "[my own id]",
    ]
