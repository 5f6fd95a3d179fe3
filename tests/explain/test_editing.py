"""Edits keep the user's formatting, and lines keep their names."""

import json

import pytest

from harness.explain.editing import configuration
from harness.explain.editing.arguments import CallChange
from harness.explain.editing.changes import InCode, one_by_one, unbound_by
from harness.explain.editing.keys import DropKey, RenameKey, Respell
from harness.explain.editing.patterns import Pattern
from harness.explain.editing.program import python_files, read_file, source_at
from harness.explain.editing.rewrites import Relocate, RenameAttribute, SetArguments
from harness.records import Place
from harness.running import Scenario

GAMMA = SetArguments("SVC", {"gamma": "auto"})
DROP = SetArguments("SVC", drop=("old",))
APPEND = Pattern("_a.append(_b, ...)", "pandas.concat([_a, _b], ...)")
FOLDS = Pattern(
    "sklearn.old.KFold(..., n=_n, n_folds=_k)",
    "list(sklearn.new.KFold(..., n_splits=_k).split(range(_n)))",
    optional={"n_folds": "3"},
    positional=["n", "n_folds", "shuffle"],
)


def edited(tmp_path, text, *changes, name="a.py"):
    (tmp_path / name).write_bytes(text.encode())
    scenario = Scenario("a", tmp_path, name)
    for change in changes:
        scenario = change(scenario)
    assert (tmp_path / name).read_bytes() == text.encode()
    return scenario


