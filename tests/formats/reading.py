"""What the tests of the basket readers share."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd

from rulee_garvis.formats import ReadOptions, interpret, read_baskets


def save(folder, text, name="data.csv", encoding="utf-8"):
    """A file of ``text``, in which " / " ends a line."""
    path = folder / name
    path.write_bytes((text.replace(" / ", "\n") + "\n").encode(encoding))
    return path


def contents(baskets):
    """The baskets as "fig,oat; fig"."""
    return "; ".join(",".join(sorted(baskets.nodes.names[item] for item in row)) for row in baskets.items)


def parents(baskets):
    nodes = baskets.nodes
    linked = [node for node in range(len(nodes)) if len(nodes.parents[node])]
    return {
        nodes.names[node]: ",".join(sorted(nodes.names[up] for up in nodes.parents[node])) for node in linked
    }


def read(source, taxonomy=None, **options):
    """``read_baskets``, having checked that the options it settles on give the same again."""
    settled(source, taxonomy, **options)
    return read_baskets(source, taxonomy=taxonomy, **options)


def settled(source, taxonomy=None, **options):
    """``interpret``, having checked that its options, saved as JSON, give the same with no doubts."""
    first = interpret(source, ReadOptions(**options), taxonomy)
    saved = ReadOptions(**json.loads(json.dumps(asdict(first.options))))
    again = interpret(source, saved, taxonomy)
    assert (again.doubts, again.options) == ((), first.options)
    assert again.baskets.nodes.keys == first.baskets.nodes.keys
    np.testing.assert_array_equal(again.baskets.items.values, first.baskets.items.values)
    np.testing.assert_array_equal(again.baskets.items.offsets, first.baskets.items.offsets)
    np.testing.assert_array_equal(again.baskets.amounts, first.baskets.amounts)
    pd.testing.assert_frame_equal(again.baskets.attributes, first.baskets.attributes)
    nodes = first.baskets.nodes
    assert len(set(nodes.names)) == len(set(nodes.keys)) == len(nodes)
    return first


def noted(baskets, text):
    return any(text in note for note in baskets.notes)
