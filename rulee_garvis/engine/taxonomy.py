"""A hierarchy of categories, and how it is laid over a data set's items."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import CATEGORY_PREFIX, ITEM_PREFIX, Nodes, fold, item_key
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
    item_names: dict[str, str] = field(default_factory=dict)  # an item's code -> its display name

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
    item_of = _match(taxonomy, items)
    links = [(item_of[label], category) for label, category in taxonomy.item_parents if label in item_of]
    if not item_of:
        raise InputError(
            f"The taxonomy matches no item. It lists {_some(_labels(taxonomy))}, "
            f"but the data has {_some(items.names)}. Name the items in the same way in both files."
        )
    items = with_names(items, taxonomy.item_names)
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


def with_names(items: Nodes, name_of_code: Mapping[str, str]) -> Nodes:
    """Give coded items their display names. Codes that share a name are told apart as "name (code)"."""
    if not name_of_code:
        return items
    names = list(items.names)
    codes = {}
    for code, name in name_of_code.items():
        if (item := _with_code(items, code)) is not None and name.strip():
            names[item], codes[item] = " ".join(name.split()), code
    while True:
        folded = [fold(name) for name in names]
        uses = Counter(folded)
        if not (clashing := [item for item in codes if uses[folded[item]] > 1]):
            return Nodes.of_items(names, items.keys)
        for item in clashing:
            names[item] += f" ({codes.pop(item)})"


def missed_items(nodes: Nodes) -> list[str]:
    """The names of the items that have no category."""
    lengths = nodes.parents.lengths
    return [nodes.names[item] for item in range(nodes.n_items) if not lengths[item]]


def _labels(taxonomy: Taxonomy) -> list[str]:
    return list(dict.fromkeys([*(label for label, _ in taxonomy.item_parents), *taxonomy.item_names]))


def _with_code(items: Nodes, code: str) -> int | None:
    # Where spellings are not merged, a key keeps its case.
    exact = items.id_of_key.get(ITEM_PREFIX + code)
    return items.id_of_key.get(item_key(code)) if exact is None else exact


def _match(taxonomy: Taxonomy, items: Nodes) -> dict[str, int]:
    """The item that each label means. A product table also serves data that has its names, not its codes."""
    item_of = {}
    for label in _labels(taxonomy):
        item = _with_code(items, label)
        if item is None:
            item = items.find(taxonomy.item_names.get(label, label))
            if (
                item is not None
                and label in taxonomy.item_names
                and items.keys[item] != item_key(items.names[item])
            ):
                continue  # the data has codes too, and this is another product of the same name
        if item is not None:
            item_of[label] = item
    return item_of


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
