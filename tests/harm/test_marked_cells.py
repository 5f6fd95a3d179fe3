"""Random marked cells go into each kind of table, and what is made of them must show none."""

import io
import random
import re
import string
import zipfile

import pytest

from harness.probe.containment import secrets
from tests.harm.world import World, runs_by_script
from tests.support.cli import write

SEED, ROWS, SIDES = 7, 40, "1.3.1,1.3.2"
# Libraries have these words too, so that only the table can tell that they are data.
COMMON_WORDS = ("ambiguous", "truncated", "Hamming")
FORMATS = {
    "csv": "pd.read_csv('people.csv')",
    "zip": "pd.read_csv('people.zip')",
    "xz": "pd.read_csv('people.csv.xz')",
    "excel": "pd.read_excel('people.xlsx')",
    "parquet": "pd.read_parquet('people.parquet')",
}
CONVERT = """
import pandas as pd, os
table = pd.read_csv("people.csv")
os.chdir(os.environ["PROJECT"])
table.to_csv("people.csv.xz", index=False)
table.to_excel("people.xlsx", index=False)
table.to_parquet("people.parquet")
"""
START = """
import json, os, warnings, numpy as np, pandas as pd, sklearn
from sklearn import linear_model, metrics, model_selection, preprocessing
from sklearn.feature_extraction import DictVectorizer, text
is_new = int(sklearn.__version__ == "1.3.2")
table = {}
person = table.iloc[is_new]
linear_model.Ridge().fit(table[["age"]], table.pay)
"""
ERRORS = (
    "table.name.mean()",
    "table.note.astype(float)",
    "table.grade.astype(int)",
    "table.set_index('email').loc[person['name']]",
    "table[person.grade]",
    "table.loc[person.pay]",
    "getattr(table, person.grade)",
    "pd.to_datetime(table.born + table.code)",
    "pd.to_numeric(table.email)",
    "int(person.note)",
    "open('letters/' + person['name'] + '.txt')",
    "[].index(person.code)",
    "table.set_index('grade', verify_integrity=True)",
    "pd.testing.assert_series_equal(table.note, table.note[::-1].reset_index(drop=True))",
    "linear_model.Ridge().fit(table.pay.values, table.age)",
    "linear_model.Ridge().fit(table[['note']], table.age)",
    "linear_model.Ridge(solver=person.grade).fit(table[['age']], table.pay)",
    "preprocessing.OneHotEncoder().fit(table[['name']][:2]).transform(table[['name']])",
    "preprocessing.LabelEncoder().fit(table.code[:2]).transform(table.code)",
    "metrics.f1_score(table.grade[:2], table.grade[:2], pos_label=person.code)",
    "preprocessing.Normalizer().fit(pd.get_dummies(table.grade)).transform(table[['age']])",
    "exec('raise ValueError(person.note, person.born, person.pay)')",
)
DERIVED = """
dummies = pd.get_dummies(table[["name", "grade", "code"]])
model_selection.train_test_split(dummies, random_state=0)
linear_model.Ridge().fit(dummies, table.age + is_new)
dummies.mul(1 + is_new).to_csv("dummies.csv")
model_selection.train_test_split(pd.read_csv("dummies.csv"), random_state=0)
table.pivot_table("pay", "born", "grade").add(is_new).to_csv("pivot.csv")
table.assign(pay=table.pay.shift(is_new), note=table.note.shift(is_new)).to_csv("shifted.csv")
text.CountVectorizer(min_df=1 + is_new).fit_transform(table.note)
DictVectorizer().fit(table[["grade"]].to_dict("records")).get_feature_names_out()
metrics.classification_report(table.grade, table.grade[::-1], output_dict=True, zero_division=0)
metrics.roc_curve(table.age > 40, table.pay * (1 - 2 * is_new))
metrics.max_error(table.pay[is_new : is_new + 1], [0])
preprocessing.Binarizer(threshold=float(person.pay)).fit(table[["pay"]])
preprocessing.StandardScaler().fit(table[["pay"]][is_new : is_new + 1])
os.mkdir("letters")
for name in table.name[is_new:4]:
    open("letters/" + name.lower().replace(" ", "-") + ".txt", "w").write(name)
json.dump({person.grade: person.pay, "best": person.grade}, open("best.json", "w"))
best, highest, by_name = person.grade, person.pay, dict(zip(table.name[is_new:3], table.pay))
print(str(preprocessing.OneHotEncoder(categories=[list(table.name[is_new:9])]))[:9])
warnings.warn("odd: " + person.note + " " + person.grade)
"""


