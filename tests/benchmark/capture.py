"""What recording costs: the whole of `harness run` on one release, beside the bare script."""

import statistics

from tests.benchmark.timing import HARNESS, heading, plain_python, row, seconds

RELEASE = "1.6.1"
PRELUDE = """\
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

"""
JOBS = {
    "A forest on 80,000 rows": """
X, y = make_classification(80_000, random_state=0)
RandomForestClassifier(random_state=0).fit(X, y).score(X, y)
""",
    "A grid search of 10,000 fits": """
X, y = make_classification(200, random_state=0)
GridSearchCV(GaussianNB(), {"var_smoothing": [n / 1e6 for n in range(2000)]}).fit(X, y)
""",
    "100,000 calls of `predict`": """
X, y = make_classification(100_000, random_state=0)
model = LogisticRegression().fit(X, y)
for row in X:
    model.predict(row[None])
""",
    "A prediction of a million rows": """
X, y = make_classification(1_000_000, random_state=0)
LogisticRegression().fit(X[:1000], y[:1000]).predict_proba(X)
""",
}


def table(folder):
    command = [*HARNESS, "run", "job.py", "-r", RELEASE]
    (folder / "job.py").write_text(PRELUDE)
    seconds(command, folder)  # builds and compiles
    yield heading("Script", "Bare", "Under the harness", "Ratio")
    for name, code in JOBS.items():
        (folder / "job.py").write_text(PRELUDE + code)
        rounds = [
            (plain_python(RELEASE, folder, "job.py"), seconds(command, folder)) for _ in range(3)
        ]
        bare, ours = map(statistics.median, zip(*rounds, strict=True))
        yield row(name, f"{bare:.1f} s", f"{ours:.1f} s", f"{ours / bare:.2f}")
