"""`check --base` on real locks: the ruling, the culprit, and what to hold back."""

import pytest

from tests.gate.projects import accept, check, outcomes
from tests.stacks.repositories import CHURN, causes, commit, git, pins, verified
from tests.support.cli import write

BASE = pins(scikit_learn="1.7.2", pandas="2.3.2", numpy="2.3.3")
BAGGING = """
    from sklearn.datasets import load_wine
    from sklearn.ensemble import BaggingClassifier
    from sklearn.naive_bayes import GaussianNB

    X, y = load_wine(return_X_y=True)
    bag = BaggingClassifier(base_estimator=GaussianNB(), random_state=0)
    print(bag.fit(X[::2], y[::2]).score(X[1::2], y[1::2]))
    """
PORTED = '\n    """Ported by hand."""\n' + BAGGING.replace("base_estimator", "estimator")


def against_main(folder, status, *options):
    return check(folder, "train.py", "--base", "main", *options, status=status, explain=True)


@pytest.fixture
def churn(tmp_path):
    commit(tmp_path, {"train.py": CHURN, "requirements.txt": BASE, ".gitignore": "results"})
    return tmp_path


def test_a_bump_of_scikit_learn_alone_moves_nothing_else(churn):
    write(churn, "requirements.txt", BASE.replace("1.7.2", "1.10.0"))
    old, new = against_main(churn, 0).scenario["runs"]
    assert (old["release"], new["release"]) == ("1.7.2", "1.10.0")
    assert old["packages"]["pandas"] == new["packages"]["pandas"] == "2.3.2"


def test_the_culprit_is_narrowed_and_held_back_and_can_be_accepted(churn):
    write(churn, "requirements.txt", pins(scikit_learn="1.10.0", pandas="3.1.2", numpy="2.6.0"))
    result = against_main(churn, 1)
    assert verified(result) == [("dependency", "pandas")]
    (cause,) = causes(result)
    assert (cause["versions"], cause["line"]) == (["2.3.3", "3.0.0"], 9)
    assert result.scenario["hold_back"]["pins"] == ["pandas==2.3.3"]
    assert {"scikit-learn", "numpy"} <= set(result.scenario["hold_back"]["safe"])
    assert "Hold back pandas==2.3.3" in result.stdout

    accept(churn)
    assert outcomes(check(churn, "train.py", "--base", "main", status=0)) == {"train": "accepted"}


def test_everything_with_ported_code_passes(churn):
    write(churn, "requirements.txt", pins(scikit_learn="1.10.0", pandas="3.1.2", numpy="2.6.0"))
    old, new = 'table["income"].fillna(5.5, inplace=True)', "table = table.fillna({'income': 5.5})"
    write(churn, "train.py", "\n    # Ported.\n" + CHURN.replace(old, new))
    against_main(churn, 0)


def test_scikit_learn_may_be_the_same_on_both_sides(churn):
    write(churn, "new.txt", pins(scikit_learn="1.7.2", pandas="3.1.2", numpy="2.3.3"))
    result = check(churn, "train.py", "--to", "new.txt", status=1)
    assert [run["packages"]["pandas"] for run in result.scenario["runs"]] == ["2.3.2", "3.1.2"]


def test_scikit_learn_as_the_culprit_is_followed_to_its_release(tmp_path):
    code = """
        from sklearn.cluster import KMeans
        from sklearn.datasets import load_digits

        print(KMeans(12, random_state=0).fit(load_digits().data[:300]).inertia_)
        """
    commit(tmp_path, {"train.py": code, "requirements.txt": pins(scikit_learn="1.3.1")})
    write(tmp_path, "requirements.txt", pins(scikit_learn="1.4.2"))
    result = against_main(tmp_path, 1)
    (change,) = result.scenario["changes"]
    assert (change["old"], change["new"]) == ("1.3.2", "1.4.0")
    assert verified(result) == [("default", "KMeans.n_init")]
    assert "scikit-learn==1.3.2" in result.scenario["hold_back"]["pins"]


def test_a_port_by_hand_is_verified_and_its_slip_is_found(tmp_path):
    commit(tmp_path, {"train.py": BAGGING, "requirements.txt": pins(scikit_learn="1.1.3")})
    write(tmp_path, "requirements.txt", pins(scikit_learn="1.4.0"))
    write(tmp_path, "train.py", PORTED)
    against_main(tmp_path, 0)

    # Neither side's code runs on the other's stack, so they meet on a release in between.
    write(tmp_path, "train.py", PORTED.replace("GaussianNB()", "GaussianNB(var_smoothing=1e-2)"))
    result = against_main(tmp_path, 1)
    assert verified(result) == [("code", "train.py")]
    assert "var_smoothing" in causes(result)[0]["source"]
    assert "0.921 to 0.719" in result.stdout


