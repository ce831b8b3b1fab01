import io
import json
from dataclasses import asdict

import pandas as pd
import pytest

from rulee_garvis.engine.errors import CancelledError, InputError
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats import Preview, ReadOptions, preview, read_baskets
from tests.formats.reading import contents, noted, parents, read, save, settled

TILL = (
    "Receipt No,Date,Store,Product,Qty,Unit Price,Aisle,Department"
    " / 9,13/01/2024,North,oat,2,1.50,cereal,dry / 7,02/02/2024,South,fig,1,3.00,fruit,fresh"
    " / 9,13/01/2024,North,fig,1,3.00,fruit,fresh / 9,13/01/2024,North,oat,1,1.00,cereal,dry"
    " / 7,02/02/2024,South,bag,1,0.10,other,other / 8,03/02/2024,North,bag,1,0.10,other,other"
)


@pytest.mark.parametrize(
    "header", ["", "order,item,quantity / ", "INVOICENO,DESCRIPTION,QTY / ", "Bon,Artikel,Menge / "]
)
def test_a_return_is_left_out_and_reported(tmp_path, header):
    baskets = read(save(tmp_path, header + "1,fig,2 / 1,oat,1 / C2,fig,-2 / 3,oat,1"))
    assert contents(baskets) == "fig,oat; oat"
    guess_notes = 0 if header else 1  # that the rows were read as order lines
    assert baskets.notes[guess_notes:] == ("Returns left out (lines with a quantity of 0 or less): 1.",)


@pytest.mark.parametrize(
    "text",
    [
        "1,fig / 1,oat / 2,oat",
        "item,order_id / fig,1 / oat,2 / oat,1",
        "customer,product / Ann,fig / Ann,oat / Bob,oat",
        "order_line_id,order_id,product_name / 1,1,fig / 2,1,oat / 3,2,oat",
        "Sales by till / March /  / order,item / 1,fig / 1,oat /  / order,item / 2,oat / Total,",
        "sep=; / order;item;price; / 1;fig;1,5; / 1;oat;2; / 2;oat;2;",
        ' Order , Item  / 1 , fig / 1,"oat" / 2,oat / ,rye / 3,',
        "order,item,qty / ,,kg / 1,fig,1 / 1,oat,1 / 2,oat,1 / 2,oat,1 / 2,oat,1 / Printed on Monday",
        'order,item,"free\ntext" / 1,fig,"two\nlines" / 1,oat, / 2,oat',
        "order,item / 1,fig / ,oat / 2,oat",
        "order_id,order_item_id,product_id / 1,1,fig / 1,2,oat / 2,1,oat",
        "order item / 1 fig / 1  oat / 2 oat",
        "order,item / Bestellung,Artikel / 1,fig / 1,oat / 2,oat",
        "order,item / 1,fig / 1,oat / 1,NULL / 2,oat / NA,rye / NA,tea / 2,#N/A",
        'order,item / 1.0,fig / 1,oat / ="2",oat',
        "order,item,amount / 1,fig,2 / 1,oat,3 / 1,Subtotal,5 / 2,oat,1 / 2,Subtotal,1 / Total,3 lines,$6",
        "order,item,qty / 1,fig,2 pcs / 1,oat,0.5 kg / 3,rye,-1 pcs / 2,oat,1 pcs",
        "order,store,item / 1,North,fig / 1,NORTH,oat / 2,North,oat",
        "+---+---+ / | order | item | / +---+---+ / | 1 | fig | / | 1 | oat | / | 2 | oat | / +---+---+",
        "order,date,item / 1,2024-01-01 09:00,fig / 1,2024-01-01 09:01,oat / 2,2024-01-01 09:05,oat",
    ],
)
def test_order_lines_as_people_save_them(tmp_path, text):
    assert contents(read(save(tmp_path, text))) == "fig,oat; oat"


@pytest.mark.parametrize("key", ["patient_id", "pacjent"])
def test_shuffled_lines_under_unknown_headings_are_not_taken_for_records(key):
    lines = pd.DataFrame({key: [n % 50 for n in range(200)], "kod": [f"code {n % 31}" for n in range(200)]})
    assert len(read(lines)) == 50


def test_names_with_commas_are_not_taken_for_lists(tmp_path):
    path = save(tmp_path, 'order,item / 1,"milk, whole" / 1,"milk, skim" / 2,"milk, whole"')
    assert read(path).item_counts().to_dict() == {"milk, whole": 2, "milk, skim": 1}


