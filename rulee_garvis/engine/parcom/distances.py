"""Jaccard distances between itemsets, counted with bitsets.

An itemset stands for a set of *elements*: its nodes (J-RI), or the baskets that hold it (J-RT). Elements
are bits, 64 to a word, and each word counts ``2**shift`` times, so a basket that occurs 40 times takes one
bit in a word of shift 5 and one in a word of shift 3. Words are handled a block at a time, so the bitsets
take the same memory for any number of baskets.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from rulee_garvis.engine.arrays import FloatArray, IntArray, WordArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.compiled import LOOKAHEAD, kernel, prefetch
from rulee_garvis.engine.parcom.itemsets import Itemsets, group_equal, random_words, row_sums
from rulee_garvis.engine.parcom.overlaps import Adder, overlap_adder
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.threads import map_chunks, spans

BLOCK_WORDS = 192
CHUNK_CELLS = 2**18  # distances in one thread's piece of work
BATCH_CELLS = 2**25  # distances held at once when every itemset is measured; each batch reads the baskets
STAGE = "Comparing rules"


@dataclass(frozen=True, eq=False)
class Space:
    """What one similarity needs to measure any pair of ``itemsets``."""

    itemsets: Itemsets
    sizes: FloatArray  # each itemset's number of elements
    elements: Ragged  # the nodes of each element
    member_of_node: IntArray  # a node's position in ``itemsets.used``, or -1
    element_of_bit: IntArray  # -1 pads a word
    shifts: IntArray  # one a word
    needs_every_node: bool  # an itemset has the elements with all of its nodes, or those with any

    @classmethod
    def of_items(cls, itemsets: Itemsets) -> Self:
        members = np.arange(len(itemsets.used))
        sizes = itemsets.members.lengths.astype(np.float32)
        elements = Ragged(np.arange(len(members) + 1), members)
        return cls(itemsets, sizes, elements, members, *_lay_out(members, np.ones_like(members)), False)

    @classmethod
    def of_transactions(cls, itemsets: Itemsets, baskets: Baskets) -> Self:
        has_categories = itemsets.used[-1] >= baskets.nodes.n_items
        elements = baskets.all_levels if has_categories else baskets.items
        member_of_node = np.full(len(baskets.nodes), -1)
        member_of_node[itemsets.used] = np.arange(len(itemsets.used))
        layout = _lay_out(*_distinct_baskets(elements, member_of_node, itemsets))
        return cls(itemsets, itemsets.counts.astype(np.float32), elements, member_of_node, *layout, True)

    def between(self, rows: IntArray, columns: IntArray, progress: Progress) -> FloatArray:
        """The float32 distances from the itemsets ``rows`` to the itemsets ``columns``."""
        return self._between(rows, columns, progress, 0.0, 1.0)

    def batches(self, rows: IntArray, columns: IntArray, progress: Progress) -> Iterator[FloatArray]:
        """``between``, a batch of rows at a time, for more rows than fit in memory."""
        for batch in spans(len(rows), max(1, BATCH_CELLS // len(columns))):
            yield self._between(
                rows[batch], columns, progress, batch.start / len(rows), batch.stop / len(rows)
            )

    def nearest(self, rows: IntArray, choices: Sequence[IntArray], progress: Progress) -> list[IntArray]:
        """For each array of itemsets in ``choices``, the position in it of the nearest to each row."""
        columns = np.unique(np.concatenate(choices))
        found: list[list[IntArray]] = [[] for _ in choices]
        for distances in self.batches(rows, columns, progress):
            for parts, choice in zip(found, choices, strict=True):
                progress.check()
                places = np.searchsorted(columns, choice)
                to_choice = distances if np.array_equal(choice, columns) else distances.take(places, axis=1)
                parts.append(to_choice.argmin(axis=1).astype(np.int16))
        return [np.concatenate(parts) for parts in found]

    def _between(
        self, rows: IntArray, columns: IntArray, progress: Progress, start: float, end: float
    ) -> FloatArray:
        result = np.empty((len(rows), len(columns)), np.float32)
        chunks = spans(len(rows), min(max(64, CHUNK_CELLS // len(columns)), 2048))
        blocks = spans(len(self.shifts), BLOCK_WORDS)

        def add_block(block: slice, node_bits: WordArray, add_overlaps: Adder, chunk: slice) -> None:
            progress.check()
            if block is blocks[0]:
                result[chunk] = 0  # Pages from np.zeros would fault twice: when read, and when written.
            add_overlaps(self._bits(rows[chunk], node_bits), result[chunk])
            if block is blocks[-1]:
                _shared_to_distance(result[chunk], self.sizes[rows[chunk]], self.sizes[columns])

        for done, block in enumerate(blocks):
            node_bits = self._node_bits(block)
            adder = overlap_adder(self._bits(columns, node_bits), self.shifts[block])
            step = (end - start) / len(blocks)
            within = _part_of(progress, start + done * step, step)
            map_chunks(partial(add_block, block, node_bits, adder), chunks, within, STAGE)
        return result

    def _node_bits(self, block: slice) -> WordArray:
        bits = np.zeros((len(self.itemsets.used), block.stop - block.start), np.uint64)
        in_block = self.element_of_bit[64 * block.start : 64 * block.stop]
        _mark_nodes(self.elements.offsets, self.elements.values, self.member_of_node, in_block, bits)
        return bits

    def _bits(self, chosen: IntArray, node_bits: WordArray) -> WordArray:
        bits = np.empty((len(chosen), node_bits.shape[1]), np.uint64)
        nodes = self.itemsets.members
        _combine_nodes(nodes.offsets, nodes.values, chosen, node_bits, self.needs_every_node, bits)
        return bits


def _part_of(progress: Progress, start: float, width: float) -> Progress:
    return Progress(lambda stage, share: progress.report(stage, start + width * share))


def _distinct_baskets(
    baskets: Ragged, member_of_node: IntArray, itemsets: Itemsets
) -> tuple[IntArray, IntArray]:
    """Going by the nodes in use, one of each kind of basket that could hold an itemset, and its repeats."""

    def sums(word_of_member: WordArray) -> WordArray:
        return row_sums(baskets, np.where(member_of_node >= 0, word_of_member[member_of_node], np.uint64(0)))

    n_used = len(itemsets.used)
    candidates = np.flatnonzero(sums(np.ones(n_used, np.uint64)) >= itemsets.members.lengths.min())
    _, first, repeats = group_equal(sums(random_words(n_used))[candidates])
    distinct = candidates[first]

    # With like baskets side by side, more of an itemset's words are zero, and those are skipped.
    commonest = np.argsort(-np.bincount(itemsets.members.values), kind="stable")[:64]
    priorities = np.zeros(n_used, np.uint64)
    priorities[commonest] = np.uint64(1) << np.arange(len(commonest), dtype=np.uint64)[::-1]
    order = np.argsort(sums(priorities)[distinct])
    return distinct[order], repeats[order]


def _lay_out(elements: IntArray, repeats: IntArray) -> tuple[IntArray, IntArray]:
    """The element at each bit, and each word's shift: one run of words for each binary digit of repeats."""
    runs = []
    for shift in range(int(repeats.max(initial=1)).bit_length()):
        run = elements[(repeats >> shift) & 1 == 1]
        runs.append(np.concatenate([run, np.full(64 - len(run) % 64, -1)]))
    return np.concatenate(runs), np.repeat(np.arange(len(runs)), [len(run) // 64 for run in runs])


@kernel
def _mark_nodes(
    offsets: IntArray,
    nodes: IntArray,
    member_of_node: IntArray,
    element_of_bit: IntArray,
    node_bits: WordArray,
) -> None:
    for bit in range(len(element_of_bit)):
        element = element_of_bit[bit]
        if bit + 2 * LOOKAHEAD < len(element_of_bit):
            prefetch(offsets, element_of_bit[bit + 2 * LOOKAHEAD])
            prefetch(nodes, offsets[element_of_bit[bit + LOOKAHEAD]])
        if element >= 0:
            for place in range(offsets[element], offsets[element + 1]):
                member = member_of_node[nodes[place]]
                if member >= 0:
                    node_bits[member, bit >> 6] |= np.uint64(1) << np.uint64(bit & 63)


@kernel
def _combine_nodes(
    offsets: IntArray, nodes: IntArray, chosen: IntArray, node_bits: WordArray, every: bool, bits: WordArray
) -> None:
    for row in range(len(chosen)):
        for word in range(bits.shape[1]):
            bits[row, word] = ~np.uint64(0) if every else np.uint64(0)
        for place in range(offsets[chosen[row]], offsets[chosen[row] + 1]):
            node = nodes[place]
            for word in range(bits.shape[1]):
                so_far, own = bits[row, word], node_bits[node, word]
                bits[row, word] = so_far & own if every else so_far | own


@kernel
def _shared_to_distance(shared: FloatArray, row_sizes: FloatArray, column_sizes: FloatArray) -> None:
    """In place. One minus a float32 share is a multiple of 2**-24, so PAM's float64 sums are exact."""
    for row in range(len(row_sizes)):
        for column in range(len(column_sizes)):
            either = row_sizes[row] + column_sizes[column] - shared[row, column]
            # Two itemsets that no basket holds are alike.
            share = shared[row, column] / either if either else np.float32(1)
            shared[row, column] = np.float32(1) - share
