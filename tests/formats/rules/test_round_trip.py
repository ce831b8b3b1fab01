"""Our exports import again unchanged, with the baskets and without."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rulee_garvis.engine.frames import to_frame, to_mlxtend
from rulee_garvis.engine.nodes import Nodes, fold
from rulee_garvis.formats.rules import EXPORT_FORMATS, import_rules, is_rule_file, read_rules, write_rules
from tests.builders import as_dict, make_baskets, make_rules

HOSTILE = [
    *("nuts, salted", "a} => {b", "<b>x</b>", "=1+1", "O'Neil", "'=x", "007", "7", "1e5", "1.0", "-", "@x"),
    *("a + b", "+", "a +", "+ a", '"', '"q"', '12" pizza', "\\", "\\n", "a\nb", "c\r\nd", "\t", " x ", "\0"),
    *("\x01", "NA", "nan", "None", "TRUE", "total", "lhs", "star*", "{a}", "['a']", "frozenset({'a'})"),
    *("_x000D_", "<r>x</r>", "&amp;", "]]>", "é", "寿司", "🍞", "\ufeff", "\uffff", "a;b", "a|b", "\u00a0"),
]
NAMES = st.lists(
    st.sampled_from(HOSTILE) | st.text(min_size=1, max_size=6), min_size=4, max_size=4, unique_by=fold
)
ROWS = "a, b, c, d; a, b, d; a, d; b, c, d; c, d"
TEXTS = ["a => b", "a, b => c, d", "c => d", "d => a", "b, c, d => a"]


def is_plain(name):
    """Whether a name can be read back without its key."""
    return name == " ".join(name.split()) and not name.endswith("*")


def named(names, keys=None):
    rules = make_rules(make_baskets(ROWS), TEXTS)
    nodes = Nodes.of_items(names, keys)
    return replace(rules, nodes=nodes, baskets=replace(rules.baskets, nodes=nodes))


def assert_same(found, rules):
    assert list(as_dict(found).items()) == list(as_dict(rules).items())
    assert found.n_baskets == rules.n_baskets
    np.testing.assert_array_equal(found.fingerprints, rules.fingerprints)


def assert_round_trip(rules, path, **options):
    write_rules(rules, path, **options)
    assert is_rule_file(path)
    for baskets in (None, rules.baskets):
        found, notes = import_rules(path, baskets=baskets)
        assert_same(found, rules)
        assert notes == ()


@pytest.mark.parametrize("kind", EXPORT_FORMATS)
@settings(max_examples=25)
@given(names=NAMES, note=st.sampled_from(HOSTILE) | st.text())
@example(names=["{a}", "{b}", "{c}", "{d}"], note="a,b,c,d,e,f,g,h,i,j,k,l,m,n,o\n" * 60)
def test_hostile_names(kind, names, note, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / f"hostile.{kind}"
    assert_round_trip(named(names), path, extra={"note": [note, None, "", note, "x"]})


@pytest.mark.parametrize("kind", EXPORT_FORMATS)
@pytest.mark.parametrize("plain", [True, False])
def test_every_hostile_name_alone_and_in_company(kind, plain, tmp_path):
    names = [name for name in HOSTILE if is_plain(name)] if plain else HOSTILE
    stand_ins = [f"n{rank:02}" for rank in range(len(names))]
    texts = [f"{name} => {stand_ins[rank - 1]}" for rank, name in enumerate(stand_ins)]
    rules = make_rules(make_baskets([stand_ins]), [*texts, f"{','.join(stand_ins[1:])} => n00"])
    nodes = Nodes.of_items(names, None if plain else [f"i:{name}" for name in names])
    rules = replace(rules, nodes=nodes, baskets=replace(rules.baskets, nodes=nodes))
    assert_round_trip(rules, tmp_path / f"rules.{kind}", measures="all")


@pytest.mark.parametrize("kind", EXPORT_FORMATS)
@pytest.mark.parametrize("prefix", ["", "food > "])
def test_categories_come_back_as_categories(kind, prefix, tmp_path):
    baskets = make_baskets("sausage, bun; ham, bun; ham", {"sausage": "sausage, ham"})
    nodes = baskets.nodes
    baskets = replace(baskets, nodes=replace(nodes, keys=[*nodes.keys[:-1], f"c:{prefix}sausage"]))
    rules = make_rules(baskets, ["sausage* => bun", "sausage => bun"])
    assert_round_trip(rules, tmp_path / f"rules.{kind}")
    found = read_rules(tmp_path / f"rules.{kind}")
    assert (found.nodes.names, found.nodes.n_items) == (["bun", "sausage", "sausage*"], 2)


@pytest.mark.parametrize("kind", EXPORT_FORMATS)
def test_codes_outlast_a_change_of_names(kind, tmp_path):
    codes = ["i:1", "i:2", "i:3", "i:4"]
    assert_round_trip(named(list("abcd"), codes), tmp_path / f"rules.{kind}", measures=[])
    renamed = named(list("bcde"), codes)
    assert_same(read_rules(tmp_path / f"rules.{kind}", baskets=renamed.baskets), renamed)


@pytest.mark.parametrize("kind", EXPORT_FORMATS)
def test_rules_that_no_basket_holds(kind, tmp_path):
    rules = make_rules(make_baskets("a; b; c"), ["a => b", "a, b => c", "c => a, b"])
    assert_round_trip(rules, tmp_path / f"rules.{kind}")


@settings(max_examples=30)
@given(NAMES.filter(lambda names: all(is_plain(name) for name in names)))
def test_frames_and_the_csv_that_pandas_makes_of_them(tmp_path_factory, names):
    rules, path = named(names), tmp_path_factory.getbasetemp() / "frame.csv"
    for frame in (to_frame(rules), to_mlxtend(rules)):
        assert_same(read_rules(frame, n_baskets=5), rules)
        frame.to_csv(path)
        assert_same(read_rules(path, n_baskets=5), rules)


@pytest.mark.parametrize(("kind", "read"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_an_export_that_went_through_pandas(kind, read):
    rules, file = named(["nuts, salted", "=1+1", "007", "a + b"]), io.BytesIO()
    write_rules(rules, file, format=kind)
    file.seek(0)
    assert_same(read_rules(read(file)), rules)
