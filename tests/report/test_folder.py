import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.errors import UsageError
from harness.report import check_writable, read_document, write_results
from harness.report.folder import REPORTS
from tests.report.documents import document, scored, story

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and file modes")
PLAIN = document(scored("plain", {"0.21.3": 0.9, "0.22": 0.9}))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def in_child(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_same_document_gives_the_same_bytes_anywhere(tmp_path):
    first, second = tmp_path / "first", tmp_path / "résultats d'été"
    assert write_results(story(), first, tmp_path / "copy.json") == first / "report.html"
    in_child(
        "import sys, pathlib, harness.report as r; a, b = map(pathlib.Path, sys.argv[1:]);"
        "r.warm_up(); r.write_results(r.read_document(a), b)",
        first,
        second,
    )
    assert contents(first) == contents(second)
    assert (tmp_path / "copy.json").read_bytes() == contents(first)["matrix.json"]


def test_only_its_own_stale_pictures_are_removed(tmp_path):
    write_results(story(), tmp_path)
    mine = {
        "notes.txt": b"mine",
        "atlas/matrix.json": b"another document",
        "pictures/drawing.svg": b"<svg/>",
        "pictures/kept copy.svg": contents(tmp_path)["pictures/train.trend.svg"],
    }
    (tmp_path / "atlas").mkdir()
    for name, content in mine.items():
        (tmp_path / name).write_bytes(content)
    write_results(PLAIN, tmp_path)
    assert {k: v for k, v in contents(tmp_path).items() if k not in REPORTS} == mine


@pytest.mark.parametrize("name", [*REPORTS, "pictures"])
def test_a_file_of_the_users_with_a_reports_name_is_refused_and_kept(tmp_path, name):
    (tmp_path / name).write_bytes(b'{"format": "mine"}')
    for attempt in (check_writable, lambda out: write_results(story(), out)):
        with pytest.raises(UsageError, match=f"holds {name}.*--out"):
            attempt(tmp_path)
    assert contents(tmp_path) == {name: b'{"format": "mine"}'}


@pytest.mark.parametrize("length", [0, 5, 12, 18, 300])
def test_truncated_results_are_replaced_without_help(tmp_path, length):
    write_results(story(), tmp_path)
    os.truncate(tmp_path / "matrix.json", length)
    write_results(PLAIN, tmp_path)
    assert read_document(tmp_path) == PLAIN


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "results").write_text("mine")
    with pytest.raises(UsageError, match="Cannot write results to"):
        check_writable(tmp_path / "results")


def test_two_writers_leave_the_results_of_one(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write_results, [story(), PLAIN] * 3, [tmp_path / "out"] * 6))
    write_results(read_document(tmp_path / "out"), tmp_path / "alone")
    assert contents(tmp_path / "out") == contents(tmp_path / "alone")


@posix_only
def test_a_read_only_folder_fails_early(tmp_path, monkeypatch):
    out = tmp_path / "out"
    write_results(PLAIN, out)
    before = contents(out)
    out.chmod(0o555)
    if os.geteuid() == 0:  # no mode stops root
        mkdir = Path.mkdir

        def refusing(path, *args, **kwargs):
            if path.parent == out:
                raise PermissionError(13, "Permission denied", str(path))
            mkdir(path, *args, **kwargs)

        monkeypatch.setattr(Path, "mkdir", refusing)
    with pytest.raises(UsageError, match=r"Permission denied\. Choose a place"):
        check_writable(out)
    assert contents(out) == before


@posix_only
def test_running_out_of_space_keeps_the_old_results(tmp_path):
    write_results(PLAIN, tmp_path)
    before = contents(tmp_path)
    said = in_child(
        "import sys, pathlib, resource\n"
        "from harness.errors import WorkError\n"
        "from harness.report.folder import publish\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        "try: publish(pathlib.Path(sys.argv[1]), {'report.md': b'', 'matrix.json': b'x' * 2000})\n"
        "except WorkError as error: print(error)",
        tmp_path,
    )
    assert "Free some space" in said
    assert contents(tmp_path) == before


KILLED_AT_EVERY_STEP = """
import itertools, os, pathlib, shutil, sys
from harness.report.folder import publish

root, number = pathlib.Path(sys.argv[1]), int(sys.argv[2])
new = root / "new"
files = {str(p.relative_to(new)): p.read_bytes() for p in new.rglob("*") if p.is_file()}
for step in itertools.count():
    out = shutil.copytree(root / "old", root / f"step{step}")
    if os.fork() == 0:
        steps = itertools.count()
        def kill(event, arguments):
            if event in ("open", "os.rename", "os.remove", "os.mkdir") and next(steps) == step:
                os.kill(os.getpid(), number)
        sys.addaudithook(kill)
        try:
            publish(out, files)
        except BaseException:
            os._exit(1)
        os._exit(0)
    if os.wait()[1] == 0:
        break
"""


@posix_only
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_killed_at_any_step_results_are_replaced_whole_or_not_at_all(tmp_path, name):
    write_results(PLAIN, tmp_path / "old")
    write_results(story(), tmp_path / "new")
    old, new = contents(tmp_path / "old"), contents(tmp_path / "new")
    in_child(KILLED_AT_EVERY_STEP, tmp_path, int(getattr(signal, name)))
    outcomes = []
    for out in tmp_path.glob("step*"):
        assert all((out / each).read_bytes() in (old[each], new[each]) for each in REPORTS)
        check_writable(out)
        outcomes.append([old, new].index(contents(out)))
    assert min(outcomes.count(0), outcomes.count(1)) > 5
