import re
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rulee_garvis as rg
from tests.builders import SAMPLES

DOCS = (SAMPLES.parent / "docs" / "api.md").read_text(encoding="utf-8")
HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def baskets():
    return rg.read_baskets(SAMPLES / "groceries.csv", taxonomy=SAMPLES / "groceries-taxonomy.csv")


@pytest.fixture(scope="module")
def rules(baskets):
    return rg.mine(baskets, min_support=0.001, min_confidence=0.5, max_length=10, max_rhs=1)


@pytest.fixture(scope="module")
def stores():
    """Tea brings jam in the north alone."""
    lines = []
    for number in range(600):
        store, has_tea = ("north", "south", "west")[number % 3], number % 2
        has_jam = has_tea if store == "north" else number % 10 < 2
        items = ["oat", *["tea"] * has_tea, *["jam"] * has_jam]
        lines += [(number, item, store, 2.0) for item in items]
    frame = pd.DataFrame(lines, columns=["order", "item", "store", "price"])
    baskets = rg.read_baskets(frame, basket="order", item="item", price="price")
    return rg.mine(baskets, min_count=10, min_confidence=0.1).query("lhs = ['tea'] AND rhs = ['jam']")


def test_reading_mining_and_generalizing(baskets, rules):
    assert (len(baskets), baskets.item_counts()["whole milk"], len(rules)) == (9835, 2513, 5668)
    assert "*" in str(rg.mine(baskets, min_count=100, all_levels=True).to_frame()["lhs"].tolist())
    general = rg.generalize(rules, side="lhs", measure="support", gain=0.0)
    assert isinstance(general, rg.Rules)
    assert len(general.sources.members.values) > 0


def test_querying_writing_and_reading_back(baskets, rules, tmp_path):
    focus = rules.query("lift > 2 AND 'whole milk' IN rhs")
    frame = focus.to_frame()
    assert list(frame)[:5] == ["lhs", "rhs", "count", "lhs_count", "rhs_count"]
    assert set(frame["rhs"]) == {("whole milk",)}
    assert frame["lift"].min() > 2
    assert list(focus.to_frame(measures=["phi", "kappa"]))[-2:] == ["phi", "kappa"]
    assert {"phi", "p_adjusted"} < set(focus.to_frame(measures="all"))
    for name in ("rules.xlsx", "rules.csv"):
        focus.write(tmp_path / name)
        assert sorted(rg.read_rules(tmp_path / name, baskets=baskets).count) == sorted(focus.count)
    assert len(rg.read_rules(tmp_path / "rules.csv")) == len(focus)
    scores = rg.subjective(focus, lhs=["curd"], rhs=["whole milk"])
    assert list(scores) == [
        "conforming",
        "unexpected_antecedent",
        "unexpected_consequent",
        "both_side_unexpected",
    ]
    assert len(scores) == len(focus)


def test_clustering(rules, tmp_path):
    focus = rules.query("count >= 22")
    found = rg.parcom(focus, measure="lift", algorithm="pam", similarity="transactions", k=15, h=15, m=3)
    assert found.reduction == pytest.approx(1 - np.isin(found.labels, found.shown).mean())
    assert all(0 <= share <= 1 for share in (found.top_coverage, found.next_coverage))
    assert isinstance(found.rules_of(1), rg.Rules)
    found.write(tmp_path / "groups.csv")
    assert pd.read_csv(tmp_path / "groups.csv")["cluster"].tolist() == found.labels.tolist()
    assert found.rules_frame()["shown"].sum() == found.sizes[found.shown].sum()
    sweep = rg.parcom_sweep(
        focus, measures=["lift"], algorithm="average", similarity="items", ks=range(6, 16)
    )
    assert list(sweep) == ["measure", "k", "reduction", "top_coverage", "next_coverage"]
    suggested = rg.parcom_suggest(focus, measure="lift", min_coverage=0.8)
    assert isinstance(suggested, rg.Clusters)
    assert suggested.top_coverage >= 0.8


def test_evidence(stores):
    found = rg.evidence(stores, lhs="tea", rhs="jam")
    assert found.confidence_interval == pytest.approx(
        stats.binomtest(140, 300).proportion_ci(method="wilson")
    )
    assert tuple(map(len, found.examples)) == (140, 160)
    assert (found.revenue, found.revenue_at_stake, found.could_be_chance) == (280, 320, False)
    assert found.by_group("store")["confidence"].tolist() == [1, 0.2, 0.2]
    assert rg.evidence(stores, lhs="tea", rhs="oat").could_be_chance  # not mined, so counted


def test_comparing_every_group_agrees_with_one_at_a_time(stores):
    assert rg.groupings(stores.baskets) == {"store": ["north", "south", "west"]}
    table = rg.compare(stores, by="store")
    assert table["verdict"].tolist() == ["strengthened", "vanished", "vanished"]
    for _, row in table.iterrows():
        alone = rg.compare(stores, by="store", group=row["group"]).iloc[0]
        assert alone.drop("p_adjusted").equals(row.drop(["group", "p_adjusted"]))
    assert table["p_adjusted"].min() == pytest.approx(3 * table["p_value"].min(), abs=0)
    assert rg.compare(stores, by="store", group="south", against="west")["p_value"].tolist() == [1]
    assert rg.compare(stores, rg.read_baskets([["tea", "oat"]] * 50))["verdict"].tolist() == ["absent"]
    assert len(rg.compare(stores.query("lift < 0"), by="store")) == 0


