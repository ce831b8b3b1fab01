import pytest

from rulee_garvis.dashboard.words import number, percent, sentence
from rulee_garvis.engine.nodes import Node
from rulee_garvis.engine.rules import Rule

CURD, YOGURT, MILK = (Node(f"i:{name}", name) for name in ("curd", "yogurt", "whole milk"))


@pytest.mark.parametrize(
    ("lhs", "counts", "expected"),
    [
        (
            (CURD, YOGURT),
            (99, 170, 2513, 9835),
            "58% of the 170 baskets with curd and yogurt also hold whole milk: 2.3× the usual 26%.",
        ),
        (
            (Node("c:dairy", "dairy*"),),
            (4, 4, 5, 10),
            "All the 4 baskets with something from dairy also hold whole milk: 2.0× the usual 50%.",
        ),
        ((CURD,), (1, 1, 10, 10), "The one basket with curd also holds whole milk: about the usual 100%."),
        (
            (CURD,),
            (0, 3, 5, 10),
            "None of the 3 baskets with curd also hold whole milk, against 50% of all baskets.",
        ),
        ((CURD,), (0, 0, 0, 10), "This data has no count of baskets with curd."),
    ],
)
def test_sentences(lhs, counts, expected):
    assert sentence(Rule(lhs, (MILK,), *counts)) == expected


def test_a_share_is_never_rounded_to_none_or_all():
    assert [percent(share) for share in (0, 0.0004, 0.05, 0.999, 1)] == [
        "0%",
        "0.04%",
        "5%",
        "over 99%",
        "100%",
    ]


def test_numbers():
    values = (2.0, 123.4, 12345.6, -0.00123456, float("inf"), float("nan"))
    assert [number(value, "lift") for value in values] == [
        "2.00",
        "123",
        "12,346",
        "−0.00123",
        "∞",
        "undefined",
    ]
