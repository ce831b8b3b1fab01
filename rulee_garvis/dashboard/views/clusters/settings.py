"""PAR-COM's settings, each applied as it is changed, and the check on them further down the ranking."""

from collections.abc import Iterable
from typing import Any, Literal

from dash import Output, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, button, select
from rulee_garvis.dashboard.wiring import Wiring, does
from rulee_garvis.dashboard.words import percent
from rulee_garvis.engine import measures
from rulee_garvis.engine.parcom import MAX_K
from rulee_garvis.study import clustering
from rulee_garvis.study.clustering import Trail
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.grouping import MAX_SHOWN, MAX_TOP, Choice

Setting = Literal["measure", "similarity", "algorithm", "k", "h", "m"]
_AUTOMATIC = "auto"
_BLOCKS = 6
_FAIR_TEST = (
    "The share of each block of rules that the shown clusters hold. "
    "Automatic and suggested settings aim at the first two, so the later ones are the fair test."
)
_FIELDS: dict[Setting, tuple[str, str]] = {
    "measure": ("Rank by", "The measure that picks the top rules"),
    "similarity": ("Alike in", "Rules are alike when they match the same baskets, or name the same items"),
    "algorithm": (
        "Method",
        "PAM gathers rules around central ones; a linkage joins the closest groups in turn",
    ),
    "k": ("Clusters (k)", "More clusters are smaller, but part the top rules"),
    "h": ("Top rules (h)", "The clusters with the most of these rules are shown"),
    "m": ("Show (m)", "The most clusters to show"),
}
_SIMILARITIES = {"transactions": "Baskets", "items": "Items"}
_ALGORITHMS = {"pam": "PAM"} | {name: f"{name.title()} linkage" for name in ("average", "complete", "single")}

OUTPUTS = [
    *(Output(f"clusters-{name}", part) for name in _FIELDS for part in ("options", "value")),
    Output("clusters-check", "children"),
]


def layout() -> list[Component]:
    fields = [
        box(
            "field",
            html.Label(label, htmlFor=f"clusters-{name}"),
            select(f"clusters-{name}", {}, None),
            title=meaning,
            **does(change_cluster_setting, name=name),
        )
        for name, (label, meaning) in _FIELDS.items()
    ]
    hint = "Try every method and k, for the least reading that keeps 80% of the top and next rules"
    return [
        box("cluster-settings", *fields),
        box(
            "row-of",
            button("Suggest settings", does(suggest_cluster_settings), symbol="magic", title=hint),
            button("Reset", does(reset_cluster_settings), look="quiet"),
            html.Div(id="clusters-check"),
        ),
    ]


def shown(desk: Desk, trail: Trail) -> list[Any]:
    """The values of ``OUTPUTS``."""
    choice, used = trail.choice, trail.current and trail.current.found.settings
    alike = _SIMILARITIES if desk.rules.baskets is not None else {}
    chosen_likeness = _SIMILARITIES[used.similarity] if used and not choice.similarity else ""
    options: dict[Setting, dict[str, str]] = {
        "measure": {measure.name: measure.label for measure in measures.available(desk.rules)},
        "similarity": _automatic(chosen_likeness) | alike if alike else {_AUTOMATIC: "Items only"},
        "algorithm": _ALGORITHMS,
        "k": _automatic(used.k if used and not choice.k else "")
        | _numbers([*range(2, 61), 80, 100, 150, MAX_K], choice.k),
        "h": _numbers([*range(1, 31), 40, 50, 75, 100, MAX_TOP], choice.h),
        "m": _numbers(range(1, MAX_SHOWN + 1), choice.m),
    }
    values: list[Any] = []
    for name in _FIELDS:
        value = str(getattr(choice, name))
        values += [[{"label": label, "value": option} for option, label in options[name].items()]]
        values += [value if value in options[name] else _AUTOMATIC]
    return [*values, _further_down(trail)]


def _automatic(chosen: object) -> dict[str, str]:
    return {_AUTOMATIC: f"{chosen} (auto)" if chosen else "Automatic"}


def _numbers(offered: Iterable[int], chosen: int | None) -> dict[str, str]:
    return {str(number): str(number) for number in sorted({*offered, chosen or 0} - {0})}


def _further_down(trail: Trail) -> list[Component]:
    if not trail.current:
        return []
    found, h = trail.current.found, trail.choice.h
    blocks = [
        box(
            "rank-block",
            html.Strong(percent(share)),
            html.Progress(value=str(share), max="1"),
            html.Small(f"{block * h + 1}–{min((block + 1) * h, found.ranking.n_defined)}"),
        )
        for block, share in enumerate(found.coverage_by_rank(_BLOCKS).tolist())
    ]
    return [html.Span("Coverage down the ranking", className="label", title=_FAIR_TEST), *blocks]


def change_cluster_setting(desk: Desk, name: Setting, text: str) -> None:
    clustering.choose(desk, **{name: None if text == _AUTOMATIC else text})


def reset_cluster_settings(desk: Desk) -> None:
    clustering.choose(desk, **vars(Choice()))


def suggest_cluster_settings(desk: Desk) -> None:
    clustering.suggest_settings(desk)


def wire(ui: Wiring) -> None:
    ui.offer(change_cluster_setting, reset_cluster_settings, suggest_cluster_settings)
