from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

from rulee_garvis.engine.related.subjective import MEASURES, Knowledge, subjective
from tests.builders import make_baskets, make_rules
from tests.engine.related.shops import shops

BASKETS = make_baskets("a, b, c, d")
KNOWN = Knowledge(("i:a", "i:b"), ("i:c",))


def measured(text, *knowledge):
    """Conforming, antecedent, consequent, both."""
    columns = subjective(make_rules(BASKETS, [text]), knowledge)
    return tuple(columns[name][0] for name in MEASURES)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a, b => c", (1, 0, 0, 0)),
        ("a => c", (1 / 2, 1 / 2, 0, 1 / 2)),
        ("a, b, d => c", (2 / 3, 1 / 3, 0, 1 / 3)),
        ("a, b => d", (0, 0, 1, 0)),
        ("d => c", (0, 1, 0, 0)),
        ("c => a", (0, 0, 0, 1)),
    ],
)
def test_worked_example(text, expected):
    assert measured(text, KNOWN) == expected


def test_worked_example_without_a_direction():
    assert measured("c => a", Knowledge(("i:a", "i:b", "i:c"), (), directed=False)) == (
        2 / 3,
        0,
        1 / 3,
        1 / 3,
    )


def test_an_unknown_element_matches_nothing():
    assert measured("a => c", Knowledge(("i:a", "i:new"), ("i:c",))) == (0.5, 0.5, 0, 0.5)
    assert measured("a => c", Knowledge(("i:new",), ("c:new",))) == (0, 0, 0, 1)
    assert measured("a => c", Knowledge((), ())) == (0, 0, 0, 1)


def test_no_knowledge_and_no_rules():
    assert np.isnan(measured("a => c")).all()
    assert [len(column) for column in subjective(make_rules(BASKETS, []), [KNOWN]).values()] == [0] * 4


def by_definition(shop, lhs, rhs, left, right, directed):
    def share_of_nodes(nodes, elements):
        return Fraction(sum(bool(shop.lineage(node) & set(elements)) for node in nodes), len(nodes))

    def share_of_elements(nodes, elements):
        matched = set(elements) & set().union(*map(shop.lineage, nodes))
        return Fraction(len(matched), len(set(elements)) or 1)

    if directed:
        on_left = min(share_of_nodes(lhs, left), share_of_elements(lhs, left))
        on_right = min(share_of_nodes(rhs, right), share_of_elements(rhs, right))
    else:
        on_left, on_right = share_of_nodes(lhs, left + right), share_of_nodes(rhs, left + right)
        elements = share_of_elements(lhs | rhs, left + right)
        if on_left > on_right:
            on_left = min(on_left, elements)
        else:
            on_right = min(on_right, elements)
    return on_left * on_right, max(0, on_right - on_left), max(0, on_left - on_right)


@given(shops(n_rules=20, longest=5))
def test_measures_match_the_definition_as_knowledge_comes_and_goes(shop):
    pieces = [(shop.some(0, 3), shop.some(0, 2), shop.random.random() < 0.6) for _ in range(4)]
    scores = [[by_definition(shop, *sides, *piece) for piece in pieces] for sides in shop.sides]
    knowledge = [Knowledge(shop.keys(left), shop.keys(right), directed) for left, right, directed in pieces]
    for used in (slice(1), slice(3), slice(4), slice(4), slice(2, 4)):
        columns = subjective(shop.rules, knowledge[used])
        for row, each in enumerate(scores):
            best = [max(values) for values in zip(*each[used], strict=True)]
            assert [columns[name][row] for name in MEASURES] == [*map(float, best), float(1 - max(best))]
        columns["conforming"][:] = 9
