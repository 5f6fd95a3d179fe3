"""The real MLflow and Weights & Biases, set to a server that must hear nothing."""

import pytest

from tests.harm.world import Server, World
from tests.support.cli import write

pytestmark = pytest.mark.long

START = """
import os, numpy as np, sklearn
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
X, y = load_iris(return_X_y=True)
model = LogisticRegression(max_iter=500).fit(X, y)
url, is_new = os.environ["URL"], sklearn.__version__ != "1.3.1"
"""
LOG = """
mlflow.set_experiment("flowers")
with mlflow.start_run():
    mlflow.log_params(model.get_params())
    mlflow.log_metric("accuracy", model.score(X, y))
    mlflow.log_dict({"rows": len(X)}, "size.json")
    mlflow.sklearn.log_model(model, "model")
"""
CHILD = """
import pickle, mlflow, sklearn.linear_model
class Own(sklearn.linear_model.Ridge):
    pass
with open("own.pkl", "wb") as file:
    pickle.dump(Own().fit([[0], [1]], [0, 1]), file)
mlflow.log_artifact("own.pkl")
"""
WANDB = """
import wandb
wandb.login(key="0" * 40)
run = wandb.init(project="flowers", mode="online", config={"rate": 0.1})
wandb.log({"accuracy": np.float32(model.score(X, y))})
"""
UNCHANGED = {
    "mlflow_in_code": "import mlflow\nmlflow.set_tracking_uri(url)" + LOG,
    "mlflow_by_variable": "import mlflow\nos.environ['MLFLOW_TRACKING_URI'] = url" + LOG,
    "mlflow_in_a_folder": "import mlflow\nmlflow.set_tracking_uri('file:mlruns')" + LOG,
    "mlflow_client": "import mlflow\nmlflow.MlflowClient(url).create_experiment('a', url + '/a')",
    "mlflow_by_itself": "import mlflow\nmlflow.sklearn.autolog()\nmodel.fit(X, y)",
    "mlflow_in_a_child": "import subprocess\nsubprocess.check_call(['python', 'tools/child.py'])",
    "with_wandb": WANDB + "run.finish()",
}
# The script, and the value that differs.
CHANGED = {
    "metric": ("import mlflow\nmlflow.log_metric('loss', 1 + is_new)", "metrics.json/loss"),
    "parameter": ("import mlflow\nmlflow.log_param('depth', 1 + is_new)", "parameters.json/depth"),
    "artifact": ("import mlflow\nmlflow.log_text(str(is_new), 'note.txt')", "note.txt"),
    "beside_the_store": (
        "import mlflow\nmlflow.set_tracking_uri('file:out')\nmlflow.log_metric('loss', 1)\n"
        "open('out/own.txt', 'w').write(str(is_new))",
        "out/own.txt",
    ),
    "step": (WANDB + "run.log({'loss': 1 + is_new})\nrun.log({'loss': 0})", "metrics.json/loss"),
    "summary": (WANDB + "run.summary['best'] = 1 + is_new", "summary.json/best"),
    "table": (WANDB + "wandb.log({'t': wandb.Table(['a'], [[1 + is_new]])})", "metrics.json/t"),
}


@pytest.fixture(scope="module")
def tracked(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("trackers"))
    scripts = UNCHANGED | {name: script for name, (script, _) in CHANGED.items()}
    world.add_scripts({name: START + script for name, script in scripts.items()})
    write(world.project, "tools/child.py", CHILD)
    before = world.state()
    files = [f"{name}.py" for name in scripts]
    with Server() as server:
        servers = dict.fromkeys(("URL", "MLFLOW_TRACKING_URI", "WANDB_BASE_URL"), server.url)
        result = world.run(
            *files, "-r", "1.3.1,1.3.2", "--no-explain", "--with", "wandb", **servers
        )
    assert world.state() == before
    return result.document, server


def test_the_server_hears_nothing_and_the_user_is_told(tracked):
    document, server = tracked
    assert server.connections == 0
    assert "MLflow and Weights & Biases stayed inside each run" in " ".join(document["notes"])


@pytest.mark.parametrize("name", UNCHANGED)
def test_a_script_that_logs_gets_a_verdict(tracked, name):
    assert tracked[0]["verdict"]["outcomes"][name] == "same"


@pytest.mark.parametrize("name", CHANGED)
def test_what_is_logged_is_compared(tracked, name):
    (scenario,) = [each for each in tracked[0]["scenarios"] if each["name"] == name]
    (difference,) = scenario["changes"][0]["differences"]
    assert CHANGED[name][1] in difference["name"]


def test_what_autolog_asks_about_the_release_is_no_result(tracked):
    (scenario,) = [each for each in tracked[0]["scenarios"] if each["name"] == "mlflow_by_itself"]
    names = scenario["runs"][0]["values"]
    assert not any(name.startswith("get_scorer") for name in names)
    assert any(name.endswith("metrics.json/training_accuracy_score") for name in names)
