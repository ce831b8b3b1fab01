import json
import math
from itertools import combinations
from statistics import median

import numpy as np
import plotly.graph_objects as go
import pytest

from rulee_garvis.dashboard.figures import network, placing, shading
from rulee_garvis.dashboard.figures.matrix import Matrix
from rulee_garvis.dashboard.figures.parallel import parallel
from rulee_garvis.dashboard.figures.standalone import plot_matrix, plot_parallel
from rulee_garvis.dashboard.palette import FAINT
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.grouped_matrix import MAX_COLUMNS, MAX_ROWS, grouped_matrix
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.study.columns import Columns, Excerpt
from rulee_garvis.study.judgements import from_handle
from rulee_garvis.study.memo import Memo
from tests.builders import make_baskets, make_rules

HOSTILE = ["<a href='x'>link</a>", "%{x}", '"] #id', "2024-01-01"]
SHOP = make_baskets("fig, oat, bag; fig, oat, bag; oat, rye, bag; rye, bag; fig, oat, rye, bag")


def ranked(rules, measure="lift"):
    return Excerpt(Columns(rules, (), Memo(1)), np.arange(len(rules))).sorted_by(measure)


@pytest.fixture(scope="module")
def many():
    held = np.random.default_rng(1).random((300, 40)) < 0.3
    baskets = make_baskets([[f"item {item}" for item in np.flatnonzero(row)] for row in held])
    rules = mine(baskets, MiningSettings(min_count=3, min_confidence=0, max_length=4))
    return rules.take(np.arange(100_000))


def test_a_hundred_thousand_rules_make_small_pictures_that_say_what_they_leave_out(many):
    grouped, lines = plot_matrix(many), plot_parallel(many)
    assert " of 100,000 rules" in grouped.layout.title.text
    assert lines.layout.title.text == "100 of 100,000 rules."
    assert len(grouped.layout.yaxis.ticktext) <= MAX_ROWS
    assert len(grouped.layout.xaxis.ticktext) == MAX_COLUMNS
    assert max(len(grouped.to_json()), len(lines.to_json())) < 200_000


def test_bubbles_share_out_their_rules_and_show_their_median(many):
    matrix = Matrix.of(ranked(many.take(np.arange(0, 100_000, 50))))
    seen, row_of, lifts = [], {}, matrix.ranked["lift"]
    for row, column, size, middle in matrix.cells.medians(lifts).itertuples(index=False):
        places = matrix.cells.in_row(row, column)
        assert (size, middle) == (len(places), pytest.approx(median(lifts[places])))
        for rule in matrix.ranked.take(places).rules():
            assert rule.rhs[0].name == matrix.column_names[column]
            assert row_of.setdefault(rule.lhs, row) == row
        seen += places.tolist()
    rules = matrix.ranked.rules()
    assert sorted(seen) == [
        place for place, rule in enumerate(rules) if rule.rhs[0].name in matrix.column_names
    ]
    assert 0 in seen


def test_left_sides_that_lead_to_different_things_are_kept_apart():
    lhs = Ragged.from_lists([[side % 3, 10 + side] for side in range(300)])
    cells = grouped_matrix(lhs, Ragged.from_lists([[5 + side % 3] for side in range(300)]))
    for row in range(len(cells.n_left_sides)):
        (family,) = set(cells.in_row(row) % 3)
        assert cells.typical_nodes(row)[0] == family


def test_opening_groups_ends_at_single_left_sides(many):
    matrix = Matrix.of(ranked(many))
    for _ in range(8):
        matrix = Matrix.of(matrix.ranked.take(matrix.cells.in_row(matrix.cells.n_left_sides.argmax())))
    assert matrix.cells.n_left_sides.tolist() == [1]


def test_no_rules_and_one_rule():
    one = make_rules(SHOP, ["fig, oat => rye"])
    for plot in (plot_matrix, plot_parallel):
        assert plot(one.take(np.arange(0))).layout.annotations[0].text == "No rules."
        assert len(plot(one).data) == 1
    assert plot_matrix(one).layout.yaxis.ticktext == ("fig + oat",)
    assert network.elements(ranked(one).take(slice(0)), "lift", "support") == []


def test_arrows_run_from_the_left_side_through_the_rule_to_the_right():
    shown = ranked(make_rules(SHOP, ["fig, oat => rye"]))
    parts = [element["data"] for element in network.elements(shown, "lift", "support")]
    names = {part["id"]: part.get("label", "rule") for part in parts if "id" in part}
    arrows = {(names[part["source"]], names[part["target"]]) for part in parts if "source" in part}
    assert arrows == {("fig", "rule"), ("oat", "rule"), ("rule", "rye")}
    assert [from_handle(part["handle"]) for part in parts if "handle" in part] == [shown.rule(0).key]


