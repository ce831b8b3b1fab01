import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend.frequent_patterns import apriori, association_rules

from benchmarks.generate import dense_records, retail
from benchmarks.workloads import WORKLOADS
from rulee_garvis.engine import threads
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.errors import CancelledError
from rulee_garvis.engine.mining import MiningSettings, index, itemsets, mine, splits
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import Thresholds
from tests.builders import as_dict, brute_force_rules, make_baskets
from tests.engine.mining.oracle import basket_rows, confidences


def texts(rules):
    return {str(rules.rule(row)) for row in range(len(rules))}


def columns(rules):
    sides = rules.lhs.offsets, rules.lhs.values, rules.rhs.offsets, rules.rhs.values
    return [column.tobytes() for column in (*sides, rules.count, rules.lhs_count, rules.rhs_count)]


@pytest.mark.parametrize("name", WORKLOADS)
def test_reference_workload(name, request):
    workload = WORKLOADS[name]
    baskets = workload.read(None if workload.is_sample else request.getfixturevalue("outside_data"))
    rules = mine(baskets, workload.settings)
    assert (len(rules), rules.count.sum(), rules.lhs_count.sum()) == workload.answer


@given(basket_rows(longest=7), st.integers(1, 3), confidences, st.integers(2, 7), st.integers(1, 6))
def test_agrees_with_brute_force(rows, min_count, min_confidence, max_length, max_rhs):
    settings = MiningSettings(
        min_count=min_count, min_confidence=min_confidence, max_length=max_length, max_rhs=max_rhs
    )
    rules = mine(make_baskets(rows), settings)
    assert as_dict(rules) == brute_force_rules(rows, min_count, min_confidence, max_length, max_rhs)
    assert all((np.diff(nodes) > 0).all() for side in (rules.lhs, rules.rhs) for nodes in side)


def test_agrees_with_mlxtend():
    baskets = retail(3001, 150, seed=4, mean_length=6)
    names = baskets.nodes.names[:150]
    frame = pd.DataFrame(baskets.items.to_matrix(150).toarray(), columns=names)
    # Thresholds that no rule sits on, since mlxtend can lose such rules.
    theirs = association_rules(
        apriori(frame, 0.005, use_colnames=True, low_memory=True), min_threshold=0.40001
    )
    counts = (theirs[["support", "antecedent support", "consequent support"]] * 3001).round().astype(int)
    sides = zip(theirs["antecedents"], theirs["consequents"], strict=True)
    expected = dict(zip(sides, counts.itertuples(index=False, name=None), strict=True))
    assert len(expected) > 1000
    assert (
        as_dict(mine(baskets, MiningSettings(min_support=0.005, min_confidence=0.40001, max_rhs=9)))
        == expected
    )


def test_support_is_exact():
    rules = mine(make_baskets([["fig", "oat"]] * 7 + [["rye"]] * 18), MiningSettings(min_support=0.28))
    assert texts(rules) == {"fig ⇒ oat", "oat ⇒ fig"}


def test_confidence_is_exact():
    baskets = make_baskets([["fig", "oat"]] * 3 + [["fig"]] + [["rye"]] * 6)
    assert texts(mine(baskets, MiningSettings(min_count=1, min_confidence=0.75))) == {
        "fig ⇒ oat",
        "oat ⇒ fig",
    }
    assert texts(mine(baskets, MiningSettings(min_count=1, min_confidence=0.7500001))) == {"oat ⇒ fig"}


def test_rules_know_their_baskets_and_thresholds():
    baskets = make_baskets("fig, oat; fig, oat; rye", {"food": "fig, rye"})
    rules = mine(baskets, MiningSettings(min_support=0.5, max_length=4, max_rhs=2))
    assert rules.baskets is baskets
    assert rules.thresholds == Thresholds(2, 0.5, 4, 2, n_nodes=3)


@pytest.mark.parametrize("rows", [[], [[]], [["fig"]], [["fig"], [], ["oat"]]])
@pytest.mark.parametrize("support", [{}, {"min_support": 0.1}, {"min_count": 9}])
def test_no_rules(rows, support):
    rules = mine(make_baskets(rows), MiningSettings(**support))
    assert len(rules) == len(rules.lhs) == len(rules.rhs) == 0


@pytest.mark.parametrize("targets", [{}, {"rhs_contains": "aisle 1*"}])
def test_the_result_does_not_depend_on_how_the_work_is_cut(monkeypatch, targets):
    baskets = retail(20_000, 500, seed=1)
    settings = MiningSettings(min_count=12, min_confidence=0.2, max_rhs=3, max_length=5, **targets)
    expected = mine(baskets, settings)
    assert len(expected) > 5000
    for cores, common_share in ((1, 1 / 1000), (7, 2)):
        for module in (threads, itemsets):
            monkeypatch.setattr(module, "core_count", lambda cores=cores: cores)
        monkeypatch.setattr(index, "COMMON_SHARE", common_share)
        monkeypatch.setattr(index, "CELLS_PER_BLOCK", 20_000)
        monkeypatch.setattr(itemsets, "WORK_PER_CALL", 10_000)
        monkeypatch.setattr(splits, "ITEMSETS_PER_CHUNK", 101)
        assert columns(mine(baskets, settings)) == columns(expected)


def test_every_split_of_a_long_itemset():
    settings = MiningSettings(min_count=1, max_length=12, max_rhs=11)
    rules = mine(make_baskets([list("abcdefghijkl")]), settings)
    assert len(rules) == 3**12 - 2 * 2**12 + 1


def test_memory_follows_the_cells_when_every_code_is_unique():
    codes = np.arange(200_000)
    baskets = Baskets(Ragged(np.arange(0, 200_001, 2), codes), Nodes.of_items(list(map(str, codes))))
    mine(make_baskets("fig, oat"), MiningSettings())  # compiled, so that only mining is weighed
    tracemalloc.start()
    try:
        rules = mine(baskets, MiningSettings(min_count=1, max_length=3))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(rules) == 200_000
    assert peak < (100 + 30 * threads.core_count()) * 2**20


def test_progress_names_each_stage_and_reaches_the_end():
    reports = []
    mine(
        dense_records(5000),
        MiningSettings(min_support=0.04),
        Progress(lambda *report: reports.append(report)),
    )
    assert {("Finding frequent itemsets", 1.0), ("Forming rules", 1.0)} <= set(reports)


def test_a_cancel_stops_a_search_in_the_middle_of_one_root():
    class CancelledLater(Progress):
        checks = 0

        def check(self):
            self.checks += self.stage == "Finding frequent itemsets"
            if self.checks > 5:
                self.cancel()
            super().check()

    endless = MiningSettings(min_count=1, max_length=40, max_rules=10**9, max_itemsets=10**9)
    with pytest.raises(CancelledError):
        mine(make_baskets([list(map(str, range(40)))]), endless, CancelledLater())


def test_the_settings_load_without_numba():
    code = (
        "import sys; from rulee_garvis.engine.mining import MiningSettings; sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
