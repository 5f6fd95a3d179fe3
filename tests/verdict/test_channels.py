"""A change that is planted in any channel is seen, whatever noise stands beside it.

The scripts stand in for a release that changes one result: they look at the version.
"""

import contextlib
import random
import sqlite3

import pytest

from tests.verdict.scripts import checked

SEED = 20
RELEASES = "1.3.1,1.3.2"

PRELUDE = """\
import csv, gzip, json, logging, os, pickle, sqlite3, subprocess, sys, tarfile, time, uuid, zipfile
import joblib, numpy as np, sklearn
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from harness import record

StandardScaler().fit([[0.0], [1.0]])
began = time.time()


def table(rows, name="out.csv", **dialect):
    with open(name, "w", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


def frame():
    import pandas
    return pandas.DataFrame({"result": [result], "noise": [noise]})


"""

# Each puts out `result`, most of them next to `noise`.
CHANNELS = {
    "print": "print('result', result, 'noise', noise)",
    "print_list": "print([result, noise])",
    "print_label": "print('Name:', result)",
    "print_key": "print({str(result): 1, 'noise': noise})",
    "print_frame": "print(frame())",
    "stdout_bytes": "sys.stdout.buffer.write(('%s %s' % (result, noise)).encode())",
    "stdout_descriptor": "os.write(1, ('%s %s' % (result, noise)).encode())",
    "stderr": "print(result, noise, file=sys.stderr)",
    "logging": "logging.basicConfig(format='%(asctime)s %(message)s'); logging.error(result)",
    "log_file": "logging.basicConfig(filename='a.log', format='%(created)f %(message)s')"
    "\nlogging.error(result)",
    "warning": "import warnings; warnings.warn('result: %s' % result)",
    "child": "subprocess.run([sys.executable, '-c', 'print(%r)' % result])",
    "record": "record('out', {'param_count': result, 'noise': noise})",
    "record_object": "class Box: pass\nbox = Box(); box.held = result; record('out', [box, 1])",
    "caught": "try:\n    raise ValueError(result)\nexcept ValueError:\n    pass",
    "csv": "table([['result', 'noise'], [result, noise]])",
    "csv_title": "table([['Report'], ['result', 'noise'], [result, noise], ['End']])",
    "csv_same_header": "table([['x', 'x', 'noise'], [result, 1, noise]])",
    "csv_one_row": "table([['result', result]], 'OUT.CSV')",
    "csv_ragged": "table([['a'], [1, 2, result], [3, 4]], delimiter=';')",
    "csv_long": "table([[n, result if n == 150000 else 'yes'] for n in range(160000)])",
    "csv_many": "for n in range(25): table([['x'], [result if n == 24 else n]], 'part%d.csv' % n)",
    "csv_above": "table([['result'], [result]], '../out.csv')",
    "json": "json.dump({'result': result, 'noise': noise}, open('out.json', 'w'))",
    "json_lines": "open('out.jsonl', 'w').write('{}\\n' + json.dumps([result, noise]))",
    "yaml": "import yaml; yaml.safe_dump({'result': result, 'noise': noise}, open('a.yml', 'w'))",
    "text": "open('out.txt', 'w').write('result %s, noise %s' % (result, noise))",
    "file_name": "open('out %s.txt' % ascii(result).replace(chr(92), ''), 'w').close()",
    "npy": "np.save('out.npy', [result])",
    "npz": "np.savez_compressed('out.npz', result=result, noise=noise)",
    "parquet": "frame().to_parquet('out.parquet')",
    "excel": "import openpyxl; frame().to_excel('out.xlsx')",
    "sqlite": "base = sqlite3.connect('out.db'); base.execute('create table t (result, noise)')\n"
    "base.execute('insert into t values (?, ?)', (result, noise)); base.commit()",
    "pickle": "pickle.dump({'result': result, 'noise': noise}, open('out.pkl', 'wb'))",
    "joblib": "joblib.dump([StandardScaler().fit([[1.0]]), result], 'out.joblib', compress=3)",
    "gzip": "gzip.open('out.txt.gz', 'wt').write(str(result))",
    "zip": "with zipfile.ZipFile('out.zip', 'w') as z: z.writestr('a.json', json.dumps([result]))",
    "tar": "table([['x'], [result]])\nwith tarfile.open('a.tar.gz', 'w:gz') as t: t.add('out.csv')"
    "\nos.remove('out.csv')",
    "figure": "import matplotlib.pyplot as plt; plt.bar([str(result)], [1]); plt.savefig('a.png')",
    "past_the_bound": "for n in range(110): record('n%d' % n, {str(k): k for k in range(200)})\n"
    "record('last', result)",
}
RESULTS = [
    (0.9, 0.1),
    (0.9312, 0.9317),
    (8.0, -2.0),
    (0.764, -0.764),
    (10, 99),
    (8.3e-21, 1.7e-20),
    (True, False),
    ("svm", "forest"),
    ("\u2713", "\u2717"),
    ("auc > 0.9", "auc < 0.9"),
]
NOISE = [
    "1",
    "time.time()",
    "time.time() - began",
    "time.strftime('%Y-%m-%d %H:%M:%S')",
    "os.getpid()",
    "str(uuid.uuid4())",
    "sklearn.__version__",
    "sys.executable",
]

