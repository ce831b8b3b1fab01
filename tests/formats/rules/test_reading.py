"""Rule files from other tools."""

import gzip
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.frames import to_frame
from rulee_garvis.engine.rules import Thresholds
from rulee_garvis.formats import ReadOptions, read_baskets
from rulee_garvis.formats.rules import NeedsBasketCountError, import_rules, is_rule_file, read_rules
from tests.builders import SAMPLES, as_dict, make_baskets, make_rules

BASKETS = make_baskets("fig, oat, rye; fig, oat, rye; fig, oat; fig; oat; rye; jam; jam")
EXPECTED = as_dict(make_rules(BASKETS, ["fig => oat", "oat, rye => fig"]))
ARULES = """\
"","rules","support","confidence","coverage","lift","count"
"1","{fig} => {oat}",0.375,0.75,0.5,1.5,3
"2","{oat,rye} => {fig}",0.25,1,0.25,2,2
"""
MLXTEND = """\
,antecedents,consequents,antecedent support,consequent support,support,confidence,lift,conviction
0,frozenset({'fig'}),frozenset({'oat'}),0.5,0.5,0.375,0.75,1.5,2.0
1,"frozenset({np.str_('rye'), ""oat""})",frozenset({'f\\x69g'}),0.25,0.5,0.25,1.0,2.0,inf
"""
SPARK = [
    {"antecedent": ["fig"], "consequent": ["oat"], "confidence": 0.75, "lift": 1.5, "support": 0.375},
    {"antecedent": ["rye", "oat"], "consequent": ["fig"], "confidence": 1.0, "lift": 2.0, "support": 0.25},
]
SPARK_LINES = "".join(json.dumps(record) + "\n" for record in SPARK)
PMML = """\
<?xml version="1.0"?>
<PMML version="4.1" xmlns="http://www.dmg.org/PMML-4_1"><Header/>
<AssociationModel functionName="associationRules" numberOfTransactions="8" numberOfItems="4">
<Item id="a" value="fig"/><Item id="b" value="oat"/><Item id="c" value="rye"/><Item id="d" value="unused"/>
<Itemset id="1"><ItemRef itemRef="a"/></Itemset><Itemset id="2"><ItemRef itemRef="b"/></Itemset>
<Itemset id="3"><ItemRef itemRef="c"/><ItemRef itemRef="b"/></Itemset>
<AssociationRule antecedent="1" consequent="2" support="0.375" confidence="0.75" lift="1.5"/>
<AssociationRule antecedent="3" consequent="1" support="0.25" confidence="1" lift="2"/>
</AssociationModel></PMML>
"""
PMML_WITHOUT_LIFT = PMML.replace(' lift="1.5"', "").replace(' lift="2"', "")
SPACED = re.sub(r',(?=["\d])', " ", ARULES[3:])
WITH_COUNTS = {
    "write.csv": ARULES,
    "write": ARULES[3:],
    "write with spaces": SPACED,
    "write.csv2": 'rules;support;confidence;lift;count\n"{fig} => {oat}";0,375;0,75;1,5;3\n'
    '"{oat,rye} => {fig}";0,25;1;2;2\n',
    "DATAFRAME": "LHS,RHS,support,confidence,lift,count\n{fig},{oat},0.375,0.75,1.5,3\n"
    '"{oat,rye}",{fig},.25,1,2,2',
    "joined": "Antecedents,Consequents,Support,Confidence,Lift,Count\nfig,oat,37.5%,75%,1.5,3\n"
    '"oat, rye",fig,25%,100%,2,2',
    "title": "Rules\nMined on Monday\n\n" + ARULES.replace("\n", "\r\n\r\n"),
    "write with other row names": ARULES[3:].replace('"1"', '"[1]"'),
    "reversed": "count,lift,confidence,support,rules,\n3,1.5,.75,.375,fig -> oat,1\n"
    '2,2,1,.25,"oat, rye -> fig",2',
    "ours, with shares rounded unevenly": "lhs;rhs;count;lhs_count;rhs_count;support;n_baskets\n"
    "fig;oat;3;4;4;4E-01;8\noat + rye;fig;2;2;4;0,25;8",
    "PMML": PMML,
    "PMML with R's exponent": PMML.replace('Transactions="8"', 'Transactions="8e+00"'),
    "PMML without a namespace": PMML.replace(' xmlns="http://www.dmg.org/PMML-4_1"', ""),
    "PMML with itemset supports": PMML_WITHOUT_LIFT.replace(
        '"><ItemRef itemRef="a"', '" support=".5"><ItemRef itemRef="a"'
    ).replace('id="2"', 'id="2" support=".5"'),
}
SPARK_CSV = "antecedent,consequent,confidence,lift,support\n{},{},0.75,1.5,0.375\n{},{},1.0,2.0,0.25\n"
WITH_SHARES = {
    "Spark's CSV, cast to text": SPARK_CSV.format("[fig]", "[oat]", '"[rye, oat]"', "[fig]"),
    "Spark's CSV, joined by bars": SPARK_CSV.format("fig", "oat", "rye|oat", "fig"),
    "Spark's CSV, joined by semicolons": SPARK_CSV.format("fig", "oat", "rye; oat", "fig"),
    "Spark's CSV, with to_json": SPARK_CSV.format(
        r'"[\"fig\"]"', r'"[\"oat\"]"', r'"[\"rye\",\"oat\"]"', r'"[\"fig\"]"'
    ),
    "mlxtend": MLXTEND,
    "Spark": SPARK_LINES,
    "a lone name on the right": re.sub(r'(consequent": ).(".*?").', r"\1\2", SPARK_LINES),
    "numbers as text": SPARK_LINES.replace("0.25", '"0.25"'),
    "a JSON array": json.dumps(SPARK),
    "PMML that does not know": PMML.replace('numberOfTransactions="8"', 'numberOfTransactions="0"'),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "rules"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def sides(rules):
    return [str(rules.rule(row)) for row in range(len(rules))]


def arules_text(*rules):
    return "rules,support,confidence,lift,count\n" + "".join(f'"{rule}",0.5,1,2,1\n' for rule in rules)


@pytest.mark.parametrize("name", WITH_COUNTS | WITH_SHARES)
@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode("utf-16"))])
def test_each_shape_gives_exact_counts(name, pack, saved):
    path = saved(pack((WITH_COUNTS | WITH_SHARES)[name]))
    assert is_rule_file(path)
    assert as_dict(read_rules(path, baskets=BASKETS)) == EXPECTED
    rules = read_rules(path, n_baskets=8 if name in WITH_SHARES else None)
    assert (as_dict(rules), rules.n_baskets, rules.baskets) == (EXPECTED, 8, None)


