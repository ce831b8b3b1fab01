"""The depth-first search for frequent itemsets, as kernels.

An itemset is written rarest node first. That node is its *root*, and the more common nodes that are
frequent beside the root are its *companions*. Each itemset on the search's stack has a *slot* with a
bitset of the baskets that hold it, and its children come from intersecting that with its earlier siblings.

Only relevant baskets, which fill the first words of a bitset, decide whether an itemset is frequent. So a
targeted search is small, and still finds every subset of a wanted rule, counted in all the baskets.

Unsigned indices spare Numba its check for negative ones, which would stop loops from being vectorized.
"""

from typing import NamedTuple

from numpy import uint64

from rulee_garvis.engine.arrays import IntArray, WordArray
from rulee_garvis.engine.compiled import kernel, popcount
from rulee_garvis.engine.mining.targets import MAY_LEFT, MAY_RIGHT

# The columns of the tree, which has a row for each itemset. Siblings are adjacent and ascend by rank.
# Links are distances in rows, so that trees can be joined end to end. A root's distance to its parent is 0.
RANK, COUNT, TO_PARENT, TO_CHILDREN, N_CHILDREN = range(5)
# Where a paused search stands.
NEXT_ROOT, DEPTH, SIZE, WORDS, RELEVANT_WORDS, ROW_LENGTH, SURE_RULES = range(7)
# The columns of the stack: one level's slots, and the next of them to extend.
FIRST, END, NEXT = range(3)
# The columns of the slots. The last two count the itemset's nodes that may be on one side only.
SLOT_RANK, ITEMSET, LEFT_ONLY, RIGHT_ONLY = range(4)

WORK_PER_CALL = 30_000_000  # words and cells: some tens of milliseconds


class Rows(NamedTuple):
    """The baskets as the index has them."""

    starts: IntArray
    ends: IntArray
    values: IntArray
    rank_of: IntArray
    holder_offsets: IntArray
    holders: IntArray
    n_relevant: int


class Projection(NamedTuple):
    """The baskets that hold the root, cut down to the ranks before it."""

    offsets: IntArray
    ranks: IntArray
    owners: IntArray  # the basket of each of ``ranks``
    tally: IntArray  # by rank; all zero between uses


class Bounds(NamedTuple):
    min_count: int
    min_confidence: float
    max_length: int
    max_rhs: int
    is_targeted: bool


@kernel
def search(
    rows: Rows,
    projection: Projection,
    bounds: Bounds,
    counts: IntArray,
    roles: IntArray,
    ancestor_offsets: IntArray,
    ancestors: IntArray,
    last_below: IntArray,
    state: IntArray,
    stack: IntArray,
    slots: IntArray,
    bits: WordArray,
    tree: IntArray,
    stop: int,
) -> None:
    """Grow ``tree`` from the roots before ``stop``. Pause when it may be full, or after a bounded time."""
    root, depth, size = state[NEXT_ROOT], state[DEPTH], state[SIZE]
    words, relevant_words, row_length = state[WORDS], state[RELEVANT_WORDS], state[ROW_LENGTH]
    min_count, tally = bounds.min_count, projection.tally
    work = sure_rules = 0
    while work < WORK_PER_CALL and size + stop < len(tree):
        if depth < 0:
            if root == stop:
                break
            slot, n_holders = root, rows.holder_offsets[root + 1] - rows.holder_offsets[root]
            if n_holders:  # Otherwise it is common, and the slots up to its own are already filled.
                slot, words, relevant_words, n_cells = _project(
                    rows, projection, root, min_count, slots, bits
                )
                row_length = n_cells // n_holders + 1
                work += 8 * (n_cells + n_holders)
            tree[size, RANK], tree[size, COUNT], tree[size, TO_PARENT] = root, counts[root], 0
            slots[slot, ITEMSET] = size
            slots[slot, LEFT_ONLY] = 1 - roles[root, MAY_RIGHT]
            slots[slot, RIGHT_ONLY] = 1 - roles[root, MAY_LEFT]
            stack[0, FIRST], stack[0, END], stack[0, NEXT] = 0, slot + 1, slot
            root, depth, size = root + 1, 0, size + 1
            top = slot + 1 if n_holders else stop
        else:
            top = stack[depth, END]
        first, slot = stack[depth, FIRST], stack[depth, NEXT]
        if slot == stack[depth, END]:
            depth -= 1
            continue
        stack[depth, NEXT] = slot + 1

        rank, parent = slots[slot, SLOT_RANK], slots[slot, ITEMSET]
        parent_count, left_only, right_only = (
            tree[parent, COUNT],
            slots[slot, LEFT_ONLY],
            slots[slot, RIGHT_ONLY],
        )
        for link in range(ancestor_offsets[rank], ancestor_offsets[rank + 1]):
            last_below[ancestors[link]] = rank
        # With few baskets and many siblings, reading the baskets rules out most siblings more cheaply.
        tallied = (
            depth > 0
            and row_length > 0
            and parent_count * (row_length + 8) < (slot - first) * (words + 16) >> 3
        )
        if tallied:
            _tally(projection, bits, slot * words, relevant_words, 1)

        first_child, first_free, goes_deeper = size, top, depth + 2 < bounds.max_length
        for sibling in range(first, slot):
            other = uint64(slots[uint64(sibling), SLOT_RANK])
            if (tallied and tally[other] < min_count) or last_below[other] == rank:
                continue
            lefts, rights = left_only + 1 - roles[other, MAY_RIGHT], right_only + 1 - roles[other, MAY_LEFT]
            if lefts >= bounds.max_length or rights > bounds.max_rhs:
                continue
            ours, theirs, both = slot * words, sibling * words, top * words
            count = _intersect(bits, ours, theirs, both, relevant_words)
            work += words
            if count < min_count:
                continue
            if relevant_words < words:
                skip = relevant_words
                count += _intersect(bits, ours + skip, theirs + skip, both + skip, words - skip)
            child, free = uint64(size), uint64(top)
            tree[child, RANK], tree[child, COUNT], tree[child, TO_PARENT] = other, count, size - parent
            tree[child, TO_CHILDREN] = tree[child, N_CHILDREN] = 0
            slots[free, SLOT_RANK], slots[free, ITEMSET] = other, size
            slots[free, LEFT_ONLY], slots[free, RIGHT_ONLY] = lefts, rights
            sure_rules += count / parent_count >= bounds.min_confidence
            size += 1
            top += goes_deeper
        work += 8 * (slot - first)
        if tallied:
            _tally(projection, bits, slot * words, relevant_words, -1)
        tree[parent, TO_CHILDREN], tree[parent, N_CHILDREN] = first_child - parent, size - first_child
        if top - first_free > 1:
            depth += 1
            stack[depth, FIRST], stack[depth, END], stack[depth, NEXT] = first_free, top, first_free + 1

    state[NEXT_ROOT], state[DEPTH], state[SIZE], state[SURE_RULES] = root, depth, size, sure_rules
    state[WORDS], state[RELEVANT_WORDS], state[ROW_LENGTH] = words, relevant_words, row_length


