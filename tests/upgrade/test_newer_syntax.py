"""Code that runs in its environment, but that the harness's own Python cannot parse."""

import sys

import pytest

from tests.support.cli import harness, write


@pytest.mark.long
@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python can parse the script")
def test_the_python_that_could_edit_it_is_named(tmp_path):
    write(tmp_path, "requirements.txt", "scikit-learn==1.5.2")
    write(tmp_path, ".python-version", "3.12")
    script = """
        from sklearn.metrics import mean_squared_error
        scores = {"rmse": mean_squared_error([1, 2], [2, 4], squared=False)}
        print(f"{scores["rmse"]}")
    """
    write(tmp_path, "train.py", script)
    result = harness("upgrade", "train.py", "-j", 1, cwd=tmp_path, status=1)
    assert "Install the harness on Python 3.12 or later" in " ".join(result.stdout.split())
