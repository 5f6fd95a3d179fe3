"""One suite that holds every way for a test to end, run once on two releases."""

import subprocess
import sys

import pytest

from harness.environments import Environments, Needs
from harness.releases import Catalogue
from tests.support.cli import Result, harness, write

pytestmark = pytest.mark.xdist_group("awkward_suite")

OLD, NEW = "1.3.2", "1.4.0"

FILES = {
    "pytest.ini": """
        [pytest]
        filterwarnings = error::UserWarning
        addopts = -x --cov=flat --cov-branch --doctest-modules
    """,
    "flat.py": """
        import sklearn

        IS_NEW = sklearn.__version__.startswith("1.4")
    """,
    "tests/conftest.py": """
        import os

        import pytest

        @pytest.fixture(scope="session")
        def visits():
            return []

        def pytest_sessionstart():
            with open(os.environ["SESSIONS"], "a") as file:
                file.write("x")
    """,
    "tests/test_a_endings.py": """
        import inspect, sys, unittest, warnings

        import numpy as np
        import pytest
        from flat import IS_NEW
        from sklearn.svm import SVC

        @pytest.mark.skipif(IS_NEW, reason="not for this one")
        def test_skipped(): pass

        @pytest.mark.xfail(IS_NEW, reason="known")
        def test_expected(): assert not IS_NEW

        @pytest.mark.xfail(strict=True)
        def test_strict(): pass

        def example():
            '''
            >>> IS_NEW
            False
            '''

        def test_exits(): sys.exit(0)

        def test_warns(): warnings.warn("careful")

        @pytest.fixture
        def messy():
            yield
            raise OSError("in teardown")

        def test_teardown(messy): pass

        class TestOldStyle(unittest.TestCase):
            def test_equal(self): self.assertEqual(1, 2)

        if IS_NEW:
            def test_only_new(): pass

        def test_sees_no_probe(): assert "gamma" in SVC.__init__.__code__.co_varnames

        @pytest.mark.parametrize("number", range(200))
        def test_many(number, visits):
            visits.append(number)
            assert len(visits) == number + 1
    """,
    "tests/test_b_seeded.py": """
        import numpy as np

        np.random.seed(0)

        def test_first(): assert np.random.randint(100) == 44

        def test_second(): assert np.random.randint(100) == 47
    """,
    "tests/test_c_import.py": """
        from flat import IS_NEW

        if IS_NEW:
            from sklearn.svm import Gone

        def test_one(): pass

        def test_two(): pass
    """,
    "tests/test_d_optional.py": """
        import pytest

        pytest.importorskip("tensorflow")
        import tensorflow

        def test_deep(): pass
    """,
}


def run_suite(folder, files, *arguments, status=0):
    for name, text in files.items():
        write(folder, name, text)
    variables = {"SESSIONS": str(folder.parent / f"{folder.name}.sessions")}
    arguments = ("--pytest", "tests", "--allow-writes", *arguments)  # to count the sessions
    return harness("run", *arguments, cwd=folder, status=status, env=variables)


def by_test(result):
    return {s["name"].rpartition("::")[2]: s for s in result.document["scenarios"]}


