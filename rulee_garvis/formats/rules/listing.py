"""Rules as a file lists them, before they are checked and counted."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulee_garvis.engine.arrays import FloatArray
from rulee_garvis.engine.nodes import Node, item_key
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.formats.rules.notation import implied_node

# What a file may say of each rule that bears on its counts.
COUNTS = ("count", "lhs_count", "rhs_count", "n_baskets")
SHARES = ("support", "confidence", "coverage", "rhs_support")
FIGURES = (*COUNTS, *SHARES, "lift")


@dataclass(frozen=True)
class Listing:
    names: list[str]
    keys: Sequence[str | None]  # only our own exports have them
    lhs: Ragged  # of places in ``names``
    rhs: Ragged
    figures: dict[str, FloatArray]  # some of FIGURES, NaN where a rule lacks one
    stars_mark_categories: bool = False
    n_items: int = 0  # in the data that was mined, if the file says

    def node(self, place: int) -> Node:
        """What a name stands for, when there are no baskets to say."""
        name, key = self.names[place], self.keys[place]
        if key is not None:
            return Node(key, name)
        node = implied_node(name)
        return node if self.stars_mark_categories else node._replace(key=item_key(name))

    def describe(self, row: int) -> str:
        """One rule, for a message."""
        sides = (" + ".join(self.names[name] for name in side[row]) for side in (self.lhs, self.rhs))
        return f"{row + 1:,} ({' ⇒ '.join(sides)[:120]})"
