"""The depth-first search for frequent itemsets, as one kernel that can pause.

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
from rulee_garvis.engine.compiled import LOOKAHEAD, VECTOR_WORDS, kernel, lowest_bit, popcount, prefetch, step
from rulee_garvis.engine.mining.targets import MAY_LEFT, MAY_RIGHT

# The columns of the tree, which has a row for each itemset. Siblings are adjacent and ascend by rank.
# Links are distances in rows, so that trees can be joined end to end. A root's distance to its parent is 0.
RANK, COUNT, TO_PARENT, TO_CHILDREN, N_CHILDREN = range(5)
# The search's state. ROW_LENGTH is the mean length of a projected basket, or 0 under a common root.
NEXT_ROOT, DEPTH, SIZE, WORDS, RELEVANT_WORDS, ROW_LENGTH, WORK, SURE_RULES = range(8)
# The columns of the stack: one level's slots, and the next of them to extend.
FIRST, END, NEXT = range(3)
# The columns of the slots. The last two count the itemset's nodes that may be on one side only.
SLOT_RANK, ITEMSET, LEFT_ONLY, RIGHT_ONLY = range(4)
# The rows of ``by_rank``. The first two are all zero between uses.
TALLY, SLOTS_BACK, ALONGSIDE, LAST_BELOW = range(4)


class Data(NamedTuple):
    """The parts of ``Index`` that the search reads."""

    starts: IntArray
    ranks: IntArray
    holder_offsets: IntArray
    holders: IntArray
    counts: IntArray
    roles: IntArray
    ancestor_offsets: IntArray
    ancestors: IntArray
    n_relevant: int


class Workspace(NamedTuple):
    state: IntArray
    stack: IntArray
    slots: IntArray
    bits: WordArray
    by_rank: IntArray
    # The projection: the baskets that hold the root, cut short after it, with the basket of each cell.
    offsets: IntArray
    cells: IntArray
    owners: IntArray


class Bounds(NamedTuple):
    min_count: int
    min_confidence: float
    max_length: int
    max_rhs: int
    is_targeted: bool


@kernel
def search(data: Data, bounds: Bounds, space: Workspace, tree: IntArray, stop: int, budget: int) -> None:
    """Grow ``tree`` from the roots before ``stop``. Pause when it may be full, or ``budget`` is spent."""
    state, stack, slots = space.state, space.stack, space.slots
    state[WORK] = state[SURE_RULES] = 0
    while state[WORK] < budget and state[SIZE] + stop < len(tree):
        depth, root, size = state[DEPTH], state[NEXT_ROOT], state[SIZE]
        if depth >= 0 and stack[depth, NEXT] < stack[depth, END]:
            _extend(data, bounds, space, tree)
        elif depth >= 0:
            state[DEPTH] -= 1
        elif root == stop:
            return
        else:
            slot, end = root, stop  # Common nodes keep their slots from one root to the next.
            if data.holder_offsets[root] < data.holder_offsets[root + 1]:
                slot = _project(data, bounds.min_count, space, root)
                end = slot + 1
            tree[size, RANK], tree[size, COUNT], tree[size, TO_PARENT] = root, data.counts[root], 0
            slots[slot, ITEMSET] = size
            slots[slot, LEFT_ONLY] = 1 - data.roles[root, MAY_RIGHT]
            slots[slot, RIGHT_ONLY] = 1 - data.roles[root, MAY_LEFT]
            stack[0, FIRST], stack[0, END], stack[0, NEXT] = 0, end, slot
            state[DEPTH], state[NEXT_ROOT], state[SIZE] = 0, root + 1, size + 1


@step
def _extend(data: Data, bounds: Bounds, space: Workspace, tree: IntArray) -> None:
    """Add the children of the next itemset on the stack, and go down to them if they can have their own."""
    state, stack, slots, bits, by_rank = space.state, space.stack, space.slots, space.bits, space.by_rank
    depth, size, words, relevant_words = state[DEPTH], state[SIZE], state[WORDS], state[RELEVANT_WORDS]
    first, end, slot = stack[depth, FIRST], stack[depth, END], stack[depth, NEXT]
    stack[depth, NEXT] = slot + 1 if depth else end  # The top level has only the root to extend.
    rank, parent = slots[slot, SLOT_RANK], slots[slot, ITEMSET]
    parent_count, left_only, right_only = tree[parent, COUNT], slots[slot, LEFT_ONLY], slots[slot, RIGHT_ONLY]
    for link in range(data.ancestor_offsets[rank], data.ancestor_offsets[rank + 1]):
        by_rank[LAST_BELOW, data.ancestors[link]] = rank + 1

    # With few baskets and many siblings, reading the baskets rules out most siblings more cheaply.
    cost_to_read, cost_to_intersect = (
        4 * parent_count * (state[ROW_LENGTH] + 12),
        (slot - first) * (words + 24),
    )
    screened = depth > 0 and state[ROW_LENGTH] > 0 and cost_to_read < cost_to_intersect
    if screened:
        _count_alongside(space, first, slot)

    top, sure_rules, goes_deeper = end, 0, depth + 2 < bounds.max_length
    for sibling in range(first, slot):
        other = uint64(slots[uint64(sibling), SLOT_RANK])
        if (screened and by_rank[ALONGSIDE, other] < bounds.min_count) or by_rank[
            LAST_BELOW, other
        ] == rank + 1:
            continue
        lefts, rights = (
            left_only + 1 - data.roles[other, MAY_RIGHT],
            right_only + 1 - data.roles[other, MAY_LEFT],
        )
        if lefts >= bounds.max_length or rights > bounds.max_rhs:
            continue
        ours, theirs, both = slot * words, sibling * words, top * words
        count = _intersect(bits, ours, theirs, both, relevant_words, goes_deeper)
        if count < bounds.min_count:
            continue
        if (done := relevant_words) < words:
            count += _intersect(bits, ours + done, theirs + done, both + done, words - done, goes_deeper)
        child, free = uint64(size), uint64(top)
        tree[child, RANK], tree[child, COUNT], tree[child, TO_PARENT] = other, count, size - parent
        tree[child, TO_CHILDREN] = tree[child, N_CHILDREN] = 0
        slots[free, SLOT_RANK], slots[free, ITEMSET] = other, size
        slots[free, LEFT_ONLY], slots[free, RIGHT_ONLY] = lefts, rights
        sure_rules += count > bounds.min_confidence * parent_count or count == parent_count
        size, top = size + 1, top + goes_deeper

    tree[parent, TO_CHILDREN], tree[parent, N_CHILDREN] = state[SIZE] - parent, size - state[SIZE]
    state[SIZE] = size
    state[SURE_RULES] += sure_rules
    state[WORK] += cost_to_intersect
    if top - end > 1:
        state[DEPTH] = depth + 1
        stack[depth + 1, FIRST], stack[depth + 1, END], stack[depth + 1, NEXT] = end, top, end + 1


@step
def _intersect(bits: WordArray, left: int, right: int, both: int, n_words: int, keep: bool) -> int:
    count = 0
    if keep:
        for word in range(n_words):
            bits[uint64(both + word)] = shared = bits[uint64(left + word)] & bits[uint64(right + word)]
            count += popcount(shared)
    else:
        for word in range(n_words):
            count += popcount(bits[uint64(left + word)] & bits[uint64(right + word)])
    return count


@step
def _count_alongside(space: Workspace, first: int, slot: int) -> None:
    """For each earlier sibling of ``slot``, count the relevant baskets of ``slot`` that hold its node."""
    for sibling in range(first, slot):
        space.by_rank[ALONGSIDE, uint64(space.slots[uint64(sibling), SLOT_RANK])] = 0
    for word in range(space.state[RELEVANT_WORDS]):
        left = space.bits[slot * space.state[WORDS] + word]
        while left:
            basket = 64 * word + lowest_bit(left)
            left &= left - uint64(1)
            cell, end = uint64(space.offsets[basket]), uint64(space.offsets[basket + 1])
            while cell < end:
                space.by_rank[ALONGSIDE, uint64(space.cells[cell])] += 1
                cell += uint64(1)


@step
def _project(data: Data, min_count: int, space: Workspace, root: int) -> int:
    """Give the root's companions, and then the root, a slot with a bitset over the root's own baskets.

    Returns the root's slot.
    """
    state, slots, by_rank, holders = space.state, space.slots, space.by_rank, data.holders
    space.offsets[0] = n_baskets = n_cells = n_slots = relevant_words = 0
    for holder in range(data.holder_offsets[root], data.holder_offsets[root + 1]):
        if holder + 2 * LOOKAHEAD < len(holders):
            prefetch(data.starts, holders[uint64(holder + 2 * LOOKAHEAD)])
            coming = data.starts[uint64(holders[uint64(holder + LOOKAHEAD)])]
            prefetch(data.ranks, coming)
            prefetch(data.ranks, coming + 8)
        row = holders[uint64(holder)]
        is_relevant = row < data.n_relevant
        if not is_relevant and n_baskets < 64 * relevant_words:
            n_baskets = 64 * relevant_words
        cell, rank = data.starts[uint64(row)], -1
        while rank != root:
            rank = data.ranks[uint64(cell)]
            space.cells[uint64(n_cells)], space.owners[uint64(n_cells)] = rank, n_baskets
            cell, n_cells = cell + 1, n_cells + 1
            by_rank[TALLY, uint64(rank)] = tally = by_rank[TALLY, uint64(rank)] + is_relevant
            if tally == min_count and is_relevant:
                slots[n_slots, SLOT_RANK] = rank
                n_slots += 1
        n_baskets += 1
        if is_relevant:
            space.offsets[uint64(n_baskets)], relevant_words = n_cells, (n_baskets + 63) >> 6
    _sort_slots(slots, n_slots)

    words = (n_baskets + 63) >> 6
    padding = -words % VECTOR_WORDS if words > VECTOR_WORDS else 0
    state[RELEVANT_WORDS] = relevant_words if relevant_words < words else words + padding
    state[WORDS] = words = words + padding
    state[ROW_LENGTH] = n_cells // data.counts[root]
    state[WORK] += 16 * n_cells

    for word in range(n_slots * words):
        space.bits[word] = 0
    # Slots are counted back from a spare one, which takes the cells of the nodes that are not companions.
    for slot in range(n_slots):
        by_rank[SLOTS_BACK, slots[slot, SLOT_RANK]] = n_slots - slot
    for cell in range(n_cells):
        node, basket = uint64(space.cells[cell]), space.owners[cell]
        by_rank[TALLY, node] = 0
        word = (n_slots - by_rank[SLOTS_BACK, node]) * words + (basket >> 6)
        space.bits[uint64(word)] |= uint64(1) << uint64(basket & 63)
    for slot in range(n_slots):
        by_rank[SLOTS_BACK, slots[slot, SLOT_RANK]] = 0
    return n_slots - 1


@step
def _sort_slots(slots: IntArray, n_slots: int) -> None:
    """Shell sort by rank. NumPy's sort is slow to compile."""
    gap = n_slots
    while gap > 1:
        gap = (gap + 1) // 3
        for slot in range(gap, n_slots):
            rank, place = slots[slot, SLOT_RANK], slot
            while place >= gap and slots[place - gap, SLOT_RANK] > rank:
                slots[place, SLOT_RANK] = slots[place - gap, SLOT_RANK]
                place -= gap
            slots[place, SLOT_RANK] = rank
