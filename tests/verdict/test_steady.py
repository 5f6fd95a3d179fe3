"""Both sides get the same clock and entropy, and the code does what it would do without that."""

import pytest

from tests.gate.projects import check, outcomes
from tests.support.cli import harness, write
from tests.verdict.scripts import write_all

RELEASES = "1.3.1,1.3.2"
PRELUDE = """\
import datetime, json, logging, os, random, secrets, subprocess, sys, threading, time, timeit, uuid
import numpy as np, sklearn
from sklearn.naive_bayes import GaussianNB

is_new = sklearn.__version__ == "1.3.2"
X, y = np.arange(12.0)[:, None], [0, 1] * 6
model = GaussianNB().fit(X, y)
"""
# Each fails, or differs, unless the readings are both steady and true.
SAME = {
    "stamps": "print(time.strftime('run_%Y%m%d_%H%M%S'), time.time_ns(), datetime.datetime.now(),"
    " datetime.datetime.utcnow(), time.ctime(), timeit.timeit(int, number=9))",
    "stamp_of_pandas": "import pandas\nprint(pandas.Timestamp.now())",
    "today_is_today": "open('new', 'w').close()\n"
    "assert abs(datetime.datetime.now().timestamp() - os.path.getmtime('new')) < 3000\n"
    "assert type(datetime.datetime.now()) is datetime.datetime",
    "waits_wait": "began = time.monotonic()\nthreading.Event().wait(0.2)\n"
    "took = time.monotonic() - began\nassert took >= 0.19\nprint(took)",
    "deadline": "end, turns = time.time() + 0.2, 0\n"
    "while time.time() < end:\n    time.sleep(0.001)\n    turns += 1\nprint(turns)",
    "log_in_a_child": "subprocess.run([sys.executable, '-c', 'import logging, time; logging."
    'basicConfig(format="%(asctime)s — %(process)d"); logging.error(1); print(time.time())\'])',
    "folder_of_a_run": "name = uuid.uuid4().hex[:8]\nos.mkdir(name)\n"
    "json.dump([secrets.token_hex(4)], open(name + '/m.json', 'w'))",
    "identifiers_are_distinct": "code = 'import uuid; print(uuid.uuid4())'\n"
    "made = {subprocess.check_output([sys.executable, '-c', code]) for _ in range(2)}\n"
    "assert len(made | {uuid.uuid4(), uuid.uuid4()}) == 4",
    "repeats_are_distinct": "code = 'import random; print(random.random())'\n"
    "assert len({subprocess.check_output([sys.executable, '-c', code]) for _ in 'ab'}) == 2",
    "generators": "print(np.random.default_rng().random(), np.random.RandomState().rand(),"
    " random.Random().random(), random.SystemRandom().random())",
    "process_id": "os.kill(os.getpid(), 0)\nprint('process', os.getpid(), f'({os.getpid()})')",
    "fit_times_of_workers": "from sklearn.model_selection import cross_validate\n"
    "print(f'{cross_validate(model, X, y, cv=2, n_jobs=2)}')",
    "draws_of_workers": "from joblib import Parallel, delayed\n"
    "tasks = [delayed(lambda: np.random.rand() + random.random())() for _ in range(9)]\n"
    "drawn = [each for _ in 'ab' for each in Parallel(2)(tasks)]\n"
    "assert len(set(drawn)) == 18\nprint(drawn)",
    "another_programs_clock": "os.system('date +%N')",
    "pickled_clock": "import pickle\nheld = time.time, os.urandom, datetime.datetime.now\n"
    "assert pickle.loads(pickle.dumps(held)) == held",
    "size_of_an_object": "print(sys.getsizeof(bytes(100 + is_new)))",
}
CHANGED = {
    "predicted_date": "print(datetime.datetime.now() + datetime.timedelta(hours=5 + is_new))",
    "sum_with_a_duration": "began = time.time()\nprint(time.time() - began + is_new)",
    "bootstrap": "rows = np.random.Generator(np.random.PCG64()).integers(12, size=99)\n"
    "print(X[rows].mean() * (-1) ** is_new)",
    "score_after_a_date": "open(f'model_{datetime.date.today()}_{0.5 + is_new}', 'w').close()",
}
# The device is read as a file, so nothing holds it steady.
UNSTEADY = {"device": "print(int.from_bytes(open('/dev/urandom', 'rb').read(6), 'big') / 7)"}
EXPECTED = (
    dict.fromkeys(SAME, "same")
    | dict.fromkeys(CHANGED, "changed")
    | dict.fromkeys(UNSTEADY, "incomplete")
)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("steady")
    files = write_all(folder, PRELUDE, SAME | CHANGED | UNSTEADY)
    return check(folder, *files, "-r", RELEASES, "-j", "1", status=3)


@pytest.mark.parametrize("name", EXPECTED)
def test_each_script_gets_its_outcome(result, name):
    (ruling,) = (r for r in result.document["gate"]["rulings"] if r["scenario"] == name)
    assert ruling["outcome"] == EXPECTED[name], ruling["summary"]


def test_seeds_are_spoken_of_only_where_a_generator_was_seen(result):
    verdict = result.document["verdict"]
    assert "generators.py:8" in verdict["detail"] and "bootstrap.py:8" in verdict["detail"]
    (gap,) = verdict["gaps"]
    assert gap.startswith("device") and "seed" not in gap


def test_a_stored_run_is_not_used_with_other_variables_or_another_clock(tmp_path):
    write(tmp_path, "pyproject.toml", '[tool.harness.inputs]\n"job.py" = []\n"now.py" = []\n')
    scripts = {
        "job": "print(1 + is_new * int(os.environ['SCALE']))",
        "now": "print(time.time())",
    }
    files = write_all(tmp_path, PRELUDE, scripts)

    def run(releases, scale):
        flags = "-r", releases, "--no-explain", "-j", "1"
        return harness("run", *files, *flags, cwd=tmp_path, env={"SCALE": scale}, status=None)

    run("1.3.2", "0")
    assert run(RELEASES, "50").document["verdict"]["outcomes"] == {"job": "changed", "now": "same"}


def test_real_files_get_new_names_in_every_run(tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    code = f"began = time.time()\nos.mkdir({str(outside)!r} + '/' + uuid.uuid4().hex)\n"
    files = write_all(tmp_path / "project", PRELUDE, {"job": code + "print(time.time() - began)"})
    flags = "-r", RELEASES, "-j", "1", "--allow-writes"
    assert outcomes(check(tmp_path / "project", *files, *flags, status=0)) == {"job": "same"}
    assert len(list(outside.iterdir())) == 2
