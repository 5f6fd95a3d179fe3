"""Which imports a worker does ahead of a script."""

import pytest

from harness.running.preload import plan_preload


def preloaded(statement):
    code = f"import numpy\nimport os, warnings\n{statement}\nimport sklearn.svm"
    return plan_preload("script.py", [(None, code)], {}).modules


@pytest.mark.parametrize(
    "statement",
    [
        "print(__doc__)",
        "SEED = 7",
        "warnings.filterwarnings('ignore')",
        "warnings.simplefilter(action='ignore', category=FutureWarning)",
    ],
)
def test_an_import_after_a_harmless_statement_is_done_ahead(statement):
    assert preloaded(statement) == ("numpy", "sklearn.svm")


@pytest.mark.parametrize(
    "statement",
    [
        "os.environ['SKLEARN_ASSUME_FINITE'] = '1'",
        "warnings.simplefilter('error')",
        "warnings.filterwarnings('ignore', category=patched())",
        "warnings.filterwarnings()",
        "warnings.warn('ignore')",
        "import sklearnex",
    ],
)
def test_an_import_waits_for_a_statement_that_may_change_it(statement):
    assert preloaded(statement) == ("numpy",)
