"""The item network, as Cytoscape's elements and styles. Arrows run from items, through a rule, to items."""

from typing import Any

from rulee_garvis.dashboard.figures import shading
from rulee_garvis.dashboard.figures.theme import FONT, shortened
from rulee_garvis.dashboard.palette import ACCENT, FAINT, GRID, INK
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.judgements import to_handle

_ITEM = {
    "label": "data(label)",
    "shape": "round-rectangle",
    "width": "data(width)",
    "height": 24,
    "background-color": GRID,
    "color": INK,
    "font-family": FONT.replace("'", ""),
    "font-size": 16,
    "text-valign": "center",
}
_STYLES: dict[str, dict[str, Any]] = {
    ".item": _ITEM,
    ".category": {"background-color": "#eef1fc", "border-width": 1.5, "border-color": ACCENT},
    ".rule": {"width": "data(size)", "height": "data(size)", "background-color": "data(colour)"},
    "edge": {"width": 1, "line-color": FAINT, "curve-style": "straight", "events": "no"},
    ".outcome": {"line-color": "#7d869b", "target-arrow-color": "#7d869b", "target-arrow-shape": "triangle"},
    "node:selected": {"border-width": 4, "border-color": INK},
    ".aside": {"opacity": 0.2},
}
STYLESHEET = [{"selector": selector, "style": style} for selector, style in _STYLES.items()]
LAYOUT = {
    "name": "fcose",
    "quality": "proof",
    "animate": False,
    "idealEdgeLength": 70,
    "nodeRepulsion": 20_000,
    "padding": 16,
}


def elements(shown: Excerpt, colour: str, size: str) -> list[dict[str, Any]]:
    """Ids are numbers, because Cytoscape would read an item's name as part of a selector."""
    rules = shown.rules()
    nodes = dict.fromkeys(node for rule in rules for node in (*rule.lhs, *rule.rhs))
    ids = {node: f"item{number}" for number, node in enumerate(nodes)}
    found: list[dict[str, Any]] = []
    for node, node_id in ids.items():
        label = shortened(node.name, 28)
        item = {"id": node_id, "label": label, "title": node.name, "width": 16 + 8 * len(label)}
        found.append({"data": item, "classes": "item category" if node.is_category else "item"})
    marks = zip(
        rules, shading.colours(shown[colour], colour), shading.diameters(shown[size], 13, 30), strict=True
    )
    for place, (rule, shade, diameter) in enumerate(marks):
        dot = f"rule{place}"
        mark = {
            "id": dot,
            "handle": to_handle(rule.key),
            "title": str(rule),
            "colour": shade,
            "size": diameter,
        }
        found.append({"data": mark, "classes": "rule"})
        found += [{"data": {"source": ids[node], "target": dot}} for node in rule.lhs]
        found += [{"data": {"source": dot, "target": ids[node]}, "classes": "outcome"} for node in rule.rhs]
    return found
