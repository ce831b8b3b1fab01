"""Focus, GARVis's first step: filter the rules, then brush the plot to pick some for review."""

from collections.abc import Callable
from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
from dash import Input, Output, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import (
    box,
    button,
    card,
    form,
    icon,
    icon_button,
    menu,
    menu_item,
    notice,
    page_head,
    problem,
    segments,
    select,
    step_link,
)
from rulee_garvis.dashboard.components.knowledge import against_options
from rulee_garvis.dashboard.components.rule_plot import RulePlot
from rulee_garvis.dashboard.components.rule_table import RuleTable, scope_store
from rulee_garvis.dashboard.views.focus import builder, sql, taxonomy
from rulee_garvis.dashboard.views.focus.builder import CLOSE_TOOL, TOOL
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, REVIEW_CHANGED, Reply, Wiring, does, sets
from rulee_garvis.engine.measures import find
from rulee_garvis.study.columns import SUBJECTIVE
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.filters import Drop, Filter, Sql, digest, is_subjective
from rulee_garvis.study.focus import Focus
from rulee_garvis.study.scope import Scope

_PLOT = RulePlot("focus-plot", "focus-scope", "No rule is left. Remove or relax a filter.", brush=True)
_TABLE = RuleTable("focus-table", _PLOT.brushed)
_TOOLS: dict[str, tuple[str, Callable[[Desk], Any]]] = {
    "measure": ("Measure", builder.measure_form),
    "items": ("Items", builder.items_form),
    "length": ("Length", builder.length_form),
    "taxonomy": ("Taxonomy", taxonomy.layout),
    "weak": ("Weak rules", builder.weak_rules),
    "sql": ("SQL", sql.layout),
}
_NAMING = "name"
_RARE = 30  # baskets; with rules below this, the highest lifts belong to the rarest
_BUNCHED = 25  # the highest support over the median; past this a plain axis hides most rules


def tally(desk: Desk) -> str:
    return f"{desk.in_focus.sum():,}"


def layout(desk: Desk) -> list[Component]:
    tools = {name: label for name, (label, _) in _TOOLS.items()}
    if not desk.rules.nodes.has_taxonomy:
        del tools["taxonomy"]
    purpose = "Filter the rules, then draw around the ones that deserve an expert’s eye."
    plot = _PLOT.layout(desk, height="clamp(300px, 100vh - 450px, 620px)", log_x=_is_bunched(desk))
    return [
        scope_store(_PLOT.scope, Scope(ranked_by="fisher_p" if _has_rare_rules(desk) else "")),
        page_head("Focus", purpose, step_link(desk, "review", "Review", "plain")),
        card(
            None,
            box(
                "row-of",
                html.Span("Filter by", className="label"),
                segments(TOOL, tools, ""),
                box("end-slot", id="focus-sets"),
            ),
            html.Div(id="focus-tool-pane"),
            html.Div(id="focus-filters"),
            class_name="filters",
        ),
        card(None, plot, _TABLE.layout()),
    ]


def _has_rare_rules(desk: Desk) -> bool:
    return bool(desk.rules.count.min(initial=_RARE) < _RARE)


def _is_bunched(desk: Desk) -> bool:
    counts = desk.rules.count
    return _has_rare_rules(desk) and bool(counts.max() > _BUNCHED * np.median(counts))


def _chance(desk: Desk) -> Component | None:
    """Says how much of the focus set luck could explain, where that is a real risk."""
    if not _has_rare_rules(desk):
        return None
    total, sound = desk.in_focus.sum(), np.count_nonzero(desk.in_focus & desk.passing(Drop("chance")))
    if sound == total:
        return None
    share = f"{total - sound:,} of these {total:,} rules" if sound else "Any of these rules"
    words = html.Span(f"{share} could be chance. The table starts with the surest.", className="caption")
    hiding = does(builder.hide_weak_rules, reason="chance", hidden=True)
    return box("row-of", words, button(f"Keep the other {sound:,}", hiding, look="quiet") if sound else None)


def _tool_pane(desk: Desk, tool: str | None) -> Any:
    if tool != _NAMING and tool not in _TOOLS:
        return None
    content = _naming_form() if tool == _NAMING else _TOOLS[tool][1](desk)
    return box("tool-pane", box("grow", content), icon_button("x-lg", "Close", sets(CLOSE_TOOL)))


