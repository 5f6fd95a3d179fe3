"""`--write` changes all of the files or none, and never one that someone else has changed."""

import os
import signal
from pathlib import Path

import pytest

from harness.errors import WorkError
from harness.upgrade.writing import Originals


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project").mkdir()
    for name in ("a.py", "b.py", "settings.yaml"):
        (tmp_path / "project" / name).write_text("old\n")
    return tmp_path / "project"


def test_files_keep_their_mode_and_nothing_is_left_behind(root):
    (root / "a.py").chmod(0o755)
    mode = (root / "a.py").stat().st_mode
    Originals(root, ["a.py"]).write({"a.py": "new\n", "added.py": "more\n"})
    assert ((root / "a.py").read_text(), (root / "a.py").stat().st_mode) == ("new\n", mode)
    assert sorted(os.listdir(root)) == ["a.py", "added.py", "b.py", "settings.yaml"]


@pytest.mark.parametrize("name", ["b.py", "settings.yaml", "added.py"])
def test_a_file_that_changed_meanwhile_stops_all_writing(root, name):
    originals = Originals(root, ["a.py", "b.py"])
    (root / name).write_text("mine\n")
    later = (root / name).stat().st_mtime + 1
    os.utime(root / name, (later, later))
    with pytest.raises(WorkError, match=f"Nothing was written: {name} changed"):
        originals.write({"a.py": "new\n", name: "new\n"})
    assert ((root / "a.py").read_text(), (root / name).read_text()) == ("old\n", "mine\n")


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_out_of_the_project_is_not_followed(root):
    outside = root.parent / "outside.py"
    outside.write_text("old\n")
    (root / "link.py").symlink_to(outside)
    with pytest.raises(WorkError, match="outside the project"):
        Originals(root, ["link.py"]).write({"link.py": "new\n"})
    assert outside.read_text() == "old\n"


def before_replacing(monkeypatch, name, action):
    replace = Path.replace

    def watched(source, target):
        if target.name == name:
            action()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", watched)


def contents(root):
    return {file.name: file.read_text() for file in root.iterdir()}


def test_ctrl_c_waits_until_all_files_are_written(root, monkeypatch):
    before_replacing(monkeypatch, "b.py", lambda: signal.raise_signal(signal.SIGINT))
    edits = dict.fromkeys(contents(root), "new\n")
    with pytest.raises(KeyboardInterrupt):
        Originals(root, edits).write(dict(sorted(edits.items())))
    assert contents(root) == edits


def test_a_file_that_cannot_be_replaced_brings_the_others_back(root, monkeypatch):
    def refuse():
        raise PermissionError("in use")

    before_replacing(monkeypatch, "b.py", refuse)
    before = contents(root)
    with pytest.raises(WorkError, match="in use"):
        Originals(root, before).write(dict.fromkeys(["a.py", "added.py", "b.py"], "new\n"))
    assert contents(root) == before
