"""A card for each cluster, and the table that a card opens."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.addresses import step_address
from rulee_garvis.dashboard.components.colourings import cluster_look
from rulee_garvis.dashboard.components.controls import box, button, icon
from rulee_garvis.dashboard.components.rule_table import RuleTable, scope_store
from rulee_garvis.dashboard.components.rule_text import chip, rule_button
from rulee_garvis.dashboard.palette import CLASS_LOOKS, Look
from rulee_garvis.dashboard.views.clusters import work
from rulee_garvis.dashboard.wiring import REVIEW_CHANGED, Attributes, Reply, Wiring, does, sets
from rulee_garvis.dashboard.words import counted, number, percent
from rulee_garvis.engine.measures import resolve
from rulee_garvis.study import clustering
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.grouping import Grouping
from rulee_garvis.study.scope import InClusters, Scope

SPLIT = "clusters-split"  # a store: set whenever a cluster is split
_TABLE = RuleTable("clusters-table", "clusters-table-scope", origin="cluster")
_OPENED = "clusters-opened"  # the heading of the table
_OPENINGS = "clusters-openings"  # a store: set whenever a card is opened
_MORE = "clusters-more"  # a store: how many of the other clusters have cards
_MORE_AT_ONCE = 6


def layout(desk: Desk, grouping: Grouping) -> list[Component]:
    return [
        dcc.Store(_MORE, data=0),
        html.Div(_cards(desk, grouping, 0), id="clusters-cards", className="stack tight"),
    ]


def table(grouping: Grouping) -> Component:
    measures = dict.fromkeys(["support", "confidence", "lift", grouping.found.settings.measure])
    return box(
        "panel",
        scope_store(_TABLE.scope, _scope(grouping, *grouping.shown)),
        dcc.Store(_OPENINGS),
        html.Div(_heading(grouping, tuple(grouping.shown)), id=_OPENED, className="card-head", tabIndex=-1),
        _TABLE.layout(list(measures)),
    )


def _scope(grouping: Grouping, *numbers: int) -> Scope:
    return Scope(clusters=InClusters(grouping.id, numbers), ranked_by=grouping.found.settings.measure)


def _opens(grouping: Grouping, *numbers: int) -> Attributes:
    return sets({_TABLE.scope: {"data": asdict(_scope(grouping, *numbers))}, _OPENINGS: {"data": numbers}})


def _heading(grouping: Grouping, numbers: tuple[int, ...]) -> list[Component]:
    if numbers == tuple(grouping.shown) or len(numbers) != 1:
        return [html.H2("The rules to read")]
    look = cluster_look(grouping, numbers[0])
    title = html.H2([_mark(look), f" {look.label} ", html.Span(grouping.profile(numbers[0]).label)])
    return [title, button("All the rules to read", _opens(grouping, *grouping.shown), look="quiet")]


def _mark(look: Look) -> Component:
    return html.I(className=f"bi bi-{look.icon} cluster-mark", style={"color": look.colour})


def _cards(desk: Desk, grouping: Grouping, more: int) -> list[Component]:
    outcomes, n_others = clustering.fared(desk, grouping), len(grouping) - len(grouping.shown)
    more = min(max(more, 0), n_others)
    numbers = range(1, len(grouping.shown) + more + 1)
    cards = box("cluster-cards", *(_card(desk, grouping, each, outcomes[each]) for each in numbers))
    label = f"Show more: {more} of the other {n_others}" if more else f"Other clusters ({n_others})"
    further = sets({_MORE: {"data": more + _MORE_AT_ONCE}})
    paging = [
        more < n_others and button(label, further, look="quiet", symbol="chevron-down"),
        more > 0 and button("Hide the others", sets({_MORE: {"data": 0}}), look="quiet", symbol="chevron-up"),
    ]
    return [cards, box("row-of", *paging)]


def _card(desk: Desk, grouping: Grouping, which: int, outcomes: Counter[str]) -> Component:
    profile, look, measure = (
        grouping.profile(which),
        cluster_look(grouping, which),
        grouping.found.settings.measure,
    )
    values, n_top = desk.columns()[measure], len(grouping.top_rows)
    best = [
        box("scored", rule_button(desk.rules.rule(row)), html.Span(number(values[row], measure)))
        for row in profile.best.tolist()
    ]
    items = [html.Span([chip(node), html.Small(percent(share))]) for node, share in profile.commonest]
    tone: Any = {"--tone": look.colour}
    return html.Section(
        [
            html.Header(
                [
                    html.H2([_mark(look), f" {look.label} ", html.Span(counted(profile.size, "rule"))]),
                    html.P(profile.label, className="lead-in"),
                ]
            ),
            _part(
                f"Best by {resolve(measure).label.lower()} · holds {profile.n_top} of the top {n_top}", *best
            ),
            _part("Most typical rule (medoid)", rule_button(desk.rules.rule(profile.medoid))),
            _part("Commonest items", box("item-shares", *items)),
            _fared(outcomes),
            _buttons(grouping, which, look.label),
        ],
        className="panel cluster-card",
        style=tone,
    )


def _part(title: str, *children: Any) -> Component:
    return box("", html.H3(title, className="label"), *children)


def _fared(outcomes: Counter[str]) -> Component:
    tags = [
        html.Span(
            [icon(look.icon), f"{outcomes[name]} {name}"], className="tag", style={"--tone": look.colour}
        )
        for name, look in CLASS_LOOKS.items()
        if outcomes[name]
    ]
    counts = [
        f"{outcomes['interesting']} interesting of {outcomes['judged']} judged" * bool(outcomes["judged"]),
        f"{outcomes['waiting']} in the queue" * bool(outcomes["waiting"]),
    ]
    return box("fared", *(html.P(count) for count in counts if count), *tags)


def _buttons(grouping: Grouping, which: int, name: str) -> Component:
    this: dict[str, Any] = {"grouping": grouping.id, "number": which}
    offered = (
        ("Open", _opens(grouping, which), f"Open the rules of {name}"),
        ("Focus", does(focus_on_cluster, **this), f"Focus on {name}"),
        ("Split", does(split_cluster, **this), f"Split {name} into clusters of its own"),
        ("Queue", does(queue_cluster, **this), f"Queue the {clustering.BEST_RULES} best rules of {name}"),
    )
    return box(
        "cluster-buttons",
        *(button(label, action | {"aria-label": hint}, title=hint) for label, action, hint in offered),
    )


def _draw_cards(desk: Desk, more: int, scope: Scope) -> list[Component]:
    return _cards(desk, work.showing(desk, scope), more)


def _draw_heading(desk: Desk, scope: Scope) -> list[Component]:
    return _heading(work.showing(desk, scope), scope.clusters.numbers if scope.clusters else ())


def focus_on_cluster(desk: Desk, grouping: str, number: int) -> Reply:
    clustering.make_focus(desk, clustering.named(desk, grouping), number)
    return Reply("The cluster is now the focus set.", go=step_address(desk.study.id, "focus"))


def split_cluster(desk: Desk, grouping: str, number: int) -> Reply:
    clustering.split(desk, clustering.named(desk, grouping), number)
    return Reply(set={SPLIT: {"data": [grouping, number]}})


def queue_cluster(desk: Desk, grouping: str, number: int) -> Reply:
    found = clustering.named(desk, grouping)
    return work.queueing(desk, lambda progress: clustering.queue_best(desk, found, number, progress))


def wire(ui: Wiring) -> None:
    ui.offer(focus_on_cluster, split_cluster, queue_cluster)
    more, scope = Input(_MORE, "data"), State(_TABLE.scope, "data")
    ui.draw(
        _draw_cards, Output("clusters-cards", "children"), more, scope, when=[REVIEW_CHANGED], at_first=False
    )
    ui.draw(_draw_heading, Output(_OPENED, "children"), Input(_TABLE.scope, "data"), at_first=False)
    ui.in_browser("goTo", Input(_OPENINGS, "data"), State(_OPENED, "id"))
    _TABLE.wire(ui)
