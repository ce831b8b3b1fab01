import csv
import io
import json
import math
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rulee_garvis.engine.errors import CancelledError, InputError
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats.rules import EXPORT_FORMATS, read_rules, spreadsheets, write_rules
from tests.builders import as_dict, make_baskets, make_rules

BASKETS = make_baskets("=1+1, 007, bag, fig; =1+1, 007, bag; bag, fig")
RULES = make_rules(BASKETS, ["=1+1 => 007", "007 => bag", "bag, fig => =1+1"])
NOTES = {"note": ["=SUM(A1)", " @x", "http://example.org"], "cluster": np.array([-1, 2, 3])}
READERS = {
    "csv": pd.read_csv,
    "xlsx": lambda file: pd.read_excel(file, engine="openpyxl"),
    "parquet": pd.read_parquet,
    "jsonl": lambda file: pd.read_json(file, lines=True),
}


def written(rules, kind, **options):
    file = io.BytesIO()
    write_rules(rules, file, format=kind, **options)
    file.seek(0)
    return file


def test_csv_reads_plainly_and_runs_nothing():
    rows = list(csv.reader(io.TextIOWrapper(written(RULES, "csv", measures=["conviction"], extra=NOTES))))
    assert rows == [
        ["lhs", "rhs", "count", "lhs_count", "rhs_count", "conviction", "note", "cluster", "n_baskets"],
        ['"=1+1"', '"007"', "2", "2", "2", "inf", "'=SUM(A1)", "-1", "3"],
        ['"007"', "bag", "2", "2", "3", "", "' @x", "2", "3"],
        ["bag + fig", '"=1+1"', "1", "2", "2", "0.6666666666666666", "http://example.org", "3", "3"],
    ]


def test_csv_tells_excel_its_encoding_only_when_that_matters():
    assert written(RULES, "csv").read(1) == b'"'
    assert written(RULES, "csv", extra={"note": ["é", "", ""]}).read(3) == b"\xef\xbb\xbf"
    assert written(make_rules(make_baskets("é, b"), ["é => b"]), "csv").read(3) == b"\xef\xbb\xbf"


def test_excel_keeps_text_as_text():
    sheet = openpyxl.load_workbook(written(RULES, "xlsx", measures=[], extra=NOTES)).active
    assert [cell.value for cell in sheet[2]] == ["=1+1", "007", 2, 2, 2, "=SUM(A1)", -1, 3]
    assert "".join(cell.data_type for cell in sheet[2]) == "ssnnnsnn"
    assert sheet["F4"].hyperlink is None


def test_rows_beyond_a_sheet_go_on_to_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheets, "SHEET_ROWS", 3)
    write_rules(RULES, tmp_path / "rules.xlsx")
    sheets = pd.read_excel(tmp_path / "rules.xlsx", sheet_name=None, engine="openpyxl")
    assert {name: len(sheet) for name, sheet in sheets.items()} == {"Rules": 2, "Rules 2": 1}
    assert as_dict(read_rules(tmp_path / "rules.xlsx")) == as_dict(RULES)


@pytest.mark.parametrize("kind", READERS)
def test_infinite_and_undefined_values_survive(kind):
    frame = READERS[kind](written(RULES, kind, extra={"classes": [["useful", "obvious"], [], ["useful"]]}))
    np.testing.assert_allclose(frame["conviction"].astype(float), [math.inf, math.nan, 2 / 3])
    assert frame["classes"][0] == "useful, obvious"


def test_json_lines_are_strict_json():
    lines = written(RULES, "jsonl", extra={"interesting": [True, False, None]})
    records = [json.loads(line, parse_constant=pytest.fail) for line in lines]
    assert [record["conviction"] for record in records[:2]] == ["Infinity", None]
    assert (records[2]["lhs"], records[0]["interesting"]) == (["bag", "fig"], True)


def test_pmml_has_the_standard_parts_and_the_rest_as_extensions():
    model = ElementTree.parse(written(RULES, "pmml", extra=NOTES)).find("{*}AssociationModel")
    items = {item.get("id"): item.get("value") for item in model.iterfind("{*}Item")}
    itemsets = {
        itemset.get("id"): [items[member.get("itemRef")] for member in itemset]
        for itemset in model.iterfind("{*}Itemset")
    }
    rule = model.findall("{*}AssociationRule")[0]
    assert (itemsets[rule.get("antecedent")], itemsets[rule.get("consequent")]) == (["=1+1"], ["007"])
    assert (rule.get("confidence"), rule.get("lift"), model.get("numberOfTransactions")) == ("1", "1.5", "3")
    assert model.get("numberOfItemsets") == str(len(itemsets)) == "4"
    extensions = {extension.get("name"): extension.get("value") for extension in rule}
    assert (extensions["conviction"], extensions["note"]) == ("INF", "=SUM(A1)")


@pytest.mark.parametrize("kind", ["csv", "parquet", "jsonl"])
def test_every_row_of_several_batches(kind):
    rows = np.arange(50_003) % 3
    frame = READERS[kind](written(RULES.take(rows), kind, measures=[], extra={"row": np.arange(len(rows))}))
    assert frame["row"].tolist() == list(range(len(rows)))
    assert str(frame["lhs"].iloc[-1]) == str(frame["lhs"].iloc[rows[-1]])


@pytest.mark.parametrize("kind", EXPORT_FORMATS)
def test_no_rules_make_a_file_of_headings(kind, tmp_path):
    write_rules(make_rules(BASKETS, []), tmp_path / f"rules.{kind}", extra={"note": []})
    with pytest.raises(InputError, match=r"no rules|no rows|is empty"):
        read_rules(tmp_path / f"rules.{kind}")


@pytest.mark.parametrize("kind", EXPORT_FORMATS)
def test_a_failure_leaves_the_old_file(kind, tmp_path):
    path = tmp_path / f"rules.{kind}"
    path.write_text("old")
    progress = Progress(lambda stage, _: progress.cancel() if stage == "Computing measures" else None)
    with pytest.raises(CancelledError):
        write_rules(RULES, path, progress=progress)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("rules.doc", {}, r"Use one of \.csv, \.xlsx"),
        ("missing/rules.csv", {}, "cannot be written: No such file"),
        ("", {"format": "csv"}, "cannot be written"),
        ("rules.csv", {"measures": ["lfit"]}, "Did you mean 'lift'"),
        ("rules.csv", {"extra": {"n_baskets": [1, 2, 3]}}, "another name"),
        ("rules.csv", {"extra": {"note": [1, "a", 3]}}, "all text or all numbers"),
        ("rules.xlsx", {"extra": {"note": ["x" * 40_000, "", ""]}}, "An Excel cell holds 32,767"),
    ],
)
def test_refusals(name, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        write_rules(RULES, tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []
