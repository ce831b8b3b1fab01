"""What every layout is read into, and the step from there to ``Baskets``."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from rulee_garvis.engine.arrays import FloatArray, IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import ITEM_PREFIX, Nodes, fold, tidy
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.taxonomy import Taxonomy, with_names
from rulee_garvis.formats.columns import Column, Table
from rulee_garvis.formats.findings import Findings


@dataclass
class Entries:
    """Entry ``i`` puts the item ``items[i]``, unless it is blank, in basket ``baskets[i]``."""

    n_baskets: int
    baskets: IntArray
    items: Column
    attributes: Table = field(default_factory=dict)  # one row a basket
    amounts: FloatArray | None = None
    item_names: dict[str, str] = field(default_factory=dict)  # by code
    taxonomy: Taxonomy | None = None


def assemble(entries: Entries, merge_names: bool, findings: Findings) -> Baskets:
    """Baskets without their attributes. Items are numbered in the order of their keys."""
    baskets, items, amounts = entries.baskets, entries.items, entries.amounts
    nodes, item_of_label = _name_items(items, merge_names, findings)
    if not len(nodes):
        raise InputError("No basket holds an item. Check the layout and the choice of columns.")
    codes = items.codes
    if items.blank >= 0:
        filled = items.filled
        baskets, codes = baskets[filled], codes[filled]
        amounts = None if amounts is None else amounts[filled]
    cells = np.ones(len(codes), bool) if amounts is None else amounts
    shape = (entries.n_baskets, len(nodes))
    # Going by way of columns leaves each basket sorted, sooner than sorting the baskets one by one.
    matrix = sparse.coo_array((cells, (baskets, item_of_label[codes])), shape=shape).tocsc().tocsr()
    held = Ragged.from_matrix(matrix)
    findings.count("Repeats of an item in a basket, counted once", len(codes) - len(held.values))
    findings.count("Baskets with no items, which count in the total", int(np.sum(held.lengths == 0)))
    nodes = with_names(nodes, entries.item_names)
    return Baskets(held, nodes, amounts=None if amounts is None else matrix.data)


def _name_items(items: Column, merge_names: bool, findings: Findings) -> tuple[Nodes, IntArray]:
    """The items, and the item that each label stands for."""
    texts = items.texts
    keys = [text if text.isdecimal() and text.isascii() else fold(text) for text in texts]
    label_of = dict(zip(keys, range(len(keys)), strict=True))
    merged = set(items.respaced) & set(texts) if items.respaced else set()
    if len(label_of) < len(keys):
        spellings = defaultdict(list)
        for label, key in enumerate(keys):
            spellings[key].append(label)
        for key, labels in [(key, labels) for key, labels in spellings.items() if len(labels) > 1]:
            if merge_names:
                label_of[key] = min(labels, key=lambda label: (-items.counts[label], texts[label]))
                merged = merged.difference(texts[label] for label in labels) | {texts[label_of[key]]}
            else:
                del label_of[key]
                for label in labels:
                    keys[label], label_of[texts[label]] = texts[label], label
    findings.count("Items whose spellings differ in case or spacing, merged", len(merged), sorted(merged))
    ordered = sorted(filter(None, label_of))
    item_of = dict(zip(ordered, range(len(ordered)), strict=True)) | {"": -1}
    names = [texts[label_of[key]] for key in ordered]
    if merge_names:
        names = list(map(tidy, names))
    nodes = Nodes.of_items(names, [ITEM_PREFIX + key for key in ordered])
    return nodes, np.fromiter(map(item_of.__getitem__, keys), np.int32, len(keys))
