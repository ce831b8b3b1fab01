import io
from dataclasses import replace
from functools import partial

import numpy as np
import plotly.graph_objects as go
import pytest

from rulee_garvis.dashboard.figures.sizes import basket_sizes
from rulee_garvis.dashboard.figures.sunburst import MAX_CATEGORIES, sunburst
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining import MiningSettings
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats import ReadOptions, read_baskets
from rulee_garvis.study import correcting, preparing, review
from rulee_garvis.study.contents import Generalizing
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.intake import receive_into
from rulee_garvis.study.study import Study
from rulee_garvis.study.workspace import Workspace
from tests.studies import finish, key_of, load, make_study, mine_into, shown

BASKETS = "fig,oat\nfig,oat,bag\nfig\npear,oat\n"
KINDS = "child,parent\nfig,fruit\npear,fruit\n"
LINES = "order_id,sku,product,qty\n1,A1,fig,1\n1,B2,oat,1\n2,A1,fig,2\n2,B2,oat,-1\n"
VISITS = "order_id,date,product\n1,2024-01-01,fig\n1,2024-01-01,oat\n1,2024-02-01,fig\n2,2024-02-01,rye\n"
ARULES = (
    "rules,support,confidence,lift,count\n"
    '"{fig} => {oat}",0.5,0.6666667,0.8888889,2\n"{pear} => {oat}",0.25,1,1.3333333,1\n'
)
MLXTEND = (
    "antecedents,consequents,antecedent support,consequent support,support,confidence\n"
    "frozenset({'fig'}),frozenset({'oat'}),0.75,0.75,0.5,0.6666666666666666\n"
)


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


def do(study, preparation, **arguments):
    finish(study.prepare("Working", partial(preparation, **arguments)))


def reread(study, options):
    recipe = study.contents.recipe
    upload = (recipe.pending_data or recipe.data).upload
    job = study.prepare(
        "Reading", partial(preparing.read_data, uploads=study.uploads, upload=upload, options=options)
    )
    job.wait()
    return job.problem


def correct(study, **form):
    recipe = study.contents.recipe
    return reread(study, correcting.corrected(recipe.pending_data or recipe.data, form))


def counts(study):
    return study.contents.baskets.item_counts().to_dict()


def rule_counts(study):
    rules = study.contents.rules
    return {str(rules.rule(row)): (rules.count[row], rules.n_baskets) for row in range(len(rules))}


def test_next_months_file_is_read_mined_and_generalized_in_the_same_way(workspace):
    study = make_study(workspace, BASKETS, KINDS)
    assert reread(study, ReadOptions(exclude=["bag"])) == ""
    do(study, preparing.generalize_rules, how=Generalizing())
    load(study, "baskets", "fig,rye,bag\npear,rye\nfig,rye\n")
    assert counts(study) == {"rye": 3, "fig": 2, "pear": 1}
    assert rule_counts(study)["fruit* ⇒ rye"] == (3, 3)

    load(study, "baskets", "fig,rye\npear,rye\n")  # no bag was sold
    assert len(study.contents.baskets) == 2
    assert "Excluded names that this data does not have: 1 ('bag')." in study.contents.baskets.notes
    assert Study(study.file.path).contents.recipe == study.contents.recipe


def test_judgements_outlast_the_data_that_they_were_made_on(workspace):
    study = make_study(workspace, BASKETS)
    key = key_of(study, "fig => oat")
    review.mark(Desk(study), key)
    load(study, "baskets", "rye,pear\nrye\n")
    assert Desk(study).gone(Desk(study).judged) == [key]
    load(study, "baskets", "FIG,oat\nrye\n")
    assert (Desk(study).judged, Desk(study).gone([key])) == ([key], [])


def test_corrections_carry_over_only_to_a_file_with_the_same_columns(workspace):
    study = make_study(workspace, LINES)
    assert correct(study, item="sku") == ""
    load(study, "baskets", LINES + "3,C3,rye,1\n")
    assert counts(study) == {"A1": 2, "B2": 1, "C3": 1}
    load(study, "baskets", BASKETS)
    assert counts(study)["oat"] == 3