def statuses(scenario):
    return [run["status"] for run in scenario["runs"]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("awkward")


@pytest.fixture(scope="module")
def tests(folder):
    return by_test(run_suite(folder, FILES, "-r", f"{OLD},{NEW}", "--no-explain"))


def test_skips_and_absent_tests_are_no_change(tests):
    for name in ("test_skipped", "test_expected", "test_only_new"):
        assert sorted(statuses(tests[name])) == ["ok", "skipped"]
        assert tests[name]["changes"] == []
    assert tests["test_expected"]["runs"][1]["reason"] == "expected to fail: known"
    assert statuses(tests["tests/test_d_optional.py"]) == ["skipped", "skipped"]


def test_a_module_that_fails_to_import_breaks_its_tests(tests):
    for name in ("test_one", "test_two"):
        assert [change["severity"] for change in tests[name]["changes"]] == ["broken"]
        error = tests[name]["runs"][1]["error"]
        assert (error["type"], error["place"]["line"]) == ("ImportError", 4)


def test_a_doctest_says_what_it_got(tests):
    assert (
        tests["test_a_endings.example"]["runs"][1]["error"]["message"]
        == "IS_NEW gave True, not False"
    )


def test_many_tests_share_a_few_sessions(tests, folder):
    assert all(statuses(tests[f"test_many[{n}]"]) == ["ok", "ok"] for n in range(200))
    # On each release: the suite, two sessions of plain pytest, and the two files with changes.
    assert len((folder.parent / f"{folder.name}.sessions").read_text()) <= 10


def test_outcomes_are_those_of_plain_pytest(tests, folder, tmp_path):
    catalogue = Catalogue()
    with Environments(catalogue) as environments:
        environment = environments.get(catalogue.exact(OLD), Needs(("pytest",)))
        said = subprocess.run(
            [
                environment.executable,
                "-m",
                "pytest",
                "-o",
                "addopts=--doctest-modules",
                "-rA",
                "--tb=no",
                "tests",
            ],
            cwd=folder,
            env=environment.variables() | {"SESSIONS": str(tmp_path / "sessions")},
            capture_output=True,
            text=True,
        ).stdout
    words = {"PASSED": "ok", "XPASS": "ok", "FAILED": "error", "ERROR": "error"}
    rows = [line.split() for line in said.splitlines() if line.split(" ")[0] in words]
    plain = {row[1].rpartition("::")[2]: words[row[0]] for row in rows}
    ours = {name: statuses(test)[0] for name, test in tests.items()}
    assert {name: status for name, status in ours.items() if status != "skipped"} == plain
    assert list(plain.values()).count("error") == 5
    assert "plain pytest" in tests["test_sees_no_probe"]["runs"][0]["omitted"][0]
    assert not tests["test_second"]["runs"][0]["omitted"]


def test_a_crash_or_a_hang_costs_one_cell(tmp_path):
    files = {
        "tests/test_a.py": "import os\nos._exit(9)\n",
        "tests/test_b.py": """
            import os, time

            def test_before(): pass

            def test_hangs(): time.sleep(600)

            def test_crashes(): os._exit(7)

            def test_after(): pass
        """,
    }
    tests = by_test(run_suite(tmp_path, files, "-r", NEW, "--timeout", "5"))
    assert {name: statuses(test) for name, test in tests.items()} == {
        "tests/test_a.py": ["crashed"],
        "test_before": ["ok"],
        "test_hangs": ["timeout"],
        "test_crashes": ["crashed"],
        "test_after": ["ok"],
    }


@pytest.mark.parametrize(
    ("files", "arguments", "status", "words"),
    [
        ({"other.py": ""}, [], 2, "There is no tests"),
        ({"tests/test_a.py": "def test_a(): pass"}, ["--", "-k", "zzz"], 2, "found no tests"),
        ({"tests/test_a.py": "def test_a(): pass"}, ["--", "--zzz"], 2, "unrecognized arguments"),
        ({"tests/test_a.py": "import not_a_package_at_all"}, [], 2, "--with"),
        ({"tests/conftest.py": "raise OSError('no disk')"}, [], 3, "no disk"),
        (
            {"tests/test_a.py": "import pytest\ndef test_a(): pytest.skip()"},
            [],
            3,
            "No test passed",
        ),
    ],
)
def test_nothing_run_is_never_a_success(tmp_path, files, arguments, status, words):
    result = run_suite(tmp_path, files, "-r", NEW, *arguments, status=status)
    assert words in " ".join(result.stderr.split())


def test_a_generator_without_a_seed_gets_one_in_tests_too(tmp_path):
    code = """
        import numpy as np, pytest, sklearn
        from sklearn.linear_model import Ridge

        ON_IMPORT = np.random.RandomState()

        @pytest.fixture(scope="module")
        def rows():
            return np.random.default_rng().normal(size=(9, 2))

        def test_draws_only_on_the_target():
            assert sklearn.__version__ < "1.4" or np.random.default_rng().random() < 1

        def test_same(rows):
            Ridge().fit(rows + ON_IMPORT.rand(), np.random.RandomState().rand(9))

        def test_moves(rows):
            Ridge(1 + (sklearn.__version__ > "1.4")).fit(rows, np.random.RandomState().rand(9))
        """
    write(tmp_path, "tests/test_draws.py", code)
    arguments = "--pytest", "tests", "-r", f"{OLD},{NEW}", "--no-explain"

    outcomes = harness("check", *arguments, cwd=tmp_path, status=1).document["verdict"]["outcomes"]

    assert sorted(outcomes.values()) == ["changed", "same", "same"]
    assert outcomes["tests/test_draws.py::test_moves"] == "changed"


def test_a_test_that_hangs_on_the_target_is_stopped_by_the_baselines_times(tmp_path):
    code = """
        import time
        from importlib.metadata import version

        def test_hangs(): time.sleep(600 if version("scikit-learn") > "1.4" else 0)

        def test_after(): pass
        """
    write(tmp_path, "tests/test_waits.py", code)
    sooner = "import harness.library.suite as s; s._LEAST_SECONDS, s._SLOWDOWN = 3, 1"
    start = [sys.executable, "-c", f"{sooner}; from harness.cli import main; exit(main())"]
    arguments = "check", "--pytest", "tests", "-r", f"{OLD},{NEW}", "--no-explain"

    done = subprocess.run([*start, *arguments], cwd=tmp_path, capture_output=True, timeout=300)

    tests = by_test(Result(done.returncode, "", "", tmp_path / "results"))
    assert (statuses(tests["test_hangs"]), done.returncode) == (["ok", "timeout"], 1)
    assert statuses(tests["test_after"]) == ["ok", "ok"]