@pytest.mark.parametrize("name", WITH_SHARES)
def test_shares_alone_need_the_right_number_of_baskets(name, saved):
    with pytest.raises(NeedsBasketCountError, match="n_baskets"):
        read_rules(saved(WITH_SHARES[name]))
    with pytest.raises(NeedsBasketCountError, match="do not fit that number"):
        read_rules(saved(WITH_SHARES[name]), n_baskets=9)


@pytest.mark.parametrize("suffix", ["json", "snappy.parquet"])
@pytest.mark.parametrize("partition", [".", "size=1"])
def test_a_folder_from_spark(suffix, partition, tmp_path, tmp_path_factory):
    (tmp_path / partition).mkdir(exist_ok=True)
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / ".part-00000.crc").write_bytes(b"\0")
    for part, rows in enumerate([slice(0), slice(1), slice(1, 2)]):
        frame, path = pd.DataFrame(SPARK)[rows], tmp_path / partition / f"part-0000{part}.{suffix}"
        if suffix == "json":
            path.write_text("".join(json.dumps(record) + "\n" for record in SPARK[rows]))
        else:
            frame.to_parquet(path)
    packed = shutil.make_archive(str(tmp_path_factory.mktemp("packed") / "rules"), "zip", tmp_path)
    for source in (tmp_path, packed):
        assert is_rule_file(source)
        assert as_dict(read_rules(source, n_baskets=8)) == EXPECTED


def test_items_that_are_numbers(saved, tmp_path):
    frame = pd.DataFrame(
        {"antecedents": [[1, 20]], "consequents": [[3]], "support": 0.5, "confidence": 1, "lift": 2}
    )
    frame.to_parquet(tmp_path / "rules.parquet")
    sets = frame.assign(antecedents=[frozenset({np.int64(1), 20})], consequents=[frozenset({3})])
    for source in (frame, sets, tmp_path / "rules.parquet"):
        assert sides(read_rules(source, n_baskets=2)) == ["1 + 20 ⇒ 3"]
    for text in (frame.to_json(orient="records", lines=True), sets.to_csv(), frame.to_csv()):
        assert sides(read_rules(saved(text), n_baskets=2)) == ["1 + 20 ⇒ 3"]


def test_the_sheet_that_has_the_rules(tmp_path, saved):
    frame, path = pd.read_csv(saved(ARULES)), tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"about": range(9)}).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="May")
    pd.DataFrame({"item": ["fig"]}).to_excel(tmp_path / "other.xlsx")
    assert (is_rule_file(path), is_rule_file(tmp_path / "other.xlsx")) == (True, False)
    assert as_dict(read_rules(path)) == EXPECTED
    with pd.ExcelWriter(path, mode="a", engine="openpyxl") as book:
        frame[:1].to_excel(book, sheet_name="June")
    with pytest.raises(InputError, match="several sheets of rules"):
        read_rules(path)
    assert len(read_rules(path, options=ReadOptions(sheet="june"))) == 1


