"""Counting the bits that each of some bitsets, the rows, shares with each of others, the columns.

Where bits are common, as in records, a row's word is compared with every column's. Where they are rare, as
in a shop's baskets, each bit lists the few columns that have it. The counts are the same either way.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import uint64

from rulee_garvis.engine.arrays import FloatArray, IntArray, WordArray
from rulee_garvis.engine.compiled import kernel, lowest_bit, popcount

TILE_COLUMNS = 512  # with a block's words, 768 KB of bitsets: they stay in a core's cache
WORDS_PER_STEP = 6  # about this many words are compared in the time of one step along a list

Adder = Callable[[WordArray, FloatArray], None]


def overlap_adder(column_bits: WordArray, shifts: IntArray) -> Adder:
    """A function that adds to the overlaps of rows, given their bits. Each word counts ``2**shift`` times."""
    # The columns stand in for the rows in judging the two costs.
    steps_by_word = np.count_nonzero(column_bits) * len(column_bits) / WORDS_PER_STEP
    n_bits, n_set = 64 * len(shifts), int(np.bitwise_count(column_bits).sum())
    if n_set**2 / n_bits < steps_by_word:  # or even lists of equal length would cost more
        lengths, columns = np.zeros(n_bits, np.int64), np.empty(n_set, np.int32)
        _list_columns(column_bits, lengths, columns[:0])
        if np.square(lengths).sum() < steps_by_word:
            offsets = np.append(0, np.cumsum(lengths))
            _list_columns(column_bits, offsets.copy(), columns)
            return partial(_add_by_list, offsets, columns, shifts)
    return partial(_add_by_word, np.ascontiguousarray(column_bits.T), shifts)


@kernel
def _add_by_word(column_bits: WordArray, shifts: IntArray, row_bits: WordArray, shared: FloatArray) -> None:
    """``column_bits`` is words by columns, so the inner loop runs in vector registers."""
    counts = np.empty(TILE_COLUMNS, np.int64)
    for start in range(0, shared.shape[1], TILE_COLUMNS):
        for row in range(len(row_bits)):
            tile = shared[row, start : start + TILE_COLUMNS]
            for column in range(len(tile)):
                counts[column] = 0
            for word in range(len(shifts)):
                own, shift = row_bits[row, word], shifts[word]
                if own:
                    others = column_bits[word, start:]
                    for column in range(len(tile)):
                        counts[column] += popcount(own & others[column]) << shift
            for column in range(len(tile)):
                tile[column] += np.float32(counts[column])


@kernel
def _list_columns(column_bits: WordArray, cursors: IntArray, columns: IntArray) -> None:
    """Advance a bit's cursor for each column that has it, and note the column there if there is room."""
    for column in range(len(column_bits)):
        for word in range(column_bits.shape[1]):
            left = column_bits[column, word]
            while left:
                bit = 64 * word + lowest_bit(left)
                left &= left - uint64(1)
                if len(columns):
                    columns[cursors[bit]] = column
                cursors[bit] += 1


@kernel
def _add_by_list(
    offsets: IntArray, columns: IntArray, shifts: IntArray, row_bits: WordArray, shared: FloatArray
) -> None:
    for row in range(len(row_bits)):
        for word in range(len(shifts)):
            left = row_bits[row, word]
            while left:
                bit, weight = 64 * word + lowest_bit(left), np.float32(1 << shifts[word])
                left &= left - uint64(1)
                # Unsigned indices spare Numba its check for negative ones.
                place, stop = uint64(offsets[bit]), uint64(offsets[bit + 1])
                while place < stop:
                    shared[row, uint64(columns[place])] += weight
                    place += uint64(1)
