"""Compiling the kernels that the first clicks need, while the user still reads the home page."""

import numpy as np

from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.brushing import inside
from rulee_garvis.engine.generalize import generalize
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.parcom import parcom
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.related.subjective import Knowledge, subjective
from rulee_garvis.engine.taxonomy import Taxonomy


def warm_up() -> None:
    baskets = Baskets(Ragged.from_lists([[0, 2], [1, 2]]), Nodes.of_items(["apple", "pear", "jam"]))
    baskets = baskets.with_taxonomy(Taxonomy({"fruit": "fruit"}, [("apple", "fruit"), ("pear", "fruit")]))
    rules = generalize(mine(baskets, MiningSettings(min_count=1)))
    corners = np.array([0.0, 1.0, 1.0])
    inside(corners, corners, corners, corners)
    subjective(rules, [Knowledge(*rules.rule(0).key)])
    parcom(rules, k=2)
