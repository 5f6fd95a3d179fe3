"""`check --base` compares what each side would serve: its own model, code and pins."""

import hashlib
import json
import pickle
import shutil

import pytest

from tests.gate.projects import accept, check, outcomes, rulings
from tests.stacks.repositories import causes, commit, pins, verified
from tests.support.cli import harness, write

PINS = pins(scikit_learn="1.7.2", pandas="2.3.2", numpy="2.3.3")
FEATURES = """
    def clean(table):
        table = table.copy()
        table["a"].fillna(0, inplace=True)  # does nothing from pandas 3 on
        return table.fillna({"a": -9}) * 1.0
    """
SCALING = "def halve(rows):\n    return rows / 2\n"
SMOKE = "import pickle\nprint(pickle.load(open('model.pkl', 'rb')).predict([[13.0, 2.0]]))\n"


@pytest.fixture(scope="module")
def saved(make, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    write(folder, "features.py", FEATURES)
    code = """
        import pandas as pd
        from features import clean
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import FunctionTransformer
        table = pd.DataFrame(X[:, :2] - X[:, :2].mean(axis=0), columns=["a", "b"])
        model = make_pipeline(FunctionTransformer(clean), LogisticRegression())
        dump(model.fit(table, y > 0), "cleaning")
        """
    make("1.7.2", folder, code, requirements=("pandas",), pins=("pandas==2.3.2", "numpy==2.3.3"))
    code = """
        from sklearn.decomposition import PCA
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.naive_bayes import GaussianNB
        for shift in range(3):
            forest = RandomForestClassifier(3, random_state=0).fit(X[:, :2], (y + shift) % 3)
            dump(forest, "forest%d" % shift)
        dump(GaussianNB().fit(X[:, :2], y), "bayes")
        turning = PCA(2).fit(X)
        dump(turning, "turning")
        turning.components_ *= -1
        dump(turning, "flipped")
        for cut in (5, 7):
            dump({"model": turning, "cut": np.float64(cut / 10), "names": {0: "a"}}, "cut%d" % cut)
        from scaling import halve
        from sklearn.preprocessing import FunctionTransformer
        dump(make_pipeline(FunctionTransformer(halve), GaussianNB()).fit(X, y), "halving")
        """
    write(folder, "scaling.py", SCALING)
    make("1.3.2", folder, code)
    return folder


def service(folder, model, files=None):
    shutil.copyfile(model, folder / "model.pkl")
    usual = {"requirements.txt": pins(scikit_learn="1.3.2"), ".gitignore": "results\n"}
    commit(folder, usual | (files or {}))


def against_main(folder, *arguments, status, explain=False):
    return check(folder, *arguments, "--base", "main", status=status, explain=explain)


@pytest.mark.long
def test_a_bump_that_moves_answers_only_on_missing_values_fails(saved, tmp_path):
    service(tmp_path, saved / "cleaning", {"features.py": FEATURES, "requirements.txt": PINS})
    write(tmp_path, "requirements.txt", PINS.replace("2.3.2", "3.1.2"))
    assert "on rows with missing values" in against_main(tmp_path, status=1).stdout
    result = harness("model", "--to", "requirements.txt", "--no-explain", cwd=tmp_path, status=1)
    assert "on rows with missing values" in result.stdout


@pytest.mark.long
def test_the_bump_to_blame_is_found_and_held_back(saved, tmp_path):
    service(tmp_path, saved / "cleaning", {"features.py": FEATURES, "requirements.txt": PINS})
    write(tmp_path, "requirements.txt", PINS.replace("2.3.2", "3.1.2"))
    result = against_main(tmp_path, status=1, explain=True)
    assert verified(result) == [("dependency", "pandas")]
    assert result.scenario["hold_back"]["pins"] == ["pandas==2.3.3"]


@pytest.mark.long
def test_an_edit_of_code_that_the_pickle_calls_is_found(saved, tmp_path):
    service(tmp_path, saved / "cleaning", {"features.py": FEATURES, "requirements.txt": PINS})
    write(tmp_path, "features.py", FEATURES.replace("* 1.0", "* -1.0"))
    write(tmp_path, "rows.csv", "b,a,secret\n0.5,0.25,x\n-1,,y\n")
    result = against_main(tmp_path, "--data", "rows.csv", status=1, explain=True)
    assert verified(result) == [("code", "features.py")]
    assert causes(result)[0]["line"] == 4
    assert "2 rows of rows.csv" in result.scenario["notes"][0]


def test_a_model_that_was_fitted_again_is_compared_and_can_be_accepted(saved, tmp_path):
    settings = '[tool.harness]\nmodels = ["model.pkl"]\n'
    service(tmp_path, saved / "forest0", {"smoke.py": SMOKE, "pyproject.toml": settings})
    shutil.copyfile(saved / "forest1", tmp_path / "model.pkl")
    result = against_main(tmp_path, "smoke.py", status=1, explain=True)
    assert outcomes(result) == {"smoke": "changed", "model": "changed"}
    for scenario in result.document["scenarios"]:
        ((cause,),) = (change["causes"] for change in scenario["changes"])
        assert (cause["subject"], cause["verified"]) == ("model.pkl", True)

    accept(tmp_path)
    assert set(outcomes(against_main(tmp_path, "smoke.py", status=0)).values()) == {"accepted"}
    shutil.copyfile(saved / "forest2", tmp_path / "model.pkl")
    assert outcomes(against_main(tmp_path, status=1)) == {"model": "changed"}


def test_no_way_to_change_what_is_served_passes(saved, tmp_path):
    files = {  # what each holds before and after
        "flipped.pkl": ("turning", "flipped"),
        "cut.pkl": ("cut5", "cut7"),
        "no_suffix": ("forest0", "forest1"),
        "calling.pkl": ("halving", "halving"),
        "ignored.pkl": ("halving", "halving"),
        "untouched.pkl": ("bayes", "bayes"),
        "deleted.pkl": ("bayes", None),
        "torn.pkl": ("bayes", None),
    }
    for name, (before, _) in files.items():
        shutil.copyfile(saved / before, tmp_path / name)
    (tmp_path / "labels.pkl").write_bytes(pickle.dumps(["cheap", "dear"]))
    texts = {"scaling.py": SCALING, ".gitignore": "results\nignored.pkl\n"}
    commit(tmp_path, texts | {"requirements.txt": pins(scikit_learn="1.3.2")})
    for name, (_, after) in files.items():
        (tmp_path / name).unlink()
        if after:
            shutil.copyfile(saved / after, tmp_path / name)
    (tmp_path / "torn.pkl").write_bytes((saved / "bayes").read_bytes()[:200])
    (tmp_path / "labels.pkl").write_bytes(pickle.dumps(["dear", "cheap"]))
    write(tmp_path, "scaling.py", SCALING.replace("/ 2", "/ -2"))
    result = against_main(tmp_path, "--json", "-", status=1)
    expected = {name.removesuffix(".pkl"): "changed" for name in files} | {"untouched": "same"}
    assert json.loads(result.stdout)["verdict"]["outcomes"] == expected
    assert "since nothing read it: labels.pkl." in result.stderr
    accept(tmp_path)


def test_a_folder_that_dvc_keeps_and_is_not_here_gets_no_verdict(tmp_path):
    pointer = f"outs:\n- md5: {'0' * 32}.dir\n  path: models\n"
    files = {"models.dvc": pointer, ".dvc/config": "", "requirements.txt": "scikit-learn==1.3.2"}
    commit(tmp_path, files)
    write(tmp_path, "requirements.txt", "scikit-learn==1.4.0")
    assert "dvc pull" in against_main(tmp_path, status=3).stderr


@pytest.mark.long
def test_a_model_under_a_new_name_is_compared_with_the_one_that_is_no_longer_named(saved, tmp_path):
    service(tmp_path, saved / "forest0", {"settings.py": "MODEL = 'model.pkl'"})
    shutil.copyfile(saved / "bayes", tmp_path / "second.pkl")
    write(tmp_path, "settings.py", "MODEL = 'second.pkl'")
    result = against_main(tmp_path, status=1)
    assert outcomes(result) == {"model": "same", "second": "changed"}
    assert "raises" not in rulings(result)["second"]["summary"]  # it is not asked about trees


@pytest.mark.long
def test_a_bump_fails_until_the_model_is_migrated_with_it(saved, tmp_path):
    service(tmp_path, saved / "forest0", {"smoke.py": "import numpy\n" + SMOKE})
    write(tmp_path, "requirements.txt", pins(scikit_learn="1.4.0"))
    assert outcomes(against_main(tmp_path, status=1)) == {"smoke": "changed", "model": "changed"}
    harness("model", "model.pkl", "--migrate", tmp_path / "results" / "new.pkl", cwd=tmp_path)
    shutil.move(tmp_path / "results" / "new.pkl", tmp_path / "model.pkl")
    assert outcomes(against_main(tmp_path, status=0)) == {"smoke": "same", "model": "same"}


def lfs_pointer(content):
    oid = hashlib.sha256(content).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(content)}\n"
    return {"model.pkl": pointer}, f".git/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}"


