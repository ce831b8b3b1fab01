"""How our exports spell a rule's side in one cell: ``curd + yogurt``.

A name that would be misread goes in double quotes, with JSON's escapes.
"""

import json
import re

from rulee_garvis.engine.nodes import CATEGORY_PREFIX, Node, fold, item_key

JOINER = " + "

_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NAME = re.compile(r'\s*("(?:[^"\\]|\\.)*"|.*?)\s*(?: \+ |\Z)', re.DOTALL)


def quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=has_control_characters(name))


def has_control_characters(text: str) -> bool:
    return _UNWRITABLE.search(text) is not None


def spell(name: str) -> str:
    plain = name == name.strip() and name[:1] not in '"' and JOINER not in f" {name} "
    return name if plain and not has_control_characters(name) else quoted(name)


def split_side(cell: str) -> list[str]:
    """The names in a cell. Raises ValueError if a quoted one is damaged."""
    if '"' not in cell:
        return [name.strip() for name in cell.split(JOINER)]
    names = (name for name in _NAME.findall(cell) if name)
    return [json.loads(name, strict=False) if name[0] == name[-1] == '"' else name for name in names]


def implied_node(name: str) -> Node:
    """The node that a name in one of our exports stands for, unless the export gives its key."""
    name = " ".join(name.split())
    if name.endswith("*"):
        return Node(CATEGORY_PREFIX + fold(name[:-1]), name)
    return Node(item_key(name), name)
