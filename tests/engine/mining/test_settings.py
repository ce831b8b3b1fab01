import json
from dataclasses import asdict
from fractions import Fraction
from math import ceil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining import MiningSettings


@pytest.mark.parametrize("support", [5, 0, -0.1, float("nan"), "0.1", True])
def test_a_support_that_is_no_share_points_to_min_count(support):
    with pytest.raises(InputError, match=r"above 0 and at most 1.*min_count"):
        MiningSettings(min_support=support)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"min_support": 0.1, "about": 10}, "only one"),
        ({"min_count": 0.5}, "min_count is a whole number"),
        ({"about": 0}, "about is a whole number"),
        ({"about": 11, "max_rules": 10}, "raise max_rules"),
        ({"min_confidence": 50}, "from 0 to 1"),
        ({"min_confidence": None}, "from 0 to 1"),
        ({"max_length": 1}, "max_length is a whole number from 2"),
        ({"max_rhs": 0}, "max_rhs"),
        ({"max_itemsets": float("inf")}, "max_itemsets"),
        ({"all_levels": "no"}, "true or false"),
        ({"min_interest": 1.1}, "needs all_levels"),
        ({"min_interest": -1, "all_levels": True}, "ratio"),
        ({"lhs_contains": range(61)}, "at most 60"),
    ],
)
def test_refusals(fields, message):
    with pytest.raises(InputError, match=message):
        MiningSettings(**fields)


def test_fields_become_plain_values_that_survive_json():
    settings = MiningSettings(
        min_count=np.int64(3), max_length=4.0, lhs_only=["a", "b", "a"], rhs_only="milk"
    )
    assert (settings.lhs_only, settings.rhs_only) == (("a", "b"), ("milk",))
    assert MiningSettings(**json.loads(json.dumps(asdict(settings)))) == settings


@given(st.integers(1, 10_000), st.integers(1, 10**5), st.sampled_from([1, 25, 10_000]))
def test_support_is_read_as_the_decimal_that_was_typed(digits, size, multiple):
    needed = MiningSettings(min_support=digits / 10_000).count_needed(size * multiple)
    assert needed == ceil(Fraction(digits, 10_000) * size * multiple)


def test_a_computed_share_gives_back_its_count():
    assert all(MiningSettings(min_support=count / 997).count_needed(997) == count for count in range(1, 998))
