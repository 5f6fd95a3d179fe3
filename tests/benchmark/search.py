"""The processor time of a search, beside that of one plain run of the same code."""

import json
import os

from tests.benchmark.timing import HARNESS, heading, measure, plain_python, row

OLD, NEW = "0.21.3", "1.10.0"
DATA = """\
import numpy as np
from sklearn.datasets import make_classification
from sklearn.linear_model import Ridge
from sklearn.metrics import pairwise_distances
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
X, y = make_classification({rows}, 30, flip_y=0.3, random_state=0)
X *= 2
"""
FAULTS = [
    "from sklearn.externals import joblib",
    "X = X.astype(np.float)",
    "print(Ridge(normalize=False).fit(X, y).coef_)",
    "print(OneHotEncoder(sparse=False, categories='auto').fit_transform(y[:9, None]))",
    "print(np.product(pairwise_distances(X[:3])[0, 1:]))",
]
FIT = "print(SVC({options}).fit(X, y).score(X[:500], y[:500]))"


def cases():
    """Yield each case's name and its cells."""
    data, kept = DATA.format(rows=16_000), FIT.format(options="gamma=0.01")
    yield "A long fit among five faults", [data, *FAULTS[:2], kept, *FAULTS[2:]]
    yield "A long fit whose default changed", [data, FIT.format(options="")]
    cells = [FIT.format(options=f"C={1 + number / 100}, gamma=0.01") for number in range(44)]
    for number, fault in enumerate(FAULTS):
        cells.insert(10 * number + 5, fault)
    yield "A notebook of 50 cells, with five faults", [DATA.format(rows=2500), *cells]


def notebook(cells):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    listed = [cell | {"source": source} for source in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": listed})


def processor_seconds(action, *arguments):
    """Those of the processes that the action starts. Windows does not count them."""
    before = os.times()
    action(*arguments)
    return sum(os.times()[2:4]) - sum(before[2:4])


def table(folder):
    yield heading("Code", "One plain run", "`upgrade`", "A failing `check`", "4 runs and 20 s")
    for name, cells in cases():
        (folder / "plain.py").write_text("\n".join(cells))
        file = "plain.py" if len(cells) < 50 else "cells.ipynb"
        (folder / "cells.ipynb").write_text(notebook(cells))
        once = processor_seconds(plain_python, OLD, folder, "plain.py")
        upgrade, check = (
            processor_seconds(
                measure, [*HARNESS, each, file, "-r", f"{OLD},{NEW}"], folder, [status]
            )
            for each, status in (("upgrade", 0), ("check", 1))
        )
        yield row(name, *(f"{took:.0f} s" for took in (once, upgrade, check, 4 * once + 20)))
