"""Choosing measures, items and categories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from dash import Input, Output, State, dcc
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from rulee_garvis.dashboard.wiring import Wiring
from rulee_garvis.engine import measures
from rulee_garvis.engine.nodes import fold
from rulee_garvis.study.columns import SUBJECTIVE
from rulee_garvis.study.desk import Desk

_MAX_NODE_OPTIONS = 400


def table_measures(desk: Desk, *first: str) -> list[str]:
    """An expert's tables have none: the inspector puts a rule's strength into words."""
    return [*first, "confidence", "lift"] if desk.is_analyst else []


def measure_picker(
    desk: Desk, control_id: str, value: str | list[str], first: Mapping[str, str] | None = None
) -> Component:
    """Offers ``first`` (value to label), then every measure that these rules have. The tab remembers it."""
    offered = [*measures.available(desk.rules), *(measures.MEASURES[name] for name in SUBJECTIVE)]
    offered.sort(key=lambda measure: measure.group == "objective")  # the long tail goes last
    options: list[Any] = [{"label": label, "value": choice} for choice, label in (first or {}).items()]
    options += [
        {
            "label": measure.label,
            "value": measure.name,
            "title": measure.meaning,
            "search": " ".join([measure.label, measure.name, *measure.aliases]),
        }
        for measure in offered
    ]
    return dcc.Dropdown(
        options,
        value,
        id=control_id,
        multi=isinstance(value, list),
        clearable=False,
        maxHeight=340,
        persistence=f"{desk.study.id}:{len(options)}",
        persistence_type="session",
    )


@dataclass(frozen=True)
class NodePicker:
    """Picks items and categories by name. Past a few hundred, the server does the searching."""

    id: str

    def layout(self, desk: Desk, chosen: Sequence[str] = (), placeholder: str = "Choose…") -> Component:
        options = _options(desk, "", chosen)
        return dcc.Dropdown(
            options, list(chosen), id=self.id, multi=True, placeholder=placeholder, maxHeight=300
        )

    def wire(self, ui: Wiring) -> None:
        searched, chosen = Input(self.id, "search_value"), State(self.id, "value")
        ui.draw(_search, Output(self.id, "options"), searched, chosen, at_first=False)


def _search(desk: Desk, text: str | None, chosen: list[str] | None) -> list[Any]:
    if len(desk.contents.nodes) <= _MAX_NODE_OPTIONS:
        raise PreventUpdate
    return _options(desk, text or "", chosen or ())


def _options(desk: Desk, text: str, chosen: Sequence[str]) -> list[Any]:
    baskets, names, wanted = desk.contents.baskets, desk.contents.nodes.names, fold(text)
    order = range(len(names)) if baskets is None else np.argsort(-baskets.node_counts, kind="stable")
    matching = (names[node] for node in order if wanted in names[node].casefold())
    return list(dict.fromkeys([*chosen, *islice(matching, _MAX_NODE_OPTIONS)]))
