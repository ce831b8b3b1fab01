import csv
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats import read_baskets
from tests.formats.reading import contents, noted, read, save, settled


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fig,oat,oat / fig,oat / fig", "fig,oat; fig,oat; fig"),
        ("fig,oat,rye / fig,, / oat", "fig,oat,rye; fig; oat"),
        ("fig / fig,oat / oat,rye", "fig; fig,oat; oat,rye"),
        ("007,42 / 7,42 / 007,42", "007,42; 42,7; 007,42"),
        ("baker's yeast,flour,salt", "baker's yeast,flour,salt"),
        ("fig,oat / rye,salt", "fig,oat; rye,salt"),
        ("fig,oat / fig,oat / fig,oat", "fig,oat; fig,oat; fig,oat"),
        ("fig / oat / fig", "fig; oat; fig"),
        ("NA,null / None,nan / NA", "NA,null; None,nan; NA"),
        ("fig;oat / rye / nuts, salted;fig / oat;rye", "fig,oat; rye; fig,nuts, salted; oat,rye"),
        ("fig\tsea salt / rye", "fig,sea salt; rye"),
        ("fig oat  rye / fig", "fig,oat,rye; fig"),
        ("1 2 3  / 2 3 / 1", "1,2,3; 2,3; 1"),
        ("1,2,3 / 1,2 / 2,3 / 3", "1,2,3; 1,2; 2,3; 3"),
        ('12" pizza,cola / cola,fig', '12" pizza,cola; cola,fig'),
        ("item 1,item 2 / item 3,item 4,item 5 / item 7", "item 1,item 2; item 3,item 4,item 5; item 7"),
        ("Item 1,Item 2,Item 3 / fig,oat, / oat,, / rye,fig,oat", "fig,oat; oat; fig,oat,rye"),
        ("Item(s),Item 1,Item 2 / 2,fig,oat / 1,oat,", "fig,oat; oat"),
        ("0,1,2 / fig,oat, / oat,, / rye,fig,oat", "fig,oat; oat; fig,oat,rye"),
        (",0,1 / 0,fig,oat / 1,oat, / 2,rye,fig", "fig,oat; oat; fig,rye"),
        ("items / fig,oat / oat", "fig,oat; oat"),
        ("T1,fig,oat / T2,oat / T3,rye,fig", "fig,oat; oat; fig,rye"),
        ("1,fig,oat / 2,rye,oat / 3,rye,fig", "fig,oat; oat,rye; fig,rye"),
        ("tid,items / 1,fig,oat / 2,oat", "fig,oat; oat"),
        ('id,items / 1,"fig, oat" / 2,oat', "fig,oat; oat"),
        ("order,products,store / 1,fig|oat,North / 2,oat,South", "fig,oat; oat"),
        ('"fig,sea salt" / "oat,fig" / "oat"', "fig,sea salt; fig,oat; oat"),
        ("""id,basket / 1,"['fig', ""O'Neil""]" / 2,['fig']""", "O'Neil,fig; fig"),
        ('items,transactionID / "{fig,oat}",1 / {oat},2', "fig,oat; oat"),
        ('tid,items / 1,"10,20" / 2,20', "10,20; 20"),
        ("tid,items / 1,10 20 / 2,20", "10,20; 20"),
        ("item 92 / item 128,item 91", "item 92; item 128,item 91"),
        ("a,b / c,f / d,n", "a,b; c,f; d,n"),
        ("```csv / fig,oat / oat / ```", "fig,oat; oat"),
        ("['fig', 'oat'] / ['oat']", "fig,oat; oat"),
        ("{fig,oat} / {oat}", "fig,oat; oat"),
        ("['fig', 7] / [7, 'oat', nan]", "7,fig; 7,oat"),
        ("[np.str_('fig'), np.int64(7)] / [np.str_('oat')]", "7,fig; oat"),
        ('{fig,"sea salt"} / {"sea salt",oat}', "fig,sea salt; oat,sea salt"),
        ('id,items / 1,"tea (red, loose), oat" / 2,"(big) fig, oat"', "oat,tea (red, loose); (big) fig,oat"),
        ('id,items / 1,"(big) fig, oat (fine)" / 2,"fig, oat"', "(big) fig,oat (fine); fig,oat"),
        ('id,items / 1,"2x fig, 1x oat" / 2,3x oat', "fig,oat; oat"),
        ("101,102.0,103.0 / 102,, / 103,101.0,", "101,102,103; 102; 101,103"),
        ("jam / fig,oat / oat,tea", "jam; fig,oat; oat,tea"),
        ("Basket,, / fig,oat / fig / rye,fig,oat", "fig,oat; fig; fig,oat,rye"),
        ("Shop export, March /  / fig,oat / oat", "fig,oat; oat"),
        ("# exported today / fig,oat / oat", "fig,oat; oat"),
        ("fig /  / oat,rye /  / rye", "fig; oat,rye; rye"),
    ],
)
def test_baskets(tmp_path, text, expected):
    path = save(tmp_path, text)
    assert contents(read(path)) == expected
    assert settled(path).options.layout == "baskets"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fig,oat / 2,0 / 1,1 / 0,3", "fig; fig,oat; oat"),
        ("smokes,drinks / yes,no / no,yes", "smokes; drinks"),
        ("fig,oat / TRUE,FALSE / True,true", "fig; fig,oat"),
        ("fig,oat,rye / t,?,t / ?,t,?", "fig,rye; oat"),
        ("fig,oat,rye / x,,x / ,x, / x,,", "fig,rye; oat; fig"),
        ("id,fig,oat / 1,1,0 / 2,1,1", "fig; fig,oat"),
        (",fig,oat / 0,1.0,0.0 / 1,1.0,1.0", "fig; fig,oat"),
        ("who,fig,oat / Ann,1,0 / Bob,1,1", "fig; fig,oat"),
        ('"fig","oat" / "1",1,0 / "2",1,1', "fig; fig,oat"),
        ("fig;oat / 0,5;0 / 1,25;2 / 0;1", "fig; fig,oat; oat"),
        ("101,102,103 / 1,0,1 / 0,1,0 / 0,0,1", "101,103; 102; 103"),
        ("InvoiceNo,1,2,3 / 7,2,,1 / 9,,3,", "1,3; 2"),
        ("item1,item2,item3 / 1,0,1 / 0,1,0", "item1,item3; item2"),
        ("fig,oat / 1,0 / 0,0 / 1,1", "fig; ; fig,oat"),
        ("id,fig,oat / 1,1,0 / 2,1,1 / Total,2,1", "fig; fig,oat"),
        ("order,fig,oat,All / 1,1,1,2 / 2,0,1,1 / 3,1,0,1 / All,2,2,4", "fig,oat; oat; fig"),
        (
            "Sum of Qty,Column Labels,, / Row Labels,fig,oat,Grand Total / 7,1,2,3 / 9,,1,1 / 12,2,,2"
            " / (blank),,, / Grand Total,3,3,6",
            "fig,oat; oat; fig",
        ),
        ("id,fig,oat,Total / 1,1,0,1 / 2,0,1,0 / 3,1,1,0", "Total,fig; oat; fig,oat"),
        (",qty,qty / item,fig,oat / order,, / 1,1.0,2.0 / 4,,1.0 / 9,2.0,", "fig,oat; oat; fig"),
        ("id,fig,oat,fig / 1,1,0,0 / 2,0,1,1 / 3,0,1,0", "fig; fig,oat; oat"),
        ("fig,oat,total / 1,0,low / 1,1,high / 0,1,low", "fig,total=low; fig,oat,total=high; oat,total=low"),
    ],
)
def test_matrix(tmp_path, text, expected):
    path = save(tmp_path, text)
    assert contents(read(path)) == expected
    assert settled(path).options.layout == "matrix"


