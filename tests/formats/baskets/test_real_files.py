import pandas as pd
import pytest

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.taxonomy import missed_items
from rulee_garvis.formats import read_baskets
from tests.builders import SAMPLES
from tests.formats.reading import contents, noted, read, settled


def size(baskets):
    return len(baskets), baskets.nodes.n_items


def test_groceries_is_what_a_plain_split_gives():
    baskets = read(SAMPLES / "groceries.csv", SAMPLES / "groceries-taxonomy.csv")
    lines = (SAMPLES / "groceries.csv").read_text().splitlines()
    assert contents(baskets) == "; ".join(",".join(sorted(map(str.strip, line.split(",")))) for line in lines)
    assert (size(baskets), len(baskets.nodes), baskets.notes) == ((9_835, 169), 169 + 55 + 10, ())


def test_adult_and_income():
    adult = read(SAMPLES / "adult.csv.gz")
    assert size(adult) == (48_842, 115)
    assert adult.item_counts()["capital-gain=None"] == 44_807
    assert size(read(SAMPLES / "income.csv.gz")) == (6_876, 50)


@pytest.mark.parametrize(
    ("name", "layout", "expected"),
    [
        ("store-baskets.csv", "baskets", (7_501, 119)),
        ("bread-basket.csv", "lines", (9_531, 95)),
        ("online-retail-day.csv", "lines", (127, 1_340)),
        ("supermarket.arff.gz", "matrix", (4_627, 124)),
        ("retail.dat.gz", "baskets", (88_162, 16_470)),
        ("T10I4D100K.dat.gz", "baskets", (100_000, 870)),
        ("chess.dat.gz", "baskets", (3_196, 75)),
    ],
)
def test_public_files_need_no_options(outside_data, name, layout, expected):
    reading = settled(outside_data / "public" / name)
    assert (reading.options.layout, size(reading.baskets), reading.doubts) == (layout, expected, ())


def test_bread_basket_without_its_placeholder(outside_data):
    path = outside_data / "public/bread-basket.csv"
    assert read(path).item_counts()["Coffee"] == 4_528
    lines = pd.read_csv(path).query("Item != 'NONE'")
    assert size(read(path, exclude=["NONE"])) == (lines["Transaction"].nunique(), 94)


def test_member_purchases_need_two_columns_for_a_basket(outside_data):
    path = outside_data / "public/member-purchases.csv"
    with pytest.raises(InputError, match=r"Set basket to \['transaction_number', 'date'\]"):
        read_baskets(path)
    assert (
        size(settled(path).baskets)
        == size(read(path, basket=["transaction_number", "date"]))
        == (14_963, 167)
    )


def test_online_retail_reports_what_it_drops_and_keeps_the_money(outside_data):
    path = outside_data / "public/online-retail-day.csv"
    baskets = read(path)
    assert noted(baskets, "0 or less): 27.")
    assert noted(baskets, "no item name, left out: 9.")
    assert list(baskets.attributes) == ["InvoiceNo", "InvoiceDate", "CustomerID", "Country"]
    lines = pd.read_csv(path).query("Quantity > 0").dropna(subset="Description")
    assert baskets.amounts.sum() == pytest.approx((lines["Quantity"] * lines["UnitPrice"]).sum())
    assert contents(read(pd.read_csv(path))) == contents(baskets)


def test_instacart_takes_names_and_levels_from_its_product_table(outside_data):
    folder = outside_data / "public/instacart"
    baskets = read(folder / "order_products__prior.csv", folder / "products.csv")
    assert size(baskets) == (3_214, 9_288)
    assert baskets.item_counts().index[0] == "Banana"
    assert (baskets.nodes.heights.max(), missed_items(baskets.nodes)) == (2, [])


def test_fruithut_has_named_items_and_a_taxonomy_of_codes(outside_data):
    baskets = read(outside_data / "public/fruithut.txt.gz", outside_data / "public/fruithut-taxonomy.csv")
    assert size(baskets) == (181_970, 1_265)
    assert baskets.nodes.names[baskets.nodes.find("1220")] == "artichokes baby"
    assert missed_items(baskets.nodes) == []