def test_attributes_amounts_and_categories(tmp_path):
    baskets = read(save(tmp_path, TILL))
    assert contents(baskets) == "fig,oat; bag,fig; bag"
    assert baskets.amounts.tolist() == [3.0, 4.0, 0.1, 3.0, 0.1]
    assert baskets.attributes.to_dict("list") == {
        "Receipt No": ["9", "7", "8"],
        "Date": list(pd.to_datetime(["2024-01-13", "2024-02-02", "2024-02-03"])),
        "Store": ["North", "South", "North"],
    }
    pd.testing.assert_frame_equal(
        pd.read_parquet(io.BytesIO(baskets.attributes.to_parquet())), baskets.attributes
    )
    assert parents(baskets).items() >= {"fig": "fruit*", "fruit*": "fresh*", "other*": "other**"}.items()


@pytest.mark.parametrize(
    ("prices", "total"),
    [
        ("1,5|2", 3.5),
        ("1.234,50|1", 1235.5),
        ("£1,234.50|£1", 1235.5),
        ("1 234,5 €|", 1234.5),
        ("1e2|n/a", 100),
        ("12,50 kr|3 kr", 15.5),
        ("Rs. 12.50|Rs. 3", 15.5),
        ("₹12.50|₹ -", 12.5),
    ],
)
def test_prices_as_people_write_them(tmp_path, prices, total):
    first, second = prices.split("|")
    assert read(save(tmp_path, f"order;item;price / 1;fig;{first} / 1;oat;{second}")).amounts.sum() == total


def test_pounds_and_pence_are_not_added_up(tmp_path):
    assert read(save(tmp_path, "order,item,price / 1,fig,£1.20 / 1,oat,50p")).amounts is None


def test_a_product_called_total_is_an_item(tmp_path):
    path = save(tmp_path, "order,item / 1,Total / 1,fig / 2,fig / 3,oat")
    assert contents(read(path)) == "Total,fig; fig; oat"


@pytest.mark.parametrize(
    "text", ["order,ean / 1,4.00638E+12 / 1,4.00638E+12", "order;item / 2,02403E+13;fig / 2,02403E+13;oat"]
)
def test_codes_that_a_spreadsheet_has_rounded_are_refused(tmp_path, text):
    with pytest.raises(InputError, match="rounded its long codes"):
        read_baskets(save(tmp_path, text))


def test_lines_under_an_unknown_key_are_not_taken_for_records(tmp_path):
    path = save(tmp_path, "Name,Email,Lineitem quantity,Lineitem name / #1,a,1,fig / #1,a,2,oat / #2,b,1,oat")
    with pytest.raises(InputError, match="Set basket and item"):
        read_baskets(path)
    assert contents(read(path, basket="name", item="lineitem name")) == "fig,oat; oat"


@pytest.mark.parametrize(
    ("first", "second", "hour"),
    [
        ("March 5, 2024", "Apr 15, 2024", 0),
        ("05-Mar-24", "15-April-24", 0),
        ("20240305", "20240415", 0),
        ("2024-03-05", "15/04/2024", 0),
        ("5.3.2024 23:00", "15.04.2024", 23),
        ("3/5/24, 11:00 PM", "4/15/24, 12:00 AM", 23),
        ("2024-03-05 23:00:00 -0500", "2024-04-15 00:00:00 -0400", 23),
        ("2024-03-05T23:00:00Z", "2024-04-15T00:00:00.000Z", 23),
    ],
)
def test_dates_as_people_write_them(tmp_path, first, second, hour):
    path = save(tmp_path, f"order;item;date / 1;fig;{first} / 1;oat;{first} / 2;oat;{second} / 3;oat;NULL")
    expected = [pd.Timestamp(2024, 3, 5, hour), pd.Timestamp(2024, 4, 15), pd.NaT]
    assert read(path).attributes["date"].tolist() == expected


@pytest.mark.parametrize("second", ["04/15/2024", "31/02/2024"])
def test_dates_that_fit_no_one_order_stay_text(tmp_path, second):
    path = save(tmp_path, f"order,item,date / 1,fig,15/03/2024 / 1,oat,15/03/2024 / 2,oat,{second}")
    assert read(path).attributes["date"].tolist() == ["15/03/2024", second]


def test_a_product_table_as_pandas_and_excel_leave_it(tmp_path):
    text = "Details,,Values / product_id,product_name,aisle / 7.0,fig,FRUIT / 8.0,pear,fruit / 9.0,plum,fruit"
    assert parents(read([[7, 8]], save(tmp_path, text))) == {"fig": "fruit*", "pear": "fruit*"}


def test_an_amount_is_for_the_line_and_an_order_total_is_not_one(tmp_path):
    path = save(tmp_path, "order,item,qty,amount / 1,fig,2,5 / 1,oat,3,6 / 2,oat,1,2")
    assert read(path).amounts.tolist() == [5, 6, 2]
    assert read(path, price="AMOUNT").amounts.tolist() == [10, 18, 2]
    for second in ("11", ""):
        assert read(save(tmp_path, f"order,item,total / 1,fig,11 / 1,oat,{second} / 2,oat,2")).amounts is None