def test_a_guessed_column_can_be_taken_out_of_its_role_and_put_back(workspace):
    study = make_study(workspace, LINES)
    assert correct(study, quantity=None) == ""
    assert counts(study) == {"fig": 2, "oat": 2}
    assert correct(study, quantity="qty", ignore=["qty"]) == ""
    assert counts(study) == {"fig": 2, "oat": 1}
    assert study.contents.recipe.data.chosen.ignore == ()


def test_changing_the_header_forgets_the_columns_that_it_named(workspace):
    study = make_study(workspace, LINES)
    assert correct(study, item="sku") == ""
    chosen = correcting.corrected(study.contents.recipe.data, {"header": False, "item": "sku"})
    assert chosen == ReadOptions(header=False)


def test_a_confirmed_guess_is_not_doubted_again(workspace):
    study = make_study(workspace, VISITS)
    assert study.contents.recipe.data.doubts
    rules = study.contents.rules
    do(study, preparing.confirm_reading)
    assert study.contents.rules is rules
    assert study.contents.recipe.data.chosen == ReadOptions(basket=("order_id", "date"))
    load(study, "baskets", VISITS)
    assert (len(study.contents.baskets), study.contents.recipe.data.doubts) == (3, ())


def test_a_wrong_correction_is_refused_and_changes_nothing(workspace):
    study = make_study(workspace, LINES)
    before = study.contents
    assert "cannot be both basket and item" in correct(study, item="order_id")
    assert study.contents is before


def test_a_file_that_needs_a_correction_waits_beside_the_earlier_data(workspace):
    study = make_study(workspace, LINES)
    before = study.contents
    load(study, "baskets", LINES + "3,C3,rye,1,extra\n")
    assert "more cells than the header" in study.contents.recipe.pending_data.problem
    assert (study.contents.baskets, study.contents.rules) == (before.baskets, before.rules)
    assert Workspace(workspace.home).open(study.id).contents.recipe.pending_data

    assert correct(study, ignore=["column 5"]) == ""
    assert (len(study.contents.baskets), study.contents.recipe.pending_data) == (3, None)


def test_a_study_from_elsewhere_takes_a_taxonomy_but_cannot_reread(workspace, tmp_path):
    study = Workspace(tmp_path / "elsewhere").adopt(make_study(workspace, BASKETS).file.path)
    assert "not on this machine" in reread(study, ReadOptions(exclude=["bag"]))
    load(study, "taxonomy", KINDS)
    assert "no category: 2" in study.contents.baskets.notes[-1]
    do(study, preparing.set_taxonomy, path=None, uploads=study.uploads)
    assert (study.contents.nodes.has_taxonomy, study.contents.baskets.notes) == (False, ())


def test_removing_the_taxonomy_takes_its_names_and_levels_out_of_the_rules(workspace):
    products = "product_id,product_name,aisle\n11,fig,fruit\n12,pear,fruit\n13,oat,cereal\n"
    study = make_study(workspace, "order_id,product_id\n1,11\n1,13\n2,12\n2,13\n", products, all_levels=True)
    assert "fruit* ⇒ oat" in shown(study)
    do(study, preparing.set_taxonomy, path=None, uploads=study.uploads)
    assert shown(study) == {"11 ⇒ 13", "13 ⇒ 11", "12 ⇒ 13", "13 ⇒ 12"}


def test_a_taxonomy_that_matches_nothing_leaves_the_earlier_one(workspace):
    study = make_study(workspace, BASKETS, KINDS)
    before = study.contents
    job = receive_into(study, "taxonomy", "other.csv", io.BytesIO(b"child,parent\nkale,greens\n"))
    job.wait()
    assert "matches no item" in job.problem
    assert study.contents is before


def test_data_that_the_recipe_cannot_mine_is_kept_with_the_reason(workspace):
    study = make_study(workspace, BASKETS, rhs_only=["oat"])
    load(study, "baskets", "fig,rye\nfig\n")
    assert (len(study.contents.baskets), study.contents.rules) == (2, None)
    assert "no item or category named 'oat'" in study.contents.recipe.notes[0]
    load(study, "baskets", BASKETS)
    assert ("fig ⇒ oat" in shown(study), study.contents.recipe.notes) == (True, ())


