"""Small files as people type them."""

import pandas as pd
import pytest

from rulee_garvis import InputError
from rulee_garvis.formats import read_baskets
from tests.formats.reading import contents, noted, parents, read, save


@pytest.mark.parametrize(
    "text",
    [
        "1. fig, oat / 2. oat, tea, jam",
        "- fig, oat / - oat, tea, jam",
        "T1: fig, oat / T2: oat, tea, jam",
        "1,fig,oat / 2,oat,tea,jam",
        "Basket 1,fig,oat / Basket 2,oat,tea,jam",
        "2024-01-02,fig,oat / 2024-01-02,oat,tea,jam",
        "fig,oat / oat,tea,jam / Total: 2",
        "fig,oat / oat,tea,jam / Total,5",
        "fig,oat / oat,tea,jam /  / Exported by Ann on Monday / ",
        "Ann: fig, oat / Bob: oat, tea, jam",
        "fig,oat,NaN / oat,tea,jam",
        "name,fig,oat,tea,jam / Ann,x,x,, / Bob,,x,x,x",
        "|order|item| / |---|---| / |1|fig| / |1|oat| / |2|oat| / |2|tea| / |2|jam|",
    ],
)
def test_what_is_typed_round_the_baskets_is_no_item(tmp_path, text):
    assert contents(read(save(tmp_path, text))) == "fig,oat; jam,oat,tea"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("March baskets / fig,oat / oat,tea", {"skip_rows": 1}, "fig,oat; oat,tea"),
        ("Monday / fig,oat / oat,tea", {"skip_rows": 1}, "fig,oat; oat,tea"),
        ("Jam / Fig,Oat / Oat,Tea", {"skip_rows": 0}, "Jam; Fig,Oat; Oat,Tea"),
        ("0,1,2 / 7,8,9 / 8,,", {"skip_rows": 1}, "7,8,9; 8"),
        ("whole milk / brown bread / tea", {"separator": ","}, "whole milk; brown bread; tea"),
        (
            "Ann,fig / Ann,oat / Bob,oat / Bob,tea",
            {"layout": "lines", "basket": "column 1"},
            "fig,oat; oat,tea",
        ),
        ("lhs,rhs,lift / fig,oat,2", {"layout": "records"}, "lhs=fig,lift=2,rhs=oat"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_option_that_settles_it(tmp_path, text, options, expected):
    path = save(tmp_path, text)
    with pytest.raises(InputError, match=next(iter(options))):
        read_baskets(path)
    assert contents(read(path, **options)) == expected


def test_a_likely_guess_is_noted(tmp_path):
    assert noted(read(save(tmp_path, "42,cola / 42,tea")), "read as order lines")


MANY = " / ".join(["fig,oat", "oat", "rye,fig,oat"] * 100)
MANY_READ = "; ".join(["fig,oat", "oat", "fig,oat,rye"] * 100)


@pytest.mark.parametrize(
    "top", ["Corner Shop / Week 12", "Values,, / first,second,third", "Item 1,Item 2,Item 3 / name,name,name"]
)
def test_two_rows_above_the_baskets_are_never_counted_silently(tmp_path, top):
    path = save(tmp_path, f"{top} / {MANY}")
    with pytest.raises(InputError, match="Set skip_rows to 2"):
        read_baskets(path)
    assert contents(read(path, skip_rows=2, header=False)) == MANY_READ


def test_padding_when_the_longest_row_comes_late(tmp_path):
    rows = ["V1,V2,V3,V4", *["fig,oat,NA,NA", "oat,NA,NA,NA"] * 150, "fig,oat,rye,tea"]
    assert read(save(tmp_path, " / ".join(rows))).nodes.names == ["fig", "oat", "rye", "tea"]


def test_a_first_basket_in_capitals_is_no_title(tmp_path):
    assert contents(read(save(tmp_path, "FIG,OAT / " + MANY))) == "fig,oat; " + MANY_READ


def test_a_total_under_many_baskets(tmp_path):
    baskets = read(save(tmp_path, MANY + " / Total: 300"))
    assert contents(baskets) == MANY_READ
    assert baskets.notes == ("The row 'Total: 300' at the foot is not data, and was skipped.",)


@pytest.mark.parametrize("header", ["", "V1,V2,V3,V4 / ", "Item 1,Item 2,Item 3,Item 4 / "])
@pytest.mark.parametrize("filler", ["NA", "NULL", "None", "-", "0"])
def test_what_fills_out_short_rows_is_no_item(tmp_path, header, filler):
    rows = ["fig,oat,_,_", "oat,_,_,_", "rye,_,_,_", "oat,rye,tea,fig"] * 10
    baskets = read(save(tmp_path, header + " / ".join(rows).replace("_", filler)))
    assert contents(baskets) == "; ".join(["fig,oat; oat; rye; fig,oat,rye,tea"] * 10)


def test_spellings_that_look_alike_are_one_item():
    baskets = read([["baker's"], ["baker’s"], ["tea"], ["\uff54ea"], ["te\u200ba"], ["cre\u0300me"]])
    assert baskets.item_counts().to_dict() == {"tea": 3, "baker's": 2, "crème": 1}


def test_excels_day_numbers_are_dates_only_under_a_date_heading(tmp_path):
    baskets = read(
        save(
            tmp_path, "order,date,postcode,item / 1,45292,45292,fig / 2,45323.5,45323,oat / 1,45292,45292,tea"
        )
    )
    assert baskets.attributes["date"].tolist() == [
        pd.Timestamp("2024-01-01"),
        pd.Timestamp("2024-02-01 12:00"),
    ]
    assert baskets.attributes["postcode"].tolist() == [45292, 45323]


def test_an_arrow_in_a_taxonomy_is_no_category(tmp_path):
    taxonomy = save(tmp_path, "fruit > fig / fruit > pear")
    assert parents(read([["fig", "pear"]], taxonomy)) == {"fig": "fruit*", "pear": "fruit*"}


@pytest.mark.parametrize(
    "text",
    [
        "fig,oat,tea / fig,oat, / ,oat,tea / fig,oat,tea / fig,,",
        "id,fig,oat,tea / 1,fig,oat, / 2,,oat,tea / 3,fig,oat,tea / 4,fig,,",
        "Order;fig;oat;tea / 7;fig;oat; / 8;;oat;tea / 9;fig;oat;tea / 10;fig;;",
    ],
)
def test_a_matrix_that_writes_the_name_for_yes(tmp_path, text):
    assert contents(read(save(tmp_path, text))) == "fig,oat; oat,tea; fig,oat,tea; fig"


def test_a_first_basket_that_holds_every_item_is_no_header(tmp_path):
    assert contents(read(save(tmp_path, "fig,oat,tea / fig,oat / fig"))) == "fig,oat,tea; fig,oat; fig"


def test_items_stacked_between_empty_rows_are_not_taken_for_baskets_of_one(tmp_path):
    path = save(tmp_path, "fig / oat /  / oat / tea /  / fig")
    with pytest.raises(InputError, match="empty rows may part the baskets"):
        read_baskets(path)
    assert contents(read(path, layout="baskets")) == "fig; oat; oat; tea; fig"