def test_an_edit_that_suits_the_target_is_not_judged_on_the_baseline(tmp_path):
    code = """
        from sklearn.datasets import load_iris
        from sklearn.linear_model import LogisticRegression

        X, y = load_iris(return_X_y=True)
        model = LogisticRegression(C=1e5, solver="lbfgs", multi_class="multinomial")
        print(model.fit(X[:, :2], y).coef_)
        """
    commit(tmp_path, {"train.py": code, "requirements.txt": pins(scikit_learn="0.21.3")})
    write(tmp_path, "requirements.txt", pins(scikit_learn="1.4.0"))
    write(tmp_path, "train.py", code.replace(', multi_class="multinomial"', ""))
    result = against_main(tmp_path, 1)
    assert ("implementation", "LogisticRegression") in verified(result)
    assert not {"code", "default"} & {cause["kind"] for cause in causes(result)}


def test_the_old_side_has_the_old_modules_settings_and_data(tmp_path):
    code = """
        import glob, json, helper
        from harness import record

        record("total", helper.STEP * json.load(open("config.json"))["scale"])
        record("data", "".join(open(name).read() for name in sorted(glob.glob("*.csv"))))
        """
    files = {"train.py": code, "helper.py": "STEP = 1", "config.json": '{"scale": 2}'}
    commit(tmp_path, files | {"rows.csv": "old", "requirements.txt": pins(scikit_learn="1.3.2")})
    write(tmp_path, "rows.csv", "new")
    assert verified(against_main(tmp_path, 1)) == [("code", "rows.csv")]
    write(tmp_path, "rows.csv", "old")
    write(tmp_path, "more.csv", "added")
    git(tmp_path, "add", "more.csv")
    assert verified(against_main(tmp_path, 1)) == [("code", "more.csv")]
    git(tmp_path, "rm", "-qf", "more.csv")
    assert "no version changed" in against_main(tmp_path, 0).stdout

    (tmp_path / "helper.py").unlink()
    write(tmp_path, "helper/__init__.py", "STEP = 3")
    result = check(tmp_path, "train.py", "--base", "main", status=1)
    assert [run["values"] for run in result.scenario["runs"]] == [
        {"total": 2, "data": "old"},
        {"total": 6, "data": "old"},
    ]

    write(tmp_path, "helper/__init__.py", "STEP = 1")
    write(tmp_path, "config.json", '{"scale": 5}')
    before = git(tmp_path, "status", "--porcelain"), (tmp_path / ".git" / "index").read_bytes()
    assert verified(against_main(tmp_path, 1)) == [("code", "config.json")]
    assert (tmp_path / ".git" / "index").read_bytes() == before[1]
    assert git(tmp_path, "status", "--porcelain") == before[0]


def test_a_revision_that_is_not_there_says_what_to_do(tmp_path):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    write(origin, "train.py", "print(1)")
    assert "to --from, and the target's to --to" in against_main(origin, 2).stderr
    commit(origin, {})
    git(origin, "switch", "-qc", "bump")
    commit(origin, {"requirements.txt": pins(scikit_learn="1.3.2")})
    assert "no revision nothing" in check(origin, ".", "--base", "nothing", status=2).stderr

    git(tmp_path, "clone", "-q", "--depth=1", origin.as_uri(), "clone")
    told = check(clone, ".", "--base", "origin/main", status=2).stderr
    git(clone, *told.split("`")[1].split()[1:])
    check(clone, ".", "--base", "origin/main", "-r", "1.3.1", status=0)


@pytest.mark.long
def test_two_culprits_are_found_across_years_and_pythons(tmp_path):
    code = """
        import pandas as pd
        from sklearn.datasets import load_wine
        from sklearn.svm import SVC

        X, y = load_wine(return_X_y=True)
        print(SVC().fit(X[::2], y[::2]).score(X[1::2], y[1::2]))
        print(pd.get_dummies(pd.Series(["a", "b"])).select_dtypes("number").shape)
        """
    old = pins(scikit_learn="0.21.3", pandas="0.25.0")
    commit(tmp_path, {"train.py": code, "requirements.txt": old})
    write(tmp_path, "requirements.txt", pins(scikit_learn="1.3.2", pandas="2.1.1"))
    assert set(verified(against_main(tmp_path, 1))) == {
        ("default", "SVC.gamma"),
        ("dependency", "pandas"),
    }
