"""The paper's rule sets against other tools, and against the paper.

parcom-exact.csv was made with SciPy 1.17 (average linkage) and kmedoids 0.5.5 (BUILD and SWAP).
parcom-paper.csv was read from Figures 4 to 7 of Carvalho, Santos and Rezende (ICEIS 2011).
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rulee_garvis.engine.parcom import parcom, parcom_suggest, parcom_sweep, sampling
from tests.engine.parcom.plain import incidence, mean_distance_to_medoid

REFERENCE = Path(__file__).parents[2] / "reference"
EXACT = pd.read_csv(REFERENCE / "parcom-exact.csv")
PAPER = pd.read_csv(REFERENCE / "parcom-paper.csv")
MEASURES = list(PAPER["measure"].unique())


@pytest.mark.parametrize("data", ["adult", "income"])
def test_average_linkage_gives_scipys_cluster_sizes(paper_rules, data):
    expected = EXACT[(EXACT["data"] == data) & (EXACT["algorithm"] == "average")]
    assert len(expected) == 10
    for row in expected.itertuples():
        found = parcom(paper_rules(data), algorithm="average", similarity=row.similarity, k=row.k)
        assert " ".join(map(str, sorted(found.sizes, reverse=True))) == row.cluster_sizes


def test_pam_is_as_close_to_its_medoids_as_kmedoids(paper_rules):
    excess = []
    for (data, similarity), expected in EXACT[EXACT["algorithm"] == "pam"].groupby(["data", "similarity"]):
        rows = incidence(paper_rules(data), similarity)
        for row in expected.itertuples():
            found = parcom(paper_rules(data), similarity=similarity, k=row.k)
            excess.append(mean_distance_to_medoid(found, rows) / row.mean_distance_to_medoid - 1)
    assert len(excess) == 40
    assert max(excess) <= 0.01
    assert np.mean(excess) <= 0.002


@pytest.mark.parametrize("data", ["adult", "income"])
def test_average_linkage_by_transactions_gives_the_papers_figures(paper_rules, data):
    # 73 Income rules tie at certainty 1, so the paper's unknown order of rules decides its top 30.
    measures = [name for name in MEASURES if (data, name) != ("income", "certainty")]
    sweep = parcom_sweep(paper_rules(data), measures=measures, algorithm="average", ks=[15])
    both = sweep.assign(data=data, algorithm="average", similarity="transactions").merge(PAPER)
    assert len(both) == len(measures) >= 5
    np.testing.assert_allclose(100 * both["reduction"], both["reduction_pct"], atol=1, rtol=0)
    np.testing.assert_allclose(100 * both["next_coverage"], both["next_h_pct"], atol=1, rtol=0)


def test_suggested_settings_cut_the_reading_to_a_tenth(paper_rules):
    found = [
        parcom_suggest(paper_rules(data), measure=name) for data in ("adult", "income") for name in MEASURES
    ]
    assert np.mean([each.reduction for each in found]) >= 0.9
    assert min(min(each.top_coverage, each.next_coverage) for each in found) >= 0.8


@pytest.mark.parametrize("voters", [sampling.MAX_VOTERS, 2_000])
def test_a_quarter_of_the_itemsets_comes_within_three_per_cent(paper_rules, voters, monkeypatch):
    monkeypatch.setattr(sampling, "MAX_VOTERS", voters)
    rules = paper_rules("adult")
    exact = parcom(rules)
    sampled = parcom(rules, max_exact=exact.n_itemsets // 4)
    assert (exact.sample_size, sampled.sample_size) == (None, 524)
    rows = incidence(rules, "transactions")
    assert mean_distance_to_medoid(sampled, rows) <= 1.03 * mean_distance_to_medoid(exact, rows)
