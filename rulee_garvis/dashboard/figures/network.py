"""The item network, as Cytoscape's elements and styles. Arrows run from items, through a rule, to items."""

import textwrap
import unicodedata
from typing import Any

import numpy as np

from rulee_garvis.dashboard.figures import placing, shading
from rulee_garvis.dashboard.figures.theme import FONT, shortened
from rulee_garvis.dashboard.palette import ACCENT, FAINT, GRID, INK
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.judgements import to_handle

_FONT_SIZE, _LINE = 13, 15
_LINE_LENGTH, _MAX_LINES = 18, 3
_ITEM = {
    "label": "data(label)",
    "shape": "round-rectangle",
    "background-color": GRID,
    "color": INK,
    "font-family": FONT.replace("'", ""),
    "font-size": _FONT_SIZE,
    "line-height": _LINE / _FONT_SIZE,
    "text-wrap": "wrap",
    "text-valign": "center",
}
_STYLES: dict[str, dict[str, Any]] = {
    "node": {"width": "data(width)", "height": "data(height)"},
    ".item": _ITEM,
    ".category": {"background-color": "#eef1fc", "border-width": 1.5, "border-color": ACCENT},
    ".rule": {"background-color": "data(colour)"},
    "edge": {"width": 1, "line-color": FAINT, "curve-style": "straight", "events": "no"},
    ".outcome": {"line-color": "#7d869b", "target-arrow-color": "#7d869b", "target-arrow-shape": "triangle"},
    "node:selected": {"border-width": 4, "border-color": INK},
    ".aside": {"opacity": 0.2},
}
STYLESHEET = [{"selector": selector, "style": style} for selector, style in _STYLES.items()]
LAYOUT = {"name": "preset", "padding": 12}


def elements(shown: Excerpt, colour: str, size: str) -> list[dict[str, Any]]:
    """Ids are numbers, because Cytoscape would read an item's name as part of a selector."""
    rules = shown.rules()
    if not rules:
        return []
    nodes = dict.fromkeys(node for rule in rules for node in (*rule.lhs, *rule.rhs))
    numbers = {node: number for number, node in enumerate(nodes)}
    labels = [_lines(node.name) for node in nodes]
    boxes = np.array([complex(max(map(_width, lines)) + 14, _LINE * len(lines) + 8) for lines in labels])
    shades, diameters = shading.colours(shown[colour], colour), shading.diameters(shown[size], 11, 22)
    members = [[numbers[node] for node in (*rule.lhs, *rule.rhs)] for rule in rules]
    item_centres, dot_centres = placing.place(members, boxes, np.array(diameters) * (1 + 1j))
    found: list[dict[str, Any]] = []
    for node, lines, box, centre in zip(nodes, labels, boxes, item_centres, strict=True):
        item = {"id": f"item{numbers[node]}", "label": "\n".join(lines), "title": node.name}
        found.append(_node(item, "item category" if node.is_category else "item", centre, box))
    for place, rule in enumerate(rules):
        dot = f"rule{place}"
        mark = {"id": dot, "handle": to_handle(rule.key), "title": str(rule), "colour": shades[place]}
        found.append(_node(mark, "rule", dot_centres[place], diameters[place] * (1 + 1j)))
        found += [{"data": {"source": f"item{numbers[node]}", "target": dot}} for node in rule.lhs]
        found += [
            {"data": {"source": dot, "target": f"item{numbers[node]}"}, "classes": "outcome"}
            for node in rule.rhs
        ]
    return found


def _node(data: dict[str, Any], classes: str, centre: complex, size: complex) -> dict[str, Any]:
    return {
        "data": data | {"width": float(size.real), "height": float(size.imag)},
        "classes": classes,
        "position": {"x": float(centre.real), "y": float(centre.imag)},
    }


def _lines(name: str) -> list[str]:
    """A record's item, such as ``age=senior``, breaks after its sign rather than within a word."""
    column, sign, value = name.partition("=")
    parts = [column + sign, value] if len(name) > _LINE_LENGTH and " " not in column else [name]
    lines = [line for part in parts for line in textwrap.wrap(part, _LINE_LENGTH)] or [name]
    if len(lines) > _MAX_LINES:
        lines[_MAX_LINES - 1 :] = [shortened(" ".join(lines[_MAX_LINES - 1 :]), _LINE_LENGTH)]
    return lines


def _width(line: str) -> int:
    """A generous guess, since only the browser knows the font."""

    def ems(letter: str) -> float:
        if letter in "MWmw%@…" or unicodedata.east_asian_width(letter) in "WF":
            return 1
        return 0.34 if letter in " .,'Iijl" else 0.72 if letter.isupper() else 0.6

    return round(_FONT_SIZE * sum(map(ems, line)))