def test_thresholds_are_the_smallest_found(saved):
    assert read_rules(saved(ARULES), baskets=BASKETS).thresholds == Thresholds(2, 0.75, 3, 1, 4)
    assert read_rules(saved(ARULES)).thresholds.n_nodes == 3
    assert read_rules(saved(PMML)).thresholds.n_nodes == 4


def test_what_is_dropped_is_reported(saved):
    text = arules_text("{} => {a}", "{a,b} => {c}", "{b,a} => {c}", "{a} => {a}", "{a} => {}", "{} => {b}")
    rules, notes = import_rules(saved(text))
    assert sides(rules) == ["a + b ⇒ c"]
    assert notes == (
        "Rules with an empty left side, dropped: 2.",
        "Rules with an empty right side, dropped: 1.",
        "Rules with a name on both sides, dropped: 1.",
        "Repeats of a rule, dropped: 1.",
    )


def test_other_baskets_recount_and_say_so(saved):
    rules, notes = import_rules(saved(ARULES), baskets=make_baskets("FIG, oat, rye; FIG; oat; rye"))
    assert (rules.count.tolist(), sides(rules)[0]) == ([1, 1], "FIG ⇒ oat")
    assert notes == ("Rules whose support in these baskets is not the file's: 1.",)


def test_spellings_of_one_name_merge_unless_told_not_to(saved):
    path = saved(arules_text("{Oat  milk} => {a}", "{oat milk} => {b}", "{oat milk} => {c}"))
    rules, notes = import_rules(path)
    assert rules.nodes.names == ["a", "b", "c", "oat milk"]
    assert notes == ("Items whose spellings differ in case or spacing, merged: 1 ('oat milk').",)
    assert len(read_rules(path, options=ReadOptions(merge_names=False)).nodes) == 5


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (["{age=[17,30),pay=$0-$40,000} => {sex=f}"], "age=[17,30) + pay=$0-$40,000 ⇒ sex=f"),
        (["{fig,nuts, salted} => {oat}"], "fig + nuts, salted ⇒ oat"),
        (["{nuts, salted} => {oat}"], "nuts, salted ⇒ oat"),
        (["{fig,milk 1,5%} => {oat}"], "fig + milk 1,5% ⇒ oat"),
        (["{fig,tea (red,loose)} => {oat}"], "fig + tea (red,loose) ⇒ oat"),
        (["{a,b,fig} => {oat}", "{fig} => {a,b}"], "a,b + fig ⇒ oat"),
        (["{fig, rye} => {oat}", "{fig} => {oat}"], "fig + rye ⇒ oat"),
        (["{a|b} => {oat}", "{fig} => {oat}"], "a|b ⇒ oat"),
        (["{a|b} => {oat}", "{a|b,fig} => {oat}"], "a|b ⇒ oat"),
        (["{1,200} => {3}"], "1 + 200 ⇒ 3"),
        (["{fig} => {oat,rye}", "{fig} => {oat}"], "fig ⇒ oat + rye"),
    ],
)
def test_commas_in_names_without_baskets(rules, expected, saved):
    found, notes = import_rules(saved(arules_text(*rules)))
    assert sides(found)[0] == expected
    assert len(notes) == ("," in expected)


def test_the_baskets_settle_commas_and_arrows(saved):
    path = saved(arules_text("{a,b,c} => {a} => {b}"))
    assert sides(read_rules(path, baskets=make_baskets([["a", "b,c", "a} => {b"]]))) == ["a + b,c ⇒ a} => {b"]
    with pytest.raises(InputError, match="Give the baskets, whose names can settle it"):
        read_rules(path)


def test_pmml_items_of_a_field_and_a_category(saved):
    text = PMML.replace('value="fig"', 'field="smokes" category="yes" value="yes"')
    text = text.replace('value="oat"', 'field="drinks" category="yes" value="yes"')
    assert sides(read_rules(saved(text)))[0] == "smokes=yes ⇒ drinks=yes"


