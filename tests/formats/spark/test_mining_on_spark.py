"""On the same order lines, Spark must give the in-process engine's rules, in the same order."""

import datetime
import re
import time

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rulee_garvis as rg
from rulee_garvis.engine.errors import CancelledError, InputError
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats import read_baskets
from rulee_garvis.formats.rules import import_rules, write_rules
from rulee_garvis.formats.spark import is_spark_frame, mine_parquet, mine_spark
from tests.builders import SAMPLES, as_dict, make_taxonomy

COLUMNS = {"basket": "order", "item": "item"}
FORTY = [f"item {number}" for number in range(40)]
# Fig has two parents, kale has none, and grain only repeats oat.
TAXONOMY = make_taxonomy(
    {"fruit": "fig, éclair pear", "sweet": "fig, jam", "grain": "oat", "food": "fruit*, grain*, straße rye"}
)
SPELLINGS = [
    *("fig", "Fig", " FIG\u00a0", "oat", "oat ", "jam", "kale", "Straße rye", "STRASSE  RYE"),
    *("éclair pear", "e\u0301clair pear", 'it\'s `a`, "b"', "", " \t", None, "NULL", "7", "7.0"),
]


def lines_of(rows):
    pairs = [(order, item) for order, row in enumerate(rows) for item in row]
    return pa.table(dict(zip(("order", "item"), zip(*pairs, strict=True), strict=True)))


def groceries():
    return lines_of(line.split(",") for line in (SAMPLES / "groceries.csv").read_text().splitlines())


def assert_same(rules, table, settings, **reading):
    baskets = read_baskets(table.to_pandas(), **reading)
    expected = mine(baskets, settings)
    assert len(expected) > 0
    assert list(as_dict(rules).items()) == list(as_dict(expected).items())
    assert (rules.n_baskets, rules.thresholds) == (expected.n_baskets, expected.thresholds)
    assert (rules.nodes.names, rules.nodes.keys) == (baskets.nodes.names, baskets.nodes.keys)
    assert sorted(rules.notes) == sorted(baskets.notes)
    assert rules.baskets is None


def mine_both(spark, table, settings, **reading):
    rules = mine_spark(spark.createDataFrame(table), settings, **reading)
    assert_same(rules, table, settings, **reading)
    return rules


def test_the_api_takes_a_spark_frame(spark):
    rows = [["fig", "oat"], ["fig", "oat", "rye"], ["rye"]]
    on_spark = rg.mine(spark.createDataFrame(lines_of(rows)), min_count=2, **COLUMNS)
    assert (
        on_spark.query("lift > 1").to_frame().lhs.tolist()
        == rg.mine(rg.read_baskets(rows), min_count=2).to_frame().lhs.tolist()
        != []
    )


def test_a_parquet_folder_of_groceries_is_mined_in_a_session_that_is_then_stopped(no_session, tmp_path):
    from pyspark.sql import SparkSession

    table, settings = groceries(), MiningSettings(min_support=0.001)
    for part in range(2):  # one basket lies across the two files
        pq.write_table(table.slice(20_001 * part, 20_001 * (part + 1)), tmp_path / f"part-{part}.parquet")
    rules = mine_parquet(tmp_path, "local[2]", settings, **COLUMNS)
    assert len(rules) == 5668  # as arules finds
    assert_same(rules, table, settings, **COLUMNS)
    assert SparkSession.getActiveSession() is None


@pytest.mark.parametrize(("master", "words"), [("local[2]", "does not exist"), ("local[two]", "the master")])
def test_a_wrong_folder_or_master_is_refused_and_leaves_no_session(no_session, tmp_path, master, words):
    from pyspark.sql import SparkSession

    with pytest.raises(InputError, match=words):
        mine_parquet(tmp_path / "missing", master, MiningSettings(), **COLUMNS)
    assert SparkSession.getActiveSession() is None


def test_a_running_session_is_on_loopback_and_is_never_taken_over(spark, tmp_path):
    with pytest.raises(InputError, match="already running"):
        mine_parquet(tmp_path, "local[1]", MiningSettings(), **COLUMNS)
    assert spark.sparkContext.getConf().get("spark.driver.bindAddress") == "127.0.0.1"
    assert spark.sparkContext.uiWebUrl is None


