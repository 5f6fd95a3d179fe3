"""`--command`, `-m` and child processes, on the two releases between which SVC's gamma changed."""

import os
import shutil
import sys

import pytest

from tests.support.cli import harness, write

pytestmark = pytest.mark.skipif(
    os.name == "nt" or not shutil.which("make"), reason="the lines need a POSIX shell and make"
)
OLD, NEW = "0.21.3", "0.22"
OTHER_PYTHON = os.path.realpath(sys.executable)

FILES = {
    "pyproject.toml": """
        [project]
        name = "shop"
        scripts = { shop = "shop.cli:main" }

        [tool.harness]
        independent = true
        include-data = true
        """,
    "src/shop/__init__.py": "",
    "src/shop/zoo.py": """
        from sklearn.datasets import load_wine
        from sklearn.svm import SVC

        X, y = load_wine(return_X_y=True)

        def fitted(**parameters):
            return SVC(**parameters).fit(X[::2], y[::2])
        """,
    "src/shop/train.py": """
        import pickle
        from .zoo import fitted

        def main():
            with open("model.pkl", "wb") as file:
                pickle.dump(fitted(), file)

        if __name__ == "__main__":
            main()
        """,
    "src/shop/cli.py": """
        import pickle
        import sys
        from shop import zoo

        def main():
            if sys.argv[1] == "fit":
                with open("steady.pkl", "wb") as file:
                    pickle.dump(zoo.fitted(gamma=0.001), file)
            else:
                with open("steady.pkl", "rb") as file:
                    print(pickle.load(file).score(zoo.X, zoo.y))
        """,
    "evaluate.py": """
        import pickle
        from shop.zoo import X, y

        with open("model.pkl", "rb") as file:
            print("accuracy", pickle.load(file).score(X[1::2], y[1::2]))
        """,
    "count.py": """
        import sys
        import time
        from harness import record

        time.sleep(float(sys.argv[2]) if sys.argv[2:] else 0)
        record("rows", int(sys.argv[1]))
        """,
    "stored.py": """
        import pickle

        model = pickle.loads(b"csklearn.dummy\\nDummyRegressor\\n)R.")
        vars(model).update(constant_=[1.0], n_outputs_=1, output_2d_=False)
        print(model.predict([[0]]))
        """,
    "slow.py": "import time\ntime.sleep(1.5)\n",
    "removed.py": """
        from sklearn.datasets import load_iris
        from sklearn.preprocessing import Imputer

        Imputer().fit(load_iris().data)
        """,
    "starts.py": """
        import os
        import subprocess
        import sys

        subprocess.run([sys.executable, "count.py", "1"], check=True, stdout=subprocess.DEVNULL)
        os.system("python count.py 2")
        """,
    "Makefile": """
        PYTHON = .venv/bin/python

        report.txt: model.pkl
        \t. .venv/bin/activate && python evaluate.py > $@

        model.pkl: raw.csv | setup
        \tPYTHONPATH=src $(PYTHON) -m shop.train

        raw.csv:
        \tcurl --output $@ file:///no/such/file

        setup:
        \t$(PYTHON) -m pip install -r requirements.txt

        counted.txt:
        \tpython count.py 7 > $@

        unrelated:
        \tpython unrelated.py
        """,
    "unrelated.py": "import xgboost\n",
    ".venv/pyvenv.cfg": "",
    "dvc.yaml": """
        vars:
          - script: count.py
        stages:
          total:
            cmd: cat out/*.txt
            deps: [out]
          count:
            foreach: ${sizes}
            do:
              wdir: out
              cmd:
                - python ../${script} ${item}
                - echo rows ${item} >> ${item}.txt
              outs: ["${item}.txt"]
        """,
    "params.yaml": "sizes: [3, 4]\n",
    "out/3.txt": "stale\n",
    # Each is newer than what it is made from.
    "raw.csv": "1\n",
    "model.pkl": "stale",
    "report.txt": "stale",
    "counted.txt": "stale",
}
INLINE = "from sklearn.svm import SVC; print(SVC().fit([[0], [3], [9]], [0, 1, 0]).intercept_)"
LINES = {
    "make": "make",
    "console script": "shop fit && uv run --no-dev shop score",
    "twice": "python3 count.py 1; python count.py 2",
    "side by side": "python count.py 1 0.6 & python count.py 2 0.3; wait",
    "isolated": "env -i PATH=$PATH python -I count.py 5",
    "inline": f"python - <<END\n{INLINE}\nEND",
    "hidden failure": "python removed.py | cat",
    "question": "python -c 'import no_such_package' || python count.py 1",
    "folders": "python count.py 1; mkdir -p new/empty; echo 1 > blank/full.txt; rmdir spare",
    "no python": "echo accuracy 0.9",
    "other python": f"python count.py 1; {OTHER_PYTHON} slow.py",
    "other isolated python": f"python count.py 1; {OTHER_PYTHON} -I slow.py",
    "guarded": "[ -f model.pkl ] || python -m shop.train; python count.py 1",
    "make by path": f"{shutil.which('make')} counted.txt",
    "missing tool": "no-such-trainer --fit; python count.py 1",
    "left running": "python count.py 1 30 & python slow.py; python count.py 2",
    "failing tool": "python count.py 1 && make nothing",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    for name, text in FILES.items():
        write(folder, name, text)
    for name in ("blank", "spare"):
        (folder / name).mkdir()
    return folder


@pytest.fixture(scope="module")
def results(project):
    lines = [word for line in LINES.values() for word in ("--command", line)]
    named = ["starts.py", "dvc.yaml", "-m", "shop.train", *lines]
    done = harness("run", *named, "-r", f"{OLD},{NEW}", "--no-explain", cwd=project, status=None)
    return dict(zip(["starts", "dvc", "module", *LINES], done.document["scenarios"], strict=True))


def values(scenario, side=0):
    return scenario["runs"][side]["values"]


def verdict(scenario):
    (comparison,) = scenario["comparisons"]
    return "changed" if comparison.get("change") else " ".join(comparison.get("gaps", ())) or "same"


def test_make_trains_although_its_targets_are_up_to_date(results):
    scenario = results["make"]
    scores = [values(scenario, side)["SVC.score@evaluate.py:5"] for side in (0, 1)]
    assert scores == pytest.approx([0.438, 0.674], abs=1e-3)
    assert "SVC.fit@src/shop/zoo.py:7/intercept_" in values(scenario)
    assert verdict(scenario) == "changed"


def test_a_make_that_is_called_by_its_path_skips_nothing(results):
    assert values(results["make by path"])["rows"] == 7


def test_a_module_runs_within_its_package(results):
    assert results["module"]["command"][2:4] == ["-m", "shop.train"]
    assert "SVC.fit@src/shop/zoo.py:7/intercept_" in values(results["module"])
    assert verdict(results["module"]) == "changed"


def test_only_what_the_goal_leads_to_is_installed(results):
    assert "xgboost" not in results["make"]["runs"][0]["packages"]


def test_the_project_is_left_as_it_was(results, project):
    assert (project / "model.pkl").read_text() == "stale"
    assert [path.name for path in (project / ".venv").iterdir()] == ["pyvenv.cfg"]


def test_a_model_that_an_earlier_stage_saved_is_no_stored_model(results):
    assert "SVC.score@src/shop/cli.py:11" in values(results["console script"])
    assert verdict(results["console script"]) == "same"


@pytest.mark.parametrize("name", ["twice", "starts"])
def test_processes_that_use_one_name_are_numbered(results, name):
    assert (values(results[name])["rows"], values(results[name])["rows~2"]) == (1, 2)
    assert verdict(results[name]) == "same"


def test_processes_side_by_side_go_by_their_arguments(results):
    found = values(results["side by side"])
    assert (found["rows~(count-1-0.6)"], found["rows~(count-2-0.3)"]) == (1, 2)


def test_the_stacks_python_is_captured_even_in_isolation(results):
    assert values(results["isolated"])["rows"] == 5
    assert verdict(results["isolated"]) == "same"


def test_code_in_no_file_is_captured(results):
    assert "SVC.fit@stdin:1/intercept_" in values(results["inline"])
    assert verdict(results["inline"]) == "changed"


def test_a_failure_behind_a_pipe_is_the_runs_error(results):
    old, new = results["hidden failure"]["runs"]
    assert (old["status"], new["error"]["type"]) == ("ok", "ImportError")
    assert new["error"]["place"] == {"file": "removed.py", "line": 2}
    assert [w["place"]["file"] for w in old["warnings"] if w.get("deprecation")] == ["removed.py"]


def test_a_failure_that_answers_a_question_is_a_value(results):
    assert values(results["question"])["caught@-c"].startswith("ModuleNotFoundError")
    assert verdict(results["question"]) == "same"


def test_an_empty_folder_is_an_output(results):
    found = values(results["folders"])
    assert {name: value for name, value in found.items() if isinstance(value, str)} == {
        "written@new/empty": "an empty folder",
        "written@blank/full.txt": "1\n",
        "written@spare": "deleted",
    }


def test_dvc_stages_run_in_order_on_cleared_outputs(results):
    assert values(results["dvc"])["stdout@"] == "rows 3\nrows 4"
    assert values(results["dvc"])["rows~2"] == 4
    assert verdict(results["dvc"]) == "same"


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("no python", "started no Python program"),
        ("other python", "runs slow.py in a Python that is not the release's"),
        ("other isolated python", "runs slow.py in a Python that is not the release's"),
        ("guarded", "did not run src/shop/train.py"),
        ("missing tool", "calls no-such-trainer, which is not installed"),
        ("left running", "starts count, which was killed or left running"),
        ("failing tool", "No rule to make target"),
    ],
)
def test_work_that_was_not_seen_is_never_called_the_same(results, name, reason):
    assert reason in verdict(results[name])


@pytest.mark.parametrize(
    "named",
    [
        ["src/shop/train.py"],
        ["--command", "python -m shop.train && python evaluate.py"],
    ],
    ids=["relative import", "command"],
)
def test_the_cause_is_proved_and_mended_in_the_module(project, named):
    done = harness("run", *named, "-r", f"{OLD},{NEW}", "--patch", "fix.diff", cwd=project)
    (cause,) = done.scenario["changes"][0]["causes"]
    assert (cause["subject"], cause["verified"]) == ("SVC.gamma", True)
    assert "+++ b/src/shop/zoo.py" in (project / "fix.diff").read_text()


@pytest.mark.parametrize(
    ("named", "words"),
    [
        (["-m", "shop.trian"], "There is no module shop.trian"),
        (["-m", "shop"], "without a __main__.py"),
        (["--command", " "], "A command is a shell line"),
        (["--command", "dvc repro tain"], "Its stages are: count@3, count@4, total"),
        (["--command", "dvc repro --downstream total"], "--downstream of `dvc repro`"),
        (["--command", "make", "--saved-models"], "not commands"),
    ],
)
def test_what_cannot_run_is_refused(project, named, words):
    assert words in harness("run", *named, cwd=project, status=2).stderr
