"""Ways to colour rules other than by a measure."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rulee_garvis.dashboard.figures.scatter import Group
from rulee_garvis.dashboard.palette import (
    CLASS_LOOKS,
    CLUSTER_LOOKS,
    FAINT,
    OTHER_CLUSTERS,
    TOP_RULES,
    UNCLASSIFIED,
    Look,
)
from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.measures import resolve
from rulee_garvis.study import clustering
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.grouping import Grouping
from rulee_garvis.study.judgements import CLASSES

_UNCLUSTERED = Look("Not clustered", "Outside the rules that were clustered", FAINT, symbol="circle-open")


class Colouring(NamedTuple):
    label: str
    groups: Callable[[Desk, Excerpt], list[Group]]


def by_class(desk: Desk, excerpt: Excerpt) -> list[Group]:
    """A rule with several classes takes the last of them, the most notable."""
    ranks = np.zeros(len(excerpt), np.int8)
    for place, judgement in zip(excerpt.places(list(desk.judgements)), desk.judgements.values(), strict=True):
        if place >= 0 and judgement.classes:
            ranks[place] = CLASSES.index(judgement.classes[-1]) + 1
    judged = [Group(CLASS_LOOKS[name], ranks == rank, size=11) for rank, name in enumerate(CLASSES, 1)]
    return [Group(UNCLASSIFIED, ranks == 0), *judged]


def cluster_look(grouping: Grouping, number: int) -> Look:
    """A shown cluster has a colour and a symbol of its own; the rest share grey."""
    shown = number in grouping.shown
    look = (
        CLUSTER_LOOKS[(grouping.pool.first_look + number - 1) % len(CLUSTER_LOOKS)]
        if shown
        else OTHER_CLUSTERS
    )
    return look._replace(label=f"Cluster {grouping.name(number)}")


def cluster_groups(grouping: Grouping, rows: IntArray) -> list[Group]:
    """The study's ``rows`` in the order of drawing: the grey ones, each shown cluster, then the stars."""
    numbers, settings = grouping.numbers_at(rows), grouping.found.settings
    shown = [
        Group(cluster_look(grouping, number), numbers == number, size=8 if len(rows) < 500 else 6)
        for number in grouping.shown
    ]
    label = f"Top {len(grouping.top_rows)} by {resolve(settings.measure).label.lower()}"
    return [
        Group(_UNCLUSTERED, numbers == 0),
        Group(OTHER_CLUSTERS, numbers > len(shown)),
        *shown,
        Group(TOP_RULES._replace(label=label), np.isin(rows, grouping.top_rows), size=15),
    ]


def by_cluster(desk: Desk, excerpt: Excerpt) -> list[Group]:
    """Rules that all lie in a split cluster take the colours of its parts."""
    rows, groupings = clustering.study_rows(excerpt), clustering.known(desk)
    if not groupings:
        look = _UNCLUSTERED._replace(label="Not clustered yet: open the Clusters step")
        return [Group(look, np.ones(len(rows), bool))]
    within = [grouping for grouping in groupings[1:] if grouping.numbers_at(rows).all()]
    return cluster_groups((within or groupings[:1])[-1], rows)


COLOURINGS = {"class": Colouring("Class", by_class), "cluster": Colouring("Cluster", by_cluster)}
