"""For each set, the best of its proper subsets among the other sets of its group.

Sets are visited shortest first, so one that lacks a single id already knows its own best subset. When all
of those are there, as in most mined rules, that settles it. Any subset that they leave unseen holds every
id whose removal found one, and is sought in a trie of the group's sets. The walk follows only prefixes
that exist, so a long set costs what the group holds, not two to the power of its length.
"""

from itertools import pairwise

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, FloatArray, IntArray, WordArray
from rulee_garvis.engine.compiled import kernel
from rulee_garvis.engine.counting import random_words
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.threads import map_chunks

CHUNK_ROWS = 50_000
# The trie is a hash table from a prefix's fingerprint to the row that ends there, or to one of these.
NO_ROW = -1
FREE = -2


def best_subsets(sets: Ragged, groups: IntArray, scores: FloatArray) -> IntArray:
    """The row with the highest score that is a proper subset of each row and in its group, or -1.

    ``groups`` are numbers from 0, without large gaps.
    """
    lengths = sets.lengths
    longest = int(lengths.max(initial=0))
    rows = np.flatnonzero(np.bincount(groups)[groups] > 1)
    rows = rows[np.argsort(groups[rows] * (longest + 1) + lengths[rows])]
    bounds = np.flatnonzero(np.diff(groups[rows], prepend=-1, append=-1))
    words = random_words(int(sets.values.max(initial=0)) + 1)
    best = np.full(len(sets), NO_ROW, np.int64)

    def search(chunk: tuple[int, int]) -> None:
        edges = bounds[chunk[0] : chunk[1] + 1]
        own_rows = rows[edges[0] : edges[-1]]
        own, edges = sets.take(own_rows), edges - edges[0]
        # A power of two that leaves each group's table at most two thirds full.
        sizes = 2 ** np.ceil(np.log2(1.5 * np.diff(own.offsets[edges]) + 2)).astype(np.int64)
        trie = np.empty(sizes.max(), np.uint64), np.empty(sizes.max(), np.int32)
        scratch = np.empty(longest + 1, np.uint64), np.empty(longest + 1, np.int64), np.empty(longest, bool)
        found = np.full(len(own), NO_ROW, np.int64)
        _search_groups(own.offsets, words[own.values], scores[own_rows], edges, sizes, trie, scratch, found)
        best[own_rows] = np.where(found == NO_ROW, NO_ROW, own_rows[found])

    cuts = np.flatnonzero(np.diff(bounds[:-1] // CHUNK_ROWS, prepend=-1))
    map_chunks(search, list(pairwise([*cuts.tolist(), len(bounds) - 1])))
    return best


@kernel
def _slot(prints: WordArray, ends: IntArray, size: int, fingerprint: np.uint64) -> int:
    """Where ``fingerprint`` is in the table, or the free slot where it belongs."""
    slot = np.int64(fingerprint) & (size - 1)
    while ends[slot] != FREE and prints[slot] != fingerprint:
        slot = (slot + 1) & (size - 1)
    return int(slot)


@kernel
def _better(scores: FloatArray, row: int, other: int) -> int:
    return other if other >= 0 and (row < 0 or scores[other] > scores[row]) else row


@kernel
def _search_groups(
    offsets: IntArray,
    words: WordArray,
    scores: FloatArray,
    edges: IntArray,
    sizes: IntArray,
    trie: tuple[WordArray, IntArray],
    scratch: tuple[WordArray, IntArray, BoolArray],
    best: IntArray,
) -> None:
    prints, ends = trie
    path_prints, path_next, required = scratch
    for group in range(len(sizes)):
        size = sizes[group]
        for slot in range(size):
            ends[slot] = FREE
        for row in range(edges[group], edges[group + 1]):
            start, length = offsets[row], offsets[row + 1] - offsets[row]
            whole = np.uint64(0)
            for place in range(length):
                whole += words[start + place]

            n_missing = 0
            for place in range(length):
                shorter = ends[_slot(prints, ends, size, whole - words[start + place])]
                required[place] = shorter >= 0
                if shorter >= 0:
                    best[row] = _better(scores, best[row], _better(scores, shorter, best[shorter]))
                else:
                    n_missing += 1

            if n_missing > 1:
                depth, path_prints[0], path_next[0] = 0, 0, 0
                best[row] = _better(scores, best[row], ends[_slot(prints, ends, size, path_prints[0])])
                while depth >= 0:
                    place = path_next[depth]
                    if place == length:
                        depth -= 1
                        continue
                    path_next[depth] = length if required[place] else place + 1
                    prefix = path_prints[depth] + words[start + place]
                    end = ends[_slot(prints, ends, size, prefix)]
                    if end != FREE and prefix != whole:
                        best[row] = _better(scores, best[row], end)
                        depth += 1
                        path_prints[depth], path_next[depth] = prefix, place + 1

            prefix = np.uint64(0)
            for place in range(length):
                prefix += words[start + place]
                slot = _slot(prints, ends, size, prefix)
                if ends[slot] == FREE:
                    prints[slot], ends[slot] = prefix, NO_ROW
            slot = _slot(prints, ends, size, whole)
            prints[slot], ends[slot] = whole, row
