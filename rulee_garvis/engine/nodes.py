"""The things that rules speak of: items, and the categories above them."""

import difflib
import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, IntArray, WordArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.ragged import Ragged

ITEM_PREFIX = "i:"
CATEGORY_PREFIX = "c:"
# Curly quotes, full-width letters and digits, and characters that cannot be seen.
_PLAIN = {
    **str.maketrans("‘’\u02bc“”", "'''\"\"", "\u00ad\u200b\u2060\ufeff"),
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
}


def fold(text: str) -> str:
    """``text`` with case, spacing, quotes and the encoding of letters evened out.

    Saved judgements find their rules by keys made with this, so it must never change.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN)
    return " ".join(text.casefold().split())


def tidy(name: str) -> str:
    """``name`` as a keyboard would type it, with single spaces and composed accents."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def item_key(code_or_name: str) -> str:
    return ITEM_PREFIX + fold(code_or_name)


def key_words(keys: Iterable[str]) -> WordArray:
    """Two 64-bit digests of each key, in two rows: one for each side of a rule."""
    digests = b"".join(hashlib.blake2b(key.encode(), digest_size=16).digest() for key in keys)
    return np.frombuffer(digests, "<u8").reshape(-1, 2).T


class Node(NamedTuple):
    """One item or category, apart from any data set."""

    key: str
    name: str

    @property
    def is_category(self) -> bool:
        return self.key.startswith(CATEGORY_PREFIX)


@dataclass(frozen=True, eq=False)
class Nodes:
    """Items take the ids below ``n_items`` and categories the rest, so a taxonomy never renumbers items.

    ``names`` are what people see and type; a category's ends in a star. ``keys`` identify a node from one
    data set to the next. Both are unique.
    """

    names: list[str]
    keys: list[str]
    n_items: int
    parents: Ragged

    @classmethod
    def of_items(cls, names: Sequence[str], keys: Sequence[str] | None = None) -> Self:
        no_parents = Ragged(np.zeros(len(names) + 1, np.int64), np.empty(0, np.int32))
        keys = [item_key(name) for name in names] if keys is None else keys
        return cls(list(names), list(keys), len(names), no_parents)

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, node: int) -> Node:
        return Node(self.keys[node], self.names[node])

    @property
    def has_taxonomy(self) -> bool:
        return len(self) > self.n_items

    @cached_property
    def id_of_key(self) -> dict[str, int]:
        return {key: node for node, key in enumerate(self.keys)}

    @cached_property
    def words(self) -> WordArray:
        return key_words(self.keys)

    @cached_property
    def _id_of_name(self) -> dict[str, int]:
        folded = {fold(name): node for node, name in enumerate(self.names)}
        return folded | {name: node for node, name in enumerate(self.names)}

    def find(self, name: str) -> int | None:
        """The node that a person means by ``name``, in any case or spacing, or by its code."""
        for found in (
            self._id_of_name.get(name),
            self._id_of_name.get(fold(name)),
            self.id_of_key.get(item_key(name)),
        ):
            if found is not None:
                return found
        return None

    def ids(self, names: Iterable[str]) -> IntArray:
        """The sorted ids of ``names``. An unknown name is refused, with the nearest known ones."""
        found = set()
        for name in [names] if isinstance(names, str) else names:
            node = self.find(str(name))
            if node is None:
                near = difflib.get_close_matches(str(name), self.names, n=3)
                hint = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
                raise InputError(f"The data has no item or category named {name!r}.{hint}")
            found.add(node)
        return np.array(sorted(found), np.int32)

    @cached_property
    def children(self) -> Ragged:
        return self.parents.transpose(len(self))

    @cached_property
    def ancestors(self) -> Ragged:
        """For each node, every category above it."""
        reached = self.parents
        while len((wider := reached.union(reached.through(reached))).values) > len(reached.values):
            reached = wider
        return reached

    @cached_property
    def lineages(self) -> Ragged:
        """For each node, itself and every category above it."""
        return self.ancestors.union(Ragged(np.arange(len(self) + 1), np.arange(len(self))))

    @cached_property
    def heights(self) -> IntArray:
        """0 for an item; for a category, one more than its highest child."""
        heights = np.zeros(len(self), np.int32)
        children = self.parents.owners
        while True:
            before = heights.copy()
            np.maximum.at(heights, self.parents.values, before[children] + 1)
            if np.array_equal(before, heights):
                return heights

    def mask(self, ids: Iterable[int]) -> BoolArray:
        marked = np.zeros(len(self), bool)
        marked[list(ids)] = True
        return marked

    def under(self, ids: Iterable[int]) -> BoolArray:
        """A mask of ``ids`` and everything below them."""
        return self.lineages.count_of(self.mask(ids)) > 0
