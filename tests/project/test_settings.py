import re

import pytest

from harness.errors import UsageError
from harness.project import Settings, ToleranceSetting, find_project


def test_every_setting_is_read_despite_a_byte_order_mark(root, write):
    text = """[tool.harness]
        paths = ["train.py"]
        releases = "0.22,latest"
        out = "report"
        jobs = 2
        timeout = 30
        explain = false
        explain-budget = 1.5
        with = ["xgboost"]
        from = "pins.txt"
        exclude = ["raw"]
        fail-on-deprecation = true
        inputs = { "train.py" = ["data/*.csv"] }
        tolerances = { "*.coef_" = 1e-3, time = { ignore = true }, loss = { absolute = 1 } }
    """
    write("pyproject.toml", text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert find_project([root]).settings == Settings(
        paths=["train.py"],
        releases="0.22,latest",
        out="report",
        jobs=2,
        timeout=30,
        explain=False,
        explain_budget=1.5,
        with_=["xgboost"],
        from_="pins.txt",
        exclude=["raw"],
        fail_on_deprecation=True,
        inputs={"train.py": ["data/*.csv"]},
        tolerances={
            "*.coef_": ToleranceSetting(relative=1e-3),
            "time": ToleranceSetting(ignore=True),
            "loss": ToleranceSetting(absolute=1),
        },
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("relases = '1.3'", "Did you mean `releases`?"),
        ("explain_budget = 3", "Did you mean `explain-budget`?"),
        ("zzz = 3", "The settings are: paths,"),
        ("releases = 1.10", 'For example: releases = "'),
        ("jobs = 0", "`jobs` cannot be 0"),
        ("jobs = true", "`jobs` cannot be True"),
        ("timeout = inf", "`timeout` cannot be inf"),
        ("paths = 'train.py'", "`paths` cannot be 'train.py'"),
        ("tolerances = 1e-3", "`tolerances` cannot be 0.001"),
        ("tolerances.a = nan", "`relative` cannot be nan"),
        ("tolerances.a = { relativ = 1 }", "Did you mean `relative`?"),
        ("tolerances.SVC.coef_ = 1", "quotes around a name that has dots"),
        ("jobs = ", "line 2"),
    ],
)
def test_a_wrong_setting_is_named_with_its_remedy(root, write, line, message):
    write("pyproject.toml", f"[tool.harness]\n{line}\n")
    with pytest.raises(UsageError, match=re.escape(message)):
        find_project([root])