def test_groceries_at_all_levels_equal_ours_and_their_exports_open_again(spark, tmp_path):
    settings = MiningSettings(
        min_support=0.02, min_confidence=0.3, max_length=4, max_rhs=2, all_levels=True, min_interest=1.1
    )
    rules = mine_both(spark, groceries(), settings, taxonomy=SAMPLES / "groceries-taxonomy.csv", **COLUMNS)
    assert rules.lhs.values.max() >= rules.nodes.n_items
    for suffix in ("csv", "parquet", "jsonl", "xlsx", "pmml"):
        write_rules(rules, tmp_path / f"rules.{suffix}")
        imported, notes = import_rules(tmp_path / f"rules.{suffix}")
        assert (as_dict(imported), imported.n_baskets, notes) == (as_dict(rules), 9835, ())
        assert sorted(imported.fingerprints) == sorted(rules.fingerprints)


QUESTIONS = [
    {"min_count": 1, "min_confidence": 0, "max_rhs": 9},
    {"min_support": 0.05, "max_length": 3, "max_rhs": 2, "all_levels": True},
    {"min_count": 2, "all_levels": True, "min_interest": 1.05, "rhs_only": ("sweet*", "oat")},
    {"min_count": 2, "min_confidence": 0.2, "lhs_contains": "fruit*", "lhs_only": "food*", "rhs_only": "jam"},
    {"about": 15, "min_confidence": 0.6, "all_levels": True, "rhs_contains": "fig", "max_rhs": 2},
]


@pytest.mark.parametrize(("seed", "options"), list(enumerate(QUESTIONS)))
def test_untidy_random_lines(spark, seed, options):
    random = np.random.default_rng(seed)

    def draw(values):
        return [values[place] for place in random.integers(len(values), size=900)]

    quantities = [
        [1, 1, 1, 2, 0.5, 3, 0, -1, float("nan"), None],
        ["1", "2", " 3", "1,5", "0", "-1", "", None],
    ]
    table = pa.table(
        {
            # Joined as text, the keys ("1", 11) and ("11", 1) would be one.
            "till.id": draw(["1", "11", "a", "A", " a", "b", "c", "", None]),
            "order": draw([*range(12), None]),
            "item": draw(SPELLINGS),
            "line": range(900),
            "n": draw(quantities[seed % 2]),
        }
    )
    reading = {"basket": ["till.id", "ORDER"], "item": "item", "quantity": "n", "taxonomy": TAXONOMY}
    mine_both(spark, table, MiningSettings(**options), **reading)


@pytest.mark.parametrize("heading", ["Quantity", "Amount"])
def test_returns_are_found_by_heading_among_coded_items_and_timed_baskets(spark, heading):
    random, start = np.random.default_rng(0), datetime.datetime(2024, 3, 1)
    table = pa.table(
        {
            "order": [start + datetime.timedelta(seconds=seconds) for seconds in random.random(200) * 30],
            "item": random.choice([1.0, 2.0, 3.0, 4.5, np.nan], 200),
            heading: random.integers(-1, 4, 200),
        }
    )
    rules = mine_both(spark, table, MiningSettings(min_count=2), **COLUMNS)
    assert any(note.startswith("Returns left out") for note in rules.notes)


def test_a_support_that_mllib_rounds_past_is_met_exactly(spark):
    from pyspark.ml.fpm import FPGrowth

    rows = [["fig", "oat"]] * 7 + [["jam", "rye"]] * 6 + [["kale"]] * 12
    plain = FPGrowth(minSupport=0.28).fit(spark.createDataFrame(pa.table({"items": rows})))
    assert plain.freqItemsets.count() == 1  # 0.28 × 25 is a hair over 7, so only kale is left
    rules = mine_both(spark, lines_of(rows), MiningSettings(min_support=0.28, min_confidence=1), **COLUMNS)
    assert rules.count.tolist() == [7, 7]


def test_no_frequent_pair_gives_no_rules(spark):
    rules = mine_spark(spark.createDataFrame(lines_of([["fig"], ["oat"]])), MiningSettings(), **COLUMNS)
    assert (len(rules), rules.n_baskets) == (0, 2)


