"""A repository as people keep it, with nothing named and nothing set."""

import json

import pytest

from tests.stacks.repositories import commit, git
from tests.support.cli import harness, write

ROWS = "[[0.0], [1.0], [8.0], [9.0]]"
SHOP = {
    "requirements.txt": "scikit-learn==1.3.2  # ours\n",
    "shop/__init__.py": "",
    "shop/groups.py": """
        from sklearn.cluster import AgglomerativeClustering


        def sizes(rows):
            labels = AgglomerativeClustering(2, affinity="euclidean").fit_predict(rows)
            return sorted(list(labels).count(label) for label in (0, 1))
        """,
    "tests/test_groups.py": f"""
        import pytest

        from shop.groups import sizes


        def test_even():
            assert sizes({ROWS}) == [2, 2]


        def test_uneven():
            assert sizes([[0.0], [1.0], [9.0]]) == [1, 2]


        def test_plain():
            assert True


        def test_long_broken():
            assert 1 == 2


        @pytest.mark.skip("not today")
        def test_skipped():
            pass
        """,
    "data/rows.txt": "1 2 4",
    "scripts/mean.py": "import numpy\nprint(numpy.loadtxt('../data/rows.txt').mean())\n",
    "scripts/stale.py": "import numpy\nnumpy.loadtxt(open('gone.txt'))\n",
    "deploy.py": "raise SystemExit('deployed')\n",
}


