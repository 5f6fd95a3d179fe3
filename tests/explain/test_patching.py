"""Edits keep the user's formatting, and lines keep their names."""

import pytest

from harness.explain.edits import MoveImport, Rename, SetArguments
from harness.explain.patching import patched, statement
from harness.records import Place
from harness.running import Scenario


def at(line):
    return Place("a.py", line)


GAMMA = SetArguments(at(1), "SVC", {"gamma": "auto"})
DROP = SetArguments(at(1), "SVC", drop=("old",))


@pytest.mark.parametrize(
    ("edit", "before", "after"),
    [
        (GAMMA, "m = SVC()  # é\n", 'm = SVC(gamma="auto")  # é\n'),
        (GAMMA, "é = svm.SVC(kernel='rbf')", "é = svm.SVC(kernel='rbf', gamma='auto')"),
        (GAMMA, "SVC(C=(1 + 2))\r\nx\r\n", 'SVC(C=(1 + 2), gamma="auto")\r\nx\r\n'),
        (GAMMA, "SVC(\n  C=1,  # c\n)\n", 'SVC(\n  C=1,  # c\n  gamma="auto",\n)\n'),
        (GAMMA, "f(SVC(),\n  SVC(2))\n", 'f(SVC(gamma="auto"),\n  SVC(2, gamma="auto"))\n'),
        (GAMMA, "for m in [SVC()]:\n  SVC()\n", 'for m in [SVC(gamma="auto")]:\n  SVC()\n'),
        (GAMMA, "SVC(1, **more)\n", 'SVC(1, **{"gamma": "auto", **more})\n'),
        (DROP, "SVC(old=1, C=2)\n", "SVC(C=2)\n"),
        (DROP, "SVC(C=2, old=(1, 2))\n", "SVC(C=2)\n"),
        (DROP, "SVC(\r\n  C=2,  # c\r\n  old=1,\r\n)\r\n", "SVC(\r\n  C=2,  # c\r\n)\r\n"),
        (SetArguments(at(1), "SVC", rename={"a": "b"}), "SVC(a = x)\n", "SVC(b = x)\n"),
        (SetArguments(at(1), "f", positional=("", "b", "c")), "f(1, 2, 3)\n", "f(1, b=2, c=3)\n"),
        (Rename(at(1), "old", "new"), "print(v.old(), old_too)\n", "print(v.new(), old_too)\n"),
        (
            MoveImport(at(1), "Old", "sklearn.b", "New"),
            "from sklearn.a import Kept, Old\n",
            "from sklearn.a import Kept\nfrom sklearn.b import New as Old\n",
        ),
    ],
)
def test_edit(tmp_path, edit, before, after):
    (tmp_path / "a.py").write_bytes(before.encode())
    assert patched(Scenario("a", tmp_path, "a.py"), [edit]).edits == {"a.py": after}
    assert (tmp_path / "a.py").read_bytes() == before.encode()


def test_later_edits_find_their_line_after_earlier_ones_moved_it(tmp_path):
    (tmp_path / "a.py").write_text("from sklearn.a import A, B\nSVC(\n  old=1,\n)\nSVC()\n")
    edits = [
        MoveImport(at(1), "A", "sklearn.b", "A"),
        MoveImport(at(1), "B", "sklearn.c", "B"),
        SetArguments(at(2), "SVC", drop=("old",)),
        SetArguments(at(5), "SVC", {"C": 2}),
    ]
    mended = patched(Scenario("a", tmp_path, "a.py"), edits)
    assert mended.edits["a.py"] == (
        "from sklearn.c import B\nfrom sklearn.b import A\nSVC(\n)\nSVC(C=2)\n"
    )
    assert statement(mended, at(5)) == "SVC(C=2)"
