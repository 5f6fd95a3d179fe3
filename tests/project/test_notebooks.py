"""Notebooks as the host translates them and the probe runs them, beside IPython itself."""

import ast
import builtins
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness.probe.entries.notebook import Notebook
from harness.project import read_source
from harness.project.sources import shell

posix = pytest.mark.skipif(os.name != "posix", reason="uses the commands of a POSIX shell")

# Each is a notebook, with "---" between its cells, that leaves something in `x`.
LIKE_IPYTHON = [
    "%time x = 3",
    "x = %time 1 + 2",
    "%time x = max(1,\\\n 3)",
    "x = 3\n%timeit -n 1 -r1 x = 4",
    "x = 3\n%timeit -n1 -r1 for x in range(9): y = x",
    "x = 3---%%timeit -n1 -r1 y = 2\nx = y\ndef f(): pass---x = [x, 'y' in dir(), 'f' in dir()]",
    "x = []\nfor i in (1, 2):\n    %timeit -n1 -r1 i = 0; x.append(i)\n    x.append(i)",
    "def f(n):\n    %timeit -n1 -r1 n = 0\n    return n\nx = f(3)",
    "r = %timeit -o -n1 -r1 len('')\nx = r.loops",
    "%timeit -n1 -r1 -v r len('')\nx = r.repeat",
    "%prun -q -D out.prof x = 3",
    "\n%%capture out\n%%time\nx = 3",
    "%load_ext autoreload\nlen?\n??len\nx = 3",
    "a = [1]---a[0]?---x = 3",
    "  x = 1\n  x += 2",
    "x = (7\n% 4)",
    "x = 7 \\\n% 4",
    "x = 3 * (1\n!= 2)  # really?",
    "x = len('''\n!\n''')",
    "# it's (\n%time x = 3",
    "time = 4\ntime -= 1\nrun = [time]\nrun [0]\nx = time",
    "n = 3\n%env SIZE=$n\nimport os\nx = os.environ['SIZE']",
    "n = [3, 4]\n%env SIZE={n[1:]}-$$n\nimport os\nx = os.environ['SIZE']",
    "%env SIZE=$unknown\nimport os\nx = os.environ['SIZE']",
    "pwd---ls---x = 3",
    "ls = 3---ls---x = ls",
    ">>> x = max(1,\n... 3)",
    "In [1]: x = 3",
    "import asyncio\nx = await asyncio.sleep(0, 3)",
    "y = 1---%reset -f---x = 'y' in dir()",
    "mkdir out---import os, types\nc = types.SimpleNamespace(to='out')\n%cd {c.to}\n"
    "p = %pwd\nx = os.path.basename(p)",
    "%%writefile tool.py\nimport sys\nx = sys.argv[1:]---a = '-n 3'\n%run tool.py $a 'b c'",
    "%%writefile tool.py\nx = __name__---%run -m tool",
    "%%writefile tool.py\nimport sys\nx = sys.argv[1:]---%run -t -N 1 tool.py -m 2",
    "%%writefile tool.py\nimport sys\nx = sys.argv[1:]---%run -t -m tool -N 2",
    "%%writefile tool.py\nx = __name__---%run -n tool.py",
    "%%capture out\nimport sys\nprint(3)\nprint(4, file=sys.stderr)---print(5)\n"
    "x = [out.stdout, out.stderr]",
    "%%capture --no-stdout out\nprint(3)---x = out.stdout",
    "y = 1---%xdel y\nx = 'y' in dir()",
    "%load_ext autoreload\n%autoreload 2---%%writefile again.py\nN = 1\ndef f(): return 1\n"
    "class C:\n    def g(self): return 1---import again\nfrom again import N, f, C\nc = C()---"
    "%%writefile again.py\nN = 22\ndef f(): return 2\nclass C:\n    def g(self): return 2---"
    "x = [again.N, N, f(), c.g()]",
]
if os.name == "posix":
    LIKE_IPYTHON += [
        "!mkdir -p out/a && touch out/a/f---x = {}\nx['a'] = !ls out/a",
        "for n in 'ab':\n    !echo {n} >> log\nx = open('log').read()",
        "%%bash\n# it's made here\nmkdir d\ncd d\necho 3 > f---x = open('d/f').read()",
        "%%writefile s.py\nimport sys\nprint(sys.argv[1])---n = 3\nx = !python s.py $n\nx = x.s",
    ]

IN_IPYTHON = """
import json, os, sys, tempfile
from IPython.core.interactiveshell import InteractiveShell

shell, found = InteractiveShell.instance(), {}
for book in json.loads(sys.argv[1]):
    shell.reset()
    os.chdir(tempfile.mkdtemp(dir=sys.argv[2]))
    sys.path.insert(0, os.getcwd())
    for cell in book.split("---"):
        shell.run_cell(cell).raise_error()
    found[book] = shell.user_ns["x"]
with open(os.path.join(sys.argv[2], "found.json"), "w") as file:
    json.dump(found, file)
"""
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