@pytest.mark.parametrize(
    ("rewrite", "before", "after"),
    [
        (GAMMA, "m = SVC()  # é\n", 'm = SVC(gamma="auto")  # é\n'),
        (GAMMA, "é = svm.SVC(kernel='rbf')", "é = svm.SVC(kernel='rbf', gamma='auto')"),
        (GAMMA, "SVC(C=(1 + 2))\r\nx\r\n", 'SVC(C=(1 + 2), gamma="auto")\r\nx\r\n'),
        (GAMMA, "SVC(\n  C=1,  # c\n)\n", 'SVC(\n  C=1,  # c\n  gamma="auto",\n)\n'),
        (
            GAMMA,
            "if x:\n\tSVC(\n\t\tC=1,\n\t)\n",
            'if x:\n\tSVC(\n\t\tC=1,\n\t\tgamma="auto",\n\t)\n',
        ),
        (GAMMA, "f(SVC(),\n  SVC(2))\n", 'f(SVC(gamma="auto"),\n  SVC(2, gamma="auto"))\n'),
        (GAMMA, "SVC(SVC())", 'SVC(SVC(gamma="auto"), gamma="auto")'),
        (GAMMA, 'f"{SVC().fit():.2f}"', "f\"{SVC(gamma='auto').fit():.2f}\""),
        (GAMMA, "from s import SVC as S\nS()", 'from s import SVC as S\nS(gamma="auto")'),
        (GAMMA, "SVC(C=2, **more)", 'SVC(C=2, **{"gamma": "auto", **more})'),
        (GAMMA, "SVC(**{'C': 2, **more})", "SVC(**{'gamma': 'auto', 'C': 2, **more})"),
        (Pattern("f(..., a=1)", "f(..., b=2)"), "f(a=1, **k)", 'f(**{"b": 2, **k})'),
        (Pattern("f(..., a=1)", "f(..., b=2)"), "f(a=1,\n  c=3)", "f(b=2,\n  c=3)"),
        (
            Pattern("old()", "sklearn.base.New()"),
            "from sklearn.base import A\nfrom sklearn.svm import B\n\nimport mine\nold()\n",
            "from sklearn.base import A\nfrom sklearn.base import New\nfrom sklearn.svm import B\n"
            "\nimport mine\nNew()\n",
        ),
        (
            Pattern("old()", "sklearn.base.New()"),
            "from sklearn.svm import B\n\nimport mine\nold()\nfrom sklearn.base import A\n",
            "from sklearn.svm import B\nfrom sklearn.base import New\n\nimport mine\nNew()\n"
            "from sklearn.base import A\n",
        ),
        (DROP, "SVC(old=1, C=2)\n", "SVC(C=2)\n"),
        (DROP, "SVC(C=2, old=(1, 2))\n", "SVC(C=2)\n"),
        (DROP, "SVC(C=2,\n    old=1)\n", "SVC(C=2)\n"),
        (DROP, "SVC(\r\n  C=2,  # c\r\n  old=1,\r\n)\r\n", "SVC(\r\n  C=2,  # c\r\n)\r\n"),
        (SetArguments("SVC", rename={"a": "b"}), "SVC(a = x)\n", "SVC(b = x)\n"),
        (SetArguments("f", order=("a", "b", "c"), name_from=1), "f(1, 2, 3)", "f(1, b=2, c=3)"),
        (RenameAttribute("old", "new"), "print(v.old(), old)", "print(v.new(), old)"),
        (
            RenameKey("old", "new"),
            "g = {'a__old__n': 1}\nprint('old', r['param_old'], dict(old=2))",
            "g = {'a__new__n': 1}\nprint('old', r['param_new'], dict(new=2))",
        ),
        (DropKey("old"), "a = {'x': 1, 'old': 2}, {'old': 1, 'y': 2}", "a = {'x': 1}, {'y': 2}"),
        (
            Respell("loss", "log", "log_loss"),
            "g = {'m__loss': ['log', 'hinge'], 'scale': 'log'}\nprint('log')",
            "g = {'m__loss': ['log_loss', 'hinge'], 'scale': 'log'}\nprint('log')",
        ),
        (
            Relocate({"sklearn.a.Old": "sklearn.b.New"}),
            "from sklearn.a import Kept, Old\n",
            "from sklearn.a import Kept\nfrom sklearn.b import New as Old\n",
        ),
        (
            Relocate({"numpy.int": "builtins.int"}),
            "import numpy as np\nnp.ones(2, np.int)\n",
            "import numpy as np\nnp.ones(2, int)\n",
        ),
        (
            APPEND,
            "import os\nt = t.append(a).append(b, sort=True)\n",
            "import os\nimport pandas as pd\nt = pd.concat([pd.concat([t, a]), b], sort=True)\n",
        ),
        (
            FOLDS,
            "import os\nfrom sklearn.old import KFold\nx = 1\nf = KFold(len(y), 5, True)\n",
            "import os\nfrom sklearn.new import KFold\nx = 1\n"
            "f = list(KFold(n_splits=5, shuffle=True).split(range(len(y))))\n",
        ),
        (Pattern("_m.n", "_m.k + 1"), "x = 2 * (a or b).n", "x = 2 * ((a or b).k + 1)"),
    ],
)
def test_rewrite(tmp_path, rewrite, before, after):
    assert edited(tmp_path, before, InCode(rewrite, ["a.py"])).edits == {"a.py": after}


def test_later_edits_find_their_line_after_earlier_ones_moved_it(tmp_path):
    def at(line):
        return [Place("a.py", line)]

    mended = edited(
        tmp_path,
        "from sklearn.a import A, B\nSVC(\n  old=1,\n)\nSVC()\n",
        InCode(Relocate({"sklearn.a.A": "sklearn.b.A"}), at(1)),
        InCode(Relocate({"sklearn.a.B": "sklearn.c.B"}), at(1)),
        InCode(DROP, at(2)),
        InCode(SetArguments("SVC", {"C": 2}), at(5)),
    )
    assert mended.edits["a.py"] == (
        "from sklearn.c import B\nfrom sklearn.b import A\nSVC()\nSVC(C=2)\n"
    )
    assert source_at(mended, *at(5)) == "SVC(C=2)"


def test_a_notebook_keeps_its_magics_and_imports_once(tmp_path):
    cells = ["%matplotlib inline\nt = t.append(a)", "t = t.append(b)"]
    notebook = {"nbformat": 4, "cells": [{"cell_type": "code", "source": c} for c in cells]}
    change = InCode(APPEND, ["n.ipynb"])
    text = edited(tmp_path, json.dumps(notebook), change, name="n.ipynb").edits["n.ipynb"]
    assert [cell["source"] for cell in json.loads(text)["cells"]] == [
        "%matplotlib inline\nimport pandas as pd\nt = pd.concat([t, a])",
        "t = pd.concat([t, b])",
    ]


