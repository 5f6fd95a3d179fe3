"""What goes wrong in a package that has stood still for years."""

from tests.support.cli import harness, write


def test_a_private_name_is_followed_and_nose_fixtures_are_renamed(tmp_path):
    write(tmp_path, "requirements.txt", "scikit-learn==1.3.2\npytest==7.4.3\n")
    write(tmp_path, "new.txt", "scikit-learn==1.10.0\npytest>=8\n")
    code = """
        import numpy as np
        from sklearn.utils import _get_column_indices


        class TestColumns:
            def setup(self):
                self.rows = np.ones((2, 3))

            def teardown(self):
                del self.rows

            def test_last(self):
                assert _get_column_indices(self.rows, [-1]) == [2]
        """
    file = write(tmp_path, "tests/test_columns.py", code)
    before = file.read_text()

    harness("upgrade", "--to", "new.txt", "--write", cwd=tmp_path)

    for old, new in (
        ("utils", "utils._indexing"),
        ("(self):\n        self", "_method(self):\n        self"),
    ):
        before = before.replace(old, new)
    assert file.read_text() == before.replace("teardown", "teardown_method")
    assert [path.name for path in file.parent.glob("*.py")] == [file.name]


def test_a_package_is_blamed_though_the_two_sides_share_no_python(tmp_path):
    """Since 2024, pytz reads EST as the time of Panama, whose first offset is 5:18."""
    code = """
        import datetime

        import pytz

        print(datetime.datetime(2016, 5, 17, tzinfo=pytz.timezone("EST")).utcoffset())
        """
    write(tmp_path, "zone.py", code)

    result = harness("upgrade", "zone.py", "-r", "0.21.3,1.10.0", cwd=tmp_path, status=1)

    (cause,) = result.scenario["changes"][0]["causes"]
    assert (cause["kind"], cause["subject"], cause["verified"]) == ("dependency", "pytz", True)


def test_a_step_that_learns_nothing_says_that_it_is_fitted(tmp_path):
    code = """
        from sklearn.base import BaseEstimator, TransformerMixin
        from sklearn.pipeline import make_pipeline


        class Double(TransformerMixin, BaseEstimator):
            def fit(self, X, y=None):
                return self  # nothing to learn

            def transform(self, X):
                return [2 * x for x in X]


        print(make_pipeline(Double()).transform([1, 2]))
        """
    file = write(tmp_path, "steps.py", code)

    harness("upgrade", "steps.py", "-r", "1.3.2,1.10.0", "--write", cwd=tmp_path)

    added = (
        "learn\n\n    def __sklearn_is_fitted__(self):\n        return True\n\n    def transform"
    )
    assert added in file.read_text()


def test_a_package_gets_its_data_and_its_doctests_their_plain_numbers(tmp_path):
    write(tmp_path, "requirements.txt", "scikit-learn==1.1.3\n")
    write(tmp_path, "new.txt", "scikit-learn==1.10.0\npytest>=8\n")
    write(tmp_path, "pytest.ini", "[pytest]\naddopts = --doctest-modules\n")
    doctest = '''
        """
        >>> import numpy
        >>> list(numpy.arange(2))
        [0, 1]
        """
        '''
    write(tmp_path, "homes/__init__.py", doctest)
    write(tmp_path, "homes/tests/__init__.py", "")
    code = """
        from sklearn.datasets import load_boston


        def test_rows():
            assert len(load_boston().data) == 506
        """
    file = write(tmp_path, "homes/tests/test_rows.py", code)

    result = harness("upgrade", "--to", "new.txt", "--write", cwd=tmp_path)

    assert "2 of 2 tests with the results of 1.1.3" in result.stdout
    assert "from homes.tests.saved_outputs import load_saved" in file.read_text()
    assert 'np.set_printoptions(legacy="1.25")' in (tmp_path / "conftest.py").read_text()
