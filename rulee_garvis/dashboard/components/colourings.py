"""Ways to colour rules other than by a measure."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rulee_garvis.dashboard.figures.scatter import Group
from rulee_garvis.dashboard.palette import CLASS_LOOKS, UNCLASSIFIED
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import CLASSES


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


COLOURINGS = {"class": Colouring("Class", by_class)}
