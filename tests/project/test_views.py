import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.errors import UsageError, WorkError
from harness.project import Views
from harness.project.views import selection, snapshot
from harness.project.views.tree import Limit


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


@pytest.fixture
def scratch(tmp_path):
    return tmp_path / "scratch"


@pytest.fixture
def share_all(monkeypatch):
    """Treat every file as a large one."""
    monkeypatch.setattr(snapshot, "PRIVATE", Limit(0, 0))


@pytest.fixture(params=["private", "shared"])
def both_ways(request):
    if request.param == "shared":
        request.getfixturevalue("share_all")


def rewrite_keeping_size(path):
    with path.open("r+b") as file:
        file.write(b"X")


def replace_by_link(path):
    path.unlink()
    path.symlink_to("nowhere")


DAMAGE = [
    rewrite_keeping_size,
    replace_by_link,
    shutil.rmtree,
    Path.unlink,
    Path.mkdir,
    lambda path: path.write_text("new"),
    lambda path: path.chmod(0),
    lambda path: path.rename(path.with_name("moved")),
    lambda path: shutil.copy2(path.with_name("a"), path),
]
NAMES = [".", "a", "b", "data", "data/a", "data/b", "new", "../beside"]


@settings(
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.tuples(st.sampled_from(DAMAGE), st.sampled_from(NAMES)), max_size=6))
def test_whatever_a_run_does_the_next_starts_afresh(root, write, scratch, both_ways, steps):
    for name in ("a", "b", "data/a", "data/b"):
        os.utime(write(name, name), (1e9, 1e9))
    before = contents(root)
    with closing(Views(root, scratch)) as views:
        with views.lease() as view:
            for damage, name in steps:
                with suppress(OSError):
                    damage(view.path / name)
        with views.lease() as view:
            assert contents(view.path) == before
            assert list(view.path.parent.iterdir()) == [view.path]
    assert contents(root) == before


def test_c_code_and_subprocesses_cannot_reach_the_originals(root, write, scratch, both_ways):
    with closing(sqlite3.connect(root / "db")) as database:
        database.execute("create table t (x)")
    write("model.pkl", "old")
    before = contents(root)
    with Views(root, scratch).lease() as view:
        with closing(sqlite3.connect(view.path / "db")) as database:
            database.execute("drop table t")
        code = "open('model.pkl', 'w').write('new')"
        subprocess.run([sys.executable, "-c", code], cwd=view.path, check=True)
        # Checked during the lease: being killed now would undo nothing.
        assert contents(root) == before != contents(view.path)


def test_links_never_lead_out_of_the_view(root, write, scratch, tmp_path):
    outside = write("../outside/x", "x").parent.resolve()
    write("data/a", "a")
    write(".git/annex/blob", "blob")
    links = {
        "absolute": root / "data",
        "annexed": ".git/annex/blob",
        "mounted": outside,
        "mounted-file": outside / "x",
        "data/loop": "..",
        "above": "..",
        "dangling": tmp_path / "gone",
        "../outside/loop": outside,
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    views = Views(root, scratch)
    for _ in range(2):
        with views.lease() as view:
            assert (view.path / "mounted/loop/x").read_text() == "x"
            assert (view.path / "annexed").read_text() == "blob"
            for name in ("absolute/a", "annexed", "mounted/x", "mounted-file", "dangling", "above"):
                (view.path / name).write_text("changed")
            assert (view.path / "data/loop/data/a").read_text() == "changed"
    originals = [root / "data/a", root / "annexed", outside / "x"]
    assert [path.read_text() for path in originals] == ["a", "blob", "x"]
    assert not (tmp_path / "gone").exists()


def test_large_files_are_stored_once(root, write, scratch):
    os.truncate(write("big"), snapshot.PRIVATE.size + 1)
    views = Views(root, scratch)
    with views.lease() as one, views.lease() as two:
        assert (one.path / "big").samefile(two.path / "big")
        assert not (one.path / "big").samefile(root / "big")
    assert not one.spoiled and not two.spoiled


def test_a_write_to_a_shared_file_spoils_the_overlapping_runs_once(root, write, scratch, share_all):
    write("big", "old")
    views = Views(root, scratch)
    for spoiled in (True, False):
        with views.lease() as writer:
            (writer.path / "big").write_text("new")
            with views.lease() as reader:
                seen = (reader.path / "big").read_text()
        assert (reader.spoiled, writer.spoiled, seen == "new") == (spoiled,) * 3


def test_a_writer_that_was_alone_need_not_run_again(root, write, scratch, share_all):
    write("big", "old")
    views = Views(root, scratch)
    with views.lease() as view:
        (view.path / "big").write_text("new")
    assert not view.spoiled
    write("big", "edited")
    with pytest.raises(WorkError, match="changed while"), views.lease():
        pass


def test_parallel_runs_that_are_not_spoiled_saw_only_themselves(root, write, scratch, both_ways):
    for number in range(8):
        write(f"log{number}", "start")
    views = Views(root, scratch)

    def run(number):
        while True:
            with views.lease() as view:
                with (view.path / f"log{number % 8}").open("a") as file:
                    file.write("!")
                seen = sorted(contents(view.path).values())
            if not view.spoiled:
                return seen

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(run, range(48))) == [[b"start"] * 7 + [b"start!"]] * 48