def test_imported_rules_are_recounted_in_each_new_file(workspace):
    study = workspace.create("Imported")
    load(study, "rules", ARULES)
    load(study, "taxonomy", KINDS)
    assert rule_counts(study) == {"fig ⇒ oat": (2, 4), "pear ⇒ oat": (1, 4)}
    assert study.contents.nodes.has_taxonomy

    load(study, "baskets", "fig,oat\nfig,rye\nrye\n")
    assert rule_counts(study) == {"fig ⇒ oat": (1, 3)}
    assert "lacks one of their items: 1" in study.contents.recipe.notes[0]
    load(study, "baskets", "fig,rye\nrye\n")
    assert rule_counts(study) == {}
    load(study, "baskets", BASKETS * 2)
    do(study, preparing.generalize_rules, how=Generalizing())
    assert rule_counts(Study(study.file.path)) == {"fruit* ⇒ oat": (6, 8)}


def test_shares_wait_for_the_number_of_baskets(workspace):
    study = workspace.create("Imported")
    load(study, "rules", MLXTEND)
    assert study.contents.rules is None
    upload = study.contents.recipe.pending_rules
    with pytest.raises(InputError, match="do not fit"):
        preparing.read_rules(study.contents, Progress(), uploads=study.uploads, upload=upload, n_baskets=7)
    do(study, preparing.read_rules, uploads=study.uploads, upload=upload, n_baskets=8)
    assert (rule_counts(study), study.contents.recipe.pending_rules) == ({"fig ⇒ oat": (4, 8)}, None)


def test_shares_wait_for_baskets_that_fit_them(workspace):
    study = workspace.create("Imported")
    load(study, "rules", MLXTEND)
    load(study, "baskets", "order_id,sku,product\n1,fig,Dried figs\n1,oat,Oats\n2,fig,Dried figs\n")
    assert "cannot be imported yet" in study.contents.recipe.notes[0]
    assert reread(study, replace(study.contents.recipe.data.chosen, item="sku")) == ""
    assert (rule_counts(study), study.contents.recipe.notes) == ({"fig ⇒ oat": (1, 2)}, ())


def test_mining_drops_a_waiting_rule_file(workspace):
    study = workspace.create("Imported")
    load(study, "rules", MLXTEND)
    load(study, "baskets", "rye,pear\nrye\n")
    mine_into(study, min_count=1)
    load(study, "baskets", BASKETS)
    assert (study.contents.recipe.imported_from, "pear ⇒ oat" in shown(study)) == ("", True)


@pytest.mark.parametrize("sizes", [[3], [0, 1, 1, 5], [2] * 200 + [5000], list(range(1, 900))])
def test_the_chart_of_sizes_counts_every_basket_once(sizes):
    bars = go.Figure(basket_sizes(np.array(sizes)).to_dict()).data[0]
    assert sum(bars.y) == len(sizes)
    assert len(bars.y) <= 40
    assert bars.hovertext[-1].endswith(f"{max(sizes):,}")


def test_a_large_taxonomy_is_drawn_in_part_with_every_sectors_parent():
    parents = {f"item {n}": f"shelf {n // 2}" for n in range(1000)} | {
        f"shelf {n}": "shop" for n in range(500)
    }
    baskets = read_baskets([[f"item {n}", f"item {n // 3}"] for n in range(1000)], taxonomy=parents)
    sectors = go.Figure(sunburst(baskets.nodes, baskets.node_counts, "baskets").to_dict()).data[0]
    assert MAX_CATEGORIES < len(sectors.ids) < 500
    assert set(sectors.parents) <= {"", *sectors.ids}


@pytest.mark.parametrize(("repeats", "least"), [(10, 10), (9, 2)])
def test_a_first_mining_leaves_out_rare_rules_if_others_remain(tmp_path, repeats, least):
    study = make_study(Workspace(tmp_path), "a,b,c,d,e\n" * repeats + "fig,oat\n" * 2)
    mined = preparing.mine_first_rules(study.contents, Progress(), settings=MiningSettings(about=1000))
    assert mined.rules.count.min() == least
    assert bool(mined.recipe.notes) == (mined.recipe.mining.min_count == 10) == (least == 10)
