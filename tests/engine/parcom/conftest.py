from functools import cache

import numpy as np
import pytest

from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.formats import read_baskets
from tests.builders import SAMPLES, make_baskets


@pytest.fixture(scope="session")
def paper_rules():
    """The paper's rule set for "adult" or "income"."""

    @cache
    def rules(data):
        support = {"adult": 0.1, "income": 0.17}[data]
        settings = MiningSettings(min_support=support, min_confidence=0.5, max_length=5)
        return mine(read_baskets(SAMPLES / f"{data}.csv.gz"), settings)

    return rules


@pytest.fixture
def rules():
    """A few hundred rules with nothing cached, from three kinds of shopper who buy different things."""
    random = np.random.default_rng(0)
    rows = [
        [f"{kind}{item}" for item in range(6) if random.random() < 0.45 + item / 15]
        for kind in random.choice(list("abc"), 600, p=[0.5, 0.3, 0.2])
    ]
    return mine(make_baskets(rows), MiningSettings(min_support=0.02, min_confidence=0.5, max_length=4))