def test_an_overlay_lasts_one_lease(root, write, scratch, both_ways):
    write("train.py", "old")
    views = Views(root, scratch)
    with views.lease() as other, views.lease({"train.py": b"new", "x/y.py": b""}) as view:
        assert contents(view.path) == {"train.py": b"new", "x": None, "x/y.py": b""}
        assert contents(other.path) == contents(root)
    with views.lease() as one, views.lease() as two:
        assert contents(one.path) == contents(two.path) == {"train.py": b"old"}


def test_edits_arrive_only_with_a_refresh(root, write, scratch, both_ways):
    for name in ("train.py", "gone/a", "becomes-folder"):
        write(name, "old")
    before = contents(root)
    views = Views(root, scratch)
    assert not views.refresh()
    shutil.rmtree(root / "gone")
    (root / "becomes-folder").unlink()
    for name in ("train.py", "gone", "becomes-folder/a"):
        write(name, "newer")
    with views.lease() as view:
        assert contents(view.path) == before
        assert views.refresh()
    assert view.spoiled
    with views.lease() as view:
        assert contents(view.path) == contents(root)


def test_what_no_script_reads_is_left_out(root, write):
    for name in (
        ".git/HEAD",
        "env/pyvenv.cfg",
        "memo/func_code.py",
        "raw/a",
        "src/raw",
        "src/a.log",
    ):
        write(name)
    if hasattr(os, "mkfifo"):
        os.mkfifo(root / "pipe")
    views = Views(root, root / "scratch", ["/raw/", "*.log"])
    with views.lease() as view:
        assert set(contents(view.path)) == {"src", "src/raw"}
    assert not views.refresh()


def test_too_large_a_project_is_refused_before_any_copy(root, write, scratch):
    write("train.py")
    os.truncate(write("raw/huge"), selection.LIMIT.size + 1)
    with pytest.raises(UsageError, match=r'exclude = \["/raw"\]'):
        Views(root, scratch)
    assert contents(scratch) == {}


@pytest.mark.parametrize("known_place", [True, False])
def test_from_clutter_comes_what_the_code_names(root, write, scratch, monkeypatch, known_place):
    if known_place:
        monkeypatch.setenv("TMPDIR", str(root))
    write("helper.py", "open(f'{HERE}/data/x.csv'); glob('part-*.csv'); f'{n}r'")
    script = write("train.py", "import helper")
    write("small.txt")
    os.truncate(write("film.mkv"), selection.LIMIT.size + 1)
    for name in ("data/x.csv", "part-1.csv", "given.csv", "other/x.csv"):
        os.truncate(write(name), selection.SMALL.size + 1)
    views = Views(root, scratch, scripts=[script], arguments=["--input=given.csv"])
    with views.lease() as view:
        assert set(os.listdir(view.path)) == set(os.listdir(root)) - {"film.mkv", "other"}


def test_a_dvc_project_stays_one_without_its_own_settings(root, write, scratch):
    write(".dvc/config", "[remote]\npassword = secret\n")
    write(".dvc/config.local", "password = secret\n")
    views = Views(root, scratch)
    for _ in range(2):
        with views.lease() as view:
            (config,) = (view.path / ".dvc").iterdir()
            assert "no_scm = true" in config.read_text()
            assert "secret" not in config.read_text()
    views.close()