def outcomes(result):
    found = result.document["verdict"]["outcomes"]
    return {name.rpartition("::")[2]: outcome for name, outcome in found.items()}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The project, with its check before and its upgrade."""
    folder = tmp_path_factory.mktemp("shop")
    commit(folder, SHOP)
    before = harness("check", "--no-explain", "--json", "-", cwd=folder, status=1)
    return folder, before, harness("upgrade", "--write", cwd=folder / "shop")


def test_a_bare_check_takes_tests_and_scripts_and_goes_on_past_what_cannot_run(shop):
    folder, before, _ = shop
    document = json.loads(before.stdout)  # and nothing else is there
    assert {n.rpartition("::")[2]: o for n, o in document["verdict"]["outcomes"].items()} == {
        **dict.fromkeys(["mean", "test_plain"], "same"),
        **dict.fromkeys(["test_even", "test_uneven"], "changed"),
        **dict.fromkeys(["stale", "test_long_broken", "test_skipped"], "left out"),
    }
    (gap,) = (gap for gap in document["verdict"]["gaps"] if gap.startswith("stale "))
    assert "FileNotFoundError" in gap
    assert "Found scripts/mean.py and scripts/stale.py; the tests in tests." in before.stderr
    assert any("deploy.py" in note for note in document["notes"])
    assert (folder / "results" / "junit.xml").read_text().count("<skipped") == 3


def test_a_bare_upgrade_ports_the_tests_with_one_search_and_moves_the_pins(shop):
    folder, _, upgraded = shop
    assert 'metric="euclidean"' in (folder / "shop" / "groups.py").read_text()
    assert (folder / "requirements.txt").read_text() == "scikit-learn==1.10.0  # ours\n"
    assert git(folder, "diff", "--name-only").split() == ["requirements.txt", "shop/groups.py"]
    assert upgraded.stderr.count("Looking for edits") == 1
    assert upgraded.stderr.index("First answer: 2 of 4") < upgraded.stderr.index("Looking for")
    assert "3 of 3 tests with the results of 1.3.2" in upgraded.stdout
    assert "That leaves out stale, " in upgraded.stdout
    assert "Not proved" not in upgraded.stdout


def test_the_pull_request_of_that_upgrade_passes_on_its_tests(shop):
    line = "python -m pytest -q tests -k 'even'"
    result = harness("check", "--base", "main", "--command", line, cwd=shop[0])
    assert outcomes(result) == {"test_even": "same", "test_uneven": "same"}
    assert result.document["releases"] == ["1.3.2", "1.10.0"]


def test_tests_run_after_the_step_that_their_line_starts_with(tmp_path):
    write(tmp_path, "requirements.txt", "scikit-learn==1.3.2\n")
    write(tmp_path, "fit.py", "import numpy\nnumpy.savetxt('size.txt', [3])\n")
    test = "import numpy\n\ndef test_size():\n    assert numpy.loadtxt('size.txt') == 3\n"
    write(tmp_path, "test_size.py", test)
    result = harness("check", "--command", "python fit.py && python -m pytest", cwd=tmp_path)
    assert outcomes(result) == {"python fit.py": "same", "test_size": "same"}


def test_what_the_harness_kept_from_running_is_never_left_out(tmp_path):
    files = {
        "requirements.txt": "scikit-learn==1.3.2\n",
        "fine.py": "import numpy\nprint(numpy.ones(2).sum())\n",
        "lacks.py": "import numpy, in_house\nprint(1)\n",
        "starts.py": """
            import subprocess, sys, numpy
            done = subprocess.run([sys.executable, "-c", "import in_house"], capture_output=True)
            assert not done.returncode, done.stderr.decode()
            """,
        "late.py": "import sklearn\nprint(sklearn.__version__ > '1.2', 1)\nopen('gone.txt')\n",
    }
    commit(tmp_path, files)
    result = harness("check", "--no-explain", cwd=tmp_path, status=3)
    assert outcomes(result) == {"fine": "same"} | dict.fromkeys(
        ["lacks", "late", "starts"], "incomplete"
    )
    (gap,) = (gap for gap in result.document["verdict"]["gaps"] if "starts" in gap)
    assert "`in_house`" in gap and "--with" in gap


def commit_on(folder, day, files, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{day}T12:00:00Z")
    commit(folder, files)


def test_a_project_without_scikit_learn_goes_from_its_day(tmp_path, monkeypatch):
    code = "import numpy as np\nprint(np.product([2, 3]))\n"
    commit_on(tmp_path, "2024-05-01", {"size.py": code}, monkeypatch)
    commit_on(tmp_path, "2026-01-01", {"README.md": "Later prose."}, monkeypatch)
    write(tmp_path, "pyproject.toml", "[tool.harness]\nexplain-budget = 600\n")

    result = harness("run", "--to", "2024-07-01", cwd=tmp_path)

    old, new = result.scenario["runs"]
    assert (old["release"], old["python"][:4]) == ("2024.05.01", "3.12")
    assert (old["packages"]["numpy"], new["packages"]["numpy"]) == ("1.26.4", "2.0.0")
    assert "scikit-learn" not in {*old["packages"], *new["packages"]}
    (cause,) = result.scenario["changes"][0]["causes"]
    assert (cause["subject"], cause["versions"]) == ("numpy", ["1.26.4", "2.0.0"])
    assert "It starts at numpy 2.0.0" in cause["summary"]
    assert "np.prod(" in result.scenario["patch"]["diff"]
    assert "scikit-learn" not in result.stdout + result.stderr


def test_a_baseline_that_fails_in_a_chosen_package_gets_a_neighbour(tmp_path, monkeypatch):
    """The code was written for NumPy 1, and committed once NumPy 2 was out."""
    code = "import numpy as np\nprint(np.product([2, 3]))\n"
    commit_on(tmp_path, "2024-07-01", {"size.py": code}, monkeypatch)

    result = harness("upgrade", "--to", "2024-07-01", cwd=tmp_path, status=None)

    assert result.status == 2 and "already" in result.stderr
    result = harness("upgrade", cwd=tmp_path)
    old, new = result.scenario["runs"]
    assert (old["packages"]["numpy"], old["status"], new["status"]) == ("1.26.0", "ok", "ok")
    assert "so the baseline has those of 2023-10-05" in result.stdout


@pytest.mark.parametrize(("day", "words"), [("2023-13-01", "no day"), ("2999-01-01", "to come")])
def test_a_day_that_is_none_is_refused(tmp_path, day, words):
    write(tmp_path, "fit.py", "import sklearn")
    assert words in harness("run", "fit.py", "--from", day, cwd=tmp_path, status=2).stderr


def test_projects_with_pins_of_their_own_are_not_mixed(tmp_path):
    for name in "ab":
        write(tmp_path, f"{name}/requirements.txt", "scikit-learn==1.3.2")
        write(tmp_path, f"{name}/fit.py", "import sklearn")
    result = harness("check", "a/fit.py", "b/fit.py", "-r", "1.3.2,1.4.2", cwd=tmp_path, status=2)
    assert "a and b each have pins of their own" in result.stderr


def test_a_repository_with_only_a_server_is_not_passed_on_the_bundled_scenarios(tmp_path):
    write(tmp_path, "app.py", "import flask, sklearn\nflask.Flask('a').run()\n")
    assert "app.py" in harness("check", cwd=tmp_path, status=2).stderr


def test_init_writes_what_the_finder_takes(tmp_path):
    commit(tmp_path, SHOP)
    told = harness("init", "--install-from", "git+https://example.org/harness@abc", cwd=tmp_path)
    assert (tmp_path / "pyproject.toml").read_text() == (
        '[tool.harness]\npaths = ["scripts/stale.py"]\n'
        'commands = ["cd scripts && python mean.py", "python -m pytest tests"]\n'
        "found = true\n"
    )
    assert "deploy.py" in told.stdout
    checked = harness("check", "-r", "1.3.2,1.3.1", "--no-explain", cwd=tmp_path)
    assert outcomes(checked)["stale"] == "left out"


def test_init_names_no_release_where_none_is_used(tmp_path):
    commit(tmp_path, {"size.py": "import numpy\nprint(numpy.pi)\n"})
    assert "day of its code" in harness("init", cwd=tmp_path).stdout
    assert not (tmp_path / "harness-accepted.toml").exists()


def test_pins_in_a_folder_all_move_and_the_answer_names_what_was_not_run(tmp_path):
    files = {
        "app/requirements.txt": "scikit-learn==1.3.2\n",
        "app/requirements-dev.txt": "scikit-learn==1.3.2\n",
        "app/fit.py": "import sklearn.svm\nprint(sklearn.svm.SVC().C)\n",
        "app/old.py": "import sklearn\nprint 'hello'\n",
        "app/serve.py": "import flask, sklearn\nflask.Flask('a').run()\n",
    }
    commit(tmp_path, files)
    result = harness("upgrade", "--write", cwd=tmp_path)
    assert git(tmp_path, "diff", "--name-only").split() == sorted(files)[2:4]
    assert result.document["verdict"]["answer"].endswith("That leaves out old and app/serve.py.")
    assert "Python 2" in result.stdout


def test_the_stand_in_for_a_backport_is_not_there_where_python_lacks_its_contents(tmp_path):
    write(tmp_path, "asks.py", "try:\n    import pickle5\nexcept ImportError:\n    print(0)\n")
    assert harness("run", "asks.py", "-r", "0.21.3", cwd=tmp_path).scenario["runs"][0]["output"]


def test_a_backport_that_python_has_absorbed_is_an_edit(tmp_path):
    write(tmp_path, "requirements.txt", "scikit-learn==1.3.2\npickle5==0.0.11\n")
    write(tmp_path, "keep.py", "import pickle5 as pickle\nprint(pickle.loads(pickle.dumps(4)))\n")
    result = harness("upgrade", "keep.py", "--write", cwd=tmp_path)
    assert (tmp_path / "keep.py").read_text().startswith("import pickle\n")
    assert "Take pickle5 out of requirements.txt" in result.stdout