def test_records_keep_columns_apart_and_only_an_empty_cell_is_missing(tmp_path):
    path = save(tmp_path, "smokes,drinks / yes,no / no,yes")
    assert contents(read(path, layout="records")) == "drinks=no,smokes=yes; drinks=yes,smokes=no"
    baskets = read(save(tmp_path, "id,gain,sex / 1,None,F / 2,,M / 3,NA,m / 4,None,M"))
    assert contents(baskets) == "gain=None,sex=F; sex=M; gain=NA,sex=M; gain=None,sex=M"
    assert noted(baskets, "Empty cells, which give no item: 1")


@pytest.mark.parametrize(
    ("values", "bins", "expected"),
    [
        (range(1, 21), None, {"v=1–5": 5, "v=6–10": 5, "v=11–15": 5, "v=16–20": 5}),
        (range(-10, 10), 2, {"v=-10 to -1": 10, "v=0 to 9": 10}),
        ([0] * 80 + [*range(1, 21)], None, {"v=0": 80, "v=1–20": 20}),
        ([*range(20)] + [99] * 80, None, {"v=0–19": 20, "v=99": 80}),
        ([n / 8 for n in range(12)], 2, {"v=0–0.625": 6, "v=0.75–1.375": 6}),
        ([1, 2, 3] * 4, None, {"v=1": 4, "v=2": 4, "v=3": 4}),
    ],
)
def test_numbers_with_many_values_are_binned(values, bins, expected):
    frame = pd.DataFrame({"kind": "a", "v": list(values)})
    baskets = read(frame, layout="records", bins=bins, exclude="kind=a")
    assert baskets.item_counts().to_dict() == expected


def test_one_odd_value_among_numbers_is_named():
    frame = pd.DataFrame({"kind": "a", "age": [*map(str, range(20, 60)), "about 30"]})
    with pytest.raises(InputError, match="'age' holds 'about 30'"):
        read_baskets(frame)


