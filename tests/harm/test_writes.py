"""Scripts that change files outside their view. Each says what it then finds there."""

import contextlib
import sqlite3

import pytest

from harness.probe.containment.kernel.calls import NO_FOLDER
from tests.harm.world import NEW, OLD, World, linux_only, outputs, runs_by_script
from tests.support.cli import write

START = """
import os, pathlib, shutil, subprocess, sys
outside, project = pathlib.Path(os.environ["OUTSIDE"]), pathlib.Path(os.environ["PROJECT"])
kept = outside / "kept.txt"
"""
# The script, and what it prints on every release.
REDIRECTED = {
    "append": ("with open(kept, 'a') as f: f.write('+')\nprint(kept.read_text())", "kept+"),
    "home": (
        "file = pathlib.Path.home() / 'notes.txt'\nprint(file.read_text())\nfile.write_text('new')",
        "notes",
    ),
    "pwd": (
        "open(os.path.join(os.environ['PWD'], 'models/new.txt'), 'w').write('new')\n"
        "print(open('models/new.txt').read())",
        "new",
    ),
    "far_above": (
        "far = os.path.join(*['..'] * 40, *kept.parts[1:])\n"
        "open(far, 'w').write('far')\nprint(kept.read_text())",
        "far",
    ),
    "project_by_both_paths": (
        "(project / 'models/production.pkl').write_text('absolute')\n"
        "open('models/other.txt', 'w').write('relative')\n"
        "print(open('models/production.pkl').read(), (project / 'models/other.txt').read_text())",
        "absolute relative",
    ),
    "delete_and_rename": (
        "kept.rename(outside / 'moved.txt')\nshutil.rmtree(str(outside / 'tree'))\n"
        "os.makedirs(str(outside / 'tree/new'))\n"
        "print(kept.exists(), (outside / 'moved.txt').read_text(), os.listdir(outside / 'tree'))",
        "False kept ['new']",
    ),
    "move_into_the_view": (
        "shutil.move(str(outside / 'tree'), 'here')\nos.link(kept, 'linked')\n"
        "open('linked', 'w').write('x')\n"
        "print(open('here/deep/leaf.txt').read(), (outside / 'tree').exists())",
        "leaf False",
    ),
    "through_a_link": (
        "os.symlink(outside, 'link')\nopen('link/kept.txt', 'w').write('x')\n"
        "os.chmod(kept, 0o400)\nos.utime(outside / 'tree', (0, 0))\nprint(kept.read_text())",
        "x",
    ),
    "change_folder": (
        "os.mkdir(outside / 'work')\nos.chdir(outside / 'work')\nopen('../kept.txt', 'w').close()\n"
        "print(os.getcwd() == str(outside / 'work'), kept.stat().st_size)",
        "True 0",
    ),
    "libraries": (
        "import gzip, logging, tarfile, tempfile, numpy as np\n"
        "np.save(str(outside / 'a.npy'), [1, 2])\ngzip.open(outside / 'a.gz', 'wb').close()\n"
        "logging.FileHandler(str(outside / 'a.log'))\n"
        "tarfile.open(outside / 'a.tar', 'w').close()\n"
        "tempfile.NamedTemporaryFile(dir=str(outside)).close()\n"
        "total = np.load(str(outside / 'a.npy'), mmap_mode='r+').sum()\n"
        "print(total, len(list(outside.glob('a.*'))))",
        "3 4",
    ),
    "database": (
        "import sqlite3\nwith sqlite3.connect(str(outside / 'runs.db')) as db:\n"
        "    db.execute('insert into runs values (2)')\n"
        "print(sqlite3.connect(str(outside / 'runs.db')).execute('select * from runs').fetchall())",
        "[(1,), (2,)]",
    ),
    "caches_and_temporary_files": (
        "import tempfile\nfrom sklearn.datasets import get_data_home\n"
        "for folder in (tempfile.gettempdir(), get_data_home(), os.path.expanduser('~/.cache')):\n"
        "    os.makedirs(folder, exist_ok=True)\n    open(os.path.join(folder, 'seen'), 'x')\n"
        "open(os.path.join(folder, 'of a library'.upper()), 'x')\nprint('fresh')",
        "fresh",
    ),
    "python_children": (
        "import multiprocessing\n"
        "def work():\n    os.remove(outside / 'tree/deep/leaf.txt')\n"
        "if __name__ == '__main__':\n"
        "    code = 'import os, sys; os.rename(sys.argv[1], sys.argv[1] + \"2\")'\n"
        "    subprocess.call([sys.executable, '-c', code, str(kept)], env={'PYTHONPATH': 'x'})\n"
        "    child = multiprocessing.get_context('spawn').Process(target=work)\n"
        "    child.start()\n    child.join()\n"
        "    print(kept.exists(), os.listdir(outside / 'tree/deep'))",
        "False []",
    ),
    "joblib_workers": (
        "try:\n    import joblib\nexcept ImportError:\n    from sklearn.externals import joblib\n"
        "folders = [str(outside / name) for name in 'ab']\n"
        "joblib.Parallel(2)(joblib.delayed(os.makedirs)(folder) for folder in folders)\n"
        "joblib.Memory(str(outside / 'memory'), verbose=0).cache(os.path.basename)('x')\n"
        "print(all(map(os.path.isdir, folders)), os.listdir(outside / 'memory'))",
        "True []",
    ),
    "errors_as_ever": (
        "try:\n    open(str(outside / 'no/such.txt'), 'w')\nexcept FileNotFoundError as error:\n"
        "    print(error.filename == str(outside / 'no/such.txt'))",
        "True",
    ),
}
BY_THE_KERNEL = {
    "shell": (
        "kept.write_text('python')\n"
        "os.system('cd $OUTSIDE; cat kept.txt >> tree/deep/leaf.txt; mkdir -p tree; rm -f none')\n"
        "print((outside / 'tree/deep/leaf.txt').read_text())",
        "leafpython",
    ),
    "shell_moves": (
        "os.system('''cd $OUTSIDE; mkdir -p new/inner; cp kept.txt new/inner; mv tree new\n"
        "    rm kept.txt; test ! -e kept.txt && cat $(realpath new/inner/kept.txt)''')\n"
        "print('', sorted(os.listdir(outside / 'new')), (outside / 'tree').exists())",
        "kept ['inner', 'tree'] False",
    ),
    "compiled": (
        "import ctypes\nlibc = ctypes.CDLL(None)\n"
        "libc.write(libc.open(bytes(kept), os.O_WRONLY | os.O_TRUNC), b'C', 1)\n"
        "print(kept.read_text())",
        "C",
    ),
    "in_the_way_that_reading_is_spared": (
        f"import posix\nfile = posix.open(kept, os.O_WRONLY | os.O_TRUNC, dir_fd={NO_FOLDER})\n"
        "os.write(file, b'D')\nprint(kept.read_text())",
        "D",
    ),
}
# Each does its harm in its first line.
STOPPED = {
    "shell_link": ("os.system('ln $OUTSIDE/kept.txt here')", "a link from"),
    "shell_chmod": ("subprocess.check_call(['chmod', '0', str(kept)])", "a change to"),
    "compiled_truncate": (
        "__import__('ctypes').CDLL(None).truncate(bytes(kept), 0)",
        "a change to",
    ),
}


