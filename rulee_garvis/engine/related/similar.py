"""The rules that go when one is judged irrelevant."""

from collections.abc import Sequence

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, IntArray, WordArray
from rulee_garvis.engine.compiled import kernel
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.engine.threads import spans


def similar(rules: RuleSet, lhs: Sequence[str], rhs: Sequence[str]) -> tuple[BoolArray, BoolArray]:
    """The rules with all these nodes on the same sides, and those with all of them but on other sides.

    Nodes are given by key, and a category stands for everything under it too. No nodes match no rule.
    """
    nodes = rules.nodes
    picks = [(side, key) for side, keys in enumerate((lhs, rhs)) for key in keys]
    possible = bool(picks) and all(key in nodes.id_of_key for _, key in picks)
    same, anywhere = np.full((2, len(rules)), possible)
    for span in spans(len(picks) if possible else 0, 64):
        # One bit for each pick, set in the words of the nodes that it stands for.
        words, wanted = np.zeros(len(nodes), np.uint64), np.zeros(2, np.uint64)
        for rank, (side, key) in enumerate(picks[span]):
            words[nodes.under([nodes.id_of_key[key]])] |= np.uint64(1 << rank)
            wanted[side] |= np.uint64(1 << rank)
        left, right = np.empty((2, len(rules)), np.uint64)
        _merge_words(rules.lhs.offsets, rules.lhs.values, words, left)
        _merge_words(rules.rhs.offsets, rules.rhs.values, words, right)
        same &= ((left & wanted[0]) == wanted[0]) & ((right & wanted[1]) == wanted[1])
        anywhere &= (left | right) == wanted.sum()
    return same, anywhere & ~same


@kernel
def _merge_words(offsets: IntArray, nodes: IntArray, words: WordArray, merged: WordArray) -> None:
    for row in range(len(merged)):
        word = np.uint64(0)
        for place in range(offsets[row], offsets[row + 1]):
            word |= words[nodes[place]]
        merged[row] = word
