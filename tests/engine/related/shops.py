"""Small random shops, each with a taxonomy and arbitrary rules, described in plain sets for brute force."""

import random
from dataclasses import dataclass

from hypothesis import strategies as st

from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.rules import RuleSet
from tests.builders import make_baskets, make_rules


@dataclass(repr=False)
class Shop:
    seed: int
    baskets: Baskets
    rules: RuleSet
    parents: dict  # name -> names
    rows: list  # each basket's names, categories included
    random: random.Random

    def __repr__(self):
        return f"make_shop({self.seed})"

    @property
    def names(self):
        return self.baskets.nodes.names

    @property
    def sides(self):
        return [sides_of(self.rules.rule(row)) for row in range(len(self.rules))]

    def above(self, name):
        return {node for parent in self.parents[name] for node in {parent} | self.above(parent)}

    def lineage(self, name):
        return {name} | self.above(name)

    def count(self, names):
        return sum(set(names) <= row for row in self.rows)

    def some(self, least, most):
        return self.random.sample(self.names, self.random.randint(least, min(most, len(self.names))))

    def keys(self, names):
        return keys_of(self.baskets, names)


def keys_of(baskets, names):
    return tuple(baskets.nodes.keys[node] for node in baskets.nodes.ids(names))


def sides_of(rule):
    return tuple(frozenset(node.name for node in side) for side in (rule.lhs, rule.rhs))


def make_shop(seed, n_rules=60, longest=4):
    """Baskets follow a few habits, so counts tie and items depend on each other. Rules leave gaps."""
    rng = random.Random(seed)
    items = list("abcdefghi")
    habits = [rng.sample(items, rng.randint(2, 6)) for _ in range(4)]
    noise = rng.choice([0, 0.05, 0.2])
    rows = [items] + [
        [item for item in items if (item in habit) != (rng.random() < noise)]
        for habit in rng.choices(habits, k=rng.choice([3, 20, 150]))
    ]
    children = {name: [] for name in "PQRSTU"}
    n_parents = rng.choice([[1], [0, 1, 1, 1, 2]])
    children["P"].append("a")
    for child, choices in [(item, "PQRS") for item in items[1:]] + [(f"{name}*", "TU") for name in "PQR"]:
        for parent in rng.sample(choices, rng.choice(n_parents)):
            children[parent].append(child)
    if rng.random() < 0.3:
        children["T"].append("i")
    baskets = make_baskets(rows, {name: ",".join(under) for name, under in children.items()})

    names = baskets.nodes.names
    pool = rng.choice([items, names, rng.sample(names, 6)])
    texts = set()
    for _ in range(n_rules):
        nodes = rng.sample(pool, rng.randint(2, min(longest, len(pool))))
        cut = len(nodes) - rng.choice([1, 1, min(2, len(nodes) - 1)])
        texts.add(f"{','.join(sorted(nodes[:cut]))} => {','.join(sorted(nodes[cut:]))}")
    texts = rng.sample(sorted(texts), len(texts))
    rules = make_rules(baskets, texts, min_confidence=rng.choice([0, 0, 0.5]))

    parents = {name: {f"{parent}*" for parent in children if name in children[parent]} for name in names}
    shop = Shop(seed, baskets, rules, parents, [], rng)
    shop.rows = [{node for item in row for node in shop.lineage(item)} for row in rows]
    return shop


def shops(**options):
    return st.integers(0, 10**6).map(lambda seed: make_shop(seed, **options))
