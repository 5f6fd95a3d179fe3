"""What passes the gate, what fails it, and what it cannot tell."""

import json
from xml.etree import ElementTree

from tests.gate.projects import accept, by_release, check, outcomes, rulings
from tests.support.cli import write


def test_chapter_7_breaks_on_its_penalty(tmp_path):
    result = check(tmp_path, "-r", "1.9.1,1.10.0", status=1, explain=True)

    assert {name for name, found in outcomes(result).items() if found != "same"} == {
        "ch07_ensemble"
    }
    assert "will be removed in 1.14" in rulings(result)["ch07_ported"]["deprecations"][0]["message"]
    suite = ElementTree.parse(result.out / "junit.xml").find("testsuite")
    assert (suite.get("failures"), suite.get("errors")) == ("1", "0")
    # Jenkins's schema allows a test case no `file`.
    assert {name for case in suite for name in case.attrib} == {"classname", "name", "time"}
    failure = suite.find("testcase[@name='ch07_ensemble']/failure").text
    assert "ch07_ensemble.py:6" in failure
    assert "LogisticRegression.penalty (verified)" in failure


FLIPPED = """
    import numpy as np
    import sklearn
    from sklearn.preprocessing import FunctionTransformer

    signs = [1, -1 if sklearn.__version__ == "1.4.0" else 1]
    FunctionTransformer(lambda X: X * signs).fit_transform(np.array([[1.0, 2.0], [3.0, 5.0]]))
    """


def test_only_what_can_be_laid_to_the_candidate_fails(tmp_path):
    write(tmp_path, "flipped.py", FLIPPED)
    by_release(tmp_path, "reverted.py", {"1.3.2": "record('x', 2)"})
    by_release(tmp_path, "timed.py", {}, after="record('noise', os.urandom(8).hex())")
    warn = "record('x', 1); warnings.warn('Going. Soon', FutureWarning)"
    by_release(tmp_path, "warns.py", {"1.4.0": warn})

    result = check(tmp_path, ".", "-r", "1.3.1,1.4.0", status=0, explain=True)

    assert set(outcomes(result).values()) == {"same"}
    assert "signs flipped" in rulings(result)["flipped"]["remarks"][0]
    assert "sign of a component (1)" in result.document["verdict"]["compared"]
    assert "warns.py:5: Going. Soon" in result.stdout


def test_a_new_warning_can_fail_the_gate_until_it_is_accepted(tmp_path):
    always = "warnings.warn('Old news', FutureWarning)"
    warn = "record('x', 1); warnings.warn('Going. Soon', FutureWarning)"
    by_release(tmp_path, "warns.py", {"1.4.0": warn}, after=always)
    write(tmp_path, "pyproject.toml", "[tool.harness]\npaths = ['warns.py']")
    write(tmp_path, "requirements.txt", "scikit-learn==1.3.2")

    result = check(tmp_path, "-r", "1.4.0", "--fail-on-deprecation", status=1)
    assert result.document["releases"] == ["1.3.2", "1.4.0"]
    assert rulings(result)["warns"]["pending"]["deprecations"] == ["Going"]
    accept(tmp_path)
    check(tmp_path, "-r", "1.4.0", "--fail-on-deprecation", status=0)


SEEDLESS = """
    import numpy as np
    from sklearn.datasets import load_iris
    from sklearn.linear_model import Ridge

    X, y = load_iris(return_X_y=True)
    device = open("/dev/urandom", "rb")  # the one source of chance that is not held steady
    noisy = X + np.random.default_rng(list(device.read(8))).normal(size=X.shape)
    print("score", Ridge().fit(noisy, y).score(noisy, y))
    """