def test_an_unclear_order_of_day_and_month_is_not_guessed(tmp_path):
    path = save(tmp_path, "order,item,date / 1,fig,01/02/24 / 1,oat,01/02/24 / 2,oat,03/02/24")
    assert read(path).attributes["date"].tolist() == ["01/02/24", "03/02/24"]
    assert noted(read(path), "day_first")
    assert read(path, day_first=True).attributes["date"].dt.month.tolist() == [2, 2]
    assert read(path, day_first=False).attributes["date"].dt.month.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("options", "expected", "amounts"),
    [
        ({"exclude": ["BAG"]}, "fig,oat; fig", [3, 4, 3]),
        ({"exclude": "fresh*"}, "oat; bag; bag", [4, 0.1, 0.1]),
        ({"where": {"store": "north"}}, "fig,oat; bag", [3, 4, 0.1]),
        ({"where": {"date": "2024-02"}}, "bag,fig; bag", [0.1, 3, 0.1]),
        ({"where": {"date": "..2024-02-02", "store": ["South"]}}, "bag,fig", [0.1, 3]),
    ],
)
def test_excluding_items_and_restricting_baskets(tmp_path, options, expected, amounts):
    baskets = read(save(tmp_path, TILL), **options)
    assert (contents(baskets), baskets.amounts.tolist()) == (expected, amounts)
    assert len(baskets.attributes) == len(baskets)
    assert baskets.item_counts().min() > 0
    assert baskets.nodes.has_taxonomy


def test_codes_stay_apart_under_one_name(tmp_path):
    path = save(tmp_path, "order,sku,description / 1,A1,fig / 1,A2,fig / 2,B1,oat")
    assert noted(read(path), "set item to 'sku' and item_name to 'description'")
    baskets = read(path, item="sku", item_name="description")
    assert (baskets.nodes.names, baskets.nodes.keys) == (
        ["fig (A1)", "fig (A2)", "oat"],
        ["i:a1", "i:a2", "i:b1"],
    )
    assert parents(read(path, taxonomy={"A1": "fruit"})) == {"fig (A1)": "fruit*"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"item": "Produce"}, "no column 'Produce' for item. Choose from 'Receipt No'"),
        ({"quantity": "Store"}, "'Store' holds 'North', which is not a number"),
        ({"basket": "Product", "item": "product"}, "both basket and item"),
        ({"exclude": "figs"}, "Did you mean 'fig'"),
        ({"where": {"store": "West"}}, "No basket has 'West' as its Store"),
        ({"where": {"date": "01/02/2024"}}, "Write it like '2024-03'"),
        ({"where": "store"}, "where takes"),
        ({"layout": "wide"}, "Choose from baskets, lines"),
        ({"bins": 1}, "at least 2"),
        ({"encoding": "klingon"}, "no encoding"),
        ({"seperator": ";"}, "Try separator"),
        ({"skip_rows": 50}, "skip fewer rows"),
    ],
)
def test_a_wrong_option_is_refused_with_the_remedy(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        read_baskets(save(tmp_path, TILL), **options)


@pytest.mark.parametrize("rows_before", [1, 500])
def test_a_row_that_does_not_fit_is_never_read_silently(tmp_path, rows_before):
    start = "order,item,qty / " + "1,fig,1 / " * rows_before
    with pytest.raises(InputError, match="quotes"):
        read_baskets(save(tmp_path, start + "2,nuts, salted,1 / 3,oat,1"))
    with pytest.raises(InputError, match="quote before 'oat,1' is not closed"):
        read_baskets(save(tmp_path, start + '2,"oat,1 / 3,oat,1 / 4,oat,1'))


def test_a_preview_survives_wrong_options_and_json(tmp_path):
    path = save(tmp_path, "Till 4 /  / " + TILL)
    shown = preview(path, ReadOptions(item="nothing"))
    assert shown == settled(path).preview == Preview(**json.loads(json.dumps(asdict(shown))))
    assert (shown.columns[0], shown.rows[0], shown.rows[shown.data_start][3]) == (
        "Receipt No",
        ("Till 4",),
        "oat",
    )


def test_reading_reports_progress_and_can_be_cancelled(tmp_path):
    stages = []
    progress = Progress(lambda stage, share: stages.append(stage))
    read_baskets(save(tmp_path, TILL), progress=progress)
    assert "Reading the file" in stages
    progress.cancel()
    with pytest.raises(CancelledError):
        read_baskets(save(tmp_path, TILL), progress=progress)
