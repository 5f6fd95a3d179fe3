import shutil
import textwrap

import pytest

from harness.errors import UsageError
from harness.gate.accepted import add_accepted, read_accepted
from harness.records import Acceptance
from tests.gate.projects import LOGISTIC, accept, by_release, check, outcomes, rulings
from tests.support.cli import write

SIDES = ("-r", "0.21.3,0.22.0")


def test_an_accepted_change_is_quiet_and_a_further_one_is_not(tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    write(here, "train.py", LOGISTIC)
    result = check(here, ".", *SIDES, "--out", "elsewhere", status=1, explain=True)
    assert result.stdout.count("The check fails") == 1 and "Cause" in result.stdout
    accept(here)
    result = check(here, ".", *SIDES, status=0, explain=True)
    assert result.stdout.count("The check passes") == 1
    assert "Cause" not in result.stdout and "Looking for" not in result.stderr

    # Another checkout, with other line numbers, other BLAS kernels, and a new script.
    edited = "import os\n\nprint('start')  # hello\n" + textwrap.dedent(LOGISTIC)
    write(there, "train.py", edited)
    write(there, "added.py", LOGISTIC)
    shutil.copy(here / "harness-accepted.toml", there)
    result = check(there, ".", *SIDES, status=1, env={"OPENBLAS_CORETYPE": "Nehalem"})
    assert outcomes(result) == {"train": "accepted", "added": "changed"}

    result = check(there, "train.py", "-r", "1.3.2", status=0)
    assert [change["accepted"] for change in result.scenario["changes"]] == ["Looked at it"]

    result = check(there, "train.py", "-r", "1.4.0", status=1)
    assert rulings(result)["train"]["summary"].startswith("differs from 0.22:")
    assert [change["accepted"] for change in result.scenario["changes"]] == ["Looked at it", None]


def test_what_an_acceptance_covers(tmp_path):
    def script(name, accepted, later):
        pick = f"exec({accepted!r} if sklearn.__version__ == '0.22' else {later!r})"
        by_release(tmp_path, f"{name}.py", {"0.21.3": "x = 1"}, pick, after="record('x', x)")

    by_processor, broken = "x = float(os.environ['PROCESSOR'])", "raise TypeError('gone')"
    script("processor", by_processor, by_processor)
    script("edited", "x = 2", "x = 2")
    script("reverted", "x = 2", "x = 1")
    script("still_broken", broken, "raise TypeError('reworded')")
    script("broken_otherwise", broken, "raise KeyError")
    script("mended", broken, "x = 1")
    script("mended_wrongly", broken, "x = 2")
    check(tmp_path, ".", *SIDES, status=1, env={"PROCESSOR": "0.929"})
    accept(tmp_path)
    script("edited", "x = 3", "x = 3")
    result = check(tmp_path, ".", "-r", "1.3.2", status=1, env={"PROCESSOR": "0.917"})

    assert outcomes(result) == {
        "processor": "accepted",
        "edited": "changed",
        "reverted": "changed",
        "still_broken": "accepted",
        "broken_otherwise": "changed",
        "mended": "accepted",
        "mended_wrongly": "changed",
    }
    accept(tmp_path)
    check(tmp_path, ".", "-r", "1.3.2", status=0, env={"PROCESSOR": "0.93"})
    outgrown = check(tmp_path, "processor.py", "-r", "1.3.2", status=1, env={"PROCESSOR": "0.5"})
    assert "from 1 to 0.5" in rulings(outgrown)["processor"]["summary"]


def test_accept_needs_a_finished_check_of_the_code_as_it_is(tmp_path):
    assert "Run `harness check` first" in accept(tmp_path, status=2).stderr
    by_release(tmp_path, "a.py", {"0.22": "record('x', 2)"}, after="import helper")
    helper = write(tmp_path, "helper.py", "")
    check(tmp_path, "a.py", *SIDES, status=1)

    helper.write_text("ready = True\n")
    assert "helper.py changed since" in accept(tmp_path, status=2).stderr
    helper.write_text("")
    assert "--reason" in accept(tmp_path, "--reason", " ", status=2).stderr
    shutil.copytree(tmp_path / "results", tmp_path / "artifact")
    check(tmp_path, "a.py", "-r", "0.21.3,0.22,1.3", status=2)
    assert "did not complete" in accept(tmp_path, status=2).stderr
    assert not (tmp_path / "harness-accepted.toml").exists()

    accept(tmp_path, "--out", "artifact")
    (entry,) = read_accepted(tmp_path / "harness-accepted.toml").accepted
    assert (entry.script, entry.old, entry.new) == ("a.py", "0.21.3", "0.22")
    assert entry.changes == ["x went from 1 to 2"]


def test_the_file_keeps_comments_and_its_release(tmp_path):
    file = tmp_path / "accepted.toml"
    file.write_bytes(b'\xef\xbb\xbf# ours\r\nformat = 1\r\nrelease = "0.22"  # in use\r\n')

    def entry(script, reason):
        return Acceptance(script=script, old="1.0", new="1.1", reason=reason, changes=["x"])

    hostile = 'é "\\ \n[[accepted]]'
    add_accepted(file, "1.0", [entry("a.py", "first"), entry("b.py", hostile)])
    add_accepted(file, "1.0", [entry("a.py", "second")])

    found = read_accepted(file)
    assert found.release == "0.22"
    assert found.accepted == [entry("a.py", "second"), entry("b.py", hostile)]
    assert "# ours" in file.read_text("utf-8") and "# in use" in file.read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("format = 3", "Upgrade"),
        ("[project]", "has no `format`"),
        ("format = 1\n<<<<<<< HEAD", "as TOML"),
        ("format = 1\nrelaese = '1.0'", "relaese"),
        ("format = 1\nrelease = 1.10", "release"),
        ("format = 1\n[[accepted]]\nscript = 'a'\nold = '1.0'\nnew = 'next'", "next"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(tmp_path, text, words):
    file = write(tmp_path, "accepted.toml", text)
    with pytest.raises(UsageError, match=words):
        add_accepted(file, "1.0")
    assert file.read_text() == text


def test_another_row_direction_or_size_fails_again(tmp_path):
    prelude = "import numpy as np\nn = float(os.environ['N']) * (sklearn.__version__ == '0.22')\n"
    scripts = {
        "smaller": "record('x', 0.5 + n / 10)",
        "direction": "record('x', 0.5 + (n and n - 1.5) / 10)",
        "larger": "print(f'{1 + (n and 1000 / n**4)} errors')",
        "row": "np.savetxt('a.csv', np.where(np.arange(1, 11) == n, 'deny', 'Approve'), '%s')",
        "row_of_numbers": "np.savetxt('a.csv', 0.5 * (np.arange(1, 11) == n))",
        "word": "record('x', ['keep', 'drop', 'raise'][int(n)])",
    }
    for name, code in scripts.items():
        by_release(tmp_path, f"{name}.py", {}, after=prelude + code)
    check(tmp_path, ".", *SIDES, status=1, env={"N": "2"})
    accept(tmp_path)
    stored = (tmp_path / "harness-accepted.toml").read_text()
    assert "old = 0.5, new = 0.7" in stored
    assert "Approve" not in stored.partition('script = "row.py"')[2].partition("values")[2][:200]
    check(tmp_path, ".", *SIDES, status=0, env={"N": "2"})
    later = outcomes(check(tmp_path, ".", *SIDES, status=1, env={"N": "1"}))
    assert later == dict.fromkeys(scripts, "changed") | {"smaller": "accepted"}