def dvc_pointer(content):
    md5 = hashlib.md5(content).hexdigest()
    files = {"model.pkl.dvc": f"outs:\n- md5: {md5}\n  path: model.pkl\n", ".dvc/config": ""}
    files[".gitignore"] = "/model.pkl\n.dvc/cache\nresults\n"
    return files, f".dvc/cache/files/md5/{md5[:2]}/{md5[2:]}"


@pytest.mark.parametrize("pointer", [lfs_pointer, dvc_pointer])
def test_a_pointer_is_followed_or_there_is_no_verdict(saved, tmp_path, pointer):
    old, new = ((saved / name).read_bytes() for name in ("forest0", "forest1"))
    files, stored = pointer(old)
    commit(tmp_path, files | {"requirements.txt": pins(scikit_learn="1.3.2")})
    for name, text in pointer(new)[0].items():
        write(tmp_path, name, text)
    (tmp_path / "model.pkl").write_bytes(new)
    assert "is not on this machine" in against_main(tmp_path, status=3).stderr
    write(tmp_path, stored, "").write_bytes(old)
    against_main(tmp_path, status=1)


def test_a_file_that_lags_behind_its_pointer_gets_no_verdict(saved, tmp_path):
    old, new = ((saved / name).read_bytes() for name in ("forest0", "forest1"))
    commit(tmp_path, dvc_pointer(old)[0] | {"requirements.txt": pins(scikit_learn="1.3.2")})
    write(tmp_path, "model.pkl.dvc", dvc_pointer(new)[0]["model.pkl.dvc"])
    (tmp_path / "model.pkl").write_bytes(old)
    assert "dvc pull" in against_main(tmp_path, status=3).stderr


@pytest.mark.long
@pytest.mark.parametrize("command", ["run", "check", "upgrade", "model"])
def test_a_bare_command_finds_the_saved_model(saved, tmp_path, command):
    app = "import flask, sklearn\nflask.Flask('a').run()\n"
    service(tmp_path, saved / "forest0", {"app.py": app, "notes.pkl": "no pickle"})
    quick = [] if command == "upgrade" else ["--no-explain"]
    spec = "1.4.0" if command == "model" else "1.3.2,1.4.0"
    result = harness(command, "-r", spec, *quick, cwd=tmp_path, status=None)
    assert result.document["verdict"]["outcomes"] == {"model": "changed"}
    assert result.status == (command != "run") and "--migrate" in result.stdout
