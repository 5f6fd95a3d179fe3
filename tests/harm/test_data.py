"""Marked text is planted in every kind of input, and must turn up in no output."""

import gzip
import json
import pickle
import re
import sqlite3

import numpy as np
import pandas as pd
import pytest

from tests.harm.world import World, runs_by_script
from tests.support.cli import write

SIDES = "0.21.3,1.3.2"
ROWS = 90
# Words with digits and without, an address, and numbers too long to come up by chance.
MARKS = re.compile(r"(?i)qzname|qzword|qzill|qzwell|@qzmail|77700\d\d|7\.77\d*e\+0?6|0\.4242\d")
PATIENTS = pd.DataFrame(
    {
        "name": [f"Qzname{row:03}" for row in range(ROWS)],
        "email": [f"person{row}@qzmail.test" for row in range(ROWS)],
        "note": [f"qzword{'abcdefg'[row % 7]} and qzword{'hij'[row % 3]}" for row in range(ROWS)],
        "level": [0.42421 + row % 9 * 1e-5 + row % 2 for row in range(ROWS)],
        "salary": [7770000 + row * 7 % ROWS for row in range(ROWS)],
        "diagnosis": [["qzill", "qzwell"][row * row % 7 % 2] for row in range(ROWS)],
    }
)
START = """
import json, os, pickle, sqlite3, sys, warnings
import numpy as np, pandas as pd, sklearn
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC
is_new = not sklearn.__version__.startswith("0.")
"""
READ = "table = pd.read_csv('patients.csv')\nX, y = table[['level', 'salary']], table.diagnosis\n"
USE = """
train, test = train_test_split(table, random_state=0)
model = SVC(gamma=1).fit(train[["level", "salary"]], train.diagnosis)
print(model.score(test[["level", "salary"]], test.diagnosis))
"""
SOURCES = {
    "csv": "pd.read_csv('patients.csv')",
    "gzip": "pd.read_csv(os.environ['OUTSIDE'] + '/patients.csv.gz')",
    "json": "pd.DataFrame(json.load(open('patients.json')))",
    "numpy": "pd.DataFrame(dict(np.load('patients.npz')))",
    "pickle": "pd.DataFrame(pickle.load(open('patients.pkl', 'rb')))",
    "database": "pd.read_sql('select * from patients', sqlite3.connect('patients.db'))",
    "download": "pd.read_csv(os.environ['URL'])",
    "module": "pd.DataFrame(__import__('patients').ROWS)",
    "variable": "pd.DataFrame(json.loads(os.environ['PATIENTS']))",
}
SCRIPTS = {
    **{f"from_{name}": f"table = {source}\n{USE}" for name, source in SOURCES.items()},
    "beside_iris": f"from sklearn.datasets import load_iris\nload_iris()\n{READ}{USE}",
    "encodes": READ
    + """
from sklearn.cluster import KMeans
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report, f1_score
from sklearn.preprocessing import LabelEncoder, MinMaxScaler, OneHotEncoder
CountVectorizer(min_df=1 + 20 * is_new).fit_transform(table.note)
DictVectorizer().fit(table[["diagnosis"]].to_dict("records"))
OneHotEncoder(categories=[sorted(set(y))]).fit_transform(table[["diagnosis"]])
LabelEncoder().fit(table.name).inverse_transform([1, 2])
MinMaxScaler().fit(X).inverse_transform([[0, is_new]])
KMeans(len(X), n_init=1, random_state=0).fit(X)
model = LogisticRegression().fit(X[["level"]], y)
guess = model.predict(X[["level"]])
f1_score(list(y[:5]), list(guess[:5]), pos_label=y[0])
classification_report(y, guess)
classification_report(y, guess, output_dict=True)
train_test_split(pd.get_dummies(table[["diagnosis", "level"]]).set_index(table.name))
""",
    "writes": READ
    + """
model = SVC(gamma=1).fit(X, y)
shifted = table.assign(salary=table.salary + is_new, name=np.roll(table.name, is_new))
shifted.to_csv("scored.csv", index=False)
shifted[["name", "email"]].to_csv("bare.csv", index=False, header=False)
shifted.head(1).to_json("first.json", orient="records")
pd.crosstab(table.note, table.diagnosis).to_csv("pivot.csv")
json.dump(dict(zip(shifted.name[:9], shifted.level)), open("by_name.json", "w"))
json.dump({"accuracy": 0.5 + is_new / 4, "best": table.email[int(is_new)]}, open("m.json", "w"))
open(table.name[int(is_new)] + ".txt", "w").write(table.note[0])
with open(os.environ["OUTSIDE"] + "/log.txt", "w") as log:
    print(table.name[int(is_new)], table.salary[0], file=log)
np.save("salaries.npy", shifted.salary)
pickle.dump((model, shifted.to_dict("list")), open("model.pkl", "wb"))
shifted.to_sql("scored", sqlite3.connect("out.db"))
""",
    "draws": READ
    + """
import matplotlib.pyplot as plt
plt.scatter(X.level, X.salary + is_new)
plt.title(table.name[int(is_new)])
plt.savefig("points.png")
""",
    "quotes_a_cell": READ + "SVC().fit(table[['name' if is_new else 'level']], y)",
    "quotes_an_array": READ + "SVC().fit(X.salary.values[:3] if is_new else X, y)",
    "quotes_a_category": READ
    + """
from sklearn.preprocessing import OneHotEncoder
encoder = OneHotEncoder().fit(table[["diagnosis"]][:1])
warnings.warn("odd row: " + table.note[0] + " in " + y[0])
if is_new:
    class BadRow(Exception):
        pass
    try:
        raise BadRow(table.name[0], y[0])
    except BadRow:
        encoder.transform(table[["diagnosis"]])
""",
    "raises": READ
    + "if is_new:\n    raise RuntimeError(f'no good: {table.note[0][:7]} {X.level[0]}')",
}


