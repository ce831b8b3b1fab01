import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats import ReadOptions, containers, delimited, preview, read_baskets
from tests.formats.reading import contents, read, save, settled

LINES = pd.DataFrame(
    {
        "order": [1, 1, 2, 3],
        "item": ["fig", "007", "crème", None],
        "price": [1.5, 2.0, 4.0, 1.0],
        "date": pd.to_datetime(["2024-01-02", "2024-01-02", "2024-01-03", "2024-01-03"]),
    }
)
CSV = LINES.to_csv(index=False).encode()


def zipped(**files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(**sheets):
    data = io.BytesIO()
    with pd.ExcelWriter(data, engine="openpyxl") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False, startrow=1)
    return data.getvalue()


def stored(folder, data, name="data"):
    (folder / name).write_bytes(data)
    return folder / name


CONTAINERS = {
    "plain": lambda: CSV,
    "crlf": lambda: CSV.replace(b"\n", b"\r\n"),
    "cr": lambda: CSV.replace(b"\n", b"\r"),
    "gzip": lambda: gzip.compress(CSV),
    "bzip2": lambda: bz2.compress(CSV),
    "xz": lambda: lzma.compress(CSV),
    "zip": lambda: zipped(**{"lines.csv": CSV, "__MACOSX/._lines.csv": b"\0"}),
    "workbook": lambda: workbook(notes=pd.DataFrame({"About": ["Exported today"]}), lines=LINES),
    "zipped workbook": lambda: zipped(book=workbook(lines=LINES)),
    "parquet": lambda: LINES.set_axis([9, 4, 7, 1]).to_parquet(),
    "json lines": lambda: LINES.to_json(orient="records", lines=True, date_format="iso").encode(),
    "json by columns": lambda: LINES.to_json(date_format="iso").encode(),
    "wrapped json": lambda: b'{"lines": %b}' % LINES.to_json(orient="records", date_format="iso").encode(),
    "json": lambda: LINES.to_json(orient="records", date_format="iso", indent=2).encode(),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_container_is_known_by_its_content(tmp_path, container):
    path = stored(tmp_path, CONTAINERS[container](), "it's [a] {b}.CSV")
    baskets = read(path)
    assert (contents(baskets), baskets.amounts.tolist()) == ("007,fig; crème", [2, 1.5, 4])
    assert baskets.attributes["date"].dt.day.tolist() == [2, 3]
    assert preview(path, ReadOptions()).columns == tuple(LINES)


@pytest.mark.parametrize("container", ["gzip", "bzip2", "xz", "zip", "workbook", "parquet"])
def test_a_truncated_file_is_refused(tmp_path, container):
    with pytest.raises(InputError, match="damaged"):
        read_baskets(stored(tmp_path, CONTAINERS[container]()[:-30]))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n", "is empty"),
        (b",,\n,,\n", "is empty"),
        (gzip.compress(b""), "is empty"),
        (zipped(), "empty archive"),
        (np.random.default_rng(0).bytes(5_000), "binary"),
        (bytes(100), "binary"),
        (b"<?xml version='1.0'?><PMML/>", "a document, not a table"),
        (b"order,item\n", "header but no rows"),
        (b"id,fig,oat\n\n", "header but no rows"),
        (LINES[:0].to_parquet(), "header but no rows"),
        (b"@relation r\n@attribute a {t}\n@data\n", "header but no rows"),
        (b"@relation r\n@attribute a {t}\n@data\nt,t\n", "declares 1 attributes"),
        (b'{"T1": ["fig", "oat"], "T2": ["oat"]}', "may be columns or baskets"),
        (b'{"id": 1, "items": [{"name": "fig"}]}', "items are objects"),
        (b"@ITEM=1=fig\n1 -1 1 -2\n", "sequences"),
        (b'{"order": 1, "item": "fig"}\n{"order": 1, "it', "Line 2 of data is not valid JSON"),
        ("é,fig\n".encode() + b"fig,oat\n" * 9_000 + b"\xe9\n", "not all utf-8 text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_with_no_usable_data_is_refused(tmp_path, data, message):
    path = stored(tmp_path, data)
    with pytest.raises(InputError, match=message):
        read_baskets(path)
    assert len(preview(path, ReadOptions()).rows) <= 31


def test_a_missing_file_is_refused(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Cannot open"):
            read_baskets(path)


@pytest.mark.parametrize(
    "pack", [gzip.compress, lambda data: zipped(a=data), lambda data: zipped(**{"xl/workbook.xml": data})]
)
def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, pack):
    with pytest.raises(InputError, match=r"limit of 50,000 bytes.*size_limit"):
        read_baskets(stored(tmp_path, pack(b"fig,oat\n" * 10_000)), size_limit=50_000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    "name", ["crème", "Äpfel", "piña", "smørrebrød", "pão", "baker’s yeast", "£1 bag", "thé"]
)
def test_short_western_european_files(tmp_path, encoding, name):
    assert contents(read_baskets(save(tmp_path, name, encoding=encoding), separator=",")) == name
    assert (
        contents(read_baskets(save(tmp_path, f"order,item / 1,{name} / 1,{name}", encoding=encoding))) == name
    )


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("хлеб", "cp1251"), ("masło żółte", "cp1250"), ("kuře", "cp1250"), ("čaj a těstoviny", "cp1250")],
)
def test_another_code_page_is_refused_with_the_option_that_reads_it(tmp_path, name, encoding):
    path = save(tmp_path, f"order,item / 1,{name}", encoding=encoding)
    with pytest.raises(InputError, match=f"set encoding.*{encoding}"):
        read_baskets(path)
    assert contents(read_baskets(path, encoding=encoding)) == name


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize(("header", "row"), [("", "{item},oat"), ("order,item / ", "{order},{item}")])
def test_a_file_of_many_blocks_whose_first_accent_comes_late(tmp_path, monkeypatch, encoding, header, row):
    for module in (containers, delimited):
        monkeypatch.setattr(module, "BLOCK", 2**14 + 2)
    rows = [row.format(order=n // 2, item="fig") for n in range(9_999)] + [row.format(order=0, item="crème")]
    counts = read(save(tmp_path, header + " / ".join(rows), encoding=encoding)).item_counts()
    assert (counts["crème"], counts["fig"]) == (1, 5_000 if header else 9_999)


@pytest.mark.parametrize(
    "pack", [workbook, lambda **frames: zipped(**{k: v.to_csv(index=False) for k, v in frames.items()})]
)
def test_a_choice_of_sheets_or_files(tmp_path, pack):
    path = stored(tmp_path, pack(January=LINES[:2], February=LINES))
    with pytest.raises(InputError, match="Set sheet to one of"):
        read_baskets(path)
    assert settled(path).options.sheet == "February"
    assert contents(read(path, sheet="january")) == "007,fig"
    assert sorted(preview(path, ReadOptions(sheet="March")).sheets) == ["February", "January"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('["fig", "oat"] / ["oat", 7]', "fig,oat; 7,oat"),
        ('[["fig", "oat"], ["oat"]]', "fig,oat; oat"),
        ('{"id": 1, "items": ["fig", "a,b"]} / {"id": "C2", "items": []}', "a,b,fig; "),
        (
            "@CONVERTED_FROM_TEXT / @ITEM=1=fig / @ITEM=2=fig / @ITEM=3=a=b / 1 3 / 2 4",
            "a=b,fig (1); 4,fig (2)",
        ),
        (
            "% a / @RELATION r / @attribute 'sea salt' {t} / @attribute fig { t} / @data / t,? / % b / ?, t",
            "sea salt; fig",
        ),
        (
            "@relation r / @attribute fig {0,1} / @attribute oat numeric / @data / {0 1} / {0 1, 1 2} / {}",
            "fig; fig,oat; ",
        ),
        (
            "@relation r / @attribute a {'x, y',z} / @attribute b string / @data"
            " / 'x, y','it\\'s' / z,? / z,?",
            "a=x, y,b=it's; a=z; a=z",
        ),
    ],
)
def test_json_spmf_and_arff(tmp_path, text, expected):
    assert contents(read(save(tmp_path, text))) == expected


def test_lists_and_frames_as_notebooks_make_them(tmp_path):
    rows = [["fig", "oat"], ["oat"], ["rye", "fig"]]
    listed = pd.DataFrame({"order": [1, 2, 3], "items": rows})
    lines = listed.explode("items")
    matrix = pd.crosstab(lines["order"].to_numpy(), lines["items"].to_numpy())
    for source in (
        rows,
        [set(row) for row in rows],
        [["fig", "oat", None], ["oat", np.nan], ["rye", "fig", ""]],
        pd.DataFrame(dict(enumerate(row)) for row in rows),
        listed,
        listed["items"],
        stored(tmp_path, listed.to_parquet()),
        lines,
        lines.astype("category"),
        lines.set_index("order"),
        lines.set_axis([0, 1], axis=1),
        matrix,
        matrix.reset_index(drop=True).astype(bool).astype(pd.SparseDtype(bool)),
        lines.assign(qty=2.0).pivot_table(["qty"], "order", "items"),
    ):
        assert contents(read(source)) == "fig,oat; oat; fig,rye"
    assert contents(read([["order", "item"], [], [7, 7.0]])) == "item,order; ; 7"


@pytest.mark.parametrize("source", [[], [[]], ["fig", "oat"], pd.DataFrame(), LINES[:0], {"a": 1}, None])
def test_objects_that_hold_no_baskets_are_refused(source):
    with pytest.raises(InputError):
        read_baskets(source)
