"""Whichever character or drawn property of a real script's output changes, it is never "safe"."""

import math
import random
import re
import string

import pytest

from harness.compare import Comparer
from harness.records import About, Run
from tests.gate.projects import check, outcomes
from tests.verdict.scripts import write_all

SEED = 24
CHARACTERS = string.printable[:-3] + "é│"
PRELUDE = """\
import json, logging, random, sys
import matplotlib.pyplot as plt, numpy as np, pandas as pd, sklearn
from sklearn.datasets import load_wine
from sklearn.feature_selection import f_classif
from sklearn.metrics import classification_report, confusion_matrix
from sklearn.naive_bayes import GaussianNB

is_new = sklearn.__version__ == "1.3.2"
X, y = load_wine(return_X_y=True, as_frame=True)
labels = GaussianNB().fit(X, y).predict(X)


def report():
    tests = pd.Series(f_classif(X, y)[1], X.columns, name="p")
    return "\\n".join([
        classification_report(y, labels).upper(), repr(confusion_matrix(y, labels)),
        str(tests), X.iloc[:, :3].describe().to_string(), json.dumps(X.mean()[:3].to_dict()),
        str(X.groupby(y).hue.mean().to_dict()), " | ".join(X.columns[:4]), str(X.columns[:2]),
    ])


def chart():
    return dict(
        line=plt.plot(X.hue[:9], marker="o")[0], bar=plt.bar([1, 2], X.hue[:2])[0],
        points=plt.scatter(X.ash, X.hue), words=plt.text(1, 1, "hue"), axes=plt.gca(),
        image=plt.imshow(confusion_matrix(y, labels)),
    )


"""
CHANNELS = [
    "print({})",
    "sys.stderr.write({})",
    "logging.error({})",
    "open('report.txt', 'w').write({})",
    "json.dump([{}], open('report.json', 'w'))",
]
PROPERTIES = [
    *(f"line.set_{p}" for p in ("color('r')", "marker('x')", "linestyle(':')", "linewidth(4)")),
    *(f"bar.set_{p}" for p in ("facecolor('r')", "height(9)", "hatch('/')", "edgecolor('k')")),
    *(f"points.set_{p}" for p in ("facecolor('r')", "sizes([9])", "alpha(0.3)", "visible(False)")),
    *(f"words.set_{p}" for p in ("x(2)", "text('ash')", "rotation(90)", "color('r')")),
    *(f"axes.set_{p}" for p in ("yscale('symlog')", "xlim(0, 1)", "title('a')")),
    *(f"image.set_{p}" for p in ("cmap('gray')", "clim(0, 9)")),
]


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    draw = random.Random(SEED)
    scripts = {"unchanged": "print(report()); chart(); plt.show()"}
    for number, channel in enumerate(CHANNELS):
        # Letters only: a digit far behind the point may be within the tolerance.
        at, letter = draw.randrange(1200), draw.choice("QXZ")
        changed = f"report()[:{at}] + {letter!r} + report()[{at + 1}:] if is_new else report()"
        scripts[f"text_{number}"] = channel.format(changed)
    for number, change in enumerate(PROPERTIES):
        scripts[f"figure_{number}"] = (
            f"drawn = chart()\nis_new and eval({change!r}, drawn)\nplt.show()"
        )
    folder = tmp_path_factory.mktemp("one_change")
    files = write_all(folder, PRELUDE, scripts)
    return check(folder, *files, "-r", "1.3.1,1.3.2", "-j", "1", "--include-data", status=1)


def test_no_changed_script_is_safe(result):
    assert [name for name, found in outcomes(result).items() if found != "changed"] == ["unchanged"]


def numbers_and_rest(text):
    parts = re.split(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)", text)
    return [float(part) for part in parts[1::2]], [part.strip(" \t") for part in parts[::2]]


def is_within_tolerance(old, new):
    """As the manual states it: by a millionth, or by one in a sixth or later decimal."""
    (before, words), (after, others) = numbers_and_rest(old), numbers_and_rest(new)
    pairs = list(zip(before, after, strict=False))
    return words == others and all(
        math.isclose(a, b, rel_tol=1e-6, abs_tol=1.01e-6) and math.isclose(a, b, rel_tol=1e-3)
        for a, b in pairs
    )


def test_no_changed_character_is_safe(result):
    (unchanged,) = (s for s in result.document["scenarios"] if s["name"] == "unchanged")
    text, draw = unchanged["runs"][0]["output"], random.Random(SEED)
    assert len(text) > 1200

    def run_of(text):
        about = {"print@1/0": About("printed", "text")}
        return Run(release="1.3.2", status="ok", values={"print@1/0": text}, about=about)

    for _ in range(1500):
        at = draw.randrange(len(text))
        put, dropped = draw.choice([(draw.choice(CHARACTERS), n) for n in (0, 1)] + [("", 1)])
        changed = text[:at] + put + text[at + dropped :]
        if changed != text and not Comparer().differs(run_of(text), run_of(changed)):
            is_blank = not (put + text[at : at + dropped]).strip()
            assert not is_blank and is_within_tolerance(text, changed), changed[at - 20 : at + 20]