def _naming_form() -> Component:
    name = dbc.Input(
        id="focus-name", placeholder="Name this focus set", size="sm", maxLength=100, autoFocus=True
    )
    saving = does(save_focus_set, reads={"name": "focus-name"}, problem="focus-name-problem")
    return form(
        box("row-of", box("wide", name), button("Save", saving, look="primary")),
        problem("focus-name-problem"),
    )


def _filters(desk: Desk, *plotted: str) -> Any:
    focus, removed = desk.focus, int(desk.removed.sum())
    chips = [_filter_chip(condition, condition in desk.filtered.problems) for condition in focus.filters]
    left = (
        f"{desk.in_focus.sum():,} of {len(desk.rules):,} rules"
        + f", after {removed:,} removed as irrelevant" * bool(removed)
    )
    subjective = any(map(is_subjective, focus.filters)) or set(plotted) & set(SUBJECTIVE)
    against = select("focus-against", against_options(desk), focus.against)
    return [
        box("row-of applied", *chips, html.Span(left, className="caption")) if chips or removed else None,
        _chance(desk),
        *(
            notice(f"“{broken}” is not applied. {why}", tone="warning")
            for broken, why in desk.filtered.problems.items()
        ),
        box(
            "field inline",
            html.Label("Subjective measures compare with", htmlFor="focus-against"),
            against,
            **does(compare_with),
        )
        if subjective
        else None,
    ]


def _filter_chip(condition: Filter, broken: bool) -> Component:
    remove = icon_button("x", f"Remove the filter {condition}", does(remove_filter, name=digest(condition)))
    label = html.Code(str(condition)) if isinstance(condition, Sql) else html.Span(str(condition))
    return html.Span([label, remove], className="filter-chip" + " broken" * broken, title=str(condition))


def _sets_menu(desk: Desk) -> Any:
    saved = [
        box(
            "row-of saved-set",
            menu_item(
                [name, " ", icon("check2")] if filters == desk.focus.filters else name,
                does(use_focus_set, name=name),
            ),
            icon_button("trash", f"Delete the focus set {name}", does(delete_focus_set, name=name)),
        )
        for name, filters in desk.focus.saved.items()
    ]
    return menu(
        "Focus sets",
        *saved,
        *([dbc.DropdownMenuItem(divider=True)] if saved else []),
        menu_item("Save these filters as…", sets({TOOL: {"value": _NAMING}})),
        menu_item("Clear all filters", does(clear_filters)),
        symbol="bookmark",
    )


def _table_measures(desk: Desk, *plotted: str) -> list[str]:
    if _has_rare_rules(desk):  # "6 baskets" warns where a support of 0.00063 does not
        plotted = tuple("count" if name == "support" else name for name in plotted)
    return [name for name in dict.fromkeys(plotted) if find(name)]


def remove_filter(desk: Desk, name: str) -> None:
    desk.study.change_focus(lambda focus: focus.removing(name))


def clear_filters(desk: Desk) -> None:
    desk.study.change_focus(Focus.cleared)


def compare_with(desk: Desk, text: str) -> None:
    desk.columns(text)  # refuses a choice that is not one
    desk.study.change_focus(lambda focus: focus.comparing_with(text))


def save_focus_set(desk: Desk, name: str | None = None) -> Reply:
    desk.study.change_focus(lambda focus: focus.saving_as(name or ""))
    return Reply("Saved under “Focus sets”.", set=CLOSE_TOOL)


def use_focus_set(desk: Desk, name: str) -> None:
    desk.study.change_focus(lambda focus: focus.using(name))


def delete_focus_set(desk: Desk, name: str) -> None:
    desk.study.change_focus(lambda focus: focus.forgetting(name))


def wire(ui: Wiring) -> None:
    ui.offer(remove_filter, clear_filters, compare_with, save_focus_set, use_focus_set, delete_focus_set)
    ui.draw(_tool_pane, Output("focus-tool-pane", "children"), Input(TOOL, "value"), at_first=False)
    ui.draw(_filters, Output("focus-filters", "children"), *_PLOT.measures, when=[FOCUS_CHANGED])
    ui.draw(_sets_menu, Output("focus-sets", "children"), when=[FOCUS_CHANGED, REVIEW_CHANGED])
    ui.draw(_table_measures, Output(_TABLE.measures, "data"), *_PLOT.measures)
    for part in (_PLOT, _TABLE, builder, taxonomy, sql):
        part.wire(ui)
