"""The mining form."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from typing import Any, Literal

import dash_bootstrap_components as dbc
from dash import Input, Output, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import (
    box,
    button,
    card,
    field,
    form,
    number_box,
    problem,
    segments,
    step_link,
)
from rulee_garvis.dashboard.components.pickers import NodePicker
from rulee_garvis.dashboard.wiring import Wiring, does
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining import MiningSettings
from rulee_garvis.engine.mining.settings import DEFAULT_ABOUT
from rulee_garvis.study import preparing
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.wording import refusing_in, reworded

Basis = Literal["about", "min_support", "min_count"]
_BASES: dict[Basis, str] = {
    "about": "About N rules",
    "min_support": "By support",
    "min_count": "By basket count",
}
_TARGETS = {
    "lhs_only": "Left side: only these may appear",
    "lhs_contains": "Left side: must contain all of",
    "rhs_only": "Right side: only these may appear",
    "rhs_contains": "Right side: must contain all of",
}
_PICKERS = {name: NodePicker(f"mine-{name}") for name in _TARGETS}
_NUMBERS = ("min_confidence", "max_length", "max_rhs", "min_interest", "max_rules", "max_itemsets")
# Few sparse data sets have many rules at the API's 50%, and a first run should never come back empty.
_FIRST_SETTINGS = MiningSettings(about=DEFAULT_ABOUT, min_confidence=0.2, max_length=5)
_USUAL_INTEREST = 1.1
_LABELS = {
    "min_count": "Least number of baskets",
    "min_confidence": "Least confidence",
    "max_length": "Longest rule",
    "all_levels": "Mine categories as well as items",
    "min_interest": "Least R-interest",
    "max_rhs": "Most items on the right",
    "max_rules": "Limit on rules",
    "max_itemsets": "Limit on itemsets",
    "about": "Number of rules",
    "n_baskets": "Number of baskets",
    **_TARGETS,
}


def on_screen(message: str) -> str:
    """The miner's message, with each option named as its control is, and support as a percentage."""
    message = re.sub(r"(?<=A support of )[\d.]+", lambda found: f"{_percentage(float(found[0])):g}%", message)
    names = {option: f"“{label}”" for option, label in _LABELS.items()}
    return reworded(message, names, lambda option, value: f"{names[option]}: {value}")


def share(percentage: float) -> float:
    """Exactly the decimal that was typed: in floats, 0.7 / 100 is not 0.007."""
    return float(Decimal(repr(percentage)) / 100)


def _percentage(fraction: float) -> float:
    return float(Decimal(repr(fraction)) * 100)


