"""An experiment takes a slow fit from an earlier run only where nothing could tell."""

from dataclasses import replace

import pytest

from harness.compare import Comparer
from harness.environments import Environments, Needs
from harness.releases import Catalogue
from harness.running import Intervention, Runner, Scenario

PRELUDE = """\
import warnings
import numpy as np
from sklearn.datasets import make_classification
from sklearn.model_selection import cross_val_score
from sklearn.neural_network import MLPClassifier
X, y = make_classification(100, random_state=0)
def slow(kind=MLPClassifier, **options):
    return kind((2,), batch_size=1, max_iter=25, **options)
"""
# The model draws from the global generator, and warns that it has not converged.
PLAIN = """
with warnings.catch_warnings(record=True) as heard:
    print(slow().fit(X, y).predict_proba(X), np.random.rand())
print([each.category.__name__ for each in heard])
"""
IN_WORKERS = "print(cross_val_score(slow(random_state=0), X, y, cv=2, n_jobs=2))"
OWN_CLASS = "class Own(MLPClassifier): pass\nprint(slow(Own, random_state=0).fit(X, y).loss_)"
OWN_GENERATOR = "r = np.random.RandomState(0)\nslow(random_state=r).fit(X, y)\nprint(r.rand())"


@pytest.fixture(scope="module", params=["0.21.3", pytest.param("1.10.0", marks=pytest.mark.long)])
def runs(request, tmp_path_factory):
    """Return what runs code as an experiment, and what compares two runs."""
    catalogue, root = Catalogue(), tmp_path_factory.mktemp("fits")
    (root / "a.py").touch()
    with Environments(catalogue) as built, Runner(built, jobs=1, timeout=120) as runner:
        environment = built.get(*catalogue.select(request.param), Needs())
        blank = Scenario(name="a", root=root, path="a.py")

        def run(code):
            scenario = replace(blank, edits={"a.py": PRELUDE + code})
            outcome = runner.run_in(scenario, environment, Intervention(reuses_fits=True))
            assert outcome.run.status == "ok", outcome.run.error
            return outcome

        yield run, Comparer({}, runner.array_folders)


def test_a_reused_fit_leaves_the_same_record(runs):
    run, comparer = runs
    first, second = run(PLAIN), run(PLAIN)
    assert first.exported["spared_seconds"] == 0 < second.exported["spared_seconds"]
    assert (second.run.output, second.run.calls) == (first.run.output, first.run.calls)
    assert "ConvergenceWarning" in second.run.output
    assert comparer.differences(first.run, second.run) == []
    others = ["np.random.rand()", "X[0, 0] += 1e-9", "y = 1 - y"]
    changed = run("\n".join(f"np.random.seed(0)\n{each}\n{PLAIN}" for each in others))
    assert changed.exported["spared_seconds"] == 0


def test_a_fit_with_effects_or_with_the_projects_code_is_made_again(runs):
    run, _ = runs
    first, second = (run(f"{OWN_CLASS}\n{OWN_GENERATOR}") for _ in range(2))
    assert second.exported["spared_seconds"] == 0
    assert second.run.output == first.run.output


@pytest.mark.long
def test_fits_in_workers_are_reused(runs):
    run, _ = runs
    first, second = run(IN_WORKERS), run(IN_WORKERS)
    assert second.exported["spared_seconds"] > 0
    assert second.run.output == first.run.output
