"""Pictures of any selection of rules. They lie over the main column, so the inspector stays beside them."""

from dataclasses import asdict
from typing import Any, Literal

from dash import Input, Output, dcc, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, button, empty_state, segments
from rulee_garvis.dashboard.components.pictures import matrix, network, parallel, parts
from rulee_garvis.dashboard.wiring import Attributes, Wiring, sets
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.scope import Scope

_SOURCE = "pictures-source"  # a store: the id of the store whose scope is pictured, or None when closed
_OPENED = "pictures-opened"  # a store: that scope, as it was then
_PANEL, _KIND, _CHOICES, _BODY = "pictures", "pictures-kind", "pictures-choices", "pictures-body"
_PICTURES = {"network": network, "matrix": matrix, "parallel": parallel}
_LABELS = {"network": "Item network", "matrix": "Grouped matrix", "parallel": "Parallel coordinates"}


def opener(scope_store: str) -> Component:
    hint = "See how these rules hang together"
    return button("Pictures", sets({_SOURCE: {"data": scope_store}}), symbol="diagram-3", title=hint)


def dialog() -> list[Any]:
    return [dcc.Store(_SOURCE), dcc.Store(_OPENED), html.Div(id=_PANEL)]


def _panel(desk: Desk, scope: Scope | None) -> Component | None:
    if scope is None:
        return None
    has_rules = len(desk.excerpt(scope)) > 0
    # The other pictures are about measures, which an expert need not know.
    labels = _LABELS if desk.is_analyst else {}
    kinds = segments(_KIND, labels, "network", persistence=desk.is_analyst, persistence_type="session")
    close = button("Close", sets({_SOURCE: {"data": None}}), symbol="x-lg", key="Escape")
    ranking = parts.measure_field(desk, "Rank by", str(parts.RANKING.component_id), "lift")
    content = [
        dcc.Store(str(parts.SCOPE.component_id), data=asdict(scope)),
        box("choices", ranking, html.Div(id=_CHOICES)),
        html.Div(id=_BODY, className="stack"),
    ]
    remedy = "relax a filter or widen the brush" if desk.is_analyst else "ask another question"
    nothing = empty_state("diagram-3", "No rules to draw", f"Close this, and {remedy}.")
    named: Attributes = {"aria-label": "Pictures"}
    return box(
        "pictures modal show",  # an open modal keeps the page's shortcuts from acting behind it
        box(
            "page-head",
            html.H1("Pictures", className="grow", tabIndex=-1),
            kinds if has_rules else None,
            close,
        ),
        *(content if has_rules else [nothing]),
        role="dialog",
        **named,
    )


def _picture(desk: Desk, kind: Literal["network", "matrix", "parallel"]) -> tuple[list[Any], list[Any]]:
    return _PICTURES[kind].controls(desk), _PICTURES[kind].layout()


def wire(ui: Wiring) -> None:
    ui.in_browser("openPictures", Output(_OPENED, "data"), Input(_SOURCE, "data"))
    ui.draw(_panel, Output(_PANEL, "children"), Input(_OPENED, "data"), at_first=False)
    ui.in_browser("moveFocus", Input(_PANEL, "children"))
    ui.draw(_picture, [Output(_CHOICES, "children"), Output(_BODY, "children")], Input(_KIND, "value"))
    for picture in _PICTURES.values():
        picture.wire(ui)