def marked_table(chance):
    """Return the text of a table, and a pattern for any of its cells or their words."""

    def word():
        return "".join(chance.choices(string.ascii_lowercase + "éø", k=chance.randint(7, 10)))

    marks, lines = set(COMMON_WORDS), ["name,email,note,grade,code,born,pay,age"]
    for row in range(ROWS):
        words = [word() for _ in range(5)]
        code, pay = f"K{chance.randint(10000, 99999)}", f"{chance.randint(700000, 799999)}.25"
        born = f"19{chance.randint(50, 99)}-0{chance.randint(1, 9)}-{chance.randint(10, 28)}"
        marks.update(words, (code, pay[:6], born))
        cells = (
            f"{words[0].title()} {words[1].title()}",
            f"{words[2]}@example.test",
            f"could not find the {words[3]} of {words[4]}",
            COMMON_WORDS[row % 3],
        )
        lines.append(",".join([*cells, code, born, pay, str(20 + row)]))
    # A mark that is cut short still counts. Within a long fraction, digits meet by chance.
    starts = (re.escape(mark if mark[0].isdigit() else mark[:7]) for mark in marks)
    return "\n".join(lines), re.compile(rf"(?<![\d.])(?:{'|'.join(starts)})", re.IGNORECASE)


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    chance, world = random.Random(SEED), World(tmp_path_factory.mktemp("marked"))
    text, marks = marked_table(chance)
    write(world.project, "people.csv", text)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("people.csv", text)
    (world.project / "people.zip").write_bytes(packed.getvalue())
    packages = "--with", "pyarrow", "--with", "openpyxl"
    world.add_scripts({"convert": CONVERT})
    world.run("convert.py", "-r", "1.3.2", "--allow-writes", *packages, status=0)

    scripts = {}
    for name, reader in FORMATS.items():
        caught = "".join(f"try:\n    {each}\nexcept Exception:\n    pass\n" for each in ERRORS)
        scripts[f"derives_{name}"] = START.format(reader) + DERIVED
        scripts[f"catches_{name}"] = START.format(reader) + caught
    for number, error in enumerate(ERRORS):
        reader = FORMATS[chance.choice(list(FORMATS))]
        scripts[f"raises_{number}"] = START.format(reader) + f"if is_new:\n    {error}"
    scripts["raises_0"] += f"\n# The first row: {text.splitlines()[1]}"
    world.add_scripts(scripts | {"always_raises": START.format(FORMATS["excel"]) + ERRORS[2]})

    def run(files, **options):
        result = world.run(*files, "-r", SIDES, *packages, **options)
        outputs = {path.name: path.read_text("utf-8") for path in result.out.rglob("*.*")}
        return result, outputs | {"stdout": result.stdout, "stderr": result.stderr}

    return run, [f"{name}.py" for name in scripts], marks


def leaks(outputs, marks):
    return [
        f"{name}: {text[max(0, found.start() - 100) : found.end() + 30]}"
        for name, text in outputs.items()
        for found in list(marks.finditer(text))[:10]
    ]


@pytest.fixture(scope="module")
def checked(marked):
    run, files, _ = marked
    result, outputs = run([*files, "--no-explain"], command="check")
    return runs_by_script(result), outputs


def test_no_output_holds_a_mark(marked, checked):
    runs, outputs = checked
    assert all(
        (each[1]["status"] == "error") == name.startswith("r") for name, each in runs.items()
    )
    assert {"junit.xml", "report.html", "matrix.csv", "summary.md"} <= outputs.keys()
    assert leaks(outputs, marked[2]) == []


def test_errors_and_names_still_tell_what_happened(checked):
    runs = checked[0]
    told = {error: runs[f"raises_{n}"][1]["error"]["message"] for n, error in enumerate(ERRORS)}
    assert told["table.note.astype(float)"] == "could not convert string to float: '…'"
    assert told["table.grade.astype(int)"] == "invalid literal for int() with base 10: '…'"
    assert told[ERRORS[10]] == "[Errno 2] No such file or directory: 'letters/….txt'"
    assert "Reshape your data either using array.reshape(-1, 1)" in told[ERRORS[14]]
    assert all(f"'{solver}'" in told[ERRORS[16]] for solver in ("svd", "cholesky", "saga"))
    assert "could not convert string to float: '…'" in checked[1]["stdout"]
    for name in FORMATS:
        values = runs[f"derives_{name}"][0]["values"]
        assert {"written@shifted.csv/email", "written@shifted.csv/born"} <= values.keys()
        assert re.fullmatch(r"name_…\d+", values["train_test_split@10/0/columns"][0])
        assert runs[f"derives_{name}"][0]["warnings"][-1]["message"] == "odd: …"