def overlapping(centres, sizes):
    return [
        (one, other)
        for one, other in combinations(range(len(centres)), 2)
        if abs((apart := centres[one] - centres[other]).real)
        < (reach := (sizes[one] + sizes[other]) / 2).real
        and abs(apart.imag) < reach.imag
    ]


@pytest.mark.parametrize("count", [1, 50, 200])
@pytest.mark.parametrize("n_items", [2, 7, 40])
def test_the_network_is_the_same_each_time_and_nothing_in_it_overlaps(n_items, count):
    held = np.random.default_rng(1).random((60, n_items)) < 0.6
    baskets = make_baskets([[f"WHITE HANGING HEART {item}" for item in np.flatnonzero(row)] for row in held])
    shown = ranked(mine(baskets, MiningSettings(min_count=3, min_confidence=0, max_length=3))).take(
        slice(count)
    )
    drawn = network.elements(shown, "lift", "support")
    assert drawn == network.elements(shown, "lift", "support")
    nodes = [element for element in drawn if "position" in element]
    centres = [complex(node["position"]["x"], node["position"]["y"]) for node in nodes]
    assert (
        overlapping(centres, [complex(node["data"]["width"], node["data"]["height"]) for node in nodes]) == []
    )


def test_a_crowded_network_grows_rather_than_overlaps():
    labels, dots = np.full(9, 900 + 20j), np.full(400, 2 + 2j)
    assert overlapping(np.r_[placing.place([range(9)] * 400, labels, dots)], np.r_[labels, dots]) == []


def test_items_that_share_rules_lie_together():
    items, dots = placing.place([[0, 2], [1, 3], [2, 4], [3, 5]], np.full(6, 40 + 20j), np.full(4, 12 + 12j))
    assert abs(items[0] - items[2]) < abs(items[0] - items[4])
    assert items[0].real < items[2].real
    assert abs(dots[0] - (items[0] + items[2]) / 2) < 4


def test_long_names_wrap_to_three_lines_and_keep_their_full_title():
    names = ["marital-status=Never-married", "SET OF 3 CAKE TINS PANTRY DESIGN IN RED AND CREAM WITH LIDS"]
    shown = ranked(mine(make_baskets([names]), MiningSettings(min_count=1)))
    parts = [element["data"] for element in network.elements(shown, "lift", "support")]
    assert {part["title"]: part["label"] for part in parts if "label" in part} == {
        names[0]: "marital-status=\nNever-married",
        names[1]: "SET OF 3 CAKE TINS\nPANTRY DESIGN IN\nRED AND CREAM WIT…",
    }


def test_infinite_and_undefined_values_keep_their_place():
    shown = ranked(make_rules(SHOP, ["fig => oat", "rye => oat", "fig => bag"]), "conviction")
    assert shown["conviction"][0] == math.inf
    assert math.isnan(shown["conviction"][2])
    lines = go.Figure(parallel(shown, ["conviction", "lift"], "conviction", 1).to_dict())
    starts = {line.customdata[0]: line.y[0] for line in lines.data if line.customdata}
    assert starts[0] == 1 > starts[1] == 0 > starts[2]
    assert {"∞", "undefined"} <= {label.text for label in lines.layout.annotations}
    bubbles = go.Figure(Matrix.of(shown).figure("conviction", "conviction").to_dict()).data[0]
    assert len(set(bubbles.marker.color)) == 3
    assert FAINT in bubbles.marker.color
    assert min(bubbles.marker.size) > 0
    json.dumps(network.elements(shown, "conviction", "conviction"), allow_nan=False)


def test_the_better_value_is_darker_whichever_way_the_measure_runs():
    values = np.array([0.0, 1.0])
    assert shading.colours(values, "lift") == shading.colours(values, "p_adjusted")[::-1]
    assert shading.colours(values, "lift")[1] == "rgb(31, 20, 84)"


def test_hostile_names_stay_text():
    rules = mine(make_baskets([HOSTILE, HOSTILE[:2]]), MiningSettings(min_count=1, max_length=2))
    for figure in (plot_matrix(rules), plot_parallel(rules)):
        written = json.dumps(figure.to_dict())
        assert "&lt;a href" in written
        assert "<a " not in written
        assert "%{x}" not in written
    parts = [element["data"] for element in network.elements(ranked(rules), "lift", "support")]
    assert {part["label"].replace("\n", " ") for part in parts if "label" in part} == set(HOSTILE)
    assert all(part["id"].isalnum() for part in parts if "id" in part)


@pytest.mark.parametrize("options", [{"measure": "lfit"}, {"measures": ["lift"]}, {"measure": "conforming"}])
def test_the_api_refuses_what_it_cannot_draw(options):
    with pytest.raises(InputError):
        plot_parallel(make_rules(SHOP, ["fig => oat"]), **options)