def layout(desk: Desk) -> Component:
    baskets = desk.contents.baskets
    if baskets is None:
        advice = html.P("Mining needs baskets. With them, imported rules can be generalized and checked too.")
        return card(
            "Mine",
            advice,
            box("row-of", step_link(desk, "data", "Load baskets", "plain")),
            class_name="stack",
        )
    settings = desk.contents.recipe.mining or _FIRST_SETTINGS
    basis = next((name for name in _BASES if getattr(settings, name)), "about")
    count = desk.rules.thresholds.min_count if desk.has_rules else max(2, len(baskets) // 100)
    support = (
        _percentage(settings.min_support)
        if settings.min_support
        else float(f"{100 * count / len(baskets):.2g}")
    )
    amounts = {
        "about": (
            _LABELS["about"],
            settings.about or DEFAULT_ABOUT,
            "The commonest; ties add more.",
        ),
        "min_support": ("Least support, %", support, "Baskets that hold both sides."),
        "min_count": (_LABELS["min_count"], count, "Baskets that hold both sides."),
    }
    reads = {name: f"mine-{name}" for name in ("basis", "all_levels", *_BASES, *_NUMBERS, *_TARGETS)}
    return card(
        "Mine",
        form(
            segments("mine-basis", dict(_BASES.items()), basis),
            box(
                "fields",
                *(
                    html.Div(
                        field(label, number_box(f"mine-{name}", value), hint),
                        id=f"mine-{name}-field",
                        hidden=name != basis,
                    )
                    for name, (label, value, hint) in amounts.items()
                ),
                field(
                    "Least confidence, %",
                    number_box("mine-min_confidence", _percentage(settings.min_confidence)),
                    "How often the rule holds.",
                ),
                field(
                    _LABELS["max_length"],
                    number_box("mine-max_length", settings.max_length),
                    "Items, both sides together.",
                ),
            ),
            _levels(settings, baskets.nodes.has_taxonomy),
            _targets(desk, settings),
            _limits(settings),
            box(
                "row-of",
                button(
                    "Mine",
                    does(mine, reads=reads, problem="mine-problem"),
                    look="primary",
                    symbol="play-fill",
                ),
            ),
            problem("mine-problem"),
        ),
    )


def _levels(settings: MiningSettings, has_taxonomy: bool) -> Component:
    on = settings.all_levels and has_taxonomy
    interest = number_box("mine-min_interest", settings.min_interest if on else _USUAL_INTEREST)
    hint = "Keeps a rule only if it beats what a more general one predicts by this factor. Empty keeps all."
    return box(
        "stack tight",
        dbc.Switch(id="mine-all_levels", label=_LABELS["all_levels"], value=on),
        html.Div(field(_LABELS["min_interest"], interest, hint), id="mine-interest-field", hidden=not on),
        hidden=not has_taxonomy,
    )


def _targets(desk: Desk, settings: MiningSettings) -> Component:
    chosen = {name: getattr(settings, name) for name in _TARGETS}
    pickers = [
        field(label, _PICKERS[name].layout(desk, chosen[name], "Anything"))
        for name, label in _TARGETS.items()
    ]
    advice = html.P(
        "A narrow question can run at a far lower support. A category covers all under it.",
        className="caption",
    )
    return html.Details(
        [html.Summary("Ask a targeted question"), box("stack", advice, box("halves", *pickers))],
        open=any(chosen.values()),
    )


def _limits(settings: MiningSettings) -> Component:
    boxes = [
        field(_LABELS[name], number_box(f"mine-{name}", getattr(settings, name)))
        for name in ("max_rhs", "max_rules", "max_itemsets")
    ]
    return html.Details([html.Summary("More options"), box("fields", *boxes)], open=settings.max_rhs > 1)


def _show_fields(_desk: Desk, basis: Basis, all_levels: bool) -> list[bool]:
    return [*(name != basis for name in _BASES), not all_levels]


def mine(desk: Desk, basis: Basis, all_levels: bool, **typed: float | Sequence[str] | None) -> None:
    numbers = {name: value for name in (basis, *_NUMBERS) if isinstance(value := typed.get(name), float)}
    if basis not in numbers or "min_confidence" not in numbers:
        raise InputError("Type a number in each of the first two boxes.")
    if not 0 <= numbers["min_confidence"] <= 100 or not 0 < numbers.get("min_support", 1) <= 100:
        raise InputError("Support is a percentage above 0, and confidence one from 0, both up to 100.")
    fields: dict[str, Any] = numbers | {
        name: share(numbers[name]) for name in numbers.keys() & {"min_support", "min_confidence"}
    }
    fields |= {name: typed.get(name) or () for name in _TARGETS} | (
        {} if all_levels else {"min_interest": None}
    )
    with refusing_in(on_screen):
        settings = MiningSettings(all_levels=all_levels, **fields)
    untouched = settings == _FIRST_SETTINGS and desk.contents.recipe.mining is None
    mining = preparing.mine_first_rules if untouched else preparing.mine_rules
    desk.study.prepare("Mining", refusing_in(on_screen)(partial(mining, settings=settings)))


def wire(ui: Wiring) -> None:
    ui.offer(mine)
    hidden = [Output(f"mine-{name}-field", "hidden") for name in (*_BASES, "interest")]
    ui.draw(
        _show_fields, hidden, Input("mine-basis", "value"), Input("mine-all_levels", "value"), at_first=False
    )
    for picker in _PICKERS.values():
        picker.wire(ui)
