import subprocess
import textwrap

import pytest

from harness.environments import Environments, Needs
from harness.releases import Catalogue

PRELUDE = """
import pickle, warnings
import numpy as np
from sklearn.datasets import load_wine
from sklearn.pipeline import Pipeline, make_pipeline
warnings.simplefilter("ignore")
X, y = load_wine(return_X_y=True)
def dump(model, name, protocol=4):
    with open(name, "wb") as file:
        pickle.dump(model, file, protocol)
"""


@pytest.fixture(scope="session")
def make():
    """Run code on a real release, in a folder where it saves models."""
    catalogue = Catalogue()
    with Environments(catalogue) as environments:

        def run(release, folder, code, **needs):
            environment = environments.get(catalogue.exact(release), Needs(**needs))
            done = subprocess.run(
                [environment.executable, "-c", PRELUDE + textwrap.dedent(code)],
                cwd=folder,
                env=environment.variables(),
                capture_output=True,
                encoding="utf-8",
            )
            assert done.returncode == 0, done.stderr
            return done.stdout

        yield run