def test_no_evidence_is_never_a_pass(tmp_path):
    by_release(tmp_path, "raises.py", {}, "raise ValueError('never works')")
    by_release(tmp_path, "silent.py", {}, "print('done')")
    by_release(tmp_path, "ignored.py", {}, "record('dull', 1)")
    by_release(tmp_path, "mended.py", {"1.3.2": "raise ValueError('once')"})
    by_release(tmp_path, "crashes.py", {"1.4.0": "os._exit(7)"})
    write(tmp_path, "seedless.py", SEEDLESS)
    write(tmp_path, "pyproject.toml", "[tool.harness.tolerances]\ndull = { ignore = true }")

    result = check(tmp_path, ".", "-r", "1.3.2,1.4.0", status=3)

    told = {name: (r["outcome"], r["summary"]) for name, r in rulings(result).items()}
    for name, outcome, words in [
        ("raises", "incomplete", "finishes on neither side"),
        ("silent", "incomplete", "recorded nothing"),
        ("ignored", "incomplete", "recorded nothing"),
        ("seedless", "incomplete", "other results on every run"),
        ("mended", "changed", "before, it raises ValueError"),
        ("crashes", "changed", "differs from 1.3.2"),
    ]:
        assert told[name][0] == outcome and words in told[name][1], told[name]
    suite = ElementTree.parse(result.out / "junit.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["6", "2", "4"]
    assert "did not complete" in accept(tmp_path, status=2).stderr
    assert not (tmp_path / "harness-accepted.toml").exists()


def test_a_side_that_did_not_run_is_no_finding(tmp_path):
    by_release(tmp_path, "lacking.py", {"0.22": "import nobody_has_this"})
    result = check(tmp_path, "lacking.py", "-r", "0.21.3,0.22.0", status=2)
    assert "nobody_has_this" in result.stderr
    assert outcomes(result) == {"lacking": "incomplete"}

    by_release(tmp_path, "fine.py", {})
    result = check(tmp_path, "fine.py", "-r", "0.17.1,0.22.0", status=3)
    assert "has no result on 0.17.1" in result.stderr
    assert result.stdout.count("has no result on 0.17.1") == 1


def test_with_nothing_newer_the_code_still_has_to_run(tmp_path):
    by_release(tmp_path, "fine.py", {})
    by_release(tmp_path, "raises.py", {}, "raise ValueError")
    result = check(tmp_path, "fine.py", "-r", "0.22.0,0.22.0", status=0)
    assert "no version changed" in result.stdout and "passes" not in result.stdout
    assert result.document["verdict"]["status"] == "unknown"
    assert ElementTree.parse(result.out / "junit.xml").find(".//skipped") is not None
    check(tmp_path, "raises.py", "-r", "0.22.0,0.22.0", status=3)


def test_github_gets_annotations_and_a_summary_that_users_text_cannot_drive(tmp_path):
    message = "100%0A <b>@octocat</b> ##[error]x \x1b\x00\uffff\n::add-mask::y"
    project, summary = tmp_path / "sub,dir", tmp_path / "summary"
    by_release(project, "a.py", {"0.22": f"raise ValueError({message!r})"})
    cell = {"cell_type": "code", "source": "import sklearn\nprint(len(sklearn.__version__))"}
    write(project, "b.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": [cell]}))
    summary.write_text("earlier\n")
    env = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": str(tmp_path),
        "GITHUB_STEP_SUMMARY": str(summary),
    }

    result = check(project, ".", "-r", "0.21.3,0.22.0", status=1, env=env)

    first, *lines = result.stdout.splitlines()
    resume = "::" + first.removeprefix("::stop-commands::") + "::"
    script, notebook = lines[lines.index(resume) + 1 :]
    assert script.startswith("::error file=sub%2Cdir/a.py,line=5,title=scikit-learn 0.22%3A a::")
    assert "100%250A" in script
    assert notebook.startswith("::error file=sub%2Cdir/b.ipynb,title=")
    assert "cell 1, line 2" in notebook
    text = summary.read_text(encoding="utf-8")
    assert text.startswith("earlier\n") and "The check fails" in text
    assert "<b>" not in text and "@octocat" not in text
    assert "<b>@octocat</b>" in ElementTree.parse(result.out / "junit.xml").find(".//failure").text


def test_anothers_junit_file_is_not_overwritten(tmp_path):
    script = by_release(tmp_path, "a.py", {})
    theirs = write(tmp_path, "results/junit.xml", "<testsuites name='pytest'/>")
    before = script.read_bytes(), theirs.read_bytes()
    for flags in ([], ["--junit", "a.py"]):
        assert "will not overwrite" in check(tmp_path, "a.py", *flags, status=2).stderr
    assert (script.read_bytes(), theirs.read_bytes()) == before