# What only one side does. `is_new` is true on the second release.
ONE_SIDED = {
    "lost_key": "print({'a': 1} if is_new else {'a': 1, 'fraud': 17})",
    "lost_value": "record('out', {'a': 1, 'auc': None if is_new else 0.93})",
    "lost_file": "is_new or table([['x'], [1]])",
    "new_file": "is_new and table([['x'], [1]])",
    "deleted_file": "is_new and os.remove('kept.txt')",
    "lost_call": "if is_new: sys.exit()\nFunctionTransformer().fit_transform([[1.0]])",
    "loss_in_brackets": "print('profit (5)' if is_new else 'profit 5')",
    "number_as_text": "with open('a.json', 'w') as out: json.dump(['1' if is_new else 1], out)",
    "grade": "table([['rating'], ['AA-' if is_new else 'AA+']])",
    "closed_side": "print('bin', '[0, 1)' if is_new else '(0, 1]')",
    "separator": "table([['x', 'y'], [1, 2]], delimiter=';' if is_new else ',')",
    "name_of_a_series": "import pandas\npandas.Series([1], name=str(is_new)).to_pickle('a.pkl')",
    "order_of_categories": "import pandas\n"
    "grades = pandas.Categorical(['a'], sorted('ab', reverse=is_new), ordered=True)\n"
    "pandas.DataFrame({'grade': grades}).to_pickle('a.pkl')",
    "null_for_empty": "base = sqlite3.connect('n.db'); base.execute('create table t (a)')\n"
    "base.execute('insert into t values (?)', [None if is_new else '']); base.commit()",
    "lost_zeros": "table([['zip'], ['2134' if is_new else '02134']])",
    "lost_zeros_in_print": "print('zip', '2134' if is_new else '02134')",
    "exit_status": "sys.exit(int(is_new))",
    "beside_a_large_column": "FunctionTransformer(lambda X: X + [0, 500 * is_new])"
    ".fit_transform(np.array([[1.7e9, 0.5], [1.7e9, 0.1]]))",
}
# Each puts out `result` where a reader that takes only the usual part would miss it.
OUT_OF_THE_WAY = {
    "second_array": "with open('a.npy', 'wb') as out: np.save(out, [1]); np.save(out, [result])",
    "second_dump": "with open('a.joblib', 'wb') as out:\n"
    "    for n in (1, result): joblib.dump(np.array([n]), out)",
    "second_compressed_dump": "with open('a.joblib', 'wb') as out:\n"
    "    for n in (1, result): joblib.dump([n], out, compress=3)",
    "unclosed_bz2": "import bz2; out = bz2.open('a.txt.bz2', 'wt'); out.write(str(result))",
    "unclosed_gzip": "out = gzip.GzipFile('a.txt.gz', 'wb', mtime=0); out.write(b'%f' % result)",
    "unclosed_zip": "out = zipfile.ZipFile('a.zip', 'w'); out.writestr('a.txt', str(result))",
    "named_like_a_journal": "with open('lab-journal', 'w') as out: out.write(str(result))",
    "rows_in_a_log": "base = sqlite3.connect(sys.argv[0] + '.db')\n"
    "base.execute('insert into t values (?)', [result]); base.commit()",
    "picture_of_floats": "from PIL import Image\n"
    "Image.fromarray(np.full((2, 2), result, 'float32')).save('a.tif')",
    "second_frame": "from PIL import Image\n"
    "first, second = (Image.new('L', (2, 2), int(200 * n)) for n in (0, result))\n"
    "first.save('a.tif', save_all=True, append_images=[second])",
    "left_title": "import matplotlib.pyplot as plt\n"
    "plt.title(result, loc='left'); plt.savefig('a.png')",
    "inset": "import matplotlib.pyplot as plt\n"
    "plt.gca().inset_axes([0, 0, 0.5, 0.5]).plot([result]); plt.savefig('a.png')",
    "legend_of_a_figure": "import matplotlib.pyplot as plt\n"
    "plt.plot([1], label=str(result)); plt.figlegend(); plt.savefig('a.png')",
    "arrows": "import matplotlib.pyplot as plt\n"
    "plt.quiver([0], [0], [result], [1]); plt.savefig('a.png')",
    "finalizer": "class Log:\n    def __del__(self): print(result)\nlog = Log()",
    "beside_a_type": "print((result, np.dtype(float)))",
    "text_of_an_own_model": "class Model:\n    def fit(self): pass\n"
    "    def __repr__(self): return 'auc %s' % result\nprint(Model())",
}
UNREADABLE = "open('model.bin', 'wb').write(bytes([0, 255, is_new]))"