def test_suggesting_and_related_rules(rules):
    basket = {"curd", "yogurt", "butter"}
    applying = rules.to_frame().loc[lambda frame: frame["lhs"].map(basket.issuperset)]
    best = rg.suggest(rules, sorted(basket)).iloc[0]
    assert (best["suggestion"], best["confidence"]) == ("whole milk", applying["confidence"].max())
    assert len(rg.suggest(rules, [])) == 0
    near = rg.related(rules, lhs=["curd", "yogurt"], rhs="whole milk")
    assert {"butter", "yogurt"} in map(set, near.query("relation == 'complement'")["lhs"])
    assert np.allclose(near["support"] * 9835, near["count"])


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, _attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_a_notebook_shows_names_as_text():
    lines = [
        (order, item, HOSTILE) for order in range(30) for item in (HOSTILE, "$1 tea", f"jam {order % 3}")
    ]
    baskets = rg.read_baskets(
        pd.DataFrame(lines, columns=["order", "item", HOSTILE]), basket="order", item="item"
    )
    rules = rg.mine(baskets, min_count=1)
    for shown in (baskets, rules, rg.parcom(rules, k=2), rg.evidence(rules, lhs=HOSTILE, rhs="$1 tea")):
        page = Page(shown)
        assert HOSTILE in page.text
        assert "img" not in page.tags
        assert "table" in page.tags


def test_a_notebook_says_what_it_leaves_out(baskets, rules):
    assert "20 of 9,835" in Page(baskets).text
    assert "20 of 5,668" in Page(rules).text
    assert Page(rules).tags.count("tr") == 21
    assert Page(rules.query("lift < 0")).text == "0 rules from 9,835 baskets."


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda _, __: rg.mine("groceries.csv"), "read_baskets"),
        (lambda _, __: rg.mine(None), "read_baskets"),
        (lambda _, __: rg.read_baskets(3), "a path"),
        (lambda _, __: rg.read_rules("rules.csv", seperator=";"), "separator"),
        (lambda baskets, _: rg.mine(baskets, minsupport=0.1), "min_support"),
        (lambda baskets, _: rg.mine(baskets, 0.1), "too many"),
        (lambda baskets, _: rg.parcom(baskets), "rules takes rules"),
        (lambda _, rules: rg.parcom(rules, clusters=3), "no option 'clusters'"),
        (lambda _, rules: rg.generalize(rules, gain="a lot"), "a number"),
        (lambda _, rules: rg.generalize(rules.to_frame()), "not DataFrame"),
        (lambda _, rules: rules.query(None), "text"),
        (lambda _, rules: rules.to_frame(3), "names"),
        (lambda _, rules: rules.write(None), "path"),
        (lambda _, rules: rg.suggest(rules, ["yoghurt"]), "yogurt"),
        (lambda _, rules: rg.suggest(rules, ["curd"], limit=2.5), "whole number"),
        (lambda _, rules: rg.evidence(rules, lhs="curd"), "rhs"),
        (lambda _, rules: rg.evidence(rules, lhs="curd", rhs="curd"), "none in both"),
        (lambda _, rules: rg.compare(rules), "either"),
        (lambda _, rules: rg.compare(rules, by="store"), "cannot be split"),
        (lambda baskets, rules: rg.compare(rules, baskets, group="north"), "needs by"),
    ],
)
def test_a_slip_is_refused_in_words(baskets, rules, slip, message):
    with pytest.raises(rg.InputError, match=message):
        slip(baskets, rules)


def test_importing_loads_no_library():
    script = "import sys, rulee_garvis; print(list({'numpy', 'pandas', 'dash'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_every_public_name_is_documented():
    own = [
        name for kind in (rg.Rules, rg.Clusters, rg.Evidence) for name in [*vars(kind), *kind.__annotations__]
    ]
    names = [getattr(rg, name).__name__ for name in rg.__all__] + [name for name in own if name[0] != "_"]
    assert [name for name in names if not re.search(rf"`(\w+\.)?{name}[`(]", DOCS)] == []


def test_generalized_rules_list_what_they_replace():
    rows = [["apple", "jam"], ["pear", "jam"]] * 2 + [["pear"], ["oats"]]
    baskets = rg.read_baskets(rows, taxonomy={"fruit": ["apple", "pear"]})
    rules = rg.mine(baskets, min_count=2, rhs_only="jam")
    table = rg.generalize(rules).sources_frame()
    assert sorted(zip(table.general_lhs, table.lhs, strict=True)) == [
        (("fruit*",), ("apple",)),
        (("fruit*",), ("pear",)),
    ]
    with pytest.raises(rg.InputError, match="generalize first"):
        rules.sources_frame()
