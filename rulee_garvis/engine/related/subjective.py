"""How rules conform to what the expert knows, or depart from it (after Liu et al.)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, FloatArray, IntArray
from rulee_garvis.engine.compiled import kernel
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.engine.threads import map_chunks, spans

MEASURES = ("conforming", "unexpected_antecedent", "unexpected_consequent", "both_side_unexpected")
CHUNK_ROWS = 50_000
_LAST_RESULT = "_subjective"

RaggedArrays = tuple[IntArray, IntArray]


@dataclass(frozen=True)
class Knowledge:
    """A judged rule or a belief, as node keys. Without a direction, its elements are ``lhs + rhs``."""

    lhs: tuple[str, ...]
    rhs: tuple[str, ...]
    directed: bool = True


def subjective(rules: RuleSet, knowledge: Sequence[Knowledge]) -> dict[str, FloatArray]:
    """The four subjective measures of each rule against all of ``knowledge``; NaN if there is none.

    Each value is one division of whole numbers, so a half is exactly 0.5.
    """
    if not knowledge:
        return {name: np.full(len(rules), np.nan) for name in MEASURES}
    pieces = {Knowledge(tuple(piece.lhs), tuple(piece.rhs), piece.directed) for piece in knowledge}
    # A judgement only adds a piece, so the last result usually needs just that one folded in.
    seen, columns = rules.cache.get(_LAST_RESULT, (set(), None))
    if seen and seen <= pieces:
        columns = columns.copy()
    else:
        seen, columns = set(), np.zeros((len(MEASURES), len(rules)))
        columns[-1] = 1
    if pieces != seen:
        _fold_in(rules, list(pieces - seen), columns)
    rules.cache[_LAST_RESULT] = pieces, columns
    return dict(zip(MEASURES, columns.copy(), strict=True))


def _fold_in(rules: RuleSet, pieces: list[Knowledge], columns: FloatArray) -> None:
    # Lists 2p and 2p + 1 hold the elements on each side of piece p. Without a direction all are in 2p.
    lists = [
        set(keys)
        for piece in pieces
        for keys in ((piece.lhs, piece.rhs) if piece.directed else (piece.lhs + piece.rhs, ()))
    ]
    sizes = np.array([len(keys) for keys in lists])
    list_of = np.repeat(np.arange(len(lists)), sizes)
    directed = np.array([piece.directed for piece in pieces])
    keys = [key for keys in lists for key in keys]
    matches = Ragged.concatenate(
        [_matches(rules.nodes, keys, (list_of % 2 == side) | ~directed[list_of // 2]) for side in (0, 1)]
    )
    sides = (rules.lhs.offsets, rules.lhs.values), (rules.rhs.offsets, rules.rhs.values)

    def score(span: slice) -> None:
        nodes_hit, elements_hit, touched = np.zeros((3, len(lists) + 1), np.int64)
        scratch = nodes_hit, elements_hit, touched, np.full(len(keys), -1)
        index = matches.offsets, matches.values, list_of, sizes, directed
        _score_rules(sides, span.start, span.stop, index, scratch, columns)

    map_chunks(score, spans(len(rules), CHUNK_ROWS))


def _matches(nodes: Nodes, keys: list[str], allowed: BoolArray) -> Ragged:
    """For each node, the ``allowed`` elements that are that node or a category above it."""
    ids = np.array([nodes.id_of_key.get(key, -1) for key in keys], np.int64)
    elements = np.flatnonzero(allowed & (ids >= 0))
    return nodes.lineages.through(Ragged.from_pairs(ids[elements], elements, len(nodes)))


@kernel
def _smaller(top: int, bottom: int, other_top: int, other_bottom: int) -> tuple[int, int]:
    """The smaller of two fractions. Nothing out of nothing is 0."""
    if top * other_bottom < other_top * bottom:
        return top, bottom
    return other_top, other_bottom if other_bottom else 1


@kernel
def _score_rules(
    sides: tuple[RaggedArrays, RaggedArrays],
    first: int,
    last: int,
    index: tuple[IntArray, IntArray, IntArray, IntArray, BoolArray],
    scratch: tuple[IntArray, IntArray, IntArray, IntArray],
    columns: FloatArray,
) -> None:
    """Visit only the pieces that a rule's nodes match: against the others, its first three measures are 0."""
    match_offsets, matches, list_of, sizes, directed = index
    nodes_hit, elements_hit, touched, last_matched_by = scratch
    n_nodes = len(match_offsets) // 2
    for row in range(first, last):
        n_touched = 0
        for side in range(2):
            offsets, nodes = sides[side]
            for place in range(offsets[row], offsets[row + 1]):
                node, previous = side * n_nodes + nodes[place], -1
                for match in range(match_offsets[node], match_offsets[node + 1]):
                    element = matches[match]
                    piece = list_of[element] >> 1
                    touched[n_touched] = piece
                    n_touched += nodes_hit[2 * piece] + nodes_hit[2 * piece + 1] == 0
                    nodes_hit[2 * piece + side] += piece != previous
                    elements_hit[list_of[element]] += last_matched_by[element] != row
                    previous, last_matched_by[element] = piece, row

        n_left = sides[0][0][row + 1] - sides[0][0][row]
        n_right = sides[1][0][row + 1] - sides[1][0][row]
        for rank in range(n_touched):
            at = 2 * touched[rank]
            left, left_of, right, right_of = (
                nodes_hit[at],
                n_left if n_left else 1,
                nodes_hit[at + 1],
                n_right,
            )
            if directed[touched[rank]]:
                left, left_of = _smaller(left, left_of, elements_hit[at], sizes[at])
                right, right_of = _smaller(right, right_of, elements_hit[at + 1], sizes[at + 1])
            elif left * right_of > right * left_of:
                left, left_of = _smaller(left, left_of, elements_hit[at], sizes[at])
            else:
                right, right_of = _smaller(right, right_of, elements_hit[at], sizes[at])
            nodes_hit[at] = nodes_hit[at + 1] = elements_hit[at] = elements_hit[at + 1] = 0

            whole, conforming, lead = left_of * right_of, left * right, left * right_of - right * left_of
            columns[0, row] = max(columns[0, row], conforming / whole)
            columns[1, row] = max(columns[1, row], -lead / whole)
            columns[2, row] = max(columns[2, row], lead / whole)
            columns[3, row] = min(columns[3, row], (whole - max(conforming, abs(lead))) / whole)