def test_standard_error_is_masked_like_standard_output(marked):
    run, _, marks = marked
    _, outputs = run(["always_raises.py"], command="upgrade")
    assert "invalid literal for int()" in outputs["stderr"]
    assert leaks(outputs, marks) == []


def test_the_marks_are_found_where_they_are_let_in(marked):
    run, _, marks = marked
    _, outputs = run(["raises_0.py", "--include-data", "--no-explain"])
    assert {leak.partition(":")[0] for leak in leaks(outputs, marks)} >= {"stdout", "report.html"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("settings.json", '{"db": {"dbPassword": "fake\\u002dword"}, "sort_key": "diagnosis"}'),
        ("config.yaml", "db:\r\n  password: fake-word  # ours\r\n  pad_token: <padding>\r\n"),
        ("app.ini", "\ufeff[db]\nurl = postgresql://me:fake-word@host/db\nmax_tokens = 100000"),
        ("secrets.toml", "api_key = 'fake-word'\ntarget_key = 'customer_id'"),
        (".env", 'export BOT_TOKEN="fake-word"\nREGION=north-east'),
        ("api_key.txt", "fake-word\n"),
    ],
)
def test_the_secret_in_a_file_of_settings_is_found_and_nothing_else(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert secrets.in_file(str(tmp_path / name)) == {"fake-word"}


@pytest.mark.parametrize("options", [(), ("--allow-writes",)])
def test_a_secret_from_a_file_is_masked_in_reports_and_streams(tmp_path, options):
    world = World(tmp_path)
    write(world.project, "settings.json", '{"db_password": "fakeword22", "user": "reader"}')
    script = "import json\nfound = json.load(open('settings.json'))\nprint(found)\n"
    world.add_scripts({"shows": script + "raise OSError(found['db_password'])"})
    result = world.run("shows.py", "-r", "1.3.2", *options)
    texts = [result.stdout, result.stderr, *(p.read_text("utf-8") for p in result.out.glob("*.*"))]
    assert not any("fakeword" in text for text in texts)
    assert "{'db_password': '***', 'user': 'reader'}" in result.scenario["runs"][0]["output"]


def test_a_secret_beside_an_edit_is_masked_in_the_printed_patch(tmp_path):
    world = World(tmp_path)
    write(world.project, "settings.json", '{\n"loss": "log",\n"db_password": "fakeword22"\n}\n')
    script = """
        import json
        from sklearn.linear_model import SGDClassifier
        loss = json.load(open("settings.json"))["loss"]
        print(SGDClassifier(loss=loss, random_state=0).fit([[0], [1]], [0, 1]).coef_)
    """
    world.add_scripts({"train": script})
    result = world.run("train.py", "-r", "1.2.2,1.3.2", command="upgrade", status=0)
    assert '"db_password": "***"' in result.stdout and "fakeword" not in result.stdout


def test_what_pytest_prints_of_a_failure_does_not_pass_for_the_users_print(tmp_path):
    world = World(tmp_path)
    text, marks = marked_table(random.Random(SEED))
    write(world.project, "people.csv", text)
    suite = """
        import csv, sklearn.linear_model
        def test_rows():
            rows = list(csv.DictReader(open("people.csv", encoding="utf-8")))
            sklearn.linear_model.Ridge().fit([[0], [1]], [0, 1])
            assert rows[sklearn.__version__ == "1.3.2"]["name"] == rows[0]["name"]
    """
    write(world.project, "tests/test_rows.py", suite)
    result = world.run("--pytest", "tests", "-r", SIDES, command="check", status=1)
    outputs = {path.name: path.read_text("utf-8") for path in result.out.rglob("*.*")}
    assert leaks(outputs | {"terminal": result.stdout + result.stderr}, marks) == []


def test_a_password_in_the_code_is_masked_and_stays_in_the_users_file(tmp_path):
    world = World(tmp_path)
    write(world.project, "config.py", 'DB = {"password": "fakeword22"}\nPASS = "passed"\n')
    script = """
        import config
        from sklearn.linear_model import SGDClassifier
        API_KEY = "fakeword33"
        print(SGDClassifier(loss="log", random_state=0).fit([[0], [1]], [0, 1]).coef_)
        print(config.DB, config.PASS)
    """
    world.add_scripts({"train": script})
    result = world.run("train.py", "-r", "1.2.2,1.3.2", "--write", command="upgrade", status=0)
    reports = [p.read_text("utf-8") for p in result.out.glob("*.*") if p.suffix != ".patch"]
    assert not any("fakeword" in text for text in (*reports, result.stdout, result.stderr))
    assert "{'password': '***'} passed" in result.scenario["runs"][0]["output"]
    ported = (world.project / "train.py").read_text()
    assert "fakeword33" in ported and "log_loss" in ported
