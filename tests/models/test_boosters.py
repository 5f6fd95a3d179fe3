"""What boosters record of their library, and which of their parts are read without --trust."""

import pickle
import sys
import types

import pytest

from harness.environments import Needs
from harness.models.files import read_model_file
from harness.models.stacks import misreaders, with_writers
from harness.probe.models.allowed import is_allowed_object

# What CatBoost 1.2.10 keeps under `catboost_version_info`, but for the commit.
CATBOOST = b"CBM1\0Git info:\n    Commit: " + b"0" * 40 + b"\n    Branch: tags/v1.2.10\n    Author:"


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Return the file of an object that holds these bytes, as a library's class would."""

    def saved(module, name, content, protocol=4):
        kind = type(name, (), {"__module__": module})
        for each in (module.partition(".")[0], module):
            monkeypatch.setitem(sys.modules, each, types.SimpleNamespace(**{name: kind}))
        model = kind()
        model.content = content
        (tmp_path / "model.pkl").write_bytes(pickle.dumps(model, protocol))
        return read_model_file(tmp_path / "model.pkl")

    return saved


@pytest.mark.parametrize("protocol", [0, 2, 4])
def test_catboost_says_which_version_wrote_it(saved, protocol):
    file = saved("catboost.core", "CatBoostRegressor", bytes(5000) + CATBOOST, protocol)
    assert file.writers == {"catboost": "==1.2.10"}


def test_a_post_release_of_xgboost_counts_as_the_version_that_it_records(saved):
    file = saved("xgboost.core", "Booster", b'{"version":[1,7,0]}')
    own = Needs(("xgboost",), ("xgboost==1.7.0.post0",))
    assert with_writers(file, own) == own
    assert with_writers(file, Needs()).pins == ("xgboost==1.7.0.*",)
    assert misreaders(file, {"xgboost": "1.7.0.post0"}) == []
    assert misreaders(file, {"xgboost": "1.7.1"}) == ["xgboost 1.7.1"]


@pytest.mark.parametrize(
    ("name", "is_allowed"), [("EarlyStopping", True), ("TrainingCheckPoint", False)]
)
def test_only_callbacks_that_write_nothing_are_allowed(name, is_allowed):
    kind = type(name, (), {"__module__": "xgboost.callback"})
    assert is_allowed_object("xgboost.callback", name, kind) == is_allowed