@kernel
def _intersect(bits: WordArray, left: int, right: int, both: int, n_words: int) -> int:
    count = 0
    for word in range(n_words):
        shared = bits[uint64(left + word)] & bits[uint64(right + word)]
        bits[uint64(both + word)] = shared
        count += popcount(shared)
    return count


@kernel
def _tally(projection: Projection, bits: WordArray, start: int, n_words: int, step: int) -> None:
    """Add ``step`` to the tally of each rank in each basket of a bitset."""
    for word in range(n_words):
        left = bits[start + word]
        while left:
            below = left - uint64(1)
            basket = 64 * word + popcount(below & ~left)
            left &= below
            for cell in range(projection.offsets[basket], projection.offsets[basket + 1]):
                projection.tally[uint64(projection.ranks[uint64(cell)])] += step


@kernel
def _project(
    rows: Rows, projection: Projection, root: int, min_count: int, slots: IntArray, bits: WordArray
) -> tuple[int, int, int, int]:
    """Give the root's companions, and then the root, a slot with a bitset over the root's own baskets.

    Returns the root's slot, the words in a bitset, the relevant words, and the cells projected.
    """
    offsets, ranks, owners, tally = projection
    n_baskets = n_cells = relevant_words = relevant_cells = 0
    for holder in range(rows.holder_offsets[root], rows.holder_offsets[root + 1]):
        row = rows.holders[holder]
        if row >= rows.n_relevant:
            n_baskets = max(n_baskets, 64 * relevant_words)
        offsets[n_baskets] = n_cells
        for cell in range(rows.starts[row], rows.ends[row]):
            rank = rows.rank_of[uint64(rows.values[uint64(cell)])]
            ranks[uint64(n_cells)], owners[uint64(n_cells)] = rank, n_baskets
            n_cells += rank <= root
        n_baskets += 1
        offsets[n_baskets] = n_cells
        if row < rows.n_relevant:
            relevant_words, relevant_cells = (n_baskets + 63) >> 6, n_cells

    n_slots = 0
    for cell in range(relevant_cells):
        rank = ranks[cell]
        tally[uint64(rank)] += 1
        if tally[uint64(rank)] == min_count:
            slots[n_slots, SLOT_RANK] = rank
            n_slots += 1
    for cell in range(relevant_cells):
        tally[uint64(ranks[cell])] = 0

    # Shell sort: NumPy's sort takes longer to compile than the whole of this file.
    gap = n_slots
    while gap > 1:
        gap = (gap + 1) // 3
        for slot in range(gap, n_slots):
            rank, place = slots[slot, SLOT_RANK], slot
            while place >= gap and slots[place - gap, SLOT_RANK] > rank:
                slots[place, SLOT_RANK] = slots[place - gap, SLOT_RANK]
                place -= gap
            slots[place, SLOT_RANK] = rank

    # For a moment the tally holds each companion's distance back from a spare slot, which takes the rest.
    words = (n_baskets + 63) >> 6
    for word in range(n_slots * words):
        bits[word] = 0
    for slot in range(n_slots):
        tally[slots[slot, SLOT_RANK]] = n_slots - slot
    for cell in range(n_cells):
        slot, basket = n_slots - tally[uint64(ranks[cell])], owners[cell]
        bits[uint64(slot * words + (basket >> 6))] |= uint64(1) << uint64(basket & 63)
    for slot in range(n_slots):
        tally[slots[slot, SLOT_RANK]] = 0
    return n_slots - 1, words, relevant_words, n_cells