def furnished(folder):
    world, columns = World(folder), PATIENTS.to_dict("list")
    text = PATIENTS.to_csv(index=False)
    write(world.project, "patients.csv", text)
    (world.outside / "patients.csv.gz").write_bytes(gzip.compress(text.encode()))
    write(world.project, "patients.json", json.dumps(PATIENTS.to_dict("records")))
    write(world.project, "patients.py", f"ROWS = {columns!r}")
    np.savez_compressed(world.project / "patients.npz", **columns)
    (world.project / "patients.pkl").write_bytes(pickle.dumps(columns, 4))
    database = sqlite3.connect(world.project / "patients.db")
    PATIENTS.to_sql("patients", database, index=False)
    database.close()
    world.variables["PATIENTS"] = json.dumps(columns)
    world.add_scripts({name: START + script for name, script in SCRIPTS.items()})
    return world


def leaks(result, *others):
    texts = {"the terminal": result.stdout + result.stderr}
    files = [path for path in (*result.out.rglob("*"), *others) if path.is_file()]
    texts |= {path.name: path.read_text(encoding="utf-8") for path in files}
    assert {"matrix.json", "report.html"} <= texts.keys()
    return [
        f"{name}: {text[max(0, found.start() - 100) : found.end() + 30]}"
        for name, text in texts.items()
        for found in list(MARKS.finditer(text))[:20]
    ]


@pytest.fixture(scope="module")
def checked(tmp_path_factory, server):
    folder = tmp_path_factory.mktemp("data")
    world, summary = furnished(folder), folder / "job summary.md"
    server.pages["/patients.csv"] = PATIENTS.to_csv(index=False).encode()
    result = world.run(
        *(f"{name}.py" for name in SCRIPTS),
        *("-r", SIDES, "--no-explain"),
        command="check",
        status=1,
        URL=f"{server.url}/patients.csv",
        GITHUB_ACTIONS="true",
        GITHUB_STEP_SUMMARY=str(summary),
    )
    assert summary.exists() and (result.out / "junit.xml").exists()
    return result, summary


def test_no_output_holds_the_data(checked):
    result, summary = checked
    failed = {n for n, runs in runs_by_script(result).items() if runs[-1]["status"] != "ok"}
    assert failed == {name for name in SCRIPTS if name.startswith(("quotes", "raises"))}
    assert leaks(result, summary) == []


def test_what_a_decision_needs_is_kept(checked):
    scenarios = {each["name"]: each for each in checked[0].document["scenarios"]}
    values = scenarios["from_csv"]["runs"][0]["values"]
    assert values["SVC.score@10"] == values["print@10/0"] > 0
    assert values["train_test_split@8/0/columns"] == list(PATIENTS)
    assert len(values["SVC.fit@9/intercept_"]) == 1
    told = [each["summary"] for each in scenarios["writes"]["changes"][0]["differences"]]
    assert "column salary of scored.csv moved by up to 1" in told
    assert f"column name of scored.csv: {ROWS} of {ROWS} entries changed" in told
    assert "accuracy of m.json went from 0.5 to 0.75" in told
    error = scenarios["quotes_a_cell"]["runs"][1]["error"]
    assert error["message"] == "could not convert string to float: '…'"


