"""A data set: which items each basket holds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from rulee_garvis.engine.arrays import FloatArray, IntArray
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.notebook import SHOWN_ROWS, html_table
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.taxonomy import Taxonomy, attach


@dataclass(frozen=True, eq=False, repr=False)
class Baskets:
    """Baskets of items, with the taxonomy over those items if there is one."""

    items: Ragged
    nodes: Nodes
    # One row a basket: what else the file says of it, such as its date or store.
    attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    # The money spent on each of ``items.values``, where the file has prices.
    amounts: FloatArray | None = None
    # What reading dropped or merged, as sentences.
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        categories = len(self.nodes) - self.nodes.n_items
        extra = f" in {categories:,} categories" if categories else ""
        return f"<{len(self):,} baskets of {self.nodes.n_items:,} items{extra}>"

    def _repr_html_(self) -> str:
        top = self.attributes.head(SHOWN_ROWS).astype(str).reindex(range(min(len(self), SHOWN_ROWS)))
        names = [tuple(self.nodes.names[item] for item in self.items[basket]) for basket in top.index]
        top.insert(0, "items", pd.Series(names, dtype=object), allow_duplicates=True)
        return html_table(" ".join([f"{repr(self)[1:-1]}.", *self.notes]), top, len(self))

    def with_taxonomy(self, taxonomy: Taxonomy) -> Self:
        return replace(self, nodes=attach(taxonomy, self.nodes))

    @cached_property
    def all_levels(self) -> Ragged:
        """Each basket's items and every category above them, in no order."""
        from rulee_garvis.engine.widening import with_ancestors  # so that reading a file does not load Numba

        return with_ancestors(self.items, self.nodes.lineages) if self.nodes.has_taxonomy else self.items

    @cached_property
    def holders(self) -> Ragged:
        """For each node, the baskets that hold it."""
        return self.all_levels.transpose(len(self.nodes))

    @cached_property
    def node_counts(self) -> IntArray:
        return self.holders.lengths

    def item_counts(self) -> "pd.Series[int]":
        """How many baskets hold each item, commonest first."""
        n_items = self.nodes.n_items
        counts = np.bincount(self.items.values, minlength=n_items)
        names = pd.Index(self.nodes.names[:n_items], name="item")
        return pd.Series(counts, names, name="baskets").sort_values(ascending=False, kind="stable")
