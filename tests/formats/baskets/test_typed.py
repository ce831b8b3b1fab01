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
    assert noted(read(save(tmp_path, "Monday / fig,oat / oat,tea")), "may be a title")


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
