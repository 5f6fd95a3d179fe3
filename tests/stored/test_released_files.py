"""What release 0.1.0 stored opens whole. The files in `released` were made by that release.

`accepted-with-sizes.toml` was made by 47d2262, and `harness-accepted.toml` is what 4e56a54 makes.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.gate.projects import check, outcomes
from tests.support.cli import harness

RELEASED = Path(__file__).with_name("released")


def parts(value, path=()):
    """Yield each number and text in a JSON value, with the way to it."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from parts(inner, (*path, key))
    else:
        yield path, value


@pytest.mark.parametrize("name", ["run.json", "check.json"])
def test_results_open_whole(tmp_path, name):
    result = harness("report", RELEASED / name, "--out", "results", cwd=tmp_path)
    stored, opened = json.loads((RELEASED / name).read_bytes()), result.document
    assert dict(parts(stored)).items() <= dict(parts(opened)).items()
    assert opened["verdict"]["status"] == "changed"
    assert "SVC.gamma" in (result.out / "report.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["harness-accepted.toml", "accepted-with-sizes.toml"])
def test_an_acceptance_still_holds_and_covers_no_more(tmp_path, name):
    project = shutil.copytree(RELEASED, tmp_path / "project")

    def outcome(status):
        return outcomes(
            check(project, "train.py", "-r", "0.22.0", "--accepted", name, status=status)
        )

    assert outcome(0) == {"train": "accepted"}

    file, stored = project / name, (project / name).read_text()
    file.write_text(stored.replace("0.4 to 0.7", "0.7 to 0.4"))  # as if a loss had been accepted
    assert outcome(1) == {"train": "changed"}

    file.write_text(stored)
    script = project / "train.py"
    script.write_text(script.read_text().replace("::9", "::2"))
    assert outcome(1) == {"train": "changed"}
