"""`harness run --saved-models`."""

from tests.support.cli import harness, write

SCRIPT = """
    import os

    import sklearn
    from sklearn.base import BaseEstimator
    from sklearn.datasets import load_wine
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.linear_model import Ridge
    from sklearn.preprocessing import FunctionTransformer


    class Fragile(BaseEstimator):
        def fit(self, X):
            self.release_ = sklearn.__version__
            return self

        def transform(self, X):
            if self.release_ < sklearn.__version__:
                os._exit(1)
            return X


    X, y = load_wine(return_X_y=True)
    ExtraTreesClassifier(5, max_depth=3, random_state=0).fit(X, y)
    Ridge().fit(X, y)
    FunctionTransformer(lambda X: X).fit(X)
    Fragile().fit(X)
"""


def test_each_model_is_judged_by_where_it_was_saved_and_loaded(tmp_path):
    write(tmp_path, "fit.py", SCRIPT)
    result = harness(
        "run", "fit.py", "--saved-models", "--no-explain", "-r", "1.3.2,1.4.0", cwd=tmp_path
    )
    grid = {}
    for cell in result.scenario["saved_models"]:
        where = cell["saved_on"], cell["loaded_on"]
        grid.setdefault(cell["model"].partition("@")[0], {})[where] = cell["verdict"]
    upgrade = ("1.3.2", "1.4.0")
    assert {name: cells[upgrade] for name, cells in grid.items()} == {
        "ExtraTreesClassifier": "differs",
        "Ridge": "same",
        "FunctionTransformer": "not run",
        "Fragile": "fails in use",
    }
    assert list(grid["Ridge"].values()) == ["same"] * 4
    assert grid["Fragile"]["1.4.0", "1.4.0"] == "same"
    assert "fit saved models again" in result.stdout
    assert "Saved on" in (result.out / "report.md").read_text(encoding="utf-8")


def test_a_file_that_damages_the_process_costs_no_other_file_its_verdict(tmp_path):
    script = """
        import os

        from sklearn.base import BaseEstimator


        class Poison(BaseEstimator):
            def fit(self, X):
                self.is_fitted_ = True
                return self

            def transform(self, X):
                os.environ["POISONED"] = "1"
                return X


        class Victim(Poison):
            def transform(self, X):
                if "POISONED" in os.environ:
                    os.abort()
                return X


        Poison().fit([[1.0], [2.0]])
        Victim().fit([[1.0], [2.0]])
    """
    write(tmp_path, "fit.py", script)
    result = harness(
        "run", "fit.py", "--saved-models", "--no-explain", "-r", "1.3.2,1.4.0", cwd=tmp_path
    )
    assert [cell["verdict"] for cell in result.scenario["saved_models"]] == ["same"] * 8