@given(st.tuples(*[st.integers(1, 20) | st.integers(1, 10**8)] * 4), st.sampled_from([17, 15, 7, 3]))
def test_counts_are_exact_or_said_to_be_estimates(cells, digits):
    n11, n10, n01, _ = cells
    total, lhs, rhs = sum(cells), n11 + n10, n11 + n01
    shares = {"support": n11 / total, "confidence": n11 / lhs, "lift": n11 * total / lhs / rhs}
    frame = pd.DataFrame(
        [{"lhs": "a", "rhs": "b"} | {k: float(f"{v:.{digits}g}") for k, v in shares.items()}]
    )
    rules, notes = import_rules(frame, n_baskets=total)
    found = [rules.count[0], rules.lhs_count[0], rules.rhs_count[0]]
    assert found == pytest.approx([n11, lhs, rhs], rel=0.03)
    if digits >= 15:
        assert (found, notes) == ([n11, lhs, rhs], ())
    elif (
        found != [n11, lhs, rhs] and not notes
    ):  # then other counts fit the file exactly, and nobody can tell
        assert to_frame(rules).loc[0, list(shares)].tolist() == frame.loc[0, list(shares)].tolist()


def test_support_too_rounded_to_give_the_number_of_baskets(saved):
    path = saved("rules,support,confidence,lift,count\n{a} => {b},0.006,0.423,1.656,55\n")
    with pytest.raises(NeedsBasketCountError, match="too rounded"):
        read_rules(path)
    rules, notes = import_rules(path, n_baskets=9835)
    assert (rules.count[0], rules.lhs_count[0], len(notes)) == (55, 130, 1)


REFUSED = {
    "is empty": "",
    "is binary": b"\x00\x01\x02\x03" * 50,
    "damaged or cut short. Copy": gzip.compress(ARULES.encode())[:-9],
    "damaged or cut short .* Write it again": b"PAR1\x15 and no more",
    "a header but no rows": ARULES.split("\n")[0],
    "no columns of rules": "fig,oat\nrye\n",
    "Most sides are in braces": arules_text("{a} => {b}", "{c} => {d}!"),
    "Line 2 of rules is not valid JSON": SPARK_LINES[:-5],
    "No rule is left": arules_text("{} => {a}"),
    "Cannot tell the two sides": arules_text("{a} => {b}", "{a} {b}"),
    "holds 'many', which is not a number": ARULES.replace(",3\n", ",many\n"),
    "cannot have a support of 37.5": ARULES.replace("0.375", "37.5"),
    "contradict each other": ARULES.replace("0.75", "0.95"),
    "different numbers of baskets": ARULES.replace("0.375", "0.125"),
    "has no lift": PMML_WITHOUT_LIFT,
    "Cannot read the names": MLXTEND.replace("frozenset({'fig'})", "frozenset({print('run')})"),
    "declares entities": PMML.replace("<PMML", '<!DOCTYPE PMML [<!ENTITY e "x">]><PMML'),
    "PMML is damaged": PMML[:-20],
    "needs 'z'": PMML.replace('itemRef="c"', 'itemRef="z"'),
    "no AssociationModel": PMML.replace("AssociationModel", "TreeModel"),
    "several association models": PMML.replace("</PMML>", "<AssociationModel/></PMML>"),
    "do not match": "lhs,rhs,n_baskets,lhs_keys,rhs_keys\na + b,c,1,i:1,i:3\n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(message, saved):
    with pytest.raises(InputError, match=message):
        read_rules(saved(REFUSED[message]))


def test_an_item_that_the_baskets_lack(saved):
    with pytest.raises(InputError, match="lack 1 of the names in the rules: 'rye'"):
        read_rules(saved(ARULES), baskets=make_baskets("fig, oat"))


@pytest.mark.parametrize("n_baskets", [0, -1, 0.5, 8.5, "8", float("nan"), 10**10])
def test_a_number_of_baskets_that_cannot_be(n_baskets):
    with pytest.raises(InputError, match=r"whole number above 0|at most 2,000,000,000"):
        read_rules(pd.DataFrame(SPARK), n_baskets=n_baskets)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "fig,oat\nrye",
        "rules,fig\noat,rye",
        "id,support\n1,2",
        "a,premise,no,conclusion\nb",
        '{"items": ["a"]}',
    ],
)
def test_other_files_are_not_rule_files(text, saved, tmp_path):
    assert not is_rule_file(saved(text))
    assert not is_rule_file(tmp_path / "missing")


@pytest.mark.parametrize(
    "name", ["arules-csv2", "arules-dataframe", "arules-income", "arules-write", "mlxtend"]
)
def test_real_files(name, outside_data):
    path, income = outside_data / "rules" / f"{name}.csv", name == "arules-income"
    baskets = read_baskets(SAMPLES / ("income.csv.gz" if income else "groceries.csv"))
    recounted, notes = import_rules(path, baskets=baskets)
    assert (len(recounted), notes) == (171 if income else 270, ())
    assert as_dict(read_rules(path, n_baskets=9835 if name == "mlxtend" else None)) == as_dict(recounted)