@pytest.fixture(scope="module")
def in_ipython(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ipython")
    variables = os.environ | {"IPYTHONDIR": str(folder), "PATH": PATH}
    command = [sys.executable, "-c", IN_IPYTHON, json.dumps(LIKE_IPYTHON), folder]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((folder / "found.json").read_text())


@pytest.fixture
def run(root, notebook, monkeypatch):
    """Run cells as the probe does, and give the variables and the cells."""
    monkeypatch.chdir(root)
    monkeypatch.setenv("PATH", PATH)
    monkeypatch.setenv("SIZE", "")
    monkeypatch.setattr(sys, "path", [str(root), *sys.path])
    (root / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(root / "tmp"))

    def run(*codes):
        variables = {}
        book = Notebook(str(root), variables)
        monkeypatch.setattr(builtins, "__notebook__", book, raising=False)
        cells = read_source(notebook(*codes)).cells
        for original, cell in zip(codes, cells, strict=True):
            assert cell.code.count("\n") == original.count("\n")
            ast.parse(cell.code, feature_version=(3, 7))
            book.run_cell(cell.code)
        return variables, cells

    return run


@pytest.mark.parametrize("book", LIKE_IPYTHON)
def test_a_notebook_ends_as_it_does_in_ipython(run, in_ipython, book):
    variables, cells = run(*book.split("---"))
    assert variables["x"] == in_ipython[book]
    assert not any(cell.unrun for cell in cells)


@pytest.mark.parametrize(
    "code",
    [
        "!wget http://example.invalid/data.csv",
        "for _ in [1]:\n    !make \\\n train",
        "files = !aws s3 ls",
        "%%bash\ntouch made\ncurl example.invalid",
        "%%bash\nfor n in a; do touch made; done",
        "%%R\nx <- 1",
        "%time !./train.sh",
        "%store -r x",
        "!jupyter nbconvert --to notebook --execute train.ipynb",
        "!touch made $(./train.sh)",
        "!touch made a#b; ./train.sh",
        "!touch made ~/made",
        "!echo 1 > /made",
        "!find . -delete",
        "!pip install tool && touch made",
        "!python -m spacy download en",
        "if False: get_ipython().system('python train.py')",
        "if False: get_ipython().run_cell_magic('time', '', 'x = 1')",
    ],
)
def test_work_that_cannot_be_run_is_marked(run, root, code):
    (cell,) = run(code)[1]
    assert len(cell.unrun) == 1
    assert cell.skipped == cell.unrun
    assert not (root / "made").exists()


@pytest.mark.parametrize(
    "code",
    [
        "%matplotlib inline",
        "!pip install -q 'pandas>=1' | tail -1",
        "!{sys.executable} -m pip install pandas > /dev/null 2>&1",
        "pip install pandas",
        "!uv add pandas",
        "!nvidia-smi",
        "!python --version",
        "!ls -l /data | head",
        "cat notes.txt",
        "x = np.mean?",
        "!jupyter nbconvert --to html book.ipynb",
        "!dot -Tpng tree.dot -o tree.png",
        "!conda env list",
        "%store model",
        "%debug",
        "%autoreload 2",
        "%%script false\nfit()",
        "if False: get_ipython().run_line_magic('matplotlib', 'inline')",
    ],
)
def test_a_harmless_line_is_not_marked(run, code):
    (cell,) = run(code)[1]
    assert cell.unrun == []
    assert cell.installs == (["pandas"] if "pandas" in code else [])


@posix
@pytest.mark.parametrize(
    "line",
    [
        "!rm {kept}",
        "!rm ../kept",
        "!cd .. && rm kept",
        "!echo > $kept",
        "%cd ..\n!rm kept",
        "!rm $NO../kept",
    ],
)
def test_a_shell_line_changes_nothing_outside_the_project(run, root, line):
    (kept := root.parent / "kept").write_text("mine")
    with pytest.raises(PermissionError, match="outside the project"):
        run(f"kept = {str(kept)!r}\n{line}")
    assert kept.read_text() == "mine"


@posix
def test_a_python_program_prints_results_and_its_failure_counts(run, write, capfd):
    script = write("src/train.py", "print(0.5)")
    (cell,) = run("!cd src && python train.py")[1]
    assert (cell.runs, capfd.readouterr().out) == ([script], "0.5\n")
    write("src/train.py", "1 / 0")
    with pytest.raises(ChildProcessError, match="ZeroDivisionError"):
        run("!python src/train.py | tail")


def test_another_notebook_shares_its_variables_and_its_unrun_lines(run, notebook):
    notebook("y = 5\n%timeit y = 6", "!make", name="sub dir/other.ipynb")
    variables, cells = run("%cd sub dir", "%run ./other.ipynb")
    assert variables["y"] == 5
    assert cells[1].unrun == ["`!make` was not run, in other.ipynb"]


def test_a_file_can_be_appended_to(run):
    variables, _ = run("%%writefile t.py\nx = 1", "%%writefile -a t.py\nx += 2", "%run t")
    assert variables["x"] == 3


def test_on_windows_a_backslash_is_part_of_a_path(monkeypatch):
    monkeypatch.setattr(os, "sep", "\\")
    assert shell.split_words(r'lib\prep.py "..\my data"') == [r"lib\prep.py", r"..\my data"]
