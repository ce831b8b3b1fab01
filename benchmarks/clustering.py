"""PAR-COM's speed beside the best that Python offers, its suggestions, and its sampling."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import fastcluster
import kmedoids
import numpy as np
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import squareform

from benchmarks.generate import retail
from benchmarks.harness import Figure, best_seconds, in_new_process
from benchmarks.paper import ALGORITHMS, MEASURES, MIN_SUPPORT, SIMILARITIES, paper_rules
from rulee_garvis.engine.arrays import FloatArray
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.parcom import Clusters, parcom, parcom_suggest, parcom_sweep
from rulee_garvis.engine.rules import RuleSet

KS = range(6, 16)
PEERS = {"pam": "kmedoids", "average": "fastcluster"}
MILLION = """
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.parcom import parcom
from rulee_garvis.formats import read_baskets
settings = MiningSettings(min_support=0.003, min_confidence=0.5, max_length=7)
rules = mine(read_baskets("sample_data/adult.csv.gz"), settings)
assert len(rules) == 868_104
"""


def run(data: Path) -> Iterator[Figure]:
    workloads = {name: paper_rules(name) for name in MIN_SUPPORT}
    for name, similarity, algorithm in product(workloads, SIMILARITIES, ALGORITHMS):
        yield against_peer(name, workloads[name], similarity, algorithm)
    yield from suggestions(workloads)
    yield sampling_loss(workloads["adult"])
    yield from million()
    yield many_baskets()
    seconds, _ = in_new_process("", "from benchmarks.paper import main; main()")
    yield Figure("The paper's 48 configurations, mined and drawn", seconds, "s", at_most=20)


def afresh(rules: RuleSet) -> RuleSet:
    """The same rules with nothing cached, in them or in their baskets."""
    return replace(rules, baskets=replace(rules.baskets))


def against_peer(name: str, rules: RuleSet, similarity: str, algorithm: str) -> Figure:
    ours = best_seconds(
        lambda: parcom_sweep(afresh(rules), algorithm=algorithm, similarity=similarity, ks=KS)
    )
    # The peer is handed its 0/1 matrix, and is not asked to rank rules or choose clusters.
    peer = best_seconds(partial(peer_sweep, incidence(rules, similarity), algorithm), repeats=3)
    return Figure(
        f"Sweep of k, {name}, {SIMILARITIES[similarity]}, {ALGORITHMS[algorithm]}",
        peer / ours,
        "×",
        at_least=10 if (name, similarity) == ("adult", "transactions") else 5,
        detail=f"{1000 * ours:,.0f} ms; {PEERS[algorithm]} {1000 * peer:,.0f} ms",
    )


def incidence(rules: RuleSet, similarity: str) -> FloatArray:
    """A float32 row for each rule, with a 1 for each of its items or each basket that it matches."""
    items = rules.lhs.union(rules.rhs).to_matrix(len(rules.nodes)).toarray().astype(np.float32)
    if similarity == "items":
        return items
    matched = items @ rules.baskets.items.to_matrix(len(rules.nodes)).toarray().astype(np.float32).T
    return np.equal(matched, rules.lengths[:, None].astype(np.float32), out=matched, casting="unsafe")


def jaccard(rows: FloatArray, columns: FloatArray) -> FloatArray:
    shared = rows @ columns.T
    either = np.add.outer(rows.sum(axis=1), columns.sum(axis=1))
    either -= shared
    shared /= either
    return np.subtract(1, shared, out=shared)


def peer_sweep(matrix: FloatArray, algorithm: str) -> list[object]:
    distances = jaccard(matrix, matrix)
    if algorithm == "pam":
        return [kmedoids.fasterpam(distances, k, random_state=0).labels for k in KS]
    tree = fastcluster.linkage(squareform(distances, checks=False), "average", preserve_input=False)
    return [fcluster(tree, k, "maxclust") for k in KS]


def suggestions(workloads: dict[str, RuleSet]) -> Iterator[Figure]:
    found: list[Clusters] = []

    def suggest_all(rules: RuleSet) -> None:
        found.extend(parcom_suggest(rules, measure=measure) for measure in MEASURES)

    for name, rules in workloads.items():
        seconds = best_seconds(partial(suggest_all, afresh(rules)), repeats=1)
        yield Figure(f"Suggest settings for six measures, {name}", seconds, "s", at_most=5)
    reduction = np.mean([each.reduction for each in found])
    third = np.mean([each.coverage_by_rank(3)[2] for each in found])
    least = min(min(each.top_coverage, each.next_coverage) for each in found)
    detail = f"the third 15 rules are {third:.0%} covered"
    yield Figure("Suggested reduction, mean of 12", 100 * reduction, "%", at_least=90, detail=detail)
    yield Figure("Suggested coverage, least of 24", 100 * least, "%", at_least=80)


def sampling_loss(rules: RuleSet) -> Figure:
    matrix = incidence(rules, "transactions")

    def mean_distance(found: Clusters) -> float:
        return float(jaccard(matrix, matrix[found.medoids])[np.arange(len(rules)), found.labels - 1].mean())

    exact = parcom(rules)
    loss = mean_distance(parcom(rules, max_exact=exact.n_itemsets // 4)) / mean_distance(exact) - 1
    return Figure("Extra distance to the medoid from sampling a quarter", 100 * loss, "%", at_most=3)


def many_baskets() -> Figure:
    rules = mine(retail(1_000_000, 20_000, seed=41), MiningSettings(about=100_000))
    seconds = best_seconds(lambda: parcom(afresh(rules)), repeats=2)
    return Figure(f"{len(rules):,} rules of a million shop baskets, J-RT, PAM", seconds, "s")


def million() -> Iterator[Figure]:
    for algorithm, label in ALGORITHMS.items():
        seconds, megabytes = in_new_process(MILLION, f"parcom(rules, algorithm={algorithm!r})")
        yield Figure(f"868,104 Adult rules, J-RT, {label}", seconds, "s", at_most=15)
        yield Figure(f"868,104 Adult rules, J-RT, {label}, with mining", megabytes, "MB", at_most=2000)
