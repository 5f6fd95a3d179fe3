"""Reading shell lines, Makefiles and dvc.yaml, without running them."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.errors import UsageError
from harness.probe.descendants.invocation import parse
from harness.project import read_source
from harness.project.commands import (
    console_scripts,
    module_by_itself,
    reach_of,
    read_stages,
    templates,
)
from tests.support.cli import write


def programs(root, line, files=(), launched=None):
    for name in ("a.py", "b.py", "c.py", "sub/d.py", "src/pkg/__init__.py", "src/pkg/e.py"):
        write(root, name, "")
    for name, text in dict(files).items():
        write(root, name, text)
    reach = reach_of(line, root, root, launched or {})
    return [path.relative_to(root).as_posix() for path in reach.programs]


@pytest.mark.parametrize(
    "words",
    [
        ["-c", "CODE", "x", "-m"],
        ["-uBc", "CODE", "x"],
        ["-W", "ignore", "-Xutf8", "-cCODE"],
        ["-O", "-m", "show", "-c"],
        ["-Bmshow", "x"],
        ["-u", "--", "show.py", "-u"],
        ["--check-hash-based-pycs", "never", "show.py"],
        ["-u", "-", "x"],
    ],
)
def test_a_command_line_is_read_as_python_reads_it(tmp_path, words):
    code = "import sys; print(sys.argv[1:], sys.flags, sys.warnoptions)"
    write(tmp_path, "show.py", code)
    words = [word.replace("CODE", code) for word in words]
    invocation = parse(words)

    def shown(arguments):
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=tmp_path, input=code, text=True
        )

    assert shown(words).startswith(str(list(invocation.arguments)))
    assert shown(words) == shown([*invocation.flags, *invocation.rest])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("python -u a.py && python3.8 b.py | tee c.py", ["a.py", "b.py"]),
        ("flake8 a.py; echo python b.py  # python c.py", []),
        ("cd sub && SEED=1 nice -n 5 python d.py", ["sub/d.py"]),
        ("for seed in 1 2; do $PYTHON a.py $seed; done", ["a.py"]),
        ("conda run -n ml python -m pkg.e", ["src/pkg/e.py"]),
        ("uv run --with rich a.py", ["a.py"]),
        ("bash -c './b.py --fast'", ["b.py"]),
        ("sh run.sh", ["c.py"]),
        ("fit --all", ["src/pkg/e.py"]),
        ("python ../elsewhere.py; python 'a.py", []),
    ],
)
def test_the_programs_of_a_line(tmp_path, line, expected):
    script = {"run.sh": "set -e\r\npython \\\n  c.py\r\nsh run.sh\r\n"}
    assert programs(tmp_path, line, script, {"fit": "pkg.e:main"}) == expected


MAKEFILE = """
    include common.mk
    SCRIPT := b
    .PHONY: all

    all: out/a.csv model  # the default
    out/%.csv: %.py
    \t@$(RUN) $< > $@
    model:
    \t-$(RUN) \\
    \t\t$(SCRIPT).py
    other: ; $(MAKE) -C sub
    loop: loop
    \t$(LOOP)
    """


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("make", {"a.py", "b.py"}),
        ("make -j 4 model SCRIPT=c", {"c.py"}),
        ("make other", {"sub/d.py"}),
        ("make -f sub/Makefile -C . nothing", set()),
        ("make loop", set()),
    ],
)
def test_the_programs_that_a_goal_leads_to(tmp_path, line, expected):
    files = {
        "Makefile": MAKEFILE,
        "common.mk": "RUN ?= $(shell command -v python3)\nLOOP = $(LOOP) $(LOOP)\n",
        "sub/Makefile": "it:\n\tpython d.py\n",
    }
    assert set(programs(tmp_path, line, files)) == expected


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"$(){}%:;=|&'\"\\#<\n\t ", "make ", "python ", "a.py", "cd "])))
def test_no_text_upsets_the_reading(tmp_path_factory, parts):
    root = tmp_path_factory.getbasetemp() / "any_text"
    text = "".join(parts)
    assert set(programs(root, f"make; {text}", {"Makefile": f"all:\n\t{text}\n{text}"})) <= {"a.py"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", "[project.scripts]\nfit = 'pkg.cli:main'"),
        ("pyproject.toml", "[tool.poetry.scripts]\nfit = {callable = 'pkg.cli:main'}"),
        ("setup.cfg", "[options.entry_points]\nconsole_scripts =\n  fit = pkg.cli:main [ml]"),
        ("setup.py", "setup(entry_points={'console_scripts': ['fit=pkg.cli:main']})"),
    ],
)
def test_console_scripts(tmp_path, name, text):
    write(tmp_path, name, text)
    assert console_scripts([tmp_path]) == {"fit": "pkg.cli:main"}


@pytest.mark.parametrize(
    ("code", "module"),
    [
        ("import os", ""),
        ("from . import zoo", "pkg.inner.train"),
        ("from ... import zoo", "src.pkg.inner.train"),
        ("try:\n    from . import zoo\nexcept ImportError:\n    import zoo", ""),
    ],
)
def test_a_file_with_relative_imports_is_a_module(tmp_path, code, module):
    write(tmp_path, "src/pkg/__init__.py", "")
    source = read_source(write(tmp_path, "src/pkg/inner/train.py", code))
    assert module_by_itself(source, tmp_path) == module


PIPELINE = """
    vars:
      - extra.json:data
      - {tool: python}
    stages:
      report:
        cmd: ${tool} report.py ${plot} \\${HOME}
        deps: [models]
      train:
        matrix:
          kind: ${kinds}
          grid: [{c: 1}, {c: 1e-3}]
        wdir: models
        cmd: fit ${item.kind} ${item.grid.c} ${data.files[0]}
        deps: [../clean]
        metrics:
          - ${key}.json: {persist: true}
      clean:
        foreach: {no: 010, uk: true}
        do:
          cmd: |
            clean ${key}
            check ${item}
          outs:
            - clean/${key}.csv
    """
PARAMS = "kinds: [svm]\r\nplot: {title: a b, grid: true, log: false, size: [4, 3], x: {y: 1}}\r\n"


@pytest.fixture
def pipeline(tmp_path):
    write(tmp_path, "dvc.yaml", PIPELINE)
    (tmp_path / "params.yaml").write_text(PARAMS, encoding="utf-8-sig", newline="")
    write(tmp_path, "extra.json", '{"data": {"files": ["x.csv"]}, "tool": "unused"}')
    return tmp_path


def test_stages_are_expanded_and_ordered(pipeline):
    stages = read_stages(pipeline, ["dvc.yaml"])
    assert [(stage.address.partition(":")[2], stage.commands) for stage in stages] == [
        ("clean@no", ["clean no", "check 10"]),
        ("clean@uk", ["clean uk", "check true"]),
        ("train@svm-grid0", ["fit svm 1 x.csv"]),
        ("train@svm-grid1", ["fit svm 0.001 x.csv"]),
        ("report", ["python report.py --title 'a b' --grid --size 4 3 --x.y 1 ${HOME}"]),
    ]
    train = stages[2]
    assert (train.folder, train.outs, train.cleared) == ("models", ["models/svm-grid0.json"], [])


def test_an_edit_of_the_parameters_reaches_the_commands(pipeline):
    edits = {"params.yaml": PARAMS.replace("svm", "tree")}
    assert read_stages(pipeline, ["dvc.yaml"], edits)[2].commands == ["fit tree 1 x.csv"]


def test_a_stage_may_need_one_of_another_file(tmp_path):
    files = {
        "dvc.yaml": "stages: {fit: {cmd: python a.py, deps: [sub/x]}, b: {cmd: python b.py}}",
        "sub/dvc.yaml": "stages: {clean: {cmd: python d.py, outs: [x]}}",
    }
    assert programs(tmp_path, "dvc repro fit", files) == ["sub/d.py", "a.py"]
    assert programs(tmp_path, "dvc repro -s fit", files) == ["a.py"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("stages: {a: {cmd: 'x ${rate}'}}", "in the stage a, .{rate} is not defined"),
        ("stages: {a: {cmd: x, image: y}}", "`image` is not understood"),
        ("stages: {a: {deps: [x]}}", "`cmd` has to be a command"),
        ("stages: {a: {cmd: x, outs: ['s3://bucket/x']}}", "not a local path"),
        ("stages: {a: {foreach: 3, do: {cmd: x}}}", "`foreach` takes a list"),
        ("vars: [{a: 1}, {a: 2}]", "`a` is defined twice"),
        ("vars: [lost.yaml]", "Cannot read .*lost.yaml"),
        ("stages: [", "malformed"),
        ("stages: [a]", "Correct the file"),
        ("a: &a [*a, *a]", "past the limit"),
        (
            "vars: [{n: [0,1,2,3,4,5,6,7,8,9]}]\n"
            "stages: {a: {cmd: x, matrix: {b: '${n}', c: '${n}', d: '${n}', e: '${n}'}}}",
            "limit of 1000 stages",
        ),
        (
            "stages: {a: {cmd: x, deps: [p], outs: [q]}, b: {cmd: x, deps: [q], outs: [p]}}",
            "need each other",
        ),
    ],
)
def test_what_is_not_understood_is_refused(tmp_path, text, words):
    write(tmp_path, "dvc.yaml", text)
    with pytest.raises(UsageError, match=words):
        read_stages(tmp_path, ["dvc.yaml"])


@pytest.mark.parametrize(("platform", "quoted"), [("win32", '"a b"'), ("linux", "'a b'")])
def test_a_tables_value_is_quoted_for_the_systems_shell(monkeypatch, platform, quoted):
    monkeypatch.setattr(sys, "platform", platform)
    assert list(templates._as_options({"name": "a b"}, {})) == ["--name", quoted]