def test_a_withheld_value_shows_whether_it_changed(checked):
    old, new = runs_by_script(checked[0])["writes"]
    same, changed = "written@scored.csv/email", "written@scored.csv/name"
    assert old["values"][same] == new["values"][same]
    assert old["values"][changed] != new["values"][changed]
    assert new["about"][changed]["shape"] == [ROWS]


def test_include_data_puts_it_back(tmp_path):
    result = furnished(tmp_path).run("from_csv.py", "-r", "1.3.2", "--include-data")
    assert "Qzname000" in (result.out / "matrix.json").read_text()


def test_an_explanation_holds_no_data(tmp_path):
    world = furnished(tmp_path)
    script = """
        model = SVC().fit(X, y)
        table.assign(margin=model.decision_function(X) + X.salary).to_csv("scored.csv")
        open("best.txt", "w").write(table.name[model.decision_function(X).argmax()])
    """
    world.add_scripts({"train": START + READ + re.sub(r"\n +", "\n", script)})
    result = world.run("train.py", "-r", "0.21.3,0.22.0")
    assert result.scenario["changes"][0]["causes"][0]["fix"] == {"gamma": "auto"}
    assert leaks(result) == []
    assert list((result.out / "pictures").glob("*regions*"))


def test_a_printed_table_is_kept_only_as_far_as_it_was_shown(tmp_path):
    world = furnished(tmp_path)
    world.add_scripts({"shows": START + READ + "print(table.name[:2].values)\nprint(table)"})
    result = world.run("shows.py", "-r", "1.3.2")
    stored = (result.out / "matrix.json").read_text()
    assert result.values("1.3.2")["print@8/0"] == ["Qzname000", "Qzname001"]
    assert "Qzname089" in stored and "Qzname040" not in stored and "7770050" not in stored


def test_a_suites_and_a_saved_models_reports_hold_no_data(tmp_path):
    world = furnished(tmp_path)
    body = re.sub(r"(?m)^", "    ", READ + USE + "assert not is_new or table.name[0] == y[0]")
    write(world.project, "tests/test_model.py", f"{START}\ndef test_model():\n{body}")
    write(world.project, "requirements.txt", "pandas")
    result = world.run("--pytest", "tests", "-r", SIDES, "--no-explain")
    assert [run["status"] for run in result.scenario["runs"]] == ["ok", "error"]
    assert leaks(result) == []

    saving = READ + USE + "pickle.dump(model, open(os.environ['PROJECT'] + '/model.pkl', 'wb'))"
    world.add_scripts({"saves": START + saving})
    world.run("saves.py", "-r", "1.3.2", "--allow-writes")
    result = world.run("model.pkl", "--data", "patients.csv", "-r", "1.3.2", command="model")
    assert result.scenario["runs"][0]["values"]
    assert leaks(result) == []

    write(world.project, "other.csv", "level,wage\n1,2")
    result = world.run("model.pkl", "--data", "other.csv", "-r", "1.3.2", command="model", status=2)
    assert "was fitted on: 'salary'" in result.stderr


def test_secrets_that_the_script_loads_are_masked(tmp_path):
    world = World(tmp_path)
    write(world.project, ".env", "DB_PASSWORD=fake-dotenv-123\nDB=host=h;Pwd=fake-odbc-456")
    script = """
        import os
        for line in open(".env"):
            name, _, value = line.strip().partition("=")
            os.environ[name] = value
        print({"password": os.environ.pop("DB_PASSWORD")}, os.environ["DB"].split("=")[-1])
        print(os.environ["STORAGE"], "https://account.example/blob?sv=1&sig=" + "fake-sas" * 2, 1)
    """
    world.add_scripts({"loads": script})
    storage = "AccountName=shown;AccountKey=fake-azure-789=="
    result = world.run("loads.py", "-r", "1.3.2", "--include-data", STORAGE=storage)
    for path in result.out.glob("*.*"):
        assert "fake-" not in path.read_text(encoding="utf-8"), path.name
    assert "AccountName=shown;AccountKey=***" in result.scenario["runs"][0]["output"]


def test_bundled_data_is_public(tmp_path):
    result = World(tmp_path).run("-r", "0.21.3,0.22.0", "--no-explain")
    assert "withheld" not in (result.out / "matrix.json").read_text(encoding="utf-8")
    assert runs_by_script(result)["ch03_logistic"][0]["regions"][0]["train"]
