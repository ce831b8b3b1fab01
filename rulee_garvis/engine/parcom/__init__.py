"""PAR-COM: cluster the rules, and show only the few clusters that hold the best of them."""

from rulee_garvis.engine.parcom.clusters import Clusters
from rulee_garvis.engine.parcom.layout import map_layout
from rulee_garvis.engine.parcom.method import parcom, parcom_suggest, parcom_sweep
from rulee_garvis.engine.parcom.settings import ALGORITHMS, MAX_K, SIMILARITIES, ClusterSettings
from rulee_garvis.engine.parcom.treetop import Dendrogram, dendrogram
from rulee_garvis.engine.parcom.variety import varied_rules

__all__ = [
    "ALGORITHMS",
    "MAX_K",
    "SIMILARITIES",
    "ClusterSettings",
    "Clusters",
    "Dendrogram",
    "dendrogram",
    "map_layout",
    "parcom",
    "parcom_suggest",
    "parcom_sweep",
    "varied_rules",
]
