"""Figures are built without Plotly's validation, so it is applied here."""

import base64

import numpy as np
import plotly.graph_objects as go
import pytest

from rulee_garvis.dashboard.components.colourings import by_class
from rulee_garvis.dashboard.figures import scatter as scatter_module
from rulee_garvis.dashboard.figures.bars import bars, pie, rule_bars
from rulee_garvis.dashboard.figures.scatter import scatter
from rulee_garvis.dashboard.figures.sunburst import sunburst
from rulee_garvis.dashboard.figures.theme import blank
from rulee_garvis.dashboard.palette import CLASS_LOOKS
from rulee_garvis.engine.measures import available
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.scope import Axes, Scope
from rulee_garvis.study.workspace import Workspace
from tests.studies import make_study


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """Conviction is undefined for rules that end in bag, and infinite for oat ⇒ <b>x</b>."""
    baskets = "<b>x</b>,bag\n<b>x</b>,oat,bag\nbag\n%{y},bag\n"
    workspace = Workspace(tmp_path_factory.mktemp("home"))
    return Desk(make_study(workspace, baskets, "child,parent\n<b>x</b>,<i>all</i>\noat,<i>all</i>\n"))


def validated(figure):
    return go.Figure(figure.to_dict())


def array(cells):
    return (
        np.frombuffer(base64.b64decode(cells["bdata"]), cells["dtype"])
        if isinstance(cells, dict)
        else np.array(cells)
    )


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("size", [1, None])
def test_every_measure_can_be_an_axis_and_a_colour(desk, log, size):
    excerpt = desk.excerpt(Scope()).take(slice(size))
    for measure in available(desk.rules):
        figure = scatter(excerpt, [Axes("support", measure.name, log, log)], measure.name).figure.to_dict()
        low, high = figure["layout"]["yaxis"]["range"]
        heights = np.concatenate([array(trace["y"]) for trace in figure["data"]])
        heights = np.log10(heights) if log else heights
        assert np.count_nonzero((heights > low) & (heights < high)) == np.count_nonzero(
            ~np.isnan(excerpt[measure.name])
        )


def test_infinite_values_sit_at_a_labelled_edge_and_undefined_ones_are_counted(desk):
    excerpt = desk.excerpt(Scope())
    figure, caption = scatter(excerpt, [Axes("support", "conviction")], "conviction", ringed=0)
    axis = validated(figure).layout.yaxis
    assert axis.ticktext[-1] == "∞"
    assert (
        np.nanmax([np.nanmax(array(trace["y"]), initial=0) for trace in figure.to_dict()["data"]])
        == axis.tickvals[-1]
    )
    assert f"not drawn: {np.isnan(excerpt['conviction']).sum()} rules" in caption


def test_many_rules_become_a_density_image_under_the_strongest(desk, monkeypatch):
    monkeypatch.setattr(scatter_module, "MAX_POINTS", 5)
    monkeypatch.setattr(scatter_module, "STRONGEST", 3)
    excerpt = desk.excerpt(Scope())
    figure, caption = scatter(excerpt, [Axes()], "lift")
    validated(figure)
    image, points = figure.to_dict()["data"]
    assert round(np.nansum(np.exp(array(image["z"])))) == len(excerpt)
    assert sorted(excerpt["lift"][array(points["customdata"])]) == sorted(excerpt["lift"])[-3:]
    assert f"all {len(excerpt)} rules" in caption


def test_users_text_is_never_markup_in_any_figure(desk):
    excerpt, baskets = desk.excerpt(Scope()), desk.contents.baskets
    figures = [
        scatter(excerpt, [Axes(), Axes(y="phi")], by_class(desk, excerpt)).figure,
        rule_bars(excerpt, ["conviction", "leverage"], current=0),
        bars(["<b>x</b>", "2024-01-01"], [1, 2], ["1", "2"]),
        sunburst(baskets.nodes, baskets.node_counts, "baskets"),
        blank("<b>x</b>"),
    ]
    for figure in figures:
        text = str(validated(figure).to_dict())
        assert "&lt;b&gt;x" in text
        assert "<b>x" not in text
        assert "<i>" not in text


def test_a_pie_leaves_out_empty_classes():
    figure = validated(pie({CLASS_LOOKS["useful"]: 2, CLASS_LOOKS["obvious"]: 0}))
    assert figure.data[0].labels == ("Useful",)
