from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.evidence.groups import find_grouping, groupings, rule_by_group, subset
from tests.builders import make_baskets, make_rules

DATES = pd.to_datetime(["2024-01-01 09:00", "2023-12-31 17:30", None] * 2)
BASKETS = replace(
    make_baskets("a, b; a; b; a, b; b; a, b"),
    attributes=pd.DataFrame(
        {
            "store": [10, 9, 10, 10, 9, None],
            "invoice": list("uvwxyz"),
            "country": ["UK"] * 6,
            "blank": [None] * 6,
            "when": DATES,
        }
    ),
    amounts=np.arange(9.0),
)


def test_usable_groupings_and_their_labels_in_order():
    assert {grouping.name: grouping.labels for grouping in groupings(BASKETS)} == {
        "store": ["9", "10"],
        "when (year)": ["2023", "2024"],
        "when (quarter)": ["2023 Q4", "2024 Q1"],
        "when (month)": ["2023-12", "2024-01"],
        "when (week)": ["week of 2023-12-25", "week of 2024-01-01"],
        "when (day)": ["2023-12-31", "2024-01-01"],
        "when (weekday)": ["Monday", "Sunday"],
        "when (hour)": ["09:00", "17:00"],
    }


@pytest.mark.parametrize("dates", [DATES, DATES.tz_localize("Asia/Tokyo"), DATES.date])
def test_dates_split_by_their_own_clock(dates):
    grouping = find_grouping(replace(BASKETS, attributes=pd.DataFrame({"when": dates})), "when (month)")
    assert grouping.codes.tolist() == [1, 0, -1] * 2


@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_text_of_any_type(dtype):
    column = pd.Series(["<b>", "=1", None] * 2, dtype=dtype)
    (grouping,) = groupings(replace(BASKETS, attributes=pd.DataFrame({"shop": column})))
    assert (grouping.labels, grouping.members("=1").tolist()) == (["<b>", "=1"], [1, 4])


def test_a_group_keeps_its_items_prices_and_attributes():
    group = subset(BASKETS, find_grouping(BASKETS, "store").members("9"))
    assert [items.tolist() for items in group.items] == [[0], [1]]
    assert group.amounts.tolist() == [2, 6]
    assert group.attributes["invoice"].tolist() == ["v", "y"]


def test_one_rule_in_each_group():
    frame = rule_by_group(BASKETS, make_rules(BASKETS, ["a => b"]).rule(0), find_grouping(BASKETS, "store"))
    columns = ["group", "n_baskets", "count", "lhs_count", "rhs_count", "confidence", "lift"]
    assert frame[columns].to_numpy().tolist() == [["9", 2, 0, 1, 1, 0, 0], ["10", 3, 2, 2, 3, 1, 1]]


def test_unknown_names_are_refused_with_the_known_ones():
    with pytest.raises(InputError, match="'store'"):
        find_grouping(BASKETS, "invoice")
    with pytest.raises(InputError, match="Load a file"):
        find_grouping(make_baskets("a; b"), "store")
    with pytest.raises(InputError, match="'9', '10'"):
        find_grouping(BASKETS, "store").members("11")