def test_a_search_without_end_is_refused_before_anything_is_collected(spark):
    stages = []
    settings = MiningSettings(min_count=1, max_length=2, max_itemsets=10_000)
    progress = Progress(lambda stage, _: stages.append(stage))
    with pytest.raises(InputError, match=r"more than 10,000 frequent itemsets.*every length"):
        mine_spark(spark.createDataFrame(lines_of([FORTY])), settings, progress=progress, **COLUMNS)
    assert stages[-1].startswith("Finding frequent itemsets")
    assert "Collecting the itemsets" not in stages


def test_about_says_when_the_itemset_limit_cut_it_short(spark):
    frame = spark.createDataFrame(lines_of([["fig", "oat"]] * 2 + [FORTY]))
    rules = mine_spark(frame, MiningSettings(max_length=2, max_itemsets=10_000), **COLUMNS)
    assert (len(rules), rules.thresholds.min_count) == (2, 2)
    assert "fewer than 1,000 rules" in rules.notes[-1]


def test_the_rule_limit_suggests_the_support_that_we_would(spark):
    table = lines_of([["fig", "oat"]] * 3 + [FORTY[:6]])
    settings = MiningSettings(min_count=1, max_rules=20)
    with pytest.raises(InputError, match="more than 20 rules") as ours:
        mine(read_baskets(table.to_pandas(), **COLUMNS), settings)
    with pytest.raises(InputError, match=re.escape(str(ours.value))):
        mine_spark(spark.createDataFrame(table), settings, **COLUMNS)


def test_a_cancel_stops_a_running_job_and_frees_the_baskets(spark):
    tracker, shares = spark.sparkContext.statusTracker(), []

    def cancel_once_running(stage, share):
        shares.append(share)
        if stage == "Building baskets" and tracker.getActiveJobsIds():
            progress.cancel()

    progress = Progress(cancel_once_running)
    # Naming the items needs only a look at each line, but gathering these baskets takes many seconds.
    frame = spark.range(3_000_000).selectExpr("id AS order", "id % 7 AS item")
    with pytest.raises(CancelledError):
        mine_spark(frame, MiningSettings(), progress=progress, **COLUMNS)
    deadline = time.monotonic() + 30  # Spark's own status lags a little
    while tracker.getActiveJobsIds() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not tracker.getActiveJobsIds()
    assert progress.stage == "Building baskets"
    assert all(0 <= share < 1 for share in shares)
    assert spark._jsparkSession.sharedState().cacheManager().isEmpty()


def test_too_many_different_items_are_refused(spark, monkeypatch):
    monkeypatch.setattr("rulee_garvis.formats.spark.lines.MOST_DISTINCT", 39)
    with pytest.raises(InputError, match="'item' has more than 39 different values"):
        mine_spark(spark.createDataFrame(lines_of([FORTY])), MiningSettings(), **COLUMNS)


@pytest.mark.parametrize(
    ("columns", "reading", "options", "words"),
    [
        ("1 AS order, 'fig' AS item", {"item": None}, {}, "Set both basket and item"),
        ("1 AS order, 'fig' AS item", {"item": "sku"}, {}, "no column 'sku'"),
        ("1 AS order, 'fig' AS item", {"item": "order"}, {}, "both basket and item"),
        ("1 AS order, 'fig' AS item", {}, {"all_levels": True}, "needs a taxonomy"),
        ("1 AS order, 'fig' AS item", {}, {"rhs_only": "fgi"}, "no item or category named"),
        ("1 AS order, 'fig' AS item, 'oat' AS item", {}, {}, "Several columns"),
        ("1 AS order, array('fig') AS item", {}, {}, "explode"),
        ("1 AS order, '\u2028' AS item", {}, {}, "No order line is left. Lines with no item name"),
        ("1 AS order, NULL AS item", {}, {}, "No order line is left. Lines with no item name"),
        ("1 AS order, 'fig' AS item, 'lots' AS n", {"quantity": "n"}, {}, "'lots', which is not a number"),
    ],
)
def test_what_cannot_be_mined_is_refused(spark, columns, reading, options, words):
    frame = spark.sql(f"SELECT {columns}")
    assert is_spark_frame(frame)
    with pytest.raises(InputError, match=words):
        mine_spark(frame, MiningSettings(**options), **(COLUMNS | reading))