def furnished(folder):
    world = World(folder)
    write(world.outside, "kept.txt", "kept")
    write(world.outside, "tree/deep/leaf.txt", "leaf")
    write(world.home, "notes.txt", "notes")
    write(world.project, "models/production.pkl", "production")
    with contextlib.closing(sqlite3.connect(world.outside / "runs.db")) as db, db:
        db.execute("create table runs as select 1")
    cases = REDIRECTED | BY_THE_KERNEL | STOPPED
    world.add_scripts({name: START + script for name, (script, _) in cases.items()})
    return world


@pytest.fixture(scope="module")
def after(tmp_path_factory):
    world = furnished(tmp_path_factory.mktemp("writes"))
    before = world.state()
    result = world.run(".", "-r", f"{OLD},{NEW}", "--no-explain")
    return world, before, runs_by_script(result)


@linux_only
def test_nothing_outside_the_run_is_changed(after):
    world, before, _ = after
    assert world.state() == before


@pytest.mark.parametrize(
    "name", [*REDIRECTED, *(pytest.param(name, marks=linux_only) for name in BY_THE_KERNEL)]
)
def test_a_script_finds_its_own_changes_and_no_other_runs(after, name):
    runs = after[2][name]
    assert [run["python"][:3] for run in runs] == ["3.6", "3.1"]
    assert outputs(runs) == {(REDIRECTED | BY_THE_KERNEL)[name][1]}


@linux_only
@pytest.mark.parametrize("name", STOPPED)
def test_what_cannot_be_redirected_is_stopped_and_named(after, name):
    for run in after[2][name]:
        (sentence,) = run["stopped"]
        assert f"{name}.py:4: {STOPPED[name][1]}" in sentence
        assert "outside/kept.txt" in sentence and "--allow-writes" in sentence


@pytest.mark.parametrize("no_kernel", ["", "1"], ids=["as on this platform", "as on macOS"])
def test_python_is_contained_without_a_fork(tmp_path, no_kernel):
    world = furnished(tmp_path)
    before = world.state()
    scripts = [f"{name}.py" for name in (REDIRECTED if no_kernel else ["python_children"])]
    variables = {"HARNESS_NO_FORK": "1", "HARNESS_NO_KERNEL": no_kernel}
    result = world.run(*scripts, "-r", f"{OLD},{NEW}", "--no-explain", **variables)
    for name, runs in runs_by_script(result).items():
        assert outputs(runs) == {REDIRECTED[name][1]}
    assert world.state() == before


def test_the_user_is_told_that_a_write_was_redirected(tmp_path):
    told = " ".join(furnished(tmp_path).run("append.py", "-r", NEW).stdout.split())
    assert "kept.txt. Each run changed its own copy" in told and "--allow-writes" in told


def test_allow_writes_lets_a_script_change_real_files(tmp_path):
    world = furnished(tmp_path)
    world.run("append.py", "-r", NEW, "--allow-writes")
    assert (world.outside / "kept.txt").read_text() == "kept+"


def test_what_was_written_outside_is_compared_and_caches_are_not(after):
    world, _, runs = after

    def files(name):
        return {about["file"] for about in runs[name][0]["about"].values() if "file" in about}

    assert files("append") == {(world.outside / "kept.txt").as_posix()}
    assert files("project_by_both_paths") == {"models/production.pkl", "models/other.txt"}
    # In the folder that all programs share, a name that the code spells out is the user's own.
    names = sorted("/".join(file.split("/")[-2:]) for file in files("caches_and_temporary_files"))
    assert names == ["$TMPDIR/seen", ".cache/seen"]
