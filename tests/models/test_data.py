"""The file of `--data`, as people save it."""

import numpy as np
import pandas as pd
import pytest

from harness.errors import UsageError
from harness.models.inputs import as_inputs
from harness.models.survey import Model
from harness.models.tables import read_table
from harness.probe.models.inputs import unpack

NAMED = Model(
    "Pipeline",
    ["predict"],
    [],
    names=["monthly_fee", "calls", "region", "id"],
    kinds=["number", "number", "text", "unused"],
    synthetic=[{"columns": [{}, {}, {"values": ["NA", "007"]}, {}]}],
)
UNNAMED = Model("Ridge", ["predict"], [], kinds=["guess", "guess"])
TEXTS = Model("Pipeline", ["predict"], [], kinds=["text"], flat=True)
CLEAN = "monthly_fee,calls,region\n1234.5,3,NA\n0.25,,007\n"


def fed(tmp_path, content, model, name="data.csv"):
    if content is not None:
        (tmp_path / name).write_bytes(content.encode())
    table = read_table(tmp_path / name, model.names or (), model.flat)
    return unpack(as_inputs(table, model, tmp_path)[0], str(tmp_path))


def check_named(frame):
    assert list(frame.columns) == NAMED.names
    assert frame["monthly_fee"].tolist() == [1234.5, 0.25]
    np.testing.assert_array_equal(frame["calls"], [3, np.nan])
    assert frame["region"].tolist() == ["NA", "007"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN + "Total,3,\n",
        CLEAN.replace(",", " , ").replace("\n", ",\n"),
        "Customers, May\n\n,,\n" + CLEAN + ",,\n\n",
        "sep=;\nMonthly Fee;CALLS;Region\n1.234,5;3;NA\n0,25;N/A;007\n",
        'region,churned,calls,monthly_fee\nNA,1,3,"1,234.5"\n007,0,nan,2.5e-1\n',
        "1234.5,3,NA,0\n0.25,,007,1\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    check_named(fed(tmp_path, content, NAMED))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-8-sig", "cp1252"])
def test_what_excel_and_windows_export_is_read(tmp_path, encoding):
    (tmp_path / "data.csv").write_bytes("région\tprix €\r\nSão Paulo\t1\r\n".encode(encoding))
    table = read_table(tmp_path / "data.csv")
    assert table.names == ["région", "prix €"]
    assert table.columns[0].tolist() == ["São Paulo"]


def test_parquet_is_matched_by_name(tmp_path):
    columns = {"region": ["NA", "007"], "calls": [3, None], "monthly_fee": [1234.5, 0.25]}
    pd.DataFrame(columns, index=[7, 9]).convert_dtypes().to_parquet(tmp_path / "data.parquet")
    check_named(fed(tmp_path, None, NAMED, "data.parquet"))


@pytest.mark.parametrize(
    "content",
    ["1.5,2\n3,4\n", "a,b\n1.5,2\n3,4\n", ",0,1\n0,1.5,2\n1,3,4\n", "1,5;2\n3;4\n", "1.5 2\n3 4\n"],
)
def test_columns_without_names_go_by_position(tmp_path, content):
    assert fed(tmp_path, content, UNNAMED).tolist() == [[1.5, 2], [3, 4]]


def test_texts_are_lines_or_the_column_of_texts(tmp_path):
    texts = ["good, and short", "slow and far too long"]
    assert fed(tmp_path, "\n".join(texts), TEXTS, "data.txt") == texts
    assert fed(tmp_path, f'label,review\n1,"{texts[0]}"\n0,{texts[1]}\n', TEXTS) == texts


@pytest.mark.parametrize(
    ("content", "model", "message"),
    [
        ("fee,calls,region\n1,2,a\n", NAMED, r"lacks .*'monthly_fee'.* other columns are 'fee'"),
        (
            "calls," + CLEAN.replace("\n1", "\n1,1").replace("\n0", "\n1,0"),
            NAMED,
            "2 columns named",
        ),
        (CLEAN.replace("0.25", "free"), NAMED, r"line 3, column 'monthly_fee': the cell is not"),
        (CLEAN + "1,2,3,4\n" + "1,2,a\n" * 9, NAMED, "line 4, has 4 cells"),
        ("a;b\n1,234;5\n", UNNAMED, "decimals or thousands"),
        ("a,b,target\n1,2,0\n", UNNAMED, r"takes 2 columns.* has 3: 'a', 'b' and 'target'"),
        ("monthly_fee,calls,region\n", NAMED, "no rows"),
        ("PK\x03\x04", NAMED, "spreadsheet"),
    ],
)
def test_a_mismatch_says_what_is_wrong(tmp_path, content, model, message):
    with pytest.raises(UsageError, match=message):
        fed(tmp_path, content, model)


def test_an_array_of_objects_is_not_unpickled(tmp_path):
    np.save(tmp_path / "data.npy", np.array([[{}, {}]]), allow_pickle=True)
    with pytest.raises(UsageError, match="Python objects"):
        fed(tmp_path, None, UNNAMED, "data.npy")
