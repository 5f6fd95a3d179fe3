"""The time and the host's memory of each command, on an input and on one ten times its size.

Each command runs twice, and the first run builds and compiles what the second needs.
"""

from msgspec.structs import replace

from harness.report import read_document, write_results
from tests.benchmark.scripts import MODELS, write_scripts
from tests.benchmark.timing import HARNESS, heading, measure, plain_python, row

FOREST = """
import sys, joblib, numpy
from sklearn.datasets import make_regression
from sklearn.ensemble import ExtraTreesRegressor

trees, rows = map(int, sys.argv[1:])
X, y = make_regression(100_000, 10, random_state=0)
joblib.dump(ExtraTreesRegressor(trees, random_state=0).fit(X, y), f"forest{trees}.joblib")
numpy.savetxt(f"rows{rows}.csv", X[:rows], delimiter=",")
"""


def jobs(folder):
    scripts = write_scripts(folder / "project")
    yield "`nox -s matrix`, nothing changed", ["run", "--saved-models"]
    yield "The same with `--fresh`", ["run", "--saved-models", "--fresh"]
    yield "The table alone, really run", ["run", "--fresh", "--no-explain", "--out=x"]

    book = read_document(folder / "results")
    copies = [replace(s, name=f"{s.name}_{n}") for n in range(10) for s in book.scenarios]
    write_results(replace(book, scenarios=copies), folder / "tenfold")
    yield "`report`, the bundled results", ["report"]
    yield "`report`, ten times as many", ["report", "tenfold", "--out", "tenfold"]

    for name, chosen in (("1 script", scripts[:1]), ("10 scripts", scripts[:10])):
        yield f"`run` with explanation, {name}", ["run", *chosen, "-r", "0.21.3,latest"]
        yield f"`check`, {name}", ["check", *chosen, "-r", "1.9.1,1.10.0"]

    for trees, rows in ((4, 10_000), (40, 100_000)):
        plain_python("1.3.2", folder, "-c", FOREST, str(trees), str(rows))
        model = folder / f"forest{trees}.joblib"
        name = f"`model`, {model.stat().st_size / 1e6:.0f} MB and {rows:,} rows"
        yield name, ["model", model, "--data", f"rows{rows}.csv", "-r", "1.4.2"]

    names = [model.partition("(")[0] for _, model in MODELS]
    yield "`atlas`, 1 estimator with explanation", ["atlas", names[0], "--fresh"]
    yield "`atlas`, 10 estimators with explanation", ["atlas", *names, "--fresh"]
    yield "`atlas --no-explain`, everything", ["atlas", "--no-explain", "--fresh"]


def table(folder):
    yield heading("Command", "Time", "Host's peak memory")
    for name, arguments in jobs(folder):
        command = [*HARNESS, *map(str, arguments)]
        _, (took, peak) = (measure(command, folder, statuses=(0, 1)) for _ in range(2))
        yield row(name, f"{took:.1f} s", f"{peak / 1e6:.0f} MB")
