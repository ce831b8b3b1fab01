from rulee_garvis.engine.evidence.examples import examples
from tests.builders import make_baskets, make_rules

BASKETS = make_baskets(
    "apple, jam, tea; pear, jam; jam, tea; pear, jam, tea; apple", {"fruit": "apple, pear"}
)
RULE = make_rules(BASKETS, ["fruit* => jam, tea"]).rule(0)


def test_baskets_that_support_and_break_a_rule():
    assert [ids.tolist() for ids in examples(BASKETS, RULE)] == [[0, 3], [1, 4]]


def test_a_right_side_that_the_data_lacks_is_always_broken():
    assert [ids.tolist() for ids in examples(make_baskets("jam; pear", {"fruit": "pear"}), RULE)] == [[], [1]]
