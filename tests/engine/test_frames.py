import numpy as np
import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori, association_rules

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.frames import to_frame, to_mlxtend
from rulee_garvis.engine.measures import available
from tests.builders import make_baskets, make_rules

BASKETS = make_baskets("fig, oat, bag; fig, bag; oat, bag; bag")
RULES = make_rules(BASKETS, ["fig, bag => oat", "fig => bag"])
FIXED = ["lhs", "rhs", "count", "lhs_count", "rhs_count"]


def test_the_default_frame():
    frame = to_frame(RULES)
    assert list(frame) == [*FIXED, "support", "confidence", "lift", "leverage", "conviction", "coverage"]
    assert frame.iloc[0].tolist() == [("bag", "fig"), ("oat",), 1, 2, 2, 0.25, 0.5, 1, 0, 1, 0.5]
    assert frame["count"].dtype == np.int64


def test_columns_take_the_names_asked_for():
    assert list(to_frame(RULES, ["oddsRatio", "count", "phi"])) == [*FIXED, "oddsRatio", "phi"]
    assert list(to_frame(RULES, "phi")) == [*FIXED, "phi"]
    assert set(to_frame(RULES, "all")) == {"lhs", "rhs"} | {measure.name for measure in available(RULES)}


def test_changing_a_frame_leaves_the_rules_alone():
    frame = to_frame(RULES)
    frame.loc[0, ["lift", "count"]] = 9
    assert to_frame(RULES).loc[0, ["lift", "count"]].tolist() == [1, 1]


def test_extra_columns_go_by_position():
    extra = {"note": pd.Series(["a", "b"], index=[1, 0]), "conforming": np.array([0.5, 1])}
    frame = to_frame(RULES, ["conforming"], extra)
    assert frame[["note", "conforming"]].to_numpy().tolist() == [["a", 0.5], ["b", 1]]
    with pytest.raises(InputError, match="1 values for 2 rules"):
        to_frame(RULES, extra={"note": ["a"]})
    with pytest.raises(InputError, match="another name"):
        to_frame(RULES, extra={"count": [1, 2]})


@pytest.mark.parametrize("convert", [to_frame, to_mlxtend])
def test_no_rules(convert):
    assert convert(make_rules(BASKETS, [])).shape == (0, convert(RULES).shape[1])


def test_equals_what_mlxtend_makes():
    matrix = pd.DataFrame(np.random.default_rng(0).random((80, 4)) < 0.6, columns=list("abcd"))
    theirs = association_rules(apriori(matrix, 0.1, use_colnames=True), min_threshold=0.3)
    baskets = make_baskets([list(matrix.columns[row]) for row in matrix.to_numpy()])
    texts = [f"{','.join(lhs)} => {','.join(rhs)}" for lhs, rhs in theirs.iloc[:, :2].to_numpy()]
    pd.testing.assert_frame_equal(to_mlxtend(make_rules(baskets, texts)), theirs)
