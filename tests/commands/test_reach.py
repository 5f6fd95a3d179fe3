"""A package that keeps the target out of reach."""

from tests.support.cli import harness, write


def test_the_package_and_its_bound_are_named_and_the_newest_reachable_is_taken(tmp_path):
    write(tmp_path, "requirements.txt", "scikit-learn==1.4.2\nimbalanced-learn==0.12.3\n")
    code = "RandomOverSampler(random_state=0).fit_resample([[0], [1], [2]], [0, 0, 1])"
    write(tmp_path, "even.py", f"from imblearn.over_sampling import RandomOverSampler\n{code}\n")

    result = harness("upgrade", "even.py", cwd=tmp_path)

    target = result.scenario["runs"][-1]
    assert (target["release"], target["status"]) == ("1.9.1", "ok")
    (note,) = (note for note in result.document["notes"] if "out of reach" in note)
    assert "imbalanced-learn 0.12.3" in note and "<1.10" in note
    assert (
        "That is as far as 1.9.1: 1.10.0 is out of reach." in result.document["verdict"]["answer"]
    )
    assert "imbalanced-learn==0.12.3" not in (result.out / "target-requirements.txt").read_text()
