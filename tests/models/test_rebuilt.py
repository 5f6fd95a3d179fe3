"""`upgrade` rebuilds the saved models that the target cannot use, and runs the code with them."""

import pytest

from tests.stacks.repositories import commit, git, pins
from tests.support.cli import harness, write

LOAD = "import pickle\n\nmodel = pickle.load(open('model.pkl', 'rb'))\n"
SERVICE = {
    "requirements.txt": pins(scikit_learn="1.3.2"),
    "pyproject.toml": "[tool.harness]\nexplain-budget = 1\n",
    ".gitignore": "results\nscratch.pkl\n",
    "serve.py": f"import numpy\n{LOAD}print(model.predict_proba(numpy.array([[13.0, 2.0]])))\n",
    "tests/test_model.py": f"{LOAD}\n\ndef test_it():\n    assert model.predict([[14, 2]]) == 0\n",
}


@pytest.fixture(scope="module")
def service(make, tmp_path_factory):
    """The project, its files as they were, and what `upgrade` --write said."""
    folder = tmp_path_factory.mktemp("service")
    code = """
        import gzip
        from sklearn.ensemble import RandomForestClassifier
        forest = RandomForestClassifier(3, random_state=0).fit(X[:, :2], y)
        dump(forest, "model.pkl")
        dump(forest, "scratch.pkl")
        with gzip.open("packed.pkl.gz", "wb") as file:
            pickle.dump(forest, file)
        """
    make("1.3.2", folder, code)
    commit(folder, SERVICE)
    files = {path.name: path.read_bytes() for path in folder.glob("*.pkl*")}
    return folder, files, harness("upgrade", "--write", cwd=folder, status=1)


def test_the_code_and_its_tests_run_with_the_rebuilt_model(service):
    _, _, result = service
    outcomes = result.document["verdict"]["outcomes"]
    assert [outcomes[name] for name in ("serve", "model")] == ["same", "same"]
    assert "serve, with the rebuilt model, runs on 1.10.0 and gives the results" in result.stdout
    assert "On 1.10.0, with the rebuilt model: 1 of 1 test with the results" in result.stdout
    assert result.document["verdict"]["answer"].startswith("Even with the rebuilt model,")


def test_the_written_model_answers_as_before_under_plain_python(service, make):
    folder, files, _ = service
    ask = "print(pickle.load(open('{}', 'rb')).predict_proba(X[:, :2]).round(9).tolist())"
    assert (folder / "model.pkl").read_bytes() != files["model.pkl"]
    assert make("1.10.0", folder, ask.format("model.pkl")) == make(
        "1.3.2", folder, ask.format("scratch.pkl")
    )


def test_a_file_stays_if_git_lacks_it_or_the_code_unpacks_it_itself(service):
    folder, files, result = service
    assert git(folder, "diff", "--name-only").split() == ["model.pkl", "requirements.txt"]
    for name in ("scratch.pkl", "packed.pkl.gz"):
        assert (folder / name).read_bytes() == files[name]
        assert f"`harness model {name} --migrate OUT`" in result.stdout


def test_without_write_the_model_stays_and_the_answer_says_what_it_takes(service, tmp_path):
    model = tmp_path / "model.pkl"
    model.write_bytes(before := service[1]["model.pkl"])
    commit(tmp_path, {"requirements.txt": SERVICE["requirements.txt"]})

    result = harness("upgrade", cwd=tmp_path)

    assert "Safe to upgrade with the rebuilt model: 1.10.0" in result.stdout
    assert "Add --write to replace model.pkl and move your pins." in result.stdout
    assert model.read_bytes() == before
    assert not list(result.out.rglob("*.pkl"))


def test_a_model_whose_own_code_is_edited_gets_no_all_clear(make, tmp_path):
    code = """
        import numpy as np


        def halve(rows):
            return rows / 2


        def size(rows):
            return np.product(rows.shape)
        """
    write(tmp_path, "features.py", code)
    code = """
        from features import halve
        from sklearn.preprocessing import FunctionTransformer, StandardScaler
        dump(make_pipeline(FunctionTransformer(halve), StandardScaler()).fit(X), "model.pkl")
        """
    make("1.3.2", tmp_path, code)
    script = "import numpy\nfrom features import size\nprint(size(numpy.ones((2, 3))))\n"
    commit(tmp_path, {"requirements.txt": SERVICE["requirements.txt"], "count.py": script})

    verdict = harness("upgrade", cwd=tmp_path, status=1).document["verdict"]

    assert verdict["outcomes"] == {"count": "same", "model": "incomplete"}
    assert "without the edits to features.py" in verdict["gaps"][0]
