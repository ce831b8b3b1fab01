import pandas as pd
import pytest

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats import add_taxonomy, read_baskets, read_taxonomy
from tests.formats.reading import noted, parents, read, save

ROWS = [["fig", "pear"], ["oat", "fig"]]
TREE = {"fig": "fruit*", "pear": "fruit*", "oat": "cereal*", "fruit*": "food*", "cereal*": "food*"}
PAIRS = "fig,fruit / pear,fruit / oat,cereal / fruit,food / cereal,food"


@pytest.mark.parametrize(
    "text",
    [
        PAIRS,
        "child,parent / " + PAIRS,
        "item,category / " + PAIRS,
        "Parent;Child / fruit;FIG  / Fruit;pear / cereal;oat / food;fruit* / food;cereal",
        "fig,fruit,food / pear,fruit,food / oat,cereal,food",
        "food,fruit,fig / food,fruit,pear / food,cereal,oat",
        "Our range /  / Department,Aisle,Product / food,fruit,fig / food,fruit,pear /  / food,cereal,oat",
        "Department,Aisle,Product / food,fruit,fig / ,,pear / ,cereal,oat",
        "labels,level2,level1 / fig,fruit,food / pear,fruit,food / oat,cereal,food / rye,cereal,food",
        "sku,name,price,aisle_id,aisle,department / 1,fig,2.5,1,fruit,food / 2,pear,1,1,fruit,food"
        " / 3,oat,3,2,cereal,food",
    ],
)
def test_every_shape_of_one_taxonomy(tmp_path, text):
    assert parents(read(ROWS, save(tmp_path, text))) == TREE


@pytest.mark.parametrize(
    "source",
    [
        dict(pair.split(",") for pair in PAIRS.split(" / ")),
        {"fruit": ["fig", "pear"], "cereal": ["oat"], "food": ["fruit", "cereal"]},
        {"food": {"fruit": ["fig", "pear"], "cereal": ["oat"]}},
        [pair.split(",") for pair in PAIRS.split(" / ")],
        pd.DataFrame(pair.split(",") for pair in PAIRS.split(" / ")),
        pd.DataFrame(
            {"item": ["fig", "pear", "oat"], "shelf": ["fruit", "fruit", "cereal"], "floor": "food"}
        ),
    ],
)
def test_taxonomies_in_memory(source):
    assert parents(read(ROWS, read_taxonomy(source))) == TREE


def test_one_name_at_two_levels_is_two_categories(tmp_path):
    path = save(tmp_path, "item,aisle,department / fig,other,other")
    assert parents(read(ROWS, path)) == {"fig": "other*", "other*": "other**"}


def test_one_name_under_two_parents_is_two_categories(tmp_path):
    path = save(tmp_path, "item,aisle,department / fig,other,fresh / oat,other,dry")
    assert parents(read(ROWS, path)) == {
        "fig": "other (fresh)*",
        "oat": "other (dry)*",
        "other (fresh)*": "fresh*",
        "other (dry)*": "dry*",
    }


def test_an_item_may_share_its_name_with_its_category(tmp_path):
    path = save(tmp_path, "child,parent / fig,fig / pear,fig / fig,food")
    assert parents(read(ROWS, path)) == {"fig": "fig*", "pear": "fig*", "fig*": "food*"}


def test_a_brand_cuts_across_the_levels(tmp_path):
    path = save(tmp_path, "item,category,brand / fig,fruit,Ace / pear,fruit,Best / oat,cereal,Ace")
    assert parents(read(ROWS, path)) == {"fig": "Ace*,fruit*", "pear": "Best*,fruit*", "oat": "Ace*,cereal*"}


def test_a_product_table_added_later_renames_items_but_keeps_ids_and_keys(tmp_path):
    baskets = read_baskets([[1, 2], [3, 4]])
    path = save(tmp_path, "product_id,product_name,aisle_id / 1,fig,2 / 2,Fig,2 / 3,oat,1 / 5,rye,3")
    named = add_taxonomy(baskets, path)
    assert named.nodes.names == ["fig (1)", "Fig (2)", "oat", "4", "aisle 1*", "aisle 2*"]
    assert named.nodes.keys[:4] == baskets.nodes.keys
    assert named.notes == ("Items that the taxonomy gives no category: 1 ('4').",)
    assert add_taxonomy(named, path).nodes.names == named.nodes.names
    assert not noted(add_taxonomy(named, {"all": [1, 2, "oat", 4]}), "taxonomy")
    assert read([[1, 2], [3, 4]], path, exclude="oat").nodes.n_items == 3


def test_a_product_table_may_give_names_alone(tmp_path):
    baskets = read([[1, 2]], save(tmp_path, "id,name / 1,fig / 2,oat"))
    assert (baskets.nodes.names, baskets.notes) == (["fig", "oat"], ())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fig,a / a,b / b,a", "cycle"),
        ("jam,spreads / honey,spreads", "matches no item"),
        ("fig / sea salt / oat", "one column"),
        ("child,parent", "header but no rows"),
    ],
)
def test_a_faulty_taxonomy_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_baskets(ROWS, taxonomy=save(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("item,category / fig,fruit / pear, / oat,cereal / rye,", "names each category once"),
        ('category,items / fruit,"fig, pear" / cereal,oat', "rows of their own"),
        ("fruit,cereal / fig,oat / pear,rye", "rows of their own"),
    ],
)
def test_a_shape_that_would_leave_items_out_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read([*ROWS, ["rye"]], save(tmp_path, text))