def test_a_survey_whose_answers_are_shared_by_its_questions_is_records(tmp_path):
    answers = np.random.default_rng(0).choice(["agree", "neutral", "disagree"], (30, 4))
    baskets = read(save(tmp_path, " / ".join(["q1,q2,q3,q4", *map(",".join, answers)])))
    assert (len(baskets), baskets.nodes.n_items) == (30, 12)


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("colour,size / red,small / blue,large / red,large", "layout"),
        (" / ".join(["e,x,s", "p,x,n", "e,b,s", "p,b,n", "e,x,n"] * 5), "header"),
        ("1,0,1 / 0,1,0 / 1,1,0", "header"),
        ("fig,oat,bag / 2,0,3 / 1,1,2 / 0,3,4", "layout"),
        (" / ".join(["Groceries", *["fig,oat", "oat", "rye,fig,oat"] * 5]), "skip_rows"),
        ("fig;oat,rye / fig,oat / oat;rye;fig / oat", "separator"),
        ("k,a,b / 1,fig,dry / 1,oat,wet / 2,fig,wet / 2,rye,dry / 3,oat,dry", "basket and item"),
        ("customer,date,item / 1,2024-01-01,fig / 1,2024-01-02,oat / 2,2024-01-02,oat", "basket"),
        ("store,receipt,item / A,1,fig / A,1,oat / B,1,oat / B,2,fig", "basket"),
        ('order,item,price / 1,fig,"1,250" / 1,oat,900', "decimal"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_option_that_settles_it(tmp_path, text, option):
    path = save(tmp_path, text)
    with pytest.raises(InputError, match=f"[Ss]et {option}"):
        read_baskets(path)
    assert settled(path).doubts


@pytest.mark.parametrize(("single", "pair"), [("sea salt", "sea salt;fig"), ("1", "1 2")])
def test_a_long_run_of_single_items_does_not_hide_the_separator(tmp_path, single, pair):
    baskets = read(save(tmp_path, " / ".join([single] * 300 + [pair])))
    assert baskets.item_counts().tolist() == [301, 1]


def test_options_overrule_the_guess(tmp_path):
    path = save(tmp_path, "colour,size / red,small / blue,large / red,large")
    assert contents(read(path, layout="baskets")).startswith("colour,size; red,small")
    assert contents(read(path, layout="baskets", header=True)).startswith("red,small")
    assert contents(read(path, layout="records", ignore="SIZE")) == "colour=red; colour=blue; colour=red"
    assert contents(read(path, layout="baskets", skip_rows=3)) == "large,red"
    assert contents(read(path, basket="colour", item="size")) == "large,small; large"


def test_spellings_merge_into_the_commonest(tmp_path):
    path = save(tmp_path, "Sea Salt,fig  / sea  salt,fig / sea salt / sea salt,FIG")
    baskets = read(path)
    assert baskets.item_counts().to_dict() == {"sea salt": 4, "fig": 3}
    assert noted(baskets, "merged: 2 ('fig', 'sea salt')")
    assert read(path, merge_names=False).nodes.n_items == 5


def test_names_stay_text(tmp_path):
    names = ["nuts, salted", "a} => {b", "<b>x</b>", "=1+1", "O'Neil"]
    path = save(tmp_path, ",".join(f'"{name}"' for name in names) + " / O'Neil")
    assert sorted(read(path).nodes.names) == sorted(read([names]).nodes.names) == sorted(names)


def test_memory_follows_the_cells_when_every_item_is_unique(tmp_path):
    path = save(tmp_path, " / ".join(f"c{2 * n},c{2 * n + 1}" for n in range(100_000)))
    tracemalloc.start()
    baskets = read_baskets(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(baskets), baskets.nodes.n_items) == (100_000, 200_000)
    assert peak < 200_000 * 1_000


NAMES = st.sampled_from(["fig", "oat", "sea salt", "nuts, salted", 'a "b"', "007", "7", "é", "NA", "a;b"])


# NA twice at the end of a row is how R fills out short ones.
ROWS = st.lists(NAMES, min_size=1, max_size=4).filter(lambda row: row[-2:] != ["NA", "NA"])


@given(st.lists(ROWS, min_size=1, max_size=12))
def test_every_layout_of_the_same_baskets_reads_the_same(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("layouts") / "data"
    expected = "; ".join(",".join(sorted(set(row))) for row in rows)
    lines = pd.DataFrame({"order": range(len(rows)), "item": rows})
    matrix = pd.DataFrame([dict.fromkeys(row, 1) for row in rows]).fillna(0).astype(bool)
    assert contents(read_baskets(rows)) == contents(read_baskets(lines)) == expected
    assert contents(read_baskets(matrix)) == expected
    lines.explode("item").to_csv(path, index=False)
    assert contents(read_baskets(path, layout="lines", basket="order")) == expected
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(rows)
    assert contents(read_baskets(path, layout="baskets", header=False, separator="tab")) == expected