@pytest.fixture(scope="module")
def rulings(tmp_path_factory):
    draw, scripts = random.Random(SEED), {}
    for name, code in CHANNELS.items():
        (old, new), noise = draw.choice(RESULTS), draw.choice(NOISE)
        for prefix, second in (("changed_", new), ("same_", old)):
            chosen = f"result = {second!r} if is_new else {old!r}\nnoise = {noise}\n"
            scripts[prefix + name] = chosen + code
    for name, code in OUT_OF_THE_WAY.items():
        scripts["changed_" + name] = "result = 0.7 if is_new else 0.2\n" + code
        scripts["same_" + name] = "result = 0.2\n" + code
    folder = tmp_path_factory.mktemp("channels") / "project"
    folder.mkdir()
    (folder / "kept.txt").write_text("An input")
    for name in ("changed_rows_in_a_log", "same_rows_in_a_log"):
        with contextlib.closing(sqlite3.connect(folder / f"{name}.py.db")) as base:
            base.executescript("pragma journal_mode = wal; create table t (result)")
    prelude = PRELUDE + "is_new = sklearn.__version__ == '1.3.2'\n"
    scripts |= ONE_SIDED | {"unreadable": UNREADABLE}
    return checked(folder, prelude, scripts, RELEASES, "--with", "pyarrow")


@pytest.mark.parametrize("channel", [*CHANNELS, *OUT_OF_THE_WAY])
def test_a_planted_change_is_seen(rulings, channel):
    ruling = rulings["changed_" + channel]
    assert ruling["outcome"] == "changed", ruling["summary"]


@pytest.mark.parametrize("channel", [*CHANNELS, *OUT_OF_THE_WAY])
def test_the_noise_alone_is_no_change(rulings, channel):
    ruling = rulings["same_" + channel]
    assert ruling["outcome"] == "same", ruling["summary"]


@pytest.mark.parametrize("name", ONE_SIDED)
def test_what_only_one_side_does_is_a_change(rulings, name):
    assert rulings[name]["outcome"] in ("changed", "broken"), rulings[name]["summary"]


def test_a_file_that_differs_and_cannot_be_read_is_named(rulings):
    assert rulings["unreadable"]["outcome"] == "incomplete"
    assert "model.bin" in rulings["unreadable"]["summary"]
