"""A hierarchy of categories, and how it is laid over a data set's items."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import CATEGORY_PREFIX, Nodes
from rulee_garvis.engine.ragged import Ragged


@dataclass(frozen=True)
class Taxonomy:
    """A taxonomy as its file gave it, apart from any baskets.

    A category's id is any text that stays the same from file to file. Categories come lowest level first,
    since of two with one name the later takes another star.
    """

    categories: dict[str, str]  # category id -> name, without a star
    item_parents: list[tuple[str, str]]  # (an item's name or code, category id)
    category_parents: list[tuple[str, str]] = field(default_factory=list)  # (child id, parent id)

    def __post_init__(self) -> None:
        order: TopologicalSorter[str] = TopologicalSorter()
        for child, parent in self.category_parents:
            order.add(parent, child)
        try:
            order.prepare()
        except CycleError as error:
            cycle = " < ".join(self.categories[category] for category in error.args[1])
            raise InputError(f"The taxonomy has a cycle: {cycle}. Remove one of these links.") from None


def attach(taxonomy: Taxonomy, nodes: Nodes) -> Nodes:
    """Return the items of ``nodes`` under ``taxonomy``, leaving out categories that hold none of them."""
    items = Nodes.of_items(nodes.names[: nodes.n_items], nodes.keys[: nodes.n_items])
    links = [
        (item, category)
        for label, category in taxonomy.item_parents
        if (item := items.find(label)) is not None
    ]
    if not links:
        raise InputError(
            f"The taxonomy matches no item. It lists {_some(label for label, _ in taxonomy.item_parents)}, "
            f"but the data has {_some(items.names)}. Name the items in the same way in both files."
        )
    used = _with_ancestors({category for _, category in links}, taxonomy.category_parents)
    kept = [category for category in taxonomy.categories if category in used]
    id_of = {category: len(items) + rank for rank, category in enumerate(kept)}

    parents: list[list[int]] = [[] for _ in range(len(items) + len(kept))]
    for item, category in links:
        parents[item].append(id_of[category])
    for child, parent in taxonomy.category_parents:
        if child in used:
            parents[id_of[child]].append(id_of[parent])

    names = items.names + _starred([taxonomy.categories[category] for category in kept], set(items.names))
    keys = items.keys + [CATEGORY_PREFIX + category for category in kept]
    return Nodes(names, keys, len(items), Ragged.from_lists(parents))


def missed_items(nodes: Nodes) -> list[str]:
    """The names of the items that have no category."""
    lengths = nodes.parents.lengths
    return [nodes.names[item] for item in range(nodes.n_items) if not lengths[item]]


def _with_ancestors(categories: set[str], links: list[tuple[str, str]]) -> set[str]:
    while above := {parent for child, parent in links if child in categories} - categories:
        categories = categories | above
    return categories


def _starred(names: list[str], taken: set[str]) -> list[str]:
    starred = []
    for name in names:
        while (name := name + "*") in taken:
            pass
        taken.add(name)
        starred.append(name)
    return starred


def _some(names: Iterable[str]) -> str:
    return ", ".join(map(repr, list(dict.fromkeys(names))[:3])) or "nothing"