def test_the_modules_of_a_script_are_found(tmp_path):
    (tmp_path / "shop").mkdir()
    files = {"shop/__init__.py": "", "shop/fit.py": "from . import zoo", "shop/zoo.py": "x = 1"}
    for name, text in {**files, "other.py": "x = 1"}.items():
        (tmp_path / name).write_text(text)
    found = python_files(edited(tmp_path, "import numpy\nfrom shop.fit import go"))
    assert {"a.py", "shop/fit.py", "shop/zoo.py"} <= set(found) <= {"a.py", *files}


@pytest.mark.parametrize(
    ("change", "before", "after"),
    [
        (
            configuration.respell("k", "auto", 1.0),
            "j: auto\nk: auto  # c\n",
            "j: auto\nk: 1.0  # c\n",
        ),
        (
            configuration.respell("k", "a", "b"),
            "k:\r\n  - a\r\n  - ab\r\n",
            "k:\r\n  - b\r\n  - ab\r\n",
        ),
        (configuration.respell("k", "a", None), '{"m__k": ["a", 2]}', '{"m__k": [null, 2]}'),
        (configuration.respell("k", "a", "b"), "[t]\nk = 'a'\n", "[t]\nk = 'b'\n"),
        (configuration.rename_key("k", "n"), '{"k": "k", "kk": 1}', '{"n": "k", "kk": 1}'),
        (configuration.drop_key("k"), '{\n "a": 1,\n "k": true\n}', '{\n "a": 1\n}'),
        (configuration.drop_key("k"), '{"k": 1, "a": 2}', '{"a": 2}'),
        (configuration.drop_key("k"), "m:\n  k: 1  # c\n  a: 2\n", "m:\n  a: 2\n"),
    ],
)
def test_configuration(change, before, after):
    assert change(before) == after


@pytest.mark.parametrize("gap", [0, 1, 2])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_helper_has_two_blank_lines_on_each_side(tmp_path, gap, newline):
    text = "import os\n" + gap * "\n" + "f(1)\n"
    change = InCode(Pattern("f(_x)", "g(_x)"), ["a.py"], "def g(x):\n    return x\n")
    scenario = edited(tmp_path, text.replace("\n", newline), change)
    expected = "import os\n\n\ndef g(x):\n    return x\n\n\ng(1)\n"
    assert scenario.edits["a.py"] == expected.replace("\n", newline)


def test_a_change_that_would_make_a_call_invalid_is_not_made():
    assert CallChange(name_positional=["", "X"]).apply("f(a, b)") == "f(a, X=b)"
    assert CallChange(name_positional=["", "X"]).apply("f(a, b, c)") == "f(a, b, c)"


def test_any_of_the_entries_of_a_key_can_be_edited_alone(tmp_path):
    code = "a = {'m': {'k': 1, 'x': 0}, 'plot': {'k': 2}}\n"
    settings = "m:\n  k: 1\n  x: 0\nplot:\n  k: 2\n"
    (tmp_path / "s.yaml").write_text(settings)
    scenario = edited(tmp_path, code)
    second, first = one_by_one(DropKey("k"), read_file(scenario, "a.py").statements)
    assert first(scenario).edits["a.py"] == "a = {'m': {'x': 0}, 'plot': {'k': 2}}\n"
    assert first(second(scenario)).edits["a.py"] == "a = {'m': {'x': 0}, 'plot': {}}\n"
    second, first = configuration.one_by_one(scenario, "s.yaml", "k", configuration.drop_key("k"))
    assert first(scenario).edits["s.yaml"] == "m:\n  x: 0\nplot:\n  k: 2\n"
    assert second(scenario).edits["s.yaml"] == "m:\n  k: 1\n  x: 0\nplot:\n"


def test_an_import_that_is_still_used_is_missed(tmp_path):
    before = edited(tmp_path, "import six, os\ndef f(d):\n    return six.iteritems(d)\n")
    for name, missed in (("six", {"six"}), ("os", set())):
        assert unbound_by(before, InCode(Relocate({name: ""}), ["a.py"])(before)) == missed
