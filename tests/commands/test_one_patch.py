"""What `run` says of its patch holds for the whole patch, on every script."""

import subprocess

from tests.support.cli import harness, write

SCRIPTS = "named.py", "unnamed.py"


def outputs(result, release):
    return {
        scenario["name"]: run["output"]
        for scenario in result.document["scenarios"]
        for run in scenario["runs"]
        if run["release"] == release
    }


def test_a_fix_in_a_shared_module_changes_no_other_script_unseen(tmp_path):
    shared = """
    def names(step):
        if hasattr(step, "get_feature_names"):
            return list(step.get_feature_names())
        return None
    """
    named = """
    from sklearn.feature_extraction import DictVectorizer
    from shared import names
    print(len(names(DictVectorizer().fit([{"a": 1}]))))
    """
    unnamed = """
    from sklearn.preprocessing import StandardScaler
    from shared import names
    print(names(StandardScaler().fit([[0.0, 1.0], [1.0, 3.0]])))
    """
    for name, code in (("shared", shared), ("named", named), ("unnamed", unnamed)):
        write(tmp_path, f"{name}.py", code)
    options = "--seeds", "0", "--patch", "fix.diff"
    before = harness("run", *SCRIPTS, "-r", "0.21.3,1.10.0", *options, cwd=tmp_path)
    old = outputs(before, "0.21.3")
    claims = {each["name"]: each.get("patch") for each in before.document["scenarios"]}
    assert "shared.py" in claims["named"]["diff"]

    subprocess.run(["git", "apply", "fix.diff"], cwd=tmp_path, check=True)
    new = outputs(harness("run", *SCRIPTS, "-r", "1.10.0", cwd=tmp_path), "1.10.0")
    for name, claim in claims.items():
        assert claim, f"nothing is said of {name}, whose module is edited"
        assert (claim.get("holds_on") == ["1.10.0"]) == (new[name] == old[name])
